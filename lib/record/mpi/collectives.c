/* Collective calls, which go to MPI untouched. A rank that only gives data is active for the whole call, and
 * one that needs another's is idle for the whole call. */
#include "lib/record/mpi/wrap.h"

/* One side of a collective call: a buffer of `count` items, or of `counts[i]` for each partner. */
typedef struct {
    const void *buffer;
    MPI_Datatype type;
    MPI_Count count;
    const void *counts;
    size_t count_size;
} Side;

#define SIDE(buffer, count, type) ((Side){buffer, type, count, NULL, 0})
#define SIDE_V(buffer, counts, type) ((Side){buffer, type, 0, counts, sizeof *(counts)})

typedef struct {
    int self; /* among the partners; -1 on an intercommunicator */
    int partners;
} Members;

static Members members_of(MPI_Comm comm)
{
    Members members = {-1, 0};
    int inter = 0;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &members.partners);
    if (!inter)
        PMPI_Comm_rank(comm, &members.self);
    return members;
}

static MPI_Count count_for(Side side, int partner)
{
    if (!side.counts)
        return side.count;
    return side.count_size == sizeof(int) ? ((const int *)side.counts)[partner]
                                          : ((const MPI_Count *)side.counts)[partner];
}

static uint64_t bytes_for_others(Side side, Members members)
{
    MPI_Count count = 0;
    for (int partner = 0; partner < members.partners; partner++)
        count += partner == members.self ? 0 : count_for(side, partner);
    return mpi_bytes(count, side.type);
}

static void describe_flow(Transfer *call, Direction direction, const void *buffer, uint64_t bytes)
{
    call->direction = direction;
    call->count = 1;
    call->bytes = bytes;
    *(direction == DIRECTION_IN ? &call->received : &call->sent) = profkit_comm_variable(buffer);
}

/* Only the side that this rank plays is looked at: MPI lets the other's arguments be anything. */
static void rooted(Transfer *call, Direction at_root, Side root_side, Side other_side, int root,
                   MPI_Comm comm)
{
    const Members members = members_of(comm);
    if (root == MPI_PROC_NULL)
        return;
    if (root == MPI_ROOT || root == members.self) {
        const bool one_buffer = call->kind == KIND_BROADCAST || call->kind == KIND_REDUCE;
        describe_flow(call, at_root, root_side.buffer,
                      one_buffer ? mpi_bytes(root_side.count, root_side.type)
                                 : bytes_for_others(root_side, members));
    } else {
        describe_flow(call, at_root == DIRECTION_OUT ? DIRECTION_IN : DIRECTION_OUT, other_side.buffer,
                      mpi_bytes(other_side.count, other_side.type));
        call->remote = mpi_world_rank(comm, root);
    }
}

static void mutual(Transfer *call, Side out, Side in, MPI_Comm comm)
{
    const Members members = members_of(comm);
    const Side given = out.buffer == MPI_IN_PLACE ? in : out;
    describe_flow(call, DIRECTION_BOTH, given.buffer,
                  call->kind == KIND_ALLTOALL ? bytes_for_others(given, members)
                                              : mpi_bytes(count_for(given, members.self), given.type));
    call->received = profkit_comm_variable(in.buffer);
}

/* Its counts are per rank of the local group, even on an intercommunicator. */
static void reduce_scatter(Transfer *call, const void *out, Side in, MPI_Comm comm)
{
    Members all = {.self = -1};
    PMPI_Comm_size(comm, &all.partners);
    describe_flow(call, DIRECTION_BOTH, out == MPI_IN_PLACE ? in.buffer : out, bytes_for_others(in, all));
    call->received = profkit_comm_variable(in.buffer);
}

#define COLLECTIVE(blocking, posting, kind, parameters, arguments, describe)                     \
    WRAPPER(blocking, UNPACK parameters)                                                         \
    {                                                                                            \
        BEGIN(blocking, kind, UNPACK arguments);                                                 \
        const int result = REAL(blocking)(UNPACK arguments);                                     \
        if (result == MPI_SUCCESS)                                                               \
            (describe);                                                                          \
        return (call.direction == DIRECTION_OUT ? mpi_end_active : mpi_end_idle)(&call, result); \
    }                                                                                            \
    WRAPPER(posting, UNPACK parameters, MPI_Request *request)                                    \
    {                                                                                            \
        BEGIN(posting, kind, UNPACK arguments, request);                                         \
        const int result = REAL(posting)(UNPACK arguments, request);                             \
        if (result == MPI_SUCCESS)                                                               \
            (describe);                                                                          \
        return mpi_end_posted(&call, result, request);                                           \
    }

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): Count and Offset are types. */
#define OUT(Count) const void *out, Count out_count, MPI_Datatype out_type
#define OUT_V(Count, Offset) const void *out, const Count out_counts[], const Offset out_offsets[], MPI_Datatype out_type
#define IN(Count) void *in, Count in_count, MPI_Datatype in_type
#define IN_V(Count, Offset) void *in, const Count in_counts[], const Offset in_offsets[], MPI_Datatype in_type
#define OUT_ARGUMENTS out, out_count, out_type
#define OUT_V_ARGUMENTS out, out_counts, out_offsets, out_type
#define IN_ARGUMENTS in, in_count, in_type
#define IN_V_ARGUMENTS in, in_counts, in_offsets, in_type
#define OUT_SIDE SIDE(out, out_count, out_type)
#define OUT_V_SIDE SIDE_V(out, out_counts, out_type)
#define IN_SIDE SIDE(in, in_count, in_type)
#define IN_V_SIDE SIDE_V(in, in_counts, in_type)

