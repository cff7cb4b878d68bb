/* The outcome of `check` as a document. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds the header, JSON's properties and the tables. Sorts the findings, and drops those not shown. */
bool check_report(Assessment *assessment, Verdict verdict, GError **error);
