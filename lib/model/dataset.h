/* Everything about one run, whether fresh from an import or in a store. Parts are fetched when first needed.
 */
#pragma once

#include "lib/model/run.h"
#include "lib/model/summary.h"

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
    void (*destroy)(void *state);
} DatasetSource;

struct Dataset {
    Run *run;
    Catalog *catalog; /* holds a kind's items, and all routines, once dataset_summary has given that kind */
    KindTotal totals[KIND_COUNT];
    Summary *summaries[KIND_COUNT]; /* under the run's own thread rule; read them through dataset_summary */
    GArray *peers;                  /* read it through dataset_peers */
    const DatasetSource *source;
    void *state; /* the source's */
};

Dataset *dataset_create(Run *run, const DatasetSource *source, void *state); /* takes run and state */
void dataset_destroy(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_destroy)

static inline bool dataset_has(const Dataset *dataset, Kind kind)
{
    return dataset->totals[kind].items > 0;
}

static inline bool dataset_knows(const Dataset *dataset, Kind kind, Slot slot)
{
    return dataset_has(dataset, kind) && figure_known(dataset->totals[kind].sums[slot]);
}

/* Over all peers. Empty, not NULL, for a kind that the run lacks. */
const Summary *dataset_summary(Dataset *dataset, Kind kind, GError **error);

/* PeerInfo by rising rank. */
const GArray *dataset_peers(Dataset *dataset, GError **error);

/* Replaces the contents of `rows` with one peer's, by thread. ERROR_NO_DATA in a summary-only run. */
bool dataset_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error);

/* Whether, in a run of one peer, dataset_rows gives that kind from the summary, so that it need not be
 * packed. Line counts have no threads, and come by the million. */
static inline bool summary_stands_for_only_peer(Kind kind)
{
    return kind == KIND_LINE_COUNT;
}

/* Sets totals, run->peers and the order of the peers, once summaries and peers are complete. */
bool dataset_add_up(Dataset *dataset, GError **error);

bool summary_total(const Summary *summary, KindTotal *total, GError **error);

/* The order of every ranking: by a figure, then by calls, both falling, then by name. */
int compare_by_weight(const Catalog *catalog, Kind kind, Slot slot, Id a, const Figure *a_figures, Id b,
                      const Figure *b_figures);

/* The ids of the `count` heaviest items, in that order. */
GArray *summary_heaviest(const Summary *summary, const Catalog *catalog, Kind kind, Slot slot, guint count);
