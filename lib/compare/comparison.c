#include "lib/compare/comparison.h"

#include "lib/compare/shared_counter.h"
#include "lib/report/describe.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *label;
    const char *heading;
    const char *json_key;
} side_names[SIDE_COUNT] = {
    [SIDE_BASE] = {.label = "base", .heading = "Base: ", .json_key = "baseline"},
    [SIDE_NEW] = {.label = "new", .heading = "New:  ", .json_key = "run"},
};

/* Puts in each run's place its dataset in the counter that is compared. */
static bool choose_counter(GPtrArray *datasets, const Dataset *newest, const char *name, GError **error)
{
    for (guint i = 0; i < datasets->len; i++) {
        Dataset *chosen = shared_counter_find(datasets->pdata[i], newest, name, error);
        if (!chosen)
            return false;
        datasets->pdata[i] = chosen;
    }
    return true;
}

static bool add_side(Comparison *comparison, Side side, GPtrArray *datasets, GError **error)
{
    const char *label = side_names[side].label;
    while (datasets->len > 0) {
        if (!run_set_add(comparison->set, g_ptr_array_steal_index(datasets, 0), label, error))
            return false;
    }
    comparison->sides[side] = run_set_group(comparison->set, label);
    return true;
}

Comparison *comparison_create(GPtrArray *base, GPtrArray *new, const Selection *selection, Document *document,
                              GError **error)
{
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->set = run_set_create(selection, document, error);
    if (!comparison->set)
        return NULL;
    const Dataset *newest = new->pdata[new->len - 1];
    if (!choose_counter(new, newest, selection->counters, error))
        return NULL;
    if (!choose_counter(base, newest, selection->counters, error))
        return NULL;
    if (!add_side(comparison, SIDE_BASE, base, error))
        return NULL;
    if (!add_side(comparison, SIDE_NEW, new, error))
        return NULL;
    if (!run_set_fold_runtimes(comparison->set, error))
        return NULL;
    const NoiseModel noise = comparison_noise(comparison, false);
    document->resolution = fmax(noise.rounding, noise.sample_weight[SIDE_NEW]);
    return g_steal_pointer(&comparison);
}

void comparison_destroy(Comparison *comparison)
{
    if (!comparison)
        return;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        alignment_destroy(comparison->alignments[kind]);
    run_set_destroy(comparison->set);
    g_free(comparison);
}

const Alignment *comparison_align(Comparison *comparison, Kind kind, GError **error)
{
    if (!comparison->alignments[kind])
        comparison->alignments[kind] = alignment_create(comparison->set, kind, error);
    return comparison->alignments[kind];
}

NoiseModel comparison_noise(const Comparison *comparison, bool one_peer)
{
    NoiseModel noise = {.rounding = run_set_rounding(comparison->set),
                        .drift = run_set_drift(comparison->set)};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        noise.runs[side] = comparison->sides[side].count;
        noise.sample_weight[side] = run_set_sample_weight(comparison->set, comparison->sides[side], one_peer);
    }
    return noise;
}

/* Appends ", run 3" or ", the mean of runs 1, 2, 3" to the line, and the same ids to the array. */
static void list_run_ids(const RunSet *set, RunGroup group, GString *line, json_t *ids)
{
    g_string_append(line, group.count > 1 ? ", the mean of runs " : ", run ");
    for (guint run = group.first; run < run_group_end(group); run++) {
        const int64_t id = run_set_at(set, run)->run->id;
        g_string_append_printf(line, "%s%" PRId64, run > group.first ? ", " : "", id);
        json_array_append_new(ids, json_integer(id));
    }
}

static bool describe_side(const Comparison *comparison, Side side, GError **error)
{
    const RunSet *set = comparison->set;
    const LabelledRun *newest = run_set_at(set, comparison_newest(comparison, side));
    const Run *run = newest->run;
    json_t *counters = counters_to_json(newest->view, error);
    if (!counters)
        return false;
    json_t *ids = json_array();

    g_autoptr(GString) line = g_string_new(side_names[side].heading);
    g_string_append_printf(line, "\"%s\"", run->name);
    const bool is_stored = run->id != 0;
    if (is_stored)
        list_run_ids(set, comparison->sides[side], line, ids);
    g_string_append_printf(line, "; %s", run->format);
    if (dataset_counter_count(newest->view->dataset) > 1)
        g_string_append_printf(line, ", counter %s", newest->counter.name);
    if (run->peers > 1) {
        const char *statistic = set->selection->statistic == STATISTIC_SUM ? "sum" : "average";
        g_string_append_printf(line, ", %s of %u peer%s", statistic, newest->peers, plural(newest->peers));
    }
    const char *commit = dictionary_get(run->tags, TAG_COMMIT);
    if (commit)
        g_string_append_printf(line, ", commit %s", commit);
    document_say(set->document, "%s", line->str);

    json_t *object = run_to_json(run, &newest->counter);
    json_object_set_new(object, "runs", ids);
    json_object_set_new(object, "counters", counters);
    json_object_set_new(set->document->properties, side_names[side].json_key, object);
    return true;
}

bool comparison_describe(const Comparison *comparison, GError **error)
{
    json_t *properties = comparison->set->document->properties;
    if (comparison_has_base(comparison)) {
        if (!describe_side(comparison, SIDE_BASE, error))
            return false;
    } else {
        json_object_set_new(properties, side_names[SIDE_BASE].json_key, json_null());
    }
    if (!describe_side(comparison, SIDE_NEW, error))
        return false;
    run_set_warn_of_differences(comparison->set);
    return true;
}
