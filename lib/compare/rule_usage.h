/* Whether each rule and each listed name matches anything, in any benchmark: a misspelt one would leave its
 * routine unguarded while the others pass. */
#pragma once

#include "lib/compare/assessment.h"

typedef struct RuleUsage RuleUsage;

/* Borrows both. */
RuleUsage *rule_usage_create(const Rules *rules, const Selection *selection);
void rule_usage_destroy(RuleUsage *usage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleUsage, rule_usage_destroy)

/* Call it for each benchmark, once that is checked. */
bool rule_usage_note(RuleUsage *usage, const Assessment *assessment, GError **error);

/* ERROR_USAGE for a rule that matches nothing; a warning for one whose routines are all left out. */
bool rule_usage_check_rules(const RuleUsage *usage, Document *document, GError **error);

/* ERROR_USAGE for an entry of --routine-list or --file-list that matches nothing. */
bool rule_usage_check_lists(const RuleUsage *usage, GError **error);

/* A routine that folding takes away would escape the rule or filter that names it. Then, unless the user
 * chose otherwise, the runs are checked as recorded. Call it before any is read. */
void show_runtimes_if_named(RunSet *set, const Rules *rules);
