/* What Vernier's and DrHook's tables of timed regions have in common. */
#pragma once

#include "formats/odd_figure.h"

#include <string.h>

typedef struct {
    Figure self;
    Figure total;
    Figure calls;
} RegionFigures;

/* Neither tool lists a region that was never entered, so there 0 is how our own layouts print an unknown. */
static inline void set_region_figures(Figure *row, RegionFigures figures)
{
    const bool total_unknown = figures.total == 0 && figures.self > 0;
    row[SLOT_SELF] = figures.self;
    row[SLOT_TOTAL] = total_unknown ? FIGURE_UNKNOWN : figures.total;
    row[SLOT_CALLS] = figures.calls == 0 ? FIGURE_UNKNOWN : figures.calls;
}

/* The row under which Vernier lists its own cost, by its present and its former name. */
static inline bool is_vernier_overhead(const char *name)
{
    return name[0] == '_' && (strcmp(name, "__vernier__") == 0 || strcmp(name, "__profiler__") == 0);
}

/* ROUTINE_OVERHEAD for either tool's own cost, else 0. Each tool's layout can print a run of the other. */
static inline uint32_t region_flags(const char *name)
{
    const bool drhook_overhead = name[0] == '$' && strcmp(name, "$drhook") == 0;
    return drhook_overhead || is_vernier_overhead(name) ? ROUTINE_OVERHEAD : 0;
}

/* One thread's rows of routines or paths, added up. */
typedef struct {
    Figure self;
    Figure largest_total;
    Figure rows;
} ThreadSums;

/* An array of ThreadSums, by thread. */
GArray *sum_threads(const Rows *rows);

/* One row of DrHook's table, which Vernier imitates:
 *
 *     #  % Time   Cumul    Self   Total   # of calls   Self ms/call   Total ms/call   Routine@<thread-id> */
typedef struct {
    RegionFigures figures;
    const char *rates; /* the columns between the calls and the name */
    char *name;        /* the rest of the line */
    Oddity oddity;
} HookRow;

/* How many columns stand between the calls and the name. */
enum { HOOK_TIME_RATES = 2, HOOK_COUNTER_RATES = 3 };

bool hook_row_parse(char *line, unsigned rates, HookRow *row);
