#include "lib/compare/rules.h"

#include "lib/model/short_name.h"
#include "lib/model/signature.h"
#include "lib/select/name_list.h"

#include <string.h>

static void rule_clear(gpointer pointer)
{
    Rule *rule = pointer;
    pattern_destroy(rule->pattern);
}

Rules *rules_create(void)
{
    Rules *rules = g_new(Rules, 1);
    *rules = (Rules){.defaults = settings_default(),
                     .list = g_array_new(FALSE, FALSE, sizeof(Rule)),
                     .index = pattern_index_create()};
    g_array_set_clear_func(rules->list, rule_clear);
    return rules;
}

void rules_destroy(Rules *rules)
{
    if (!rules)
        return;
    g_free(rules->path);
    g_free(rules->counter);
    g_array_unref(rules->list);
    pattern_index_destroy(rules->index);
    g_free(rules);
}

void rules_add(Rules *rules, Rule rule)
{
    g_array_append_val(rules->list, rule);
    pattern_index_add(rules->index, pattern_expression(rule.pattern));
}

bool rules_are_empty(const Rules *rules)
{
    return !rules->counter && rules->list->len == 0 && settings_count_given(&rules->defaults) == 0 &&
           settings_count_given(&rules->whole_run) == 0;
}

MeasureSet rules_measures(const Rules *rules)
{
    MeasureSet of_routines = 0;
    for (guint i = 0; i < rules->list->len; i++)
        of_routines |= rules_at(rules, i)->settings.measures;
    /* Only the defaults can ask for the whole run. */
    return rules->defaults.measures | (of_routines & ~measure_bit(MEASURE_RUN));
}

static bool rule_matches(const Rule *rule, const Routine *routine, const char *file)
{
    return routine_matches(routine, rule->pattern) || (file && pattern_matches(rule->pattern, file));
}

static GArray *find_candidates(const Rules *rules, const Routine *routine, const char *file)
{
    const char *name = routine ? routine->name : NULL;
    const char *symbol = routine && routine->symbol != name ? routine->symbol : NULL;
    g_autofree char *brief = name && strpbrk(name, SIGNATURE_SIGNS) ? short_name(name) : NULL;
    g_autofree char *alias = routine ? routine_alias(routine) : NULL;
    const char *const names[] = {name, symbol, brief, alias, file};
    return pattern_index_candidates(rules->index, names, G_N_ELEMENTS(names));
}

GArray *rules_matching(const Rules *rules, const Routine *routine, const char *file)
{
    GArray *numbers = find_candidates(rules, routine, file);
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++) {
        const guint number = g_array_index(numbers, guint, i);
        if (rule_matches(rules_at(rules, number), routine, file)) {
            g_array_index(numbers, guint, kept) = number;
            kept++;
        }
    }
    return g_array_set_size(numbers, kept);
}

Settings rules_for(const Rules *rules, const Routine *routine, const char *file)
{
    Settings settings = rules->defaults;
    if (rules->list->len == 0)
        return settings;
    g_autoptr(GArray) numbers = rules_matching(rules, routine, file);
    for (guint i = 0; i < numbers->len; i++)
        settings_override(&settings, &rules_at(rules, g_array_index(numbers, guint, i))->settings);
    return settings;
}

Settings rules_for_whole_run(const Rules *rules)
{
    Settings settings = rules->defaults;
    settings.given[SETTING_MAX_SECONDS] = false; /* that budget is each routine's */
    settings_override(&settings, &rules->whole_run);
    return settings;
}
