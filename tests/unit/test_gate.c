/* The whole gate on seeded simulated runs, whose truth is known. --verbose prints the rates. */
#include "lib/compare/check.h"
#include "tests/unit/chance.h"
#include "tests/unit/fixture.h"

#define PERIOD (10 * MILLISECOND)

typedef struct {
    const char *name;
    int repeats;
    int routines;
    double share;    /* of routine 0; the others' fall off as 1 / n */
    double samples;  /* in a run; 0 for timers */
    double noise;    /* of each routine from run to run */
    double machine;  /* how much longer the new side's machine takes */
    double slowdown; /* and routine 0, beyond that */
    int most_wrong;  /* in percent: comparisons that blame a routine that did not change */
    int least_found; /* in percent */
} Scenario;

static const Scenario scenarios[] = {
    {"identical", 1, 24, 0.2, 500, 0.02, 1, 1, 1},
    {"identical-repeats", 5, 24, 0.2, 500, 0.05, 1, 1, 1},
    {"identical-many-routines", 1, 300, 0.05, 5000, 0.02, 1, 1, 1},
    {"identical-few-samples", 1, 24, 0.2, 30, 0.02, 1, 1, 1},
    {"identical-long-noisy", 1, 24, 0.2, 100000, 0.06, 1, 1, 5},
    {"identical-noisy-timers", 5, 24, 0.2, 0, 0.15, 1, 1, 2},
    {"identical-noisy-timers-two-runs", 2, 24, 0.2, 0, 0.08, 1, 1, 5},
    {"slower-machine", 1, 24, 0.2, 500, 0.02, 1.5, 1, 1},
    {"slower-machine-repeats", 5, 24, 0.2, 500, 0.05, 1.5, 1, 1},
    {"slower-machine-timers", 3, 10, 0.2, 0, 0.03, 2, 1, 1},
    {"slower-machine-dominant", 5, 10, 0.9, 500, 0.02, 1.5, 1, 2},
    {"slower-machine-dominant-one-run", 1, 10, 0.9, 500, 0.02, 1.5, 1, 15},
    {"doubled", 1, 24, 0.2, 500, 0.02, 1, 2, 2, 90},
    {"doubled-on-slower-machine", 1, 24, 0.2, 500, 0.02, 1.4, 2, 2, 93},
    {"doubled-on-faster-machine", 3, 24, 0.2, 500, 0.02, 0.7, 2, 2, 95},
    {"half-slower", 5, 24, 0.2, 500, 0.05, 1, 1.5, 2, 95},
    {"half-slower-timers", 5, 24, 0.2, 0, 0.08, 1.3, 1.5, 2, 95},
    {"dominant-doubled", 1, 10, 0.9, 500, 0.02, 1, 2, 2, 85},
    {"dominant-half-slower", 5, 10, 0.8, 500, 0.02, 1.3, 1.5, 2, 95},
    {"dominant-of-two-timers", 1, 2, 0.9, 0, 0.01, 1, 1.3, 0, 100},
    {"alone-doubled", 1, 1, 1, 500, 0.02, 1, 2, 0, 95},
};

static double share_of(const Scenario *scenario, int routine, Side side, double harmonic)
{
    if (routine == 0)
        return scenario->share * (side == SIDE_NEW ? scenario->slowdown : 1);
    return (1 - scenario->share) / (routine + 2) / harmonic;
}

static Dataset *simulate_run(const Scenario *scenario, GRand *chance, Side side)
{
    const bool sampled = scenario->samples > 0;
    Dataset *dataset = fixture_start("simulated", RUN_CLOCK_CPU);
    dataset->run->sample_period = sampled ? PERIOD : 0;
    g_autoptr(Peer) peer = peer_create(dataset->catalog, 0);
    const double speed = (side == SIDE_NEW ? scenario->machine : 1) * exp(scenario->noise * normal(chance));
    double harmonic = 0;
    for (int routine = 1; routine < scenario->routines; routine++)
        harmonic += 1.0 / (routine + 2);
    for (int routine = 0; routine < scenario->routines; routine++) {
        const double time =
            share_of(scenario, routine, side, harmonic) * speed * exp(scenario->noise * normal(chance));
        const Figure self =
            sampled ? poisson(chance, time * scenario->samples) * PERIOD : figure_round(5e9 * time);
        fixture_set_self(dataset, peer, routine, 0, self);
    }
    fixture_add_peer(dataset, peer, 1);
    fixture_finish(dataset);
    return dataset;
}

static void compare_once(const Scenario *scenario, GRand *chance, int *wrong, int *found)
{
    g_autoptr(GPtrArray) base = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
    g_autoptr(GPtrArray) new = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
    for (int i = 0; i < scenario->repeats; i++) {
        g_ptr_array_add(base, simulate_run(scenario, chance, SIDE_BASE));
        g_ptr_array_add(new, simulate_run(scenario, chance, SIDE_NEW));
    }
    const Selection everything = {0};
    g_autoptr(Document) document = document_create();
    g_autoptr(Rules) rules = rules_create();
    g_autoptr(Comparison) comparison = ASSERT_OK(comparison_create, base, new, &everything, document);
    Verdict verdict = VERDICT_UNCHANGED;
    ASSERT_OK(check_runs, comparison, rules, false, &verdict);
    const Table *table = document->tables->pdata[0];
    bool any_wrong = false;
    for (guint row = 0; row < table_rows(table); row++) {
        if (strcmp(fixture_cell_text(table, row, "verdict"), "regression") != 0)
            continue;
        const bool is_culprit = strcmp(fixture_cell_text(table, row, "name"), "r0") == 0;
        *found += is_culprit;
        const bool is_whole_run = strcmp(fixture_cell_text(table, row, "metric"), "run") == 0;
        const bool has_slowed = scenario->slowdown != 1 && (is_culprit || is_whole_run);
        any_wrong |= !has_slowed;
    }
    *wrong += any_wrong;
}

static void test_scenario(gconstpointer data)
{
    enum { COMPARISONS = 400 };
    const Scenario *scenario = data;
    g_autoptr(GRand) chance = g_rand_new_with_seed(g_str_hash(scenario->name));
    int wrong = 0, found = 0;
    for (int i = 0; i < COMPARISONS; i++)
        compare_once(scenario, chance, &wrong, &found);
    g_test_message("%s: wrong %.1f%%, found %.1f%%", scenario->name, 100.0 * wrong / COMPARISONS,
                   100.0 * found / COMPARISONS);
    g_assert_cmpint(wrong, <=, scenario->most_wrong * COMPARISONS / 100);
    g_assert_cmpint(found, >=, scenario->least_found * COMPARISONS / 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *path = g_strconcat("/gate/", scenarios[i].name, NULL);
        g_test_add_data_func(path, &scenarios[i], test_scenario);
    }
    return g_test_run();
}
