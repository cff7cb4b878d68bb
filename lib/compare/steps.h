/* Where a figure changed in the course of a history: at a step, or slowly. */
#pragma once

#include "lib/compare/pace.h"
#include "lib/compare/settings.h"

/* Of finding a step in a history that has none. Nothing fails on it, so it is above that of `check`. */
#define FALSE_STEP_CHANCE 0.02

typedef struct {
    guint point;      /* the first of the new level, or of a drift */
    guint last_point; /* of a drift; else the same */
    double base;      /* these two are as measured */
    double new;
    double speed_ratio; /* how much longer the steady routines took after it; NAN if that is unknown */
} Step;

static inline bool step_is_drift(const Step *step)
{
    return step->last_point > step->point;
}

/* The percentage by which it grew beside the steady routines; not finite if that is unknown. */
double step_adjusted_change(const Step *step);

/* Whether the steady routines made most of the same step. */
bool step_is_of_machine(const Step *step);

/* "step", "drift", "appears" or "vanishes". */
const char *step_kind(const Step *step);

/* A figure over the runs of a set, and how its steps are looked for. */
typedef struct {
    const RunSet *set;
    const GArray *points; /* RunGroup: the repeats of a commit, or single runs */
    Measure measure;
    const double *values;      /* by run; NAN where unknown */
    const double *whole_times; /* by run */
    const Pace *pace;          /* may be NULL */
    const GArray *items;       /* Id: of the routines that the figure is made of; may be NULL */
    const Settings *settings;
    double absolute_floor;
    double chance;
    bool includes_machine; /* also the steps that all routines made together */
} StepSearch;

/* An array of Step, in order. */
GArray *find_steps(const StepSearch *search);

/* Whether one of the Steps is at about the same points. */
bool steps_hold_one_near(const GArray *steps, const Step *step);

/* A run that has the very figures of an earlier one of its commit is that file imported again. This gives the
 * values with NAN for such copies. The caller frees them. */
double *values_without_copies(const RunSet *set, const double *values, const double *whole_times);
