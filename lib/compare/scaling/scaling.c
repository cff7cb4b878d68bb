#include "lib/compare/scaling/scaling.h"

#include "lib/compare/scaling/causes.h"
#include "lib/compare/scaling/charts.h"
#include "lib/compare/scaling/prediction.h"
#include "lib/compare/scaling/tables.h"
#include "lib/report/describe.h"

static const char *kind_of_scaling(bool is_weak)
{
    return is_weak ? "weak" : "strong";
}

static Words time_words(const Study *study, double time)
{
    return amount_words(time, study->set->document->unit);
}

static json_t *time_to_json(const Study *study, double time)
{
    return json_real(time / (double)unit_data_scale(study->set->document->unit));
}

static void set_property(const Study *study, const char *key, json_t *value)
{
    json_object_set_new(study->set->document->properties, key, value);
}

/* ---- The header ---- */

static void say_title(const Study *study)
{
    const RunSet *set = study->set;
    const Run *newest = run_set_newest(set)->run;
    const StudyOptions *options = &study->options;
    g_autoptr(GString) title = g_string_new(capitalised(kind_of_scaling(options->is_weak)).text);
    g_string_append(title, " scaling");
    if (newest->program)
        g_string_append_printf(title, " of %s", newest->program);
    g_string_append_printf(title, " by %s: %s, %u runs at %u sizes", axis_name(options->axis), newest->format,
                           run_set_count(set), study->sizes->len);
    document_say(set->document, "%s", title->str);

    set_property(study, "kind", json_string(kind_of_scaling(options->is_weak)));
    set_property(study, "by", json_text(axis_name(options->axis)));
    set_property(study, "statistic", json_string(study->is_elapsed ? STAT_ELAPSED : STAT_PROFILED));
    set_property(study, "estimated", json_boolean(study->estimate_remark != NULL));
    set_property(study, "rows_overlap", json_boolean(study->rows_overlap));
}

static void say_loss(const Study *study, ItemLabels *labels)
{
    const guint last = study_last(study);
    const double loss = study_loss(study);
    const double time = study_size(study, last)->time;
    g_autofree char *size = size_words(study->options.axis, study_size(study, last)->size);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "At %s the efficiency is %s", size,
                    percent_words(100 * study_efficiency(study, last), 0).text);
    if (loss > 0) {
        g_string_append_printf(line, ": %s of %s is lost", time_words(study, loss).text,
                               time_words(study, time).text);
    }
    if (loss > 0 && !study->rows_overlap)
        g_string_append_printf(line, ", most in %s", row_words(labels, study, study_row(study, 0)));
    document_say(study->set->document, "%s.", line->str);
    set_property(study, "loss", time_to_json(study, loss));
}

static void say_awaited_row(const Study *study, ItemLabels *labels)
{
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        const StudyRow *awaited = row->awaited;
        if (!awaited)
            continue;
        document_say(study->set->document,
                     "Time in %s is probably spent waiting for %s: %s at most, and %s on average.",
                     row_words(labels, study, row), row_words(labels, study, awaited),
                     time_words(study, awaited->largest.most).text,
                     time_words(study, awaited->largest.average).text);
        return;
    }
}

static void say_other_kind(const Study *study)
{
    const bool is_other = study_looks_like_other_kind(study);
    set_property(study, "looks_like", json_string(kind_of_scaling(study->options.is_weak != is_other)));
    if (!is_other)
        return;
    const char *doubt = study->options.is_weak ? "strong scaling: a worker computes less as the size grows. "
                                                 "If the problem stayed the same, leave out --weak"
                                               : "weak scaling: a worker computes as much at every size. If "
                                                 "the problem grew with the size, say --weak";
    if (study->set->selection->for_people) {
        document_say(study->set->document, "This looks like %s.", doubt);
    } else {
        document_warn(study->set->document, "this looks like %s", doubt);
    }
}

static void warn_of_other_program(const Study *study)
{
    const guint last = study_last(study);
    double in_new_rows = 0;
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        if (row->part == PART_ITEM && !study_row_waits(row) && row->times[0] == 0)
            in_new_rows += row->times[last];
    }
    if (in_new_rows > study_size(study, last)->time / 2) {
        document_warn(
            study->set->document,
            "most of the largest size's %s is in %ss that the smallest lacks; is it the same program?",
            run_set_wording(study->set).cost, item_noun(study->kind));
    }
}

static void say_verdict(const Study *study)
{
    const double least = study->options.min_efficiency;
    if (least == 0)
        return;
    const guint worst = study_worst_size(study);
    const bool passed = study_passes(study);
    g_autofree char *size = size_words(study->options.axis, study_size(study, worst)->size);
    g_autofree char *verdict =
        g_strdup_printf("%s: the least efficiency is %s, at %s, and %s is asked for",
                        passed ? "PASS" : "FAIL", percent_words(100 * study_efficiency(study, worst), 2).text,
                        size, percent_words(100 * least, 2).text);
    document_say(study->set->document, "%s.", verdict);
    if (!passed && !study->set->selection->for_people)
        document_warn(study->set->document, "%s", verdict);
    set_property(study, "min_efficiency", json_real(least));
    set_property(study, "passed", json_boolean(passed));
}

