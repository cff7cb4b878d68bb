/* The dispatcher's MPI_x and PMPI_x.
 *
 * A program may ask dlsym whether there is an MPI, or whether its MPI has some call, and our names must not
 * change the answer. So each name has two versions (see versions.map). The loader binds a program's calls to
 * the oldest, which is the function itself. dlsym takes the default, which is an indirect function: it gives
 * the same function if the program's MPI has that name, and NULL if not. */
#include <stddef.h>

#include "lib/record/mpi/dispatch.h"

/* With no parameters there is nothing between the parentheses. */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define ENTRY(name, words)                                                               \
    EXPORT int bound_##name(WORDS_##words(Word))                                         \
    {                                                                                    \
        __typeof__(bound_##name) *take = route_call(ENTRY_##name, #name, CALL_SITE);     \
        return take(WORDS_##words());                                                    \
    }                                                                                    \
    __attribute__((used)) static __typeof__(bound_##name) *offer_##name(void)            \
    {                                                                                    \
        return route_exists(#name) ? bound_##name : NULL;                                \
    }                                                                                    \
    EXPORT __typeof__(bound_##name) asked_##name __attribute__((ifunc("offer_" #name))); \
    __asm__(".symver bound_" #name ", " #name "@PROFKIT_BOUND");                         \
    __asm__(".symver asked_" #name ", " #name "@@PROFKIT_ASKED");

#define ENTRIES(name, words) ENTRY(MPI_##name, words) ENTRY(PMPI_##name, words)

ALL_CALLS(ENTRIES)

/* An undefined name that the loader never looks up. It keeps --as-needed from dropping MPI from a program
 * that is linked with us, and calls only what we define. */
__asm__(".globl PMPI_Initialized");
