/* Each process's time, messages and use of resources, and the hosts that ran them. */
#include "lib/model/statistics.h"
#include "lib/report/analysis.h"
#include "lib/select/ranking.h"
#include "lib/util/ranges.h"

#include <string.h>

/* A peer is called slow when its own work is this far above the average. */
static const double SLOW = 1.05;

/* People get a table of times and one of counts, since a column has one unit. Data has all in one. */
typedef enum { PART_TIMES, PART_COUNTS, PART_ALL } Part;

static const char *label_of(const Ranking *ranking, const RankingEntry *entry)
{
    return catalog_text(ranking->catalog, entry_item(ranking, entry)->key.label);
}

static const char *section_of(const Ranking *ranking, const RankingEntry *entry)
{
    const char *section = statistic_labelled(label_of(ranking, entry))->section;
    return section ? section : "other";
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer ranking)
{
    const RankingEntry *a = left, *b = right;
    int order = COMPARE(a->peer, b->peer);
    order = order
                ? order
                : COMPARE(statistic_labelled(label_of(ranking, a)), statistic_labelled(label_of(ranking, b)));
    order = order ? order : g_strcmp0(label_of(ranking, a), label_of(ranking, b));
    return order ? order : COMPARE(a->thread, b->thread);
}

static void convert_to_seconds(Table *table)
{
    static const char *const keys[] = {"value", "min", "max", "stddev", NULL};
    Cell *row = &g_array_index(table->cells, Cell, table->cells->len - table->columns->len);
    for (guint column = 0; column < table->columns->len; column++) {
        if (g_strv_contains(keys, table_column(table, column)->key))
            row[column] = real_cell(cell_number(row[column]) / (double)SECOND);
    }
}

static void add_columns(Ranking *ranking, Table *table, Part part)
{
    ranking->slot = part == PART_TIMES ? SLOT_SELF : SLOT_CALLS;
    const bool averaged = view_divisor(ranking->view) > 1 && !ranking->per_peer;
    table_add_column(table, "section", "", COLUMN_TEXT, SHOW_DATA);
    table_add_column(table, "name", "statistic", COLUMN_TEXT, SHOW_ALWAYS);
    table_add_column(table, "unit", "", COLUMN_TEXT, SHOW_DATA);
    table_add_column(table, "value", averaged ? "average" : "value",
                     part == PART_TIMES ? COLUMN_TIME : COLUMN_COUNT, SHOW_ALWAYS);
    ranking_add_spread_columns(ranking, table);
}

static Table *add_table(Ranking *ranking, Part part)
{
    Table *table = ranking_start_table(ranking, part == PART_COUNTS ? NULL : "process_summary",
                                       part == PART_COUNTS ? "Process counts" : "Process times");
    add_columns(ranking, table, part);
    const char *above = NULL;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const bool is_time = figure_known(entry->figures[SLOT_SELF]);
        const char *section = section_of(ranking, entry);
        if (part != PART_ALL && (is_time != (part == PART_TIMES) || strcmp(section, SECTION_HOST) == 0))
            continue;
        ranking->slot = is_time ? SLOT_SELF : SLOT_CALLS;
        ranking_start_row(ranking, table, i, above && strcmp(above, section) != 0 ? ROW_GAP_ABOVE : 0);
        table_put(table, text_cell(section));
        table_put(table, text_cell(label_of(ranking, entry)));
        table_put(table, text_cell(is_time ? "seconds" : NULL));
        table_put(table, entry_cell(entry, ranking->slot));
        ranking_put_spread(ranking, table, entry);
        if (part == PART_ALL && is_time)
            convert_to_seconds(table);
        above = section;
    }
    return table;
}

/* Ranks wait for one another, so elapsed time does not tell which is slow. */
static bool name_slow_peer(View *view, Table *table, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    Figure compute = FIGURE_UNKNOWN, communication = FIGURE_UNKNOWN;
    if (!summary || !view_statistic(view, STAT_COMPUTE, &compute, error) ||
        !view_statistic(view, STAT_COMMUNICATION, &communication, error))
        return false;
    if (view->peers < 2 || compute <= 0 || !figure_known(communication))
        return true;
    const Id item = catalog_find_item(view->catalog, KIND_PROCESS,
                                      (ItemKey){.label = catalog_find_text(view->catalog, STAT_COMPUTE)});
    const Spread spread = summary_spread(summary, item, SLOT_SELF);
    const double average = (double)compute / view->peers;
    if ((double)spread.max > SLOW * average) {
        table_remark(table, "The slowest is peer %d, with %s outside communication; the average is %s.",
                     spread.max_peer, amount_words((double)spread.max, run_unit(view->run)).text,
                     amount_words(average, run_unit(view->run)).text);
    }
    return true;
}

/* The selected peers that share a host. */
typedef struct {
    const PeerInfo *first;
    RangeList ranks;
} Host;

