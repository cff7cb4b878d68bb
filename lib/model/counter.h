/* A counter is what the self and total figures of items measure: time, instructions, cache misses, bytes. A
 * run has one or more, and figures of different counters are never added. */
#pragma once

#include "lib/model/peer.h"
#include "lib/model/unit.h"

/* Stored by name. RUN_CLOCK_NONE is for a run that has only counts of calls or lines. */
typedef enum { RUN_CLOCK_NONE, RUN_CLOCK_CPU, RUN_CLOCK_WALL, RUN_CLOCK_UNKNOWN, RUN_CLOCK_COUNT } RunClock;
typedef enum { METHOD_COUNTING, METHOD_SAMPLING, METHOD_INTERVAL, METHOD_COUNT } Method;

extern const char *const run_clock_names[RUN_CLOCK_COUNT + 1];
extern const char *const method_names[METHOD_COUNT + 1];

/* Names that work for every source, whatever it calls these counters itself. */
#define COUNTER_TIME "time"
#define COUNTER_INSTRUCTIONS "instructions"

/* A plain value: its texts are interned, and last as long as the process. */
typedef struct {
    const char *name; /* the source's own */
    Unit unit;
    RunClock clock;       /* under RUN_CLOCK_WALL threads overlap, so their figures are not added */
    Method method;        /* METHOD_SAMPLING if its figures are estimates from samples */
    Figure sample_period; /* what one sample stands for; 0 if not sampled, or if that varies */
    Figure samples;       /* how many were taken, where the source says; else 0 */
    Figure rounding;      /* the step in which the source printed figures; 0 if exact */
    uint32_t peers;       /* how many recorded it, once the run is complete */
} Counter;

/* These three give METHOD_COUNTING and RUN_CLOCK_UNKNOWN, which suits all that is not a time; the reader sets
 * what it knows better. A NULL name gives a reading's default: COUNTER_TIME, with no clock yet. */
Counter counter_of_time(const char *name);

/* A number of events, such as "cycles", which are its unit too. */
Counter counter_of_events(const char *name);

Counter counter_of_bytes(const char *name);

/* False in a run that has only counts of calls or lines. */
static inline bool counter_is_measured(const Counter *counter)
{
    return counter->clock != RUN_CLOCK_NONE;
}

bool counter_counts_instructions(const Counter *counter);

/* COUNTER_TIME or COUNTER_INSTRUCTIONS if it is one of those; else its own name. */
const char *counter_general_name(const Counter *counter);

/* True if every event was counted: it is not sampled, rounded or a time. */
bool counter_is_exact(const Counter *counter);

/* Whether the same work gives more of it on a slower machine: time, cycles, or bare samples. */
bool counter_follows_speed(const Counter *counter);

ThreadRule counter_thread_rule(const Counter *counter);

/* Adds what other files of the run say of the same counter. Fails if they measure it in another way. */
bool counter_absorb(Counter *counter, const Counter *other, GError **error);

/* Negative if `a` has the better claim to be a run's primary counter: time, by the wall clock if there is a
 * choice, else instructions, else the one with most samples. 0 if neither has. */
int counter_compare_claims(const Counter *a, const Counter *b);
