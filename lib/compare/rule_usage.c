#include "lib/compare/rule_usage.h"

#include "lib/select/runtimes/fold.h"
#include "lib/select/runtimes/folded_away.h"

typedef struct {
    bool matches;    /* some item */
    bool has_effect; /* it ignores that item, or the item is checked */
} RuleUsage;

/* A budget must find its routine on the new side: one that was renamed would otherwise escape it. */
static bool can_apply(const Comparison *comparison, const Rule *rule, const Alignment *alignment, Id item)
{
    const bool is_in_new = alignment_has(alignment, item, comparison->sides[SIDE_NEW]);
    if (settings_have_budget(&rule->settings))
        return is_in_new && alignment->kind != KIND_LINE_COUNT;
    return is_in_new || alignment_has(alignment, item, comparison->sides[SIDE_BASE]);
}

static bool is_checked(const Assessment *assessment, Kind kind, Id item)
{
    const Settings settings = assessment_settings(assessment, kind, item);
    return assessment_includes(assessment, kind, item, &settings);
}

static void note_item(const Assessment *assessment, const Alignment *alignment, Id item, RuleUsage *usages)
{
    const Catalog *catalog = assessment->set->catalog;
    const ItemKey *key = &catalog_item(catalog, alignment->kind, item)->key;
    g_autoptr(GArray) numbers = rules_matching(assessment->rules, catalog_routine(catalog, key->routine),
                                               catalog_text(catalog, key->file));
    if (numbers->len == 0)
        return;
    const bool checked = is_checked(assessment, alignment->kind, item);
    for (guint i = 0; i < numbers->len; i++) {
        const guint number = g_array_index(numbers, guint, i);
        const Rule *rule = rules_at(assessment->rules, number);
        if (!can_apply(assessment->comparison, rule, alignment, item))
            continue;
        usages[number].matches = true;
        if (checked || rule->settings.ignore)
            usages[number].has_effect = true;
    }
}

static bool note_kind(const Assessment *assessment, Kind kind, RuleUsage *usages, GError **error)
{
    const Alignment *alignment = comparison_align(assessment->comparison, kind, error);
    if (!alignment)
        return false;
    for (Id item = 1; item <= alignment->last; item++)
        note_item(assessment, alignment, item, usages);
    return true;
}

static bool check_rule(const Assessment *assessment, const Rule *rule, RuleUsage usage, GError **error)
{
    const char *path = assessment->rules->path;
    const char *expression = pattern_expression(rule->pattern);
    if (!pattern_check(rule->pattern, error))
        return false;
    if (!usage.matches && !rule->settings.optional) {
        const char *where = settings_have_budget(&rule->settings) ? " of the new run" : "";
        return fail(error, ERROR_USAGE,
                    "%s:%u: the pattern '%s' matches no routine%s; correct it, or add `optional = true` "
                    "to the rule",
                    path, rule->line, expression, where);
    }
    if (usage.matches && !usage.has_effect) {
        document_warn(assessment->set->document,
                      "%s:%u: the rule checks nothing: all that '%s' matches is ignored or filtered out",
                      path, rule->line, expression);
    }
    return true;
}

bool check_rule_usage(const Assessment *assessment, GError **error)
{
    const Rules *rules = assessment->rules;
    if (rules->list->len == 0)
        return true;
    g_autofree RuleUsage *usages = g_new0(RuleUsage, rules->list->len);
    if (!note_kind(assessment, run_set_routine_kind(assessment->set), usages, error))
        return false;
    const bool checks_lines = measures_hold(rules_measures(rules), MEASURE_LINES);
    if (checks_lines && !note_kind(assessment, KIND_LINE_COUNT, usages, error))
        return false;
    for (guint i = 0; i < rules->list->len; i++) {
        if (!check_rule(assessment, rules_at(rules, i), usages[i], error))
            return false;
    }
    return true;
}

/* ---- Routines inside runtimes ---- */

/* find_folded_away for all the rules at once, of which there may be thousands. */
static const Routine *rules_find_folded_away(const Rules *rules, const Dataset *dataset)
{
    if (rules->list->len == 0 || !dataset_is_folded(dataset))
        return NULL;
    g_autofree Id *folded_away = g_new0(Id, rules->list->len);
    g_autofree bool *has_row = g_new0(bool, rules->list->len);
    for (Id id = 1; id <= catalog_last_routine(dataset->catalog); id++) {
        const RowFate fate = dataset_row_fate(dataset, id);
        g_autoptr(GArray) numbers = rules_matching(rules, catalog_routine(dataset->catalog, id), NULL);
        for (guint i = 0; i < numbers->len; i++) {
            const guint rule = g_array_index(numbers, guint, i);
            if (fate == ROW_SHOWN)
                has_row[rule] = true;
            if (fate == ROW_FOLDED_AWAY)
                folded_away[rule] = id;
        }
    }
    for (guint rule = 0; rule < rules->list->len; rule++) {
        if (folded_away[rule] && !has_row[rule])
            return catalog_routine(dataset->catalog, folded_away[rule]);
    }
    return NULL;
}

void show_runtimes_if_named(RunSet *set, const Rules *rules)
{
    for (guint run = 0; !set->selection->chose_runtimes && run < run_set_count(set); run++) {
        const Dataset *dataset = run_set_at(set, run)->view->dataset;
        const Routine *named = rules_find_folded_away(rules, dataset);
        if (!named)
            named = selection_find_folded_away(set->selection, dataset);
        if (named) {
            document_warn(set->document,
                          "runtimes are not folded, since a rule or filter names %s, which would have no row",
                          named->name);
            run_set_show_runtimes(set);
            return;
        }
    }
}
