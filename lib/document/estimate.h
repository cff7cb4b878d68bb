/* What every output says of figures that come from shares of calls, and were not measured. */
#pragma once

#define HOW_ESTIMATED "a routine's time is shared among its callers by their calls."

/* `subject` is a literal that ends in its verb: ESTIMATE_REMARK("Totals are"). */
#define ESTIMATE_REMARK(subject) subject " estimated: " HOW_ESTIMATED

/* Follows that remark where the times of single calls are shown. */
#define CYCLE_REMARK " Calls within a cycle carry no time."
