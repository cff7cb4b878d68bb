/* What is known of a run as a whole. */
#pragma once

#include "lib/model/counter.h"
#include "lib/model/notes.h"
#include "lib/util/dictionary.h"

typedef enum {
    RUN_ESTIMATED_TOTALS = 1 << 0, /* inclusive times were shared out by call counts, as gprof does */
    RUN_LOSSY_CALLS = 1 << 1,      /* a threaded -pg program: calls are lost at random */
    RUN_PARTIAL = 1 << 2,          /* a peer was ended early */
    RUN_SUMMARY_ONLY = 1 << 3,     /* per-peer detail was not kept */
    RUN_SORT_BY_TOTAL = 1 << 4,    /* inclusive time is the natural order: a native interval run */
    RUN_NOT_TIME = 1 << 5,         /* for SQL: the primary counter is not a time */
    RUN_ARCS_PROPAGATED = 1 << 6,  /* packed arcs hold only their calls: see peer_rows.h */
    /* With RUN_SUMMARY_ONLY: the source gave statistics over its ranks, and the run has no list of peers. */
    RUN_STATISTICS_ONLY = 1 << 7,
    /* Each arc's whole cost was measured, but its division into self and children is estimated. */
    RUN_MEASURED_ARCS = 1 << 8,
    /* A line of inlined code is keyed by the routine that it was inlined into, not by its own. */
    RUN_HOSTED_LINES = 1 << 9,
    /* With RUN_ARCS_PROPAGATED: packed routines hold only self, and lines and inlined routines are not
       packed. */
    RUN_SAMPLES_PACKED = 1 << 10,
    /* Or nothing more. It is stored, so that a report need not load the run to find out. */
    RUN_NOTHING_TO_FOLD = 1 << 11,
    RUN_OPENERS_ESTIMATED = 1 << 12, /* once runtimes are folded: who opened a parallel region was inferred */
    /* ROUTINE_STANDARD_LIBRARY and ROUTINE_OPENMP count. A version-1 store has neither on any routine. */
    RUN_KNOWS_LIBRARIES = 1 << 13,
    RUN_SELF_INCOMPLETE = 1 << 16, /* some routines with a total have no self time */
    /* The source does not say which timers overlap, so the profiled time is only that of the longest. */
    RUN_LONGEST_TIMER_ONLY = 1 << 17,
} RunFlags;

/* Keys of Run.facts that the analyses rely on. Others are only listed by `runs show`. */
#define FACT_CPU_TIME "cpu seconds"     /* of all peers together, as the user stated it */
#define FACT_BIN_BYTES "bytes in a bin" /* of the histogram in a gmon file */
#define FACT_EXECUTABLE "executable"
#define FACT_EXPECTED_PEERS "expected peers" /* how many ranks the job had, where a file states it */
#define FACT_BUILT "built"
#define FACT_PROFILED "profiled"
#define FACT_ENDED_BY "ended by"    /* why a partial run was cut short */
#define FACT_OPENER_OF "opener of " /* and a body's symbol: the symbol of the routine that starts it */
#define FACT_SHARD "shard"
#define FACT_SHARD_OF "shard of"
#define FACT_SOURCE_ROOT "source root"
#define FACT_UNIT "unit" /* for SQL: that of the primary counter, under RUN_NOT_TIME */

#define TAG_COMMIT "commit"       /* runs that share it are repeats of the same code */
#define TAG_BENCHMARK "benchmark" /* runs that differ in it are never pooled */
#define TAG_BENCH "bench"         /* stands in for that */

typedef struct {
    int64_t id; /* in its store; 0 before */
    char *uuid; /* the same in every store that the run is merged into */
    char *name;
    char *program;
    char *format;
    char *build_id;
    int64_t imported; /* seconds since 1970 */
    uint32_t flags;   /* RunFlags */
    uint32_t peers;
    uint32_t threads; /* the most on any peer */
    Dictionary *tags;
    Dictionary *facts;
    Dictionary *notes;   /* topic to a warning or hint, repeated with every report: see notes.h */
    Dictionary *sources; /* source file to its checksum at import */
} Run;

Run *run_create(void);
void run_destroy(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_destroy)

void run_note(Run *run, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Keeps what a program said of its own run as a fact. A key that means something else here gets a prefix. */
void run_add_metadata(Run *run, const char *key, const char *value);

/* Adds what was learnt from other files of the same run. */
void run_absorb(Run *run, const Run *other);

int32_t run_expected_peers(const Run *run); /* 0 if no file said */

/* ERROR_NO_DATA under RUN_STATISTICS_ONLY. */
bool run_check_has_peers(const Run *run, GError **error);
