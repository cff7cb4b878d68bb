#include "cmd/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 120, NARROWEST_WIDTH = 40, WIDEST_WIDTH = 10000 };

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Only a line break before an indent is the message's own; any other came with a user's text. */
    g_auto(GStrv) lines = g_strsplit(message, "\n  ", -1);
    g_autoptr(GString) text = g_string_new("profkit: ");
    for (char **line = lines; *line; line++) {
        g_string_append(text, line == lines ? "" : "\n  - ");
        append_visible(text, *line);
    }
    fflush(stdout);
    fprintf(stderr, "%s\n", text->str);
}

const Option style_options[] = {
    {"long", NULL, "more columns"},
    {"time-unit", "UNIT", "the unit of times in tables; also $PROFKIT_TIME_UNIT",
     CHOICES("second", "msecond", "usecond")},
    {"truncate", NULL, "cut names to fit the terminal's width; the default on a terminal"},
    {"no-truncate", NULL, "never cut names"},
    {"file-path", NULL, "show whole paths of source files"},
    {"no-file-path", NULL, "show only their last part; the default"},
    {0},
};

const char *format_of(const Arguments *arguments)
{
    return given(arguments, "format") ? value_of(arguments, "format") : "table";
}

bool format_is_for_people(const Arguments *arguments)
{
    return !g_strv_contains((const char *const[]){"csv", "json", "junit", "github", NULL},
                            format_of(arguments));
}

bool format_is_page(const Arguments *arguments)
{
    return strcmp(format_of(arguments), "html") == 0;
}

static const char *setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static unsigned terminal_width(void)
{
    guint64 columns = 0;
    struct winsize size = {0};
    if (setting("COLUMNS") &&
        g_ascii_string_to_unsigned(setting("COLUMNS"), 10, NARROWEST_WIDTH, WIDEST_WIDTH, &columns, NULL))
        return (unsigned)columns;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST_WIDTH ? size.ws_col
                                                                                          : USUAL_WIDTH;
}

static bool time_unit_from(const Arguments *arguments, TimeUnit *unit, GError **error)
{
    const char *name =
        given(arguments, "time-unit") ? value_of(arguments, "time-unit") : setting("PROFKIT_TIME_UNIT");
    const char *const *names = style_options[1].choices;
    *unit = 0;
    for (unsigned i = 0; name && names[i]; i++) {
        if (strcmp(name, names[i]) == 0)
            *unit = TIME_UNIT_SECOND + i;
    }
    return !name || *unit ||
           fail(error, ERROR_USAGE, "PROFKIT_TIME_UNIT must be second, msecond or usecond, not '%s'", name);
}

bool output_is_terminal(const Arguments *arguments)
{
    return !given(arguments, "output") && isatty(STDOUT_FILENO);
}

bool style_from(const Arguments *arguments, Style *style, GError **error)
{
    const bool terminal = output_is_terminal(arguments);
    *style = (Style){.long_listing = given(arguments, "long"),
                     .file_path = switch_of(arguments, "file-path", false),
                     .width = switch_of(arguments, "truncate", terminal && !given(arguments, "long"))
                                  ? terminal_width()
                                  : 0,
                     .colour = terminal && !setting("NO_COLOR") && g_strcmp0(setting("TERM"), "dumb") != 0,
                     .bars = terminal && g_get_charset(NULL),
                     .filler = setting("PROFKIT_SPACE_FILLER"),
                     .workspace = setting("GITHUB_WORKSPACE") ? setting("GITHUB_WORKSPACE")
                                  : setting("CI_PROJECT_DIR") ? setting("CI_PROJECT_DIR")
                                                              : setting("PWD")};
    return time_unit_from(arguments, &style->time_unit, error);
}

static bool write_stream(FILE *out, const char *path, Writer write, void *context, GError **error)
{
    if (!out)
        return fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    const bool made = write(out, context, error);
    const bool written = fflush(out) == 0 && !ferror(out);
    const int cause = errno;
    const bool closed = fclose(out) == 0;
    return made && ((written && closed) || fail(error, ERROR_INPUT, "cannot write %s: %s", path,
                                                g_strerror(written ? errno : cause)));
}

