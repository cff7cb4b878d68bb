/* Each enumeration here gives the offsets of one record's fields. */
#include "formats/read/hpctoolkit/threads.h"

#include "lib/model/peer.h"
#include "lib/util/limits.h"

enum { HEADER_PROFILES = 24 };
enum { PROFILES_FIRST = 0, PROFILES_COUNT = 8, PROFILES_STRIDE = 12 };
enum {
    PROFILE_VALUE_COUNT = 0,
    PROFILE_VALUES = 8,
    PROFILE_CONTEXT_COUNT = 16,
    PROFILE_CONTEXTS = 24,
    PROFILE_IDS = 32,
    PROFILE_FLAGS = 40,
    PROFILE_LEAST_BYTES = 44,
};
enum { IDS_COUNT = 0, IDS_FIRST = 8 };
enum { ID_NAME = 0, ID_LOGICAL = 4, ID_PHYSICAL = 8, ID_BYTES = 16 };
enum { VALUE_ID = 0, VALUE_AMOUNT = 2, VALUE_BYTES = 10 };
enum { INDEX_CONTEXT_ID = 0, INDEX_FIRST_VALUE = 4, INDEX_BYTES = 12 };

enum { IS_SUMMARY = 1 };

static bool read_id(DbFile *file, const HpcMeta *meta, uint64_t id, HpcThread *thread, GError **error)
{
    const uint64_t name_number = db_integer(file, id, ID_NAME, 1);
    const char *name = name_number < meta->id_names->len ? meta->id_names->pdata[name_number] : NULL;
    const uint64_t number = db_integer(file, id, ID_LOGICAL, 4);
    const bool is_rank = g_strcmp0(name, "RANK") == 0;
    const bool is_thread = g_strcmp0(name, "THREAD") == 0;
    if ((is_rank && number >= LIMIT_PEERS) || (is_thread && number >= LIMIT_THREADS)) {
        return fail(error, ERROR_INPUT, "%s: ranks must be below %d, and threads below %d", file->input->path,
                    LIMIT_PEERS, LIMIT_THREADS);
    }
    if (is_rank) {
        thread->rank = (int32_t)number;
    } else if (is_thread) {
        thread->number = (uint32_t)number;
    } else if (g_strcmp0(name, "NODE") == 0) {
        thread->host_id = db_integer(file, id, ID_PHYSICAL, 8);
    } else if (name && g_str_has_prefix(name, "GPU")) {
        thread->is_stream = true;
    }
    return true;
}

static bool read_thread(DbFile *file, const HpcMeta *meta, uint64_t profile, HpcThread *thread,
                        GError **error)
{
    *thread =
        (HpcThread){.rank = NO_RANK,
                    .contexts = db_array(file, db_pointer(file, profile, PROFILE_CONTEXTS),
                                         db_integer(file, profile, PROFILE_CONTEXT_COUNT, 4), INDEX_BYTES),
                    .values = db_array(file, db_pointer(file, profile, PROFILE_VALUES),
                                       db_integer(file, profile, PROFILE_VALUE_COUNT, 8), VALUE_BYTES)};
    const uint64_t tuple = db_pointer(file, profile, PROFILE_IDS);
    const uint64_t count = tuple ? db_integer(file, tuple, IDS_COUNT, 2) : 0;
    const DbArray ids = db_array(file, tuple + IDS_FIRST, count, ID_BYTES);
    for (uint64_t i = 0; i < ids.count; i++) {
        if (!read_id(file, meta, db_array_at(ids, i), thread, error))
            return false;
    }
    return true;
}

