#include "lib/compare/budgets.h"

#include <math.h>

/* A time that is over its budget by less than its noise is inconclusive. */
static void judge_excess(const Judge *judge, const double *values, double limit, Finding *finding)
{
    const Design *design = &judge->design;
    const unsigned runs = design->runs[SIDE_NEW];
    const double *own = values + design->runs[SIDE_BASE], mean = side_mean(design, values, SIDE_NEW);
    double squares = 0;
    for (unsigned run = 0; run < runs; run++)
        squares += (own[run] - mean) * (own[run] - mean);
    const double counting = limit * design->quantum[SIDE_NEW],
                 measured = runs > 1 ? squares / (runs - 1) / runs : 0;
    if (fmax(counting, measured) == 0)
        return;
    const double score = (mean - limit) / sqrt(fmax(counting, measured));
    finding->p_value = student_tail(score, measured > counting ? runs - 1.0 : INFINITY);
    if (finding->p_value < FALSE_ALARM_CHANCE)
        return;
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->doubt = DOUBT_NOISE;
    finding->runs_needed =
        runs_needed(&(Design){.runs = {runs, runs}}, (Evidence){.score = score}, FALSE_ALARM_CHANCE);
}

/* `finding` has the figure in `new`; a share is still a time, and `scale` turns it into a percentage. */
static void add_budget(Judge *judge, Finding finding, const double *values, long double limit,
                       long double scale)
{
    finding.budget = true;
    finding.adjusted = finding.p_value = finding.limit = NAN;
    finding.verdict = finding.new > limit *(finding.measure == MEASURE_CALLS ? 1 : 1 + 1e-15L)
                          ? VERDICT_REGRESSION
                          : VERDICT_UNCHANGED;
    if (finding.verdict == VERDICT_REGRESSION && finding.measure != MEASURE_CALLS)
        judge_excess(judge, values, (double)limit, &finding);
    finding.base = limit * scale;
    finding.new *= scale;
    g_array_append_val(judge->findings, finding);
}

static long double whole_time(const Judge *judge)
{
    return judge->whole ? side_mean(&judge->design, judge->whole, SIDE_NEW) : 0;
}

static bool can_limit(const Judge *judge, Setting setting, bool recorded, GError **error)
{
    const bool in_seconds = setting == SETTING_MAX_SECONDS || setting == SETTING_MAX_TOTAL_SECONDS;
    return (recorded && !(in_seconds && !unit_is_time(judge->comparison->document->unit))) ||
           fail(error, ERROR_NO_DATA, "%s sets %s, which these runs do not record", judge->rules->path,
                setting_names[setting]);
}

static bool is_counted(const Comparison *comparison, const Aligned *routines, Id item)
{
    for (guint run = side_start(comparison, SIDE_NEW); run < side_end(comparison, SIDE_NEW); run++) {
        if (observation(routines, item, run)->own &&
            figure_known(observation(routines, item, run)->figures[SLOT_CALLS]))
            return true;
    }
    return false;
}

static bool judge_routine(Judge *judge, const Aligned *routines, Id item, double *values, GError **error)
{
    static const struct {
        Setting setting;
        Measure measure;
    } budgets[] = {{SETTING_MAX_SECONDS, MEASURE_SELF},
                   {SETTING_MAX_TOTAL_SECONDS, MEASURE_TOTAL},
                   {SETTING_MAX_SHARE, MEASURE_SHARE},
                   {SETTING_MAX_CALLS, MEASURE_CALLS}};
    Settings settings;
    if (!judge_settings(judge, routines->kind, item, &settings) ||
        !side_has(judge->comparison, routines, item, SIDE_NEW))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        const Slot slot = measure_slot(budgets[i].measure, routines->kind);
        const bool is_share = budgets[i].measure == MEASURE_SHARE;
        if (!setting_given(&settings, budgets[i].setting))
            continue;
        if (!can_limit(judge, budgets[i].setting,
                       comparison_knows(judge->comparison, routines->kind, slot) &&
                           (!is_share || whole_time(judge) > 0),
                       error))
            return false;
        if (slot == SLOT_CALLS && !is_counted(judge->comparison, routines, item)) {
            document_warn(judge->comparison->document,
                          "%s: max-calls is not checked for routines whose calls were not counted; `profkit "
                          "report` leaves their calls blank",
                          judge->rules->path);
            continue;
        }
        const Finding finding = {.new = item_mean(judge->comparison, routines, item, slot, SIDE_NEW),
                                 .item = item,
                                 .kind = routines->kind,
                                 .measure = budgets[i].measure};
        item_values(judge->comparison, routines, item, slot, values);
        add_budget(judge, finding, values,
                   settings.values[budgets[i].setting] * (is_share ? whole_time(judge) : 1),
                   is_share ? 100 / whole_time(judge) : 1);
    }
    return true;
}

bool judge_budgets(Judge *judge, GError **error)
{
    if (!judge->rules->path)
        return true;
    const Settings whole = rules_for_whole_run(judge->rules);
    if (setting_given(&whole, SETTING_MAX_SECONDS)) {
        if (!can_limit(judge, SETTING_MAX_SECONDS, judge->whole != NULL, error))
            return false;
        add_budget(judge, (Finding){.new = whole_time(judge), .measure = MEASURE_RUN}, judge->whole,
                   whole.values[SETTING_MAX_SECONDS], 1);
    }
    const Aligned *routines =
        comparison_align(judge->comparison, comparison_routine_kind(judge->comparison), error);
    g_autofree double *values = g_new(double, judge->comparison->views->len);
    for (Id item = 1; routines && item <= routines->last; item++) {
        if (!judge_routine(judge, routines, item, values, error))
            return false;
    }
    return routines != NULL;
}
