#include "lib/compare/benchmark.h"

Benchmark *benchmark_create(const char *name)
{
    Benchmark *benchmark = g_new(Benchmark, 1);
    benchmark->name = g_strdup(name);
    for (Side side = 0; side < SIDE_COUNT; side++)
        benchmark->runs[side] = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
    return benchmark;
}

void benchmark_destroy(Benchmark *benchmark)
{
    if (!benchmark)
        return;
    g_free(benchmark->name);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_ptr_array_unref(benchmark->runs[side]);
    g_free(benchmark);
}

const char *benchmark_words(const char *name)
{
    return name ? name : "(unnamed)";
}
