#include "formats/read/gprof/lines.h"

#include <math.h>
#include <string.h>

/* `prefix` is the character before the s of ms/call, and is a blank for whole seconds. */
static bool parse_unit_prefix(const char *prefix, double *nanoseconds)
{
    static const char prefixes[] = "afpnum KMGT"; /* each is 1,000 times the one before */
    const char *found = strchr(prefixes, is_blank(*prefix) ? ' ' : *prefix);
    const bool starts_word = g_ascii_isspace(prefix[0]) || g_ascii_isspace(prefix[-1]);
    if (!found || !starts_word)
        return false;
    *nanoseconds = pow(1000, (double)(found - strchr(prefixes, 'n')));
    return true;
}

bool gprof_parse_flat_heading(const char *line, double *per_call_unit)
{
    enum { WIDEST_COLUMN = 16 };
    const char *first = strstr(line, "s/");
    if (!first || first < line + 2)
        return false;
    const char *first_word = first + strlen("s/");
    const char *second = strstr(first_word, "s/");
    if (!second || second - first > WIDEST_COLUMN || !strchr(first, ' '))
        return false;
    const char *second_word = second + strlen("s/");
    const bool same_prefix = first[-1] == second[-1];
    const bool same_initial = g_ascii_isalpha(*first_word) && *first_word == *second_word;
    return same_prefix && same_initial && parse_unit_prefix(first - 1, per_call_unit);
}

bool gprof_is_graph_heading(const char *line)
{
    return scan_word(&line, "index") && scan_word(&line, "%") && scan_word(&line, "time");
}

/* A number with a decimal point, or nan, and a blank after it. */
static bool scan_decimal(const char **cursor, Figure unit, Figure *figure, Oddity *oddity)
{
    const char *at = *cursor;
    Oddity found = ODD_NONE;
    if (!scan_any_amount(&at, unit, figure, &found) || !g_ascii_isspace(*at))
        return false;
    if (found != ODD_NO_NUMBER && !memchr(*cursor, '.', (size_t)(at - *cursor)))
        return false;
    if (found != ODD_NONE)
        *oddity = found;
    *cursor = at;
    return true;
}

/* For a column that follows from the others. */
static bool skip_decimal(const char **cursor)
{
    Figure unused = 0;
    Oddity ignored = ODD_NONE;
    return scan_decimal(cursor, 1, &unused, &ignored);
}

static bool scan_times_per_call(const char **cursor, GprofFlatRow *row)
{
    return skip_decimal(cursor) && scan_decimal(cursor, GPROF_HUNDREDTHS, &row->total_per_call, &row->oddity);
}

bool gprof_parse_flat_row(char *line, GprofFlatRow *row)
{
    *row = (GprofFlatRow){.calls = FIGURE_UNKNOWN, .total_per_call = FIGURE_UNKNOWN, .oddity = ODD_NONE};
    const char *at = line;
    if (!scan_decimal(&at, GPROF_HUNDREDTHS, &row->percent, &row->oddity))
        return false;
    if (!scan_decimal(&at, SECOND, &row->cumulative, &row->oddity))
        return false;
    if (!scan_decimal(&at, SECOND, &row->self, &row->oddity))
        return false;
    const bool has_calls = scan_any_count(&at, &row->calls, &row->oddity);
    if (has_calls && !scan_times_per_call(&at, row))
        return false;
    row->name = writable_at(line, skip_blanks(at));
    return *row->name != '\0';
}

static GprofGraphRow empty_graph_row(void)
{
    return (GprofGraphRow){.self = FIGURE_UNKNOWN,
                           .children = FIGURE_UNKNOWN,
                           .calls = FIGURE_UNKNOWN,
                           .self_calls = 0,
                           .oddity = ODD_NONE};
}

