#include "lib/report/run_list.h"

#include "lib/report/analysis.h"

Cell date_cell(Table *table, int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    return text_cell(time ? table_own(table, g_date_time_format(time, "%FT%TZ")) : NULL);
}

Cell tags_cell(Table *table, Dictionary *tags)
{
    const char **list = table_own(table, g_new0(const char *, (size_t)g_tree_nnodes(tags) + 1));
    size_t count = 0;
    DICTIONARY_EACH (node, tags)
        list[count++] = table_keep(table, "%s=%s", (const char *)g_tree_node_key(node),
                                   (const char *)g_tree_node_value(node));
    return list_cell(list);
}

static bool add_run_row(Table *table, Dataset *dataset, Document *document, GError **error)
{
    const Run *run = dataset->run;
    const Selection everything = {0};
    g_autoptr(View) view = run->peers ? view_create(dataset, &everything, document, error) : NULL;
    Figure profiled = FIGURE_UNKNOWN;
    if (run->peers && (!view || !view_statistic(view, STAT_PROFILED, &profiled, error)))
        return false;
    table_start_row(table, 0);
    table_put(table, integer_cell(run->id));
    table_put(table, text_cell(table_own(table, g_strdup(run->name))));
    table_put(table, date_cell(table, run->imported));
    table_put(table, text_cell(table_own(table, g_strdup(run->program))));
    table_put(table, text_cell(table_own(table, g_strdup(run->format))));
    table_put(table, integer_cell(run->peers));
    table_put(table, figure_cell(run->flags & RUN_NOT_TIME ? FIGURE_UNKNOWN : profiled, run->peers));
    table_put(table, tags_cell(table, run->tags));
    return true;
}

bool list_runs(Store *store, const GArray *ids, Document *document, GError **error)
{
    static const Column columns[] = {
        {"id", "id", COLUMN_ID, SHOW_ALWAYS},
        {"name", "name", COLUMN_NAME, SHOW_ALWAYS},
        {"imported", "imported", COLUMN_TEXT, SHOW_ALWAYS},
        {"program", "program", COLUMN_PATH, SHOW_ALWAYS},
        {"format", "format", COLUMN_TEXT, SHOW_ALWAYS},
        {"peers", "peers", COLUMN_COUNT, SHOW_ALWAYS},
        {"self", "time seen", COLUMN_DURATION, SHOW_ALWAYS},
        {"tags", "tags", COLUMN_NAME, SHOW_ALWAYS},
    };
    Table *table = table_create("runs", NULL);
    g_ptr_array_add(document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = ids->len; i-- > 0;) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, i), error);
        if (!dataset || !add_run_row(table, dataset, document, error))
            return false;
    }
    if (ids->len == 0)
        table_remark(table, "The store holds no runs; `profkit import FILE` adds one.");
    return true;
}

static void add_fact(Table *table, const char *name, Cell value)
{
    if (value.type == CELL_UNKNOWN)
        return;
    table_start_row(table, 0);
    table_put(table, text_cell(name));
    table_put(table, value);
}

static void show_facts(const Dataset *dataset, Document *document)
{
    const Run *run = dataset->run;
    Table *table = table_create("facts", NULL);
    g_ptr_array_add(document->tables, table);
    table_add_column(table, "name", "fact", COLUMN_TEXT, SHOW_ALWAYS);
    table_add_column(table, "value", "value", COLUMN_TEXT, SHOW_ALWAYS);
    add_fact(table, "imported", date_cell(table, run->imported));
    add_fact(table, "method", text_cell(method_names[run->method]));
    add_fact(table, "build id", text_cell(run->build_id));
    DICTIONARY_EACH (node, run->facts)
        add_fact(table, g_tree_node_key(node), text_cell(g_tree_node_value(node)));
    add_fact(table, "figures of each peer", text_cell(run->flags & RUN_SUMMARY_ONLY ? "not kept" : "kept"));
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (dataset_has(dataset, kind))
            add_fact(table, kind_info(kind)->name, integer_cell(dataset->totals[kind].items));
    }
}

static void show_peers(const GArray *peers, guint limit, Document *document)
{
    static const Column columns[] = {
        {"peer", "peer", COLUMN_ID, SHOW_ALWAYS},    {"threads", "threads", COLUMN_COUNT, SHOW_ALWAYS},
        {"host", "host", COLUMN_NAME, SHOW_ALWAYS},  {"partial", "partial", COLUMN_TEXT, SHOW_LONG},
        {"label", "from", COLUMN_NAME, SHOW_ALWAYS},
    };
    Table *table = table_create("peers", NULL);
    g_ptr_array_add(document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < MIN(peers->len, limit); i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        table_start_row(table, 0);
        table_put(table, integer_cell(peer->rank));
        table_put(table, integer_cell(peer->threads));
        table_put(table, text_cell(peer->host));
        table_put(table, flag_cell(peer->partial));
        table_put(table, text_cell(peer->label));
    }
    if (peers->len > limit) {
        table->left_out =
            g_strdup_printf("%u more peers are left out; --item all shows every one.", peers->len - limit);
    }
}

bool show_run(Dataset *dataset, guint peer_limit, Document *document, GError **error)
{
    const Selection everything = {0};
    g_autoptr(View) view = view_create(dataset, &everything, document, error);
    const GArray *peers = view && describe_run(view, error) ? dataset_peers(dataset, error) : NULL;
    if (!peers)
        return false;
    show_facts(dataset, document);
    show_peers(peers, peer_limit, document);
    return true;
}