/* Ctrl-C waits until the temporary file is renamed or removed. */
static bool replace_file(const char *path, mode_t mode, Writer write, void *context, GError **error)
{
    g_autofree char *resolved = realpath(path, NULL); /* so that a link stays one */
    const char *target = resolved ? resolved : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".profkit-XXXXXX", NULL);
    sigset_t ending, earlier;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &ending, &earlier);
    const int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)mode);
    const bool done = write_stream(file < 0 ? NULL : fdopen(file, "w"), path, write, context, error) &&
                      (g_rename(temporary, target) == 0 ||
                       fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno)));
    if (!done && file >= 0)
        g_unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return done;
}

static bool is_database(const char *path)
{
    char opening[sizeof "SQLite format 3"] = "";
    FILE *file = fopen(path, "rb");
    const bool read = file && fread(opening, sizeof opening, 1, file) == 1;
    if (file)
        fclose(file);
    return read && memcmp(opening, "SQLite format 3", sizeof opening) == 0;
}

static bool is_an_operand(const Arguments *arguments, const GStatBuf *file)
{
    GStatBuf other;
    for (const char *const *operand = arguments->operands; *operand; operand++) {
        if (g_stat(*operand, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return true;
    }
    return false;
}

bool write_output(const Arguments *arguments, Writer write, void *context, GError **error)
{
    const char *path = value_of(arguments, "output");
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return write(stdout, context, error);
    GStatBuf status;
    const bool exists = g_stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_stream(fopen(path, "w"), path, write, context, error);
    if (exists && is_database(path))
        return fail(error, ERROR_USAGE, "-o %s would overwrite a database; --store names the store", path);
    if (exists && is_an_operand(arguments, &status))
        return fail(error, ERROR_USAGE, "-o %s would overwrite a file that is being read", path);
    return replace_file(path, exists ? status.st_mode & 0777 : 0666, write, context, error);
}

bool write_text(FILE *out, void *text, GError **error)
{
    (void)error;
    fwrite(((const GString *)text)->str, 1, ((const GString *)text)->len, out);
    return true;
}

void print_warnings(const Document *document)
{
    for (guint i = 0; i < document->warnings->len; i++)
        say("%s", (const char *)document->warnings->pdata[i]);
}

typedef struct {
    void (*render)(const Document *document, const Style *style, FILE *out);
    const Document *document;
    const Illustrations *illustrations; /* of a page, which needs no `render` */
    Style style;
} Rendering;

static bool write_document(FILE *out, void *context, GError **error)
{
    (void)error;
    const Rendering *rendering = context;
    if (rendering->illustrations) {
        render_page(rendering->document, rendering->illustrations, &rendering->style, out);
    } else {
        rendering->render(rendering->document, &rendering->style, out);
    }
    return true;
}

bool print_illustrated(const Arguments *arguments, const Document *document,
                       const Illustrations *illustrations, GError **error)
{
    static const struct {
        const char *format;
        void (*render)(const Document *document, const Style *style, FILE *out);
    } renderers[] = {{"csv", render_csv},
                     {"json", render_json},
                     {"markdown", render_markdown},
                     {"junit", render_junit},
                     {"github", render_github}};
    Rendering rendering = {.render = render_text,
                           .document = document,
                           .illustrations = format_is_page(arguments) ? illustrations : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        if (strcmp(renderers[i].format, format_of(arguments)) == 0)
            rendering.render = renderers[i].render;
    }
    if (!style_from(arguments, &rendering.style, error) ||
        !write_output(arguments, write_document, &rendering, error))
        return false;
    for (guint i = 0; i < document->tables->len && !format_is_for_people(arguments); i++) {
        if (((const Table *)document->tables->pdata[i])->left_out)
            say("%s", ((const Table *)document->tables->pdata[i])->left_out);
    }
    print_warnings(document);
    return true;
}

bool print_document(const Arguments *arguments, const Document *document, GError **error)
{
    return print_illustrated(arguments, document, &(Illustrations){0}, error);
}
