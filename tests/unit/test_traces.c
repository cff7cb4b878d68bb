/* Call traces estimated from arcs: time is conserved, and the search finds what a full listing would. */
#include "lib/report/analysis.h"
#include "lib/select/paths.h"
#include "tests/unit/fixture.h"

#include <math.h>

enum {
    ROUNDS = 150,
    SIZE = 11,
    WANTED = 7,
    NO_FOCUS = -1,
    ROUNDING_SLACK = 2000 /* nanoseconds, over all paths */
};

typedef struct {
    Figure self[SIZE];
    Figure calls[SIZE][SIZE];
} Program;

static Program invent(GRand *random, bool cycles)
{
    const double backward = cycles ? 0.07 : 0;
    Program program = {0};
    for (int caller = 0; caller < SIZE; caller++) {
        program.self[caller] = g_rand_int_range(random, 1, 1000) * MILLISECOND;
        for (int callee = 0; callee < SIZE; callee++) {
            const double likelihood = callee > caller ? 0.35 : backward;
            if (g_rand_double(random) < likelihood)
                program.calls[caller][callee] = g_rand_int_range(random, 1, 1000);
        }
    }
    return program;
}

static void add_arc(Dataset *dataset, Peer *peer, int caller, int callee, Figure calls)
{
    const ItemKey key = {.parent = fixture_routine(dataset, caller),
                         .routine = fixture_routine(dataset, callee)};
    peer_add(peer, KIND_ARC, key, 0)[SLOT_CALLS] = calls;
}

static Dataset *finish_with(Dataset *dataset, Peer *peer)
{
    peer->derive = DERIVE_TIMES_FROM_ARCS;
    fixture_add_peer(dataset, peer, 1);
    fixture_finish(dataset);
    return dataset;
}

static Dataset *import_program(const Program *program)
{
    Dataset *dataset = fixture_start("graph", RUN_CLOCK_CPU);
    g_autoptr(Peer) peer = peer_create(dataset->catalog, 0);
    for (int caller = 0; caller < SIZE; caller++) {
        fixture_set_self(dataset, peer, caller, 0, program->self[caller]);
        for (int callee = 0; callee < SIZE; callee++) {
            if (program->calls[caller][callee])
                add_arc(dataset, peer, caller, callee, program->calls[caller][callee]);
        }
    }
    return finish_with(dataset, peer);
}

typedef struct {
    int routine;
    double self, total;
} Found;

/* The selection's rows of one kind, in order. */
static GArray *rank(Dataset *dataset, const Selection *selection, Kind kind)
{
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = ASSERT_OK(view_create, dataset, selection, document);
    g_auto(Paths) paths = {0};
    if (kind == KIND_PATH) {
        ASSERT_OK(paths_rank, view, false, &paths);
    } else {
        paths.ranking = ASSERT_OK(rank_in_focus, view, (RankingSpec){.kind = kind});
    }
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Found));
    for (guint i = 0; i < paths.ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(paths.ranking, i);
        const Found row = {fixture_routine_number(entry_routine(paths.ranking, entry)),
                           (double)entry->figures[SLOT_SELF], (double)entry->figures[SLOT_TOTAL]};
        g_array_append_val(found, row);
    }
    return found;
}

static double self_of(const GArray *rows, int routine)
{
    double self = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Found *row = &g_array_index(rows, Found, i);
        if (row->routine == routine)
            self += row->self;
    }
    return self;
}

static void test_time_is_conserved(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Program program = invent(random, true);
        g_autoptr(Dataset) dataset = import_program(&program);
        g_autoptr(GArray) paths = rank(dataset, &(Selection){0}, KIND_PATH);
        for (int routine = 0; routine < SIZE; routine++) {
            g_assert_cmpfloat_with_epsilon(self_of(paths, routine), (double)program.self[routine],
                                           ROUNDING_SLACK);
        }
    }
}

/* Every path of an acyclic program from `routine` on, straight from the definition. Gives the path's total.
 */
static double list_paths(const Program *program, int routine, double weight, int focus, GArray *paths)
{
    if (routine == focus)
        focus = NO_FOCUS; /* it is met, so everything from here on counts */
    double total = weight * (double)program->self[routine];
    for (int callee = routine + 1; callee < SIZE; callee++) {
        Figure all_calls = 0;
        for (int caller = 0; caller < SIZE; caller++)
            all_calls += program->calls[caller][callee];
        const Figure calls = program->calls[routine][callee];
        if (calls > 0)
            total += list_paths(program, callee, weight * (double)calls / (double)all_calls, focus, paths);
    }
    if (focus == NO_FOCUS)
        g_array_append_vals(paths, &(Found){routine, weight * (double)program->self[routine], total}, 1);
    return total;
}

static GArray *list_all_paths(const Program *program, int focus)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(Found));
    for (int root = 0; root < SIZE; root++) {
        bool called = false;
        for (int caller = 0; caller < SIZE; caller++)
            called |= program->calls[caller][root] > 0;
        if (!called)
            list_paths(program, root, 1, focus, paths);
    }
    return paths;
}

static double score(const Found *found, const char *sort)
{
    return strcmp(sort, "self") == 0 ? found->self : found->total;
}

