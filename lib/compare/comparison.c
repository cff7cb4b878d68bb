#include "lib/compare/comparison.h"

#include "lib/report/analysis.h"
#include "lib/select/paths.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

static bool add_views(Comparison *comparison, const GPtrArray *datasets, GError **error)
{
    for (guint i = 0; i < datasets->len; i++) {
        View *view = view_create(datasets->pdata[i], comparison->selection, comparison->document, error);
        if (!view)
            return false;
        g_ptr_array_add(comparison->views, view);
        const Run *first = comparison_view(comparison, 0)->run;
        if (!unit_equal(run_unit(first), run_unit(view->run))) {
            return fail(error, ERROR_NO_DATA, "'%s' is in %s and '%s' in %s, which cannot be compared",
                        first->name, unit_name(run_unit(first)), view->run->name,
                        unit_name(run_unit(view->run)));
        }
    }
    return true;
}

Comparison *comparison_create(const GPtrArray *base, const GPtrArray *new, const Selection *selection,
                              Document *document, GError **error)
{
    g_autoptr(Comparison) comparison = g_new(Comparison, 1);
    *comparison = (Comparison){.selection = selection,
                               .document = document,
                               .catalog = catalog_create(),
                               .runs = {base->len, new->len},
                               .views = g_ptr_array_new_with_free_func((GDestroyNotify)view_destroy),
                               .matchings = g_ptr_array_new_with_free_func((GDestroyNotify)matching_destroy)};
    g_ptr_array_set_size(comparison->matchings, (gint)(base->len + new->len));
    if (selection->threads == THREAD_VIEW_SPLIT) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "runs are compared with --threads sum or max, not split");
        return NULL;
    }
    if (!add_views(comparison, base, error) || !add_views(comparison, new, error))
        return NULL;
    const Design design = comparison_design(comparison, false);
    document->unit = run_unit(side_newest(comparison, SIDE_NEW)->run);
    document->resolution = fmax(design.rounding, design.quantum[SIDE_NEW]);
    return g_steal_pointer(&comparison);
}

void comparison_destroy(Comparison *comparison)
{
    if (!comparison)
        return;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (comparison->aligned[kind])
            g_array_unref(comparison->aligned[kind]->observations);
        g_free(comparison->aligned[kind]);
    }
    g_ptr_array_unref(comparison->matchings);
    g_ptr_array_unref(comparison->views);
    catalog_destroy(comparison->catalog);
    g_free(comparison);
}

bool comparison_knows(const Comparison *comparison, Kind kind, Slot slot)
{
    for (guint run = 0; run < comparison->views->len; run++) {
        const Dataset *dataset = comparison_view(comparison, run)->dataset;
        const bool from_arcs = kind == KIND_PATH && !dataset_has(dataset, kind) && paths_available(dataset);
        if (!dataset_knows(dataset, from_arcs ? KIND_ROUTINE : kind, slot))
            return false;
    }
    return true;
}

bool comparison_flagged(const Comparison *comparison, uint32_t flags)
{
    for (guint run = 0; run < comparison->views->len; run++) {
        if (comparison_view(comparison, run)->run->flags & flags)
            return true;
    }
    return false;
}

Kind comparison_routine_kind(const Comparison *comparison)
{
    const Dataset *dataset = side_newest(comparison, SIDE_NEW)->dataset;
    return !dataset_has(dataset, KIND_ROUTINE) && dataset_has(dataset, KIND_LOOP) ? KIND_LOOP : KIND_ROUTINE;
}

const Observation *observation(const Aligned *aligned, Id item, guint run)
{
    return &g_array_index(aligned->observations, Observation, (size_t)item * aligned->runs + run);
}

static void observe(Aligned *aligned, Id item, guint run, Id own, const Figure *figures, Spread spread)
{
    Observation *seen = (Observation *)observation(aligned, item, run);
    if (!seen->own) {
        *seen =
            (Observation){{FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN}, spread.max, spread.max_peer, own};
    }
    for (Slot slot = 0; slot <= SLOT_CALLS; slot++)
        figure_add(&seen->figures[slot], figures[slot]);
}

/* Leaves paths->ranking NULL where the run's summary will do. */
static bool rank_if_needed(View *view, Kind kind, Paths *paths, GError **error)
{
    if (kind == KIND_PATH)
        return !paths_available(view->dataset) || paths_rank(view, true, paths, error);
    if (!view->selection->focus || (kind != KIND_ROUTINE && kind != KIND_ARC))
        return true;
    const RankingSpec spec = {.kind = kind, .whole_catalog = true, .unfiltered = true, .uncut = true};
    paths->ranking = rank_in_focus(view, spec, error);
    return paths->ranking != NULL;
}

