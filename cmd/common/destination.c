#include "cmd/common/destination.h"

#include "cmd/common/fatal.h"
#include "lib/util/ending_signals.h"
#include "lib/util/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define SQLITE_MAGIC "SQLite format 3"

typedef struct {
    const char *path; /* as the user gave it */
    Writer write;
    void *context;
} Output;

bool output_is_terminal(const Arguments *arguments)
{
    return !given(arguments, "output") && isatty(STDOUT_FILENO);
}

/* The cause is in errno. */
static bool fail_to_write(const Output *output, GError **error)
{
    return fail(error, ERROR_INPUT, "cannot write %s: %s", output->path, g_strerror(errno));
}

static bool write_and_flush(const Output *output, FILE *out, GError **error)
{
    if (!output->write(out, output->context, error))
        return false;
    if (fflush(out) != 0 || ferror(out))
        return fail_to_write(output, error);
    return true;
}

/* `out` is NULL if it could not be opened. */
static bool write_and_close(const Output *output, FILE *out, GError **error)
{
    if (!out)
        return fail_to_write(output, error);
    if (!write_and_flush(output, out, error)) {
        fclose(out);
        return false;
    }
    if (fclose(out) != 0)
        return fail_to_write(output, error);
    return true;
}

static bool write_beside_and_rename(const Output *output, const char *target, mode_t mode, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".profkit-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)mode);
    if (descriptor < 0)
        return fail_to_write(output, error);
    fatal_remove_file(temporary);
    bool done = write_and_close(output, fdopen(descriptor, "w"), error);
    if (done && g_rename(temporary, target) != 0)
        done = fail_to_write(output, error);
    if (!done)
        g_unlink(temporary);
    fatal_remove_file(NULL);
    return done;
}

/* Ctrl-C waits until the temporary file is renamed or removed. */
static bool replace_file(const Output *output, mode_t mode, GError **error)
{
    g_autofree char *resolved = realpath(output->path, NULL); /* so that a link stays one */
    EndingSignals signals;
    ending_signals_hold(&signals);
    const bool done = write_beside_and_rename(output, resolved ? resolved : output->path, mode, error);
    ending_signals_release(&signals);
    return done;
}

static bool is_database(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char opening[sizeof SQLITE_MAGIC];
    const size_t length = fread(opening, 1, sizeof opening, file);
    fclose(file);
    return length == sizeof opening && memcmp(opening, SQLITE_MAGIC, sizeof opening) == 0;
}

static bool is_an_operand(const Arguments *arguments, const char *path)
{
    for (const char *const *operand = arguments->operands; *operand; operand++) {
        if (is_same_file(*operand, path))
            return true;
    }
    return false;
}

/* As by --rules or --exe. */
static bool is_named_by_other_option(const Arguments *arguments, const char *path)
{
    for (guint i = 0; i < arguments->options->len; i++) {
        const Option *option = &g_array_index(arguments->options, Option, i);
        const bool names_file = option->names == NAMES_FILE || option->names == NAMES_RUN_OR_FILE;
        if (!names_file || strcmp(option->name, "output") == 0)
            continue;
        g_autoptr(GPtrArray) values = values_of(arguments, option->name);
        for (guint use = 0; use < values->len; use++) {
            if (values->pdata[use] && is_same_file(values->pdata[use], path))
                return true;
        }
    }
    return false;
}

bool write_output(const Arguments *arguments, Writer write, void *context, GError **error)
{
    const char *path = value_of(arguments, "output");
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return write(stdout, context, error);

    const Output output = {.path = path, .write = write, .context = context};
    GStatBuf existing;
    if (g_stat(path, &existing) != 0)
        return replace_file(&output, DEFFILEMODE, error);
    if (!S_ISREG(existing.st_mode)) /* a pipe or a device */
        return write_and_close(&output, fopen(path, "w"), error);
    if (is_database(path))
        return fail(error, ERROR_USAGE, "-o %s would overwrite a database; --store names the store", path);
    if (is_an_operand(arguments, path) || is_named_by_other_option(arguments, path))
        return fail_output_is_input(path, error);
    return replace_file(&output, existing.st_mode & ACCESSPERMS, error);
}

bool write_text(FILE *out, void *text, GError **error)
{
    (void)error;
    const GString *string = text;
    fwrite(string->str, 1, string->len, out);
    return true;
}
