// Two lambdas of unequal cost. -DSWAPPED changes only the order of their definitions, and so their numbers.
#include <cstdlib>

#define KEPT __attribute__((noinline))

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(int steps)
{
    unsigned long value = sink;
    for (int step = 0; step < steps; step++)
        value = value * value + step;
    sink = value;
}

KEPT void parse() { spin(20011); }
KEPT void emit() { spin(19001); }

int main(int, char **arguments)
{
#ifdef SWAPPED
    auto heavy = []() KEPT { spin(40009); };
    auto light = []() KEPT { spin(2003); };
#else
    auto light = []() KEPT { spin(2003); };
    auto heavy = []() KEPT { spin(40009); };
#endif
    for (int round = 0; round < 50 * std::atoi(arguments[1]); round++) {
        light();
        heavy();
        parse();
        emit();
    }
}