static GPtrArray *group_by_host(View *view, const GArray *peers)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *hosts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        if (!peer->host || !view_selects(view, peer->rank))
            continue;
        Host *host = g_hash_table_lookup(by_name, peer->host);
        if (!host) {
            host = g_memdup2(&(Host){.first = peer}, sizeof *host);
            g_ptr_array_add(hosts, host);
            g_hash_table_insert(by_name, (gpointer)peer->host, host);
        }
        range_list_add(&host->ranks, peer->rank, peer->rank);
    }
    return hosts;
}

static bool add_host_row(View *view, Table *table, Host *host, GError **error)
{
    table_start_row(table, 0);
    table_put(table, text_cell(table_own(table, range_list_words(&host->ranks))));
    table_put(table, text_cell(host->first->host));
    table_put(table, text_cell(host->first->details));
    for (const KnownStatistic *known = known_statistics; known->label; known++) {
        Figure value = FIGURE_UNKNOWN;
        if (strcmp(known->section, SECTION_HOST) != 0)
            continue;
        if (!(view->run->flags & RUN_SUMMARY_ONLY) &&
            !view_peer_statistic(view, host->first->rank, known->label, &value, error))
            return false;
        table_put(table, figure_cell(value, 1));
    }
    return true;
}

static bool add_host_table(View *view, const GPtrArray *hosts, GError **error)
{
    Table *table = table_create(NULL, "Hosts");
    g_ptr_array_add(view->document->tables, table);
    table_add_column(table, "peers", "peers", COLUMN_NAME, SHOW_PEOPLE);
    table_add_column(table, "host", "host", COLUMN_NAME, SHOW_PEOPLE);
    table_add_column(table, "system", "system", COLUMN_NAME, SHOW_PEOPLE);
    for (const KnownStatistic *known = known_statistics; known->label; known++) {
        if (strcmp(known->section, SECTION_HOST) == 0)
            table_add_column(table, known->raw_key, known->label, COLUMN_COUNT, SHOW_PEOPLE);
    }
    const ItemLimit limit = view->selection->items;
    const guint shown = limit.rule == ITEMS_FIRST ? (guint)MIN(limit.amount, hosts->len) : hosts->len;
    for (guint i = 0; i < shown; i++) {
        if (!add_host_row(view, table, hosts->pdata[i], error))
            return false;
    }
    if (shown < hosts->len) {
        table_remark(table, "%u more host%s left out; --item all shows every one.", hosts->len - shown,
                     hosts->len - shown == 1 ? " is" : "s are");
    }
    const char *built = dictionary_get(view->run->facts, FACT_BUILT),
               *profiled = dictionary_get(view->run->facts, FACT_PROFILED);
    if (built && profiled)
        table_remark(table, "The program was built on %s, and profiled on %s.", built, profiled);
    return true;
}

static void add_hosts_to_run(View *view, const GPtrArray *hosts)
{
    json_t *list = json_array();
    for (guint i = 0; i < hosts->len; i++) {
        Host *host = hosts->pdata[i];
        g_autofree char *ranks = range_list_words(&host->ranks);
        json_array_append_new(list, json_pack("{so so so}", "peers", json_text(ranks), "host",
                                              json_text(host->first->host), "system",
                                              json_text(host->first->details)));
    }
    json_object_set_new(json_object_get(view->document->properties, "run"), "hosts", list);
}

static bool add_hosts(View *view, GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    g_autoptr(GPtrArray) hosts = group_by_host(view, peers);
    if (!view->selection->for_people)
        add_hosts_to_run(view, hosts);
    return !view->selection->for_people || hosts->len == 0 || add_host_table(view, hosts, error);
}

static bool run(View *view, GError **error)
{
    Figure elapsed = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_ELAPSED, &elapsed, error))
        return false;
    /* Every run has its profiled time, which alone is no summary. */
    if (!figure_known(elapsed) && !dataset_knows(view->dataset, KIND_PROCESS, SLOT_CALLS)) {
        return fail(error, ERROR_NO_DATA,
                    "this run (%s) has no process statistics; they come from `profkit record`",
                    view->run->format);
    }
    const RankingSpec spec = {
        .kind = KIND_PROCESS, .whole_catalog = true, .unfiltered = true, .uncut = true, .supporting = true};
    g_autoptr(Ranking) ranking = ranking_create(view, &spec, error);
    if (!ranking || !add_hosts(view, error))
        return false;
    g_array_sort_with_data(ranking->entries, compare_entries, ranking);
    Table *times = add_table(ranking, view->selection->for_people ? PART_TIMES : PART_ALL);
    if (view->selection->for_people && dataset_knows(view->dataset, KIND_PROCESS, SLOT_CALLS))
        add_table(ranking, PART_COUNTS);
    return name_slow_peer(view, times, error);
}

const Analysis process_summary_analysis = {
    "process-summary", "each peer's host, time, messages and use of resources", run, false};
