#include "lib/compare/scaling/study.h"

#include "lib/compare/measure.h"
#include "lib/model/runtime.h"
#include "lib/util/order.h"

#include <math.h>

/* A difference of less than this part of a time comes from arithmetic. */
#define ROUNDING 1e-9

/* ---- Reading the runs ---- */

static bool choose_rows(Study *study, GError **error)
{
    const RunSet *set = study->set;
    study->kind = study->options.by_path ? KIND_PATH : run_set_routine_kind(set);
    if (!counter_is_measured(&run_set_newest(set)->counter)) {
        return fail(error, ERROR_NO_DATA, "'%s' has only counts of calls or lines, and scaling needs times",
                    run_set_newest(set)->run->name);
    }
    if (set->selection->focus && study->kind == KIND_LOOP)
        return fail(error, ERROR_USAGE, "--focus follows call paths, which loops do not have");
    study->rows_overlap = !run_set_knows(set, study->kind, measure_slot(MEASURE_SELF, study->kind));
    const Measure measure = study->rows_overlap ? MEASURE_TOTAL : MEASURE_SELF;
    study->estimate_remark = measure_estimate_remark(set, measure, study->kind);
    return measure_available(set, measure, study->kind, error);
}

static RunTimes *times_at(const GArray *runs, guint run)
{
    return &g_array_index(runs, RunTimes, run);
}

/* RunTimes, by the run's number in the set. */
static GArray *read_runs(const Study *study, GError **error)
{
    const Slot slot = measure_slot(study->rows_overlap ? MEASURE_TOTAL : MEASURE_SELF, study->kind);
    g_autoptr(GArray) runs = g_array_new(FALSE, TRUE, sizeof(RunTimes));
    g_array_set_clear_func(runs, (GDestroyNotify)run_times_clear);
    g_array_set_size(runs, run_set_count(study->set));
    for (guint run = runs->len; run-- > 0;) {
        if (!run_times_read(study->set, run, study->kind, slot, times_at(runs, run), error))
            return NULL;
        if (times_at(runs, run)->is_capped)
            document_warn(study->set->document, "estimates stop at the heaviest paths");
    }
    for (guint run = 0; run < runs->len; run++)
        run_times_use_timed_calls(times_at(runs, run), study->set->catalog);
    return g_steal_pointer(&runs);
}

static void warn_of_starved_runs(const Study *study, const GArray *runs)
{
    guint starved = 0;
    const char *name = NULL;
    for (guint run = 0; run < runs->len; run++) {
        if (times_at(runs, run)->is_starved) {
            starved++;
            name = run_set_at(study->set, run)->run->name;
        }
    }
    if (starved > 0) {
        document_warn(study->set->document,
                      "%u of the %u runs had to wait for a free core, '%s' for one; that counts as lost time",
                      starved, runs->len, name);
    }
}

static bool all_have_elapsed_time(const Study *study, const GArray *runs)
{
    for (guint run = 0; run < runs->len; run++) {
        if (isnan(times_at(runs, run)->elapsed.mean))
            return false;
    }
    return unit_is_time(study->set->document->unit) && !study->set->selection->focus;
}

static Length length_of(const Study *study, const RunTimes *times)
{
    if (study->is_elapsed)
        return times->elapsed;
    if (!isnan(times->profiled.mean) && !study->set->selection->focus)
        return times->profiled;
    /* Where items overlap, the longest stands for the run. */
    Length length = {0};
    for (Id id = 1; id < times->items->len; id++) {
        const ItemTimes item = run_times_of(times, id);
        if (study->rows_overlap) {
            length.mean = fmax(length.mean, item.time);
            length.longest = fmax(length.longest, fmax(item.time, item.most));
        } else if (!isnan(item.time)) {
            length.mean += item.time;
            length.longest = length.mean;
        }
    }
    return length;
}

/* ---- Sizes ---- */

static void choose_axis(Study *study, const GArray *runs)
{
    if (study->options.axis.kind != AXIS_NOT_CHOSEN)
        return;
    study->options.axis.kind = AXIS_THREADS;
    for (guint run = 1; run < run_set_count(study->set); run++) {
        if (times_at(runs, run)->ranks != times_at(runs, 0)->ranks)
            study->options.axis.kind = AXIS_RANKS;
    }
}

