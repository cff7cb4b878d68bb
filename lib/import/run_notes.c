#include "lib/import/run_notes.h"

#include "formats/format.h"
#include "lib/model/statistics.h"
#include "lib/util/plural.h"
#include "lib/util/ranges.h"

enum { FEW_SAMPLES = 100 };

static void note_missing_peers(Dataset *dataset)
{
    Run *run = dataset->run;
    RangeList missing = {0};
    int32_t next_rank = 0;
    for (guint i = 0; i < dataset->peers->len; i++) {
        const int32_t rank = g_array_index(dataset->peers, PeerInfo, i).rank;
        range_list_add(&missing, next_rank, rank - 1);
        next_rank = rank + 1;
    }
    range_list_add(&missing, next_rank, run_expected_peers(run) - 1);

    g_autofree char *ranks = range_list_words(&missing);
    if (missing.count == 0) {
        g_tree_remove(run->notes, NOTE_MISSING_PEERS);
    } else if (missing.count == 1) {
        run_note(run, NOTE_MISSING_PEERS, "rank %s is missing; the statistics cover the other ranks", ranks);
    } else {
        run_note(run, NOTE_MISSING_PEERS, "%u ranks (%s) are missing; the statistics cover the other ranks",
                 missing.count, ranks);
    }
}

static void note_partial_peers(Dataset *dataset)
{
    Run *run = dataset->run;
    RangeList partial = {0};
    for (guint i = 0; i < dataset->peers->len; i++) {
        const PeerInfo *peer = &g_array_index(dataset->peers, PeerInfo, i);
        if (peer->partial)
            range_list_add(&partial, peer->rank, peer->rank);
    }

    g_autofree char *ranks = range_list_words(&partial);
    const char *cause = dictionary_get(run->facts, FACT_ENDED_BY);
    if (!cause)
        cause = "cause unknown";
    if (partial.count == 0) {
        g_tree_remove(run->notes, NOTE_PARTIAL_PEERS);
    } else if (partial.count == 1) {
        run_note(run, NOTE_PARTIAL_PEERS, "rank %s was ended early (%s), so its figures are partial", ranks,
                 cause);
    } else {
        run_note(run, NOTE_PARTIAL_PEERS, "%u ranks (%s) were ended early (%s), so their figures are partial",
                 partial.count, ranks, cause);
    }
}

/* Unknown if the source does not count them. */
static Figure counted_samples(const Dataset *dataset)
{
    const Summary *summary = dataset->summaries[KIND_PROCESS];
    const Id label = catalog_find_text(dataset->catalog, STAT_SAMPLES);
    if (!summary || !label)
        return FIGURE_UNKNOWN;
    const Id item = catalog_find_item(dataset->catalog, KIND_PROCESS, (ItemKey){.label = label});
    const Tally *tally = summary_tally(summary, item);
    return tally ? tally->sums[SLOT_CALLS] : FIGURE_UNKNOWN;
}

/* A run without any samples keeps its reader's note on why. */
static void note_few_samples(Dataset *dataset)
{
    Run *run = dataset->run;
    const Counter *counter = &dataset->counter;
    const Figure time = dataset->totals[KIND_ROUTINE].sums[SLOT_SELF];
    if (!counter->sample_period || time <= 0)
        return;
    Figure samples = counted_samples(dataset);
    if (samples <= 0)
        samples = MAX(1, figure_round((double)time / (double)counter->sample_period));
    if (samples >= FEW_SAMPLES) {
        g_tree_remove(run->notes, NOTE_SAMPLES);
        return;
    }
    run_note(run, NOTE_SAMPLES,
             "Only %d sample%s: too few samples to trust the times. A longer run would help.", (int)samples,
             plural(samples));
}

/* A table that was cut off between two rows looks whole, until it is seen beside the others. */
static void note_cut_files(Dataset *dataset)
{
    Run *run = dataset->run;
    const Format *format = format_named(run->format);
    if (!format || !format->overhead_on_all_peers)
        return;
    const Summary *routines = dataset->summaries[KIND_ROUTINE];
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Tally *tally = summary_tally(routines, item);
        if (!tally || tally->peers == dataset->peers->len)
            continue;
        const Id id = catalog_item(dataset->catalog, KIND_ROUTINE, item)->key.routine;
        const Routine *routine = catalog_routine(dataset->catalog, id);
        if (!(routine->flags & ROUTINE_OVERHEAD))
            continue;
        const guint more = dataset->peers->len - tally->peers - 1;
        g_autofree char *others = g_strdup_printf(" (and that of %u more rank%s)", more, plural(more));
        run_note(run, NOTE_CUT_FILES,
                 "the file of rank %d%s lacks the row %s, which the others have: it was probably cut short, "
                 "and its missing rows count as 0",
                 tally->first_absent, more > 0 ? others : "", routine->symbol);
    }
}

static void note_absent_peers(const Dataset *counter)
{
    Run *run = counter->run;
    g_autofree char *topic = g_strconcat(NOTE_PEERS_WITHOUT, counter->counter.name, NULL);
    if (counter->counter.peers == run->peers) {
        g_tree_remove(run->notes, topic);
        return;
    }
    run_note(run, topic, "only %u of %u ranks recorded %s; its statistics cover those",
             counter->counter.peers, run->peers, counter->counter.name);
}

void note_whole_run(Dataset *dataset)
{
    note_missing_peers(dataset);
    note_partial_peers(dataset);
    note_few_samples(dataset);
    note_cut_files(dataset);
    for (guint number = 0; number < dataset_counter_count(dataset); number++)
        note_absent_peers(dataset_at(dataset, number));
}
