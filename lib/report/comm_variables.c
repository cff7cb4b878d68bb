/* Communication by the variable sent and the variable received into. */
#include "lib/report/comm.h"

static Cell print_sent(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(catalog_text(row->ranking->catalog, row->item->key.sent_variable));
}

static Cell print_received(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(catalog_text(row->ranking->catalog, row->item->key.received_variable));
}

static bool shows_unnamed_buffer(const Ranking *ranking)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        const ItemKey *key = &entry_item(ranking, ranking_entry(ranking, i))->key;
        if (!key->sent_variable && !key->received_variable)
            return true;
    }
    return false;
}

static bool run(View *view, GError **error)
{
    static const Column names[] = {
        {"type", "type", COLUMN_TEXT, SHOW_ALWAYS, print_item_label},
        {"send_var", "sent from", COLUMN_NAME, SHOW_ALWAYS, print_sent},
        {"recv_var", "received into", COLUMN_NAME, SHOW_ALWAYS, print_received},
    };
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_VARIABLE, error);
    if (!ranking)
        return false;
    Table *table = ranked_table_create(ranking, "comm_variables", "Communication by variable");
    comm_add_figures(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    ranked_table_add_rows(table, ranking);
    ranked_table_finish(table, ranking, "variable");
    if (shows_unnamed_buffer(ranking)) {
        table_remark(
            table,
            "Buffers on the heap or the stack have no name until the program calls profkit_name_variable.");
    }
    return true;
}

const Analysis comm_variables_analysis = {
    .option = "comm-variables",
    .summary = "communication by the variables sent and received",
    .run = run,
};