static bool align_run(Comparison *comparison, Aligned *aligned, guint run, GError **error)
{
    View *view = comparison_view(comparison, run);
    const Kind kind = aligned->kind;
    const Slot time = kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF;
    g_auto(Paths) paths = {0};
    const Summary *summary = view_summary(view, kind, error);
    if (!summary || !dataset_summary(view->dataset, KIND_ROUTINE, error) ||
        !rank_if_needed(view, kind, &paths, error))
        return false;
    if (!comparison->matchings->pdata[run])
        comparison->matchings->pdata[run] = matching_create(view->catalog, comparison->catalog);
    g_autofree Id *items = matching_items(comparison->matchings->pdata[run], kind);
    aligned->last = catalog_last_item(comparison->catalog, kind);
    aligned->estimated |= paths.estimated;
    aligned->capped |= paths.capped;
    g_array_set_size(aligned->observations, (aligned->last + 1) * aligned->runs);
    for (guint i = 0; paths.ranking && i < paths.ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(paths.ranking, i);
        observe(aligned, items[entry->item], run, entry->item, entry->figures,
                summary_spread(entry->over_peers, entry->item, time));
    }
    for (Id item = 1; !paths.ranking && item <= summary_last_item(summary); item++) {
        if (summary_tally(summary, item)) {
            observe(aligned, items[item], run, item, summary_tally(summary, item)->sums,
                    summary_spread(summary, item, time));
        }
    }
    return true;
}

const Aligned *comparison_align(Comparison *comparison, Kind kind, GError **error)
{
    if (comparison->aligned[kind])
        return comparison->aligned[kind];
    Aligned *aligned = comparison->aligned[kind] = g_new(Aligned, 1);
    *aligned = (Aligned){kind, 0, comparison->views->len, g_array_new(FALSE, TRUE, sizeof(Observation))};
    for (guint run = aligned->runs; run-- > 0;) {
        if (!align_run(comparison, aligned, run, error))
            return NULL;
    }
    return aligned;
}

bool side_has(const Comparison *comparison, const Aligned *aligned, Id item, Side side)
{
    for (guint run = side_start(comparison, side); run < side_end(comparison, side); run++) {
        if (observation(aligned, item, run)->own)
            return true;
    }
    return false;
}

static long double value_in_run(const Comparison *comparison, const Aligned *aligned, Id item, Slot slot,
                                guint run)
{
    return (long double)figure_or_zero(observation(aligned, item, run)->figures[slot]) /
           view_divisor(comparison_view(comparison, run));
}

void item_values(const Comparison *comparison, const Aligned *aligned, Id item, Slot slot, double *values)
{
    for (guint run = 0; run < aligned->runs; run++)
        values[run] = (double)value_in_run(comparison, aligned, item, slot, run);
}

long double item_mean(const Comparison *comparison, const Aligned *aligned, Id item, Slot slot, Side side)
{
    if (comparison->runs[side] == 0)
        return NAN;
    /* As offsets from the first, so that equal values have exactly their own mean. */
    const long double first = value_in_run(comparison, aligned, item, slot, side_start(comparison, side));
    long double offsets = 0;
    for (guint run = side_start(comparison, side) + 1; run < side_end(comparison, side); run++)
        offsets += value_in_run(comparison, aligned, item, slot, run) - first;
    return first + offsets / comparison->runs[side];
}

bool whole_run_values(const Comparison *comparison, double *values, const char **statistic, GError **error)
{
    const Run *newest = side_newest(comparison, SIDE_NEW)->run;
    const char *const choices[] = {newest->clock == RUN_CLOCK_WALL ? STAT_ELAPSED : STAT_CPU, STAT_PROFILED};
    *statistic = NULL;
    for (size_t choice = unit_is_time(run_unit(newest)) ? 0 : 1;
         choice < G_N_ELEMENTS(choices) && !*statistic; choice++) {
        *statistic = choices[choice];
        for (guint run = 0; run < comparison->views->len; run++) {
            Figure sum = 0;
            if (!view_statistic(comparison_view(comparison, run), choices[choice], &sum, error))
                return false;
            values[run] = (double)figure_or_zero(sum) / view_divisor(comparison_view(comparison, run));
            *statistic = figure_known(sum) ? *statistic : NULL;
        }
    }
    return true;
}

