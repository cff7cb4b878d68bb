#include "lib/report/sampling_error.h"

#include "lib/document/amount.h"
#include "lib/model/statistics.h"

#include <math.h>

typedef struct {
    Figure samples, task_clock_samples, voluntary_switches, involuntary_switches, unplaced;
} Evidence;

static bool gather_evidence(View *view, Evidence *evidence, GError **error)
{
    const struct {
        const char *statistic;
        Figure *sum;
    } wanted[] = {
        {STAT_SAMPLES, &evidence->samples},
        {STAT_TASK_CLOCK_SAMPLES, &evidence->task_clock_samples},
        {STAT_VOLUNTARY_SWITCHES, &evidence->voluntary_switches},
        {STAT_INVOLUNTARY_SWITCHES, &evidence->involuntary_switches},
        {STAT_UNPLACED, &evidence->unplaced},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        if (!view_statistic(view, wanted[i].statistic, wanted[i].sum, error))
            return false;
        *wanted[i].sum = figure_or_zero(*wanted[i].sum);
    }
    return true;
}

/* A thread that takes turns on a core runs in step with the tick, so each switch can misplace a sample. */
static bool ticks_may_be_biased(const Evidence *evidence, double switches)
{
    const double samples = (double)evidence->samples;
    const double by_ticks = samples - (double)evidence->task_clock_samples;
    return samples > 0 && fmin(switches, by_ticks) > fmax(2 * sqrt(samples), samples / 10);
}

bool sampling_error_find(View *view, Figure profiled, SamplingError *result, GError **error)
{
    const double least_points = 0.01;
    const double negligible_points = 2;
    *result = (SamplingError){0};
    if (view_sample_size(view) == 0 || profiled <= 0)
        return true;
    Evidence evidence;
    if (!gather_evidence(view, &evidence, error))
        return false;
    Figure counted = evidence.samples;
    if (counted == 0 && view->peers == view->counter->peers)
        counted = view->counter->samples;
    result->size = view_sample_size(view);
    result->samples_are_counted = counted > 0;
    result->samples = counted > 0 ? (double)counted : round((double)profiled / (double)result->size);

    /* A row's samples are binomial. The error is largest for a row with half of them, whose share has a
     * standard deviation of 50 / sqrt(samples) points; 95% lie within 1.96 of those. */
    result->points = fmax(least_points, 1.96 * 50 / sqrt(fmax(1, result->samples)));

    const double switches = (double)evidence.voluntary_switches + (double)evidence.involuntary_switches;
    const double unplaced_points = 100 * (double)evidence.unplaced / (double)profiled;
    if (ticks_may_be_biased(&evidence, switches)) {
        g_snprintf(
            result->warning, sizeof result->warning,
            "Shares may be far off: the samples were taken on the scheduler's tick, and with %s context "
            "switches, short work can fall between them. Give each thread a core of its own, allow "
            "perf_event_open, or use --method interval.",
            number_words(switches, 0).text);
    } else if (unplaced_points > fmax(result->points, negligible_points)) {
        g_snprintf(
            result->warning, sizeof result->warning,
            "Routines that make system calls may have up to %s points more than they show: that much time "
            "fell between the scheduler's ticks, and is listed as (system time). Give each thread a core of "
            "its own, or use --method interval.",
            number_words(unplaced_points, 0).text);
    }
    return true;
}
