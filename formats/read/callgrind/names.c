#include "formats/read/callgrind/names.h"

#include "formats/scan.h"

#include <string.h>

const NameLine *name_line_of(const char *line)
{
    /* The commonest first. */
    static const NameLine lines[] = {
        {"cfn=", KEY_CALLED_FUNCTION, NAME_OF_FUNCTION},
        {"cfi=", KEY_CALLED_FILE, NAME_OF_FILE},
        {"fn=", KEY_FUNCTION, NAME_OF_FUNCTION},
        {"fi=", KEY_LINE_FILE, NAME_OF_FILE},
        {"fe=", KEY_LINE_FILE, NAME_OF_FILE},
        {"fl=", KEY_FUNCTION_FILE, NAME_OF_FILE},
        {"cob=", KEY_CALLED_OBJECT, NAME_OF_OBJECT},
        {"ob=", KEY_OBJECT, NAME_OF_OBJECT},
        {"cfl=", KEY_CALLED_FILE, NAME_OF_FILE},
        {"jfi=", KEY_JUMP_TARGET, NAME_OF_FILE},
        {"jfn=", KEY_JUMP_TARGET, NAME_OF_FUNCTION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const char *prefix = lines[i].prefix;
        if (line[0] == prefix[0] && line[1] == prefix[1] && g_str_has_prefix(line, prefix))
            return &lines[i];
    }
    return NULL;
}

void callgrind_names_init(CallgrindNames *names, CallgrindCosts *costs)
{
    *names = (CallgrindNames){.costs = costs};
    for (NameSpace space = 0; space < NAME_SPACE_COUNT; space++)
        names->numbered[space] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void callgrind_names_clear(CallgrindNames *names)
{
    for (NameSpace space = 0; space < NAME_SPACE_COUNT; space++)
        g_hash_table_unref(names->numbered[space]);
}

/* Callgrind writes f'2 for an f that was already on the stack, and f'caller or f'2'caller if asked to. In the
 * files of other tools a quote is part of the name. */
static CallgrindName function_name(CallgrindCosts *costs, char *text)
{
    CallgrindName name = {0};
    char *quote = strchr(text, '\'');
    if (quote && quote > text && quote[1] && costs->writer != WRITER_OTHER) {
        const char *after_number = quote + 1 + strspn(quote + 1, DIGITS);
        name.reentered = after_number > quote + 1 && (*after_number == '\0' || *after_number == '\'');
        *quote = '\0';
    }
    name.text = callgrind_costs_intern(costs, *text ? text : CALLGRIND_UNKNOWN);
    return name;
}

static CallgrindName path_name(CallgrindCosts *costs, const char *text)
{
    if (!*text || g_str_equal(text, CALLGRIND_UNKNOWN))
        return (CallgrindName){0};
    /* A header is reached by many ways, as in /src/solver/../include/mesh.h. */
    const bool has_detour = text[0] == '/' && strstr(text, "/.");
    g_autofree char *direct = has_detour ? g_canonicalize_filename(text, NULL) : NULL;
    return (CallgrindName){.text = callgrind_costs_intern(costs, direct ? direct : text)};
}

static CallgrindName spelled_name(CallgrindCosts *costs, NameSpace space, char *text)
{
    return space == NAME_OF_FUNCTION ? function_name(costs, text) : path_name(costs, text);
}

/* Moves past "(7)" and the blanks after it. "(below main)" is a name. */
static bool scan_name_number(char **text, Figure *number)
{
    if (**text != '(')
        return false;
    const char *at = *text + 1;
    if (!scan_count(&at, number) || *at != ')')
        return false;
    *text = writable_at(*text, skip_blanks(at + 1));
    return true;
}

static const CallgrindName *find_number(const CallgrindNames *names, NameSpace space, Figure number)
{
    return g_hash_table_lookup(names->numbered[space], GSIZE_TO_POINTER(number));
}

static CallgrindName bind_number(CallgrindNames *names, NameSpace space, Figure number, char *text)
{
    const CallgrindName name = spelled_name(names->costs, space, text);
    g_hash_table_insert(names->numbered[space], GSIZE_TO_POINTER(number), g_memdup2(&name, sizeof name));
    return name;
}

/* Old versions of Callgrind use a number before they give its name. */
static void bind_later_numbers(CallgrindNames *names, const Lines *current)
{
    names->looked_ahead = true;
    g_auto(Lines) lines = lines_start(current->input);
    lines.offset = current->offset;
    for (char *line; (line = lines_next_filled(&lines));) {
        const NameLine *kind = name_line_of(line);
        if (!kind)
            continue;
        char *text = line + strlen(kind->prefix);
        Figure number = 0;
        if (scan_name_number(&text, &number) && *text && !find_number(names, kind->space, number))
            bind_number(names, kind->space, number, text);
    }
}

bool callgrind_names_read(CallgrindNames *names, const Reading *reading, NameSpace space, char *text,
                          CallgrindName *name, GError **error)
{
    text = writable_at(text, skip_blanks(text));
    Figure number = 0;
    if (!scan_name_number(&text, &number)) {
        *name = spelled_name(names->costs, space, text);
        return true;
    }
    if (*text) {
        *name = bind_number(names, space, number, text);
        return true;
    }
    const CallgrindName *known = find_number(names, space, number);
    if (!known && !names->looked_ahead) {
        bind_later_numbers(names, &reading->lines);
        known = find_number(names, space, number);
    }
    if (!known)
        return reading_fail(reading, error, "no line gives the name of (%" G_GINT64_FORMAT ")", number);
    *name = *known;
    return true;
}