Design comparison_design(const Comparison *comparison, bool one_peer)
{
    Design design = {.runs = {comparison->runs[SIDE_BASE], comparison->runs[SIDE_NEW]}, .drift = TIME_DRIFT};
    for (guint run = 0; run < comparison->views->len; run++) {
        const View *view = comparison_view(comparison, run);
        const Side side = run < comparison->runs[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
        const double divisor = (double)design.runs[side] * (one_peer ? 1 : view_divisor(view));
        const Figure period =
            unit_equal(run_unit(view->run), unit_counting("samples")) ? 1 : view->run->sample_period;
        design.quantum[side] = fmax(design.quantum[side], (double)period / divisor);
        design.rounding = fmax(design.rounding, period ? 0 : (double)view->run->rounding);
    }
    return design;
}

static void describe_side(const Comparison *comparison, Side side)
{
    const Run *newest = side_newest(comparison, side)->run;
    const guint count = comparison->runs[side];
    json_t *object = run_to_json(newest), *ids = json_array();
    g_autoptr(GString) line = g_string_new(side == SIDE_BASE ? "Base: " : "New:  ");
    g_string_append_printf(line, "\"%s\"", newest->name);
    for (guint run = side_start(comparison, side); run < side_end(comparison, side) && newest->id; run++) {
        const int64_t id = comparison_view(comparison, run)->run->id;
        json_array_append_new(ids, json_integer(id));
        g_string_append_printf(line, "%s%" PRId64,
                               json_array_size(ids) > 1 ? ", "
                               : count > 1              ? ", the mean of runs "
                                                        : ", run ",
                               id);
    }
    g_string_append_printf(line, "; %s", newest->format);
    if (newest->peers > 1) {
        g_string_append_printf(
            line, ", %s of %u peer%s", comparison->selection->statistic == STATISTIC_SUM ? "sum" : "average",
            side_newest(comparison, side)->peers, plural(side_newest(comparison, side)->peers));
    }
    if (dictionary_get(newest->tags, TAG_COMMIT))
        g_string_append_printf(line, ", commit %s", dictionary_get(newest->tags, TAG_COMMIT));
    document_say(comparison->document, "%s", line->str);
    json_object_set_new(object, "runs", ids);
    json_object_set_new(comparison->document->properties, side == SIDE_BASE ? "baseline" : "run", object);
}

static void warn_of_differences(Document *document, const Run *run, const Run *newest)
{
    if (run->peers != newest->peers) {
        document_warn(document, "the runs differ in peers: %u in '%s', %u in '%s'", run->peers, run->name,
                      newest->peers, newest->name);
    }
    if (run->threads != newest->threads) {
        document_warn(document, "the runs differ in threads: %u in '%s', %u in '%s'", run->threads, run->name,
                      newest->threads, newest->name);
    }
    if (run->method != newest->method || strcmp(run->format, newest->format) != 0) {
        document_warn(document, "the runs differ in method: %s (%s) in '%s', %s (%s) in '%s'",
                      method_names[run->method], run->format, run->name, method_names[newest->method],
                      newest->format, newest->name);
    }
    if (run->clock != newest->clock) {
        document_warn(document, "the runs differ in clock: %s in '%s', %s in '%s'",
                      run_clock_names[run->clock], run->name, run_clock_names[newest->clock], newest->name);
    }
    if (run->flags & RUN_PARTIAL)
        document_warn(document, "'%s' was ended early, so its figures are short", run->name);
}

void comparison_warn(const Comparison *comparison)
{
    for (guint run = 0; run < comparison->views->len; run++) {
        warn_of_differences(comparison->document, comparison_view(comparison, run)->run,
                            side_newest(comparison, SIDE_NEW)->run);
    }
    json_t *warnings = json_array();
    for (guint i = 0; i < comparison->document->warnings->len; i++)
        json_array_append_new(warnings, json_text(comparison->document->warnings->pdata[i]));
    json_object_set_new(comparison->document->properties, "warnings", warnings);
}

void comparison_describe(const Comparison *comparison)
{
    if (comparison->runs[SIDE_BASE]) {
        describe_side(comparison, SIDE_BASE);
    } else {
        json_object_set_new(comparison->document->properties, "baseline", json_null());
    }
    describe_side(comparison, SIDE_NEW);
    comparison_warn(comparison);
}
