#include "mix.h"

static inline __attribute__((always_inline)) void sweep(int steps)
{
    for (int step = 0; step < steps; step++)
        mix((unsigned long)step);
}

static __attribute__((noinline)) void finish(void)
{
    mix(state);
}

void solve(int steps)
{
    sweep(steps);
    finish();
    state++;
}

#ifdef UNUSED
#define TEN_TIMES(code) code code code code code code code code code code

/* Long enough to reach over the program's code from address 0, where --gc-sections leaves it. */
void unused(void)
{
    TEN_TIMES(TEN_TIMES(mix(1); mix(2); mix(3);))
}
#endif
