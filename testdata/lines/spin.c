/* Spends its time on one line of an inlined routine, which runs as many times as the argument says. */
#include <stdlib.h>

static volatile unsigned long sink = 1;

static inline __attribute__((always_inline)) void churn(unsigned long i)
{
    sink = (sink * 2654435761U + i) % (i | 3U) * 40503U % (i | 5U) + sink % (i | 9U) * 7U % (i | 17U);
}

__attribute__((noinline)) static void spin(unsigned long rounds)
{
    for (unsigned long i = 0; i < rounds; i++)
        churn(i);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    spin(strtoul(argv[1], NULL, 10));
    return 0;
}
