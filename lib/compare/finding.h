/* A finding: one figure of a comparison, with its verdict. */
#pragma once

#include "lib/compare/measure.h"
#include "lib/compare/significance.h"

/* Worst first. */
typedef enum {
    VERDICT_REGRESSION,
    VERDICT_INCONCLUSIVE,
    VERDICT_MOVED, /* what it gained another routine lost, or the reverse */
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_UNKNOWN, /* one side has the item, but did not record the figure */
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
    DOUBT_UNEXPLAINED,   /* a large gain that no loss explains, though the run is hardly longer */
    DOUBT_RUN_IS_FLAT,   /* more instructions in a routine, but not in the whole run */
    DOUBT_PEERS,         /* the runs differ in their number */
    DOUBT_NO_TIME,       /* neither side has any */
    DOUBT_PARTIAL,       /* a run was ended early */
    DOUBT_LOSSY_CALLS,   /* a threaded -pg program loses calls at random */
} Doubt;

enum { PARTNERS_NAMED = 3 };

/* The routines that one gained from, or lost to. */
typedef struct {
    Id items[PARTNERS_NAMED]; /* the chief ones, and then NO_ID */
    bool has_more;
    bool is_rename;   /* the first is its name on the other side */
    long double base; /* these two are of one that gained, together with its partners */
    long double new;
} Partners;

typedef struct {
    Measure measure;
    Kind kind;
    Id item; /* NO_ID for the whole run */

    /* Means over a side's runs: nanoseconds, counts, a percentage, or the slowest peer over the average. NAN
     * if the side did not record the figure. */
    long double base; /* of a budget, its limit */
    long double new;
    bool is_budget;
    bool appeared;    /* the base lacks the item */
    bool vanished;    /* the new side does */
    bool is_trifling; /* it came or went with too little time to have a verdict otherwise */
    bool is_waiting;  /* so it is judged only as part of the whole run */

    Verdict verdict;
    Doubt doubt;
    unsigned runs_needed;   /* a side, to settle the doubt; 0 if more runs would not */
    double adjusted_change; /* as a fraction, less the machine's; NAN where no allowance is made */
    double relative_floor;  /* NAN where none applied */
    Evidence evidence;      /* its p-value is NAN where there is no test */
    double level;           /* of that test */
    Partners partners;
    const char *explanation; /* may be NULL; the assessment keeps it */
} Finding;

/* Unchanged, and untested. */
Finding finding_for_item(Measure measure, Kind kind, Id item, long double base, long double new);
Finding finding_for_whole_run(long double base, long double new);

void finding_set_inconclusive(Finding *finding, Doubt doubt, unsigned runs_needed);

/* False only if the figure is exactly as it was. */
bool finding_has_changed(const Finding *finding);

/* Whether it is a routine or loop that got worse than in the base, so that a cause can be looked for. */
bool finding_is_regressed_routine(const Finding *finding);

static inline bool finding_has_partners(const Finding *finding)
{
    return finding->partners.items[0] != NO_ID;
}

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

/* NULL if it was not compared. */
Finding *findings_find_whole_run(const GArray *findings);

/* A new array of those that `keeps` is true of, in order. */
GArray *findings_filter(const GArray *findings, bool (*keeps)(const Finding *finding));

/* How many of the first findings --item keeps. */
guint findings_within_limit(const GArray *findings, ItemLimit limit);
