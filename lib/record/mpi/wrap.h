/* libprofkit-mpi: what its wrappers share.
 *
 * Each wrapper has both the MPI_ and the PMPI_ name, because Fortran bindings call either: MPICH's mpi_f08,
 * for one, goes straight to PMPI_Wait. The real function is the next PMPI_ in the search order. */
#pragma once

#include <mpi.h>
#include <stddef.h>

#include "lib/record/comm.h"

#define REAL(name) NEXT(PMPI_##name)

#define WRAPPER(name, ...)                                                    \
    EXPORT int PMPI_##name(__VA_ARGS__) __attribute__((alias("MPI_" #name))); \
    EXPORT int MPI_##name(__VA_ARGS__)

/* Declares `call` and starts timing it, or else hands over to MPI and returns. */
#define BEGIN(name, kind, ...)                                                    \
    Transfer call;                                                                \
    if (!profkit_comm_begin(&call, "MPI_" #name, kind, mpi_user_site(CALL_SITE))) \
    return REAL(name)(__VA_ARGS__)

/* The program's own call, which lies further out than `site` if it went through a Fortran binding. */
uintptr_t mpi_user_site(uintptr_t site);

/* Adds `call`, with the time since the last lap as active or as idle, and ends it. Both return `result`. */
int mpi_end_active(Transfer *call, int result);
int mpi_end_idle(Transfer *call, int result);

/* The group in which `comm`'s partners are numbered. The caller frees it. */
MPI_Group mpi_partners(MPI_Comm comm);
int mpi_world_rank_in_group(MPI_Group group, int rank);
int mpi_world_rank(MPI_Comm comm, int rank);
uint64_t mpi_bytes(MPI_Count count, MPI_Datatype type);

/* Counts one received message as `status` describes it, unless it was cancelled or came from MPI_PROC_NULL.
 */
void mpi_count_received(Transfer *call, const MPI_Status *status);

/* An operation that has begun, kept under its request until a wait or a test completes it. */
typedef struct {
    Transfer transfer;
    bool receive;    /* counted on completion, when its source and size are known */
    bool persistent; /* counted at every start */
    bool started;    /* of a persistent one */
    bool any_source; /* then `partners` is owned, and translates the source */
    MPI_Group partners;
} Pending;

void mpi_remember(MPI_Request request, const Pending *pending);
/* Adds `call` as active, ends it, and has the wait for `request` charged to the same peer and variable. */
int mpi_end_posted(Transfer *call, int result, const MPI_Request *request);
