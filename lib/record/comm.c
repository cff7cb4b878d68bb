/* Sums of communication, per call site, remote peer and variable. */
#include "lib/record/recorder.h"

static uintptr_t variable_number(const Variable *variable)
{
    return variable ? variable->number : 0;
}

static void add_transfer(Thread *thread, const Transfer *transfer)
{
    const uint64_t what =
        (uint64_t)(uint32_t)transfer->remote << 8 | transfer->kind << 2 | transfer->direction;
    const Key key = {transfer->site, (uintptr_t)transfer->operation, (uintptr_t)what,
                     variable_number(transfer->sent) << 4 * sizeof(uintptr_t) |
                         variable_number(transfer->received)};
    CommRow *row = table_find(&thread->comm_rows, key);
    if (row) {
        row->transfer.calls += transfer->calls;
        row->transfer.count += transfer->count;
        row->transfer.bytes += transfer->bytes;
        row->transfer.active += transfer->active;
        row->transfer.idle += transfer->idle;
    } else if ((row = pk_allocate(sizeof *row))) {
        row->transfer = *transfer;
        row->site = pk_locate(transfer->site);
        pk_table_add(&thread->comm_rows, &row->entry, key);
    } else {
        pk_thread_fail(thread);
    }
}

bool profkit_comm_begin(Transfer *transfer, const char *operation, Kind kind, uintptr_t site)
{
    const uintptr_t stack = STACK_POINTER;
    /* As with claims, a call from no deeper than the open one means that the open one was jumped out of. */
    Thread *thread = stack < thread_current()->open_call_stack ? NULL : thread_claim(stack);
    if (!thread)
        return false;
    *transfer = (Transfer){.operation = operation, .site = site, .kind = kind, .remote = NO_PEER, .calls = 1};
    if (thread->intervals) {
        Event *event = pk_event_get(thread, kind, site, operation);
        thread->open_call_identity = (uintptr_t)event;
        pk_event_begin(thread, event, site);
    }
    thread->open_call = *transfer;
    thread->lap = thread_now(thread);
    thread->open_call_stack = stack;
    thread_release(thread);
    return true;
}

uint64_t profkit_comm_lap(void)
{
    Thread *thread = thread_current();
    const uint64_t before = thread->lap;
    thread->lap = thread_now(thread);
    return excess(thread->lap, before);
}

void profkit_comm_add(const Transfer *transfer)
{
    Thread *thread = thread_claim(STACK_POINTER);
    if (!thread)
        return;
    if (thread->timing)
        add_transfer(thread, transfer);
    thread_release(thread);
}

void profkit_comm_end(void)
{
    Thread *thread = thread_claim(STACK_POINTER);
    if (!thread)
        return;
    thread->open_call_stack = 0;
    if (thread->intervals)
        pk_event_end(thread, thread->open_call_identity);
    thread_release(thread);
}

/* A rank that is stopped inside a call has been waiting there, not computing. */
void pk_settle_comm(Thread *thread, uint64_t now)
{
    if (!thread->open_call_stack)
        return;
    thread->open_call_stack = 0;
    thread->open_call.idle = excess(now, thread->lap);
    add_transfer(thread, &thread->open_call);
}
