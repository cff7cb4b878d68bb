/* Time, calls, chunks and iterations of each loop. */
#include "lib/report/analysis.h"
#include "lib/select/ranked_table.h"

/* The column's argument is the slot of a count. */
static Cell print_total_per(const CellSource *source)
{
    const RankedRow *row = source->row;
    return entry_time_per(row->entry, SLOT_TOTAL, (Slot)source->argument);
}

static Table *create_table(const Ranking *ranking)
{
    const Visibility if_room = shown_if_room(ranking);
    const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_TOTAL},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"chunks", "chunks", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CHUNKS},
        {"iterations", "iterations", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_ITERATIONS},
        {"total_per_call", "per call", COLUMN_DURATION, if_room, print_total_per, .argument = SLOT_CALLS},
        {"total_per_chunk", "per chunk", COLUMN_DURATION, SHOW_ALWAYS, print_total_per,
         .argument = SLOT_CHUNKS},
        {"total_per_iteration", "per iteration", COLUMN_DURATION, if_room, print_total_per,
         .argument = SLOT_ITERATIONS},
    };
    static const Column names[] = {
        {"place", "source", COLUMN_PATH, SHOW_PEOPLE, print_routine_place},
        {"name", "loop", COLUMN_ROUTINE, SHOW_ALWAYS, print_routine_name},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_routine_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_routine_line},
    };
    Table *table = ranked_table_create(ranking, "loops", "Loops");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_LOOP, error))
        return false;
    const RankingSpec spec = {.kind = KIND_LOOP, .slot = SLOT_TOTAL};
    g_autoptr(Ranking) ranking = ranking_create(view, &spec, error);
    if (!ranking)
        return false;
    Table *table = create_table(ranking);
    ranked_table_add_rows(table, ranking);
    ranked_table_finish(table, ranking, "loop");
    return true;
}

static bool is_default(const Dataset *dataset)
{
    return best_figures(dataset) == BEST_LOOPS;
}

const Analysis loops_analysis = {
    .option = "loops",
    .summary = "calls, chunks, iterations and time of each loop",
    .run = run,
    .shows_further = true,
    .is_default = is_default,
    .on_page = PAGE_USUALLY,
    .layout_part = LAYOUT_PART_ANY,
};
