/* What the readers of printed tables share. Such a table may stand among prose or a log's other lines, so a
 * line that is no row is passed over, unless it looks like a row that was damaged. */
#pragma once

#include "formats/format.h"

/* lines_next_filled, with the no-break spaces of a table pasted from a web page as blanks. */
char *table_next_line(Lines *lines);

/* True if at least three of its fields are numbers. */
bool is_row_like(const char *line);

/* True if the line last read follows line `row_line`, directly or after one blank line. */
bool table_continues(const Reading *reading, unsigned row_line);

/* For a line inside a table that did not parse as a row: fails if it is row-like, or if it is what is
 * left of the file's last row. `row_line` is the number of the line that held the last row or heading. */
bool table_pass_over(const Reading *reading, const char *line, unsigned row_line, const char *expected,
                     GError **error);

/* Always false: the error for a file that ends within a row. */
bool table_fail_cut_row(const Reading *reading, GError **error);

/* Notes that the file holds another report, from that line on, which is left unread. */
void table_note_second_report(const Reading *reading, unsigned line);

void table_expect_peers(const Reading *reading, Figure peers);

/* Where `text` first stands in the input, as the rest of that line; NULL if it is not there. */
char *input_line_after(const Input *input, const char *text);

/* Topics of notes. */
#define NOTE_MISSING_ROWS "missing rows"
#define NOTE_SEVERAL_REPORTS "several reports"
