/* What is known of a run as a whole. */
#pragma once

#include "lib/model/peer.h"
#include "lib/model/unit.h"
#include "lib/util/dictionary.h"

/* Stored by name. */
typedef enum { RUN_CLOCK_NONE, RUN_CLOCK_CPU, RUN_CLOCK_WALL, RUN_CLOCK_UNKNOWN, RUN_CLOCK_COUNT } RunClock;
typedef enum { METHOD_COUNTING, METHOD_SAMPLING, METHOD_INTERVAL, METHOD_COUNT } Method;

extern const char *const run_clock_names[RUN_CLOCK_COUNT + 1];
extern const char *const method_names[METHOD_COUNT + 1];

typedef enum {
    RUN_ESTIMATED_TOTALS = 1 << 0, /* inclusive times were shared out by call counts, as gprof does */
    RUN_LOSSY_CALLS = 1 << 1,      /* a threaded -pg program: calls are lost at random */
    RUN_PARTIAL = 1 << 2,          /* a peer was ended early */
    RUN_SUMMARY_ONLY = 1 << 3,     /* per-peer detail was not kept */
    RUN_SORT_BY_TOTAL = 1 << 4,    /* inclusive time is the natural order: a native interval run */
    RUN_NOT_TIME = 1 << 5,         /* "times" are plain weights (samples, cycles), stored 1 to 1 */
    RUN_ARCS_PROPAGATED = 1 << 6,  /* packed arcs hold only their calls: see derived_slots.h */
} RunFlags;

/* Keys of Run.facts that the analyses rely on. Others are only listed by `runs show`. */
#define FACT_CPU_TIME "cpu seconds"     /* of all peers together, as the user stated it */
#define FACT_BIN_BYTES "bytes in a bin" /* of the histogram in a gmon file */
#define FACT_EXECUTABLE "executable"
#define FACT_EXPECTED_PEERS "expected peers" /* how many ranks the job had, where a file states it */
#define FACT_BUILT "built"
#define FACT_PROFILED "profiled"
#define FACT_ENDED_BY "ended by" /* why a partial run was cut short */
#define FACT_SOURCE_ROOT "source root"
#define FACT_UNIT "unit" /* of a unitless run: "samples", "cycles" */

/* Topics of Run.notes that more than one folder knows. */
#define NOTE_SHARED_LIBRARIES "shared libraries"

#define TAG_COMMIT "commit" /* runs that share it are repeats of the same code */

typedef struct {
    int64_t id; /* in its store; 0 before */
    char *uuid; /* the same in every store that the run is merged into */
    char *name;
    char *program;
    char *format;
    char *build_id;
    int64_t imported; /* seconds since 1970 */
    RunClock clock;
    Method method;
    Figure sample_period; /* the time that one sample stands for; 0 if not sampled */
    Figure rounding;      /* the step in which the source printed times; 0 if exact */
    uint32_t flags;       /* RunFlags */
    uint32_t peers;
    uint32_t threads; /* the most on any peer */
    Dictionary *tags;
    Dictionary *facts;
    Dictionary *notes;   /* topic to a warning or hint, repeated with every report of the run */
    Dictionary *sources; /* source file to its checksum at import */
} Run;

Run *run_create(void);
void run_destroy(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_destroy)

void run_note(Run *run, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds what was learnt from other files of the same run. Fails if they differ in clock or method. */
bool run_absorb(Run *run, const Run *other, GError **error);

ThreadRule run_thread_rule(const Run *run);
int32_t run_expected_peers(const Run *run); /* 0 if no file said */

/* Of its self and total figures. It lasts as long as the run. */
Unit run_unit(const Run *run);
