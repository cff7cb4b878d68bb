/* Seeded random numbers for simulations. */
#pragma once

#include <glib.h>
#include <math.h>

static inline double normal(GRand *chance)
{
    return sqrt(-2 * log(1 - g_rand_double(chance))) * cos(2 * G_PI * g_rand_double(chance));
}

static inline int64_t poisson(GRand *chance, double mean)
{
    if (mean > 100)
        return llround(fmax(0, mean + sqrt(mean) * normal(chance)));
    int64_t count = 0;
    double left = g_rand_double(chance) * exp(mean);
    for (; left > 1; count++)
        left *= g_rand_double(chance);
    return count;
}
