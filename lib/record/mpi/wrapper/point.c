/* Point-to-point calls. To tell waiting from moving data, a blocking send is made as a post and a wait, and a
 * blocking receive as a probe and a receive. MPI gives both the same meaning as the single call. */
#include "lib/record/mpi/wrapper/wrap.h"

static void describe_send(Transfer *call, const void *buffer, MPI_Count count, MPI_Datatype type, int to,
                          MPI_Comm comm)
{
    call->direction = DIRECTION_OUT;
    call->sent = profkit_comm_variable(buffer);
    if (to == MPI_PROC_NULL)
        return;
    call->remote = mpi_world_rank(comm, to);
    call->count = 1;
    call->bytes = mpi_bytes(count, type);
}

static void describe_receive(Transfer *call, const void *buffer, int remote)
{
    call->kind = KIND_RECEIVE;
    call->direction = DIRECTION_IN;
    call->received = profkit_comm_variable(buffer);
    call->remote = remote;
}

void mpi_count_received(Transfer *call, const MPI_Status *status)
{
    int cancelled = 0;
    REAL(Test_cancelled)(status, &cancelled);
    if (cancelled || status->MPI_SOURCE == MPI_PROC_NULL)
        return;
    call->count = 1;
    call->bytes = mpi_bytes_of_status(status);
}

static void describe_received(Transfer *call, const void *buffer, MPI_Comm comm, const MPI_Status *status)
{
    describe_receive(call, buffer, mpi_world_rank(comm, status->MPI_SOURCE));
    mpi_count_received(call, status);
}

static int post_receive(Transfer *call, int result, const void *buffer, int from, MPI_Comm comm,
                        const MPI_Request *request, bool persistent)
{
    if (result != MPI_SUCCESS || from == MPI_PROC_NULL)
        return mpi_end_active(call, result);
    describe_receive(call, buffer, mpi_world_rank(comm, from));
    Pending pending = {.counted = COUNTED_AS_MESSAGE, .persistent = persistent};
    if (from == MPI_ANY_SOURCE) {
        pending.any_source = true;
        pending.partners = mpi_partners(comm);
    }
    return mpi_end_pending(call, pending, request);
}

static int end_exchange(Transfer *call, Transfer *send, const void *buffer, MPI_Comm comm,
                        const MPI_Status *status)
{
    send->kind = KIND_SEND;
    send->calls = 0;
    profkit_comm_add(send);
    describe_received(call, buffer, comm, status);
    return mpi_end_idle(call, MPI_SUCCESS);
}

/* A matched message carries no communicator, so its source is noted when it is probed for. */
static int end_match(Transfer *call, int result, bool found, MPI_Comm comm, const MPI_Message *message,
                     const MPI_Status *status)
{
    if (result == MPI_SUCCESS && found && *message != MPI_MESSAGE_NO_PROC) {
        const Pending match = {.transfer.remote = mpi_world_rank(comm, status->MPI_SOURCE)};
        pending_add(HANDLE_MESSAGE, (uintptr_t)*message, match);
    }
    return mpi_end_idle(call, result);
}

static int take_source_of_match(const MPI_Message *message)
{
    Pending *match = message ? pending_take(HANDLE_MESSAGE, (uintptr_t)*message) : NULL;
    const int remote = match ? match->transfer.remote : NO_PEER;
    pending_destroy(match);
    return remote;
}

WRAPPER(Mprobe, int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    BEGIN(Mprobe, KIND_WAIT, from, tag, comm, message, status);
    NEED_STATUS(status);
    return end_match(&call, REAL(Mprobe)(from, tag, comm, message, status), true, comm, message, status);
}

