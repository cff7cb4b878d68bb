#include "lib/compare/finding.h"

#include <math.h>

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_REGRESSION] = "regression",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_MOVED] = "moved",
        [VERDICT_NEW] = "new",
        [VERDICT_GONE] = "gone",
        [VERDICT_UNKNOWN] = "unknown",
        [VERDICT_IMPROVEMENT] = "improvement",
        [VERDICT_UNCHANGED] = "unchanged",
    };
    return names[verdict];
}

Finding finding_for_item(Measure measure, Kind kind, Id item, long double base, long double new)
{
    return (Finding){.measure = measure,
                     .kind = kind,
                     .item = item,
                     .base = base,
                     .new = new,
                     .verdict = VERDICT_UNCHANGED,
                     .adjusted_change = NAN,
                     .evidence = {.p_value = NAN},
                     .relative_floor = NAN};
}

Finding finding_for_whole_run(long double base, long double new)
{
    return finding_for_item(MEASURE_RUN, KIND_ROUTINE, NO_ID, base, new);
}

void finding_set_inconclusive(Finding *finding, Doubt doubt, unsigned runs_needed)
{
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->doubt = doubt;
    finding->runs_needed = runs_needed;
}

bool finding_has_changed(const Finding *finding)
{
    return finding->new != finding->base || finding->verdict != VERDICT_UNCHANGED;
}

bool finding_is_regressed_routine(const Finding *finding)
{
    const bool is_routine = finding->item && (finding->kind == KIND_ROUTINE || finding->kind == KIND_LOOP);
    return is_routine && finding->verdict == VERDICT_REGRESSION && !finding->is_budget;
}

/* 0 if it is unknown. */
static long double size_of_change(const Finding *finding)
{
    return finding->verdict == VERDICT_UNKNOWN ? 0 : fabsl(finding_difference(finding));
}

static int compare_by_change(gconstpointer left, gconstpointer right, gpointer catalog)
{
    const Finding *a = left;
    const Finding *b = right;
    if (a->is_budget != b->is_budget)
        return COMPARE(a->is_budget, b->is_budget);
    if (a->measure != b->measure)
        return COMPARE(a->measure, b->measure);
    const long double a_change = size_of_change(a);
    const long double b_change = size_of_change(b);
    if (a_change != b_change)
        return COMPARE(b_change, a_change);
    const long double a_new = fmaxl(0, a->new);
    const long double b_new = fmaxl(0, b->new);
    if (a_new != b_new)
        return COMPARE(b_new, a_new);
    return catalog_compare_items(catalog, a->kind, a->item, b->item);
}

static int compare_by_verdict(gconstpointer left, gconstpointer right, gpointer catalog)
{
    const Finding *a = left;
    const Finding *b = right;
    if (a->verdict != b->verdict)
        return COMPARE(a->verdict, b->verdict);
    return compare_by_change(a, b, catalog);
}

void findings_sort(GArray *findings, const Catalog *catalog, FindingOrder order)
{
    const GCompareDataFunc compare = order == ORDER_BY_VERDICT ? compare_by_verdict : compare_by_change;
    g_array_sort_with_data(findings, compare, (gpointer)catalog);
}

guint findings_count_verdict(const GArray *findings, Verdict verdict)
{
    guint count = 0;
    for (guint i = 0; i < findings->len; i++) {
        if (findings_at(findings, i)->verdict == verdict)
            count++;
    }
    return count;
}

Finding *findings_find_whole_run(const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings_at(findings, i);
        if (finding->measure == MEASURE_RUN && !finding->is_budget)
            return finding;
    }
    return NULL;
}

GArray *findings_filter(const GArray *findings, bool (*keeps)(const Finding *finding))
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Finding));
    for (guint i = 0; i < findings->len; i++) {
        if (keeps(findings_at(findings, i)))
            g_array_append_vals(kept, findings_at(findings, i), 1);
    }
    return kept;
}

/* How many of the first findings hold the percentage of all change. */
static guint count_covering(const GArray *findings, double percent)
{
    long double whole = 0;
    for (guint i = 0; i < findings->len; i++)
        whole += size_of_change(findings_at(findings, i));
    long double covered = 0;
    guint count = 0;
    while (count < findings->len && covered * 100 < whole * percent) {
        covered += size_of_change(findings_at(findings, count));
        count++;
    }
    return count;
}

guint findings_within_limit(const GArray *findings, ItemLimit limit)
{
    switch (limit.rule) {
    case ITEMS_FIRST:
        return (guint)fmin(findings->len, limit.amount);
    case ITEMS_PERCENT_OF_ROWS:
        return (guint)fmin(findings->len, ceil(findings->len * limit.amount / 100));
    case ITEMS_PERCENT_OF_TIME:
        return count_covering(findings, limit.amount);
    case ITEMS_ALL:
        break;
    }
    return findings->len;
}
