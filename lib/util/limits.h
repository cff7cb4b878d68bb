/* Bounds on input, all far above real use. docs/limits.md states them for users. */
#pragma once

#define MEBIBYTE (1024L * 1024L)

#define LIMIT_LINE_BYTES (16 * MEBIBYTE)
#define LIMIT_INFLATED_BYTES (512 * MEBIBYTE) /* of a gzipped file or a pipe; plain files are mapped */
#define LIMIT_PEERS (1 << 24)
#define LIMIT_THREADS (1 << 20)
#define LIMIT_COUNTERS 256 /* of one run */
#define LIMIT_PATH_DEPTH 1000000
#define LIMIT_CUBE_CELLS 100000000000 /* call paths times threads */
#define LIMIT_SAMPLED_DEPTH 1024      /* of a stack in a raw sampling file */
#define LIMIT_CALIPER_ENTRIES 10000   /* values in one of its rows */
#define LIMIT_PATTERN_STEPS 1000000   /* PCRE2's match limit, which starts afresh at each place in a name */
#define LIMIT_RULES_BYTES MEBIBYTE
#define LIMIT_RULES 10000
#define LIMIT_COMPARED_RUNS 10000 /* --last */
#define LIMIT_ESTIMATED_PATHS 10000
#define LIMIT_LISTED_FRAMES 1000
#define LIMIT_DISASSEMBLED 500 /* the hottest addresses, whose instructions are kept in the store */
#define LIMIT_SOURCE_BYTES (64 * MEBIBYTE) /* of a source file whose text is shown */
#define LIMIT_KEPT_LINES 5000       /* the hottest timed lines, and counted ones, whose text a run keeps */
#define LIMIT_LISTED_LINES 10000000 /* of annotate --layout tcov */
#define LIMIT_QUERY_CELLS 30000000  /* rows times columns of a result of `profkit sql` */
#define LIMIT_QUERY_BYTES (128 * MEBIBYTE) /* of the distinct texts in it */
