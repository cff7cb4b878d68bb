#include "lib/report/run_list.h"

#include "lib/report/describe.h"

Cell date_cell(Table *table, int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    if (!time)
        return UNKNOWN_CELL;
    return text_cell(table_own(table, g_date_time_format(time, "%FT%TZ")));
}

Cell tags_cell(Table *table, Dictionary *tags)
{
    const char **list = table_own(table, g_new0(const char *, (size_t)g_tree_nnodes(tags) + 1));
    size_t count = 0;
    DICTIONARY_EACH (node, tags) {
        const char *key = g_tree_node_key(node);
        const char *value = g_tree_node_value(node);
        list[count++] = table_keep(table, "%s=%s", key, value);
    }
    return list_cell(list);
}

/* ---- The list of runs ---- */

/* The table outlives the run, so its printers copy. */
typedef struct {
    const Run *run;
    const Counter *counter; /* its primary one */
    Figure profiled;        /* summed over the peers */
} RunRow;

static Cell print_id(const CellSource *source)
{
    const RunRow *row = source->row;
    return integer_cell(row->run->id);
}

static Cell print_name(const CellSource *source)
{
    const RunRow *row = source->row;
    return table_copy_cell(source->table, row->run->name);
}

static Cell print_imported(const CellSource *source)
{
    const RunRow *row = source->row;
    return date_cell(source->table, row->run->imported);
}

static Cell print_program(const CellSource *source)
{
    const RunRow *row = source->row;
    return table_copy_cell(source->table, row->run->program);
}

static Cell print_format(const CellSource *source)
{
    const RunRow *row = source->row;
    return table_copy_cell(source->table, row->run->format);
}

static Cell print_peer_count(const CellSource *source)
{
    const RunRow *row = source->row;
    return integer_cell(row->run->peers);
}

static Cell print_time_seen(const CellSource *source)
{
    const RunRow *row = source->row;
    return unit_is_time(row->counter->unit) ? figure_cell(row->profiled, row->run->peers) : UNKNOWN_CELL;
}

static Cell print_tags(const CellSource *source)
{
    const RunRow *row = source->row;
    return tags_cell(source->table, row->run->tags);
}

static bool read_profiled_time(Dataset *dataset, Document *document, Figure *profiled, GError **error)
{
    *profiled = FIGURE_UNKNOWN;
    if (dataset->run->peers == 0) /* a shard that got no files */
        return true;
    const Selection everything = {0};
    g_autoptr(View) view = view_create(dataset, &everything, document, error);
    if (!view)
        return false;
    return view_statistic(view, STAT_PROFILED, profiled, error);
}

bool list_runs(Store *store, const GArray *ids, Document *document, GError **error)
{
    static const Column columns[] = {
        {"id", "id", COLUMN_ID, SHOW_ALWAYS, print_id},
        {"name", "name", COLUMN_NAME, SHOW_ALWAYS, print_name},
        {"imported", "imported", COLUMN_TEXT, SHOW_ALWAYS, print_imported},
        {"program", "program", COLUMN_PATH, SHOW_ALWAYS, print_program},
        {"format", "format", COLUMN_TEXT, SHOW_ALWAYS, print_format},
        {"peers", "peers", COLUMN_COUNT, SHOW_ALWAYS, print_peer_count},
        {"self", "time seen", COLUMN_DURATION, SHOW_ALWAYS, print_time_seen},
        {"tags", "tags", COLUMN_NAME, SHOW_ALWAYS, print_tags},
    };
    Table *table = document_add_table(document, "runs", NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = ids->len; i-- > 0;) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, i), error);
        if (!dataset)
            return false;
        RunRow row = {.run = dataset->run, .counter = &dataset->counter};
        if (!read_profiled_time(dataset, document, &row.profiled, error))
            return false;
        table_add_row(table, &row, ROW_PLAIN);
    }
    if (ids->len == 0)
        table_remark(table, "The store holds no runs; `profkit import FILE` adds one.");
    return true;
}

/* ---- One run's facts ---- */

typedef struct {
    const char *name;
    const char *label; /* for people */
    Cell value;
} Fact;

static Cell print_fact_name(const CellSource *source)
{
    const Fact *fact = source->row;
    return text_cell(fact->name);
}

static Cell print_fact_label(const CellSource *source)
{
    const Fact *fact = source->row;
    return text_cell(fact->label);
}

static Cell print_fact_value(const CellSource *source)
{
    const Fact *fact = source->row;
    return fact->value;
}

static void add_fact(Table *table, const char *name, Cell value)
{
    if (value.type != CELL_UNKNOWN)
        table_add_row(table, &(Fact){.name = name, .label = name, .value = value}, ROW_PLAIN);
}

static const char *peer_figures_words(const Run *run)
{
    if (run->flags & RUN_STATISTICS_ONLY)
        return "not in the run's files";
    return run->flags & RUN_SUMMARY_ONLY ? "not kept" : "kept";
}

