/* What `check` says of one benchmark. */
#pragma once

#include "lib/compare/assessment.h"

#define NO_BASELINE_TITLE "No baseline: nothing was compared"

/* Sorts the findings, explains the worst, and gives the benchmark's document its header and properties. */
bool check_report(Assessment *assessment, GError **error);

/* Then this tabulates those that are worth showing: see tabulate_findings. */
void check_report_findings(const Assessment *assessment, Table *for_programs);
