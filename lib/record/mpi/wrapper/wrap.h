/* A wrapper, libprofkit-mpi-ABI.so: what its files share. See ../dispatch.h for how calls get here.
 *
 * It is not linked with MPI, so it names no symbol of MPI's except through REAL. */
#pragma once

#include <mpi.h>
#include <stddef.h>

#include "lib/record/mpi/wrapper/timing.h"

/* Open MPI's constants are addresses of its variables. An executable that uses one has a copy of it, which
 * is then the only one that counts. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(Type, variable) ((Type)(void *)REMEMBERED(variable, mpi_variable(#variable)))
#endif
void *mpi_variable(const char *name);

#define NAME_WORDS(name, words) WORDS_OF_##name = (words),
enum { DESCRIBED_CALLS(NAME_WORDS) };

#define COUNT_OF(...) FOURTEENTH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, count, ...) count

#define WRAPPER(name, ...)                                                                    \
    _Static_assert(COUNT_OF(__VA_ARGS__) == WORDS_OF_##name, "calls.h miscounts MPI_" #name); \
    EXPORT int MPI_##name(__VA_ARGS__)

/* What MPI 4 added is wrapped only if the mpi.h of the build has it. */
#if MPI_VERSION >= 4
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

/* Gives the call a status to fill in even if the program wants none. */
#define NEED_STATUS(status)            \
    MPI_Status own_status = {0};       \
    if ((status) == MPI_STATUS_IGNORE) \
    (status) = &own_status

/* world.c */

/* The group in which `comm`'s partners are numbered. The caller frees it. */
MPI_Group mpi_partners(MPI_Comm comm);
/* Both give NO_PEER for a rank that is none, or is of another world. */
int mpi_world_rank_in_group(MPI_Group group, int rank);
int mpi_world_rank(MPI_Comm comm, int rank);

/* library.c */

uint64_t mpi_bytes(MPI_Count count, MPI_Datatype type);
uint64_t mpi_bytes_of_status(const MPI_Status *status);

/* pending.c */

typedef enum {
    COUNTED_AT_POST,
    COUNTED_AS_MESSAGE, /* on completion, when its source and size are known */
    COUNTED_AS_READ,    /* on completion, since the file may end first */
} Counted;

/* An operation that has begun. It is kept under its request until a wait or a test completes it, or under its
 * matched message until that is received. */
typedef struct Pending {
    Transfer transfer;
    Counted counted;
    bool persistent; /* counted at every start */
    bool started;    /* of a persistent one */
    bool any_source; /* then `partners` is owned, and translates the source */
    MPI_Group partners;
    uintptr_t handle;
    struct Pending *next;
} Pending;

typedef enum { HANDLE_REQUEST, HANDLE_MESSAGE, HANDLE_TYPE_COUNT } HandleType;

/* Keeps a copy. MPI gives every operation that completes at once the same request, so a handle may be here
 * several times. */
void pending_add(HandleType type, uintptr_t handle, Pending pending);
/* Takes out the newest under `handle`, for the caller to put back or destroy. NULL if there is none. */
Pending *pending_take(HandleType type, uintptr_t handle);
void pending_put_back(HandleType type, Pending *pending);
void pending_destroy(Pending *pending);

/* requests.c */

/* Each ends `call`, which made `request`. Adds it as active, and has the wait for it charged to the same peer
 * and variable. Returns `result`. */
int mpi_end_posted(Transfer *call, int result, const MPI_Request *request);
/* For a call that has succeeded and is added later: on completion, or at every start, as `pending` says. */
int mpi_end_pending(Transfer *call, Pending pending, const MPI_Request *request);

/* point.c, files.c */

/* Counts one received message, unless it was cancelled or came from MPI_PROC_NULL. */
void mpi_count_received(Transfer *call, const MPI_Status *status);
/* Lowers the bytes that `call` asked for to those that it got. */
void mpi_count_read(Transfer *call, const MPI_Status *status);