static const Run *first_run_of(const Study *study, const StudySize *size)
{
    return run_set_at(study->set, g_array_index(size->runs, guint, 0))->run;
}

static bool check_repeat(const Study *study, const StudySize *size, const Run *run, const RunTimes *times,
                         GError **error)
{
    const Run *first = first_run_of(study, size);
    g_autofree char *words = size_words(study->options.axis, size->size);
    if (g_strcmp0(dictionary_get(run->tags, TAG_BENCHMARK), dictionary_get(first->tags, TAG_BENCHMARK)) !=
        0) {
        return fail(error, ERROR_NO_DATA,
                    "'%s' and '%s' both have %s, but are of different benchmarks; --where benchmark=NAME "
                    "chooses one",
                    first->name, run->name, words);
    }
    if (times->ranks == size->ranks && times->threads == size->threads)
        return true;
    g_autofree char *difference = g_strdup_printf(
        "'%s' and '%s' both have %s, but differ in ranks x threads: %u x %u and %u x %u", first->name,
        run->name, words, size->ranks, size->threads, times->ranks, times->threads);
    const AxisKind axis = study->options.axis.kind;
    if (axis == AXIS_RANKS || axis == AXIS_THREADS)
        return fail(error, ERROR_NO_DATA, "%s. Name fewer runs, or say --by cores", difference);
    document_warn(study->set->document, "%s; they are averaged", difference);
    return true;
}

static bool add_to_its_size(Study *study, guint number, const RunTimes *times, GError **error)
{
    const Run *run = run_set_at(study->set, number)->run;
    double size = 0;
    if (!axis_size_of(study->options.axis, run, times->ranks, times->threads, &size, error))
        return false;
    guint place = 0;
    while (place < study->sizes->len && study_size(study, place)->size < size)
        place++;
    if (place == study->sizes->len || study_size(study, place)->size != size) {
        const StudySize added = {.size = size,
                                 .runs = g_array_new(FALSE, FALSE, sizeof(guint)),
                                 .ranks = times->ranks,
                                 .threads = times->threads,
                                 .least_time = INFINITY};
        g_array_insert_val(study->sizes, place, added);
    } else if (!check_repeat(study, study_size(study, place), run, times, error)) {
        return false;
    }
    g_array_append_val(study_size(study, place)->runs, number);
    return true;
}

static bool average_repeats(const Study *study, const GArray *runs, StudySize *size, GError **error)
{
    const guint repeats = size->runs->len;
    for (guint i = 0; i < repeats; i++) {
        const guint run = g_array_index(size->runs, guint, i);
        const RunTimes *times = times_at(runs, run);
        const Length length = length_of(study, times);
        if (!(length.mean > 0)) {
            return fail(error, ERROR_NO_DATA, "'%s' has no %s%s", run_set_at(study->set, run)->run->name,
                        run_set_wording(study->set).noun,
                        study->set->selection->focus ? " under --focus" : "");
        }
        size->time += length.longest / repeats;
        size->mean_time += length.mean / repeats;
        size->least_time = fmin(size->least_time, length.longest);
        size->most_time = fmax(size->most_time, length.longest);
        size->load_balance += study->set->selection->focus ? NAN : times->load_balance / repeats;
        size->imbalance += times->imbalance / repeats;
    }
    return true;
}

static bool group_by_size(Study *study, const GArray *runs, GError **error)
{
    const bool was_chosen = study->options.axis.kind != AXIS_NOT_CHOSEN;
    choose_axis(study, runs);
    for (guint run = 0; run < runs->len; run++) {
        if (!add_to_its_size(study, run, times_at(runs, run), error))
            return false;
    }
    if (study->sizes->len < 2) {
        const StudySize *only = study_size(study, 0);
        g_autofree char *words = was_chosen
                                     ? size_words(study->options.axis, only->size)
                                     : g_strdup_printf("%u x %u ranks x threads", only->ranks, only->threads);
        return fail(error, ERROR_NO_DATA,
                    "scaling needs two sizes or more, and every run has %s. --by says what the size is; for "
                    "a run of several files, name their folder",
                    words);
    }
    for (guint i = 0; i < study->sizes->len; i++) {
        if (!average_repeats(study, runs, study_size(study, i), error))
            return false;
    }
    return true;
}

