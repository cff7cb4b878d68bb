#include "lib/select/runtimes/sums.h"

/* A call's self time is what its total was. */
static Spread spread_of(const Summary *unfolded, const Row *row, Slot slot)
{
    const Tally *before = summary_tally(unfolded, row->item);
    if (before && before->sums[slot] == row->figures[slot])
        return summary_spread(unfolded, row->item, slot);
    if (before && slot == SLOT_SELF && before->sums[SLOT_TOTAL] == row->figures[slot])
        return summary_spread(unfolded, row->item, SLOT_TOTAL);
    return SPREAD_UNKNOWN;
}

Summary *summary_of_sums(const Summary *unfolded, const Rows *rows)
{
    const uint32_t peers = summary_peers(unfolded);
    Summary *summary = summary_create(summary_kind(unfolded));
    summary_restore_peers(summary, peers, summary_lowest_rank(unfolded));
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        const Tally *before = summary_tally(unfolded, row->item);
        Tally tally = before ? *before : (Tally){.peers = peers, .first_absent = NO_RANK};
        memcpy(tally.sums, row->figures, sizeof tally.sums);
        summary_restore_tally(summary, row->item, &tally);
        for (Slot slot = 0; peers > 1 && slot < MAX_SLOTS; slot++) {
            const Spread spread = spread_of(unfolded, row, slot);
            if (figure_known(row->figures[slot]))
                summary_restore_spread(summary, row->item, slot, &spread);
        }
    }
    return summary;
}
