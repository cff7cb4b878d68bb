/* libprofkit-mpi.so, the dispatcher: it takes a program's MPI calls, and knows no MPI itself.
 *
 * MPIs differ in their binary interface: a handle is an int in MPICH's family and a pointer in Open MPI. So
 * the code that reads a call's arguments is in a wrapper, libprofkit-mpi-ABI.so, built from wrapper/ once for
 * each interface.
 *
 * 1. Neither half is linked with an MPI, or loads one. Both find the program's own by dlsym.
 * 2. A call reaches the library that it would have reached without us. With RTLD_LOCAL that depends on who
 *    calls, so each calling library has its own routes.
 * 3. A call goes through a wrapper only if the wrapper was built for that library's interface. Any other call
 *    is passed on untouched.
 * 4. Both MPI_x and PMPI_x are taken, because Fortran bindings call either. A call is still recorded once:
 *    wrappers call MPI directly, and what MPI calls in itself is not the program's.
 * 5. No lock of ours is held across a call of the loader, which may run a constructor that calls MPI. Threads
 *    that race to fill something in all find the same value. */
#pragma once

#include "lib/record/mpi/calls.h"

#define NUMBER_ENTRIES(name, words) ENTRY_MPI_##name, ENTRY_PMPI_##name,
typedef enum { ALL_CALLS(NUMBER_ENTRIES) ENTRY_COUNT } EntryNumber;

/* Where a call of one name goes. */
typedef struct {
    void *_Atomic next;    /* the definition that ours hides; NULL until it is looked up */
    void *_Atomic wrapper; /* NULL if the call is not recorded */
} Route;

typedef enum { REACH_UNKNOWN, REACH_MPI, REACH_NOTHING } Reach;

/* A loaded executable or library. Never freed. */
typedef struct Code {
    struct Code *next;
    char *path; /* empty for the executable */
    uintptr_t start, end;
    _Atomic bool loaded;
    bool is_binding;          /* of MPI to Fortran or C++ */
    _Atomic bool is_internal; /* its calls are MPI's own; known once `reach` is */
    _Atomic Reach reach;      /* whether the loader would find an MPI for it */
    Route routes[ENTRY_COUNT];
} Code;

/* code.c */

/* Never NULL: addresses that are in no file share one Code with an empty path. */
Code *code_at(uintptr_t address);
/* The first of all that are or were loaded, the latest first. */
Code *code_list(void);
/* The definition of `name` that `code` would be bound to if we were not there, or NULL. */
void *code_find(const Code *code, const char *name);
/* Whether a library with an MPI's name is loaded. Opens nothing, so it is safe while the loader relocates. */
bool code_has_mpi(void);

/* choose.c */

/* The wrapper for the function `name` of the MPI `library`, or NULL. Warns if that MPI has no wrappers. */
void *choose_wrapper(const Code *library, const char *name);
/* Says that the calls of `library` are not recorded, unless that has been said of any. */
void choose_warn(const Code *library, const char *why);
/* The handle of the MPI that is being recorded, or NULL. */
void *chosen_library(void);

/* route.c */

/* The function that is to take a call of `name` from `site`. Never NULL. */
void *route_call(EntryNumber number, const char *name, uintptr_t site);
/* As MpiLibrary's call_site. */
uintptr_t route_call_site(void);
/* Whether a program that asks dlsym for `name` would find it if we were not there. */
bool route_exists(const char *name);
