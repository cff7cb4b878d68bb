/* Steps and drifts in seeded series, whose truth is known. --verbose prints the rates. */
#include "lib/compare/levels.h"
#include "tests/unit/chance.h"

enum { POINTS = 30, STEP_UP = 10, STEP_DOWN = 22, TRIALS = 400 };

typedef struct {
    const char *name;
    double (*truth)(guint point);
    bool (*is_right)(const GArray *levels);
    double noise;
    int least_right; /* in percent */
} Scenario;

static const Level *level_at(const GArray *levels, guint index)
{
    return &g_array_index(levels, Level, index);
}

static double flat(guint point)
{
    (void)point;
    return 1;
}

static bool is_flat(const GArray *levels)
{
    return levels->len == 1 && !level_at(levels, 0)->drifts;
}

static double up_and_down(guint point)
{
    return point >= STEP_UP && point < STEP_DOWN ? 1.6 : 1;
}

static bool goes_up_and_down(const GArray *levels)
{
    return levels->len == 3 && level_at(levels, 1)->first == STEP_UP &&
           level_at(levels, 2)->first == STEP_DOWN;
}

static double small_step(guint point)
{
    return point >= STEP_UP ? 1.1 : 1;
}

static bool has_small_step(const GArray *levels)
{
    return levels->len == 2 && abs((int)level_at(levels, 1)->first - STEP_UP) <= 1;
}

static double ramp(guint point)
{
    return 1 + 0.01 * point;
}

static bool drifts(const GArray *levels)
{
    return levels->len == 1 && level_at(levels, 0)->drifts;
}

static const Scenario scenarios[] = {
    {"flat", flat, is_flat, .noise = 0.06, .least_right = 97},
    {"up-and-down", up_and_down, goes_up_and_down, .noise = 0.06, .least_right = 95},
    {"small-step", small_step, has_small_step, .noise = 0.03, .least_right = 90},
    {"drift", ramp, drifts, .noise = 0.03, .least_right = 90},
    {"exact-drift", ramp, drifts, .noise = 0, .least_right = 100},
};

static void test_scenario(gconstpointer data)
{
    const Scenario *scenario = data;
    const LevelCriteria timers = {.step = 1, .drift = 0.03, .relative_floor = 0.05, .chance = 0.01};
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(RunGroup));
    for (guint run = 0; run < POINTS; run++) {
        const RunGroup alone = {.first = run, .count = 1};
        g_array_append_val(points, alone);
    }

    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int right = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[POINTS];
        for (guint run = 0; run < POINTS; run++)
            values[run] = 1e9 * scenario->truth(run) * exp(scenario->noise * normal(chance));
        g_autoptr(GArray) levels = find_levels(values, points, &timers);
        if (scenario->is_right(levels))
            right++;
    }
    g_test_message("%s: right in %d of %d", scenario->name, right, TRIALS);
    g_assert_cmpint(right, >=, scenario->least_right * TRIALS / 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *path = g_strconcat("/levels/", scenarios[i].name, NULL);
        g_test_add_data_func(path, &scenarios[i], test_scenario);
    }
    return g_test_run();
}
