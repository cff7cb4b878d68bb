/* A figure is a count or a time in nanoseconds: never negative, and unknown where the source is silent. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t Figure;
__extension__ typedef unsigned __int128 WideFigure;

#define FIGURE_UNKNOWN ((Figure)-1)
#define MICROSECOND ((Figure)1000)
#define MILLISECOND ((Figure)1000000)
#define SECOND ((Figure)1000000000)

static inline bool figure_known(Figure figure)
{
    return figure >= 0;
}

static inline Figure figure_or_zero(Figure figure)
{
    return figure < 0 ? 0 : figure;
}

/* A sum is known as soon as one term is. Gives false on overflow, leaving *sum at the largest figure. */
static inline bool figure_add(Figure *sum, Figure term)
{
    if (!figure_known(term))
        return true;
    if (!__builtin_add_overflow(figure_or_zero(*sum), term, sum))
        return true;
    *sum = INT64_MAX;
    return false;
}

/* The figure nearest to a value that is not negative; the largest figure past the range. */
static inline Figure figure_round(double value)
{
    return value >= 0x1p63 ? INT64_MAX : (Figure)__builtin_rint(value);
}

static inline double figure_seconds(Figure nanoseconds)
{
    return (double)nanoseconds / (double)SECOND;
}

/* Of a comparison. */
typedef enum { SIDE_BASE, SIDE_NEW, SIDE_COUNT } Side;
