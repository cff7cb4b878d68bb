/* The runs of one benchmark on the two sides of a comparison. Runs of different benchmarks are never pooled.
 */
#pragma once

#include "lib/model/dataset.h"

typedef struct {
    char *name;                  /* NULL for runs that have none */
    GPtrArray *runs[SIDE_COUNT]; /* Dataset, oldest first; either may be empty */
} Benchmark;

Benchmark *benchmark_create(const char *name);
void benchmark_destroy(Benchmark *benchmark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Benchmark, benchmark_destroy)

/* The name, or words for having none. */
const char *benchmark_words(const char *name);
