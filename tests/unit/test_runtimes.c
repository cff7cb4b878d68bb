#include "lib/model/runtime.h"

#include <glib.h>

static void test_names(void)
{
    static const struct {
        const char *symbol;
        Runtime runtime;
    } cases[] = {
        {"MPI_Waitall", RUNTIME_MPI_POINT_TO_POINT},
        {"pmpi_isend__", RUNTIME_MPI_POINT_TO_POINT},
        {"MPI_Get()", RUNTIME_MPI_POINT_TO_POINT},
        {"MPI_Get_count", RUNTIME_MPI_OTHER},
        {"MPI_ALLREDUCE", RUNTIME_MPI_COLLECTIVE},
        {"mpi_barrier_@plt", RUNTIME_MPI_COLLECTIVE},
        {"MPI_Init()", RUNTIME_MPI_STARTUP},
        {"MPI_Init_thread", RUNTIME_MPI_STARTUP},
        {"MPI_Initialized", RUNTIME_MPI_OTHER},
        {"MPI_File_write_at_all", RUNTIME_IO},
        {"ucp_worker_progress@plt", RUNTIME_MPI_OTHER},
        {"<no symbol in libuct.so.0>", RUNTIME_MPI_OTHER},
        {"<no symbol in libgomp.so.1>", RUNTIME_OPENMP_IDLE},
        {"GOMP_loop_end", RUNTIME_OPENMP_IDLE},
        {"GOMP_loop_dynamic_next@plt", RUNTIME_OPENMP_OVERHEAD},
        {"__kmpc_barrier", RUNTIME_OPENMP_IDLE},
        {"!$omp implicit barrier @solve.f90:60", RUNTIME_OPENMP_IDLE},
        {"!$omp critical @solve.f90:55", RUNTIME_OPENMP_IDLE},
        {"!$omp critical sblock @solve.f90:55", RUNTIME_NONE},
        {"!$omp do @solve.f90:51", RUNTIME_NONE},
        {"write@plt", RUNTIME_IO},
        {"write_header", RUNTIME_NONE},
        {"solve._omp_fn.0", RUNTIME_NONE},
        {"<no symbol in libc.so.6>", RUNTIME_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].symbol);
        g_assert_cmpint(routine_runtime(&(Routine){.symbol = cases[i].symbol}), ==, cases[i].runtime);
    }
}

static Runtime runtime_in_module(const char *symbol, const char *module)
{
    Routine routine = {.symbol = symbol};
    routine_note_module(&routine, module);
    return routine_runtime(&routine);
}

static void test_modules(void)
{
    g_assert_cmpint(runtime_in_module("progress", "/opt/lib/libmpich.so.12"), ==, RUNTIME_MPI_OTHER);
    g_assert_cmpint(runtime_in_module("do_spin", "/usr/lib/libgomp.so.1"), ==, RUNTIME_OPENMP_IDLE);
    g_assert_cmpint(runtime_in_module("memcpy@plt", "/opt/lib/libmpich.so.12"), ==, RUNTIME_NONE);
    g_assert_cmpint(runtime_in_module("progress", "/opt/libmpi.d/solver"), ==, RUNTIME_NONE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/runtimes/names", test_names);
    g_test_add_func("/runtimes/modules", test_modules);
    return g_test_run();
}
