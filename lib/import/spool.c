#include "lib/import/spool.h"

#include "lib/util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { MEMORY_BYTES = 2 * MEBIBYTE };

/* Where one peer's packed rows are. There is one for each peer, so it lists only the kinds that have any. */
typedef struct {
    off_t start;
    const char *label;
    bool in_memory; /* or else in the file */
    uint8_t kind_count;
    struct {
        Kind kind;
        uint32_t end; /* from the start */
    } kinds[];
} Place;

/* Each counter has its own. */
typedef struct {
    char *folder;
    bool has_counter; /* the dataset's counter is one that a file gave */
    GByteArray *memory;
    int file; /* -1 until it is needed */
    off_t file_size;
    GHashTable *places; /* rank to Place */
} Spool;

static Spool *spool_create(const char *folder)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){.folder = g_strdup(folder),
                     .memory = g_byte_array_new(),
                     .file = -1,
                     .places = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return spool;
}

static void spool_destroy(void *state)
{
    Spool *spool = state;
    if (spool->file >= 0)
        close(spool->file);
    g_hash_table_unref(spool->places);
    g_byte_array_unref(spool->memory);
    g_free(spool->folder);
    g_free(spool);
}

static bool fail_scratch(const Spool *spool, int cause, GError **error)
{
    return fail(error, ERROR_STORE, "%s: cannot keep the peers' figures in a scratch file there: %s",
                spool->folder, g_strerror(cause));
}

static bool append_to_file(Spool *spool, const GByteArray *bytes, GError **error)
{
    if (spool->file < 0) {
        g_autofree char *name = g_build_filename(spool->folder, ".profkit-XXXXXX", NULL);
        spool->file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
        if (spool->file < 0)
            return fail_scratch(spool, errno, error);
        g_unlink(name);
    }
    for (size_t done = 0; done < bytes->len;) {
        const ssize_t written = pwrite(spool->file, bytes->data + done, bytes->len - done, spool->file_size);
        if (written <= 0)
            return fail_scratch(spool, errno, error);
        done += (size_t)written;
        spool->file_size += written;
    }
    return true;
}

/* Gives the size of its rows, and sets where they start. */
static uint32_t find_kind(const Place *place, Kind kind, uint32_t *from)
{
    for (uint8_t i = 0; i < place->kind_count; i++) {
        if (place->kinds[i].kind == kind)
            return place->kinds[i].end - *from;
        *from = place->kinds[i].end;
    }
    return 0;
}

static bool read_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error)
{
    const Spool *spool = dataset->state;
    const Place *place = g_hash_table_lookup(spool->places, GINT_TO_POINTER(rank));
    g_byte_array_set_size(packed, 0);
    uint32_t from = 0;
    const uint32_t size = place ? find_kind(place, kind, &from) : 0;
    if (size == 0)
        return true;
    if (place->in_memory) {
        g_byte_array_append(packed, spool->memory->data + place->start + from, size);
        return true;
    }
    g_byte_array_set_size(packed, size);
    const ssize_t got = pread(spool->file, packed->data, size, place->start + from);
    if (got != (ssize_t)size)
        return fail_scratch(spool, got < 0 ? errno : EIO, error);
    return true;
}

static Dataset *start_empty(Dataset *dataset)
{
    dataset->peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        dataset->summaries[kind] = summary_create(kind);
    return dataset;
}

Dataset *spooled_dataset_create(Run *run, const char *folder)
{
    static const DatasetSource source = {.read_packed = read_packed, .destroy = spool_destroy};
    return start_empty(dataset_create(run, &source, spool_create(folder ? folder : g_get_tmp_dir())));
}

static Dataset *add_counter(Dataset *dataset, const Counter *counter, guint place)
{
    Dataset *added = dataset_at(dataset, 0);
    const Spool *first_spool = added->state;
    if (first_spool->has_counter)
        added = start_empty(dataset_add_counter(dataset, *counter, spool_create(first_spool->folder)));
    Spool *spool = added->state;
    spool->has_counter = true;
    added->counter = *counter;
    added->number = place;
    return added;
}

Dataset *spooled_dataset_for_counter(Dataset *dataset, const Counter *counter, guint place, GError **error)
{
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        Dataset *known = dataset_at(dataset, number);
        const Spool *spool = known->state;
        if (spool->has_counter && g_str_equal(known->counter.name, counter->name)) {
            known->number = MIN(known->number, place);
            return counter_absorb(&known->counter, counter, error) ? known : NULL;
        }
    }
    if (dataset_counter_count(dataset) == LIMIT_COUNTERS) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "a run may have %d counters at most", LIMIT_COUNTERS);
        return NULL;
    }
    return add_counter(dataset, counter, place);
}

static bool fail_rank_taken(const PeerInfo *peer, const Place *taken, GError **error)
{
    const char *first = taken->label ? taken->label : "?";
    const char *second = peer->label ? peer->label : "?";
    if (strcmp(first, second) == 0) {
        return fail(error, ERROR_INPUT,
                    "rank %d comes twice, in one or two files named %s; import one run at a time", peer->rank,
                    first);
    }
    const bool in_order = strcmp(first, second) <= 0;
    return fail(error, ERROR_INPUT,
                "%s and %s both hold rank %d; if they are from different runs, import them one run at a time",
                in_order ? first : second, in_order ? second : first, peer->rank);
}

/* With texts that last as long as the catalog. */
static PeerInfo keep_peer(Catalog *catalog, const PeerInfo *peer)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = catalog_lock(catalog);
    PeerInfo kept = *peer;
    kept.label = catalog_keep(catalog, peer->label);
    kept.host = catalog_keep(catalog, peer->host);
    kept.details = catalog_keep(catalog, peer->details);
    return kept;
}

static bool has_rows(const PackedPeer *packed, Kind kind)
{
    return packed->ends[kind] > (kind > 0 ? packed->ends[kind - 1] : 0);
}

static Place *place_create(const PackedPeer *packed, const char *label)
{
    size_t count = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        count += has_rows(packed, kind);
    Place *place = g_malloc0(sizeof(Place) + count * sizeof place->kinds[0]);
    place->label = label;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!has_rows(packed, kind))
            continue;
        place->kinds[place->kind_count].kind = kind;
        place->kinds[place->kind_count].end = packed->ends[kind];
        place->kind_count++;
    }
    return place;
}

bool spooled_dataset_add(Dataset *dataset, const PeerInfo *peer, const PackedPeer *packed, GError **error)
{
    Spool *spool = dataset->state;
    const Place *taken = g_hash_table_lookup(spool->places, GINT_TO_POINTER(peer->rank));
    if (taken)
        return fail_rank_taken(peer, taken, error);

    const PeerInfo kept = keep_peer(dataset->catalog, peer);
    g_autofree Place *place = place_create(packed, kept.label);
    place->in_memory =
        dataset->peers->len == 0 || spool->memory->len + (size_t)packed->bytes->len <= MEMORY_BYTES;
    place->start = place->in_memory ? spool->memory->len : spool->file_size;
    if (place->in_memory) {
        g_byte_array_append(spool->memory, packed->bytes->data, packed->bytes->len);
    } else if (!append_to_file(spool, packed->bytes, error)) {
        return false;
    }
    g_hash_table_insert(spool->places, GINT_TO_POINTER(peer->rank), g_steal_pointer(&place));
    g_array_append_val(dataset->peers, kept);
    return true;
}
