/* Runs of several counters, and runs of statistics alone, come back from the store as they went in. */
#include "tests/unit/fixture.h"

#include "lib/store/statement.h"

#include <math.h>

enum { LINES = 5000 };

static Dataset *start_run(void)
{
    Run *run = run_create();
    run->name = g_strdup("counted");
    run->format = g_strdup("test");
    return spooled_dataset_create(run, NULL);
}

static Dataset *add_counter(Dataset *run, Counter counter, guint place)
{
    counter.clock = RUN_CLOCK_UNKNOWN;
    return ASSERT_OK(spooled_dataset_for_counter, run, &counter, place);
}

/* Every `step`th line costs its number, times one more than the rank. */
static void add_lines(Dataset *counter, int32_t rank, uint32_t step)
{
    g_autoptr(Peer) peer = peer_create(counter->catalog, rank);
    peer->label = g_strdup("file");
    const Id file = catalog_add_text(counter->catalog, "solve.c");
    for (uint32_t line = step; line <= LINES; line += step) {
        peer_add(peer, KIND_LINE, (ItemKey){.file = file, .line = line}, 0)[SLOT_SELF] =
            (Figure)line * (rank + 1);
    }
    fixture_add_peer(counter, peer, 1);
}

static void check_lines(Dataset *counter, int32_t rank, uint32_t step)
{
    g_auto(Rows) rows = {0};
    ASSERT_OK(dataset_rows, counter, rank, KIND_LINE, &rows);
    g_assert_cmpuint(rows.count, ==, LINES / step);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t line = catalog_item(counter->catalog, KIND_LINE, rows.rows[i].item)->key.line;
        g_assert_cmpuint(line % step, ==, 0);
        g_assert_cmpint(rows.rows[i].figures[SLOT_SELF], ==, (Figure)line * (rank + 1));
    }
}

/* `ranks` is the sum, over the peers, of one more than the rank. */
static void check_summary(Dataset *counter, uint32_t step, Figure ranks)
{
    const Summary *summary = ASSERT_OK(dataset_summary, counter, KIND_LINE);
    uint32_t found = 0;
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally)
            continue;
        const uint32_t line = catalog_item(counter->catalog, KIND_LINE, item)->key.line;
        g_assert_cmpuint(line % step, ==, 0);
        g_assert_cmpint(tally->sums[SLOT_SELF], ==, line * ranks);
        found++;
    }
    g_assert_cmpuint(found, ==, LINES / step);
}

static void check_view(Store *store, const char *counter, uint32_t step)
{
    int64_t rows = 0;
    ASSERT_OK(store_execute_script, store, "PRAGMA trusted_schema = ON");
    ASSERT_OK(store_query_integer, store,
              "SELECT count(*) * min(self_sum IS line) FROM counter_lines WHERE counter = ?",
              PARAMETERS(sql_text(counter)), &rows);
    g_assert_cmpint(rows, ==, LINES / step);
}

static Store *store_with(Dataset *run, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    ASSERT_OK(fixture_save, path, run);
    return ASSERT_OK(store_open, path, STORE_READ);
}

/* The steps make stretches with narrow gaps, with wide ones, and items that the primary counter lacks. */
static void test_sparse_counters(void)
{
    static const char *const names[] = {"Dr", "Ir", "D1mr", "DLmr"};
    static const uint32_t steps[] = {1, 2, 7, 100};
    g_autoptr(Dataset) run = start_run();
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        add_lines(add_counter(run, counter_of_events(names[i]), i), 0, steps[i]);
    fixture_finish(run);

    g_auto(Scratch) folder = scratch_create();
    g_autoptr(Store) store = store_with(run, folder);
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Dataset) loaded = ASSERT_OK(store_load_run, store, 1);
        g_autofree char *listed = dataset_counter_names(loaded);
        g_assert_cmpstr(listed, ==, "Ir, Dr, D1mr, DLmr");
        Dataset *counter = ASSERT_OK(dataset_choose_counter, loaded, names[i]);
        check_summary(counter, steps[i], 1);
        check_lines(counter, 0, steps[i]);
        check_view(store, names[i], steps[i]);
    }
}

