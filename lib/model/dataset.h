/* A run's figures in one counter, whether fresh from an import or in a store. Parts are fetched when first
 * needed. The datasets of a run's counters share its Run and its Catalog, and live and die together. */
#pragma once

#include "lib/model/heaviest.h"
#include "lib/model/run.h"

typedef struct {
    int32_t rank;
    uint32_t threads;
    bool partial;
    const char *label; /* these three belong to the catalog, and may be NULL */
    const char *host;
    const char *details;
} PeerInfo;

/* One kind over all items and peers. */
typedef struct {
    uint32_t items; /* 0 if the run has none of the kind */
    Figure sums[MAX_SLOTS];
} KindTotal;

/* The heaviest items of a kind with a catalog of their own, so that a default report need not load the run.
 */
typedef struct {
    Catalog *catalog;
    Summary *summary;
} Excerpt;

enum { EXCERPT_ITEMS = 100 };

void excerpt_clear(Excerpt *excerpt);

typedef struct Dataset Dataset;

/* Where a dataset's parts come from. The first three are NULL if it is all in memory. */
typedef struct {
    bool (*load_kind)(Dataset *dataset, Kind kind, GError **error);
    bool (*load_peers)(Dataset *dataset, GError **error);
    bool (*load_excerpt)(Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error);
    /* Replaces the contents of `packed`, leaving it empty if the peer has no rows of the kind. */
    bool (*read_packed)(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error);
    /* In its place, for a source that works its rows out: see dataset_rows. */
    bool (*read_rows)(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error);
    void (*destroy)(void *state);
} DatasetSource;

struct Dataset {
    Run *run;
    Catalog *catalog; /* holds a kind's items, and all routines, once dataset_summary has given that kind */
    Counter counter;
    /* Among the run's counters, the primary one being 0. Until dataset_add_up, its place in the files. */
    guint number;
    GPtrArray *counters; /* the datasets of all of them; read it through dataset_at */
    KindTotal totals[KIND_COUNT];
    Summary *summaries[KIND_COUNT]; /* under the counter's thread rule; read them through dataset_summary */
    GArray *peers;                  /* those that recorded the counter; read it through dataset_peers */
    const DatasetSource *source;
    void *state; /* the source's */
};

/* The dataset of a run's first counter, which starts as time without a clock. Takes run and state. */
Dataset *dataset_create(Run *run, const DatasetSource *source, void *state);

/* That of one more counter of the same run, from the same source. Takes the state. */
Dataset *dataset_add_counter(Dataset *dataset, Counter counter, void *state);

/* Destroys that of one counter, which is not the primary one. */
void dataset_remove_counter(Dataset *dataset);

/* Frees what is one counter's own, and leaves the run, the catalog and the list of counters alone. */
void dataset_destroy_counter(Dataset *dataset);

/* Destroys the run with the datasets of all its counters, whichever of them is given. */
void dataset_destroy(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_destroy)

static inline guint dataset_counter_count(const Dataset *dataset)
{
    return dataset->counters->len;
}

static inline Dataset *dataset_at(const Dataset *dataset, guint number)
{
    return dataset->counters->pdata[number];
}

static inline Dataset *dataset_primary(const Dataset *dataset)
{
    return dataset_at(dataset, 0);
}

/* The dataset of the counter that a user means by the name; NULL if the run has none. */
Dataset *dataset_find_counter(const Dataset *dataset, const char *name);

/* The same, but NULL names the primary counter, and ERROR_NO_DATA lists those that there are. */
Dataset *dataset_choose_counter(const Dataset *dataset, const char *name, GError **error);

/* "Ir, Dr, Dw"; "" for a run of counts alone. The caller frees it. */
char *dataset_counter_names(const Dataset *dataset);

static inline bool dataset_has(const Dataset *dataset, Kind kind)
{
    return dataset->totals[kind].items > 0;
}

static inline bool dataset_knows(const Dataset *dataset, Kind kind, Slot slot)
{
    return dataset_has(dataset, kind) && figure_known(dataset->totals[kind].sums[slot]);
}

/* If not, a ranking by self time would pass over routines that matter. */
static inline bool dataset_knows_every_self(const Dataset *dataset)
{
    return dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF) && !(dataset->run->flags & RUN_SELF_INCOMPLETE);
}

/* Over all peers. Empty, not NULL, for a kind that the run lacks. */
const Summary *dataset_summary(Dataset *dataset, Kind kind, GError **error);

/* Loads every kind of every counter. */
bool dataset_load_all(Dataset *dataset, GError **error);

/* PeerInfo by rising rank; none under RUN_STATISTICS_ONLY. */
const GArray *dataset_peers(Dataset *dataset, GError **error);
bool peers_have_rank(const GArray *peers, int32_t rank);

/* Replaces the contents of `rows` with one peer's, by thread. ERROR_NO_DATA in a summary-only run. */
bool dataset_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error);

/* The same for a caller that reads one slot, which may be quicker. The other figures may be left unknown. */
bool dataset_rows_of_slot(Dataset *dataset, int32_t rank, Kind kind, Slot slot, Rows *rows, GError **error);

/* Completes a run once the summaries and peers of all its counters are in: sets the totals, the numbers of
 * peers, and the order of peers and counters. The given dataset need not turn out to be the primary one.
 * Fails unless some counter was recorded by every peer. */
bool dataset_add_up(Dataset *dataset, GError **error);

bool summary_total(const Summary *summary, KindTotal *total, GError **error);
