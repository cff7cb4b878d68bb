/* Statistics over peers equal those worked out naively, however the peers were ordered, split and stored. */
#include "lib/import/join_shards.h"
#include "tests/unit/fixture.h"

#include <math.h>

enum { ROUNDS = 60, MOST_PEERS = 12, ROUTINES = 15, THREADS = 3, MOST_SHARDS = 4 };

typedef struct {
    RunClock clock;
    int peers;
    int32_t ranks[MOST_PEERS];                  /* shuffled, with gaps */
    Figure self[MOST_PEERS][THREADS][ROUTINES]; /* unknown: the thread has no such row */
} Truth;

/* Later routines are more often absent. Few distinct values make ties; the large ones have squares past 64
 * bits. */
static Figure invent_self(GRand *random, int routine)
{
    if (g_rand_int_range(random, 0, ROUTINES) < routine)
        return FIGURE_UNKNOWN;
    const Figure step = routine % 2 ? 4000 * SECOND + 1 : MILLISECOND;
    return g_rand_int_range(random, 0, 3) * step;
}

static Truth invent(GRand *random)
{
    Truth truth = {g_rand_boolean(random) ? RUN_CLOCK_CPU : RUN_CLOCK_WALL,
                   g_rand_int_range(random, 1, MOST_PEERS + 1)};
    for (int peer = 0; peer < truth.peers; peer++) {
        const int other = g_rand_int_range(random, 0, peer + 1);
        truth.ranks[peer] = truth.ranks[other];
        truth.ranks[other] = 2 * peer + g_rand_int_range(random, 0, 2);
        for (int thread = 0; thread < THREADS; thread++) {
            for (int routine = 0; routine < ROUTINES; routine++)
                truth.self[peer][thread][routine] = invent_self(random, routine);
        }
    }
    return truth;
}

static Dataset *import_part(const Truth *truth, int shard, int shards)
{
    Dataset *dataset = fixture_start("part", truth->clock);
    for (int index = shard; index < truth->peers; index += shards) {
        g_autoptr(Peer) peer = peer_create(dataset->catalog, truth->ranks[index]);
        for (int routine = 0; routine < ROUTINES; routine++) {
            for (uint32_t thread = 0; thread < THREADS; thread++) {
                const Figure self = truth->self[index][thread][routine];
                if (figure_known(self))
                    fixture_set_self(dataset, peer, routine, thread, self);
            }
        }
        fixture_add_peer(dataset, peer, THREADS);
    }
    fixture_finish(dataset);
    return dataset;
}

static Figure true_value(const Truth *truth, int peer, int routine)
{
    Figure value = FIGURE_UNKNOWN;
    for (int thread = 0; thread < THREADS; thread++) {
        const Figure self = truth->self[peer][thread][routine];
        if (figure_known(self))
            value = truth->clock == RUN_CLOCK_WALL ? MAX(value, self) : figure_or_zero(value) + self;
    }
    return value;
}

static void check_item(const Truth *truth, const Summary *summary, Id item, int routine)
{
    Tally tally = {.first_absent = NO_RANK};
    Spread spread = {0, INT64_MAX, -1};
    for (int32_t rank = 0; rank < 2 * MOST_PEERS; rank++) {
        for (int peer = 0; peer < truth->peers; peer++) {
            if (truth->ranks[peer] != rank)
                continue;
            const Figure known = true_value(truth, peer, routine);
            const Figure value = figure_or_zero(known);
            tally.peers += figure_known(known);
            if (!figure_known(known) && tally.first_absent == NO_RANK)
                tally.first_absent = rank;
            tally.sums[SLOT_SELF] += value;
            spread.squares += (WideFigure)value * (WideFigure)value;
            if (value < spread.min) {
                spread.min = value;
                spread.min_peer = rank;
            }
            if (value > spread.max) {
                spread.max = value;
                spread.max_peer = rank;
            }
        }
    }
    const Spread stored = summary_spread(summary, item, SLOT_SELF);
    g_assert_cmpint(summary_tally(summary, item)->sums[SLOT_SELF], ==, tally.sums[SLOT_SELF]);
    g_assert_cmpint(summary_tally(summary, item)->sums[SLOT_CALLS], ==, FIGURE_UNKNOWN);
    g_assert_cmpuint(summary_tally(summary, item)->peers, ==, tally.peers);
    g_assert_cmpint(summary_tally(summary, item)->first_absent, ==, tally.first_absent);
    g_assert_true(stored.squares == spread.squares);
    g_assert_cmpint(stored.min, ==, spread.min);
    g_assert_cmpint(stored.max, ==, spread.max);
    g_assert_cmpint(stored.min_peer, ==, spread.min_peer);
    g_assert_cmpint(stored.max_peer, ==, spread.max_peer);
}

