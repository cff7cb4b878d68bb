/* The calls that start and complete requests. A wait's time is shared equally among the requests that it
 * completes, and goes to their peers and variables at the wait's own line. */
#include <stdlib.h>

#include "lib/record/mpi/wrapper/wrap.h"

enum { FEW_REQUESTS = 16 };

static Pending *take_request(MPI_Request request)
{
    return pending_take(HANDLE_REQUEST, (uintptr_t)request);
}

int mpi_end_posted(Transfer *call, int result, const MPI_Request *request)
{
    if (result == MPI_SUCCESS)
        pending_add(HANDLE_REQUEST, (uintptr_t)*request, (Pending){.transfer = *call});
    return mpi_end_active(call, result);
}

int mpi_end_pending(Transfer *call, Pending pending, const MPI_Request *request)
{
    call->active = profkit_comm_lap();
    pending.transfer = *call;
    pending_add(HANDLE_REQUEST, (uintptr_t)*request, pending);
    profkit_comm_end();
    return MPI_SUCCESS;
}

/* A wait or a test in progress. Its operations are taken out of the table first, since MPI may hand a
 * completed request's handle to another thread before the call returns. */
typedef struct {
    Transfer *call;
    int count;
    Pending **operations; /* for each request; NULL if it is not known */
    MPI_Status *statuses; /* the caller's, unless it ignores them */
    void *allocated;
    Pending *few_operations[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
} Completion;

/* Without memory, the wait is timed as one of unknown requests. */
static void completion_begin(Completion *wait, Transfer *call, int count, const MPI_Request *requests,
                             MPI_Status *statuses, bool ignored)
{
    wait->call = call;
    wait->count = 0;
    wait->operations = wait->few_operations;
    wait->statuses = statuses;
    wait->allocated = NULL;
    if (!requests || count <= 0)
        return;
    MPI_Status *own_statuses = wait->few_statuses;
    if (count > FEW_REQUESTS) {
        wait->allocated = malloc((size_t)count * (sizeof(Pending *) + sizeof(MPI_Status)));
        if (!wait->allocated)
            return;
        wait->operations = wait->allocated;
        own_statuses = (MPI_Status *)(wait->operations + count);
    }
    if (ignored)
        wait->statuses = own_statuses;
    wait->count = count;
    /* Backwards, because equal handles come out newest first. */
    for (int i = count - 1; i >= 0; i--)
        wait->operations[i] = take_request(requests[i]);
}

/* Adds the call that posted `pending`, if it had to wait for `status`. Returns it either way. */
static Transfer add_post(const Pending *pending, const MPI_Status *status)
{
    Transfer posted = pending->transfer;
    if (pending->counted == COUNTED_AT_POST)
        return posted;
    if (pending->counted == COUNTED_AS_READ) {
        mpi_count_read(&posted, status);
    } else {
        mpi_count_received(&posted, status);
    }
    if (pending->any_source && posted.count > 0)
        posted.remote = mpi_world_rank_in_group(pending->partners, status->MPI_SOURCE);
    profkit_comm_add(&posted);
    return posted;
}

static void complete(Completion *wait, int index, const MPI_Status *status, uint64_t idle)
{
    Pending *pending = wait->operations[index];
    const Transfer posted = add_post(pending, status);
    profkit_comm_add(&(Transfer){.operation = wait->call->operation,
                                 .site = wait->call->site,
                                 .calls = wait->call->calls,
                                 .idle = idle,
                                 .kind = posted.kind,
                                 .direction = posted.direction,
                                 .remote = posted.remote,
                                 .sent = posted.sent,
                                 .received = posted.received});
    wait->call->calls = 0; /* the wait is one call, however many it completes */
    pending->started = false;
    if (!pending->persistent) {
        pending_destroy(pending);
        wait->operations[index] = NULL;
    }
}

/* Whether the call tells which requests are done. If some failed, each status tells of its own. */
static bool has_statuses(int result)
{
    if (result == MPI_SUCCESS)
        return true;
    int error_class = MPI_SUCCESS;
    REAL(Error_class)(result, &error_class);
    return error_class == MPI_ERR_IN_STATUS;
}

/* What a wait or a test says that it has completed. */
typedef struct {
    int result;
    int count;          /* of statuses */
    const int *indices; /* of their requests; NULL if they are the first ones */
} Outcome;

static int index_of(Outcome outcome, int nth)
{
    return outcome.indices ? outcome.indices[nth] : nth;
}

static bool completes_known(const Completion *wait, Outcome outcome, int nth)
{
    const int index = index_of(outcome, nth);
    if (index < 0 || index >= wait->count)
        return false;
    const Pending *pending = wait->operations[index];
    if (!pending || (pending->persistent && !pending->started))
        return false;
    return outcome.result == MPI_SUCCESS || wait->statuses[nth].MPI_ERROR == MPI_SUCCESS;
}

static int completion_end(Completion *wait, const MPI_Request *requests, Outcome outcome)
{
    const uint64_t time = profkit_comm_lap();
    uint64_t known = 0;
    for (int nth = 0; nth < outcome.count; nth++)
        known += completes_known(wait, outcome, nth);
    if (known == 0) {
        wait->call->idle = time;
        profkit_comm_add(wait->call);
    } else {
        for (int nth = 0; nth < outcome.count; nth++) {
            if (completes_known(wait, outcome, nth))
                complete(wait, index_of(outcome, nth), &wait->statuses[nth], time / known);
        }
    }
    for (int i = 0; i < wait->count; i++) {
        if (wait->operations[i] && requests[i] != MPI_REQUEST_NULL) {
            pending_put_back(HANDLE_REQUEST, wait->operations[i]);
        } else {
            pending_destroy(wait->operations[i]);
        }
    }
    free(wait->allocated);
    profkit_comm_end();
    return outcome.result;
}

/* The last argument of each of these calls is its statuses. `done` is not evaluated if there are none. */
#define COMPLETING(name, parameters, arguments, count, ignore, done, indices)            \
    WRAPPER(name, UNPACK parameters, MPI_Status *statuses)                               \
    {                                                                                    \
        BEGIN(name, KIND_WAIT, UNPACK arguments, statuses);                              \
        Completion wait;                                                                 \
        completion_begin(&wait, &call, count, requests, statuses, statuses == (ignore)); \
        const int result = REAL(name)(UNPACK arguments, wait.statuses);                  \
        const Outcome outcome = {result, has_statuses(result) ? (done) : 0, indices};    \
        return completion_end(&wait, requests, outcome);                                 \
    }

/* clang-format off */
COMPLETING(Wait, (MPI_Request *requests), (requests), 1, MPI_STATUS_IGNORE, 1, NULL)
COMPLETING(Test, (MPI_Request *requests, int *flag), (requests, flag), 1, MPI_STATUS_IGNORE, *flag != 0, NULL)
COMPLETING(Waitall, (int n, MPI_Request requests[]), (n, requests), n, MPI_STATUSES_IGNORE, n, NULL)
COMPLETING(Testall, (int n, MPI_Request requests[], int *flag), (n, requests, flag), n, MPI_STATUSES_IGNORE,
           *flag ? n : 0, NULL)
COMPLETING(Waitany, (int n, MPI_Request requests[], int *which), (n, requests, which), n, MPI_STATUS_IGNORE, 1, which)
COMPLETING(Testany, (int n, MPI_Request requests[], int *which, int *flag), (n, requests, which, flag), n,
           MPI_STATUS_IGNORE, *flag != 0, which)
COMPLETING(Waitsome, (int n, MPI_Request requests[], int *finished, int which[]), (n, requests, finished, which), n,
           MPI_STATUSES_IGNORE, *finished, which)
COMPLETING(Testsome, (int n, MPI_Request requests[], int *finished, int which[]), (n, requests, finished, which), n,
           MPI_STATUSES_IGNORE, *finished, which)
/* clang-format on */

/* `start` is this request's share of the call that started it. */
static void add_start(const Transfer *start, MPI_Request request)
{
    Pending *pending = take_request(request);
    if (!pending) {
        profkit_comm_add(start);
        return;
    }
    pending->transfer.operation = start->operation;
    pending->transfer.site = start->site;
    pending->transfer.calls = start->calls;
    pending->transfer.active = start->active;
    pending->started = true;
    if (pending->counted == COUNTED_AT_POST)
        profkit_comm_add(&pending->transfer);
    pending_put_back(HANDLE_REQUEST, pending);
}

static int end_start(Transfer *call, int result, int count, const MPI_Request *requests)
{
    if (result != MPI_SUCCESS || count <= 0)
        return mpi_end_active(call, result);
    call->active = profkit_comm_lap() / (uint64_t)count;
    for (int i = 0; i < count; i++) {
        add_start(call, requests[i]);
        call->calls = 0;
    }
    profkit_comm_end();
    return result;
}

WRAPPER(Start, MPI_Request *request)
{
    BEGIN(Start, KIND_WAIT, request);
    return end_start(&call, REAL(Start)(request), 1, request);
}

WRAPPER(Startall, int count, MPI_Request requests[])
{
    BEGIN(Startall, KIND_WAIT, count, requests);
    return end_start(&call, REAL(Startall)(count, requests), count, requests);
}

WRAPPER(Request_free, MPI_Request *request)
{
    if (request)
        pending_destroy(take_request(*request));
    return REAL(Request_free)(request);
}
