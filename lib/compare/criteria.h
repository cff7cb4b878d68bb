/* The verdict on one figure: a change counts if it passes two floors and a test of significance. */
#pragma once

#include "lib/compare/finding.h"
#include "lib/compare/significance.h"

typedef struct {
    NoiseModel noise;
    Speed speed;
    double relative_floor;
    double absolute_floor;
    double level;        /* the figure's part of the chance of a false alarm */
    bool is_of_refactor; /* so it may raise a false alarm more often, lest a slowdown hide behind it */
} Criteria;

/* Whether `to` exceeds `from` by more than both floors. */
bool criteria_pass_floors(const Criteria *criteria, long double from, long double to);

/* Regression, improvement or unchanged, with no test. */
Verdict criteria_verdict_by_floors(const Criteria *criteria, long double base, long double new);

/* The same for the means of a value in each run, the base's being scaled by the speed. */
Verdict criteria_verdict_on_means(const Criteria *criteria, const double *values);

/* Sets the finding's verdict from a value for each run, with its evidence and any doubt. If the noise is not
 * known, only the floors apply. */
void criteria_decide(const Criteria *criteria, const double *values, Finding *finding);

/* The same, for values that are tested even with one run a side, their drift being all their noise. */
void criteria_decide_by_test(const Criteria *criteria, const double *values, Finding *finding);

/* Calls the finding, which has its evidence, inconclusive until there are more runs. */
void criteria_ask_for_runs(const Criteria *criteria, Doubt doubt, Finding *finding);
