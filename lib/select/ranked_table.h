/* A table with a row for each entry of a ranking:
 *
 *     Table *table = ranked_table_create(ranking, key, title);
 *     table_add_columns(table, figures, ...);
 *     ranked_table_add_further(table, ranking);
 *     ranked_table_add_spread(table, ranking);
 *     table_add_columns(table, names, ...);
 *     ranked_table_add_rows(table, ranking);
 *     ranked_table_finish(table, ranking, noun);
 *
 * Its printers are given a RankedRow. An analysis whose printers need more makes a row type of its own, with
 * a RankedRow as the first member, and adds the rows itself. */
#pragma once

#include "lib/model/namesakes.h"
#include "lib/select/ranking.h"

/* The columns that set a row's figure beside the other peers'. */
typedef enum {
    SPREAD_CALLS_SUM,
    SPREAD_MIN,
    SPREAD_MIN_SKEW,
    SPREAD_MIN_PEER,
    SPREAD_MAX,
    SPREAD_MAX_SKEW,
    SPREAD_MAX_PEER,
    SPREAD_DEVIATION,
    SPREAD_MAX_OVER_MEAN,
    SPREAD_PEERS,
    SPREAD_MEAN, /* over the peers that the extremes are of */
    SPREAD_COLUMN_COUNT
} SpreadColumn;

typedef struct {
    const Ranking *ranking;
    const RankingEntry *entry;
    const Item *item;
    const Routine *routine; /* the item's, or NULL */
    Cell spread[SPREAD_COLUMN_COUNT];
    unsigned style; /* RowStyle: a gap above each peer's first row */
} RankedRow;

RankedRow ranked_row(const Ranking *ranking, guint index);

/* Makes the row's spread that of another figure than the one sorted by. */
void ranked_row_set_spread(RankedRow *row, Slot slot);

/* Makes every cell of its spread the same, for a row that has none. */
void ranked_row_fill_spread(RankedRow *row, Cell cell);

/* ---- The table ---- */

/* A new table in the view's document, with `peer` and `thread` columns where rows are split that way. */
Table *ranked_table_create(const Ranking *ranking, const char *key, const char *title);

/* Whether people see a minimum and maximum over peers, which leaves less room for other columns. */
bool ranking_has_spread(const Ranking *ranking);

/* For a column that people see only where there is no spread and no further counter, or with --long. */
Visibility shown_if_room(const Ranking *ranking);

/* Adds the columns of the view's further counters, if it has any. People see the figure that is ranked, and
 * the other with --long. The usual printer is print_further. */
void ranked_table_add_further(Table *table, const Ranking *ranking);
void ranked_table_add_further_with(Table *table, const Ranking *ranking, CellPrinter print);

/* The argument of such a column, taken apart. */
typedef struct {
    guint index; /* among the further counters */
    Slot slot;
} FurtherArgument;

FurtherArgument further_argument(const CellSource *source);

/* Adds the spread's columns, if the run has several peers: of the figure sorted by, or of another. */
void ranked_table_add_spread(Table *table, const Ranking *ranking);
void ranked_table_add_spread_of(Table *table, const Ranking *ranking, Slot slot);

/* Leaves those columns to --long, and drops the remarks on them. */
void ranked_table_hide_spread(Table *table);

void ranked_table_add_rows(Table *table, const Ranking *ranking);

/* Says what was left out. `noun` is what a row is: "routine", "line". */
void ranked_table_finish(Table *table, const Ranking *ranking, const char *noun);

/* ---- Labels ---- */

/* Of the routines that people are shown. */
Namesakes *ranking_namesakes(const Ranking *ranking);

/* A row's routine as people see it: told from its namesakes, and marked if overhead or approximate. */
const char *ranked_row_label(const RankedRow *row, const Namesakes *namesakes, Table *table);

/* ---- Printers of a RankedRow ---- */

Cell print_percent(const CellSource *source);       /* of the ranking's measure */
Cell print_figure(const CellSource *source);        /* in the slot that is the column's argument */
Cell print_time_per_call(const CellSource *source); /* likewise */
Cell print_further(const CellSource *source);
Cell print_totals_estimated(const CellSource *source);

Cell print_routine_name(const CellSource *source);
Cell print_routine_symbol(const CellSource *source);
Cell print_routine_file(const CellSource *source);
Cell print_routine_line(const CellSource *source);
Cell print_routine_place(const CellSource *source); /* "file:line" */
Cell print_event_type(const CellSource *source);

Cell print_item_file(const CellSource *source);
Cell print_item_line(const CellSource *source);
Cell print_item_place(const CellSource *source);
Cell print_item_label(const CellSource *source); /* the text of key.label */

/* For printers of an analysis's own. */
static inline Cell entry_cell(const RankingEntry *entry, Slot slot)
{
    return figure_cell(entry->figures[slot], entry->divisor);
}

/* Counts always add over threads, so a time per count needs the times added likewise. */
static inline Cell entry_time_per(const RankingEntry *entry, Slot time, Slot count)
{
    return ratio_cell(entry->all_threads[time], entry->figures[count], 1);
}