static void test_peer_without_a_counter(void)
{
    g_autoptr(Dataset) run = start_run();
    Dataset *misses = add_counter(run, counter_of_events("cache-misses:u"), 0);
    Dataset *time = add_counter(run, counter_of_time("cpu-clock"), 1);
    for (int32_t rank = 0; rank < 3; rank++)
        add_lines(time, rank, 50);
    add_lines(misses, 1, 100);
    add_lines(misses, 2, 100);
    fixture_finish(run);

    g_auto(Scratch) folder = scratch_create();
    g_autoptr(Store) store = store_with(run, folder);
    g_autoptr(Dataset) loaded = ASSERT_OK(store_load_run, store, 1);
    g_assert_true(dataset_find_counter(loaded, "time") == loaded);
    g_assert_null(dataset_find_counter(loaded, "instructions"));
    check_summary(loaded, 50, 1 + 2 + 3);

    Dataset *counter = ASSERT_OK(dataset_choose_counter, loaded, "cache-misses");
    g_assert_cmpuint(counter->counter.peers, ==, 2);
    g_assert_false(peers_have_rank(ASSERT_OK(dataset_peers, counter), 0));
    check_summary(counter, 100, 2 + 3);
    const Id item = summary_last_item(counter->summaries[KIND_LINE]);
    g_assert_cmpint(summary_spread(counter->summaries[KIND_LINE], item, SLOT_SELF).min, ==,
                    (Figure)2 * LINES);
}

static void test_most_samples_decide(void)
{
    g_autoptr(Dataset) run = start_run();
    Counter rare = counter_of_events("page-faults");
    Counter common = counter_of_events("cycles");
    rare.samples = 10;
    common.samples = 11;
    add_lines(add_counter(run, rare, 0), 0, 1000);
    add_lines(add_counter(run, common, 1), 0, 1000);
    fixture_finish(run);
    g_assert_cmpstr(dataset_primary(run)->counter.name, ==, "cycles");
}

static void test_statistics_alone(void)
{
    enum { PEERS = 64 };
    g_autoptr(Dataset) run = start_run();
    add_counter(run, counter_of_time(NULL), 0);
    run->run->flags = RUN_SUMMARY_ONLY | RUN_STATISTICS_ONLY;
    const Id item =
        catalog_add_item(run->catalog, KIND_ROUTINE, (ItemKey){.routine = fixture_routine(run, 1)});
    Tally tally = {.sums = UNKNOWN_FIGURES, .peers = PEERS, .first_absent = NO_RANK};
    tally.sums[SLOT_SELF] = (Figure)5 * PEERS;
    const Spread given = {
        .squares = SQUARES_UNKNOWN, .min = 2, .max = 9, .min_peer = NO_RANK, .max_peer = 17};
    summary_restore_peers(run->summaries[KIND_ROUTINE], PEERS, NO_RANK);
    summary_restore_tally(run->summaries[KIND_ROUTINE], item, &tally);
    summary_restore_spread(run->summaries[KIND_ROUTINE], item, SLOT_SELF, &given);
    fixture_finish(run);

    g_auto(Scratch) folder = scratch_create();
    g_autoptr(Store) store = store_with(run, folder);
    g_autoptr(Dataset) loaded = ASSERT_OK(store_load_run, store, 1);
    g_assert_cmpuint(loaded->run->peers, ==, PEERS);
    g_assert_cmpuint(ASSERT_OK(dataset_peers, loaded)->len, ==, 0);
    const Spread spread = summary_spread(ASSERT_OK(dataset_summary, loaded, KIND_ROUTINE), item, SLOT_SELF);
    g_assert_cmpint(spread.min, ==, 2);
    g_assert_cmpint(spread.min_peer, ==, NO_RANK);
    g_assert_cmpint(spread.max, ==, 9);
    g_assert_cmpint(spread.max_peer, ==, 17);
    g_assert_true(isnan(spread_deviation(&spread, tally.sums[SLOT_SELF], PEERS)));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counters/sparse", test_sparse_counters);
    g_test_add_func("/counters/peer-without-one", test_peer_without_a_counter);
    g_test_add_func("/counters/most-samples", test_most_samples_decide);
    g_test_add_func("/counters/statistics-alone", test_statistics_alone);
    return g_test_run();
}