WRAPPER(Improbe, int from, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status)
{
    BEGIN(Improbe, KIND_WAIT, from, tag, comm, found, message, status);
    NEED_STATUS(status);
    const int result = REAL(Improbe)(from, tag, comm, found, message, status);
    return end_match(&call, result, result == MPI_SUCCESS && *found, comm, message, status);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Count is a type. */

#define SEND_PARAMETERS(Count) \
    const void *buffer, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm
#define SEND_ARGUMENTS buffer, count, type, to, tag, comm
#define RECEIVE_PARAMETERS(Count) \
    void *buffer, Count count, MPI_Datatype type, int from, int tag, MPI_Comm comm
#define RECEIVE_ARGUMENTS buffer, count, type, from, tag, comm

#define SENDS(blocking, posting, preparing, Count)                             \
    WRAPPER(blocking, SEND_PARAMETERS(Count))                                  \
    {                                                                          \
        BEGIN(blocking, KIND_SEND, SEND_ARGUMENTS);                            \
        MPI_Request request;                                                   \
        const int result = REAL(posting)(SEND_ARGUMENTS, &request);            \
        if (result != MPI_SUCCESS)                                             \
            return mpi_end_active(&call, result);                              \
        describe_send(&call, buffer, count, type, to, comm);                   \
        call.active = profkit_comm_lap();                                      \
        return mpi_end_idle(&call, REAL(Wait)(&request, MPI_STATUS_IGNORE));   \
    }                                                                          \
    WRAPPER(posting, SEND_PARAMETERS(Count), MPI_Request *request)             \
    {                                                                          \
        BEGIN(posting, KIND_SEND, SEND_ARGUMENTS, request);                    \
        const int result = REAL(posting)(SEND_ARGUMENTS, request);             \
        if (result == MPI_SUCCESS)                                             \
            describe_send(&call, buffer, count, type, to, comm);               \
        return mpi_end_posted(&call, result, request);                         \
    }                                                                          \
    WRAPPER(preparing, SEND_PARAMETERS(Count), MPI_Request *request)           \
    {                                                                          \
        BEGIN(preparing, KIND_SEND, SEND_ARGUMENTS, request);                  \
        const int result = REAL(preparing)(SEND_ARGUMENTS, request);           \
        if (result != MPI_SUCCESS)                                             \
            return mpi_end_active(&call, result);                              \
        describe_send(&call, buffer, count, type, to, comm);                   \
        return mpi_end_pending(&call, (Pending){.persistent = true}, request); \
    }

#define RECEIVES(blocking, posting, preparing, Count)                                                        \
    WRAPPER(blocking, RECEIVE_PARAMETERS(Count), MPI_Status *status)                                         \
    {                                                                                                        \
        BEGIN(blocking, KIND_RECEIVE, RECEIVE_ARGUMENTS, status);                                            \
        NEED_STATUS(status);                                                                                 \
        const int probed = count >= 0 ? REAL(Probe)(from, tag, comm, MPI_STATUS_IGNORE) : MPI_SUCCESS;       \
        if (probed != MPI_SUCCESS) /* the error handler has been called, and must be only once */            \
            return mpi_end_idle(&call, probed);                                                              \
        call.idle = profkit_comm_lap();                                                                      \
        const int result = REAL(blocking)(RECEIVE_ARGUMENTS, status);                                        \
        if (result == MPI_SUCCESS)                                                                           \
            describe_received(&call, buffer, comm, status);                                                  \
        return mpi_end_active(&call, result);                                                                \
    }                                                                                                        \
    WRAPPER(posting, RECEIVE_PARAMETERS(Count), MPI_Request *request)                                        \
    {                                                                                                        \
        BEGIN(posting, KIND_RECEIVE, RECEIVE_ARGUMENTS, request);                                            \
        return post_receive(&call, REAL(posting)(RECEIVE_ARGUMENTS, request), buffer, from, comm, request,   \
                            false);                                                                          \
    }                                                                                                        \
    WRAPPER(preparing, RECEIVE_PARAMETERS(Count), MPI_Request *request)                                      \
    {                                                                                                        \
        BEGIN(preparing, KIND_RECEIVE, RECEIVE_ARGUMENTS, request);                                          \
        return post_receive(&call, REAL(preparing)(RECEIVE_ARGUMENTS, request), buffer, from, comm, request, \
                            true);                                                                           \
    }

#define MATCHED_RECEIVES(blocking, posting, Count)                                        \
    WRAPPER(blocking, void *buffer, Count count, MPI_Datatype type, MPI_Message *message, \
            MPI_Status *status)                                                           \
    {                                                                                     \
        BEGIN(blocking, KIND_RECEIVE, buffer, count, type, message, status);              \
        NEED_STATUS(status);                                                              \
        describe_receive(&call, buffer, take_source_of_match(message));                   \
        const int result = REAL(blocking)(buffer, count, type, message, status);          \
        if (result == MPI_SUCCESS)                                                        \
            mpi_count_received(&call, status);                                            \
        return mpi_end_active(&call, result);                                             \
    }                                                                                     \
    WRAPPER(posting, void *buffer, Count count, MPI_Datatype type, MPI_Message *message,  \
            MPI_Request *request)                                                         \
    {                                                                                     \
        BEGIN(posting, KIND_RECEIVE, buffer, count, type, message, request);              \
        describe_receive(&call, buffer, take_source_of_match(message));                   \
        const int result = REAL(posting)(buffer, count, type, message, request);          \
        if (result != MPI_SUCCESS)                                                        \
            return mpi_end_active(&call, result);                                         \
        return mpi_end_pending(&call, (Pending){.counted = COUNTED_AS_MESSAGE}, request); \
    }

#define EXCHANGE(name, parameters, arguments, into)                     \
    WRAPPER(name, UNPACK parameters, MPI_Comm comm, MPI_Status *status) \
    {                                                                   \
        BEGIN(name, KIND_RECEIVE, UNPACK arguments, comm, status);      \
        NEED_STATUS(status);                                            \
        const int result = REAL(name)(UNPACK arguments, comm, status);  \
        if (result != MPI_SUCCESS)                                      \
            return mpi_end_idle(&call, result);                         \
        Transfer send = call;                                           \
        describe_send(&send, buffer, count, type, to, comm);            \
        return end_exchange(&call, &send, into, comm, status);          \
    }

/* clang-format off */
#define POINT_TO_POINT(suffix, Count)                                                                     \
    SENDS(Send##suffix, Isend##suffix, Send_init##suffix, Count)                                          \
    SENDS(Ssend##suffix, Issend##suffix, Ssend_init##suffix, Count)                                       \
    SENDS(Bsend##suffix, Ibsend##suffix, Bsend_init##suffix, Count)                                       \
    SENDS(Rsend##suffix, Irsend##suffix, Rsend_init##suffix, Count)                                       \
    RECEIVES(Recv##suffix, Irecv##suffix, Recv_init##suffix, Count)                                       \
    MATCHED_RECEIVES(Mrecv##suffix, Imrecv##suffix, Count)                                                \
    EXCHANGE(Sendrecv##suffix,                                                                            \
             (const void *buffer, Count count, MPI_Datatype type, int to, int tag, void *in, Count in_count, \
              MPI_Datatype in_type, int from, int in_tag),                                                \
             (buffer, count, type, to, tag, in, in_count, in_type, from, in_tag), in)                     \
    EXCHANGE(Sendrecv_replace##suffix,                                                                    \
             (void *buffer, Count count, MPI_Datatype type, int to, int tag, int from, int in_tag),       \
             (buffer, count, type, to, tag, from, in_tag), buffer)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

POINT_TO_POINT(, int)
SINCE_MPI_4(POINT_TO_POINT(_c, MPI_Count))
