#include "lib/model/kind.h"

#include <stddef.h>

// clang-format off
#define COMM_SLOT_NAMES {[SLOT_ACTIVE] = "active", [SLOT_IDLE] = "idle", [SLOT_CALLS] = "count", \
                         [SLOT_BYTES] = "bytes", [SLOT_COMM_TOTAL] = "total"}
#define COMM_TIMES {[SLOT_ACTIVE] = true, [SLOT_IDLE] = true, [SLOT_COMM_TOTAL] = true}
// clang-format on
#define COMM_SOURCE "`profkit record` on an MPI program"

static const KindInfo kinds[KIND_COUNT] = {
    [KIND_ROUTINE] =
        {.name = "routines",
         .slot_names = {[SLOT_SELF] = "self",
                        [SLOT_TOTAL] = "total",
                        [SLOT_CALLS] = "calls",
                        [SLOT_SELF_CALLS] = "self_calls",
                        [SLOT_OVERHEAD] = "overhead"},
         .is_time = {[SLOT_SELF] = true, [SLOT_TOTAL] = true, [SLOT_OVERHEAD] = true},
         .needs_routine = true,
         .provided_by =
             "gmon.out, region timers, `profkit record`, or gcov data with function records (gcov -b)"},
    [KIND_ARC] = {.name = "calls between routines",
                  .slot_names = {[SLOT_SELF] = "self", [SLOT_CHILDREN] = "children", [SLOT_CALLS] = "calls"},
                  .is_time = {[SLOT_SELF] = true, [SLOT_CHILDREN] = true},
                  .parent = REFERS_TO_ROUTINE,
                  .needs_routine = true,
                  .provided_by = "the gmon.out of a program compiled with -pg, `profkit record`, `perf "
                                 "record -g`, or call-path timers"},
    [KIND_PATH] = {.name = "call paths",
                   .slot_names = {[SLOT_SELF] = "self",
                                  [SLOT_TOTAL] = "total",
                                  [SLOT_CALLS] = "calls",
                                  [SLOT_ITERATIONS] = "iterations",
                                  [SLOT_OVERHEAD] = "overhead"},
                   .is_time = {[SLOT_SELF] = true, [SLOT_TOTAL] = true, [SLOT_OVERHEAD] = true},
                   .parent = REFERS_TO_SAME_KIND,
                   .needs_routine = true,
                   .provided_by = "`profkit record`, `perf record -g`, folded stacks, or call-path timers"},
    [KIND_LINE] =
        {.name = "times of source lines",
         .slot_names = {[SLOT_SELF] = "self"},
         .is_time = {[SLOT_SELF] = true},
         .provided_by =
             "samples of a program built with -g (gmon.out, `profkit record`), or gcov, lcov or tcov counts"},
    [KIND_LINE_COUNT] = {.name = "line counts",
                         .slot_names = {[SLOT_CALLS] = "count"},
                         .provided_by = "gcov, lcov or tcov files, on their own or with `import --into RUN`"},
    [KIND_INLINE] = {.name = "inlined routines",
                     .slot_names = {[SLOT_SELF] = "self"},
                     .is_time = {[SLOT_SELF] = true},
                     .parent = REFERS_TO_ROUTINE,
                     .needs_routine = true,
                     .provided_by = "samples of an optimised program built with -g"},
    [KIND_ADDRESS] = {.name = "sampled addresses",
                      .slot_names = {[SLOT_SELF] = "self"},
                      .is_time = {[SLOT_SELF] = true},
                      .provided_by = "gmon.out or `profkit record --method sampling`"},
    [KIND_LOOP] = {.name = "loops",
                   .slot_names = {[SLOT_TOTAL] = "total",
                                  [SLOT_CALLS] = "calls",
                                  [SLOT_ITERATIONS] = "iterations",
                                  [SLOT_CHUNKS] = "chunks"},
                   .is_time = {[SLOT_TOTAL] = true},
                   .needs_routine = true,
                   .provided_by = "Arcane's loop statistics, or loops marked with the recorder's API"},
    [KIND_COMM_PEER] = {.name = "communication between peers",
                        .slot_names = COMM_SLOT_NAMES,
                        .is_time = COMM_TIMES,
                        .provided_by = COMM_SOURCE ", or TAU's message sizes"},
    [KIND_COMM_SITE] = {.name = "communication by source line",
                        .slot_names = COMM_SLOT_NAMES,
                        .is_time = COMM_TIMES,
                        .parent = REFERS_TO_TEXT,
                        .provided_by = COMM_SOURCE},
    [KIND_COMM_VARIABLE] = {.name = "communication by variable",
                            .slot_names = COMM_SLOT_NAMES,
                            .is_time = COMM_TIMES,
                            .parent = REFERS_TO_TEXT,
                            .provided_by = COMM_SOURCE},
    [KIND_PROCESS] = {.name = "process statistics",
                      .slot_names = {[SLOT_SELF] = "time", [SLOT_CALLS] = "count"},
                      .is_time = {[SLOT_SELF] = true},
                      .provided_by = "`profkit record`"},
    [KIND_OWN_LINE] = {.name = "lines of own code",
                       .slot_names = {[SLOT_SELF] = "self"},
                       .is_time = {[SLOT_SELF] = true},
                       .provided_by = "`profkit record` on a program built with -g"},
    [KIND_INLINED_LINE] = {.name = "chains of inlined calls",
                           .slot_names = {[SLOT_SELF] = "self"},
                           .is_time = {[SLOT_SELF] = true},
                           .parent = REFERS_TO_SAME_KIND,
                           .needs_routine = true,
                           .provided_by = "samples of an optimised program built with -g"},
};

const KindInfo *kind_info(Kind kind)
{
    return &kinds[kind];
}

Slot kind_slots(Kind kind)
{
    Slot count = MAX_SLOTS;
    while (!kinds[kind].slot_names[count - 1])
        count--;
    return count;
}
