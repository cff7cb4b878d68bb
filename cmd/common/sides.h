/* Choosing the runs on the two sides of `diff` and `check`. */
#pragma once

#include "cmd/common/open_run.h"
#include "lib/compare/benchmark.h"
#include "lib/document/table.h"

extern const Option side_options[]; /* --last and the stores */

typedef struct {
    Store *store; /* either is NULL if no run came from it */
    Store *baseline_store;
    GPtrArray *benchmarks; /* Benchmark: the new side's, that of its newest run first, and then the others */
    GError *missing_base;  /* ERROR_NO_RUN, saying why none has runs on both sides; else NULL */
} Sides;

/* A spec names runs or profile files; `new_spec` may be NULL for the latest run. A baseline that is not there
 * is no failure, but sets sides->missing_base. The document is warned of runs that are left out. */
bool open_sides(const Arguments *arguments, const char *base_spec, const char *new_spec, Document *document,
                Sides *sides, GError **error);

/* Lets writers at the stores again; see release_store. */
void sides_release(Sides *sides);

void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)
