#include "lib/report/hosts.h"

#include "lib/model/statistics.h"
#include "lib/util/ranges.h"

typedef struct {
    const PeerInfo *first_peer; /* it speaks for the others */
    RangeList ranks;
} Host;

static GPtrArray *group_by_host(const GArray *peers)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *hosts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        if (!peer->host)
            continue;
        Host *host = g_hash_table_lookup(by_name, peer->host);
        if (!host) {
            host = g_new0(Host, 1);
            host->first_peer = peer;
            g_ptr_array_add(hosts, host);
            g_hash_table_insert(by_name, (gpointer)peer->host, host);
        }
        range_list_add(&host->ranks, peer->rank, peer->rank);
    }
    return hosts;
}

typedef struct {
    const Host *host;
    const View *view;
    const Rows *statistics; /* of its first peer; none if peers' own figures were not kept */
} HostRow;

static Cell print_peers(const CellSource *source)
{
    const HostRow *row = source->row;
    return text_cell(table_own(source->table, range_list_words(&row->host->ranks)));
}

static Cell print_name(const CellSource *source)
{
    const HostRow *row = source->row;
    return text_cell(row->host->first_peer->host);
}

static Cell print_system(const CellSource *source)
{
    const HostRow *row = source->row;
    return text_cell(row->host->first_peer->details);
}

/* The column's argument is an index into known_statistics. */
static Cell print_statistic(const CellSource *source)
{
    const HostRow *row = source->row;
    const char *label = known_statistics[source->argument].label;
    return figure_cell(view_statistic_in_rows(row->view, row->statistics, label), 1);
}

static Table *create_table(Document *document)
{
    static const Column columns[] = {
        {"peers", "peers", COLUMN_NAME, SHOW_PEOPLE, print_peers},
        {"host", "host", COLUMN_NAME, SHOW_PEOPLE, print_name},
        {"system", "system", COLUMN_NAME, SHOW_PEOPLE, print_system},
    };
    Table *table = document_add_table(document, NULL, "Hosts");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (int i = 0; known_statistics[i].label; i++) {
        const KnownStatistic *known = &known_statistics[i];
        const Column column = {known->raw_key, known->label,    COLUMN_COUNT,
                               SHOW_PEOPLE,    print_statistic, .argument = i};
        if (strcmp(known->section, SECTION_HOST) == 0)
            table_add_columns(table, &column, 1);
    }
    return table;
}

static bool add_table(View *view, const GPtrArray *hosts, GError **error)
{
    Table *table = create_table(view->document);
    const ItemLimit limit = view->selection->items;
    const guint shown = limit.rule == ITEMS_FIRST ? (guint)MIN(limit.amount, hosts->len) : hosts->len;
    const bool peers_kept = !(view->run->flags & RUN_SUMMARY_ONLY);
    g_auto(Rows) statistics = {0};
    for (guint i = 0; i < shown; i++) {
        const Host *host = hosts->pdata[i];
        if (peers_kept && !view_rows(view, host->first_peer->rank, KIND_PROCESS, &statistics, error))
            return false;
        table_add_row(table, &(HostRow){.host = host, .view = view, .statistics = &statistics}, ROW_PLAIN);
    }
    if (shown < hosts->len)
        g_ptr_array_add(table->remarks, left_out_remark(hosts->len - shown, "host", ""));

    const char *built = dictionary_get(view->run->facts, FACT_BUILT);
    const char *profiled = dictionary_get(view->run->facts, FACT_PROFILED);
    if (built && profiled)
        table_remark(table, "The program was built on %s, and profiled on %s.", built, profiled);
    return true;
}

static json_t *hosts_to_json(const GPtrArray *hosts)
{
    json_t *list = json_array();
    for (guint i = 0; i < hosts->len; i++) {
        const Host *host = hosts->pdata[i];
        g_autofree char *ranks = range_list_words(&host->ranks);
        json_t *object = json_object();
        json_object_set_new(object, "peers", json_text(ranks));
        json_object_set_new(object, "host", json_text(host->first_peer->host));
        json_object_set_new(object, "system", json_text(host->first_peer->details));
        json_array_append_new(list, object);
    }
    return list;
}

bool report_hosts(View *view, GError **error)
{
    const bool has_peers = !(view->run->flags & RUN_STATISTICS_ONLY);
    const GArray *peers = has_peers ? view_peers(view, error) : dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    g_autoptr(GPtrArray) hosts = group_by_host(peers);
    if (!view->selection->for_people) {
        json_t *run = json_object_get(view->document->properties, "run");
        json_object_set_new(run, "hosts", hosts_to_json(hosts));
        return true;
    }
    if (hosts->len == 0)
        return true;
    return add_table(view, hosts, error);
}
