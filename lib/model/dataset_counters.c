/* Finding a run's counters by name, and settling their order. */
#include "lib/model/dataset.h"

#include "lib/util/suggest.h"

#include <string.h>

static bool has_name(const Counter *counter, const char *name)
{
    return strcmp(counter->name, name) == 0;
}

static bool has_name_in_any_case(const Counter *counter, const char *name)
{
    return g_ascii_strcasecmp(counter->name, name) == 0;
}

/* "cycles" for perf's "cycles:u". */
static bool has_name_before_modifiers(const Counter *counter, const char *name)
{
    return g_str_has_prefix(counter->name, name) && counter->name[strlen(name)] == ':';
}

static bool is_meant_by(const Counter *counter, const char *name)
{
    return strcmp(counter_general_name(counter), name) == 0;
}

Dataset *dataset_find_counter(const Dataset *dataset, const char *name)
{
    static bool (*const tests[])(const Counter *, const char *) = {has_name, has_name_in_any_case,
                                                                   has_name_before_modifiers, is_meant_by};
    for (size_t test = 0; test < G_N_ELEMENTS(tests); test++) {
        for (guint number = 0; number < dataset_counter_count(dataset); number++) {
            Dataset *candidate = dataset_at(dataset, number);
            if (counter_is_measured(&candidate->counter) && tests[test](&candidate->counter, name))
                return candidate;
        }
    }
    return NULL;
}

char *dataset_counter_names(const Dataset *dataset)
{
    GString *names = g_string_new(NULL);
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        const Counter *counter = &dataset_at(dataset, number)->counter;
        if (counter_is_measured(counter))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", counter->name);
    }
    return g_string_free(names, FALSE);
}

static char *suggest_counter(const Dataset *dataset, const char *typed)
{
    Suggestion suggestion = {.typed = typed};
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        const Counter *counter = &dataset_at(dataset, number)->counter;
        if (!counter_is_measured(counter))
            continue;
        suggestion_offer(&suggestion, counter->name);
        suggestion_offer(&suggestion, counter_general_name(counter));
    }
    return suggestion_words(&suggestion, "", "");
}

Dataset *dataset_choose_counter(const Dataset *dataset, const char *name, GError **error)
{
    if (!name)
        return dataset_primary(dataset);
    Dataset *found = dataset_find_counter(dataset, name);
    if (found)
        return found;
    g_autofree char *names = dataset_counter_names(dataset);
    g_autofree char *advice = suggest_counter(dataset, name);
    g_set_error(error, PROFKIT_ERROR, ERROR_NO_DATA, "run \"%s\" has no counter '%s'; it has %s%s",
                dataset->run->name, name, *names ? names : "only counts of calls or lines", advice);
    return NULL;
}

/* ---- Completing a run ---- */

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const PeerInfo *)a)->rank, ((const PeerInfo *)b)->rank);
}

static bool add_up_counter(Dataset *dataset, GError **error)
{
    Run *run = dataset->run;
    g_array_sort(dataset->peers, compare_ranks);
    dataset->counter.peers = summary_peers(dataset->summaries[KIND_ROUTINE]);
    for (guint i = 0; i < dataset->peers->len; i++) {
        const PeerInfo *peer = &g_array_index(dataset->peers, PeerInfo, i);
        run->threads = MAX(run->threads, peer->threads);
        if (peer->partial)
            run->flags |= RUN_PARTIAL;
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!summary_total(dataset->summaries[kind], &dataset->totals[kind], error))
            return false;
    }
    return true;
}

/* The order in which the files list them. Workers meet the files in any order, so names break ties. */
static int compare_listed_places(const Dataset *a, const Dataset *b)
{
    const int order = COMPARE(a->number, b->number);
    return order ? order : strcmp(a->counter.name, b->counter.name);
}

static int compare_dataset_pointers(gconstpointer left, gconstpointer right)
{
    return compare_listed_places(*(Dataset *const *)left, *(Dataset *const *)right);
}

/* Only a counter that most peers have can be the primary one. */
static guint find_primary(const Dataset *dataset)
{
    guint best = 0;
    for (guint number = 1; number < dataset_counter_count(dataset); number++) {
        const Counter *candidate = &dataset_at(dataset, number)->counter;
        const Counter *rival = &dataset_at(dataset, best)->counter;
        int order = COMPARE(rival->peers, candidate->peers);
        if (order == 0)
            order = counter_compare_claims(candidate, rival);
        if (order < 0)
            best = number;
    }
    return best;
}

static void order_counters(const Dataset *dataset)
{
    g_ptr_array_sort(dataset->counters, compare_dataset_pointers);
    Dataset *primary = g_ptr_array_steal_index(dataset->counters, find_primary(dataset));
    g_ptr_array_insert(dataset->counters, 0, primary);
    for (guint number = 0; number < dataset_counter_count(dataset); number++)
        dataset_at(dataset, number)->number = number;
}

bool peers_have_rank(const GArray *peers, int32_t rank)
{
    const PeerInfo wanted = {.rank = rank};
    return peers->len > 0 && bsearch(&wanted, peers->data, peers->len, sizeof wanted, compare_ranks);
}

static bool check_primary_covers(const Dataset *primary, const Dataset *other, GError **error)
{
    for (guint i = 0; i < other->peers->len; i++) {
        const PeerInfo *peer = &g_array_index(other->peers, PeerInfo, i);
        if (peers_have_rank(primary->peers, peer->rank))
            continue;
        const PeerInfo *first = &g_array_index(primary->peers, PeerInfo, 0);
        return fail(error, ERROR_INPUT,
                    "%s measures %s, but %s measures %s, and no counter is in every file; import them apart",
                    peer->label, other->counter.name, first->label, primary->counter.name);
    }
    return true;
}

/* The released `runs` view tells the unit by a flag and a fact. */
static void state_primary_unit(Run *run, Unit unit)
{
    if (unit_is_time(unit)) {
        run->flags &= ~(uint32_t)RUN_NOT_TIME;
        g_tree_remove(run->facts, FACT_UNIT);
    } else {
        run->flags |= RUN_NOT_TIME;
        dictionary_set(run->facts, FACT_UNIT, unit_name(unit));
    }
}

bool dataset_add_up(Dataset *dataset, GError **error)
{
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        if (!add_up_counter(dataset_at(dataset, number), error))
            return false;
    }
    order_counters(dataset);
    const Dataset *primary = dataset_primary(dataset);
    for (guint number = 1; number < dataset_counter_count(dataset); number++) {
        if (!check_primary_covers(primary, dataset_at(dataset, number), error))
            return false;
    }
    dataset->run->peers = primary->counter.peers;
    state_primary_unit(dataset->run, primary->counter.unit);
    return true;
}
