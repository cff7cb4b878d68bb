/* What the readers of printed tables share. Such a table may stand among prose or a log's other lines, so a
 * line that is no row is passed over, unless it looks like a row that was damaged. */
#pragma once

#include "formats/format.h"

/* lines_next_filled, with the no-break spaces of a table pasted from a web page as blanks. */
char *table_next_line(Lines *lines);

/* True if at least three of its fields are numbers. */
bool is_row_like(const char *line);

/* For a line inside a table that did not parse as a row: fails if it is row-like, or if it is what is
 * left of the file's last row. `row_line` is the number of the line that held the last row or heading. */
bool table_pass_over(const Reading *reading, const char *line, unsigned row_line, const char *expected,
                     GError **error);

/* Notes that the file holds another report, from that line on, which is left unread. */
void table_note_second_report(const Reading *reading, unsigned line);

void table_expect_peers(const Reading *reading, Figure peers);

/* Where `text` first stands in the input, as the rest of that line; NULL if it is not there. */
char *input_line_after(const Input *input, const char *text);

/* Adds up, by thread, the self times of a peer's rows of routines or paths. */
typedef struct {
    Figure self;
    Figure largest_total;
    Figure rows;
} ThreadSums;

GArray *sum_threads(const Rows *rows);

/* One row of DrHook's table, which Vernier imitates. */
typedef struct {
    Figure self;
    Figure total;
    Figure calls;
    char *name; /* the rest of the line */
} HookRow;

/* `rates` is the number of columns between the calls and the name. */
bool hook_row_parse(char *line, unsigned rates, HookRow *row);

/* Neither tool lists a region that was never entered, so there 0 is how our own layouts print an unknown. */
static inline void set_region_figures(Figure *row, Figure self, Figure total, Figure calls)
{
    row[SLOT_SELF] = self;
    row[SLOT_TOTAL] = total == 0 && self > 0 ? FIGURE_UNKNOWN : total;
    row[SLOT_CALLS] = calls == 0 ? FIGURE_UNKNOWN : calls;
}

/* ROUTINE_OVERHEAD for the names under which Vernier and DrHook list their own cost, else 0. */
static inline uint32_t region_flags(const char *name)
{
    const bool own = (name[0] == '_' || name[0] == '$') &&
                     g_strv_contains((const char *[]){"__vernier__", "__profiler__", "$drhook", NULL}, name);
    return own ? ROUTINE_OVERHEAD : 0;
}
