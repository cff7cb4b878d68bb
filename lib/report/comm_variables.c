/* Communication by the variable sent and the variable received into. */
#include "lib/report/comm.h"

static const Column names[] = {
    {"type", "type", COLUMN_TEXT, SHOW_ALWAYS},
    {"send_var", "sent from", COLUMN_NAME, SHOW_ALWAYS},
    {"recv_var", "received into", COLUMN_NAME, SHOW_ALWAYS},
};

static bool run(View *view, GError **error)
{
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_VARIABLE, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "comm_variables", "Communication by variable");
    comm_add_columns(table);
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    bool any_unnamed = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const ItemKey *key = &entry_item(ranking, entry)->key;
        ranking_start_row(ranking, table, i, 0);
        comm_put_figures(ranking, table, entry);
        ranking_put_spread(ranking, table, entry);
        table_put(table, text_cell(comm_type(ranking, entry)));
        table_put(table, text_cell(catalog_text(ranking->catalog, key->file)));
        table_put(table, text_cell(catalog_text(ranking->catalog, key->parent)));
        any_unnamed |= !key->file && !key->parent;
    }
    ranking_finish_table(ranking, table, "variable");
    if (any_unnamed) {
        table_remark(
            table,
            "Buffers on the heap or the stack have no name until the program calls profkit_name_variable.");
    }
    return true;
}

const Analysis comm_variables_analysis = {"comm-variables",
                                          "communication by the variables sent and received", run, false};