static int routine_of(const Dataset *dataset, Id item)
{
    return fixture_routine_number(
        catalog_routine(dataset->catalog, catalog_item(dataset->catalog, KIND_ROUTINE, item)->key.routine));
}

static void check_dataset(const Truth *truth, Dataset *dataset)
{
    const Summary *summary = ASSERT_OK(dataset_summary, dataset, KIND_ROUTINE);
    g_assert_cmpuint(summary_last_item(summary), >, 0);
    for (Id item = 1; item <= summary_last_item(summary); item++)
        check_item(truth, summary, item, routine_of(dataset, item));
    for (int peer = 0; peer < truth->peers; peer++) {
        g_auto(Rows) rows = {0};
        ASSERT_OK(dataset_rows, dataset, truth->ranks[peer], KIND_ROUTINE, &rows);
        size_t expected = 0;
        for (int cell = 0; cell < THREADS * ROUTINES; cell++)
            expected += figure_known(truth->self[peer][cell / ROUTINES][cell % ROUTINES]);
        g_assert_cmpuint(rows.count, ==, expected);
        for (size_t i = 0; i < rows.count; i++) {
            g_assert_cmpint(rows.rows[i].figures[SLOT_SELF], ==,
                            truth->self[peer][rows.rows[i].thread][routine_of(dataset, rows.rows[i].item)]);
        }
    }
}

static void test_stored_and_merged(void)
{
    g_auto(Scratch) folder = scratch_create();
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    g_autoptr(Store) store = ASSERT_OK(store_open, path, STORE_CREATE);
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Truth truth = invent(random);
        const int shards = g_rand_int_range(random, 1, MOST_SHARDS + 1);
        g_autoptr(Dataset) whole = spooled_dataset_create(run_create(), NULL);
        for (int shard = shards - 1; shard >= 0; shard--) {
            g_autoptr(Dataset) part = import_part(&truth, shard, shards);
            ASSERT_OK(store_add_run, store, part);
            g_autoptr(Dataset) stored_part = ASSERT_OK(store_load_run, store, part->run->id);
            ASSERT_OK(join_shard, whole, stored_part);
        }
        ASSERT_OK(finish_joining_shards, whole);
        check_dataset(&truth, whole);
        ASSERT_OK(store_add_run, store, whole);
        g_autoptr(Dataset) stored = ASSERT_OK(store_load_run, store, whole->run->id);
        check_dataset(&truth, stored);
    }
}

static Summary *summarise(const Figure *values, int32_t count, GError **error)
{
    g_autoptr(Summary) summary = summary_create(KIND_ROUTINE);
    for (int32_t rank = 0; rank < count; rank++) {
        g_auto(Rows) rows = {0};
        rows_add(&rows, 1, 0)[SLOT_SELF] = values[rank];
        if (!summary_add_peer(summary, rank, &rows, error))
            return NULL;
    }
    summary_settle(summary);
    return g_steal_pointer(&summary);
}

/* The textbook set has a standard deviation of exactly 2, which a day added to each value must not change. */
static void test_deviation_of_large_close_values(void)
{
    Figure values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] += 86400 * SECOND;
    g_autoptr(Summary) summary = ASSERT_OK(summarise, values, G_N_ELEMENTS(values));
    const Spread spread = summary_spread(summary, 1, SLOT_SELF);
    g_assert_cmpfloat(spread_deviation(&spread, summary_tally(summary, 1)->sums[SLOT_SELF], 8), ==, 2);
}

static void test_overflow_is_an_error(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(summarise((const Figure[]){INT64_MAX, 1}, 2, &error));
    g_assert_error(error, PROFKIT_ERROR, ERROR_INPUT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/summaries/stored-and-merged-equal-recomputed", test_stored_and_merged);
    g_test_add_func("/summaries/deviation-of-large-close-values", test_deviation_of_large_close_values);
    g_test_add_func("/summaries/overflow-is-an-error", test_overflow_is_an_error);
    return g_test_run();
}
