/* The flat profile. */
#include "lib/model/runtime.h"
#include "lib/report/analysis.h"
#include "lib/select/inlines.h"
#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"

typedef struct {
    RankedRow ranked;
    const char *label;
} RoutineRow;

static Cell print_cumulative(const CellSource *source)
{
    const RankedRow *row = source->row;
    if (!figure_known(row->entry->figures[SLOT_SELF]))
        return UNKNOWN_CELL;
    return figure_cell(row->entry->cumulative, row->entry->divisor);
}

static Cell print_label(const CellSource *source)
{
    const RoutineRow *row = source->row;
    return text_cell(row->label);
}

static Cell print_end_line(const CellSource *source)
{
    const RankedRow *row = source->row;
    return line_cell(row->routine->end_line);
}

/* The column's argument is one of RoutineFlags. */
static Cell print_routine_flag(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(row->routine->flags & (uint32_t)source->argument);
}

static Cell print_approximate(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(row->item->flags & ITEM_APPROXIMATE);
}

static Cell print_runtime(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(runtime_name(routine_runtime(row->routine)));
}

static Table *create_table(const Ranking *ranking)
{
    const Selection *selection = ranking->view->selection;
    const Visibility if_room = shown_if_room(ranking);
    const Visibility if_by_self = ranking->measure == SLOT_SELF ? if_room : SHOW_DATA;
    const Visibility if_asked = selection->long_listing || selection->file_path ? SHOW_PEOPLE : SHOW_NEVER;
    const Column figures[] = {
        {"percent", ranking->measure == SLOT_TOTAL ? "total%" : "%", COLUMN_SHARE, SHOW_ALWAYS,
         print_percent},
        {"cumulative", "cumul", COLUMN_TIME, if_by_self, print_cumulative},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_SELF},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"self_per_call", "self/call", COLUMN_DURATION, if_room, print_time_per_call, .argument = SLOT_SELF},
        {"total_per_call", "total/call", COLUMN_DURATION, if_room, print_time_per_call,
         .argument = SLOT_TOTAL},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_TOTAL},
        {"self_calls", "recursive", COLUMN_COUNT, SHOW_LONG, print_figure, .argument = SLOT_SELF_CALLS},
        {"overhead", "overhead", COLUMN_TIME, SHOW_LONG, print_figure, .argument = SLOT_OVERHEAD},
    };
    const Column names[] = {
        {"place", "source", COLUMN_PATH, if_asked, print_routine_place},
        {"label", "routine", COLUMN_ROUTINE, SHOW_PEOPLE, print_label},
        {"name", "", COLUMN_ROUTINE, SHOW_DATA, print_routine_name},
        {"symbol", "", COLUMN_TEXT, SHOW_DATA, print_routine_symbol},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_routine_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_routine_line},
        {"end_line", "", COLUMN_ID, SHOW_DATA, print_end_line},
        {"profiler", "", COLUMN_TEXT, SHOW_DATA, print_routine_flag, .argument = ROUTINE_OVERHEAD},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA, print_approximate},
        {"inlined", "", COLUMN_TEXT, SHOW_DATA, print_routine_flag, .argument = ROUTINE_INLINED},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_totals_estimated},
        {"runtime", "", COLUMN_TEXT, selection->for_people ? SHOW_NEVER : SHOW_DATA, print_runtime},
    };
    Table *table = ranked_table_create(ranking, "routines", "Routines");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

static void add_rows(Table *table, const Ranking *ranking)
{
    g_autoptr(Namesakes) namesakes = ranking_namesakes(ranking);
    for (guint i = 0; i < ranking->entries->len; i++) {
        RoutineRow row = {.ranked = ranked_row(ranking, i)};
        row.label = ranked_row_label(&row.ranked, namesakes, table);
        unsigned style = row.ranked.style;
        if (row.ranked.routine->flags & ROUTINE_OVERHEAD)
            style |= ROW_MINOR;
        table_add_row(table, &row, style);
    }
}

static Slot usual_slot(const View *view)
{
    const bool has_self = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF);
    const bool has_total = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_TOTAL);
    if (has_total && (!dataset_knows_every_self(view->dataset) || view->run->flags & RUN_SORT_BY_TOTAL))
        return SLOT_TOTAL;
    return has_self ? SLOT_SELF : SLOT_CALLS;
}

static Ranking *rank_routines(View *view, GError **error)
{
    RankingSpec spec = {.kind = KIND_ROUTINE, .slot = usual_slot(view)};
    if (!view->selection->inlines)
        return rank_in_focus(view, spec, error);
    if (view->selection->focus) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "--focus follows calls, which inlined routines do not have; leave out --inlines");
        return NULL;
    }
    if (further_any_has(view, KIND_INLINE)) {
        spec.reader = rows_with_inlines;
    } else {
        document_warn(view->document, "--inlines: the run has no %s in inlined routines; it comes from %s",
                      view_wording(view).noun, kind_info(KIND_INLINE)->provided_by);
    }
    return ranking_create(view, &spec, error);
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_ROUTINE, error))
        return false;
    g_autoptr(Ranking) ranking = rank_routines(view, error);
    if (!ranking)
        return false;
    Table *table = create_table(ranking);
    add_rows(table, ranking);
    ranked_table_finish(table, ranking, "routine");
    if (view_estimates_totals(view))
        table_remark(table, "%s", view_estimate_remark(view));
    return true;
}

static bool is_default(const Dataset *dataset)
{
    const BestFigures best = best_figures(dataset);
    if (best == BEST_LINE_COUNTS)
        return dataset_has(dataset, KIND_ROUTINE);
    return best != BEST_LOOPS;
}

const Analysis routines_analysis = {
    .option = "routines",
    .summary = "flat profile: time and calls of each routine (the default)",
    .run = run,
    .shows_further = true,
    .is_default = is_default,
    .follows_focus = true,
    .needs = RESOLVE_NAMES,
    .on_page = PAGE_USUALLY_UNCUT,
    .layout_part = LAYOUT_PART_FLAT,
};