static bool scan_self_and_children(const char **cursor, GprofGraphRow *row)
{
    const char *at = *cursor;
    GprofGraphRow scanned = *row;
    if (!scan_decimal(&at, SECOND, &scanned.self, &scanned.oddity))
        return false;
    if (!scan_decimal(&at, SECOND, &scanned.children, &scanned.oddity))
        return false;
    *row = scanned;
    *cursor = at;
    return true;
}

bool gprof_parse_entry_row(char *line, GprofGraphRow *row)
{
    *row = empty_graph_row();
    const char *at = line;
    Figure index = 0;
    if (!scan_word(&at, "[") || !scan_count(&at, &index))
        return false;
    scan_word(&at, "]"); /* a long index pushes it out of its column */
    if (!skip_decimal(&at) || !scan_self_and_children(&at, row))
        return false;
    const bool has_calls = scan_any_count(&at, &row->calls, &row->oddity);
    const bool has_self_calls = has_calls && scan_word(&at, "+");
    if (has_self_calls && !scan_any_count(&at, &row->self_calls, &row->oddity))
        return false;
    row->name = writable_at(line, skip_blanks(at));
    return g_ascii_isspace(*at);
}

bool gprof_parse_arc_row(char *line, GprofGraphRow *row)
{
    *row = empty_graph_row();
    const char *at = line;
    scan_self_and_children(&at, row); /* an arc within a cycle has neither */
    if (!scan_any_count(&at, &row->calls, &row->oddity))
        return false;
    if (scan_word(&at, "/") || scan_word(&at, "+")) {
        Figure all_calls = 0;
        Oddity ignored = ODD_NONE;
        if (!scan_any_count(&at, &all_calls, &ignored))
            return false;
    }
    const bool indexed = g_str_has_suffix(at, "]") || g_str_has_suffix(at, ")");
    row->name = writable_at(line, skip_blanks(at));
    return indexed && g_ascii_isspace(*at);
}

/* Cuts ` [12]` or ` (12)` off the end. */
static Figure cut_index(char *text)
{
    char *blank = strrchr(text, ' ');
    if (!blank || (blank[1] != '[' && blank[1] != '('))
        return FIGURE_UNKNOWN;
    const char *at = blank + strlen(" [");
    Figure index = 0;
    if (!scan_count(&at, &index) || index > INT32_MAX)
        return FIGURE_UNKNOWN;
    if (strcmp(at, "]") != 0 && strcmp(at, ")") != 0)
        return FIGURE_UNKNOWN;
    *blank = '\0';
    g_strchomp(text);
    return index;
}

/* Cuts ` (file:line)` or ` (file:line @ address)` off the end. */
static void cut_place(char *text, GprofName *name)
{
    char *colon = strrchr(text, ':');
    if (!colon || !g_str_has_suffix(colon, ")"))
        return;
    const char *at = colon + 1;
    Figure line = 0;
    if (!scan_count(&at, &line) || line > UINT32_MAX)
        return;
    const bool by_line = scan_word(&at, "@");
    char *opening = g_strrstr_len(text, colon - text, " (");
    if (!opening || (!by_line && strcmp(at, ")") != 0))
        return;
    *opening = '\0';
    *colon = '\0';
    name->file = opening + strlen(" (");
    name->line = (uint32_t)line;
    name->by_line = by_line;
}

/* `f(int) [clone .part.0]` becomes `f(int).part.0`, whose suffix the resolver knows. */
static void respell_clones(char *text)
{
    static const char mark[] = " [clone ";
    for (char *clone = strstr(text, mark); clone; clone = strstr(clone, mark)) {
        if (!remove_text(clone, "]"))
            return;
        remove_text(clone, mark);
    }
}

GprofName gprof_split_name(char *text)
{
    GprofName name = {.index = cut_index(text)};
    if (g_str_has_prefix(text, "<cycle "))
        return name;
    char *cycle = g_strrstr(text, " <cycle ");
    if (cycle) {
        name.in_cycle = true;
        *cycle = '\0';
    }
    g_strchomp(text);
    cut_place(text, &name);
    respell_clones(text);
    name.symbol = text;
    return name;
}
