/* Joins between the documented views are linear, in `profkit sql` and in any other SQLite client. Work is
 * counted in steps of SQLite's machine. Comparing every pair of rows would take several steps for each. */
#include "tests/unit/fixture.h"

#include "lib/store/query.h"
#include "lib/store/statement.h"

enum { ROUTINES = 1200, MOST_STEPS = 2 * ROUTINES * ROUTINES, STEPS_AT_A_TIME = 100 };

/* Runs 1 and 2 have one peer, and so stretches. Run 3 has two. */
static char *store_file;

/* Routine n has a path below routine 0, a line n and an address n. */
static void add_peer(Dataset *run, int32_t rank)
{
    g_autoptr(Peer) peer = peer_create(run->catalog, rank);
    peer->label = g_strdup("file");
    const Id file = catalog_add_text(run->catalog, "solve.c");
    const Id caller = fixture_routine(run, 0);
    for (int n = 1; n <= ROUTINES; n++) {
        const Id routine = fixture_routine(run, n);
        const ItemKey line = {.routine = routine, .file = file, .line = (uint32_t)n};
        ItemKey address = line;
        address.number = n;
        peer_add(peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = n;
        peer_add(peer, KIND_ARC, (ItemKey){.parent = caller, .routine = routine}, 0)[SLOT_SELF] = n;
        peer_add(peer, KIND_PATH, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = n;
        peer_add(peer, KIND_LINE, line, 0)[SLOT_SELF] = n;
        peer_add(peer, KIND_ADDRESS, address, 0)[SLOT_SELF] = n;
    }
    fixture_add_peer(run, peer, 1);
}

static void add_run(int32_t peers)
{
    g_autoptr(Dataset) run = fixture_start("joined", RUN_CLOCK_CPU);
    for (int32_t rank = 0; rank < peers; rank++)
        add_peer(run, rank);
    fixture_finish(run);
    ASSERT_OK(fixture_save, store_file, run);
}

/* Interrupts the query once it has taken too many. */
static int count_steps(void *context)
{
    int64_t *steps = context;
    *steps += STEPS_AT_A_TIME;
    return *steps > MOST_STEPS;
}

typedef enum { IN_PROFKIT, IN_PLAIN_SQLITE } Client;

static int64_t answer(Client client, const char *sql)
{
    g_test_message("%s", sql);
    int64_t steps = 0;
    g_autoptr(Store) store = ASSERT_OK(store_open, store_file, STORE_READ);
    sqlite3_progress_handler(store->db, STEPS_AT_A_TIME, count_steps, &steps);
    if (client == IN_PLAIN_SQLITE) {
        int64_t count = 0;
        ASSERT_OK(store_execute_script, store, "PRAGMA trusted_schema = ON");
        ASSERT_OK(store_query_integer, store, sql, NO_PARAMETERS, &count);
        return count;
    }
    g_autoptr(Document) document = document_create();
    ASSERT_OK(store_query, store, sql, NULL, document);
    return table_cell(document->tables->pdata[0], 0, 0).integer;
}

/* Each of a's rows in run 1 has one partner among b's in run 2. */
static void check_forms(Client client, const char *a, const char *b, const char *condition)
{
    g_autofree char *inner = g_strdup_printf(
        "SELECT count(*) FROM %s a JOIN %s b ON %s WHERE a.run = 1 AND b.run = 2", a, b, condition);
    g_autofree char *outer = g_strdup_printf(
        "SELECT count(b.id) FROM %s a LEFT JOIN %s b ON %s AND b.run = 2 WHERE a.run = 1", a, b, condition);
    g_autofree char *correlated = g_strdup_printf(
        "SELECT count((SELECT b.id FROM %s b WHERE %s AND b.run = 2)) FROM %s a WHERE a.run = 1", b,
        condition, a);
    g_assert_cmpint(answer(client, inner), ==, ROUTINES);
    g_assert_cmpint(answer(client, outer), ==, ROUTINES);
    g_assert_cmpint(answer(client, correlated), ==, ROUTINES);
}

static void test_views(gconstpointer data)
{
    static const char *const joins[][3] = {
        {"routines", "routines", "a.name = b.name"},
        {"routines", "routines", "a.symbol = b.symbol AND a.scope IS b.scope"},
        {"routines", "routines", "a.id = b.id"},
        {"routines", "arcs", "a.routine_id = b.callee_id"},
        {"routines", "lines", "a.symbol = b.routine"},
        {"paths", "routines", "a.routine_id = b.routine_id"},
        {"arcs", "arcs", "a.caller = b.caller AND a.callee = b.callee"},
        {"arcs", "paths", "a.callee = b.name"},
        {"lines", "lines", "a.file = b.file AND a.line = b.line"},
        {"routines", "lines", "a.id = b.id"},
        {"lines", "instructions", "a.line = b.address"},
        {"counter_routines", "counter_lines", "a.counter = b.counter AND a.name = b.routine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(joins); i++)
        check_forms(GPOINTER_TO_INT(data), joins[i][0], joins[i][1], joins[i][2]);
}

static void test_many_views(gconstpointer data)
{
    static const char *const queries[] = {
        "SELECT count(*) FROM routines r JOIN arcs a ON a.run = r.run AND a.callee = r.name "
        "JOIN lines l ON l.run = r.run AND l.routine_id = a.callee_id WHERE r.run = 1",
        "SELECT count(*) FROM routines JOIN spreads USING (run, id) "
        "WHERE run = 3 AND view_name = 'routines' AND figure = 'self'",
        "SELECT count(*) FROM runs u JOIN lines a ON a.run = u.id JOIN lines b USING (file, line) "
        "WHERE u.peers = 2 AND b.run = u.id - 1",
        "SELECT count(*) FROM routines a WHERE run = (SELECT id FROM latest_run) "
        "AND EXISTS (SELECT 1 FROM arcs b WHERE b.run = a.run AND b.callee = a.name)",
        "WITH RECURSIVE chain(line) AS (SELECT 1 UNION ALL SELECT l.line + 1 FROM chain JOIN lines l USING "
        "(line) "
        "WHERE run = 1) SELECT count(*) - 1 FROM chain",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        g_assert_cmpint(answer(GPOINTER_TO_INT(data), queries[i]), ==, ROUTINES);
}

static void test_peer_tables(void)
{
    check_forms(IN_PROFKIT, "peer_routines", "peer_routines", "a.name = b.name");
    check_forms(IN_PROFKIT, "lines", "thread_lines", "a.file = b.file AND a.line = b.line AND b.thread = 0");
    check_forms(IN_PROFKIT, "thread_counter_arcs", "routines", "a.callee_id = b.routine_id");
    check_forms(IN_PROFKIT, "peer_paths", "peer_counter_routines", "a.peer = b.peer AND a.name = b.symbol");
    g_assert_cmpint(answer(IN_PROFKIT,
                           "SELECT count(*) FROM peer_routines a JOIN peer_routines b USING (run, id) "
                           "WHERE run = 3 AND a.peer = 0 AND b.peer = 1"),
                    ==, ROUTINES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_auto(Scratch) folder = scratch_create();
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    store_file = path;
    add_run(1);
    add_run(1);
    add_run(2);
    g_test_add_data_func("/joins/profkit/two-views", GINT_TO_POINTER(IN_PROFKIT), test_views);
    g_test_add_data_func("/joins/profkit/many-views", GINT_TO_POINTER(IN_PROFKIT), test_many_views);
    g_test_add_func("/joins/profkit/peer-tables", test_peer_tables);
    g_test_add_data_func("/joins/sqlite/two-views", GINT_TO_POINTER(IN_PLAIN_SQLITE), test_views);
    g_test_add_data_func("/joins/sqlite/many-views", GINT_TO_POINTER(IN_PLAIN_SQLITE), test_many_views);
    return g_test_run();
}
