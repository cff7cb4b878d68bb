/* The operations that have begun, by handle. Any thread may complete what another began. */
#include <pthread.h>
#include <stdlib.h>

#include "lib/record/mpi/wrapper/wrap.h"

enum { BUCKETS = 4096 };

static Pending *buckets[HANDLE_TYPE_COUNT][BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Pending **bucket_of(HandleType type, uintptr_t handle)
{
    const uint64_t mixed = handle * UINT64_C(0x9e3779b97f4a7c15);
    return &buckets[type][(mixed >> 32) % BUCKETS];
}

void pending_add(HandleType type, uintptr_t handle, Pending pending)
{
    Pending *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = pending;
    copy->handle = handle;
    pending_put_back(type, copy);
}

Pending *pending_take(HandleType type, uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    Pending **link = bucket_of(type, handle);
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    Pending *pending = *link;
    if (pending)
        *link = pending->next;
    pthread_mutex_unlock(&lock);
    return pending;
}

void pending_put_back(HandleType type, Pending *pending)
{
    pthread_mutex_lock(&lock);
    Pending **bucket = bucket_of(type, pending->handle);
    pending->next = *bucket;
    *bucket = pending;
    pthread_mutex_unlock(&lock);
}

void pending_destroy(Pending *pending)
{
    if (pending && pending->any_source)
        REAL(Group_free)(&pending->partners);
    free(pending);
}