static int compare_found(gconstpointer a, gconstpointer b, gpointer sort)
{
    return COMPARE(score(b, sort), score(a, sort));
}

static void check_heaviest(const Program *program, GArray *all, Selection selection)
{
    g_array_sort_with_data(all, compare_found, (gpointer)selection.sort);
    selection.items = (ItemLimit){ITEMS_FIRST, WANTED};
    g_autoptr(Dataset) dataset = import_program(program);
    g_autoptr(GArray) heaviest = rank(dataset, &selection, KIND_PATH);
    g_assert_cmpuint(heaviest->len, ==, MIN(all->len, WANTED));
    for (guint i = 0; i < heaviest->len; i++) {
        g_assert_cmpfloat_with_epsilon(score(&g_array_index(heaviest, Found, i), selection.sort),
                                       score(&g_array_index(all, Found, i), selection.sort), ROUNDING_SLACK);
    }
}

static void test_heaviest_equal_brute_force(void)
{
    g_autoptr(Pattern) focus = ASSERT_OK(pattern_create, "^r4$");
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Program program = invent(random, false);
        g_autoptr(GArray) all = list_all_paths(&program, NO_FOCUS);
        g_autoptr(GArray) focused = list_all_paths(&program, 4);
        check_heaviest(&program, all, (Selection){.sort = "total"});
        check_heaviest(&program, all, (Selection){.sort = "self"});
        check_heaviest(&program, focused, (Selection){.sort = "total", .focus = focus});
        check_heaviest(&program, focused, (Selection){.sort = "self", .focus = focus});

        g_autoptr(Dataset) dataset = import_program(&program);
        g_autoptr(GArray) flat = rank(dataset, &(Selection){.focus = focus}, KIND_ROUTINE);
        for (int routine = 0; routine < SIZE; routine++)
            g_assert_cmpfloat_with_epsilon(self_of(flat, routine), self_of(focused, routine), ROUNDING_SLACK);
    }
}

static void test_heaviest_head_the_full_listing(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const Program program = invent(random, true);
        g_autoptr(Dataset) dataset = import_program(&program);
        g_autoptr(GArray) all = rank(dataset, &(Selection){0}, KIND_PATH);
        check_heaviest(&program, all, (Selection){.sort = "total"});
        check_heaviest(&program, all, (Selection){.sort = "self"});
    }
}

static void test_deep_chain(void)
{
    enum { DEPTH = 100000 };
    g_autoptr(Dataset) dataset = fixture_start("chain", RUN_CLOCK_CPU);
    g_autoptr(Peer) peer = peer_create(dataset->catalog, 0);
    for (int routine = 1; routine < DEPTH; routine++)
        add_arc(dataset, peer, routine - 1, routine, 1);
    fixture_set_self(dataset, peer, DEPTH - 1, 0, SECOND);
    finish_with(dataset, peer);

    g_autoptr(GArray) flat = rank(dataset, &(Selection){0}, KIND_ROUTINE);
    g_assert_cmpuint(flat->len, ==, DEPTH);
    for (guint i = 0; i < flat->len; i++)
        g_assert_cmpfloat(g_array_index(flat, Found, i).total, ==, SECOND);
    const Selection selection = {
        .sort = "self", .items = {ITEMS_FIRST, 1}, .forward = true, .depth = 2, .for_people = true};
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = ASSERT_OK(view_create, dataset, &selection, document);
    ASSERT_OK(analysis_named("call-trace")->run, view);
    g_autofree char *spelt = trace_spell(fixture_cell(document->tables->pdata[0], 0, "path").trace, NULL);
    g_assert_cmpstr(spelt, ==, "(99998 more)/r99998/r99999");
}

/* Each of 60 layers has two routines that call both of the next: 2^60 paths, all tied. */
static void test_exponentially_many_paths(void)
{
    enum { LAYERS = 60 };
    g_autoptr(Dataset) dataset = fixture_start("lattice", RUN_CLOCK_CPU);
    g_autoptr(Peer) peer = peer_create(dataset->catalog, 0);
    for (int caller = 0; caller < 2 * LAYERS; caller++) {
        for (int side = 0; side < 2; side++)
            add_arc(dataset, peer, caller, caller / 2 * 2 + 2 + side, 3);
    }
    fixture_set_self(dataset, peer, 2 * LAYERS, 0, (Figure)1 << 62);
    finish_with(dataset, peer);
    g_autoptr(GArray) paths =
        rank(dataset, &(Selection){.sort = "self", .items = {ITEMS_FIRST, 50}}, KIND_PATH);
    g_assert_cmpuint(paths->len, ==, 50);
    g_assert_cmpfloat(self_of(paths, 2 * LAYERS), ==, 50 * 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/traces/time-is-conserved", test_time_is_conserved);
    g_test_add_func("/traces/heaviest-equal-brute-force", test_heaviest_equal_brute_force);
    g_test_add_func("/traces/heaviest-head-the-full-listing-with-cycles",
                    test_heaviest_head_the_full_listing);
    g_test_add_func("/traces/a-chain-100000-deep", test_deep_chain);
    g_test_add_func("/traces/exponentially-many-paths", test_exponentially_many_paths);
    return g_test_run();
}
