/* The flat profile. */
#include "lib/report/analysis.h"
#include "lib/select/inlines.h"
#include "lib/select/paths.h"

static Slot default_metric(const View *view)
{
    const bool has_self = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF);
    const bool has_total = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_TOTAL);
    if (has_total && (!has_self || view->run->flags & RUN_SORT_BY_TOTAL))
        return SLOT_TOTAL;
    return has_self ? SLOT_SELF : SLOT_CALLS;
}

static void add_columns(const Ranking *ranking, Table *table)
{
    const Visibility if_room = ranking_has_spread(ranking) ? SHOW_LONG : SHOW_ALWAYS;
    const Column figures[] = {
        {"percent", ranking->measure == SLOT_TOTAL ? "total%" : "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"cumulative", "cumul", COLUMN_TIME, ranking->measure == SLOT_SELF ? if_room : SHOW_DATA},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},
        {"self_per_call", "self/call", COLUMN_DURATION, if_room},
        {"total_per_call", "total/call", COLUMN_DURATION, if_room},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS},
        {"self_calls", "recursive", COLUMN_COUNT, SHOW_LONG},
        {"overhead", "overhead", COLUMN_TIME, SHOW_LONG},
    };
    static const Column names[] = {
        {"place", "source", COLUMN_PATH, SHOW_NEVER}, {"label", "routine", COLUMN_NAME, SHOW_PEOPLE},
        {"name", "", COLUMN_TEXT, SHOW_DATA},         {"symbol", "", COLUMN_TEXT, SHOW_DATA},
        {"file", "", COLUMN_PATH, SHOW_DATA},         {"line", "", COLUMN_ID, SHOW_DATA},
        {"end_line", "", COLUMN_ID, SHOW_DATA},       {"profiler", "", COLUMN_TEXT, SHOW_DATA},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA},  {"inlined", "", COLUMN_TEXT, SHOW_DATA},
    };
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    const Selection *selection = ranking->view->selection;
    if (selection->long_listing || selection->file_path)
        table_column(table, table->columns->len - (guint)G_N_ELEMENTS(names))->visibility = SHOW_PEOPLE;
}

static void add_row(const Ranking *ranking, Table *table, guint index, GHashTable *namesakes)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Routine *routine = entry_routine(ranking, entry);
    const uint32_t flags = entry_item(ranking, entry)->flags;
    const Selection *selection = ranking->view->selection;
    ranking_start_row(ranking, table, index, routine->flags & ROUTINE_OVERHEAD ? ROW_MINOR : 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, figure_known(entry->figures[SLOT_SELF]) ? figure_cell(entry->cumulative, entry->divisor)
                                                             : UNKNOWN_CELL);
    table_put(table, entry_cell(entry, SLOT_SELF));
    table_put(table, entry_cell(entry, SLOT_CALLS));
    table_put(table, entry_time_per(entry, SLOT_SELF, SLOT_CALLS));
    table_put(table, entry_time_per(entry, SLOT_TOTAL, SLOT_CALLS));
    table_put(table, entry_cell(entry, SLOT_TOTAL));
    table_put(table, entry_cell(entry, SLOT_SELF_CALLS));
    table_put(table, entry_cell(entry, SLOT_OVERHEAD));
    ranking_put_spread(ranking, table, entry);
    table_put(table, selection->long_listing || selection->file_path
                         ? table_place_cell(table, routine->file, routine->line)
                         : UNKNOWN_CELL);
    table_put(table, text_cell(entry_label(ranking, table, entry, namesakes)));
    table_put(table, text_cell(routine->name));
    table_put(table, text_cell(routine->symbol));
    table_put(table, text_cell(routine->file));
    table_put(table, line_cell(routine->line));
    table_put(table, line_cell(routine->end_line));
    table_put(table, flag_cell(routine->flags & ROUTINE_OVERHEAD));
    table_put(table, flag_cell(flags & ITEM_APPROXIMATE));
    table_put(table, flag_cell(routine->flags & ROUTINE_INLINED));
}

static Ranking *rank_routines(View *view, GError **error)
{
    RankingSpec spec = {.kind = KIND_ROUTINE, .slot = default_metric(view)};
    if (view->selection->inlines && view->selection->focus) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "--focus follows calls, which inlined routines do not have; leave out --inlines");
        return NULL;
    }
    if (view->selection->inlines && !dataset_has(view->dataset, KIND_INLINE)) {
        document_warn(view->document, "--inlines: the run has no time in inlined routines; it comes from %s",
                      kind_info(KIND_INLINE)->provided_by);
    } else if (view->selection->inlines) {
        spec.source = rows_with_inlines;
    }
    return spec.source ? ranking_create(view, &spec, error) : rank_in_focus(view, spec, error);
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_ROUTINE, error))
        return false;
    g_autoptr(Ranking) ranking = rank_routines(view, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "routines", "Routines");
    add_columns(ranking, table);
    g_autoptr(GHashTable) namesakes = ranking_namesakes(ranking);
    for (guint i = 0; i < ranking->entries->len; i++)
        add_row(ranking, table, i, namesakes);
    ranking_finish_table(ranking, table, "routine");
    if (view->run->flags & RUN_ESTIMATED_TOTALS && dataset_has(view->dataset, KIND_ARC)) {
        table_remark(
            table,
            view->selection->focus
                ? "Every figure is estimated: a routine's time is shared among its callers by their calls."
                : "Totals are estimated: a routine's time is shared among its callers by their calls.");
    }
    return true;
}

const Analysis routines_analysis = {"routines", "flat profile: time and calls of each routine (the default)",
                                    run, true};
