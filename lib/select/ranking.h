/* The rows of one kind, chosen, ordered and cut as the selection asks. An analysis that builds its table from
 * a ranking gets every filter, statistic and way of treating peers and threads. */
#pragma once

#include "lib/select/view.h"

#define NO_THREAD (-1)

typedef struct {
    Kind kind;
    Slot slot;        /* the default order */
    RowSource source; /* NULL: the stored rows */
    void *context;
    const Summary *pooled; /* if given, stands for the source where no peer's own rows are needed */
    bool whole_catalog;    /* the caller needs the run's own ids, so that no excerpt will do */
    bool unfiltered;       /* the source has applied the filters already */
    bool uncut;            /* ignore --item */
    bool unordered;        /* with `uncut`: the caller orders each group's entries itself */
    bool supporting;       /* the rows only support another ranking's: ignore --sort */
    bool peers_apart;      /* peers are never combined; unless under per-peer, their rows are ranked as one */
} RankingSpec;

/* Entries are ranked within a group: one peer under --statistics per-peer, else all that are selected. */
typedef struct {
    Id item;
    int32_t peer;     /* NO_RANK unless per peer */
    int32_t thread;   /* NO_THREAD unless split */
    uint32_t divisor; /* of the figures, which are sums over the group */
    Figure figures[MAX_SLOTS];
    Figure all_threads[SLOT_TOTAL +
                       1]; /* self and total, added over threads whatever the rule; may be unknown */
    Figure base;           /* what a percentage is of, summed likewise */
    Figure cumulative;     /* of the ranking's measure, down to this entry */
    const Summary *over_peers;
} RankingEntry;

typedef struct {
    View *view;
    Kind kind;
    const Catalog *catalog; /* of the entries' items: not always the view's. It lasts as long as the view */
    Slot slot;              /* the figure sorted by, whose minimum and maximum are shown */
    Slot measure;    /* the figure whose percentage is shown: the same, unless it is a count among times */
    bool per_peer;   /* each entry is one peer's */
    GArray *entries; /* RankingEntry */
    size_t left_out;
    Figure left_out_measure;
    Figure whole_base;
    GPtrArray *summaries; /* private */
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

static inline Cell entry_cell(const RankingEntry *entry, Slot slot)
{
    return figure_cell(entry->figures[slot], entry->divisor);
}

/* Counts always add over threads, so a time per count needs the times added likewise. */
static inline Cell entry_time_per(const RankingEntry *entry, Slot time, Slot count)
{
    return ratio_cell(entry->all_threads[time], entry->figures[count], 1);
}

static inline Cell entry_percent(const Ranking *ranking, const RankingEntry *entry)
{
    return ratio_cell(entry->figures[ranking->measure], entry->base, 100);
}

/* How many of the ordered entries --item keeps. */
size_t entries_within_limit(ItemLimit limit, const RankingEntry *entries, size_t count);

/* The figure that --sort names for this kind, or `otherwise`. */
Slot sort_slot(const View *view, Kind kind, Slot otherwise);

/* ---- Tables from rankings (ranked_table.c) ---- */

/* Whether rows get a minimum and maximum over peers, which leaves less room for other columns. */
bool ranking_has_spread(const Ranking *ranking);

/* A new table in the view's document, with `peer` and `thread` columns where rows are split that way. Add the
 * analysis's own columns, with ranking_add_spread_columns among them; then for each entry ranking_start_row,
 * and its cells in the same order; then ranking_finish_table. */
Table *ranking_start_table(const Ranking *ranking, const char *key, const char *title);
void ranking_add_spread_columns(const Ranking *ranking, Table *table);
void ranking_start_row(const Ranking *ranking, Table *table, guint index, unsigned style);
void ranking_put_spread(const Ranking *ranking, Table *table, const RankingEntry *entry);

/* The names that several of the routines shown go by. */
GHashTable *ranking_namesakes(const Ranking *ranking);

/* An entry's routine as people see it: told from its namesakes, and marked if overhead or approximate. */
const char *entry_label(const Ranking *ranking, Table *table, const RankingEntry *entry,
                        GHashTable *namesakes);

/* Says what was left out. `noun` is what a row is: "routine", "line". */
void ranking_finish_table(const Ranking *ranking, Table *table, const char *noun);
