/* Time, calls, chunks and iterations of each loop. */
#include "lib/report/analysis.h"
#include "lib/select/ranking.h"

static void add_columns(const Ranking *ranking, Table *table)
{
    const Visibility if_room = ranking_has_spread(ranking) ? SHOW_LONG : SHOW_ALWAYS;
    const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},
        {"chunks", "chunks", COLUMN_COUNT, SHOW_ALWAYS},
        {"iterations", "iterations", COLUMN_COUNT, SHOW_ALWAYS},
        {"total_per_call", "per call", COLUMN_DURATION, if_room},
        {"total_per_chunk", "per chunk", COLUMN_DURATION, SHOW_ALWAYS},
        {"total_per_iteration", "per iteration", COLUMN_DURATION, if_room},
    };
    static const Column names[] = {
        {"place", "source", COLUMN_PATH, SHOW_PEOPLE},
        {"name", "loop", COLUMN_NAME, SHOW_ALWAYS},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
    };
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
}

static void add_row(const Ranking *ranking, Table *table, guint index)
{
    static const Slot counts[] = {SLOT_CALLS, SLOT_CHUNKS, SLOT_ITERATIONS};
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Routine *loop = entry_routine(ranking, entry);
    ranking_start_row(ranking, table, index, 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_TOTAL));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_put(table, entry_cell(entry, counts[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_put(table, entry_time_per(entry, SLOT_TOTAL, counts[i]));
    ranking_put_spread(ranking, table, entry);
    table_put(table, table_place_cell(table, loop->file, loop->line));
    table_put(table, text_cell(loop->name));
    table_put(table, text_cell(loop->file));
    table_put(table, line_cell(loop->line));
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_LOOP, error))
        return false;
    g_autoptr(Ranking) ranking =
        ranking_create(view, &(RankingSpec){.kind = KIND_LOOP, .slot = SLOT_TOTAL}, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "loops", "Loops");
    add_columns(ranking, table);
    for (guint i = 0; i < ranking->entries->len; i++)
        add_row(ranking, table, i);
    ranking_finish_table(ranking, table, "loop");
    return true;
}

const Analysis loops_analysis = {"loops", "calls, chunks, iterations and time of each loop", run, false};
