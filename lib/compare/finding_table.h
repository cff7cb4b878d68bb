/* Findings as tables. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds the table `findings`, still empty. */
Table *findings_table_for_programs(Document *document);

/* Adds the first `count` of some of the assessment's findings to that table or, if it is NULL, to the
 * document as a table for each measure. Gives the last table, or NULL if people get none. */
Table *tabulate_findings(const Assessment *assessment, const GArray *findings, guint count,
                         Table *for_programs);
