/* Runs made in memory, and scratch folders, for the unit tests. */
#pragma once

#include "lib/document/table.h"
#include "lib/import/spool.h"
#include "lib/model/derive.h"
#include "lib/model/pack.h"
#include "lib/store/store.h"

#include <glib/gstdio.h>

/* Asserts that a call whose last argument is the error succeeds. */
#define ASSERT_OK(function, ...)                              \
    __extension__({                                           \
        GError *failure = NULL;                               \
        __auto_type result = function(__VA_ARGS__, &failure); \
        g_assert_no_error(failure);                           \
        g_assert(result);                                     \
        result;                                               \
    })

static inline Dataset *fixture_start(const char *name, RunClock clock)
{
    Run *run = run_create();
    run->name = g_strdup(name);
    run->format = g_strdup("test");
    Dataset *dataset = spooled_dataset_create(run, NULL);
    dataset->counter.clock = clock;
    return dataset;
}

/* Routine n is named rN. */
static inline Id fixture_routine(Dataset *dataset, int number)
{
    g_autofree char *name = g_strdup_printf("r%d", number);
    return catalog_add_routine(dataset->catalog, &(Routine){.symbol = name});
}

static inline int fixture_routine_number(const Routine *routine)
{
    return (int)g_ascii_strtoll(routine->name + 1, NULL, 10);
}

static inline void fixture_set_self(Dataset *dataset, Peer *peer, int routine, uint32_t thread, Figure self)
{
    const ItemKey key = {.routine = fixture_routine(dataset, routine)};
    peer_add(peer, KIND_ROUTINE, key, thread)[SLOT_SELF] = self;
}

static inline void fixture_add_peer(Dataset *dataset, Peer *peer, uint32_t threads)
{
    ASSERT_OK(peer_complete, peer);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    PackedPeer packed = {bytes};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (peer->rows[kind].count)
            rows_pack(&peer->rows[kind], NULL, bytes);
        packed.ends[kind] = bytes->len;
        ASSERT_OK(rows_fold_threads, &peer->rows[kind], kind, counter_thread_rule(&dataset->counter));
        ASSERT_OK(summary_add_peer, dataset->summaries[kind], peer->rank, &peer->rows[kind]);
    }
    ASSERT_OK(spooled_dataset_add, dataset,
              &((PeerInfo){.rank = peer->rank, .threads = threads, .label = peer->label}), &packed);
}

static inline void fixture_finish(Dataset *dataset)
{
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            summary_settle(dataset_at(dataset, number)->summaries[kind]);
    }
    ASSERT_OK(dataset_add_up, dataset);
}

static inline bool fixture_save(const char *path, Dataset *dataset, GError **error)
{
    g_autoptr(Store) store = store_open(path, STORE_CREATE, error);
    dataset->run->id = 0;
    if (!store)
        return false;
    if (!store_add_run(store, dataset, error))
        return false;
    return store_commit(store, error);
}

static inline Cell fixture_cell(const Table *table, guint row, const char *key)
{
    guint column = 0;
    while (strcmp(table_column(table, column)->key, key) != 0)
        column++;
    return table_cell(table, row, column);
}

/* The path of a temporary folder, which g_auto removes with the files in it. */
typedef char *Scratch;

static inline Scratch scratch_create(void)
{
    return ASSERT_OK(g_dir_make_tmp, "profkit-test-XXXXXX");
}

static inline void scratch_destroy(Scratch folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *name;
    while ((name = g_dir_read_name(entries))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
    g_free(folder);
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Scratch, scratch_destroy, NULL)
