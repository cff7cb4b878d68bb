#include "lib/report/analysis.h"

/* One line for each analysis. */
// clang-format off
#define ANALYSES(X) \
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
    const Analysis *const *analysis = analyses_all();
    while (*analysis && strcmp((*analysis)->option, option) != 0)
        analysis++;
    return *analysis;
}

const Analysis *const *analyses_default(const Dataset *dataset)
{
    static const Analysis *const routines[] = {&routines_analysis, NULL}, *const loops[] = {&loops_analysis,
                                                                                            NULL};
    static const Analysis *const counts[] = {&routines_analysis, &statements_analysis, NULL};
    const bool timed =
        dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF) || dataset_knows(dataset, KIND_ROUTINE, SLOT_TOTAL);
    if (!timed && dataset_has(dataset, KIND_LINE_COUNT))
        return counts + !dataset_has(dataset, KIND_ROUTINE);
    return !timed && dataset_has(dataset, KIND_LOOP) ? loops : routines;
}