#define REDUCTION(blocking, posting, kind, Count, describe) \
    COLLECTIVE(blocking, posting, kind, \
               (const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
               (out, in, count, type, op, comm), describe)
#define MUTUAL_REDUCTION mutual(&call, SIDE(out, count, type), SIDE(in, count, type), comm)

#define COLLECTIVES(suffix, Count, Offset) \
    COLLECTIVE(Bcast##suffix, Ibcast##suffix, KIND_BROADCAST, (IN(Count), int root, MPI_Comm comm), \
               (IN_ARGUMENTS, root, comm), rooted(&call, DIRECTION_OUT, IN_SIDE, IN_SIDE, root, comm)) \
    COLLECTIVE(Scatter##suffix, Iscatter##suffix, KIND_SCATTER, (OUT(Count), IN(Count), int root, MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_ARGUMENTS, root, comm), \
               rooted(&call, DIRECTION_OUT, OUT_SIDE, IN_SIDE, root, comm)) \
    COLLECTIVE(Scatterv##suffix, Iscatterv##suffix, KIND_SCATTER, \
               (OUT_V(Count, Offset), IN(Count), int root, MPI_Comm comm), \
               (OUT_V_ARGUMENTS, IN_ARGUMENTS, root, comm), \
               rooted(&call, DIRECTION_OUT, OUT_V_SIDE, IN_SIDE, root, comm)) \
    COLLECTIVE(Gather##suffix, Igather##suffix, KIND_GATHER, (OUT(Count), IN(Count), int root, MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_ARGUMENTS, root, comm), \
               rooted(&call, DIRECTION_IN, IN_SIDE, OUT_SIDE, root, comm)) \
    COLLECTIVE(Gatherv##suffix, Igatherv##suffix, KIND_GATHER, \
               (OUT(Count), IN_V(Count, Offset), int root, MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_V_ARGUMENTS, root, comm), \
               rooted(&call, DIRECTION_IN, IN_V_SIDE, OUT_SIDE, root, comm)) \
    COLLECTIVE(Reduce##suffix, Ireduce##suffix, KIND_REDUCE, \
               (const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm), \
               (out, in, count, type, op, root, comm), \
               rooted(&call, DIRECTION_IN, SIDE(in, count, type), SIDE(out, count, type), root, comm)) \
    REDUCTION(Allreduce##suffix, Iallreduce##suffix, KIND_ALLREDUCE, Count, MUTUAL_REDUCTION) \
    REDUCTION(Scan##suffix, Iscan##suffix, KIND_SCAN, Count, MUTUAL_REDUCTION) \
    REDUCTION(Exscan##suffix, Iexscan##suffix, KIND_SCAN, Count, MUTUAL_REDUCTION) \
    REDUCTION(Reduce_scatter_block##suffix, Ireduce_scatter_block##suffix, KIND_ALLREDUCE, Count, \
              reduce_scatter(&call, out, SIDE(in, count, type), comm)) \
    COLLECTIVE(Reduce_scatter##suffix, Ireduce_scatter##suffix, KIND_ALLREDUCE, \
               (const void *out, void *in, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
               (out, in, counts, type, op, comm), reduce_scatter(&call, out, SIDE_V(in, counts, type), comm)) \
    COLLECTIVE(Allgather##suffix, Iallgather##suffix, KIND_ALLGATHER, (OUT(Count), IN(Count), MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_ARGUMENTS, comm), mutual(&call, OUT_SIDE, IN_SIDE, comm)) \
    COLLECTIVE(Allgatherv##suffix, Iallgatherv##suffix, KIND_ALLGATHER, \
               (OUT(Count), IN_V(Count, Offset), MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_V_ARGUMENTS, comm), mutual(&call, OUT_SIDE, IN_V_SIDE, comm)) \
    COLLECTIVE(Alltoall##suffix, Ialltoall##suffix, KIND_ALLTOALL, (OUT(Count), IN(Count), MPI_Comm comm), \
               (OUT_ARGUMENTS, IN_ARGUMENTS, comm), mutual(&call, OUT_SIDE, IN_SIDE, comm)) \
    COLLECTIVE(Alltoallv##suffix, Ialltoallv##suffix, KIND_ALLTOALL, \
               (OUT_V(Count, Offset), IN_V(Count, Offset), MPI_Comm comm), \
               (OUT_V_ARGUMENTS, IN_V_ARGUMENTS, comm), mutual(&call, OUT_V_SIDE, IN_V_SIDE, comm))
/* NOLINTEND(bugprone-macro-parentheses) */

COLLECTIVE(Barrier, Ibarrier, KIND_BARRIER, (MPI_Comm comm), (comm), call.count = 1)
COLLECTIVES(, int, int)
#if MPI_VERSION >= 4
COLLECTIVES(_c, MPI_Count, MPI_Aint)
#endif
/* clang-format on */