/* ---- Rows ---- */

static StudyRow *row_create(const Study *study, Part part)
{
    const ItemTimes unknown = {.time = NAN, .total = NAN, .average = NAN, .most = NAN, .least = NAN};
    StudyRow *row = g_new(StudyRow, 1);
    *row = (StudyRow){.part = part,
                      .times = g_new0(double, study->sizes->len),
                      .totals = g_new0(double, study->sizes->len),
                      .smallest = unknown,
                      .largest = unknown,
                      .predicted = {.value = NAN, .low = NAN, .high = NAN}};
    return row;
}

static void row_destroy(gpointer pointer)
{
    StudyRow *row = pointer;
    g_free(row->times);
    g_free(row->totals);
    g_free(row);
}

static ItemTimes mean_of_repeats(const GArray *runs, const StudySize *size, Id item)
{
    const guint repeats = size->runs->len;
    ItemTimes mean = {0};
    for (guint i = 0; i < repeats; i++) {
        const ItemTimes times = run_times_of(times_at(runs, g_array_index(size->runs, guint, i)), item);
        mean.time += times.time / repeats;
        mean.total += times.total / repeats;
        mean.average += times.average / repeats;
        mean.most += times.most / repeats;
        mean.least += times.least / repeats;
    }
    return mean;
}

static void add_if_it_has_time(Study *study, StudyRow *row)
{
    for (guint i = 0; i < study->sizes->len; i++) {
        const double least = row->part == PART_ITEM ? 0 : ROUNDING * study_size(study, i)->time;
        if (fabs(row->times[i]) > least || (row->part == PART_ITEM && row->totals[i] > 0)) {
            g_ptr_array_add(study->rows, row);
            return;
        }
    }
    row_destroy(row);
}

static void add_item(Study *study, const GArray *runs, Id item)
{
    StudyRow *row = row_create(study, PART_ITEM);
    row->item = item;
    row->routine = run_set_routine_of(study->set, study->kind, item);
    for (guint i = 0; i < study->sizes->len; i++) {
        const ItemTimes mean = mean_of_repeats(runs, study_size(study, i), item);
        row->times[i] = mean.time;
        row->totals[i] = mean.total;
        if (i == 0)
            row->smallest = mean;
        row->largest = mean;
    }
    add_if_it_has_time(study, row);
}

static bool is_known_throughout(const Study *study, const StudyRow *row)
{
    for (guint i = 0; i < study->sizes->len; i++) {
        if (isnan(row->times[i]))
            return false;
    }
    return true;
}

/* An item whose time is unknown at some size has no loss, so all its times stay in the rest. */
static double time_outside_items(const Study *study, guint index)
{
    double rest = study_size(study, index)->mean_time;
    for (guint i = 0; i < study->rows->len; i++) {
        const StudyRow *row = study_row(study, i);
        if (is_known_throughout(study, row))
            rest -= row->times[index];
    }
    return rest;
}

/* A thread that idles while another works costs no time of its own: that work has its row. Idle rows keep
 * only what the others leave of the peer's time. */
static void trim_idle_rows(const Study *study, const GPtrArray *idle_rows, guint index)
{
    double idle = 0;
    for (guint i = 0; i < idle_rows->len; i++)
        idle += ((const StudyRow *)idle_rows->pdata[i])->times[index];
    const double overlap = -time_outside_items(study, index);
    if (idle <= 0 || overlap <= 0)
        return;
    for (guint i = 0; i < idle_rows->len; i++)
        ((StudyRow *)idle_rows->pdata[i])->times[index] *= fmax(0, 1 - overlap / idle);
}

static void add_other_parts(Study *study)
{
    g_autoptr(GPtrArray) idle_rows = g_ptr_array_new();
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        if (routine_runtime(row->routine) == RUNTIME_OPENMP_IDLE && is_known_throughout(study, row))
            g_ptr_array_add(idle_rows, row);
    }
    StudyRow *waiting = row_create(study, PART_WAITING);
    StudyRow *rest = row_create(study, PART_REST);
    for (guint i = 0; i < study->sizes->len; i++) {
        trim_idle_rows(study, idle_rows, i);
        waiting->times[i] = study_size(study, i)->time - study_size(study, i)->mean_time;
        waiting->totals[i] = NAN;
        rest->times[i] = time_outside_items(study, i);
        rest->totals[i] = NAN;
    }
    add_if_it_has_time(study, waiting);
    add_if_it_has_time(study, rest);
}

