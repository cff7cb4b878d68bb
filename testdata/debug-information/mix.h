/* Routines that are inlined into one another, three deep, from a file of their own. */
extern volatile unsigned long state;

static inline __attribute__((always_inline)) void stir(unsigned long value)
{
    state = state * 31 + value;
    state ^= state >> 7;
}

static inline __attribute__((always_inline)) void mix(unsigned long value)
{
    stir(value);
    state += value;
    stir(value * 3);
}

void solve(int steps);
