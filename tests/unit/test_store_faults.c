/* Fails the first, second, ... write or sync of a change to the store, until the change gets through. Each
 * time the store must hold exactly what it held before, or exactly what the change makes of it. */
#include "lib/import/merge.h"
#include "lib/store/schema.h"
#include "tests/unit/fixture.h"

#include <zlib.h>

/* A VFS that passes everything to the real one, but for the operation that it is told to fail. */
static struct {
    sqlite3_vfs vfs;
    sqlite3_vfs *real;
    sqlite3_io_methods methods[2]; /* SQLite gives databases and journals different ones */
    const sqlite3_io_methods *real_methods[2];
    int countdown; /* 0: nothing fails */
    bool lasting;  /* every later operation fails too, as when a disk is full or gone */
    bool struck;
} faults;

static bool strikes(void)
{
    if (faults.countdown == 0)
        return false;
    if (faults.countdown > 1) {
        faults.countdown--;
        return false;
    }
    faults.countdown = faults.lasting ? 1 : 0;
    faults.struck = true;
    return true;
}

static const sqlite3_io_methods *real_methods(const sqlite3_file *file)
{
    return faults.real_methods[file->pMethods - faults.methods];
}

static int faulty_write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    if (!strikes())
        return real_methods(file)->xWrite(file, data, size, offset);
    real_methods(file)->xWrite(file, data, size / 2, offset); /* a torn write */
    return faults.lasting ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int faulty_sync(sqlite3_file *file, int flags)
{
    (void)file;
    (void)flags;
    /* No power is cut here, so a real sync would only be slow. */
    return strikes() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
    (void)vfs;
    const int code = faults.real->xOpen(faults.real, name, file, flags, out_flags);
    const int which = (flags & SQLITE_OPEN_MAIN_DB) != 0;
    if (code == SQLITE_OK) {
        faults.real_methods[which] = file->pMethods;
        faults.methods[which] = *file->pMethods;
        faults.methods[which].xWrite = faulty_write;
        faults.methods[which].xSync = faulty_sync;
        file->pMethods = &faults.methods[which];
    }
    return code;
}

static Dataset *sample_run(const char *name)
{
    Dataset *dataset = fixture_start(name, RUN_CLOCK_CPU);
    dataset->run->uuid = g_strdup(name);
    dataset->run->imported = 1;
    dictionary_set(dataset->run->tags, "commit", name);
    for (int32_t rank = 0; rank < 3; rank++) {
        g_autoptr(Peer) peer = peer_create(dataset->catalog, rank);
        for (int routine = 0; routine < 600; routine++)
            fixture_set_self(dataset, peer, routine, 0, routine * 1000 + rank);
        fixture_add_peer(dataset, peer, 1);
    }
    fixture_finish(dataset);
    return dataset;
}

static int digest_row(void *digest, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        g_checksum_update(digest, (const guchar *)(values[i] ? values[i] : "null"), -1);
    return 0;
}

/* A digest of every row, after checking the file's integrity. A store without runs is as good as none. */
static char *contents_of(const char *path)
{
    static const char everything[] =
        "SELECT * FROM stored_run; SELECT * FROM stored_tag; SELECT * FROM stored_entry;"
        "SELECT * FROM stored_peer; SELECT * FROM stored_text; SELECT * FROM stored_routine;"
        "SELECT * FROM stored_kind; SELECT * FROM stored_item; SELECT * FROM stored_spread;"
        "SELECT * FROM stored_heaviest; SELECT * FROM stored_counter;"
        "SELECT run, kind, rank, hex(packed) FROM stored_detail;"
        "SELECT user_version FROM pragma_user_version, stored_run";
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(Store) store = ASSERT_OK(store_open, path, STORE_READ);
        g_auto(Statement) check = statement_prepare(store, "PRAGMA integrity_check");
        g_assert_true(statement_next(&check));
        g_assert_cmpstr(statement_text(&check, 0), ==, "ok");
        g_assert_cmpint(sqlite3_exec(store->db, everything, digest_row, digest, NULL), ==, SQLITE_OK);
    }
    return g_strdup(g_checksum_get_string(digest));
}

typedef enum { START_EMPTY, START_WITH_RUNS, START_WITH_VERSION_1 } Start;

typedef struct {
    Start start;
    bool (*change)(const char *path, const char *other_store, GError **error);
} Case;

static bool import_run(const char *path, const char *other_store, GError **error)
{
    (void)other_store;
    g_autoptr(Dataset) dataset = sample_run("new");
    return fixture_save(path, dataset, error);
}

static bool delete_run(const char *path, const char *other_store, GError **error)
{
    (void)other_store;
    g_autoptr(Store) store = store_open(path, STORE_CHANGE, error);
    if (!store)
        return false;
    if (!store_delete_run(store, 1, error))
        return false;
    return store_commit(store, error);
}

