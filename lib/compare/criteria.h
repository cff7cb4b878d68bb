/* The verdict on one figure: a change counts if it passes two floors and a test of significance. */
#pragma once

#include "lib/compare/finding.h"
#include "lib/compare/significance.h"

/* The level of a test that makes no allowance for the other figures that are tested. */
#define SINGLE_TEST_LEVEL 0.05

typedef struct {
    NoiseModel noise;
    Speed speed;
    double relative_floor;
    double absolute_floor;
    double level; /* the figure's part of the chance of a false alarm */
} Criteria;

/* Whether `to` exceeds `from` by more than both floors. */
bool criteria_pass_floors(const Criteria *criteria, long double from, long double to);

/* Regression, improvement or unchanged, with no test. */
Verdict criteria_verdict_by_floors(const Criteria *criteria, long double base, long double new);

/* Sets the finding's verdict from a value for each run, with its p-value and any doubt. If the noise is not
 * known, only the floors apply. */
Evidence criteria_decide(const Criteria *criteria, const double *values, Finding *finding);

/* The same, for values that are tested even with one run a side, their drift being all their noise. */
Evidence criteria_decide_by_test(const Criteria *criteria, const double *values, Finding *finding);

/* The verdict at another level on the values as they are, whatever the machine did. */
Verdict criteria_unadjusted_verdict(const Criteria *criteria, const double *values, double level);
