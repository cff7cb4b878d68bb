#include "lib/model/kind.h"

#include <stddef.h>

// clang-format off
#define COMM_FIGURES {"active", "idle", "count", "bytes", "total"}, {true, true, false, false, true}
// clang-format on
#define COMM_SOURCE "`profkit record` on an MPI program"

static const KindInfo kinds[KIND_COUNT] = {
    [KIND_ROUTINE] =
        {"routines",
         {"self", "total", "calls", "self_calls", "overhead"},
         {true, true, false, false, true},
         REFERS_TO_NOTHING,
         true,
         "gmon.out, region timers, `profkit record`, or gcov data with function records (gcov -b)"},
    [KIND_ARC] = {"calls between routines",
                  {"self", "children", "calls"},
                  {true, true},
                  REFERS_TO_ROUTINE,
                  true,
                  "the gmon.out of a program compiled with -pg, `profkit record`, `perf record -g`, or "
                  "call-path timers"},
    [KIND_PATH] = {"call paths",
                   {"self", "total", "calls", "iterations", "overhead"},
                   {true, true, false, false, true},
                   REFERS_TO_PATH,
                   true,
                   "`profkit record`, `perf record -g`, folded stacks, or call-path timers"},
    [KIND_LINE] =
        {"times of source lines",
         {"self"},
         {true},
         REFERS_TO_NOTHING,
         false,
         "samples of a program built with -g (gmon.out, `profkit record`), or gcov, lcov or tcov counts"},
    [KIND_LINE_COUNT] = {"line counts",
                         {[SLOT_CALLS] = "count"},
                         {false},
                         REFERS_TO_NOTHING,
                         false,
                         "gcov, lcov or tcov files, on their own or with `import --into RUN`"},
    [KIND_INLINE] = {"inlined routines",
                     {"self"},
                     {true},
                     REFERS_TO_ROUTINE,
                     true,
                     "samples of an optimised program built with -g"},
    [KIND_ADDRESS] = {"sampled addresses",
                      {"self"},
                      {true},
                      REFERS_TO_NOTHING,
                      false,
                      "gmon.out or `profkit record --method sampling`"},
    [KIND_LOOP] = {"loops",
                   {NULL, "total", "calls", "iterations", "chunks"},
                   {false, true},
                   REFERS_TO_NOTHING,
                   true,
                   "Arcane's loop statistics, or loops marked with the recorder's API"},
    [KIND_COMM_PEER] = {"communication between peers", COMM_FIGURES, REFERS_TO_NOTHING, false,
                        COMM_SOURCE ", or TAU's message sizes"},
    [KIND_COMM_SITE] = {"communication by source line", COMM_FIGURES, REFERS_TO_TEXT, false, COMM_SOURCE},
    [KIND_COMM_VARIABLE] = {"communication by variable", COMM_FIGURES, REFERS_TO_TEXT, false, COMM_SOURCE},
    [KIND_PROCESS] =
        {"process statistics", {"time", NULL, "count"}, {true}, REFERS_TO_NOTHING, false, "`profkit record`"},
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
