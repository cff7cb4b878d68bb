/* How small a slowdown the runs could show, told from the heaviest routine whose time was tested. */
#pragma once

#include "lib/compare/assessment.h"

typedef struct {
    Id routine;                    /* its item; NO_ID if no time was tested */
    double detectable_change;      /* as a fraction */
    unsigned runs_to_see_doubling; /* a side */
} Sensitivity;

Sensitivity sensitivity_of(const Assessment *assessment);

/* Whether even a tripling of the routine might not show. */
static inline bool sensitivity_is_too_low(const Sensitivity *sensitivity)
{
    const double tripling = 2.0;
    return sensitivity->detectable_change > tripling;
}
