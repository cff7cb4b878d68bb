/* The rows of one kind, chosen, ordered and cut as the selection asks. An analysis that builds its table from
 * a ranking (see ranked_table.h) gets every filter, statistic and way of treating peers and threads. */
#pragma once

#include "lib/select/further.h"
#include "lib/select/row_source.h"

#define NO_THREAD (-1)

/* A new summary of the selected peers as one. */
typedef Summary *(*PooledReader)(View *view, void *context, GError **error);

typedef struct {
    Kind kind;
    Slot slot;           /* the default order */
    RowReader reader;    /* NULL for the stored rows */
    void *context;       /* the readers'. They are also given the views of further counters */
    PooledReader pooled; /* if given, stands for the reader where no peer's own rows are needed */
    bool whole_catalog;  /* the caller needs the run's own ids, so that no excerpt will do */
    bool unfiltered;     /* keep what the filters would drop */
    bool uncut;          /* ignore --item */
    bool unordered;      /* with `uncut`: the caller orders each group's entries itself */
    bool supporting;     /* the rows only support another ranking's: ignore --sort */
    bool figures_only;   /* entries need no `base` or `all_threads` */
    bool peers_apart;    /* peers are never combined; unless under per-peer, their rows are ranked as one */
    bool of_elapsed; /* percentages are of the elapsed time, which the run must have, whatever its default */
} RankingSpec;

/* An item's self and total in one of the view's further counters. */
typedef struct {
    FurtherSum slots[SLOT_TOTAL + 1];
} FurtherFigures;

/* One item's figures in a group. Entries are ranked within their group, which is one peer under --statistics
 * per-peer, and else all that are selected. */
typedef struct {
    Id item;
    int32_t peer;     /* NO_RANK unless per peer */
    int32_t thread;   /* NO_THREAD unless split */
    uint32_t divisor; /* of the figures, which are sums over the group */
    Figure figures[MAX_SLOTS];
    /* Self and total, added over threads whatever the rule; may be unknown. */
    Figure all_threads[SLOT_TOTAL + 1];
    Figure base;               /* what a percentage is of, summed likewise */
    Figure cumulative;         /* of the ranking's measure, down to this entry */
    const Summary *over_peers; /* NULL if only a further counter has the row */
    FurtherFigures *further;   /* one for each; NULL unless ranking_has_further */
} RankingEntry;

typedef struct {
    View *view;
    Kind kind;
    const Catalog *catalog; /* of the entries' items: not always the view's. It lasts as long as the view */
    Slot slot;              /* the figure sorted by, whose minimum and maximum are shown */
    Slot measure;    /* the figure whose percentage is shown: the same, unless it is a count among times */
    bool per_peer;   /* each entry is one peer's */
    GArray *entries; /* RankingEntry */
    size_t left_out; /* how many entries --item cut */
    Figure left_out_measure; /* their sum; unknown if the measure does not add up */
    bool of_elapsed;         /* as in the spec */
    Figure whole_base;       /* the sum of the groups' bases */

    /* Private to lib/select: what `over_peers` points to, where the view does not own it. */
    Summary *folded_summary;
    GPtrArray *thread_summaries;
    GPtrArray *further_figures; /* what `further` points into */
} Ranking;

Ranking *ranking_create(View *view, const RankingSpec *spec, GError **error);
void ranking_destroy(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_destroy)

static inline RankingEntry *ranking_entry(const Ranking *ranking, guint index)
{
    return &g_array_index(ranking->entries, RankingEntry, index);
}

static inline const Item *entry_item(const Ranking *ranking, const RankingEntry *entry)
{
    return catalog_item(ranking->catalog, ranking->kind, entry->item);
}

static inline const Routine *entry_routine(const Ranking *ranking, const RankingEntry *entry)
{
    return catalog_routine(ranking->catalog, entry_item(ranking, entry)->key.routine);
}

static inline bool ranking_has_further(const Ranking *ranking)
{
    return ranking->further_figures != NULL;
}

/* Of the figure sorted by. */
static inline Spread entry_spread(const Ranking *ranking, const RankingEntry *entry)
{
    return summary_spread(entry->over_peers, entry->item, ranking->slot);
}

static inline bool ranking_measures_time(const Ranking *ranking)
{
    return kind_info(ranking->kind)->is_time[ranking->measure];
}

/* How many of the ordered entries --item keeps. */
size_t entries_within_limit(ItemLimit limit, const RankingEntry *entries, size_t count);
