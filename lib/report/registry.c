#include "lib/report/analysis.h"

/* One line for each analysis. */
// clang-format off
#define ANALYSES(X) \
    X(summary) \
    X(routines) \
    X(call_graph) \
    X(call_trace) \
    X(statements) \
    X(instructions) \
    X(loops) \
    X(imbalance) \
    X(interval_summary) \
    X(process_summary) \
    X(comm_peers) \
    X(comm_statements) \
    X(comm_variables) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const Analysis name##_analysis;
#define LIST(name) &name##_analysis,

ANALYSES(DECLARE)

const Analysis *const *analyses_all(void)
{
    static const Analysis *const analyses[] = {ANALYSES(LIST) NULL};
    return analyses;
}

const Analysis *analysis_named(const char *option)
{
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        if (strcmp((*analysis)->option, option) == 0)
            return *analysis;
    }
    return NULL;
}
