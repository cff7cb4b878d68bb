/* A comparison under rules: what `check` and `diff` know of its noise and its machines, and their findings.
 * assess_items.h, assess_whole_run.h and budgets.h add the findings. */
#pragma once

#include "lib/compare/comparison.h"
#include "lib/compare/criteria.h"
#include "lib/compare/item_labels.h"
#include "lib/compare/machine.h"
#include "lib/compare/rules.h"

typedef struct {
    Comparison *comparison; /* these three are borrowed */
    RunSet *set;            /* the comparison's */
    const Rules *rules;
    bool same_machine; /* or the counter does not depend on the machine's speed */
    NoiseModel noise;  /* of times */

    double *whole_times;         /* by run; NULL unless all have one */
    const char *whole_statistic; /* which time that is */

    Machine *machine; /* NULL without whole times or a baseline, or for exact counts */
    Speed speed;      /* according to all steady routines */

    GArray *findings;           /* Finding */
    GStringChunk *explanations; /* theirs */
    ItemLabels *labels;         /* NULL until the findings are complete */
} Assessment;

/* ERROR_USAGE if a floor is in seconds and the runs are not. */
Assessment *assessment_create(Comparison *comparison, const Rules *rules, bool same_machine, GError **error);
void assessment_destroy(Assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_destroy)

/* The mean of a side's whole times; 0 if there are none. */
double assessment_whole_time(const Assessment *assessment, Side side);

/* What the whole times are, for people: "cpu time", "cycles". */
const char *assessment_whole_words(const Assessment *assessment);

/* Whether the machine's speed differs by enough to mention. */
bool assessment_speed_differs(const Assessment *assessment);

Settings assessment_settings(const Assessment *assessment, Kind kind, Id item);

/* False if the item, which has these settings, is ignored, filtered out, or the profiler's own. */
bool assessment_includes(const Assessment *assessment, Kind kind, Id item, const Settings *settings);

/* The floors of a measure, at a level and before any allowance for the machine. */
Criteria assessment_criteria(const Assessment *assessment, Measure measure, const Settings *settings,
                             double level);

/* Gives a time its verdict, allowing for the machine's speed. `parts` is NULL, or has the items (Id) of the
 * routines whose time it holds. */
void assessment_decide_time(const Assessment *assessment, const Criteria *criteria, const GArray *parts,
                            const double *times, Finding *finding);

/* What an item gained beyond what the machine explains. */
double assessment_gain(const Assessment *assessment, long double base, long double new);

/* Whether any finding, budgets aside, is of other than a count. */
bool assessment_compared_time(const Assessment *assessment);

/* Says how the machine's speed was allowed for and whether a test applied; JSON gets `machine`. */
void assessment_describe(const Assessment *assessment);
