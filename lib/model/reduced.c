#include "lib/model/reduced.h"

#include <math.h>
#include <string.h>

/* The given rows that an item was worked out from. */
typedef struct {
    const ReducedRow *latest;
    guint count;
    uint32_t most_ranks;
} Origin;

ReducedRow reduced_row(Kind kind, Id item, uint32_t ranks)
{
    ReducedRow row = {.kind = kind, .item = item, .ranks = ranks};
    for (guint slot = 0; slot < REDUCED_SLOTS; slot++) {
        row.sums[slot] = FIGURE_UNKNOWN;
        row.spreads[slot] = SPREAD_UNKNOWN;
    }
    return row;
}

void spread_set_variance(Spread *spread, Figure sum, uint32_t ranks, double variance)
{
    if (!figure_known(sum) || !(variance >= 0) || variance * ranks > 0x1p120)
        return;
    const WideFigure if_all_were_equal = ((WideFigure)sum * (WideFigure)sum + ranks - 1) / ranks;
    const WideFigure squares = if_all_were_equal + (WideFigure)(variance * ranks);
    /* No figures with that sum have more, but a rounded variance may. */
    spread->squares = MIN(squares, (WideFigure)sum * (WideFigure)sum);
}

void peer_add_reduced(Peer *peer, const ReducedRow *row)
{
    memcpy(rows_add(&peer->rows[row->kind], row->item, 0), row->sums, sizeof row->sums);
    if (!peer->reduced)
        peer->reduced = g_array_new(FALSE, FALSE, sizeof(ReducedRow));
    g_array_append_vals(peer->reduced, row, 1);
}

/* The item of that kind to which a given row adds; NO_ID if there is none. */
static Id item_derived_from(Catalog *catalog, const ReducedRow *row, Kind kind)
{
    if (row->kind == kind)
        return row->item;
    if (row->kind != KIND_PATH)
        return NO_ID;
    const ItemKey *path = &catalog_item(catalog, KIND_PATH, row->item)->key;
    if (kind == KIND_ROUTINE)
        return catalog_find_item(catalog, kind, (ItemKey){.routine = path->routine});
    if (kind != KIND_ARC || !path->parent)
        return NO_ID;
    const Id caller = catalog_item(catalog, KIND_PATH, path->parent)->key.routine;
    return catalog_find_item(catalog, kind, (ItemKey){.parent = caller, .routine = path->routine});
}

/* By item. */
static Origin *find_origins(const Peer *peer, Kind kind)
{
    Origin *origins = g_new0(Origin, (size_t)catalog_last_item(peer->catalog, kind) + 1);
    for (guint i = 0; peer->reduced && i < peer->reduced->len; i++) {
        const ReducedRow *row = &g_array_index(peer->reduced, ReducedRow, i);
        Origin *origin = &origins[item_derived_from(peer->catalog, row, kind)];
        origin->latest = row;
        origin->count++;
        origin->most_ranks = MAX(origin->most_ranks, row->ranks);
    }
    return origins;
}

static bool states(const ReducedRow *row, Slot slot, Figure sum)
{
    return row->sums[slot] == sum && figure_known(row->spreads[slot].max);
}

static Spread spread_from(const Origin *origin, Slot slot, Figure sum)
{
    if (origin->count != 1 || slot > SLOT_CALLS)
        return SPREAD_UNKNOWN;
    const ReducedRow *row = origin->latest;
    if (states(row, slot, sum))
        return row->spreads[slot];
    /* Where nothing is called, self and total are one figure. */
    const Slot twin = slot == SLOT_SELF ? SLOT_TOTAL : SLOT_SELF;
    if (slot != SLOT_CALLS && states(row, twin, sum))
        return row->spreads[twin];
    return SPREAD_UNKNOWN;
}

Summary *summary_of_reduced(const Peer *peer, Kind kind, uint32_t ranks)
{
    Summary *summary = summary_create(kind);
    summary_restore_peers(summary, ranks, NO_RANK);
    g_autofree Origin *origins = find_origins(peer, kind);
    for (size_t i = 0; i < peer->rows[kind].count; i++) {
        const Row *row = &peer->rows[kind].rows[i];
        const Origin *origin = &origins[row->item];
        Tally tally = {.peers = origin->count > 0 ? MIN(origin->most_ranks, ranks) : ranks,
                       .first_absent = NO_RANK};
        memcpy(tally.sums, row->figures, sizeof tally.sums);
        summary_restore_tally(summary, row->item, &tally);
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            /* A sum of 0 leaves no doubt. */
            if (row->figures[slot] <= 0)
                continue;
            const Spread spread = spread_from(origin, slot, row->figures[slot]);
            summary_restore_spread(summary, row->item, slot, &spread);
        }
    }
    return summary;
}
