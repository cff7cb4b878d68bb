#include "lib/compare/explain_peers.h"

#include "lib/util/ranges.h"

#define PEER_WORTH_NAMING 0.4 /* of the growth on the worst peer */

struct PeerGrowth {
    const Assessment *assessment;
    guint findings;
    const GArray *peers; /* PeerInfo; NULL if they were not read */
    double *amounts;     /* for each finding in turn, one for each peer */
};

static double *amounts_of(const PeerGrowth *growth, guint finding_index)
{
    return growth->amounts + (size_t)finding_index * growth->peers->len;
}

static int32_t rank_at(const PeerGrowth *growth, guint peer_index)
{
    return g_array_index(growth->peers, PeerInfo, peer_index).rank;
}

static View *newest_view(const Comparison *comparison, Side side)
{
    return run_set_at(comparison->set, comparison_newest(comparison, side))->view;
}

static bool peers_can_be_paired(const Comparison *comparison)
{
    const View *base = newest_view(comparison, SIDE_BASE);
    const View *new = newest_view(comparison, SIDE_NEW);
    if (comparison->set->selection->focus)
        return false;
    if ((base->run->flags | new->run->flags) & RUN_SUMMARY_ONLY)
        return false;
    return new->peers > 1 && base->run->peers == new->run->peers &&
           base->counter->peers == new->counter->peers;
}

/* The growth is the new figure less the base's, which for a time is scaled to the new machine. */
static double factor_of_side(const Assessment *assessment, Measure measure, Side side)
{
    if (!measure_is_time(measure))
        return side == SIDE_NEW ? 1 : -1;
    const RunSet *set = assessment->set;
    const LabelledRun *newest = run_set_at(set, comparison_newest(assessment->comparison, side));
    const double scale = (double)run_set_scale_factor(set, newest);
    return side == SIDE_NEW ? scale : -assessment->speed.ratio * scale;
}

static bool add_peer(PeerGrowth *growth, guint peer_index, Side side, GError **error)
{
    const Assessment *assessment = growth->assessment;
    const Comparison *comparison = assessment->comparison;
    const Kind kind = run_set_routine_kind(assessment->set);
    const int32_t rank = rank_at(growth, peer_index);
    View *view = newest_view(comparison, side);
    if (!view_selects(view, rank))
        return true;
    g_auto(Rows) rows = {0};
    if (!view_rows(view, rank, kind, &rows, error))
        return false;
    g_autofree const Row **by_item = g_new0(const Row *, (size_t)catalog_last_item(view->catalog, kind) + 1);
    for (size_t i = 0; i < rows.count; i++)
        by_item[rows.rows[i].item] = &rows.rows[i];

    for (guint i = 0; i < growth->findings; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        if (!finding_is_regressed_routine(finding))
            continue;
        const Observation *seen =
            alignment_at(comparison->alignments[kind], finding->item, comparison_newest(comparison, side));
        const Row *row = by_item[seen->own_item];
        if (!row)
            continue;
        const Figure figure = figure_or_zero(row->figures[measure_slot(finding->measure, kind)]);
        amounts_of(growth, i)[peer_index] +=
            factor_of_side(assessment, finding->measure, side) * (double)figure;
    }
    return true;
}

static bool any_regressed_routine(const GArray *findings, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (finding_is_regressed_routine(findings_at(findings, i)))
            return true;
    }
    return false;
}

PeerGrowth *peer_growth_create(const Assessment *assessment, guint count, GError **error)
{
    g_autoptr(PeerGrowth) growth = g_new(PeerGrowth, 1);
    *growth = (PeerGrowth){.assessment = assessment, .findings = count};
    if (!any_regressed_routine(assessment->findings, count) || !peers_can_be_paired(assessment->comparison))
        return g_steal_pointer(&growth);

    growth->peers = dataset_peers(newest_view(assessment->comparison, SIDE_NEW)->dataset, error);
    if (!growth->peers)
        return NULL;
    const size_t amounts = (size_t)count * growth->peers->len;
    growth->amounts = g_new0(double, amounts);
    for (guint peer_index = 0; peer_index < growth->peers->len; peer_index++) {
        for (Side side = 0; side < SIDE_COUNT; side++) {
            if (!add_peer(growth, peer_index, side, error))
                return NULL;
        }
    }
    return g_steal_pointer(&growth);
}

void peer_growth_destroy(PeerGrowth *growth)
{
    if (!growth)
        return;
    g_free(growth->amounts);
    g_free(growth);
}

static void append_grown_peers(const PeerGrowth *growth, const double *amounts, Measure measure,
                               GString *text)
{
    guint worst = 0;
    for (guint i = 1; i < growth->peers->len; i++) {
        if (amounts[i] > amounts[worst])
            worst = i;
    }
    if (amounts[worst] <= 0)
        return;
    RangeList grown = {0};
    for (guint i = 0; i < growth->peers->len; i++) {
        if (amounts[i] > amounts[worst] * PEER_WORTH_NAMING)
            range_list_add(&grown, rank_at(growth, i), rank_at(growth, i));
    }

    const RunSet *set = growth->assessment->set;
    const uint32_t all = run_set_newest(set)->peers;
    const Words most = measure_words(set, measure, amounts[worst]);
    g_autofree char *ranks = range_list_words(&grown);
    if (grown.count == all) {
        g_string_append_printf(text, " On all %u peers.", all);
    } else if (grown.count == 1) {
        g_string_append_printf(text, " On peer %s of %u (+%s).", ranks, all, most.text);
    } else {
        g_string_append_printf(text, " On peers %s of %u, most on %d (+%s).", ranks, all,
                               rank_at(growth, worst), most.text);
    }
}

void explain_peers(const PeerGrowth *growth, guint finding_index, GString *text)
{
    const Finding *finding = findings_at(growth->assessment->findings, finding_index);
    if (!growth->peers || finding->measure == MEASURE_IMBALANCE || finding_has_partners(finding))
        return;
    append_grown_peers(growth, amounts_of(growth, finding_index), finding->measure, text);
}
