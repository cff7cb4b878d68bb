#include "formats/text_table.h"

#include "formats/scan.h"

#include <inttypes.h>
#include <string.h>

enum { FIGURES_IN_A_ROW = 3, HOOK_CALLS_WIDTH = 15, HOOK_DECIMALS = 3 };

char *table_next_line(Lines *lines)
{
    for (char *line; (line = lines_next_filled(lines));) {
        char *to = memchr(line, '\xc2', lines->length);
        if (!to)
            return line;
        for (const char *from = to; *from; from++) {
            if (g_str_has_prefix(from, "\xc2\xa0")) {
                *to++ = ' ';
                from++;
            } else {
                *to++ = *from;
            }
        }
        *to = '\0';
        lines->length = strlen(g_strchomp(line));
        if (lines->length)
            return line;
    }
    return NULL;
}

bool is_row_like(const char *line)
{
    unsigned figures = 0;
    for (const char *at = skip_blanks(line); *at; at = skip_blanks(at)) {
        const size_t length = strcspn(at, " \t");
        figures += g_ascii_isdigit(at[*at == '-']) && strspn(at, "0123456789.,eE+-/") == length;
        at += length;
    }
    return figures >= FIGURES_IN_A_ROW;
}

bool table_pass_over(const Reading *reading, const char *line, unsigned row_line, const char *expected,
                     GError **error)
{
    if (reading->lines.number > row_line + 2)
        return true;
    if (reading->lines.number == row_line + 1 && !reading->lines.ended && strpbrk(line, "0123456789")) {
        return reading_fail(reading, error,
                            "the file ends in the middle of a row; copy it again, or delete that line");
    }
    if (is_row_like(line) || strlen(line) < reading->lines.length) {
        return reading_fail(reading, error, "this row is damaged: expected %s; mend or delete the line",
                            expected);
    }
    return true;
}

void table_note_second_report(const Reading *reading, unsigned line)
{
    if (dictionary_get(reading->run->notes, "several reports"))
        return;
    run_note(reading->run, "several reports",
             "%s holds more than one report of the same rank, and only the first was read; "
             "`tail -n +%u FILE | profkit import -` reads the next",
             input_name(reading->input), line);
}

void table_expect_peers(const Reading *reading, Figure peers)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, peers);
    dictionary_set(reading->run->facts, FACT_EXPECTED_PEERS, text);
}

char *input_line_after(const Input *input, const char *text)
{
    const char *found = memmem(input->data, input->size, text, strlen(text));
    if (!found)
        return NULL;
    const char *start = found + strlen(text);
    const size_t left = input->size - (size_t)(start - input->data);
    const char *end = memchr(start, '\n', left);
    return g_strchomp(g_strndup(start, end ? (size_t)(end - start) : left));
}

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

/* Vernier's wide values touch their neighbours, so a decimal ends after three places. */
static bool skip_decimal(const char **cursor)
{
    const char *at = skip_blanks(*cursor);
    at += *at == '-';
    if (scan_word(&at, "nan") || scan_word(&at, "inf")) {
        *cursor = at;
        return true;
    }
    if (!g_ascii_isdigit(*at) && *at != '.')
        return false;
    while (g_ascii_isdigit(*at))
        at++;
    if (*at == '.') {
        at++;
        for (int place = 0; place < HOOK_DECIMALS && g_ascii_isdigit(*at); place++)
            at++;
    }
    *cursor = at;
    return true;
}

static bool scan_hook_calls(const char **cursor, Figure *calls)
{
    const char *at = *cursor;
    const bool scanned = scan_count(&at, calls);
    if (scanned && *at != '.') {
        *cursor = at;
        return true;
    }
    char column[HOOK_CALLS_WIDTH + 1];
    if (strnlen(*cursor, sizeof column) < sizeof column)
        return false;
    memcpy(column, *cursor, HOOK_CALLS_WIDTH);
    column[HOOK_CALLS_WIDTH] = '\0';
    at = column;
    *cursor += HOOK_CALLS_WIDTH;
    return scan_count(&at, calls) && !*at;
}

bool hook_row_parse(char *line, unsigned rates, HookRow *row)
{
    const char *at = line;
    Figure number = 0;
    if (!scan_count(&at, &number) || !skip_decimal(&at) || !skip_decimal(&at) ||
        !scan_scaled(&at, SECOND, &row->self) || !scan_scaled(&at, SECOND, &row->total) ||
        !scan_hook_calls(&at, &row->calls))
        return false;
    for (unsigned i = 0; i < rates; i++) {
        if (!skip_decimal(&at))
            return false;
    }
    row->name = line + (skip_blanks(at) - line);
    return row->name > at && *row->name;
}
