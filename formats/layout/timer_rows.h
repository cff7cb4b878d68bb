/* Within formats/layout: a peer's rows as the region timers (Vernier, DrHook, Arcane) have them.
 *
 * Their tables cannot say "unknown", so such a figure is 0; our readers take 0 calls, and a total of 0 beside
 * some self time, as unknown again. They hold only times, so each of a run's counts stands as a second. */
#pragma once

#include "formats/layout/layout.h"

#define TIMER_KINDS (KIND_BIT(KIND_ROUTINE) | KIND_BIT(KIND_LOOP))

typedef struct {
    const Routine *routine;
    const char *name; /* visible, and no other routine's */
    uint32_t thread;
    Figure self; /* a loop's time is both its self and its total */
    Figure total;
    Figure overhead;
    Figure calls;
    Figure chunks;
    bool shown; /* a hidden row still counts in sums and percentages */
} TimerRow;

typedef struct {
    TimerRow *rows; /* by falling self time */
    size_t count;
    uint32_t threads;
    GStringChunk *names;
} TimerRows;

/* Of routines or of loops: the preferred kind if the run has it, else the other. */
TimerRows *timer_rows_create(const LayoutPage *page, Kind preferred, GError **error);
void timer_rows_destroy(TimerRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimerRows, timer_rows_destroy)