static bool merge_store(const char *path, const char *other_store, GError **error)
{
    MergeOutcome outcome;
    g_autoptr(Store) store = store_open(path, STORE_CREATE, error);
    if (!store)
        return false;
    const MergeOptions options = {(const char *const[]){other_store, NULL}};
    if (!merge_stores(store, &options, &outcome, error))
        return false;
    return store_commit(store, error);
}

static void save_samples(const char *path, const char *first, const char *second)
{
    g_autoptr(Dataset) one = sample_run(first);
    g_autoptr(Dataset) two = sample_run(second);
    ASSERT_OK(fixture_save, path, one);
    ASSERT_OK(fixture_save, path, two);
}

static GBytes *file_bytes(const char *path)
{
    char *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(g_file_get_contents, path, &bytes, &size);
    return g_bytes_new_take(bytes, size);
}

static GBytes *released_store(void)
{
    enum { ROOM = 4 << 20 };
    gzFile file = gzopen("testdata/compatibility/1/store.db.gz", "rb");
    g_assert_nonnull(file);
    char *bytes = g_malloc(ROOM);
    const int size = gzread(file, bytes, ROOM);
    gzclose(file);
    g_assert_true(size > 0 && size < ROOM);
    return g_bytes_new_take(bytes, (size_t)size);
}

/* NULL leaves no file. */
static void restore(const char *path, GBytes *contents)
{
    g_unlink(path);
    if (!contents)
        return;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    ASSERT_OK(g_file_set_contents_full, path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600);
}

static GBytes *starting_store(Start start, const char *path)
{
    if (start == START_EMPTY)
        return NULL;
    if (start == START_WITH_VERSION_1)
        return released_store();
    save_samples(path, "a", "b");
    return file_bytes(path);
}

static void test_every_fault(gconstpointer data)
{
    const Case *test = data;
    g_auto(Scratch) folder = scratch_create();
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    g_autofree char *other = g_build_filename(folder, "other.db", NULL);
    save_samples(other, "c", "d");
    g_autoptr(GBytes) start = starting_store(test->start, path);
    restore(path, start);
    g_autofree char *before = contents_of(path);
    ASSERT_OK(test->change, path, other);
    g_autofree char *after = contents_of(path);
    g_assert_cmpstr(before, !=, after);

    int attempt = 0;
    do {
        restore(path, start);
        faults.countdown = attempt / 2 + 1;
        faults.lasting = attempt % 2 == 1;
        attempt++;
        faults.struck = false;
        g_autoptr(GError) error = NULL;
        const bool changed = test->change(path, other, &error);
        faults.countdown = 0;
        g_autofree char *now = contents_of(path);
        g_assert_cmpstr(now, ==, changed ? after : before);
        g_assert_true(changed || (faults.struck && error->code == ERROR_STORE));
    } while (faults.struck);
    g_assert_cmpint(attempt, >, 20);
}

static bool migrate(const char *path, const char *other_store, GError **error)
{
    (void)other_store;
    g_autoptr(Store) store = store_open(path, STORE_CHANGE, error);
    if (!store)
        return false;
    return store_commit(store, error);
}

static void test_reading_in_place(void)
{
    g_auto(Scratch) folder = scratch_create();
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    g_autoptr(GBytes) released = released_store();
    restore(path, released);

    g_autoptr(Store) store = ASSERT_OK(store_open, path, STORE_READ);
    g_assert_cmpstr(sqlite3_db_filename(store->db, "main"), ==, path);
    g_autoptr(Dataset) dataset = ASSERT_OK(store_load_run, store, 1);
    ASSERT_OK(dataset_summary, dataset, KIND_ROUTINE);
    ASSERT_OK(store_execute_script, store, "SELECT * FROM stored_counter");
    ASSERT_OK(schema_overlay_views, store);
    ASSERT_OK(store_execute_script, store, "SELECT * FROM inlined_lines");
    g_autoptr(GBytes) afterwards = file_bytes(path);
    g_assert_true(g_bytes_equal(afterwards, released));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    faults.real = sqlite3_vfs_find(NULL);
    faults.vfs = *faults.real;
    faults.vfs.zName = "faulty";
    faults.vfs.xOpen = faulty_open;
    sqlite3_vfs_register(&faults.vfs, 1);

    g_test_add_data_func("/faults/first-import", &(Case){START_EMPTY, import_run}, test_every_fault);
    g_test_add_data_func("/faults/import", &(Case){START_WITH_RUNS, import_run}, test_every_fault);
    g_test_add_data_func("/faults/delete", &(Case){START_WITH_RUNS, delete_run}, test_every_fault);
    g_test_add_data_func("/faults/merge", &(Case){START_WITH_RUNS, merge_store}, test_every_fault);
    g_test_add_data_func("/faults/migration", &(Case){START_WITH_VERSION_1, migrate}, test_every_fault);
    g_test_add_data_func("/faults/import-with-migration", &(Case){START_WITH_VERSION_1, import_run},
                         test_every_fault);
    g_test_add_func("/store/version-1-is-read-in-place", test_reading_in_place);
    return g_test_run();
}
