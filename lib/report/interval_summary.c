/* Timed events by their time. An event has a row for each call path on which it ran. */
#include "lib/report/analysis.h"
#include "lib/select/paths.h"

static void add_columns(const Ranking *ranking, Table *table)
{
    const Visibility if_room = ranking_has_spread(ranking) ? SHOW_LONG : SHOW_ALWAYS;
    const Column figures[] = {
        {"percent", ranking->measure == SLOT_SELF ? "self%" : "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS},
        {"corrected", "corrected", COLUMN_TIME, if_room},
        {"overhead", "overhead", COLUMN_TIME, SHOW_LONG},
        {"self", "self", COLUMN_TIME, if_room},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},
        {"iterations", "iterations", COLUMN_COUNT, if_room},
    };
    static const Column names[] = {
        {"event", "event", COLUMN_TEXT, SHOW_ALWAYS},
        {"place", "called at", COLUMN_PATH, SHOW_PEOPLE},
        {"label", "routine", COLUMN_NAME, SHOW_PEOPLE},
        {"name", "", COLUMN_TEXT, SHOW_DATA},
        {"routine", "", COLUMN_TEXT, SHOW_DATA},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
        {"recursive", "", COLUMN_TEXT, SHOW_DATA},
    };
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
}

static void add_row(const Ranking *ranking, Table *table, guint index)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Item *path = entry_item(ranking, entry);
    const Routine *event = entry_routine(ranking, entry), *host = path_host(ranking->catalog, entry->item);
    const char *file = catalog_text(ranking->catalog, path->key.file);
    const Figure total = entry->figures[SLOT_TOTAL], overhead = entry->figures[SLOT_OVERHEAD];
    const char *star = path->flags & ITEM_RECURSIVE ? "*" : "";
    ranking_start_row(ranking, table, index, 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_TOTAL));
    table_put(table,
              figure_known(overhead) ? figure_cell(MAX(0, total - overhead), entry->divisor) : UNKNOWN_CELL);
    table_put(table, entry_cell(entry, SLOT_OVERHEAD));
    table_put(table, entry_cell(entry, SLOT_SELF));
    table_put(table, entry_cell(entry, SLOT_CALLS));
    table_put(table, event->type == EVENT_DO_LOOP ? entry_cell(entry, SLOT_ITERATIONS) : BLANK_CELL);
    ranking_put_spread(ranking, table, entry);
    table_put(table, text_cell(event_type_name(event->type)));
    table_put(table, table_place_cell(table, file, path->key.line));
    table_put(table,
              text_cell(host && host != event ? table_keep(table, "%s: %s%s", host->name, event->name, star)
                                              : table_keep(table, "%s%s", event->name, star)));
    table_put(table, text_cell(event->name));
    table_put(table, text_cell(host ? host->name : NULL));
    table_put(table, text_cell(file));
    table_put(table, line_cell(path->key.line));
    table_put(table, flag_cell(*star));
}

static bool run(View *view, GError **error)
{
    if (view->run->method != METHOD_INTERVAL || !dataset_has(view->dataset, KIND_PATH)) {
        return fail(error, ERROR_NO_DATA,
                    "this run (%s) has no timed call paths; they come from `profkit record --method "
                    "interval`, or call-path timers",
                    view->run->format);
    }
    g_auto(Paths) paths = {0};
    if (!paths_rank(view, false, &paths, error))
        return false;
    Table *table = ranking_start_table(paths.ranking, "interval_summary", "Events");
    add_columns(paths.ranking, table);
    for (guint i = 0; i < paths.ranking->entries->len; i++)
        add_row(paths.ranking, table, i);
    ranking_finish_table(paths.ranking, table, "event");
    return true;
}

const Analysis interval_summary_analysis = {
    "interval-summary", "routines, loops and messages by their time, with the recorder's cost taken out", run,
    true};
