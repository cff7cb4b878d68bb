/* One-sided calls. They are counted at the rank that makes them; the target makes no call, and has no row.
 * The calls that open and close their epochs are only timed. */
#include "lib/record/mpi/wrapper/wrap.h"

typedef struct {
    const void *out; /* the buffer that goes to the target, or NULL */
    const void *in;  /* the buffer that is filled from it, or NULL */
    MPI_Count count;
    MPI_Datatype type;
} Access;

static int world_rank_in_window(MPI_Win window, int rank)
{
    MPI_Group group = MPI_GROUP_NULL;
    REAL(Win_get_group)(window, &group);
    const int translated = mpi_world_rank_in_group(group, rank);
    REAL(Group_free)(&group);
    return translated;
}

static void describe_access(Transfer *call, Access access, int target, MPI_Win window)
{
    call->direction = call->kind == KIND_GET ? DIRECTION_IN : DIRECTION_OUT;
    call->sent = profkit_comm_variable(access.out);
    call->received = profkit_comm_variable(access.in);
    if (target == MPI_PROC_NULL)
        return;
    call->remote = world_rank_in_window(window, target);
    call->count = 1;
    call->bytes = mpi_bytes(access.count, access.type);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Count is a type. */

#define WITHOUT_REQUEST(name, kind, parameters, arguments, access)           \
    WRAPPER(name, UNPACK parameters, MPI_Win window)                         \
    {                                                                        \
        BEGIN(name, kind, UNPACK arguments, window);                         \
        const int result = REAL(name)(UNPACK arguments, window);             \
        if (result == MPI_SUCCESS)                                           \
            describe_access(&call, (Access){UNPACK access}, target, window); \
        return mpi_end_active(&call, result);                                \
    }

#define WITH_REQUEST(name, kind, parameters, arguments, access)              \
    WRAPPER(name, UNPACK parameters, MPI_Win window, MPI_Request *request)   \
    {                                                                        \
        BEGIN(name, kind, UNPACK arguments, window, request);                \
        const int result = REAL(name)(UNPACK arguments, window, request);    \
        if (result == MPI_SUCCESS)                                           \
            describe_access(&call, (Access){UNPACK access}, target, window); \
        return mpi_end_posted(&call, result, request);                       \
    }

/* clang-format off */
#define BOTH_WAYS(plain, requesting, ...) WITHOUT_REQUEST(plain, __VA_ARGS__) WITH_REQUEST(requesting, __VA_ARGS__)

#define OUT(Count) const void *out, Count out_count, MPI_Datatype out_type
#define IN(Count) void *in, Count in_count, MPI_Datatype in_type
#define TARGET(Count) int target, MPI_Aint offset, Count count, MPI_Datatype type
#define OUT_ARGUMENTS out, out_count, out_type
#define IN_ARGUMENTS in, in_count, in_type
#define TARGET_ARGUMENTS target, offset, count, type

#define ONE_SIDED(suffix, Count) \
    BOTH_WAYS(Put##suffix, Rput##suffix, KIND_PUT, (OUT(Count), TARGET(Count)), \
              (OUT_ARGUMENTS, TARGET_ARGUMENTS), (out, NULL, out_count, out_type)) \
    BOTH_WAYS(Get##suffix, Rget##suffix, KIND_GET, (IN(Count), TARGET(Count)), \
              (IN_ARGUMENTS, TARGET_ARGUMENTS), (NULL, in, in_count, in_type)) \
    BOTH_WAYS(Accumulate##suffix, Raccumulate##suffix, KIND_ACCUMULATE, (OUT(Count), TARGET(Count), MPI_Op op), \
              (OUT_ARGUMENTS, TARGET_ARGUMENTS, op), (out, NULL, out_count, out_type)) \
    BOTH_WAYS(Get_accumulate##suffix, Rget_accumulate##suffix, KIND_ACCUMULATE, \
              (OUT(Count), IN(Count), TARGET(Count), MPI_Op op), \
              (OUT_ARGUMENTS, IN_ARGUMENTS, TARGET_ARGUMENTS, op), (out, in, count, type))
/* NOLINTEND(bugprone-macro-parentheses) */

ONE_SIDED(, int)
SINCE_MPI_4(ONE_SIDED(_c, MPI_Count))

WITHOUT_REQUEST(Fetch_and_op, KIND_ACCUMULATE,
                (const void *out, void *in, MPI_Datatype type, int target, MPI_Aint offset, MPI_Op op),
                (out, in, type, target, offset, op), (out, in, 1, type))
WITHOUT_REQUEST(Compare_and_swap, KIND_ACCUMULATE,
                (const void *out, const void *expected, void *in, MPI_Datatype type, int target, MPI_Aint offset),
                (out, expected, in, type, target, offset), (out, in, 1, type))
/* clang-format on */
