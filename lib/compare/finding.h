/* A finding: one figure of a comparison, with its verdict. */
#pragma once

#include "lib/compare/measure.h"

/* Worst first. */
typedef enum {
    VERDICT_REGRESSION,
    VERDICT_INCONCLUSIVE,
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_IMPROVEMENT,
    VERDICT_UNCHANGED,
    VERDICT_COUNT
} Verdict;

const char *verdict_name(Verdict verdict);

/* Whether it keeps a check from a clean pass. */
static inline bool verdict_is_alarm(Verdict verdict)
{
    return verdict == VERDICT_REGRESSION || verdict == VERDICT_INCONCLUSIVE;
}

/* Why a finding is inconclusive. */
typedef enum {
    DOUBT_NONE,
    DOUBT_NOISE,         /* more runs would settle it */
    DOUBT_FEW_SAMPLES,   /* not even a tripling would show */
    DOUBT_UNKNOWN_SPEED, /* too little else ran to tell the machine's speed */
    DOUBT_ALL_SLOWER,    /* the whole run is slower, but no part more than the others */
    DOUBT_REST_FASTER,   /* it stayed as it was while the rest got faster */
    DOUBT_NO_TIME,       /* neither side has any */
    DOUBT_PARTIAL,       /* a run was ended early */
    DOUBT_LOSSY_CALLS,   /* a threaded -pg program loses calls at random */
} Doubt;

typedef struct {
    Measure measure;
    Kind kind;
    Id item; /* NO_ID for the whole run */

    /* Means over a side's runs: nanoseconds, counts, a percentage, or the slowest peer over the average. */
    long double base; /* of a budget, its limit */
    long double new;
    bool is_budget;
    bool appeared; /* the base lacks the item */

    Verdict verdict;
    Doubt doubt;
    unsigned runs_needed;   /* a side, to settle the doubt; 0 if more runs would not */
    double adjusted_change; /* as a fraction, less the machine's; NAN where no allowance is made */
    double p_value;         /* NAN where there is no test */
    double relative_floor;  /* NAN where none applied */

    /* Only in a new routine that stands for all new ones: their time, and that of the routines that are gone.
     */
    double time_of_new;
    double time_of_gone;
} Finding;

/* Unchanged, and untested. */
Finding finding_for_item(Measure measure, Kind kind, Id item, long double base, long double new);
Finding finding_for_whole_run(long double base, long double new);

void finding_set_inconclusive(Finding *finding, Doubt doubt, unsigned runs_needed);

/* False only if the figure is exactly as it was. */
bool finding_has_changed(const Finding *finding);

/* Whether it is a routine or loop that got worse than in the base, so that a cause can be looked for. */
bool finding_is_regressed_routine(const Finding *finding);

static inline long double finding_difference(const Finding *finding)
{
    return finding->new - finding->base;
}

static inline double finding_percent_change(const Finding *finding)
{
    return percent_change(finding->base, finding->new);
}

/* ---- Arrays of Finding ---- */

static inline Finding *findings_at(const GArray *findings, guint index)
{
    return &g_array_index(findings, Finding, index);
}

typedef enum {
    ORDER_BY_CHANGE, /* budgets last, then by measure, then the largest change first */
    ORDER_BY_VERDICT /* the worst first, and then the same */
} FindingOrder;

void findings_sort(GArray *findings, const Catalog *catalog, FindingOrder order);

guint findings_count_verdict(const GArray *findings, Verdict verdict);

/* Removes all but those that `keeps` is true of, and leaves them in order. */
void findings_filter(GArray *findings, bool (*keeps)(const Finding *finding));

/* How many of the first findings --item keeps. */
guint findings_within_limit(const GArray *findings, ItemLimit limit);
