/* Judging each figure of a comparison: a change counts if it passes two floors and a test. */
#pragma once

#include "lib/compare/comparison.h"
#include "lib/compare/machine.h"
#include "lib/compare/rules.h"

/* The chance that a comparison of identical code finds any regression: half of the 1% that is promised, since
 * real noise has longer tails than the model. It is shared out by time to the power 1.5, so that a thousand
 * trifling routines do not blunt the test of those that matter. */
#define FALSE_ALARM_CHANCE 0.005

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

extern const char *const verdict_names[VERDICT_COUNT];

/* Why a finding is inconclusive. */
typedef enum {
    DOUBT_NONE,
    DOUBT_NOISE,       /* more runs would settle it */
    DOUBT_FEW_SAMPLES, /* not even a tripling would show */
    DOUBT_NO_WITNESS,  /* too little else ran to tell the machine's speed */
    DOUBT_ALL_SLOWER,  /* the whole run is slower, but no part more than the others */
    DOUBT_REST_FASTER, /* it stayed as it was while the rest got faster */
    DOUBT_NO_TIME,     /* neither side has any */
    DOUBT_PARTIAL,     /* a run was ended early */
    DOUBT_LOSSY_CALLS,
} Doubt;

typedef struct {
    long double base; /* means over a side's runs, in nanoseconds, counts, or slowest peer over average */
    long double new;
    double adjusted; /* the relative change less the machine's; NAN where no allowance is made */
    double p_value;  /* NAN where there is no test */
    double limit;    /* the relative floor; of a budget, nothing: its limit is `base` */
    double gone,
        come; /* of a newcomer that answers for all: the time of the routines that went, and that came */
    Id item;  /* NO_ID for the whole run */
    unsigned runs_needed;
    Kind kind;
    Measure measure;
    Verdict verdict;
    Doubt doubt;
    bool budget;
    bool appeared; /* the base lacks the item */
} Finding;

typedef struct {
    Comparison *comparison; /* these two are borrowed */
    const Rules *rules;
    bool same_machine;
    GArray *findings; /* Finding */
    Design design;    /* of times */
    Speed speed;      /* according to all steady routines */
    double *whole;    /* each run's time; NULL if they have none */
    const char *whole_statistic;
    Id heaviest;                   /* of the routines whose time was tested, or NO_ID */
    double detectable;             /* the relative slowdown that would show in it */
    unsigned runs_to_see_doubling; /* a side */
    Machine *machine;              /* private, as are the rest */
    guint *witnesses;
    double *values;
} Judge;

Judge *judge_create(Comparison *comparison, const Rules *rules, bool same_machine, GError **error);
void judge_destroy(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_destroy)

static inline Finding *judge_finding(const Judge *judge, guint index)
{
    return &g_array_index(judge->findings, Finding, index);
}

static inline bool measure_is_time(Measure measure)
{
    return measure == MEASURE_SELF || measure == MEASURE_TOTAL || measure == MEASURE_RUN;
}

/* The figure of a kind that a measure reads. A loop's total stands for its self time. */
Slot measure_slot(Measure measure, Kind kind);

/* Whether the runs have what it takes; else ERROR_NO_DATA says so. */
bool measure_available(const Comparison *comparison, Measure measure, Kind kind, GError **error);

/* The item's settings. False if it is filtered out, ignored, or the profiler's own. */
bool judge_settings(const Judge *judge, Kind kind, Id item, Settings *settings);

/* Adds a finding for each item whose rules ask for the measure. `chance` is their part of the false alarms.
 */
bool judge_items(Judge *judge, Kind kind, Measure measure, double chance, GError **error);
void judge_whole_run(Judge *judge, double chance);

/* By verdict if asked, then by measure, and then the largest change first. */
void judge_sort(Judge *judge, bool by_verdict);
