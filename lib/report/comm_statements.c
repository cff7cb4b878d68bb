/* Communication by the source line that made the call. */
#include "lib/report/comm.h"

static Cell print_call(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(catalog_text(row->ranking->catalog, row->item->key.parent));
}

static Cell print_statement(const CellSource *source)
{
    const RankedRow *row = source->row;
    return unindented_cell(row->item->text);
}

static bool run(View *view, GError **error)
{
    static const Column names[] = {
        {"type", "type", COLUMN_TEXT, SHOW_ALWAYS, print_item_label},
        {"call", "call", COLUMN_TEXT, SHOW_ALWAYS, print_call},
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE, print_item_place},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_item_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_item_line},
        {"routine", "routine", COLUMN_ROUTINE, SHOW_ALWAYS, print_routine_name},
        {"source", "source", COLUMN_NAME, SHOW_LONG, print_statement},
    };
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_SITE, error);
    if (!ranking)
        return false;
    Table *table = ranked_table_create(ranking, "comm_statements", "Communication by statement");
    comm_add_figures(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    ranked_table_add_rows(table, ranking);
    ranked_table_finish(table, ranking, "statement");
    return true;
}

const Analysis comm_statements_analysis = {
    .option = "comm-statements",
    .summary = "communication by the source line that made the call",
    .run = run,
    .on_page = PAGE_USUALLY,
};
