/* Calls that read and write files. A collective one is idle throughout, since it may wait for other ranks;
 * any other is active. */
#include "lib/record/mpi/wrapper/wrap.h"

typedef enum { ALONE, COLLECTIVE } Company;

static void describe_buffer(Transfer *call, const void *buffer)
{
    if (call->kind == KIND_FILE_READ) {
        call->direction = DIRECTION_IN;
        call->received = profkit_comm_variable(buffer);
    } else {
        call->direction = DIRECTION_OUT;
        call->sent = profkit_comm_variable(buffer);
    }
}

static void describe_access(Transfer *call, const void *buffer, MPI_Count count, MPI_Datatype type)
{
    describe_buffer(call, buffer);
    call->count = 1;
    call->bytes = mpi_bytes(count, type);
}

void mpi_count_read(Transfer *call, const MPI_Status *status)
{
    /* MPI may leave the status of an empty read unset. */
    const uint64_t got = call->bytes > 0 ? mpi_bytes_of_status(status) : 0;
    if (got < call->bytes)
        call->bytes = got;
}

static int end_access(Transfer *call, int result, Company company)
{
    return company == COLLECTIVE ? mpi_end_idle(call, result) : mpi_end_active(call, result);
}

static int end_blocking(Transfer *call, int result, Company company, const MPI_Status *status)
{
    if (result == MPI_SUCCESS && call->kind == KIND_FILE_READ)
        mpi_count_read(call, status);
    return end_access(call, result, company);
}

static int end_posting(Transfer *call, int result, const MPI_Request *request)
{
    if (result == MPI_SUCCESS && call->kind == KIND_FILE_READ)
        return mpi_end_pending(call, (Pending){.counted = COUNTED_AS_READ}, request);
    return mpi_end_posted(call, result, request);
}

/* A split read's bytes are known only to its second half. */
static int end_first_half(Transfer *call, int result)
{
    if (call->kind == KIND_FILE_READ)
        call->bytes = 0;
    return end_access(call, result, COLLECTIVE);
}

static int end_second_half(Transfer *call, int result, const void *buffer, const MPI_Status *status)
{
    describe_buffer(call, buffer);
    if (result == MPI_SUCCESS && call->kind == KIND_FILE_READ)
        call->bytes = mpi_bytes_of_status(status);
    return end_access(call, result, COLLECTIVE);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Buffer and Count are types. */

/* Where in the file: at its pointer, or at an offset. */
#define POINTER_PARAMETERS MPI_File file
#define POINTER_ARGUMENTS file
#define OFFSET_PARAMETERS MPI_File file, MPI_Offset offset
#define OFFSET_ARGUMENTS file, offset

#define PARAMETERS(place, Buffer, Count) place##_PARAMETERS, Buffer *buffer, Count count, MPI_Datatype type
#define ARGUMENTS(place) place##_ARGUMENTS, buffer, count, type

#define BLOCKING(name, place, company, kind, Buffer, Count)             \
    WRAPPER(name, PARAMETERS(place, Buffer, Count), MPI_Status *status) \
    {                                                                   \
        BEGIN(name, kind, ARGUMENTS(place), status);                    \
        NEED_STATUS(status);                                            \
        const int result = REAL(name)(ARGUMENTS(place), status);        \
        if (result == MPI_SUCCESS)                                      \
            describe_access(&call, buffer, count, type);                \
        return end_blocking(&call, result, company, status);            \
    }

#define POSTING(name, place, kind, Buffer, Count)                         \
    WRAPPER(name, PARAMETERS(place, Buffer, Count), MPI_Request *request) \
    {                                                                     \
        BEGIN(name, kind, ARGUMENTS(place), request);                     \
        const int result = REAL(name)(ARGUMENTS(place), request);         \
        if (result == MPI_SUCCESS)                                        \
            describe_access(&call, buffer, count, type);                  \
        return end_posting(&call, result, request);                       \
    }

#define FIRST_HALF(name, place, kind, Buffer, Count)     \
    WRAPPER(name, PARAMETERS(place, Buffer, Count))      \
    {                                                    \
        BEGIN(name, kind, ARGUMENTS(place));             \
        const int result = REAL(name)(ARGUMENTS(place)); \
        if (result == MPI_SUCCESS)                       \
            describe_access(&call, buffer, count, type); \
        return end_first_half(&call, result);            \
    }

#define SECOND_HALF(name, kind, Buffer)                                                  \
    WRAPPER(name, MPI_File file, Buffer *buffer, MPI_Status *status)                     \
    {                                                                                    \
        BEGIN(name, kind, file, buffer, status);                                         \
        NEED_STATUS(status);                                                             \
        return end_second_half(&call, REAL(name)(file, buffer, status), buffer, status); \
    }

/* clang-format off */
#define WITH_COUNT(verb, suffix, ...) \
    BLOCKING(File_##verb##suffix, POINTER, ALONE, __VA_ARGS__) \
    BLOCKING(File_##verb##_at##suffix, OFFSET, ALONE, __VA_ARGS__) \
    BLOCKING(File_##verb##_shared##suffix, POINTER, ALONE, __VA_ARGS__) \
    BLOCKING(File_##verb##_all##suffix, POINTER, COLLECTIVE, __VA_ARGS__) \
    BLOCKING(File_##verb##_at_all##suffix, OFFSET, COLLECTIVE, __VA_ARGS__) \
    BLOCKING(File_##verb##_ordered##suffix, POINTER, COLLECTIVE, __VA_ARGS__) \
    POSTING(File_i##verb##suffix, POINTER, __VA_ARGS__) \
    POSTING(File_i##verb##_at##suffix, OFFSET, __VA_ARGS__) \
    POSTING(File_i##verb##_shared##suffix, POINTER, __VA_ARGS__) \
    POSTING(File_i##verb##_all##suffix, POINTER, __VA_ARGS__) \
    POSTING(File_i##verb##_at_all##suffix, OFFSET, __VA_ARGS__) \
    FIRST_HALF(File_##verb##_all_begin##suffix, POINTER, __VA_ARGS__) \
    FIRST_HALF(File_##verb##_at_all_begin##suffix, OFFSET, __VA_ARGS__) \
    FIRST_HALF(File_##verb##_ordered_begin##suffix, POINTER, __VA_ARGS__)

#define ACCESSES(verb, kind, Buffer) \
    WITH_COUNT(verb, , kind, Buffer, int) \
    SINCE_MPI_4(WITH_COUNT(verb, _c, kind, Buffer, MPI_Count)) \
    SECOND_HALF(File_##verb##_all_end, kind, Buffer) \
    SECOND_HALF(File_##verb##_at_all_end, kind, Buffer) \
    SECOND_HALF(File_##verb##_ordered_end, kind, Buffer)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

ACCESSES(read, KIND_FILE_READ, void)
ACCESSES(write, KIND_FILE_WRITE, const void)
