/* The dense path of gmon files, against arithmetic done the slow way. */
#include "lib/model/dense_summary.h"
#include "tests/unit/fixture.h"

enum { SIZE = 9, PROGRAMS = 100, PEERS = 24, ITEMS = 150 };

typedef struct {
    Figure self[SIZE];
    Figure calls[SIZE][SIZE];
    bool reaches[SIZE][SIZE];
} Profile;

/* A peer lacks a fifth of the program's arcs, so its cycles are often smaller. */
static Profile invent_peer(GRand *random, const bool *program_has_arc)
{
    Profile profile = {0};
    for (int caller = 0; caller < SIZE; caller++) {
        profile.self[caller] = g_rand_int_range(random, 0, 1000) * MILLISECOND;
        for (int callee = 0; callee < SIZE; callee++) {
            if (program_has_arc[caller * SIZE + callee] && g_rand_double(random) < 0.8)
                profile.calls[caller][callee] = g_rand_int_range(random, 1, 1000);
            profile.reaches[caller][callee] = caller == callee || profile.calls[caller][callee] > 0;
        }
    }
    for (int via = 0; via < SIZE; via++) {
        for (int pair = 0; pair < SIZE * SIZE; pair++) {
            if (profile.reaches[pair / SIZE][via] && profile.reaches[via][pair % SIZE])
                profile.reaches[pair / SIZE][pair % SIZE] = true;
        }
    }
    return profile;
}

static bool in_one_cycle(const Profile *profile, int a, int b)
{
    return profile->reaches[a][b] && profile->reaches[b][a];
}

/* What one call from outside carries: the totals of the callee's cycle, over all such calls. */
static double time_per_call(const Profile *profile, const double *totals, int callee)
{
    double time = 0;
    double calls = 0;
    for (int member = 0; member < SIZE; member++) {
        if (!in_one_cycle(profile, member, callee))
            continue;
        time += totals[member];
        for (int caller = 0; caller < SIZE; caller++) {
            if (!in_one_cycle(profile, caller, callee))
                calls += (double)profile->calls[caller][member];
        }
    }
    return time / calls;
}

/* No chain of calls is longer than there are routines, so that many rounds settle it. */
static void expect_totals(const Profile *profile, double *totals)
{
    for (int round = 0; round < SIZE; round++) {
        for (int caller = 0; caller < SIZE; caller++) {
            totals[caller] = (double)profile->self[caller];
            for (int callee = 0; callee < SIZE; callee++) {
                const Figure calls = profile->calls[caller][callee];
                if (calls > 0 && !in_one_cycle(profile, caller, callee))
                    totals[caller] += (double)calls * time_per_call(profile, totals, callee);
            }
        }
    }
}

static Peer *peer_of(Dataset *dataset, const Profile *profile)
{
    Peer *peer = peer_create(dataset->catalog, 0);
    const DenseColumn self = dense_reserve(&peer->dense[KIND_ROUTINE], SLOT_SELF, SIZE);
    const DenseColumn calls = dense_reserve(&peer->dense[KIND_ARC], SLOT_CALLS, SIZE * SIZE);
    for (int caller = 0; caller < SIZE; caller++) {
        const ItemKey routine = {.routine = fixture_routine(dataset, caller)};
        dense_column_set(self, catalog_add_item(dataset->catalog, KIND_ROUTINE, routine),
                         profile->self[caller]);
        for (int callee = 0; callee < SIZE; callee++) {
            if (profile->calls[caller][callee] == 0)
                continue;
            const ItemKey key = {.parent = fixture_routine(dataset, caller),
                                 .routine = fixture_routine(dataset, callee)};
            const Id arc = catalog_add_item(dataset->catalog, KIND_ARC, key);
            dense_column_set(calls, arc, profile->calls[caller][callee]);
        }
    }
    return peer;
}

static void check_routines(const Peer *peer, const Profile *profile)
{
    enum { ROUNDING_SLACK = 1000 }; /* nanoseconds */
    double totals[SIZE] = {0};
    expect_totals(profile, totals);
    g_auto(Rows) rows = {0};
    rows_append_dense(&rows, &peer->dense[KIND_ROUTINE]);
    g_assert_cmpuint(rows.count, ==, SIZE);
    for (int routine = 0; routine < SIZE; routine++) {
        const Figure *figures = rows.rows[routine].figures;
        Figure calls = 0;
        for (int caller = 0; caller < SIZE; caller++)
            calls += profile->calls[caller][routine];
        g_assert_cmpfloat_with_epsilon((double)figures[SLOT_TOTAL], totals[routine], ROUNDING_SLACK);
        g_assert_cmpint(figures[SLOT_CALLS], ==, calls > 0 ? calls : FIGURE_UNKNOWN);
        g_assert_cmpint(figure_or_zero(figures[SLOT_SELF_CALLS]), ==, profile->calls[routine][routine]);
    }
}

static void test_each_peer_has_its_own_cycles(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int program = 0; program < PROGRAMS; program++) {
        g_autoptr(Dataset) dataset = fixture_start("graph", RUN_CLOCK_CPU);
        bool has_arc[SIZE * SIZE];
        for (int pair = 0; pair < SIZE * SIZE; pair++)
            has_arc[pair] = g_rand_double(random) < 0.2;
        for (int rank = 0; rank < PEERS; rank++) {
            const Profile profile = invent_peer(random, has_arc);
            g_autoptr(Peer) peer = peer_of(dataset, &profile);
            ASSERT_OK(peer_complete_dense, peer);
            check_routines(peer, &profile);
        }
    }
}

#define ABSENT ((Figure)-2)

