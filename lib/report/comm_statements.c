/* Communication by the source line that made the call. */
#include "lib/report/comm.h"

#include <string.h>

static const Column names[] = {
    {"type", "type", COLUMN_TEXT, SHOW_ALWAYS},   {"call", "call", COLUMN_TEXT, SHOW_ALWAYS},
    {"place", "line", COLUMN_PATH, SHOW_PEOPLE},  {"file", "", COLUMN_PATH, SHOW_DATA},
    {"line", "", COLUMN_ID, SHOW_DATA},           {"routine", "routine", COLUMN_NAME, SHOW_ALWAYS},
    {"source", "source", COLUMN_NAME, SHOW_LONG},
};

static void add_row(const Ranking *ranking, Table *table, guint index)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Item *site = entry_item(ranking, entry);
    const Routine *routine = entry_routine(ranking, entry);
    const char *file = catalog_text(ranking->catalog, site->key.file);
    ranking_start_row(ranking, table, index, 0);
    comm_put_figures(ranking, table, entry);
    ranking_put_spread(ranking, table, entry);
    table_put(table, text_cell(comm_type(ranking, entry)));
    table_put(table, text_cell(catalog_text(ranking->catalog, site->key.parent)));
    table_put(table, table_place_cell(table, file, site->key.line));
    table_put(table, text_cell(file));
    table_put(table, line_cell(site->key.line));
    table_put(table, text_cell(routine ? routine->name : NULL));
    table_put(table, text_cell(site->text ? site->text + strspn(site->text, " \t") : NULL));
}

static bool run(View *view, GError **error)
{
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_SITE, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "comm_statements", "Communication by statement");
    comm_add_columns(table);
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    for (guint i = 0; i < ranking->entries->len; i++)
        add_row(ranking, table, i);
    ranking_finish_table(ranking, table, "statement");
    return true;
}

const Analysis comm_statements_analysis = {"comm-statements",
                                           "communication by the source line that made the call", run, false};
