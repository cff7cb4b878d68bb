/* Timed events by their time. An event has a row for each call path on which it ran. */
#include "lib/report/analysis.h"
#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"

static Cell print_corrected(const CellSource *source)
{
    const RankedRow *row = source->row;
    const Figure *figures = row->entry->figures;
    if (!figure_known(figures[SLOT_OVERHEAD]))
        return UNKNOWN_CELL;
    return figure_cell(MAX(0, figures[SLOT_TOTAL] - figures[SLOT_OVERHEAD]), row->entry->divisor);
}

static Cell print_iterations(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine->type == EVENT_DO_LOOP ? entry_cell(row->entry, SLOT_ITERATIONS) : BLANK_CELL;
}

/* The routine that the event ran in, or NULL. */
static const Routine *host_of(const RankedRow *row)
{
    return path_host(row->ranking->catalog, row->item->id);
}

static Cell print_label(const CellSource *source)
{
    const RankedRow *row = source->row;
    const Routine *host = host_of(row);
    const char *recursion_mark = row->item->flags & ITEM_RECURSIVE ? "*" : "";
    if (host && host != row->routine) {
        return text_cell(table_keep(source->table, "%s: %s%s", table_routine_name(source->table, host),
                                    row->routine->name, recursion_mark));
    }
    const char *name = table_routine_name(source->table, row->routine);
    return text_cell(table_keep(source->table, "%s%s", name, recursion_mark));
}

static Cell print_host(const CellSource *source)
{
    const Routine *host = host_of(source->row);
    return host ? text_cell(host->name) : UNKNOWN_CELL;
}

static Cell print_recursive(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(row->item->flags & ITEM_RECURSIVE);
}

/* Of `overhead` and `corrected`. */
static Cell print_estimated(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(figure_known(row->entry->figures[SLOT_OVERHEAD]));
}

static Table *create_table(const Ranking *ranking)
{
    const Visibility if_room = shown_if_room(ranking);
    const Column figures[] = {
        {"percent", ranking->measure == SLOT_SELF ? "self%" : "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_TOTAL},
        {"corrected", "corrected", COLUMN_TIME, if_room, print_corrected},
        {"overhead", "overhead", COLUMN_TIME, SHOW_LONG, print_figure, .argument = SLOT_OVERHEAD},
        {"self", "self", COLUMN_TIME, if_room, print_figure, .argument = SLOT_SELF},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"iterations", "iterations", COLUMN_COUNT, if_room, print_iterations},
    };
    static const Column names[] = {
        {"event", "event", COLUMN_TEXT, SHOW_ALWAYS, print_event_type},
        {"place", "called at", COLUMN_PATH, SHOW_PEOPLE, print_item_place},
        {"label", "routine", COLUMN_ROUTINE, SHOW_PEOPLE, print_label},
        {"name", "", COLUMN_ROUTINE, SHOW_DATA, print_routine_name},
        {"routine", "", COLUMN_TEXT, SHOW_DATA, print_host},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_item_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_item_line},
        {"recursive", "", COLUMN_TEXT, SHOW_DATA, print_recursive},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    Table *table = ranked_table_create(ranking, "interval_summary", "Events");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

static bool shows_corrected(const Ranking *ranking)
{
    const View *view = ranking->view;
    const bool has_room = !ranking_has_spread(ranking) || view->selection->long_listing;
    return has_room && dataset_knows(view->dataset, KIND_PATH, SLOT_OVERHEAD);
}

static bool run(View *view, GError **error)
{
    if (view->counter->method != METHOD_INTERVAL || !dataset_has(view->dataset, KIND_PATH)) {
        return fail(error, ERROR_NO_DATA,
                    "this run (%s) has no timed call paths; they come from `profkit record --method "
                    "interval`, or call-path timers",
                    view->run->format);
    }
    g_auto(Paths) paths = {0};
    if (!paths_rank(view, false, &paths, error))
        return false;
    Table *table = create_table(paths.ranking);
    ranked_table_add_rows(table, paths.ranking);
    ranked_table_finish(table, paths.ranking, "event");
    if (shows_corrected(paths.ranking))
        table_remark(table, "Corrected is total less the recorder's overhead, which is estimated.");
    return true;
}

const Analysis interval_summary_analysis = {
    .option = "interval-summary",
    .summary = "routines, loops and messages by their time, with the recorder's cost taken out",
    .run = run,
    .shows_further = true,
    .follows_focus = true,
};
