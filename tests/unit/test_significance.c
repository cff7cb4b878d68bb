/* The gate's statistics against values worked out elsewhere: closed forms, and SciPy 1.10. */
#include "lib/compare/history.h"

#include "tests/unit/chance.h"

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
    return weigh_change(&(Design){{1, 1}, {1, 1}}, (double[]){base, new}, SAME_SPEED).p_value;
}

/* Given their sum, two Poisson counts are binomial: scipy.stats.binom.sf. */
static void test_counts_agree_with_the_exact_test(void)
{
    ASSERT_WITHIN(p_of_counts(40, 60), 0.02844396682, 0.02);
    ASSERT_WITHIN(p_of_counts(100, 200), 4.007437608e-09, 0.05);
    ASSERT_WITHIN(p_of_counts(3, 15), 0.003768920898, 0.15);
    ASSERT_WITHIN(p_of_counts(60, 40), p_of_counts(40, 60), 1e-9);
    g_assert_cmpfloat(p_of_counts(0, 0), ==, 0.5);

    const double ten_and_one[] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 30};
    ASSERT_WITHIN(weigh_change(&(Design){{10, 1}, {0.1, 1}}, ten_and_one, SAME_SPEED).p_value,
                  1.590028992e-06, 0.3);
}

/* Relative deviations are 0 and +-0.1 on each side, so s = 0.1 with 4 degrees of freedom, and
 * t = ln 1.5 / (0.1 sqrt(2/3)) = 4.9659. */
static void test_repeats_give_students_test(void)
{
    const double seconds[] = {90e9, 100e9, 110e9, 135e9, 150e9, 165e9};
    const Evidence evidence = weigh_change(&(Design){{3, 3}}, seconds, SAME_SPEED);
    ASSERT_WITHIN(evidence.score, 4.9659, 1e-4);
    ASSERT_WITHIN(evidence.freedom, 4, 1e-6);
    ASSERT_WITHIN(evidence.p_value, 0.003836912911, 1e-3);
    g_assert_cmpfloat_with_epsilon(weigh_change(&(Design){{3, 3}}, seconds, (Speed){.ratio = 1.5}).score, 0,
                                   1e-6);
}

/* ((2.3263 + 0.8416) / 1.5)^2 = 4.46. */
static void test_runs_needed(void)
{
    g_assert_cmpuint(runs_needed(&(Design){{1, 1}}, (Evidence){.score = 1.5}, 0.01), ==, 5);
    g_assert_cmpuint(runs_needed(&(Design){{5, 5}}, (Evidence){.score = 1.5}, 0.01), ==, 23);
    ASSERT_WITHIN(detectable_change((Evidence){.error = 0.1, .freedom = INFINITY}, 0.01), 0.37272, 1e-3);
}

static void test_steps(void)
{
    enum { RUNS = 30, TRIALS = 400, UP = 10, DOWN = 22 };
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    const Design timers = {{1, 1}, .drift = TIME_DRIFT};
    int false_steps = 0, both_found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double level[RUNS], stepping[RUNS];
        bool in_level[RUNS] = {0}, in_stepping[RUNS] = {0};
        for (int run = 0; run < RUNS; run++) {
            level[run] = 1e9 * exp(0.06 * normal(chance));
            stepping[run] = level[run] * (run >= UP && run < DOWN ? 1.6 : 1);
        }
        find_steps(level, RUNS, timers, 0.1, 0, in_level);
        find_steps(stepping, RUNS, timers, 0.1, 0, in_stepping);
        false_steps += memchr(in_level, true, RUNS) != NULL;
        both_found += in_stepping[UP] && in_stepping[DOWN];
    }
    g_test_message("false steps %d, both found %d of %d", false_steps, both_found, TRIALS);
    g_assert_cmpint(false_steps, <=, TRIALS * 3 / 100);
    g_assert_cmpint(both_found, >=, TRIALS * 95 / 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/significance/student", test_student);
    g_test_add_func("/significance/counts", test_counts_agree_with_the_exact_test);
    g_test_add_func("/significance/repeats", test_repeats_give_students_test);
    g_test_add_func("/significance/runs-needed", test_runs_needed);
    g_test_add_func("/significance/steps", test_steps);
    return g_test_run();
}
