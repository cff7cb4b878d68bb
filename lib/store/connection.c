/* Opening, locking and closing. The store uses SQLite's rollback journal, not its write-ahead log: the log
 * needs shared memory, which network file systems lack, and a writable folder even to read. */
#include "lib/store/schema.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    LOCK_PATIENCE_SECONDS = 30 * 60,
    SHORTEST_PAUSE_MICROSECONDS = 500,
    LONGEST_PAUSE_MICROSECONDS = 2000,
    MOST_PAUSES_AT_ONCE = 25,
    STEPS_BETWEEN_SIGNAL_CHECKS = 100000,
    HEADER_BYTES = 72,
    APPLICATION_ID_OFFSET = 68,
};

void store_tune_sqlite(void)
{
    /* Nothing asks how much memory SQLite has, and counting it takes a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

const char *store_path(const Store *store)
{
    return store->path;
}

static int is_interrupted(void *context)
{
    const Store *store = context;
    return ending_signals_pending(&store->signals);
}

/* Another importer removes a store that it created and could not fill. */
static bool was_removed(const Store *store)
{
    int moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

/* SQLite tries again for as long as this gives true. */
static int wait_for_lock(void *context, int attempts)
{
    Store *store = context;
    if (attempts == 0)
        store->waiting_since = g_get_monotonic_time();
    /* At random, so that many importers do not keep meeting. */
    const gulong pause = (gulong)g_random_int_range(SHORTEST_PAUSE_MICROSECONDS, LONGEST_PAUSE_MICROSECONDS);
    g_usleep(pause * (gulong)MIN(attempts + 1, MOST_PAUSES_AT_ONCE));
    const gint64 waited_seconds = (g_get_monotonic_time() - store->waiting_since) / G_USEC_PER_SEC;
    return !is_interrupted(store) && !was_removed(store) && waited_seconds < LOCK_PATIENCE_SECONDS;
}

static bool fail_foreign(const Store *store, GError **error)
{
    return fail(error, ERROR_STORE,
                "%s: this is not a profkit store, and was left as it is; choose another with --store",
                store->path);
}

/* Reads the header by hand, because SQLite would recover or checkpoint someone else's database on first use.
 */
static bool check_header(Store *store, GError **error)
{
    g_autofree char *journal = g_strconcat(sqlite3_db_filename(store->db, "main"), "-journal", NULL);
    const bool had_journal = g_file_test(journal, G_FILE_TEST_EXISTS);
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (!file || !file->pMethods || file->pMethods->xFileSize(file, &size) != SQLITE_OK)
        return fail_foreign(store, error);
    if (size == 0)
        return true;

    static const uint8_t unwritten[HEADER_BYTES];
    uint8_t header[HEADER_BYTES] = {0};
    const uint32_t ours = GUINT32_TO_BE(STORE_APPLICATION_ID);
    file->pMethods->xRead(file, header, sizeof header, 0);
    if (memcmp(header + APPLICATION_ID_OFFSET, &ours, sizeof ours) == 0)
        return true;
    /* A first import writes the header last, so one that is under way or was killed has none. */
    if (memcmp(header, unwritten, sizeof header) == 0 &&
        (had_journal || g_file_test(journal, G_FILE_TEST_EXISTS)))
        return true;
    return fail_foreign(store, error);
}

static bool open_file(Store *store, GError **error)
{
    GStatBuf status;
    const bool exists = g_stat(store->path, &status) == 0;
    if (!exists && store->mode != STORE_CREATE) {
        if (errno != ENOENT)
            return fail(error, ERROR_STORE, "%s: %s", store->path, g_strerror(errno));
        return fail(error, ERROR_NO_RUN,
                    "there is no store at %s; `profkit import FILE` makes one, and --store names another",
                    store->path);
    }
    if (exists && !S_ISREG(status.st_mode))
        return fail_foreign(store, error);

    /* Readers ask for write access too, to roll back what a killed writer left; SQLite does without if it
     * must. The "./" keeps names such as ":memory:" and "file:x" plain. */
    g_autofree char *name = g_strconcat(g_path_is_absolute(store->path) ? "" : "./", store->path, NULL);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (exists ? 0 : SQLITE_OPEN_CREATE);
    if (sqlite3_open_v2(name, &store->db, flags, NULL) != SQLITE_OK)
        return store_fail(store, error);
    store->created = !exists;
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return check_header(store, error);
}

static bool lock(Store *store, GError **error)
{
    if (!open_file(store, error))
        return false;
    if (store->mode == STORE_READ)
        return store_execute_script(store, "PRAGMA cell_size_check = ON; BEGIN", error);
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_SIGNAL_CHECKS, is_interrupted, store);
    return store_execute_script(
        store, "PRAGMA page_size = 16384; PRAGMA secure_delete = OFF; BEGIN IMMEDIATE", error);
}

/* An empty file reads as a store without runs. */
static bool switch_to_empty_store(Store *store, GError **error)
{
    sqlite3_close(g_steal_pointer(&store->db));
    if (sqlite3_open_v2(":memory:", &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return store_fail(store, error);
    return schema_migrate(store, 0, error);
}

static bool bring_up_to_date(Store *store, GError **error)
{
    int64_t version = 0;
    if (!store_query_integer(store, "PRAGMA user_version", NO_PARAMETERS, &version, error))
        return false;
    if (version > STORE_VERSION || version < 0) {
        return fail(error, ERROR_STORE,
                    "%s: the store has format version %" PRId64
                    ", and this profkit knows only up to %d; it was left as it is. Use a newer profkit",
                    store->path, version, STORE_VERSION);
    }
    if (version > 0)
        store->created = false; /* another importer filled it first */
    if (version == STORE_VERSION)
        return store->mode == STORE_READ ? true : schema_renew_views(store, error);
    if (store->mode != STORE_READ)
        return schema_migrate(store, version, error);
    if (version == 0)
        return switch_to_empty_store(store, error);
    return schema_overlay(store, version, error);
}

Store *store_open(const char *path, StoreMode mode, GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.path = g_strdup(path), .mode = mode, .own_descriptor = -1};
    if (mode != STORE_READ)
        ending_signals_hold(&store->signals);
    for (;;) {
        g_autoptr(GError) cause = NULL;
        const bool locked = lock(store, &cause);
        if (store->db && mode == STORE_CREATE && was_removed(store)) {
            sqlite3_close(g_steal_pointer(&store->db));
        } else if (locked) {
            return bring_up_to_date(store, error) ? g_steal_pointer(&store) : NULL;
        } else {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
}

bool store_commit(Store *store, GError **error)
{
    if (is_interrupted(store))
        return fail(error, ERROR_STORE, "%s: interrupted; the store is as it was", store->path);
    store->committed = store_execute_script(store, "COMMIT", error);
    return store->committed;
}

/* Under the write lock, so that a store which another importer has begun to fill is spared. */
static void remove_if_empty(Store *store)
{
    GStatBuf status;
    sqlite3_busy_handler(store->db, NULL, NULL);
    if (!store_execute_script(store, "PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE", NULL))
        return;
    if (!was_removed(store) && g_stat(store->path, &status) == 0 && status.st_size == 0)
        g_unlink(sqlite3_db_filename(store->db, "main"));
}

static void roll_back(Store *store)
{
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    sqlite3_busy_handler(store->db, NULL, NULL);
    if (!sqlite3_get_autocommit(store->db))
        store_execute_script(store, "ROLLBACK", NULL);
    /* After an I/O error SQLite leaves the journal for the next read to play back. */
    if (sqlite3_total_changes(store->db) > 0)
        store_execute_script(store, "PRAGMA user_version", NULL);
    if (store->created)
        remove_if_empty(store);
}

void store_close(Store *store)
{
    if (!store)
        return;
    if (store->db && store->mode != STORE_READ && !store->committed)
        roll_back(store);
    sqlite3_close_v2(store->db);
    if (store->own_descriptor >= 0)
        close(store->own_descriptor);
    ending_signals_release(&store->signals);
    g_free(store->path);
    g_free(store);
}

bool store_compact(const char *path, GError **error)
{
    g_autoptr(Store) store = store_open(path, STORE_CHANGE, error);
    if (!store)
        return false;
    /* VACUUM is a transaction of its own. Rolling back this one undoes any change of version. */
    store->committed = store_execute_script(store, "ROLLBACK; VACUUM", error);
    return store->committed;
}

bool store_check_writable(const char *path, GError **error)
{
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (exists) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(Store) store = store_open(path, STORE_READ, &cause);
        /* Another importer may be creating or removing it just now; the real attempt will tell. */
        if (!store && g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK) != 0 || (access(path, W_OK) != 0 && errno != ENOENT)) {
        return fail(error, ERROR_STORE, "%s: the store cannot be written (%s); choose another with --store",
                    path, g_strerror(errno));
    }
    return true;
}