/* The first profile, and any other that is flagged so, sums up the rest. */
static bool add_threads(GArray *threads, DbFile *file, const HpcMeta *meta, GError **error)
{
    const uint64_t section = db_pointer(file, 0, HEADER_PROFILES);
    const DbArray profiles =
        db_array(file, db_pointer(file, section, PROFILES_FIRST),
                 db_integer(file, section, PROFILES_COUNT, 4), db_integer(file, section, PROFILES_STRIDE, 1));
    uint64_t claimed_bytes = 0;
    for (uint64_t i = 1; i < profiles.count && !file->damaged; i++) {
        const uint64_t profile = db_array_at(profiles, i);
        if (db_integer(file, profile, PROFILE_FLAGS, 4) & IS_SUMMARY)
            continue;
        HpcThread thread;
        if (!read_thread(file, meta, profile, &thread, error))
            return false;
        g_array_append_val(threads, thread);
        claimed_bytes +=
            PROFILE_LEAST_BYTES + thread.contexts.count * INDEX_BYTES + thread.values.count * VALUE_BYTES;
        if (claimed_bytes > file->input->size)
            file->damaged = true;
    }
    if (!db_file_check(file, error))
        return false;
    return threads->len > 0 ||
           fail(error, ERROR_INPUT, "%s: it holds no thread's profile", file->input->path);
}

/* What ran outside MPI is one more peer, after any ranks. */
static void give_ranks(GArray *threads)
{
    int32_t free_rank = 0;
    for (guint i = 0; i < threads->len; i++)
        free_rank = MAX(free_rank, g_array_index(threads, HpcThread, i).rank + 1);
    for (guint i = 0; i < threads->len; i++) {
        HpcThread *thread = &g_array_index(threads, HpcThread, i);
        if (thread->rank == NO_RANK)
            thread->rank = free_rank;
    }
}

static int compare_threads(gconstpointer left, gconstpointer right)
{
    const HpcThread *a = left;
    const HpcThread *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->is_stream != b->is_stream ? COMPARE(a->is_stream, b->is_stream) : COMPARE(a->number, b->number);
}

/* Streams have no number, and a process and its forked child each have a thread 0. Expects them sorted. */
static void make_numbers_distinct(GArray *threads)
{
    for (guint i = 1; i < threads->len; i++) {
        HpcThread *thread = &g_array_index(threads, HpcThread, i);
        const HpcThread *previous = thread - 1;
        if (thread->rank == previous->rank)
            thread->number = MAX(thread->number, previous->number + 1);
    }
}

GArray *hpc_threads_read(DbFile *file, const HpcMeta *meta, GError **error)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(HpcThread));
    if (!add_threads(threads, file, meta, error))
        return NULL;
    give_ranks(threads);
    g_array_sort(threads, compare_threads);
    make_numbers_distinct(threads);
    return g_steal_pointer(&threads);
}

/* A context's values run up to the next one's. */
static void enter_next_context(HpcValueWalk *walk)
{
    DbFile *file = walk->file;
    const HpcThread *thread = walk->thread;
    const uint64_t index = db_array_at(thread->contexts, walk->next_context);
    walk->next_context++;
    walk->next_value = db_integer(file, index, INDEX_FIRST_VALUE, 8);
    walk->end_of_context = thread->values.count;
    if (walk->next_context < thread->contexts.count)
        walk->end_of_context = db_integer(file, index + INDEX_BYTES, INDEX_FIRST_VALUE, 8);
    if (walk->next_value > walk->end_of_context || walk->end_of_context > thread->values.count)
        file->damaged = true;

    const guint id = (guint)db_integer(file, index, INDEX_CONTEXT_ID, 4);
    walk->node = GPOINTER_TO_UINT(g_hash_table_lookup(walk->meta->nodes, GUINT_TO_POINTER(id)));
    if (walk->node == NO_NODE)
        walk->next_value = walk->end_of_context;
}

bool hpc_value_walk_next(HpcValueWalk *walk)
{
    while (walk->next_value == walk->end_of_context) {
        if (walk->next_context == walk->thread->contexts.count)
            return false;
        enter_next_context(walk);
    }
    if (walk->file->damaged)
        return false;
    const uint64_t value = db_array_at(walk->thread->values, walk->next_value);
    walk->next_value++;
    walk->value_id = (uint16_t)db_integer(walk->file, value, VALUE_ID, 2);
    walk->value = db_real(walk->file, value, VALUE_AMOUNT);
    return true;
}
