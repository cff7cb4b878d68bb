/* `profkit check`: the regression gate. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds the header and tables to the comparison's document, and sets *verdict to regression, inconclusive or
 * unchanged. Without a baseline only budgets apply. If the rules' defaults name no metric, they gain those
 * that suit the runs. A rule or filter that matches nothing is ERROR_USAGE. */
bool check_runs(Comparison *comparison, Rules *rules, bool same_machine, Verdict *verdict, GError **error);