/* `figures` is by rank. */
static void check_item(const Summary *summary, Id item, const Figure *figures, int32_t peer_count)
{
    Figure sum = FIGURE_UNKNOWN;
    Figure squares = 0;
    uint32_t peers = 0;
    int32_t lowest = 0;
    int32_t highest = 0;
    int32_t first_absent = NO_RANK;
    for (int32_t rank = 0; rank < peer_count; rank++) {
        if (first_absent == NO_RANK && figures[rank] == ABSENT)
            first_absent = rank;
        const Figure figure = figure_or_zero(figures[rank]);
        peers += figures[rank] != ABSENT;
        if (figures[rank] >= 0)
            sum = figure_or_zero(sum) + figure;
        squares += figure * figure;
        if (figure < figure_or_zero(figures[lowest]))
            lowest = rank;
        if (figure > figure_or_zero(figures[highest]))
            highest = rank;
    }
    const Tally *tally = summary_tally(summary, item);
    g_assert_cmpuint(tally ? tally->peers : 0, ==, peers);
    if (!tally)
        return;
    const Spread spread = summary_spread(summary, item, SLOT_SELF);
    g_assert_cmpint(tally->sums[SLOT_SELF], ==, sum);
    g_assert_cmpint(tally->first_absent, ==, first_absent);
    g_assert_cmpint((Figure)spread.squares, ==, squares);
    g_assert_cmpint(spread.min, ==, figure_or_zero(figures[lowest]));
    g_assert_cmpint(spread.min_peer, ==, lowest);
    g_assert_cmpint(spread.max, ==, figure_or_zero(figures[highest]));
    g_assert_cmpint(spread.max_peer, ==, highest);
}

/* Figures are small, so that they tie, and some are unknown. Later peers bring new items. */
static void invent_figures(GRand *random, int32_t rank, int32_t head_start, Figure figures[ITEMS + 1][PEERS],
                           DenseRows *dense)
{
    const Id last_item = (Id)MIN(ITEMS, 8 * (head_start + rank));
    const DenseColumn column = dense_reserve(dense, SLOT_SELF, last_item);
    for (Id item = 1; item <= ITEMS; item++) {
        const bool has_item = item <= last_item && g_rand_int_range(random, 0, ITEMS) >= (int)item - 1;
        figures[item][rank] = has_item ? g_rand_int_range(random, FIGURE_UNKNOWN, 4) : ABSENT;
        if (has_item)
            dense_column_set(column, item, figures[item][rank]);
    }
}

/* As an import does it: workers take the ranks as they come, and their summaries are merged. */
static void check_summary(GRand *random, int workers, int32_t peer_count)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)dense_summary_destroy);
    for (int worker = 0; worker < workers; worker++)
        g_ptr_array_add(parts, dense_summary_create(KIND_LINE));
    Figure figures[ITEMS + 1][PEERS];
    const int32_t head_start = g_rand_int_range(random, 0, PEERS);
    for (int32_t rank = 0; rank < peer_count; rank++) {
        g_auto(DenseRows) dense = {0};
        invent_figures(random, rank, head_start, figures, &dense);
        ASSERT_OK(dense_summary_add, parts->pdata[g_rand_int_range(random, 0, workers)], rank, &dense);
    }
    g_autoptr(Summary) summary = dense_summary_finish(parts->pdata[0], NULL);
    for (int worker = 1; worker < workers; worker++) {
        g_autoptr(Summary) part = dense_summary_finish(parts->pdata[worker], NULL);
        ASSERT_OK(summary_merge, summary, part, NULL);
    }
    for (Id item = 1; item <= ITEMS; item++)
        check_item(summary, item, figures[item], peer_count);
}

static void test_summaries_of_any_share_of_the_peers(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < PROGRAMS; round++) {
        for (int32_t peer_count = 1; peer_count <= PEERS; peer_count++)
            check_summary(random, 1 + round % 3, peer_count);
    }
}

/* Every peer has the same figure for the first `items` items. NULL if a sum overflows. */
static Summary *summarise_equal_peers(int32_t peers, Id items, Figure figure)
{
    g_autoptr(DenseSummary) summary = dense_summary_create(KIND_LINE);
    for (int32_t rank = 0; rank < peers; rank++) {
        g_auto(DenseRows) dense = {0};
        for (Id item = 1; item <= items; item++)
            dense_column_set(dense_reserve(&dense, SLOT_SELF, item), item, figure);
        if (!dense_summary_add(summary, rank, &dense, NULL))
            return NULL;
    }
    return dense_summary_finish(summary, NULL);
}

/* One item leaves its block nearly empty, and many crowd it. */
static void test_sums_are_exact_up_to_the_range_and_fail_past_it(void)
{
    for (Id items = 1; items <= ITEMS; items += ITEMS - 1) {
        for (int32_t peers = 2; peers <= PEERS; peers++) {
            const Figure largest = INT64_MAX / peers;
            g_autoptr(Summary) summary = summarise_equal_peers(peers, items, largest);
            g_assert_cmpint(summary_tally(summary, 1)->sums[SLOT_SELF], ==, largest * peers);
            const WideFigure squares = (WideFigure)largest * (WideFigure)largest * (WideFigure)peers;
            g_assert_true(summary_spread(summary, 1, SLOT_SELF).squares == squares);
            g_assert_null(summarise_equal_peers(peers, items, largest + 1));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dense/each-peer-has-its-own-cycles", test_each_peer_has_its_own_cycles);
    g_test_add_func("/dense/summaries-of-any-share-of-the-peers", test_summaries_of_any_share_of_the_peers);
    g_test_add_func("/dense/sums-are-exact-up-to-the-range-and-fail-past-it",
                    test_sums_are_exact_up_to_the_range_and_fail_past_it);
    return g_test_run();
}
