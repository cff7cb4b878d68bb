/* Rows of GPTL's tables. A timer's name may hold blanks and digits, so the heading says how many figures
 * follow it, and those are taken from the right. */
#pragma once

#include "formats/odd_figure.h"

#define GPTL_NOT_PRINTED "NOT PRINTED" /* in place of the figures of a timer that was still running */
#define NO_COLUMN (-1)

/* The next line that is not blank, with tabs and no-break spaces as blanks; it lasts until the next call. */
char *gptl_next_line(Lines *lines);

/* The words of a heading, between blanks and brackets. */
GStrv gptl_heading_words(const char *heading);

int gptl_column_named(GStrv columns, const char *name); /* NO_COLUMN if there is none */

/* Cuts `count` fields off the line into `fields`, and gives the name before them, without its quotes. NULL
 * unless each is a number, `-` or `y`. */
char *gptl_split_row(char *line, guint count, GPtrArray *fields);

/* The name in a row without figures; NULL, leaving the line alone, if it is another. */
char *gptl_name_not_printed(char *line);

/* The field times `unit`. False if it is not wholly a number. */
bool gptl_figure(const GPtrArray *fields, int column, Figure unit, Figure *figure, Oddity *oddity);

/* Whether a count has lost digits, as 1.2e+06 has. */
bool gptl_count_is_rounded(const char *field);

Id gptl_routine(Catalog *catalog, const char *name);

/* Marks the timer's figures as approximate, and says why in a note. */
void gptl_mark_running(Reading *reading, Id routine);
void gptl_mark_rounded(Reading *reading, Id routine);

/* Notes that the table has these further columns, such as PAPI's. */
void gptl_note_unread(Reading *reading, const char *columns);

/* Whether the line is the heading of a table of statistics over ranks. */
bool gptl_is_summary_heading(const char *line);
