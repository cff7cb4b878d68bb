/* A comparison under rules: what `check` and `diff` know of its noise and its machines, and their findings.
 * assess_items.h, assess_whole_run.h and budgets.h add the findings. */
#pragma once

#include "lib/compare/comparison.h"
#include "lib/compare/criteria.h"
#include "lib/compare/machine.h"
#include "lib/compare/rules.h"

/* How small a slowdown the runs could show, told from the heaviest routine whose time was tested. */
typedef struct {
    Id routine;                    /* its item; NO_ID if no time was tested */
    double detectable_change;      /* as a fraction */
    unsigned runs_to_see_doubling; /* a side */
} Sensitivity;

/* Whether even a tripling of the routine might not show. */
static inline bool sensitivity_is_too_low(const Sensitivity *sensitivity)
{
    const double tripling = 2.0;
    return sensitivity->detectable_change > tripling;
}

typedef struct {
    Comparison *comparison; /* these three are borrowed */
    RunSet *set;            /* the comparison's */
    const Rules *rules;
    bool same_machine; /* or the counter does not depend on the machine's speed */
    NoiseModel noise;  /* of times */

    double *whole_times;         /* by run; NULL unless all have one */
    const char *whole_statistic; /* which time that is */

    Machine *machine;        /* NULL without whole times or a baseline, or for exact counts; as is the next */
    ReferenceId *references; /* the machine's, by a routine's item */
    Speed speed;             /* according to all steady routines */

    GArray *findings; /* Finding */
    Sensitivity sensitivity;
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

/* The criteria for a time, before any allowance for the machine. */
Criteria assessment_criteria(const Assessment *assessment, const Settings *settings, double level);

/* Gives a time its verdict, allowing for the machine's speed according to all references but `own`. Puts that
 * speed into the criteria, and levels `times`. */
Evidence assessment_decide_time(const Assessment *assessment, Criteria *criteria, ReferenceId own,
                                double *times, Finding *finding);

/* Says how the machine's speed was allowed for and whether a test applied; JSON gets `machine`. */
void assessment_describe(const Assessment *assessment);
