#include "lib/compare/rule_usage.h"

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
