/* Requests, and the calls that start and complete them. A wait's time is shared equally among the requests
 * that it completes, and goes to their peers and variables at the wait's own line. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/record/mpi/wrap.h"

enum { BUCKETS = 4096, FEW_REQUESTS = 16 };

/* MPICH gives every send that completes at once the same handle, so a handle may be here several times. */
typedef struct Slot {
    struct Slot *next;
    MPI_Request request;
    Pending pending;
} Slot;

static Slot *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Slot **bucket_of(MPI_Request request)
{
    return &buckets[((uint64_t)(uintptr_t)request * UINT64_C(0x9e3779b97f4a7c15) >> 32) % BUCKETS];
}

static void put_slot(Slot *slot)
{
    pthread_mutex_lock(&lock);
    Slot **bucket = bucket_of(slot->request);
    slot->next = *bucket;
    *bucket = slot;
    pthread_mutex_unlock(&lock);
}

static Slot *take_slot(MPI_Request request)
{
    pthread_mutex_lock(&lock);
    Slot **link = bucket_of(request);
    while (*link && (*link)->request != request)
        link = &(*link)->next;
    Slot *slot = *link;
    if (slot)
        *link = slot->next;
    pthread_mutex_unlock(&lock);
    return slot;
}

static void free_slot(Slot *slot)
{
    if (slot->pending.any_source)
        PMPI_Group_free(&slot->pending.partners);
    free(slot);
}

void mpi_remember(MPI_Request request, const Pending *pending)
{
    Slot *slot = malloc(sizeof *slot);
    if (!slot)
        return;
    *slot = (Slot){.request = request, .pending = *pending};
    put_slot(slot);
}

int mpi_end_posted(Transfer *call, int result, const MPI_Request *request)
{
    if (result == MPI_SUCCESS)
        mpi_remember(*request, &(Pending){.transfer = *call});
    return mpi_end_active(call, result);
}

/* `transfer`'s peer and variables at the site of `call`, with no figures. */
static Transfer moved_to(const Transfer *call, Transfer transfer)
{
    transfer.operation = call->operation;
    transfer.site = call->site;
    transfer.calls = transfer.count = transfer.bytes = transfer.active = transfer.idle = 0;
    return transfer;
}

/* A wait or a test in progress. Its requests are taken out of the table first, since MPI may hand a completed
 * request's handle to another thread before the call returns. */
typedef struct {
    Transfer *call;
    int count;
    Slot **slots;
    MPI_Status *statuses; /* the caller's, unless it ignores them */
    void *allocated;
    Slot *few_slots[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
} Completion;

static void completion_begin(Completion *wait, Transfer *call, int count, const MPI_Request *requests,
                             MPI_Status *statuses, bool ignored)
{
    wait->call = call;
    wait->count = requests && count > 0 ? count : 0;
    wait->slots = wait->few_slots;
    wait->statuses = ignored ? wait->few_statuses : statuses;
    wait->allocated = NULL;
    if (wait->count > FEW_REQUESTS) {
        wait->allocated = malloc((size_t)count * (sizeof(Slot *) + sizeof(MPI_Status)));
        wait->slots = wait->allocated;
        wait->statuses = ignored && wait->allocated ? (MPI_Status *)(wait->slots + count) : statuses;
        wait->count = wait->allocated ? count : 0;
    }
    for (int i = wait->count - 1; i >= 0; i--) /* equal handles come out newest first */
        wait->slots[i] = take_slot(requests[i]);
}

static bool is_under_way(const Completion *wait, int index)
{
    const Slot *slot = index >= 0 && index < wait->count ? wait->slots[index] : NULL;
    return slot && (!slot->pending.persistent || slot->pending.started);
}

static void complete(Completion *wait, int index, const MPI_Status *status, uint64_t idle)
{
    Pending *pending = &wait->slots[index]->pending;
    Transfer posted = pending->transfer;
    if (pending->receive) {
        mpi_count_received(&posted, status);
        if (pending->any_source && posted.count)
            posted.remote = mpi_world_rank_in_group(pending->partners, status->MPI_SOURCE);
        profkit_comm_add(&posted);
    }
    Transfer waited = moved_to(wait->call, posted);
    waited.calls = wait->call->calls;
    waited.idle = idle;
    wait->call->calls = 0;
    profkit_comm_add(&waited);
    pending->started = false;
    if (!pending->persistent) {
        free_slot(wait->slots[index]);
        wait->slots[index] = NULL;
    }
}

/* Some requests of the call failed, and each status tells of its own. */
static bool failed_in_part(int result)
{
    int class = MPI_SUCCESS;
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

static bool has_completed(const Completion *wait, int result, int index, const MPI_Status *status)
{
    return is_under_way(wait, index) && (result == MPI_SUCCESS || status->MPI_ERROR == MPI_SUCCESS);
}

/* `done` requests have completed: those at `indices`, or the first ones if that is NULL. */
static int completion_end(Completion *wait, int result, const MPI_Request *requests, int done,
                          const int *indices)
{
    const uint64_t time = profkit_comm_lap();
    uint64_t known = 0;
    for (int i = 0; i < done; i++)
        known += has_completed(wait, result, indices ? indices[i] : i, &wait->statuses[i]);
    for (int i = 0; i < done && known; i++)
        if (has_completed(wait, result, indices ? indices[i] : i, &wait->statuses[i]))
            complete(wait, indices ? indices[i] : i, &wait->statuses[i], time / known);
    if (!known) {
        wait->call->idle = time;
        profkit_comm_add(wait->call);
    }
    for (int i = 0; i < wait->count; i++)
        if (wait->slots[i])
            (requests[i] == MPI_REQUEST_NULL ? free_slot : put_slot)(wait->slots[i]);
    free(wait->allocated);
    profkit_comm_end();
    return result;
}

/* `done` is evaluated unless the call failed as a whole. The last argument of each of these calls is its
 * statuses.
 */
#define COMPLETING(name, parameters, arguments, count, ignore, done, indices)                         \
    WRAPPER(name, UNPACK parameters, MPI_Status *statuses)                                            \
    {                                                                                                 \
        BEGIN(name, KIND_WAIT, UNPACK arguments, statuses);                                           \
        Completion wait;                                                                              \
        completion_begin(&wait, &call, count, requests, statuses, statuses == (ignore));              \
        const int result = REAL(name)(UNPACK arguments, wait.statuses);                               \
        return completion_end(&wait, result, requests,                                                \
                              result == MPI_SUCCESS || failed_in_part(result) ? (done) : 0, indices); \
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

static int end_start(Transfer *call, int result, int count, const MPI_Request *requests)
{
    const uint64_t time = profkit_comm_lap();
    for (int i = 0; result == MPI_SUCCESS && i < count; i++) {
        Slot *slot = take_slot(requests[i]);
        if (!slot)
            continue;
        Transfer *transfer = &slot->pending.transfer;
        transfer->operation = call->operation;
        transfer->site = call->site;
        transfer->calls = i == 0;
        transfer->active = time / (uint64_t)count;
        if (!slot->pending.receive)
            profkit_comm_add(transfer);
        slot->pending.started = true;
        put_slot(slot);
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
    Slot *slot = request ? take_slot(*request) : NULL;
    if (slot)
        free_slot(slot);
    return REAL(Request_free)(request);
}