/* ---- The prediction ---- */

/* NULL if it was made. The caller frees it. */
static char *why_no_prediction(const Study *study, const Prediction *prediction)
{
    switch (prediction->outcome) {
    case PREDICTION_TOO_FEW_SIZES:
        return g_strdup_printf("models need %d sizes, and there are %u", LAW_LEAST_SIZES, study->sizes->len);
    case PREDICTION_ONLY_CONSTANTS:
        return g_strdup("no model beats a constant");
    case PREDICTION_POOR_FIT:
        return g_strdup_printf("the fit is poor for %s of the %s; if that is noise, repeats would help",
                               percent_words(100 * prediction->unfitted_share, 0).text,
                               run_set_wording(study->set).noun);
    case PREDICTION_TOO_WIDE:
        return g_strdup("models that fit equally well are too far apart there");
    case PREDICTION_MADE:
        break;
    }
    return NULL;
}

static void say_prediction_made(const Study *study, ItemLabels *labels, const Prediction *prediction)
{
    const Interval time = prediction->time;
    const StudyRow *leader = prediction->leader;
    g_autofree char *size = size_words(study->options.axis, study->options.predicted_size);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Predicted at %s: %s (%s to %s)", size, time_words(study, time.value).text,
                    time_words(study, time.low).text, time_words(study, time.high).text);
    if (leader) {
        g_string_append_printf(line, ", led by %s with %s", row_words(labels, study, leader),
                               time_words(study, leader->predicted.value).text);
    }
    document_say(study->set->document, "%s.", line->str);

    json_t *object = json_object();
    json_object_set_new(object, "size", json_real(study->options.predicted_size));
    json_object_set_new(object, "time", time_to_json(study, time.value));
    json_object_set_new(object, "low", time_to_json(study, time.low));
    json_object_set_new(object, "high", time_to_json(study, time.high));
    json_object_set_new(object, "leader", json_text(leader ? row_label(labels, study, leader) : NULL));
    set_property(study, "prediction", object);
}

static void say_prediction(const Study *study, ItemLabels *labels, const Prediction *prediction)
{
    g_autofree char *reason = why_no_prediction(study, prediction);
    const bool is_asked_for = study->options.predicted_size > 0;
    set_property(study, "prediction", json_null());
    set_property(study, "no_prediction", json_text(reason));
    if (!reason && is_asked_for)
        say_prediction_made(study, labels, prediction);
    if (!reason || (!is_asked_for && prediction->outcome == PREDICTION_TOO_FEW_SIZES))
        return;
    if (study->set->selection->for_people) {
        document_say(study->set->document, "No prediction: %s.", reason);
    } else if (is_asked_for) {
        document_warn(study->set->document, "no prediction: %s", reason);
    }
}

/* ---- The whole ---- */

static void remark_on_times(const Study *study, Table *table)
{
    const Counter *counter = &run_set_newest(study->set)->counter;
    if (study->set->selection->focus) {
        table_remark(table, "These are the average peer's figures under --focus.");
    } else if (study->is_elapsed) {
        table_remark(table, "A time is the slowest peer's elapsed time.");
    } else if (run_set_has_flag(study->set, RUN_STATISTICS_ONLY)) {
        table_remark(table, "A %s is the average peer's, where the source gives only statistics.",
                     run_set_wording(study->set).cost);
    } else if (unit_is_time(counter->unit) && counter->clock == RUN_CLOCK_CPU) {
        table_remark(table, "A time is the most CPU time seen on one peer; waiting may be missing from it.");
    } else {
        table_remark(table, "A %s is the most that was seen on one peer.", run_set_wording(study->set).cost);
    }
    if (study->options.is_weak)
        table_remark(table, "The speed-up allows for work that grows with the size.");
}

bool report_scaling(RunSet *set, const StudyOptions *options, GPtrArray **charts, bool *passed,
                    GError **error)
{
    const LabelledRun *newest = run_set_newest(set);
    set->document->resolution = view_resolution(newest->view) * (double)run_set_scale_factor(set, newest);
    /* The study releases the runs. */
    json_auto_t *counters = counters_to_json(newest->view, error);
    if (!counters)
        return false;
    g_autoptr(Study) study = study_create(set, options, error);
    if (!study)
        return false;
    study_find_causes(study);
    const Prediction prediction = study_predict(study);
    g_autoptr(ItemLabels) labels = item_labels_create(set);

    json_t *run = run_to_json(newest->run, &newest->counter);
    json_object_set(run, "counters", counters);
    set_property(study, "run", run);
    say_title(study);
    say_other_kind(study);
    say_loss(study, labels);
    say_awaited_row(study, labels);
    say_prediction(study, labels, &prediction);
    say_verdict(study);
    warn_of_other_program(study);
    run_set_warn_of_differences(set);
    run_set_warn_of_longest_timers(set);

    remark_on_times(study, add_size_table(study));
    if (set->selection->on_terminal)
        add_loss_bars(study, labels);
    if (!add_row_tables(study, labels, error))
        return false;
    if (charts)
        *charts = study_charts(study, labels);
    *passed = study_passes(study);
    return true;
}
