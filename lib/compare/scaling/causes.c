/* A trend is the power of the size that a time follows from the smallest size to the largest: -1 under ideal
 * strong scaling, 0 if the time stays the same. */
#include "lib/compare/scaling/causes.h"

#include "lib/model/runtime.h"

#include <math.h>

#define LEVEL_TREND 0.2 /* within this of 0, a time stays the same */
#define FALLING_TREND (-0.5)
#define SAME_UNEVENNESS 1.1 /* a factor */

/* A cause is given for a loss that is this part of the largest size's time, and of the row's own. */
#define NOTABLE_IN_RUN 0.005
#define NOTABLE_IN_ROW 0.2

const char *cause_name(Cause cause)
{
    static const char *const names[] = {
        [CAUSE_SERIAL] = "serial",
        [CAUSE_IMBALANCED] = "imbalanced",
        [CAUSE_GROWING] = "growing work",
        [CAUSE_WAITING] = "waiting",
        [CAUSE_STARTUP] = "start-up",
        [CAUSE_COMMUNICATION] = "communication",
        [CAUSE_GROWING_COMMUNICATION] = "growing communication",
    };
    return names[cause];
}

static double trend_of(const Study *study, double smallest, double largest)
{
    return log(largest / smallest) / log(study_growth(study, study_last(study)));
}

static double trend_of_row(const Study *study, const StudyRow *row)
{
    return trend_of(study, row->times[0], row->times[study_last(study)]);
}

/* What an amount has at the largest size beyond its ideal. */
static double excess_of(const Study *study, double smallest, double largest)
{
    return largest - smallest * study_ideal_factor(study, study_last(study));
}

double row_imbalance(const StudyRow *row)
{
    const double imbalance = row->largest.most - row->largest.average;
    return imbalance < 0 ? 0 : imbalance;
}

/* The time that the row makes others wait, beyond what it did at the smallest size. */
static double imbalance_loss(const Study *study, const StudyRow *row)
{
    return excess_of(study, row->smallest.most - row->smallest.average, row_imbalance(row));
}

/* Among many workers, one has many more samples than the average by chance alone. */
static double sampling_margin(const Study *study, double time)
{
    const double sigmas = 3;
    const LabelledRun *newest = run_set_newest(study->set);
    return sigmas *
           sqrt(time * (double)newest->sample_size * (double)run_set_scale_factor(study->set, newest));
}

static bool is_notable(const Study *study, double loss, double of_time)
{
    const double run_time = study_size(study, study_last(study))->time;
    return loss >= NOTABLE_IN_RUN * run_time && loss >= NOTABLE_IN_ROW * of_time &&
           loss > sampling_margin(study, of_time);
}

/* The factor by which its busiest worker over its average one has grown. */
static double growth_of_unevenness(const StudyRow *row)
{
    return (row->largest.most / row->largest.average) / (row->smallest.most / row->smallest.average);
}

/* As many workers have a part in it at the largest size as at the smallest. */
static bool gains_no_workers(const Study *study, const StudyRow *row)
{
    const StudySize *first = study_size(study, 0);
    const StudySize *last = study_size(study, study_last(study));
    const double more_workers = (double)last->ranks * last->threads / first->ranks / first->threads;
    return more_workers > 1 && growth_of_unevenness(row) * SAME_UNEVENNESS >= more_workers;
}

static Cause cause_of_work(const Study *study, const StudyRow *row)
{
    const double imbalance = imbalance_loss(study, row);
    const bool is_as_uneven = growth_of_unevenness(row) < SAME_UNEVENNESS;
    if (is_notable(study, imbalance, row->largest.most) && imbalance >= row->loss / 2 && !is_as_uneven)
        return gains_no_workers(study, row) ? CAUSE_SERIAL : CAUSE_IMBALANCED;
    if (!is_notable(study, row->loss, row->times[study_last(study)]))
        return CAUSE_UNKNOWN;
    const double trend = trend_of_row(study, row);
    if (study->options.is_weak || trend > LEVEL_TREND)
        return CAUSE_GROWING;
    return trend >= -LEVEL_TREND ? CAUSE_SERIAL : CAUSE_UNKNOWN;
}

/* What every peer loses in a call is its own cost. In a collective call the rest is waiting; in another, the
 * work must be uneven enough to explain it. `uneven` is the most imbalanced row, or NULL. */
static bool is_waiting(const Study *study, const StudyRow *row, const StudyRow *uneven)
{
    const StudySize *last = study_size(study, study_last(study));
    const double on_every_peer =
        last->ranks > 1 ? excess_of(study, row->smallest.least, row->largest.least) : NAN;
    if (on_every_peer > row->loss / 2)
        return false;
    if (row->part == PART_WAITING)
        return true;
    if (!isnan(on_every_peer) && routine_runtime(row->routine) == RUNTIME_MPI_COLLECTIVE)
        return true;
    return fmax(last->imbalance, uneven ? imbalance_loss(study, uneven) : 0) >= row->loss / 2;
}

static Cause cause_of_wait(const Study *study, const StudyRow *row, const StudyRow *uneven)
{
    if (!is_notable(study, row->loss, row->times[study_last(study)]))
        return CAUSE_UNKNOWN;
    if (row->routine && routine_runtime(row->routine) == RUNTIME_MPI_STARTUP)
        return CAUSE_STARTUP;
    if (is_waiting(study, row, uneven))
        return CAUSE_WAITING;
    if (runtime_is_openmp(routine_runtime(row->routine)))
        return CAUSE_UNKNOWN;
    const bool grows = study->options.is_weak || trend_of_row(study, row) > LEVEL_TREND;
    return grows ? CAUSE_GROWING_COMMUNICATION : CAUSE_COMMUNICATION;
}

void study_find_causes(Study *study)
{
    const StudyRow *uneven = NULL;
    double most_imbalance = 0;
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        if (row->part != PART_ITEM || study_row_waits(row))
            continue;
        row->cause = cause_of_work(study, row);
        const double imbalance = imbalance_loss(study, row);
        if (imbalance > most_imbalance && is_notable(study, imbalance, row->largest.most)) {
            most_imbalance = imbalance;
            uneven = row;
        }
    }
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        if (!study_row_waits(row))
            continue;
        row->cause = cause_of_wait(study, row, uneven);
        if (row->cause == CAUSE_WAITING && most_imbalance >= row->loss / 2)
            row->awaited = uneven;
    }
}

/* The average worker's, or the whole time where rows cannot be added. */
static double computation_trend(const Study *study)
{
    if (study->rows_overlap)
        return trend_of(study, study_size(study, 0)->time, study_size(study, study_last(study))->time);
    double smallest = 0;
    double largest = 0;
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        if (row->part != PART_ITEM || study_row_waits(row) || isnan(row->loss))
            continue;
        smallest += isnan(row->smallest.average) ? row->smallest.time : row->smallest.average;
        largest += isnan(row->largest.average) ? row->largest.time : row->largest.average;
    }
    return trend_of(study, smallest, largest);
}

bool study_looks_like_other_kind(const Study *study)
{
    const double trend = computation_trend(study);
    return study->options.is_weak ? trend < FALLING_TREND : fabs(trend) < LEVEL_TREND;
}
