#include "formats/text_table.h"

#include "formats/scan.h"

#include <inttypes.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum { FIGURES_IN_A_ROW = 3 };

static void replace_no_break_spaces(char *line)
{
    char *to = line;
    for (const char *from = line; *from; to++) {
        if (g_str_has_prefix(from, NO_BREAK_SPACE)) {
            *to = ' ';
            from += strlen(NO_BREAK_SPACE);
        } else {
            *to = *from;
            from++;
        }
    }
    *to = '\0';
}

char *table_next_line(Lines *lines)
{
    for (char *line; (line = lines_next_filled(lines));) {
        if (!memchr(line, NO_BREAK_SPACE[0], lines->length))
            return line;
        replace_no_break_spaces(line);
        g_strchomp(line);
        lines->length = strlen(line);
        if (lines->length > 0)
            return line;
    }
    return NULL;
}

/* Loosely, so that 4,75 and 5/9 count. */
static bool looks_like_number(const char *field, size_t length)
{
    const char *first_digit = *field == '-' ? field + 1 : field;
    return g_ascii_isdigit(*first_digit) && strspn(field, DIGITS ".,eE+-/") == length;
}

bool is_row_like(const char *line)
{
    unsigned figures = 0;
    const char *field = skip_blanks(line);
    while (*field) {
        const size_t length = strcspn(field, BLANKS);
        if (looks_like_number(field, length))
            figures++;
        field = skip_blanks(field + length);
    }
    return figures >= FIGURES_IN_A_ROW;
}

bool table_continues(const Reading *reading, unsigned row_line)
{
    return reading->lines.number <= row_line + 2;
}

bool table_fail_cut_row(const Reading *reading, GError **error)
{
    return reading_fail(reading, error,
                        "the file ends in the middle of a row; copy it again, or delete that line");
}

bool table_pass_over(const Reading *reading, const char *line, unsigned row_line, const char *expected,
                     GError **error)
{
    const Lines *lines = &reading->lines;
    if (!table_continues(reading, row_line))
        return true;
    if (lines->number == row_line + 1 && !lines->ended && strpbrk(line, DIGITS))
        return table_fail_cut_row(reading, error);
    const bool holds_nul = strlen(line) < lines->length;
    if (is_row_like(line) || holds_nul) {
        return reading_fail(reading, error, "this row is damaged: expected %s; mend or delete the line",
                            expected);
    }
    return true;
}

void table_note_second_report(const Reading *reading, unsigned line)
{
    if (dictionary_get(reading->run->notes, NOTE_SEVERAL_REPORTS))
        return;
    run_note(reading->run, NOTE_SEVERAL_REPORTS,
             "%s holds more than one report of the same rank, and only the first was read; "
             "`tail -n +%u FILE | profkit import -` reads the next",
             input_name(reading->input), line);
}

void table_expect_peers(const Reading *reading, Figure peers)
{
    g_autofree char *text = g_strdup_printf("%" PRId64, peers);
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
    char *rest = g_strndup(start, end ? (size_t)(end - start) : left);
    return g_strchomp(rest);
}