/* Unknown losses come last. Ties go to the longer row, and then by name. */
static int compare_greatest_loss_first(gconstpointer left, gconstpointer right)
{
    const StudyRow *a = *(const StudyRow *const *)left;
    const StudyRow *b = *(const StudyRow *const *)right;
    int order = COMPARE(isnan(a->loss) != 0, isnan(b->loss) != 0);
    if (order == 0)
        order = COMPARE(b->loss, a->loss);
    if (order == 0)
        order = COMPARE(a->part, b->part);
    if (order == 0)
        order = COMPARE(fmax(b->largest.time, 0), fmax(a->largest.time, 0));
    return order != 0 || a->part != PART_ITEM ? order : routine_compare(a->routine, b->routine);
}

static double difference_beyond_rounding(double time, double ideal)
{
    return fabs(time - ideal) <= ROUNDING * fabs(time) ? 0 : time - ideal;
}

static void add_rows(Study *study, const GArray *runs)
{
    for (Id item = 1; item <= catalog_last_item(study->set->catalog, study->kind); item++)
        add_item(study, runs, item);
    if (!study->rows_overlap)
        add_other_parts(study);
    const guint last = study_last(study);
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        const double ideal = row->times[0] * study_ideal_factor(study, last);
        row->loss =
            is_known_throughout(study, row) ? difference_beyond_rounding(row->times[last], ideal) : NAN;
    }
    g_ptr_array_sort(study->rows, compare_greatest_loss_first);
}

/* ---- The study ---- */

static void size_clear(gpointer size)
{
    g_array_unref(((StudySize *)size)->runs);
}

Study *study_create(RunSet *set, const StudyOptions *options, GError **error)
{
    g_autoptr(Study) study = g_new(Study, 1);
    *study = (Study){.set = set,
                     .options = *options,
                     .sizes = g_array_new(FALSE, FALSE, sizeof(StudySize)),
                     .rows = g_ptr_array_new_with_free_func(row_destroy)};
    g_array_set_clear_func(study->sizes, size_clear);
    if (!choose_rows(study, error))
        return NULL;
    g_autoptr(GArray) runs = read_runs(study, error);
    if (!runs)
        return NULL;
    warn_of_starved_runs(study, runs);
    study->is_elapsed = all_have_elapsed_time(study, runs);
    if (!group_by_size(study, runs, error))
        return NULL;
    add_rows(study, runs);
    return g_steal_pointer(&study);
}

void study_destroy(Study *study)
{
    if (!study)
        return;
    g_array_unref(study->sizes);
    g_ptr_array_unref(study->rows);
    g_free(study);
}

double study_growth(const Study *study, guint index)
{
    return study_size(study, index)->size / study_size(study, 0)->size;
}

double study_ideal_factor(const Study *study, guint index)
{
    return study->options.is_weak ? 1 : 1 / study_growth(study, index);
}

double study_efficiency(const Study *study, guint index)
{
    return study_size(study, 0)->time * study_ideal_factor(study, index) / study_size(study, index)->time;
}

double study_speedup(const Study *study, guint index)
{
    return study_efficiency(study, index) * study_growth(study, index);
}

double study_loss(const Study *study)
{
    const guint last = study_last(study);
    const double ideal = study_size(study, 0)->time * study_ideal_factor(study, last);
    return difference_beyond_rounding(study_size(study, last)->time, ideal);
}

double study_share_of_loss(const Study *study, const StudyRow *row)
{
    const double loss = study_loss(study);
    return loss > 0 ? row->loss / loss : NAN;
}

guint study_worst_size(const Study *study)
{
    guint worst = 1;
    for (guint i = 2; i < study->sizes->len; i++) {
        if (study_efficiency(study, i) <= study_efficiency(study, worst))
            worst = i;
    }
    return worst;
}

bool study_passes(const Study *study)
{
    return study_efficiency(study, study_worst_size(study)) >= study->options.min_efficiency - ROUNDING;
}

bool study_row_waits(const StudyRow *row)
{
    return row->part == PART_WAITING || (row->routine && routine_waits(row->routine));
}
