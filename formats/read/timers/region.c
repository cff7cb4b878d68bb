#include "formats/read/timers/region.h"

/* In Vernier's rows a wide value touches its neighbour, and only these tell where it ends. */
enum { HOOK_DECIMALS = 3, HOOK_CALLS_WIDTH = 15 };

GArray *sum_threads(const Rows *rows)
{
    GArray *threads = g_array_new(FALSE, TRUE, sizeof(ThreadSums));
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        if (row->thread >= threads->len)
            g_array_set_size(threads, row->thread + 1);
        ThreadSums *sums = &g_array_index(threads, ThreadSums, row->thread);
        figure_add(&sums->self, row->figures[SLOT_SELF]);
        sums->largest_total = MAX(sums->largest_total, row->figures[SLOT_TOTAL]);
        sums->rows++;
    }
    return threads;
}

/* Moves past a number of at most three decimals, or the nan or inf of a division by zero. */
static bool skip_decimal(const char **cursor)
{
    const char *at = skip_blanks(*cursor);
    if (*at == '-')
        at++;
    if (g_ascii_isdigit(*at) || *at == '.') {
        while (g_ascii_isdigit(*at))
            at++;
        if (*at == '.') {
            at++;
            for (int place = 0; place < HOOK_DECIMALS && g_ascii_isdigit(*at); place++)
                at++;
        }
    } else if (!scan_word(&at, "nan") && !scan_word(&at, "inf")) {
        return false;
    }
    *cursor = at;
    return true;
}

/* Whether what follows a time's three decimals is the next column: another time, or a very wide count. */
static bool starts_next_column(const char *at)
{
    if (!g_ascii_isdigit(*at))
        return false;
    const size_t digits = strspn(at, DIGITS);
    return at[digits] == '.' || digits >= HOOK_CALLS_WIDTH;
}

static bool scan_time(const char **cursor, Figure *time, Oddity *oddity)
{
    const char *end = *cursor;
    if (!skip_decimal(&end))
        return false;
    if (!starts_next_column(end))
        return scan_any_amount(cursor, SECOND, time, oddity);
    g_autofree char *column = g_strndup(*cursor, (size_t)(end - *cursor));
    const char *at = column;
    *cursor = end;
    return scan_any_amount(&at, SECOND, time, oddity);
}

static bool scan_calls(const char **cursor, Figure *calls, Oddity *oddity)
{
    const char *at = *cursor;
    Oddity found = *oddity;
    if (scan_any_count(&at, calls, &found) && *at != '.') {
        *oddity = found;
        *cursor = at;
        return true;
    }
    /* The digits run on into the time of a call. */
    g_autofree char *column = g_strndup(*cursor, HOOK_CALLS_WIDTH);
    if (strlen(column) < HOOK_CALLS_WIDTH)
        return false;
    at = column;
    *cursor += HOOK_CALLS_WIDTH;
    return scan_count(&at, calls) && *at == '\0';
}

static bool skip_decimals(const char **cursor, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (!skip_decimal(cursor))
            return false;
    }
    return true;
}

bool hook_row_parse(char *line, unsigned rates, HookRow *row)
{
    enum { PERCENT_AND_CUMULATIVE = 2 };
    const char *at = line;
    Figure row_number = 0;
    row->oddity = ODD_NONE;
    if (!scan_count(&at, &row_number) || !skip_decimals(&at, PERCENT_AND_CUMULATIVE))
        return false;
    if (!scan_time(&at, &row->figures.self, &row->oddity))
        return false;
    if (!scan_time(&at, &row->figures.total, &row->oddity))
        return false;
    if (!scan_calls(&at, &row->figures.calls, &row->oddity))
        return false;
    row->rates = at;
    if (!skip_decimals(&at, rates) || !is_blank(*at))
        return false;
    row->name = writable_at(line, skip_blanks(at));
    return *row->name != '\0';
}
