/* The run's time is the sum of its rows' laws: no single law both falls and rises. The rows' intervals are
 * added end to end, which holds even if a slow machine moved all rows of a run together. */
#include "lib/compare/scaling/prediction.h"

#include <math.h>

/* A row's errors are relative to its time, or to this part of the run's, or to so many steps of the clock. */
#define LEAST_SCALE 1e-5
#define LEAST_STEPS 10

#define MOST_UNFITTED_SHARE 0.1
#define LEAST_CHANGING_SHARE 0.05
#define WIDEST_INTERVAL 10.0 /* its high end over its low one */

typedef struct {
    const Study *study;
    LawFitter *of_all;
    LawFitter *of_later; /* without the first sizes; NULL if none can be spared */
    guint skipped;
} Fitters;

static Fitters fitters_make(const Study *study)
{
    const guint count = study->sizes->len;
    g_autofree double *sizes = g_new(double, count);
    g_autofree double *floors = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        sizes[i] = study_size(study, i)->size;
        floors[i] =
            fmax(LEAST_SCALE * study_size(study, i)->time, LEAST_STEPS * run_set_rounding(study->set));
    }
    const double noise = run_set_drift(study->set);
    Fitters fitters = {.study = study, .of_all = law_fitter_create(sizes, floors, count, noise)};
    const StudySize *first = study_size(study, 0);
    const StudySize *second = study_size(study, 1);
    const bool starts_alone =
        (first->ranks == 1 && second->ranks > 1) || (first->threads == 1 && second->threads > 1);
    fitters.skipped = MAX(count - LAW_LEAST_SIZES, starts_alone ? 1U : 0U);
    if (fitters.skipped > 0) {
        fitters.of_later = law_fitter_create(sizes + fitters.skipped, floors + fitters.skipped,
                                             count - fitters.skipped, noise);
    }
    return fitters;
}

static void fitters_clear(Fitters *fitters)
{
    law_fitter_destroy(fitters->of_all);
    law_fitter_destroy(fitters->of_later);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitters, fitters_clear)

typedef struct {
    Law law;
    const LawFitter *fitter;
    const double *times; /* from that fitter's first size on */
} Fit;

/* A time may turn as the size grows, and then the later sizes tell where it goes. */
static Fit fit_times(const Fitters *fitters, const double *times, bool may_skip)
{
    const Fit whole = {.law = law_fit(fitters->of_all, times), .fitter = fitters->of_all, .times = times};
    if (whole.law.quality != FIT_POOR || !fitters->of_later || !may_skip)
        return whole;
    const double *later_times = times + fitters->skipped;
    const Fit later = {
        .law = law_fit(fitters->of_later, later_times), .fitter = fitters->of_later, .times = later_times};
    return later.law.quality == FIT_POOR ? whole : later;
}

static Interval predict_from(const Fit *fit, const Study *study)
{
    return law_predict(fit->fitter, fit->times, &fit->law, study->options.predicted_size);
}

static bool has_sizes_to_spare(const Study *study)
{
    return study->sizes->len > LAW_LEAST_SIZES;
}

/* A lone worker has nobody to wait for or talk to, so its size says nothing of such a row's law. */
static void fit_row(const Fitters *fitters, StudyRow *row)
{
    const Study *study = fitters->study;
    const bool needs_others = study_row_waits(row) || row->times[0] < row->times[1] / 2;
    const Fit fit = fit_times(fitters, row->times, has_sizes_to_spare(study) || needs_others);
    row->has_law = true;
    row->law = fit.law;
    if (study->options.predicted_size > 0 && row->law.quality != FIT_POOR)
        row->predicted = predict_from(&fit, study);
}

static bool has_fitting_law(const StudyRow *row)
{
    return row->has_law && row->law.quality != FIT_POOR;
}

static void interval_add(Interval *sum, Interval part)
{
    sum->value += part.value;
    sum->low += part.low;
    sum->high += part.high;
}

/* The rows that have a law, added up. */
typedef struct {
    Interval predicted;
    double changing_share; /* the most that those which are not constant have of the time, at any size */
} Fitted;

