/* Every routine is the program's work, or belongs to a runtime. One table of rules decides that for all
 * formats, from a routine's symbol and type and the library that it lies in. A PLT stub goes with its target.
 */
#pragma once

#include "lib/model/catalog.h"

typedef enum {
    RUNTIME_NONE, /* work, that of the standard libraries included */
    RUNTIME_MPI_POINT_TO_POINT,
    RUNTIME_MPI_COLLECTIVE,
    RUNTIME_MPI_STARTUP, /* and shutdown */
    RUNTIME_MPI_OTHER,   /* other calls, and code inside the library whose call is not known */
    RUNTIME_OPENMP_IDLE, /* waiting for work, at a barrier or for a lock */
    RUNTIME_OPENMP_OVERHEAD,
    RUNTIME_IO, /* MPI's too */
    RUNTIME_PROFILER,
    RUNTIME_COUNT
} Runtime;

/* The rows that stand for a runtime where no call of the program's does. */
#define MPI_LIBRARY_NAME "<MPI library>"
#define OPENMP_IDLE_NAME "<OpenMP idle>"
#define OPENMP_OVERHEAD_NAME "<OpenMP overhead>"

/* It compares names, so ask once for each routine and not for each row. */
Runtime routine_runtime(const Routine *routine);

/* "mpi", "openmp", "io" or "profiler"; NULL for work. */
const char *runtime_name(Runtime runtime);

static inline bool runtime_is_mpi(Runtime runtime)
{
    return runtime >= RUNTIME_MPI_POINT_TO_POINT && runtime <= RUNTIME_MPI_OTHER;
}

static inline bool runtime_is_openmp(Runtime runtime)
{
    return runtime == RUNTIME_OPENMP_IDLE || runtime == RUNTIME_OPENMP_OVERHEAD;
}

/* Whether its symbol or type alone shows that time in it may be waiting for other peers. */
bool routine_is_communication(const Routine *routine);

/* Whether its time is, or may be, waiting for other peers or threads. */
bool routine_waits(const Routine *routine);

/* ---- Frames ---- */

/* What a routine is in a stack, once runtimes are folded. */
typedef enum {
    ROLE_WORK,
    ROLE_BODY,         /* that of an OpenMP region or task, which the compiler made a routine of */
    ROLE_WAIT,         /* work, unless an OpenMP runtime called it */
    ROLE_THREAD_START, /* the C library's frames outside a thread's first routine */
    ROLE_MPI_CALL,
    ROLE_MPI_INNER,
    ROLE_OPENMP
} Role;

Role routine_role(const Routine *routine);

/* The name of a ROLE_MPI_CALL in C: "MPI_Waitall" for pmpi_waitall_. The caller frees it. */
char *mpi_call_name(const Routine *routine);

/* What programs call a routine of a standard library: "memcmp" for __memcmp_avx2_movbe. The caller frees it.
 */
char *library_call_name(const Routine *routine);

/* Where the compiler's suffix, such as ._omp_fn.0, starts in a body's symbol or name; NULL for another. */
const char *parallel_body_suffix(const char *text);

/* What stands before that suffix, or before a demangler's brackets around it: perhaps nothing, and all of
 * another text. The caller frees it. */
char *parallel_body_stem(const char *text);

/* In a body's name, after that of its routine, once runtimes are folded. */
#define PARALLEL_BODY_MARK " [omp"

/* The name of the routine that a folded body is written in; NULL for another routine. The caller frees it. */
char *parallel_body_owner(const Routine *routine);

/* Likewise its own name before folding: "mesh::solve._omp_fn.0". */
char *parallel_body_recorded_name(const Routine *routine);

/* Whether it is Score-P's timer around a parallel region or a task. A worker is timed only within those. */
bool routine_times_parallel_region(const Routine *routine);
bool catalog_times_parallel_regions(const Catalog *catalog);

/* Whether folding runtimes would change a run that has these routines. */
bool catalog_has_runtime_to_fold(const Catalog *catalog);

/* ---- Modules ---- */

/* Flags a routine that lies in MPI or a transport under it, in an OpenMP runtime, or in a standard library.
 */
void routine_note_module(Routine *routine, const char *module_path);

/* The same for a source that names each frame's module, and leaves it to tell a shared library. */
void routine_note_object(Routine *routine, const char *object_path);

/* Those flags, also for `<no symbol in FILE>` of a run that was stored without them. */
uint32_t routine_module_flags(const Routine *routine);
