#include "lib/store/writeback.h"

#include "lib/util/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A small run is written before the first pause ends. */
enum { FIRST_PAUSE_MICROSECONDS = 10000, PAUSE_MICROSECONDS = 2000 };

typedef struct {
    Store *store;
    StoreWrite write;
    void *context;
    GError **error;
    bool written;
    GAsyncQueue *finished; /* gets one entry, when the write is */
    int sync_failure;      /* an errno, or 0 */
} Writeback;

static void write_all(void *context)
{
    Writeback *writeback = context;
    writeback->written = writeback->write(writeback->store, writeback->context, writeback->error);
    g_async_queue_push(writeback->finished, writeback);
}

static void sync_until_finished(void *context)
{
    Writeback *writeback = context;
    Store *store = writeback->store;
    if (g_async_queue_timeout_pop(writeback->finished, FIRST_PAUSE_MICROSECONDS))
        return;
    if (store->own_descriptor < 0)
        store->own_descriptor = open(store->path, O_RDONLY | O_CLOEXEC);
    if (store->own_descriptor < 0)
        return;
    do {
        if (fdatasync(store->own_descriptor) != 0) {
            writeback->sync_failure = errno;
            return;
        }
    } while (!g_async_queue_timeout_pop(writeback->finished, PAUSE_MICROSECONDS));
}

bool store_write_through(Store *store, StoreWrite write, void *context, GError **error)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Writeback writeback = {
        .store = store, .write = write, .context = context, .error = error, .finished = finished};
    parallel_pair(write_all, sync_until_finished, &writeback);
    if (!writeback.written)
        return false;
    /* A file system may report a lost write only once, and then the commit would not hear of it. */
    if (writeback.sync_failure) {
        return fail(error, ERROR_STORE, "%s: %s; the store is as it was", store->path,
                    g_strerror(writeback.sync_failure));
    }
    return true;
}
