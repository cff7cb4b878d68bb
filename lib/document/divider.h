/* Dividing figures into whole numbers, rounding half up. An unknown figure stays unknown. */
#pragma once

#include "lib/model/figure.h"

/* For a series whose rounded results must add up to its rounded sum. Start it as {.divisor = n}. */
typedef struct {
    Figure divisor;
    Figure carried; /* what the results so far fall short by, times the divisor; negative if they are over */
} Divider;

static inline Figure divide_next(Divider *divider, Figure figure)
{
    if (!figure_known(figure))
        return figure;
    Figure quotient = figure / divider->divisor;
    divider->carried += figure % divider->divisor;
    if (2 * divider->carried >= divider->divisor) {
        quotient++;
        divider->carried -= divider->divisor;
    }
    return quotient;
}

/* For a figure on its own. */
static inline Figure divide_rounded(Figure figure, Figure divisor)
{
    Divider divider = {.divisor = divisor};
    return divide_next(&divider, figure);
}
