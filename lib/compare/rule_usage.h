/* A rule that matches nothing guards nothing, and must not pass quietly. */
#pragma once

#include "lib/compare/assessment.h"

/* ERROR_USAGE if a rule that is not optional matches no routine or line. Warns of a rule that matches only
 * what is ignored or filtered out. */
bool check_rule_usage(const Assessment *assessment, GError **error);

/* A routine that folding takes away would escape the rule or filter that names it. Then, unless the user
 * chose otherwise, the runs are checked as recorded. Call it before any is read. */
void show_runtimes_if_named(RunSet *set, const Rules *rules);
