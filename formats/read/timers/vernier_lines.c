#include "formats/read/timers/vernier_lines.h"

enum { OVERHEAD_WIDTH = 15, CALLS_WIDTH = 10 };

bool vernier_parse_task(const char *after_task, VernierTask *task)
{
    const char *at = after_task;
    Figure number = 0;
    if (!scan_count(&at, &number) || !scan_word(&at, "of") || !scan_count(&at, &task->tasks))
        return false;
    return scan_word(&at, ":") && scan_word(&at, "MPI rank ID") && scan_count(&at, &task->rank);
}

static VernierColumn scan_column_title(const char **cursor)
{
    static const char *const titles[] = {
        [VERNIER_SELF] = "Self (s)",
        [VERNIER_TOTAL] = "Total (s)",
        [VERNIER_RAW_TOTAL] = "Total (raw) (s)",
        [VERNIER_OVERHEAD] = "Overhead (s)",
        [VERNIER_CALLS] = "Calls",
    };
    for (VernierColumn column = 0; column < G_N_ELEMENTS(titles); column++) {
        if (scan_word(cursor, titles[column]))
            return column;
    }
    *cursor += strcspn(*cursor, BLANKS);
    return VERNIER_OTHER;
}

static bool parse_default_heading(const char *at, VernierHeading *heading)
{
    *heading = (VernierHeading){.layout = VERNIER_DEFAULT_LAYOUT, .thread = FIGURE_UNKNOWN};
    if (scan_word(&at, "Thread:")) {
        heading->old_style = true;
        if (!scan_word(&at, "All") && !scan_count(&at, &heading->thread))
            return false;
    } else if (!scan_word(&at, "Region")) {
        return false;
    }
    for (at = skip_blanks(at); *at && heading->column_count < VERNIER_MOST_COLUMNS; at = skip_blanks(at)) {
        heading->columns[heading->column_count] = scan_column_title(&at);
        heading->column_count++;
    }
    return heading->column_count >= 2 && heading->columns[0] == VERNIER_SELF;
}

bool vernier_parse_heading(const char *line, VernierHeading *heading)
{
    if (parse_default_heading(line, heading))
        return true;
    *heading = (VernierHeading){.layout = VERNIER_DRHOOK_LAYOUT, .thread = FIGURE_UNKNOWN};
    return strstr(line, "# of calls") && g_str_has_suffix(line, "Routine@");
}

/* In 0.5.0 a count of ten digits or more touches the overhead before it. */
static bool overhead_touches_calls(const char *column, const char *line_end)
{
    if (line_end - column < OVERHEAD_WIDTH + CALLS_WIDTH)
        return false;
    const bool padded = column[1] == ' ';
    if (!padded || column[OVERHEAD_WIDTH] == ' ')
        return false;
    const char *last_digit = column + OVERHEAD_WIDTH - 1;
    return strspn(last_digit, DIGITS) > CALLS_WIDTH;
}

static bool scan_touching_overhead(const char **cursor, VernierRow *row)
{
    g_autofree char *column = g_strndup(*cursor, OVERHEAD_WIDTH);
    const char *at = column;
    *cursor += OVERHEAD_WIDTH;
    return scan_any_amount(&at, SECOND, &row->figures[VERNIER_OVERHEAD], &row->oddity) && *at == '\0';
}

static bool scan_column(const char **cursor, const char *line_end, VernierColumn column, VernierRow *row)
{
    if (column == VERNIER_CALLS || column == VERNIER_OTHER)
        return scan_any_count(cursor, &row->figures[column], &row->oddity);
    if (column == VERNIER_OVERHEAD && overhead_touches_calls(*cursor, line_end))
        return scan_touching_overhead(cursor, row);
    return scan_any_amount(cursor, SECOND, &row->figures[column], &row->oddity);
}

/* The heading's columns must take up the rest of the line. */
static bool parse_columns(const VernierHeading *heading, const char *at, const char *line_end,
                          VernierRow *row)
{
    for (unsigned i = 0; i < heading->column_count; i++) {
        if (!scan_column(&at, line_end, heading->columns[i], row))
            return false;
    }
    return at == line_end;
}

/* Where the last `fields` blank-separated fields begin, less the blanks before them. */
static const char *before_last_fields(const char *line, const char *end, unsigned fields)
{
    for (unsigned i = 0; i < fields; i++) {
        while (end > line && !g_ascii_isspace(end[-1]))
            end--;
        while (end > line && g_ascii_isspace(end[-1]))
            end--;
    }
    return end;
}

/* A name's `@thread`. Names may hold an @ of their own, so it is the last. */
typedef struct {
    const char *start;
    const char *end;
    Figure thread;
} ThreadSuffix;

static bool find_thread_suffix(const char *name, const char *end, ThreadSuffix *suffix)
{
    suffix->start = memrchr(name, '@', (size_t)(end - name));
    if (!suffix->start || suffix->start == name)
        return false;
    suffix->end = suffix->start + 1;
    return g_ascii_isdigit(*suffix->end) && scan_count(&suffix->end, &suffix->thread);
}

bool vernier_name_has_thread(const char *name)
{
    ThreadSuffix suffix;
    return find_thread_suffix(name, name + strlen(name), &suffix) && *suffix.end == '\0';
}

/* In the drhook layout the figures come before the name. */
static bool parse_hook_figures(char *line, VernierRow *row)
{
    HookRow hook_row;
    if (!hook_row_parse(line, HOOK_TIME_RATES, &hook_row))
        return false;
    row->name = hook_row.name;
    row->oddity = hook_row.oddity;
    row->figures[VERNIER_SELF] = hook_row.figures.self;
    row->figures[VERNIER_TOTAL] = hook_row.figures.total;
    row->figures[VERNIER_CALLS] = hook_row.figures.calls;
    return true;
}

bool vernier_parse_row(const VernierHeading *heading, char *line, size_t length, VernierRow *row)
{
    row->name = writable_at(line, skip_blanks(line));
    row->thread = heading->thread;
    row->oddity = ODD_NONE;
    for (VernierColumn column = 0; column < VERNIER_COLUMN_KINDS; column++)
        row->figures[column] = FIGURE_UNKNOWN;
    if (heading->layout == VERNIER_DRHOOK_LAYOUT && !parse_hook_figures(line, row))
        return false;

    const char *line_end = line + length;
    const char *name_end = NULL;
    const char *columns = NULL;
    if (heading->unnamed_threads) {
        name_end = before_last_fields(line, line_end, heading->column_count);
        columns = name_end;
    } else {
        ThreadSuffix suffix;
        if (!find_thread_suffix(row->name, line_end, &suffix))
            return false;
        row->thread = suffix.thread;
        name_end = suffix.start;
        columns = suffix.end;
    }
    if (name_end <= row->name || !parse_columns(heading, columns, line_end, row))
        return false;
    *writable_at(line, name_end) = '\0';
    return true;
}
