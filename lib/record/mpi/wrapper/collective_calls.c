/* Collective calls, which go to MPI untouched. A rank that only gives data is active for the whole call, and
 * one that needs another's is idle for the whole call. */
#include "lib/record/mpi/wrapper/collective.h"

static int end_blocking(Transfer *call, int result)
{
    return call->direction == DIRECTION_OUT ? mpi_end_active(call, result) : mpi_end_idle(call, result);
}

/* Preparing a collective call may wait for other ranks. Its data is counted at every start. */
#define PREPARING(name, kind, parameters, arguments, describe)                 \
    WRAPPER(name, UNPACK parameters, MPI_Info info, MPI_Request *request)      \
    {                                                                          \
        BEGIN(name, kind, UNPACK arguments, info, request);                    \
        const int result = REAL(name)(UNPACK arguments, info, request);        \
        if (result != MPI_SUCCESS)                                             \
            return mpi_end_idle(&call, result);                                \
        Transfer preparation = call;                                           \
        preparation.idle = profkit_comm_lap();                                 \
        profkit_comm_add(&preparation);                                        \
        (describe);                                                            \
        return mpi_end_pending(&call, (Pending){.persistent = true}, request); \
    }

/* `suffix` is empty, or _c for large counts. */
#define COLLECTIVE(blocking, posting, suffix, kind, parameters, arguments, describe) \
    WRAPPER(blocking##suffix, UNPACK parameters)                                     \
    {                                                                                \
        BEGIN(blocking##suffix, kind, UNPACK arguments);                             \
        const int result = REAL(blocking##suffix)(UNPACK arguments);                 \
        if (result == MPI_SUCCESS)                                                   \
            (describe);                                                              \
        return end_blocking(&call, result);                                          \
    }                                                                                \
    WRAPPER(posting##suffix, UNPACK parameters, MPI_Request *request)                \
    {                                                                                \
        BEGIN(posting##suffix, kind, UNPACK arguments, request);                     \
        const int result = REAL(posting##suffix)(UNPACK arguments, request);         \
        if (result == MPI_SUCCESS)                                                   \
            (describe);                                                              \
        return mpi_end_posted(&call, result, request);                               \
    }                                                                                \
    SINCE_MPI_4(PREPARING(blocking##_init##suffix, kind, parameters, arguments, describe))

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): Count and Offset are types. */

/* A side's parameters, arguments and Side: with one count and type, with a count for each partner (_V), and
 * with a type for each too (_W). */
#define OUT(Count) const void *out, Count out_count, MPI_Datatype out_type
#define OUT_ARGUMENTS out, out_count, out_type
#define OUT_SIDE SIDE(out, out_count, out_type)
#define OUT_V(Count, Offset) const void *out, const Count out_counts[], const Offset out_offsets[], MPI_Datatype out_type
#define OUT_V_ARGUMENTS out, out_counts, out_offsets, out_type
#define OUT_V_SIDE SIDE_V(out, out_counts, out_type)
#define OUT_W(Count, Offset) \
    const void *out, const Count out_counts[], const Offset out_offsets[], const MPI_Datatype out_types[]
#define OUT_W_ARGUMENTS out, out_counts, out_offsets, out_types
#define OUT_W_SIDE SIDE_W(out, out_counts, out_types)

#define IN(Count) void *in, Count in_count, MPI_Datatype in_type
#define IN_ARGUMENTS in, in_count, in_type
#define IN_SIDE SIDE(in, in_count, in_type)
#define IN_V(Count, Offset) void *in, const Count in_counts[], const Offset in_offsets[], MPI_Datatype in_type
#define IN_V_ARGUMENTS in, in_counts, in_offsets, in_type
#define IN_V_SIDE SIDE_V(in, in_counts, in_type)
#define IN_W(Count, Offset) void *in, const Count in_counts[], const Offset in_offsets[], const MPI_Datatype in_types[]
#define IN_W_ARGUMENTS in, in_counts, in_offsets, in_types
#define IN_W_SIDE SIDE_W(in, in_counts, in_types)

#define SIDE(data, size, unit) ((Side){.buffer = data, .count = size, .type = unit})
#define SIDE_V(data, sizes, unit) ((Side){.buffer = data, .counts = sizes, .count_size = sizeof *sizes, .type = unit})
#define SIDE_W(data, sizes, units) ((Side){.buffer = data, .counts = sizes, .count_size = sizeof *sizes, .types = units})

/* `from` and `to` name the shapes of the two sides, such as OUT and IN_V; `sides` are their parameters. */
#define SCATTERING(blocking, posting, suffix, from, sides) \
    COLLECTIVE(blocking, posting, suffix, KIND_SCATTER, (UNPACK sides, int root, MPI_Comm comm), \
               (from##_ARGUMENTS, IN_ARGUMENTS, root, comm), \
               collective_with_root(&call, DIRECTION_OUT, from##_SIDE, IN_SIDE, root, comm))
#define GATHERING(blocking, posting, suffix, to, sides) \
    COLLECTIVE(blocking, posting, suffix, KIND_GATHER, (UNPACK sides, int root, MPI_Comm comm), \
               (OUT_ARGUMENTS, to##_ARGUMENTS, root, comm), \
               collective_with_root(&call, DIRECTION_IN, to##_SIDE, OUT_SIDE, root, comm))
#define EXCHANGING(blocking, posting, suffix, kind, from, to, sides) \
    COLLECTIVE(blocking, posting, suffix, kind, (UNPACK sides, MPI_Comm comm), \
               (from##_ARGUMENTS, to##_ARGUMENTS, comm), collective_of_all(&call, from##_SIDE, to##_SIDE, comm))
#define WITH_NEIGHBORS(blocking, posting, suffix, from, to, sides) \
    COLLECTIVE(blocking, posting, suffix, KIND_NEIGHBOR, (UNPACK sides, MPI_Comm comm), \
               (from##_ARGUMENTS, to##_ARGUMENTS, comm), collective_of_neighbors(&call, from##_SIDE, in, comm))

#define REDUCING(blocking, posting, suffix, kind, Count, describe) \
    COLLECTIVE(blocking, posting, suffix, kind, \
               (const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
               (out, in, count, type, op, comm), describe)
#define REDUCTION_FOR_ALL collective_of_all(&call, SIDE(out, count, type), SIDE(in, count, type), comm)

#define COLLECTIVES(suffix, Count, Offset) \
    COLLECTIVE(Bcast, Ibcast, suffix, KIND_BROADCAST, (IN(Count), int root, MPI_Comm comm), \
               (IN_ARGUMENTS, root, comm), collective_with_root(&call, DIRECTION_OUT, IN_SIDE, IN_SIDE, root, comm)) \
    SCATTERING(Scatter, Iscatter, suffix, OUT, (OUT(Count), IN(Count))) \
    SCATTERING(Scatterv, Iscatterv, suffix, OUT_V, (OUT_V(Count, Offset), IN(Count))) \
    GATHERING(Gather, Igather, suffix, IN, (OUT(Count), IN(Count))) \
    GATHERING(Gatherv, Igatherv, suffix, IN_V, (OUT(Count), IN_V(Count, Offset))) \
    \
    COLLECTIVE(Reduce, Ireduce, suffix, KIND_REDUCE, \
               (const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm), \
               (out, in, count, type, op, root, comm), \
               collective_with_root(&call, DIRECTION_IN, SIDE(in, count, type), SIDE(out, count, type), root, comm)) \
    REDUCING(Allreduce, Iallreduce, suffix, KIND_ALLREDUCE, Count, REDUCTION_FOR_ALL) \
    REDUCING(Scan, Iscan, suffix, KIND_SCAN, Count, REDUCTION_FOR_ALL) \
    REDUCING(Exscan, Iexscan, suffix, KIND_SCAN, Count, REDUCTION_FOR_ALL) \
    REDUCING(Reduce_scatter_block, Ireduce_scatter_block, suffix, KIND_ALLREDUCE, Count, \
             collective_reduce_scatter(&call, out, SIDE(in, count, type), comm)) \
    COLLECTIVE(Reduce_scatter, Ireduce_scatter, suffix, KIND_ALLREDUCE, \
               (const void *out, void *in, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
               (out, in, counts, type, op, comm), \
               collective_reduce_scatter(&call, out, SIDE_V(in, counts, type), comm)) \
    \
    EXCHANGING(Allgather, Iallgather, suffix, KIND_ALLGATHER, OUT, IN, (OUT(Count), IN(Count))) \
    EXCHANGING(Allgatherv, Iallgatherv, suffix, KIND_ALLGATHER, OUT, IN_V, (OUT(Count), IN_V(Count, Offset))) \
    EXCHANGING(Alltoall, Ialltoall, suffix, KIND_ALLTOALL, OUT, IN, (OUT(Count), IN(Count))) \
    EXCHANGING(Alltoallv, Ialltoallv, suffix, KIND_ALLTOALL, OUT_V, IN_V, \
               (OUT_V(Count, Offset), IN_V(Count, Offset))) \
    EXCHANGING(Alltoallw, Ialltoallw, suffix, KIND_ALLTOALL, OUT_W, IN_W, \
               (OUT_W(Count, Offset), IN_W(Count, Offset))) \
    \
    WITH_NEIGHBORS(Neighbor_allgather, Ineighbor_allgather, suffix, OUT, IN, (OUT(Count), IN(Count))) \
    WITH_NEIGHBORS(Neighbor_allgatherv, Ineighbor_allgatherv, suffix, OUT, IN_V, (OUT(Count), IN_V(Count, Offset))) \
    WITH_NEIGHBORS(Neighbor_alltoall, Ineighbor_alltoall, suffix, OUT, IN, (OUT(Count), IN(Count))) \
    WITH_NEIGHBORS(Neighbor_alltoallv, Ineighbor_alltoallv, suffix, OUT_V, IN_V, \
               (OUT_V(Count, Offset), IN_V(Count, Offset))) \
    WITH_NEIGHBORS(Neighbor_alltoallw, Ineighbor_alltoallw, suffix, OUT_W, IN_W, \
               (OUT_W(Count, MPI_Aint), IN_W(Count, MPI_Aint)))
/* NOLINTEND(bugprone-macro-parentheses) */

COLLECTIVE(Barrier, Ibarrier, , KIND_BARRIER, (MPI_Comm comm), (comm), call.count = 1)
COLLECTIVES(, int, int)
SINCE_MPI_4(COLLECTIVES(_c, MPI_Count, MPI_Aint))
/* clang-format on */
