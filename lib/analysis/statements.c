/* Hot source lines. */
#include "lib/analysis/analysis.h"
#include "lib/analysis/ranking.h"

static bool run(View *view, GError **error)
{
    const bool timed = dataset_has(view->dataset, KIND_LINE) || !dataset_has(view->dataset, KIND_LINE_COUNT);
    const RankingSpec spec = {.kind = timed ? KIND_LINE : KIND_LINE_COUNT,
                              .metric = timed ? METRIC_SELF : METRIC_CALLS};
    g_autoptr(Ranking) ranking =
        view_require(view, spec.kind, error) ? ranking_create(view, &spec, error) : NULL;
    if (!ranking)
        return false;
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS},
    };
    static const Column places[] = {
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
        {"routine", "routine", COLUMN_NAME, SHOW_ALWAYS},
        {"source", "source", COLUMN_NAME, SHOW_ALWAYS},
    };
    Table *table = ranking_start_table(ranking, "statements", "Statements");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, places, G_N_ELEMENTS(places));
    for (guint i = 0; i < ranking->entries->len; i++) {
        const Entry *entry = ranking_entry(ranking, i);
        const Item *item = entry_item(ranking, entry);
        const Routine *routine = entry_routine(ranking, entry);
        const char *file = catalog_text(ranking->catalog, item->key.file);
        ranking_start_row(ranking, table, i, 0);
        table_put(table, entry_percent(ranking, entry));
        table_put(table, entry_cell(entry, METRIC_SELF));
        table_put(table, entry_cell(entry, METRIC_CALLS));
        ranking_put_spread(ranking, table, entry);
        table_put(table, table_place_cell(table, file, item->key.line));
        table_put(table, text_cell(file));
        table_put(table, line_cell(item->key.line));
        table_put(table, text_cell(routine ? routine->name : NULL));
        table_put(table, text_cell(item->text));
    }
    ranking_finish_table(ranking, table, "line");
    return true;
}

const Analysis statements_analysis = {"statements", "hot source lines, by time or else by count", run, false};
