#include "lib/import/spool.h"

#include "lib/util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { MEMORY_BYTES = 2 * MEBIBYTE, NO_FILE = -1 };

/* Where a peer's packed rows are. */
typedef struct {
    const char *label; /* the peer's, for messages; may be NULL */
    bool in_memory;    /* else in the file */
    off_t start;
    uint32_t ends[KIND_COUNT]; /* as in PackedPeer */
} SpooledPeer;

typedef struct {
    GHashTable *peers; /* rank to SpooledPeer */
    GByteArray *memory;
    char *folder;
    int file; /* NO_FILE until the memory is full */
    off_t file_size;
} Spool;

static Spool *spool_create(const char *folder)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){
        .peers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .memory = g_byte_array_new(),
        .folder = g_strdup(folder ? folder : g_get_tmp_dir()),
        .file = NO_FILE,
    };
    return spool;
}

static void spool_destroy(void *state)
{
    Spool *spool = state;
    if (spool->file != NO_FILE)
        close(spool->file);
    g_hash_table_unref(spool->peers);
    g_byte_array_unref(spool->memory);
    g_free(spool->folder);
    g_free(spool);
}

static bool fail_scratch_file(const Spool *spool, int error_number, GError **error)
{
    return fail(error, ERROR_STORE, "%s: cannot keep the peers' figures in a scratch file there: %s",
                spool->folder, g_strerror(error_number));
}

static bool create_file(Spool *spool, GError **error)
{
    g_autofree char *path = g_build_filename(spool->folder, ".profkit-XXXXXX", NULL);
    const int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return fail_scratch_file(spool, errno, error);
    g_unlink(path); /* so that nothing is left, however the import ends */
    spool->file = file;
    return true;
}

static bool append_to_file(Spool *spool, const GByteArray *bytes, GError **error)
{
    if (spool->file == NO_FILE && !create_file(spool, error))
        return false;
    size_t done = 0;
    while (done < bytes->len) {
        const ssize_t written = pwrite(spool->file, bytes->data + done, bytes->len - done, spool->file_size);
        if (written <= 0)
            return fail_scratch_file(spool, errno, error);
        done += (size_t)written;
        spool->file_size += written;
    }
    return true;
}

static bool read_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error)
{
    const Spool *spool = dataset->state;
    const SpooledPeer *peer = g_hash_table_lookup(spool->peers, GINT_TO_POINTER(rank));
    if (!peer) {
        g_byte_array_set_size(packed, 0);
        return true;
    }
    const uint32_t kind_start = kind > 0 ? peer->ends[kind - 1] : 0;
    g_byte_array_set_size(packed, peer->ends[kind] - kind_start);
    if (packed->len == 0)
        return true;
    const off_t offset = peer->start + kind_start;
    if (peer->in_memory) {
        memcpy(packed->data, spool->memory->data + offset, packed->len);
        return true;
    }
    const ssize_t bytes_read = pread(spool->file, packed->data, packed->len, offset);
    if (bytes_read != (ssize_t)packed->len)
        return fail_scratch_file(spool, bytes_read < 0 ? errno : EIO, error);
    return true;
}

Dataset *spooled_dataset_create(Run *run, const char *folder)
{
    static const DatasetSource source = {.read_packed = read_packed, .destroy = spool_destroy};
    Dataset *dataset = dataset_create(run, &source, spool_create(folder));
    dataset->peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        dataset->summaries[kind] = summary_create(kind);
    return dataset;
}

/* Names the two by order of name, since workers add peers in any order. */
static bool fail_rank_taken(const PeerInfo *peer, const SpooledPeer *holder, GError **error)
{
    const char *a = holder->label ? holder->label : "?";
    const char *b = peer->label ? peer->label : "?";
    const bool in_order = strcmp(a, b) <= 0;
    return fail(error, ERROR_INPUT,
                "%s and %s both hold rank %d; if they are from different runs, import them one run at a time",
                in_order ? a : b, in_order ? b : a, peer->rank);
}

static bool spool_add(Spool *spool, const PeerInfo *peer, const PackedPeer *packed, GError **error)
{
    const GByteArray *bytes = packed->bytes;
    /* The first peer was in memory whole anyway, and so a run of one peer never needs the file. */
    const bool is_first = g_hash_table_size(spool->peers) == 0;
    const bool fits = (size_t)spool->memory->len + bytes->len <= MEMORY_BYTES;
    SpooledPeer spooled = {.label = peer->label, .in_memory = is_first || fits};
    memcpy(spooled.ends, packed->ends, sizeof spooled.ends);
    if (spooled.in_memory) {
        spooled.start = spool->memory->len;
        g_byte_array_append(spool->memory, bytes->data, bytes->len);
    } else {
        spooled.start = spool->file_size;
        if (!append_to_file(spool, bytes, error))
            return false;
    }
    g_hash_table_insert(spool->peers, GINT_TO_POINTER(peer->rank), g_memdup2(&spooled, sizeof spooled));
    return true;
}

bool spooled_dataset_add(Dataset *dataset, const PeerInfo *peer, const PackedPeer *packed, GError **error)
{
    Spool *spool = dataset->state;
    const SpooledPeer *holder = g_hash_table_lookup(spool->peers, GINT_TO_POINTER(peer->rank));
    if (holder)
        return fail_rank_taken(peer, holder, error);
    PeerInfo kept = *peer;
    kept.label = catalog_keep(dataset->catalog, peer->label);
    kept.host = catalog_keep(dataset->catalog, peer->host);
    kept.details = catalog_keep(dataset->catalog, peer->details);
    if (!spool_add(spool, &kept, packed, error))
        return false;
    g_array_append_val(dataset->peers, kept);
    return true;
}
