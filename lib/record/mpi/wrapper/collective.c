#include "lib/record/mpi/wrapper/collective.h"

typedef struct {
    int partners;
    bool has_self; /* false on an intercommunicator */
    int self;
} Members;

static Members members_of(MPI_Comm comm)
{
    Members members = {0};
    int is_inter = 0;
    REAL(Comm_test_inter)(comm, &is_inter);
    if (is_inter) {
        REAL(Comm_remote_size)(comm, &members.partners);
        return members;
    }
    REAL(Comm_size)(comm, &members.partners);
    REAL(Comm_rank)(comm, &members.self);
    members.has_self = true;
    return members;
}

static bool is_self(Members members, int rank)
{
    return members.has_self && rank == members.self;
}

static MPI_Count count_for(Side side, int partner)
{
    if (!side.counts)
        return side.count;
    if (side.count_size == sizeof(int))
        return ((const int *)side.counts)[partner];
    return ((const MPI_Count *)side.counts)[partner];
}

static uint64_t bytes_for(Side side, int partner)
{
    return mpi_bytes(count_for(side, partner), side.types ? side.types[partner] : side.type);
}

static uint64_t bytes_for_others(Side side, Members members)
{
    /* Where the blocks share a type, MPI is asked for its size once. */
    uint64_t bytes = 0;
    MPI_Count count = 0;
    for (int partner = 0; partner < members.partners; partner++) {
        if (is_self(members, partner))
            continue;
        if (side.types) {
            bytes += bytes_for(side, partner);
        } else {
            count += count_for(side, partner);
        }
    }
    return bytes + mpi_bytes(count, side.type);
}

static void describe_flow(Transfer *call, Direction direction, const void *buffer, uint64_t bytes)
{
    call->direction = direction;
    call->count = 1;
    call->bytes = bytes;
    if (direction == DIRECTION_IN) {
        call->received = profkit_comm_variable(buffer);
    } else {
        call->sent = profkit_comm_variable(buffer);
    }
}

static void describe_exchange(Transfer *call, const void *out, const void *in, uint64_t bytes)
{
    describe_flow(call, DIRECTION_BOTH, out, bytes);
    call->received = profkit_comm_variable(in);
}

void collective_with_root(Transfer *call, Direction at_root, Side root_side, Side other_side, int root,
                          MPI_Comm comm)
{
    if (root == MPI_PROC_NULL)
        return;
    const Members members = members_of(comm);
    if (root == MPI_ROOT || is_self(members, root)) {
        const bool is_one_block = call->kind == KIND_BROADCAST || call->kind == KIND_REDUCE;
        const uint64_t bytes = is_one_block ? bytes_for(root_side, 0) : bytes_for_others(root_side, members);
        describe_flow(call, at_root, root_side.buffer, bytes);
    } else {
        const Direction direction = at_root == DIRECTION_OUT ? DIRECTION_IN : DIRECTION_OUT;
        describe_flow(call, direction, other_side.buffer, bytes_for(other_side, 0));
        call->remote = mpi_world_rank(comm, root);
    }
}

void collective_of_all(Transfer *call, Side out, Side in, MPI_Comm comm)
{
    const Members members = members_of(comm);
    const Side given = out.buffer == MPI_IN_PLACE ? in : out;
    const uint64_t bytes =
        call->kind == KIND_ALLTOALL ? bytes_for_others(given, members) : bytes_for(given, members.self);
    describe_exchange(call, given.buffer, in.buffer, bytes);
}

void collective_reduce_scatter(Transfer *call, const void *out, Side in, MPI_Comm comm)
{
    /* The counts are for the ranks of the local group, even on an intercommunicator. */
    Members all = {0};
    REAL(Comm_size)(comm, &all.partners);
    describe_exchange(call, out == MPI_IN_PLACE ? in.buffer : out, in.buffer, bytes_for_others(in, all));
}

/* A grid has a block for either direction of every dimension, but past its edge nothing is sent. */
static uint64_t bytes_for_grid(Side side, MPI_Comm comm)
{
    int dimensions = 0;
    REAL(Cartdim_get)(comm, &dimensions);
    uint64_t bytes = 0;
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int before = MPI_PROC_NULL;
        int after = MPI_PROC_NULL;
        REAL(Cart_shift)(comm, dimension, 1, &before, &after);
        if (before != MPI_PROC_NULL)
            bytes += bytes_for(side, 2 * dimension);
        if (after != MPI_PROC_NULL)
            bytes += bytes_for(side, 2 * dimension + 1);
    }
    return bytes;
}

static uint64_t bytes_for_neighbors(Side side, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED;
    REAL(Topo_test)(comm, &topology);
    if (topology == MPI_CART)
        return bytes_for_grid(side, comm);
    Members neighbors = {0};
    if (topology == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(comm, members_of(comm).self, &neighbors.partners);
    } else if (topology == MPI_DIST_GRAPH) {
        int sources = 0;
        int weighted = 0;
        REAL(Dist_graph_neighbors_count)(comm, &sources, &neighbors.partners, &weighted);
    }
    return bytes_for_others(side, neighbors);
}

void collective_of_neighbors(Transfer *call, Side out, const void *in, MPI_Comm comm)
{
    describe_exchange(call, out.buffer, in, bytes_for_neighbors(out, comm));
}
