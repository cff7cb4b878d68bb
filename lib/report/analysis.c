#include "lib/report/analysis.h"

BestFigures best_figures(const Dataset *dataset)
{
    if (dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF) || dataset_knows(dataset, KIND_ROUTINE, SLOT_TOTAL))
        return BEST_ROUTINE_TIMES;
    if (dataset_has(dataset, KIND_LINE_COUNT))
        return BEST_LINE_COUNTS;
    if (dataset_has(dataset, KIND_LOOP))
        return BEST_LOOPS;
    return BEST_ROUTINE_CALLS;
}
