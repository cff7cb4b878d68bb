#include "lib/compare/comparison.h"

#include "formats/format.h"
#include "lib/compare/copies.h"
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
    for (guint i = 0; i < datasets->len; i++) {
        const Dataset *dataset = datasets->pdata[i];
        if (dataset->run->id)
            g_array_append_val(comparison->ids[side], dataset->run->id);
    }
    if (!drop_copies(datasets, comparison->set->document, error))
        return false;
    const char *label = side_names[side].label;
    while (datasets->len > 0) {
        if (!run_set_add(comparison->set, g_ptr_array_steal_index(datasets, 0), label, error))
            return false;
    }
    comparison->sides[side] = run_set_group(comparison->set, label);
    return true;
}

Comparison *comparison_create(Benchmark *benchmark, const Selection *selection, Document *document,
                              GError **error)
{
    GPtrArray *base = benchmark->runs[SIDE_BASE];
    GPtrArray *new = benchmark->runs[SIDE_NEW];
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->benchmark = benchmark->name;
    for (Side side = 0; side < SIDE_COUNT; side++)
        comparison->ids[side] = g_array_new(FALSE, FALSE, sizeof(int64_t));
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
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_unref(comparison->ids[side]);
    run_set_destroy(comparison->set);
    g_free(comparison);
}

bool comparison_peers_differ(const Comparison *comparison)
{
    const RunSet *set = comparison->set;
    for (guint run = 0; run < run_set_count(set); run++) {
        if (run_set_at(set, run)->peers != run_set_newest(set)->peers)
            return true;
    }
    return false;
}

bool comparison_misses_libraries(const Comparison *comparison, Side side)
{
    const Format *format =
        format_named(run_set_at(comparison->set, comparison_newest(comparison, side))->run->format);
    return format && format->misses_libraries;
}

static bool new_side_has_fewer_workers(const Comparison *comparison)
{
    if (!comparison_has_base(comparison))
        return false;
    const RunGroup base = comparison->sides[SIDE_BASE];
    const RunGroup new = comparison->sides[SIDE_NEW];
    uint32_t fewest_in_base = UINT32_MAX;
    for (guint run = base.first; run < run_group_end(base); run++)
        fewest_in_base = MIN(fewest_in_base, run_set_at(comparison->set, run)->workers);
    for (guint run = new.first; run < run_group_end(new); run++) {
        if (run_set_at(comparison->set, run)->workers >= fewest_in_base)
            return false;
    }
    return true;
}

bool comparison_discount_helpers(Comparison *comparison, GError **error)
{
    RunSet *set = comparison->set;
    const LabelledRun *with_most = run_set_newest(set);
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!run_set_discount_helpers(set, run, error))
            return false;
    }
    if (comparison_peers_differ(comparison))
        return true;

    comparison->lost_workers = new_side_has_fewer_workers(comparison);

    /* Were a peer taken for a helper on one side alone, every average would seem to have changed. */
    for (guint run = 0; run < run_set_count(set); run++) {
        if (run_set_at(set, run)->workers > with_most->workers)
            with_most = run_set_at(set, run);
    }
    for (guint run = 0; run < run_set_count(set); run++) {
        run_set_at(set, run)->workers = with_most->workers;
        run_set_at(set, run)->divisor = with_most->divisor;
    }
    return true;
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

/* Appends ", run 3" or ", the mean of runs 1, 2, 3". */
static void list_run_ids(const RunSet *set, RunGroup group, GString *line)
{
    g_string_append(line, group.count > 1 ? ", the mean of runs " : ", run ");
    for (guint run = group.first; run < run_group_end(group); run++) {
        g_string_append_printf(line, "%s%" PRId64, run > group.first ? ", " : "",
                               run_set_at(set, run)->run->id);
    }
}

static void describe_peers(const RunSet *set, const LabelledRun *labelled, GString *line)
{
    if (set->selection->statistic == STATISTIC_SUM) {
        g_string_append_printf(line, ", sum of %u peer%s", labelled->peers, plural(labelled->peers));
        return;
    }
    g_string_append_printf(line, ", average of %u peer%s", labelled->workers, plural(labelled->workers));
    const uint32_t helpers = labelled->peers - labelled->workers;
    if (helpers > 0)
        g_string_append_printf(line, " with the time of %u helper%s added", helpers, plural(helpers));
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
    for (guint i = 0; i < comparison->ids[side]->len; i++)
        json_array_append_new(ids, json_integer(g_array_index(comparison->ids[side], int64_t, i)));

    g_autoptr(GString) line = g_string_new(side_names[side].heading);
    g_string_append_printf(line, "\"%s\"", run->name);
    const bool is_stored = run->id != 0;
    if (is_stored)
        list_run_ids(set, comparison->sides[side], line);
    g_string_append_printf(line, "; %s", run->format);
    if (dataset_counter_count(newest->view->dataset) > 1)
        g_string_append_printf(line, ", counter %s", newest->counter.name);
    if (run->peers > 1)
        describe_peers(set, newest, line);
    if (comparison->benchmark)
        g_string_append_printf(line, ", benchmark %s", comparison->benchmark);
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
