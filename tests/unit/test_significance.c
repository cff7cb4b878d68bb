/* The gate's statistics against values worked out elsewhere: closed forms, and SciPy 1.10. */
#include "lib/compare/significance.h"
#include "lib/compare/student.h"

#include <glib.h>
#include <math.h>

#define ASSERT_WITHIN(value, expected, fraction) \
    g_assert_cmpfloat_with_epsilon((value) / (expected), 1, fraction)

static void test_student(void)
{
    ASSERT_WITHIN(student_tail(1, 1), 0.25, 1e-9);              /* Cauchy */
    ASSERT_WITHIN(student_tail(2, 2), 0.5 - 1 / sqrt(6), 1e-9); /* 1/2 - t / (2 sqrt(2 + t^2)) */
    ASSERT_WITHIN(student_tail(0, 5), 0.5, 1e-9);
    ASSERT_WITHIN(student_tail(2.228, 10), 0.025, 1e-3);       /* any printed table */
    ASSERT_WITHIN(student_tail(6, 3.5), 0.002944476322, 1e-8); /* scipy.stats.t.sf, as are the rest */
    ASSERT_WITHIN(student_tail(-1.5, 7), 0.9113507565, 1e-8);
    ASSERT_WITHIN(student_tail(4, 900), 3.427157041e-05, 1e-8);
    ASSERT_WITHIN(student_tail(40, 4), 1.167008161e-06, 1e-8);
    ASSERT_WITHIN(student_tail(3, INFINITY), 0.001349898, 1e-6);
    ASSERT_WITHIN(student_score(0.001, 8), 4.500791, 1e-6);
}

static double p_of_counts(double base, double new)
{
    const NoiseModel counting = {.runs = {1, 1}, .sample_weight = {1, 1}};
    const double counts[] = {base, new};
    return test_change(&counting, counts, SAME_SPEED).p_value;
}

/* Given their sum, two Poisson counts are binomial: scipy.stats.binom.sf. */
static void test_counts_agree_with_the_exact_test(void)
{
    ASSERT_WITHIN(p_of_counts(40, 60), 0.02844396682, 0.02);
    ASSERT_WITHIN(p_of_counts(100, 200), 4.007437608e-09, 0.05);
    ASSERT_WITHIN(p_of_counts(3, 15), 0.003768920898, 0.15);
    ASSERT_WITHIN(p_of_counts(60, 40), p_of_counts(40, 60), 1e-9);
    g_assert_cmpfloat(p_of_counts(0, 0), ==, 0.5);

    const NoiseModel ten_runs_and_one = {.runs = {10, 1}, .sample_weight = {0.1, 1}};
    const double counts[] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 30};
    ASSERT_WITHIN(test_change(&ten_runs_and_one, counts, SAME_SPEED).p_value, 1.590028992e-06, 0.3);
}

/* Relative deviations are 0 and +-0.1 on each side, so s = 0.1 with 4 degrees of freedom, and
 * t = ln 1.5 / (0.1 sqrt(2/3)) = 4.9659. */
static void test_repeats_give_students_test(void)
{
    const NoiseModel timers = {.runs = {3, 3}};
    const double times[] = {90e9, 100e9, 110e9, 135e9, 150e9, 165e9};
    const Evidence evidence = test_change(&timers, times, SAME_SPEED);
    ASSERT_WITHIN(evidence.score, 4.9659, 1e-4);
    ASSERT_WITHIN(evidence.freedom, 4, 1e-6);
    ASSERT_WITHIN(evidence.p_value, 0.003836912911, 1e-3);

    const Speed slower_machine = {.ratio = 1.5};
    g_assert_cmpfloat_with_epsilon(test_change(&timers, times, slower_machine).score, 0, 1e-6);
}

/* ((2.3263 + 0.8416) / 1.5)^2 = 4.46. */
static void test_runs_needed(void)
{
    const double score = 1.5;
    const double level = 0.01;
    const NoiseModel one_a_side = {.runs = {1, 1}};
    const NoiseModel five_a_side = {.runs = {5, 5}};
    g_assert_cmpuint(runs_needed(&one_a_side, score, level), ==, 5);
    g_assert_cmpuint(runs_needed(&five_a_side, score, level), ==, 23);

    const Evidence evidence = {.error = 0.1, .freedom = INFINITY};
    ASSERT_WITHIN(detectable_change(evidence, level), 0.37272, 1e-3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/significance/student", test_student);
    g_test_add_func("/significance/counts", test_counts_agree_with_the_exact_test);
    g_test_add_func("/significance/repeats", test_repeats_give_students_test);
    g_test_add_func("/significance/runs-needed", test_runs_needed);
    return g_test_run();
}
