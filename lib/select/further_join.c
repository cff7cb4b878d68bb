#include "lib/select/further_join.h"

#include <string.h>

/* One half of one further column. */
typedef struct {
    Ranking *ranking; /* NULL if it has no figures of the kind */
    const GArray *peers;
    guint next_entry;
} Source;

struct FurtherJoin {
    Ranking *ranking;
    const RankingSpec *spec;
    guint count;                   /* of further columns */
    Source (*sources)[PART_COUNT]; /* by further column */
};

bool further_join_applies(const View *view, Kind kind)
{
    const bool is_code = kind == KIND_ROUTINE || kind == KIND_ARC || kind == KIND_PATH || kind == KIND_LINE ||
                         kind == KIND_ADDRESS || kind == KIND_LOOP;
    return is_code && further_count(view) > 0;
}

/* Paths, and figures in focus, must be worked out in the same way as the view's own. */
static bool has_figures(const View *own, const View *other, Kind kind)
{
    const Kind of_calls = dataset_has(own->dataset, KIND_PATH) ? KIND_PATH : KIND_ARC;
    if (kind == KIND_PATH || own->selection->focus)
        return dataset_has(other->dataset, of_calls);
    return dataset_has(other->dataset, kind);
}

static bool open_source(Source *source, View *view, const RankingSpec *own_spec, GError **error)
{
    RankingSpec spec = *own_spec;
    spec.whole_catalog = true;
    spec.unfiltered = true;
    spec.uncut = true;
    spec.unordered = true;
    spec.supporting = true;
    spec.figures_only = true;
    source->ranking = ranking_create(view, &spec, error);
    if (!source->ranking)
        return false;
    if (!source->ranking->per_peer)
        return true;
    source->peers = view_peers(view, error);
    return source->peers != NULL;
}

FurtherJoin *further_join_create(Ranking *ranking, const RankingSpec *spec, GError **error)
{
    const View *own = ranking->view;
    g_autoptr(FurtherJoin) join = g_new(FurtherJoin, 1);
    *join = (FurtherJoin){.ranking = ranking, .spec = spec, .count = further_count(own)};
    join->sources = g_malloc0_n(join->count, sizeof *join->sources);
    for (guint index = 0; index < join->count; index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            View *view = further_at(own, index)->views[part];
            if (!view || !has_figures(own, view, spec->kind))
                continue;
            if (!open_source(&join->sources[index][part], view, spec, error))
                return NULL;
        }
    }
    ranking->further_figures = g_ptr_array_new_with_free_func(g_free);
    return g_steal_pointer(&join);
}

void further_join_destroy(FurtherJoin *join)
{
    if (!join)
        return;
    for (guint index = 0; index < join->count; index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++)
            ranking_destroy(join->sources[index][part].ranking);
    }
    g_free(join->sources);
    g_free(join);
}

/* ---- One group ---- */

/* Whether a row that the view's counter recorded nothing for is 0 in that figure, and not unknown. */
static bool records_slot(const View *view, Kind kind, Slot slot)
{
    const bool is_estimated_path = kind == KIND_PATH && !dataset_has(view->dataset, KIND_PATH);
    if (is_estimated_path)
        return slot <= SLOT_TOTAL && dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF);
    return dataset_knows(view->dataset, kind, slot);
}

static bool source_covers(const Source *source, int32_t peer)
{
    return source->ranking && (peer == NO_RANK || peers_have_rank(source->peers, peer));
}

static guint hash_row(gconstpointer pointer)
{
    const RankingEntry *entry = pointer;
    return entry->item * 0x9e3779b1U + (guint)entry->thread;
}

static gboolean is_same_row(gconstpointer left, gconstpointer right)
{
    const RankingEntry *a = left, *b = right;
    return a->item == b->item && a->thread == b->thread;
}

/* The set of the ranking's entries from `first` on. It lasts until an entry is added. */
static GHashTable *index_rows(const Ranking *ranking, guint first)
{
    GHashTable *rows = g_hash_table_new(hash_row, is_same_row);
    for (guint i = first; i < ranking->entries->len; i++)
        g_hash_table_add(rows, ranking_entry(ranking, i));
    return rows;
}

static guint end_of_peer(const Source *source, int32_t peer)
{
    guint end = source->next_entry;
    while (end < source->ranking->entries->len && ranking_entry(source->ranking, end)->peer == peer)
        end++;
    return end;
}

