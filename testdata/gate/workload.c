/* A program for the regression gate: 24 active routines, bound by arithmetic, branches, cache or memory, so
 * that a busy neighbour slows them unequally. smooth() has about a fifth of the time.
 * usage: workload STEPS [PERCENT more work in smooth() [EXTRA calls of checksum()]] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUTINE __attribute__((noinline))

enum { SMALL = 1 << 11, MEDIUM = 1 << 15, LARGE = 1 << 20 };

static double field[LARGE];
static uint32_t links[MEDIUM];
static volatile uint64_t sink = 1;

#define HASH(name, rounds)                                  \
    ROUTINE static void name(void)                          \
    {                                                       \
        uint64_t state = sink;                              \
        for (int i = 0; i < (rounds); i++)                  \
            state = (state ^ state >> 29) * 0x9e3779b9 + 1; \
        sink = state;                                       \
    }

#define DIVIDE(name, rounds)               \
    ROUTINE static void name(void)         \
    {                                      \
        double x = (double)(sink & 7) + 1; \
        for (int i = 0; i < (rounds); i++) \
            x = 1 + 2 / x;                 \
        sink += (uint64_t)x;               \
    }

#define STREAM(name, cells)                  \
    ROUTINE static void name(void)           \
    {                                        \
        for (int i = 0; i < (cells); i++)    \
            field[i] = field[i] * 0.5 + 1.0; \
    }

#define CHASE(name, rounds)                    \
    ROUTINE static void name(void)             \
    {                                          \
        uint32_t at = (uint32_t)sink % MEDIUM; \
        for (int i = 0; i < (rounds); i++)     \
            at = links[at];                    \
        sink += at;                            \
    }

#define BRANCH(name, rounds)                \
    ROUTINE static void name(void)          \
    {                                       \
        for (int i = 0; i < (rounds); i++)  \
            if (links[i % MEDIUM] >> 9 & 1) \
                sink += 3;                  \
    }

HASH(checksum, 300000)
HASH(assign_ids, 200000)
HASH(pack_halo, 120000)
HASH(unpack_halo, 80000)
HASH(seed_noise, 40000)
DIVIDE(equation_of_state, 120000)
DIVIDE(viscosity, 70000)
DIVIDE(limit_flux, 45000)
DIVIDE(time_step, 25000)
DIVIDE(normalise, 12000)
STREAM(advect, LARGE)
STREAM(copy_field, LARGE / 2)
STREAM(damp, LARGE / 4)
STREAM(clear_edges, LARGE / 8)
CHASE(find_neighbours, 140000)
CHASE(locate_cell, 80000)
CHASE(walk_tree, 50000)
CHASE(renumber, 25000)
BRANCH(classify, 200000)
BRANCH(mark_shocks, 120000)
BRANCH(refine, 70000)
BRANCH(coarsen, 40000)
BRANCH(count_cells, 20000)

ROUTINE static void smooth(int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int i = 1; i < SMALL; i++)
            field[i] = (field[i - 1] + field[i]) * 0.5;
}

int main(int argc, char **argv)
{
    static void (*const stages[])(void) = {
        checksum,  assign_ids,  pack_halo,       unpack_halo, seed_noise, equation_of_state,
        viscosity, limit_flux,  time_step,       normalise,   advect,     copy_field,
        damp,      clear_edges, find_neighbours, locate_cell, walk_tree,  renumber,
        classify,  mark_shocks, refine,          coarsen,     count_cells};
    const int steps = argc > 1 ? atoi(argv[1]) : 1, percent = argc > 2 ? atoi(argv[2]) : 0;
    for (uint32_t i = 0; i < MEDIUM; i++)
        links[i] = (i * 20077 + 12345) % MEDIUM;
    for (int step = 0; step < steps; step++) {
        for (size_t stage = 0; stage < sizeof stages / sizeof *stages; stage++)
            stages[stage]();
        smooth(4 * (100 + percent));
    }
    for (int extra = argc > 3 ? atoi(argv[3]) : 0; extra > 0; extra--)
        checksum();
    printf("%g\n", field[SMALL / 2]);
    return 0;
}
