#include "lib/compare/rule_usage.h"

#include "lib/select/runtimes/fold.h"
#include "lib/select/runtimes/folded_away.h"

typedef struct {
    bool matches;    /* some item */
    bool has_effect; /* it ignores that item, or the item is checked */
} Use;

struct RuleUsage {
    const Rules *rules;
    const Selection *selection;
    Use *uses;      /* by rule */
    Catalog *names; /* the routines and the files of all benchmarks, if the selection has a list */
};

RuleUsage *rule_usage_create(const Rules *rules, const Selection *selection)
{
    RuleUsage *usage = g_new(RuleUsage, 1);
    *usage = (RuleUsage){.rules = rules,
                         .selection = selection,
                         .uses = g_new0(Use, rules->list->len),
                         .names = catalog_create()};
    return usage;
}

void rule_usage_destroy(RuleUsage *usage)
{
    if (!usage)
        return;
    g_free(usage->uses);
    catalog_destroy(usage->names);
    g_free(usage);
}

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

static void note_item(const Assessment *assessment, const Alignment *alignment, Id item, Use *uses)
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
        uses[number].matches = true;
        if (checked || rule->settings.ignore)
            uses[number].has_effect = true;
    }
}

static bool note_kind(const Assessment *assessment, Kind kind, Use *uses, GError **error)
{
    const Alignment *alignment = comparison_align(assessment->comparison, kind, error);
    if (!alignment)
        return false;
    for (Id item = 1; item <= alignment->last; item++)
        note_item(assessment, alignment, item, uses);
    return true;
}

static void note_names(const Catalog *catalog, Catalog *names)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++)
        catalog_add_routine(names, catalog_routine(catalog, id));
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE_COUNT); id++) {
        const char *file = catalog_text(catalog, catalog_item(catalog, KIND_LINE_COUNT, id)->key.file);
        catalog_add_item(names, KIND_LINE_COUNT, (ItemKey){.file = catalog_add_text(names, file)});
    }
}

bool rule_usage_note(RuleUsage *usage, const Assessment *assessment, GError **error)
{
    if (usage->selection->routine_list || usage->selection->file_list)
        note_names(assessment->set->catalog, usage->names);
    if (usage->rules->list->len == 0)
        return true;
    if (!note_kind(assessment, run_set_routine_kind(assessment->set), usage->uses, error))
        return false;
    const bool checks_lines = measures_hold(rules_measures(assessment->rules), MEASURE_LINES);
    return !checks_lines || note_kind(assessment, KIND_LINE_COUNT, usage->uses, error);
}

static bool check_rule(const char *path, const Rule *rule, Use use, Document *document, GError **error)
{
    const char *expression = pattern_expression(rule->pattern);
    if (!pattern_check(rule->pattern, error))
        return false;
    if (!use.matches && !rule->settings.optional) {
        const char *where = settings_have_budget(&rule->settings) ? " of the new run" : "";
        return fail(error, ERROR_USAGE,
                    "%s:%u: the pattern '%s' matches no routine%s; correct it, or add `optional = true` "
                    "to the rule",
                    path, rule->line, expression, where);
    }
    if (use.matches && !use.has_effect) {
        document_warn(document,
                      "%s:%u: the rule checks nothing: all that '%s' matches is ignored or filtered out",
                      path, rule->line, expression);
    }
    return true;
}

bool rule_usage_check_rules(const RuleUsage *usage, Document *document, GError **error)
{
    for (guint i = 0; i < usage->rules->list->len; i++) {
        if (!check_rule(usage->rules->path, rules_at(usage->rules, i), usage->uses[i], document, error))
            return false;
    }
    return true;
}

bool rule_usage_check_lists(const RuleUsage *usage, GError **error)
{
    g_autofree char *unmatched = selection_unmatched(usage->selection, usage->names);
    if (unmatched) {
        return fail(error, ERROR_USAGE, "%s matches nothing in these runs; correct it, or take it out",
                    unmatched);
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