static bool passes_filters(const FurtherJoin *join, Id item)
{
    const Ranking *ranking = join->ranking;
    return join->spec->unfiltered ||
           selection_keeps_item(ranking->view->selection, ranking->catalog, ranking->kind, item);
}

/* Counts are the same in every counter. */
static RankingEntry entry_without_cost(const Ranking *ranking, const RankingEntry *other)
{
    RankingEntry entry = {.item = other->item,
                          .peer = other->peer,
                          .thread = other->thread,
                          .divisor = ranking->per_peer ? 1 : view_divisor(ranking->view),
                          .figures = UNKNOWN_FIGURES};
    const bool same_peers = ranking->per_peer || other->divisor == entry.divisor;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!kind_info(ranking->kind)->is_time[slot]) {
            entry.figures[slot] = same_peers ? other->figures[slot] : FIGURE_UNKNOWN;
        } else if (figure_known(other->figures[slot]) && records_slot(ranking->view, ranking->kind, slot)) {
            entry.figures[slot] = 0;
        }
    }
    memcpy(entry.all_threads, entry.figures, sizeof entry.all_threads);
    return entry;
}

static void add_missing_entries(const FurtherJoin *join, guint first, int32_t peer)
{
    Ranking *ranking = join->ranking;
    g_autoptr(GHashTable) rows = index_rows(ranking, first);
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(RankingEntry));
    for (guint index = 0; index < join->count; index++) {
        const Source *source = &join->sources[index][PART_VALUE];
        if (!source->ranking)
            continue;
        const guint end = end_of_peer(source, peer);
        for (guint i = source->next_entry; i < end; i++) {
            RankingEntry *other = ranking_entry(source->ranking, i);
            if (g_hash_table_contains(rows, other) || !passes_filters(join, other->item))
                continue;
            g_hash_table_add(rows, other);
            const RankingEntry entry = entry_without_cost(ranking, other);
            g_array_append_val(missing, entry);
        }
    }
    g_array_append_vals(ranking->entries, missing->data, missing->len);
}

/* As if the source had no row for any entry. */
static void fill_absent(const FurtherJoin *join, guint first, int32_t peer, guint index, FurtherPart part)
{
    const Ranking *ranking = join->ranking;
    const Source *source = &join->sources[index][part];
    for (Slot slot = 0; slot <= SLOT_TOTAL; slot++) {
        const bool recorded =
            source_covers(source, peer) && records_slot(source->ranking->view, ranking->kind, slot);
        const bool usual_in_own = records_slot(ranking->view, ranking->kind, slot);
        for (guint i = first; i < ranking->entries->len; i++) {
            RankingEntry *entry = ranking_entry(ranking, i);
            /* As an inlined routine has no total, whatever the counter. */
            const bool row_lacks_slot = usual_in_own && !figure_known(entry->figures[slot]);
            entry->further[index].slots[slot].parts[part] = recorded && !row_lacks_slot ? 0 : FIGURE_UNKNOWN;
        }
    }
}

static void fill_present(Source *source, GHashTable *rows, int32_t peer, guint index, FurtherPart part)
{
    const guint end = end_of_peer(source, peer);
    for (guint i = source->next_entry; i < end; i++) {
        const RankingEntry *other = ranking_entry(source->ranking, i);
        RankingEntry *entry = g_hash_table_lookup(rows, other);
        if (!entry)
            continue;
        for (Slot slot = 0; slot <= SLOT_TOTAL; slot++)
            entry->further[index].slots[slot].parts[part] = other->figures[slot];
    }
    source->next_entry = end;
}

void further_join_group(FurtherJoin *join, guint first, int32_t peer)
{
    Ranking *ranking = join->ranking;
    add_missing_entries(join, first, peer);

    const size_t figure_count = (size_t)(ranking->entries->len - first) * join->count;
    FurtherFigures *figures = g_new(FurtherFigures, figure_count);
    g_ptr_array_add(ranking->further_figures, figures);
    for (guint i = first; i < ranking->entries->len; i++)
        ranking_entry(ranking, i)->further = figures + (size_t)(i - first) * join->count;

    g_autoptr(GHashTable) rows = index_rows(ranking, first);
    for (guint index = 0; index < join->count; index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            Source *source = &join->sources[index][part];
            fill_absent(join, first, peer, index, part);
            if (source->ranking)
                fill_present(source, rows, peer, index, part);
        }
    }
}
