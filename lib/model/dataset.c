#include "lib/model/dataset.h"

void excerpt_clear(Excerpt *excerpt)
{
    g_clear_pointer(&excerpt->catalog, catalog_destroy);
    g_clear_pointer(&excerpt->summary, summary_destroy);
}

Dataset *dataset_create(Run *run, const DatasetSource *source, void *state)
{
    Dataset shared = {
        .run = run, .catalog = catalog_create(), .counters = g_ptr_array_new(), .source = source};
    return dataset_add_counter(&shared, counter_of_time(NULL), state);
}

Dataset *dataset_add_counter(Dataset *dataset, Counter counter, void *state)
{
    Dataset *added = g_new(Dataset, 1);
    *added = (Dataset){.run = dataset->run,
                       .catalog = dataset->catalog,
                       .counter = counter,
                       .number = dataset->counters->len,
                       .counters = dataset->counters,
                       .source = dataset->source,
                       .state = state};
    g_ptr_array_add(dataset->counters, added);
    return added;
}

void dataset_destroy_counter(Dataset *dataset)
{
    dataset->source->destroy(dataset->state);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary_destroy(dataset->summaries[kind]);
    g_clear_pointer(&dataset->peers, g_array_unref);
    g_free(dataset);
}

void dataset_remove_counter(Dataset *dataset)
{
    g_ptr_array_remove(dataset->counters, dataset);
    for (guint number = 0; number < dataset_counter_count(dataset); number++)
        dataset_at(dataset, number)->number = number;
    dataset_destroy_counter(dataset);
}

void dataset_destroy(Dataset *dataset)
{
    if (!dataset)
        return;
    run_destroy(dataset->run);
    catalog_destroy(dataset->catalog);
    g_autoptr(GPtrArray) counters = dataset->counters;
    for (guint number = 0; number < counters->len; number++)
        dataset_destroy_counter(counters->pdata[number]);
}

const Summary *dataset_summary(Dataset *dataset, Kind kind, GError **error)
{
    if (!dataset->summaries[kind] && !dataset->source->load_kind(dataset, kind, error))
        return NULL;
    return dataset->summaries[kind];
}

bool dataset_load_all(Dataset *dataset, GError **error)
{
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++) {
            if (!dataset_summary(dataset_at(dataset, number), kind, error))
                return false;
        }
    }
    return true;
}

const GArray *dataset_peers(Dataset *dataset, GError **error)
{
    if (!dataset->peers && !dataset->source->load_peers(dataset, error))
        return NULL;
    return dataset->peers;
}

bool summary_total(const Summary *summary, KindTotal *total, GError **error)
{
    *total = (KindTotal){.sums = UNKNOWN_FIGURES};
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally)
            continue;
        total->items++;
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            const bool fits = figure_add(&total->sums[slot], tally->sums[slot]);
            /* Inclusive times overlap: their sum only says that they are known, so it may saturate. */
            if (!fits && slot != SLOT_TOTAL)
                return fail_overflow(error);
        }
    }
    return true;
}
