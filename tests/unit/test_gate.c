/* The whole gate on seeded simulated runs, whose truth is known. --verbose prints the rates. */
#include "lib/compare/gate.h"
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

// clang-format off
static const Scenario scenarios[] = {
    {.name = "identical",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.02,
     .machine = 1, .slowdown = 1, .most_wrong = 1},
    {.name = "identical-repeats",
     .repeats = 5, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.05,
     .machine = 1, .slowdown = 1, .most_wrong = 1},
    {.name = "identical-many-routines",
     .repeats = 1, .routines = 300, .share = 0.05, .samples = 5000, .noise = 0.02,
     .machine = 1, .slowdown = 1, .most_wrong = 1},
    {.name = "identical-few-samples",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 30, .noise = 0.02,
     .machine = 1, .slowdown = 1, .most_wrong = 1},
    {.name = "identical-long-noisy",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 100000, .noise = 0.06,
     .machine = 1, .slowdown = 1, .most_wrong = 5},
    {.name = "identical-noisy-timers",
     .repeats = 5, .routines = 24, .share = 0.2, .samples = 0, .noise = 0.15,
     .machine = 1, .slowdown = 1, .most_wrong = 2},
    {.name = "identical-noisy-timers-two-runs",
     .repeats = 2, .routines = 24, .share = 0.2, .samples = 0, .noise = 0.08,
     .machine = 1, .slowdown = 1, .most_wrong = 5},
    {.name = "slower-machine",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.02,
     .machine = 1.5, .slowdown = 1, .most_wrong = 1},
    {.name = "slower-machine-repeats",
     .repeats = 5, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.05,
     .machine = 1.5, .slowdown = 1, .most_wrong = 1},
    {.name = "slower-machine-timers",
     .repeats = 3, .routines = 10, .share = 0.2, .samples = 0, .noise = 0.03,
     .machine = 2, .slowdown = 1, .most_wrong = 1},
    {.name = "slower-machine-dominant",
     .repeats = 5, .routines = 10, .share = 0.9, .samples = 500, .noise = 0.02,
     .machine = 1.5, .slowdown = 1, .most_wrong = 2},
    {.name = "slower-machine-dominant-one-run",
     .repeats = 1, .routines = 10, .share = 0.9, .samples = 500, .noise = 0.02,
     .machine = 1.5, .slowdown = 1, .most_wrong = 15},
    {.name = "doubled",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.02,
     .machine = 1, .slowdown = 2, .most_wrong = 2, .least_found = 90},
    {.name = "doubled-on-slower-machine",
     .repeats = 1, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.02,
     .machine = 1.4, .slowdown = 2, .most_wrong = 2, .least_found = 93},
    {.name = "doubled-on-faster-machine",
     .repeats = 3, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.02,
     .machine = 0.7, .slowdown = 2, .most_wrong = 2, .least_found = 95},
    {.name = "half-slower",
     .repeats = 5, .routines = 24, .share = 0.2, .samples = 500, .noise = 0.05,
     .machine = 1, .slowdown = 1.5, .most_wrong = 2, .least_found = 95},
    {.name = "half-slower-timers",
     .repeats = 5, .routines = 24, .share = 0.2, .samples = 0, .noise = 0.08,
     .machine = 1.3, .slowdown = 1.5, .most_wrong = 2, .least_found = 95},
    {.name = "dominant-doubled",
     .repeats = 1, .routines = 10, .share = 0.9, .samples = 500, .noise = 0.02,
     .machine = 1, .slowdown = 2, .most_wrong = 2, .least_found = 85},
    {.name = "dominant-half-slower",
     .repeats = 5, .routines = 10, .share = 0.8, .samples = 500, .noise = 0.02,
     .machine = 1.3, .slowdown = 1.5, .most_wrong = 2, .least_found = 95},
    {.name = "dominant-of-two-timers",
     .repeats = 1, .routines = 2, .share = 0.9, .samples = 0, .noise = 0.01,
     .machine = 1, .slowdown = 1.3, .most_wrong = 0, .least_found = 100},
    {.name = "alone-doubled",
     .repeats = 1, .routines = 1, .share = 1, .samples = 500, .noise = 0.02,
     .machine = 1, .slowdown = 2, .most_wrong = 0, .least_found = 95},
};
// clang-format on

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
    dataset->counter.sample_period = sampled ? PERIOD : 0;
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

/* What one comparison called a regression. */
typedef struct {
    bool blames_routine_0;
    bool blames_wrongly; /* something that did not slow down */
} Blame;

static Blame read_blame(const Scenario *scenario, const Table *findings)
{
    Blame blame = {0};
    for (guint row = 0; row < table_rows(findings); row++) {
        if (strcmp(fixture_cell(findings, row, "verdict").text, "regression") != 0)
            continue;
        const bool is_routine_0 = strcmp(fixture_cell(findings, row, "name").text, "r0") == 0;
        const bool is_whole_run = strcmp(fixture_cell(findings, row, "metric").text, "run") == 0;
        const bool has_slowed = scenario->slowdown != 1 && (is_routine_0 || is_whole_run);
        if (is_routine_0)
            blame.blames_routine_0 = true;
        if (!has_slowed)
            blame.blames_wrongly = true;
    }
    return blame;
}

static Blame compare_once(const Scenario *scenario, GRand *chance)
{
    Benchmark *benchmark = benchmark_create(NULL);
    g_autoptr(GPtrArray) benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)benchmark_destroy);
    g_ptr_array_add(benchmarks, benchmark);
    for (int i = 0; i < scenario->repeats; i++) {
        for (Side side = 0; side < SIDE_COUNT; side++)
            g_ptr_array_add(benchmark->runs[side], simulate_run(scenario, chance, side));
    }
    const Selection everything = {0};
    g_autoptr(Document) document = document_create();
    g_autoptr(Rules) rules = rules_create();
    const GateOptions options = {.rules = rules, .selection = &everything};
    g_autoptr(Gate) gate = ASSERT_OK(gate_check, benchmarks, &options, document);
    return read_blame(scenario, document->tables->pdata[0]);
}

static void test_scenario(gconstpointer data)
{
    enum { COMPARISONS = 400 };
    const Scenario *scenario = data;
    g_autoptr(GRand) chance = g_rand_new_with_seed(g_str_hash(scenario->name));
    int wrong = 0;
    int found = 0;
    for (int i = 0; i < COMPARISONS; i++) {
        const Blame blame = compare_once(scenario, chance);
        if (blame.blames_wrongly)
            wrong++;
        if (blame.blames_routine_0)
            found++;
    }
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