static void show_facts(const View *view)
{
    static const Column columns[] = {
        {"name", "", COLUMN_TEXT, SHOW_DATA, print_fact_name},
        {"label", "fact", COLUMN_TEXT, SHOW_PEOPLE, print_fact_label},
        {"value", "value", COLUMN_TEXT, SHOW_ALWAYS, print_fact_value},
    };
    const Dataset *dataset = view->dataset;
    const Run *run = view->run;
    Table *table = document_add_table(view->document, "facts", NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    add_fact(table, "imported", date_cell(table, run->imported));
    add_fact(table, "method", text_cell(method_names[dataset->counter.method]));
    add_fact(table, "build id", text_cell(run->build_id));
    DICTIONARY_EACH (node, run->facts) {
        if (!g_str_has_prefix(g_tree_node_key(node), FACT_OPENER_OF))
            add_fact(table, g_tree_node_key(node), text_cell(g_tree_node_value(node)));
    }
    add_fact(table, "figures of each peer", text_cell(peer_figures_words(run)));
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Fact items = {.name = kind_info(kind)->name,
                            .label = view_kind_words(view, kind),
                            .value = integer_cell(dataset->totals[kind].items)};
        if (dataset_has(dataset, kind))
            table_add_row(table, &items, ROW_PLAIN);
    }
}

/* ---- One run's counters ---- */

static Cell print_counter_name(const CellSource *source)
{
    const CounterTotal *total = source->row;
    return text_cell(total->counter->name);
}

static Cell print_counter_total(const CellSource *source)
{
    const CounterTotal *total = source->row;
    if (!figure_known(total->sum))
        return UNKNOWN_CELL;
    return table_copy_cell(source->table,
                           amount_words((double)total->sum / total->divisor, total->counter->unit).text);
}

static Cell print_counter_method(const CellSource *source)
{
    const CounterTotal *total = source->row;
    return text_cell(counter_is_exact(total->counter) ? "exact" : method_names[total->counter->method]);
}

static Cell print_counter_samples(const CellSource *source)
{
    const CounterTotal *total = source->row;
    return total->counter->samples > 0 ? integer_cell(total->counter->samples) : UNKNOWN_CELL;
}

static Cell print_counter_peers(const CellSource *source)
{
    const CounterTotal *total = source->row;
    return integer_cell(total->counter->peers);
}

/* For people; JSON has them in `run`. */
static bool show_counters(const View *view, GError **error)
{
    if (dataset_counter_count(view->dataset) < 2)
        return true;
    const Selection everything = {0};
    g_autoptr(View) all_peers =
        view_create(dataset_primary(view->dataset), &everything, view->document, error);
    if (!all_peers)
        return false;
    const bool has_peers = view->run->peers > 1;
    const Column columns[] = {
        {"name", "counter", COLUMN_TEXT, SHOW_ALWAYS, print_counter_name},
        {"self", has_peers ? "seen by the average peer" : "seen", COLUMN_TEXT, SHOW_ALWAYS,
         print_counter_total},
        {"method", "method", COLUMN_TEXT, SHOW_ALWAYS, print_counter_method},
        {"samples", "samples", COLUMN_COUNT, SHOW_ALWAYS, print_counter_samples},
        {"peers", "peers", COLUMN_COUNT, has_peers ? SHOW_ALWAYS : SHOW_NEVER, print_counter_peers},
    };
    Table *table = document_add_table(view->document, NULL, NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint number = 0; number < dataset_counter_count(view->dataset); number++) {
        CounterTotal total;
        if (!read_counter_total(all_peers, dataset_at(view->dataset, number), &total, error))
            return false;
        table_add_row(table, &total, ROW_PLAIN);
    }
    return true;
}

/* ---- One run's peers ---- */

static Cell print_rank(const CellSource *source)
{
    const PeerInfo *peer = source->row;
    return integer_cell(peer->rank);
}

static Cell print_threads(const CellSource *source)
{
    const PeerInfo *peer = source->row;
    return integer_cell(peer->threads);
}

static Cell print_host(const CellSource *source)
{
    const PeerInfo *peer = source->row;
    return text_cell(peer->host);
}

static Cell print_partial(const CellSource *source)
{
    const PeerInfo *peer = source->row;
    return flag_cell(peer->partial);
}

static Cell print_label(const CellSource *source)
{
    const PeerInfo *peer = source->row;
    return text_cell(peer->label);
}

static void show_peers(const GArray *peers, guint limit, Document *document)
{
    static const Column columns[] = {
        {"peer", "peer", COLUMN_ID, SHOW_ALWAYS, print_rank},
        {"threads", "threads", COLUMN_COUNT, SHOW_ALWAYS, print_threads},
        {"host", "host", COLUMN_NAME, SHOW_ALWAYS, print_host},
        {"partial", "partial", COLUMN_TEXT, SHOW_LONG, print_partial},
        {"label", "from", COLUMN_NAME, SHOW_ALWAYS, print_label},
    };
    Table *table = document_add_table(document, "peers", NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < MIN(peers->len, limit); i++)
        table_add_row(table, &g_array_index(peers, PeerInfo, i), ROW_PLAIN);
    if (peers->len > limit)
        table->left_out = left_out_remark(peers->len - limit, "peer", "");
}

bool show_run(Dataset *dataset, guint peer_limit, Document *document, GError **error)
{
    const Selection everything = {0};
    g_autoptr(View) view = view_create(dataset, &everything, document, error);
    if (!view)
        return false;
    if (!describe_run(view, error))
        return false;
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    show_facts(view);
    if (!show_counters(view, error))
        return false;
    show_peers(peers, peer_limit, document);
    return true;
}