/* Takes their times out of `unfitted`, which starts as the sizes' times. */
static Fitted add_up_fitted_rows(const Study *study, double *unfitted)
{
    Fitted fitted = {0};
    g_autofree double *changing = g_new0(double, study->sizes->len);
    double changing_predicted = 0;
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        if (!has_fitting_law(row))
            continue;
        const bool changes = row->law.quality == FIT_GOOD;
        interval_add(&fitted.predicted, row->predicted);
        changing_predicted += changes ? row->predicted.value : 0;
        for (guint size = 0; size < study->sizes->len; size++) {
            unfitted[size] -= row->times[size];
            changing[size] += changes ? row->times[size] : 0;
        }
    }
    fitted.changing_share = fmax(0, changing_predicted / fitted.predicted.value);
    for (guint size = 0; size < study->sizes->len; size++)
        fitted.changing_share = fmax(fitted.changing_share, changing[size] / study_size(study, size)->time);
    return fitted;
}

/* Small rows that no law fits keep their share of the time. They may also vanish, double, or follow the best
 * law that there is. */
static Interval guess_unfitted(double share, double fitted, double by_poor_law)
{
    const double value = fitted * share / (1 - share);
    return (Interval){.value = value, .low = fmin(0, 2 * value), .high = fmax(by_poor_law, 2 * value)};
}

/* The rows without a law are fitted as one, since their noise may cancel. */
static Prediction add_up_laws(const Fitters *fitters)
{
    const Study *study = fitters->study;
    const guint last = study_last(study);
    g_autofree double *unfitted = g_new(double, study->sizes->len);
    for (guint size = 0; size <= last; size++)
        unfitted[size] = study_size(study, size)->time;
    Fitted fitted = {0};
    if (!study->rows_overlap)
        fitted = add_up_fitted_rows(study, unfitted);

    const double share = unfitted[last] / study_size(study, last)->time;
    const Fit fit = fit_times(fitters, unfitted, has_sizes_to_spare(study));
    const Law law = fit.law;
    Prediction prediction = {.unfitted_share = fabs(share), .time = fitted.predicted};
    if (law.quality == FIT_POOR && fabs(share) > MOST_UNFITTED_SHARE) {
        prediction.outcome = PREDICTION_POOR_FIT;
    } else if (fitted.changing_share + (law.quality == FIT_GOOD ? share : 0) < LEAST_CHANGING_SHARE) {
        prediction.outcome = PREDICTION_ONLY_CONSTANTS;
    }
    if (study->options.predicted_size == 0 || prediction.outcome != PREDICTION_MADE)
        return prediction;

    Interval rest = predict_from(&fit, study);
    if (law.quality == FIT_POOR)
        rest = guess_unfitted(share, fitted.predicted.value, rest.value);
    interval_add(&prediction.time, rest);
    if (!(prediction.time.high <= WIDEST_INTERVAL * prediction.time.low))
        prediction.outcome = PREDICTION_TOO_WIDE;
    return prediction;
}

/* Runs so noisy that much of their time follows no law move other rows too, and some of those in a line. */
static void doubt_slight_laws(const Study *study)
{
    const double least_change = 2;
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        const double change = row->times[study_last(study)] / row->times[0];
        if (row->law.quality == FIT_GOOD && change < least_change && change > 1 / least_change)
            row->law.quality = FIT_POOR;
    }
}

static const StudyRow *find_leader(const Study *study)
{
    const StudyRow *leader = NULL;
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        if (row->predicted.value > (leader ? leader->predicted.value : 0))
            leader = row;
    }
    return leader;
}

Prediction study_predict(Study *study)
{
    if (study->sizes->len < LAW_LEAST_SIZES)
        return (Prediction){.outcome = PREDICTION_TOO_FEW_SIZES};
    g_auto(Fitters) fitters = fitters_make(study);
    for (guint i = 0; i < study->rows->len; i++) {
        if (!isnan(study_row(study, i)->loss))
            fit_row(&fitters, study_row(study, i));
    }
    Prediction prediction = add_up_laws(&fitters);
    if (prediction.outcome == PREDICTION_POOR_FIT)
        doubt_slight_laws(study);
    for (guint i = 0; prediction.outcome != PREDICTION_MADE && i < study->rows->len; i++)
        study_row(study, i)->predicted = (Interval){.value = NAN, .low = NAN, .high = NAN};
    /* Of timers that nest, the outermost would always lead. */
    if (!study->rows_overlap)
        prediction.leader = find_leader(study);
    return prediction;
}
