/* What every output says of figures that come from shares of calls, and were not measured. */
#pragma once

#define HOW_ESTIMATED "a routine's time is shared among its callers by their calls."

/* `subject` is a literal that ends in its verb: ESTIMATE_REMARK("Totals are"). */
#define ESTIMATE_REMARK(subject) subject " estimated: " HOW_ESTIMATED

/* The same for a run that measured what each caller's calls cost, if `measured`. */
#define HOW_ESTIMATED_FROM_COSTS "a routine's cost is shared among its callers by what their calls cost."
#define PATH_ESTIMATE_REMARK(subject, measured) \
    ((measured) ? subject " estimated: " HOW_ESTIMATED_FROM_COSTS : ESTIMATE_REMARK(subject))

/* For such a run, where the costs of single calls are shown. */
#define MEASURED_ARCS_REMARK                                                                                 \
    "A call's total is measured; its self is estimated from the callee's average. Recursive calls carry no " \
    "cost."

/* Follows ESTIMATE_REMARK where the times of single calls are shown. */
#define CYCLE_REMARK " Calls within a cycle carry no time."
