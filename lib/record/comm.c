/* Sums of communication, per call site, remote peer and variable. */
#include <stdarg.h>

#include "lib/record/recorder.h"
#include "lib/record/system.h"
#include "lib/record/unwind.h"

static uintptr_t variable_number(const Variable *variable)
{
    return variable ? variable->number : 0;
}

static Key transfer_key(const Transfer *transfer)
{
    enum { HALF_WORD = 4 * sizeof(uintptr_t) };
    const uintptr_t remote = (uint32_t)transfer->remote;
    const uintptr_t what = remote << 8 | transfer->kind << 2 | transfer->direction;
    const uintptr_t variables =
        variable_number(transfer->sent) << HALF_WORD | variable_number(transfer->received);
    return (Key){transfer->site, (uintptr_t)transfer->operation, what, variables};
}

static void add_transfer(Thread *thread, const Transfer *transfer)
{
    const Key key = transfer_key(transfer);
    CommRow *row = table_find(&thread->comm_rows, key);
    if (row) {
        row->transfer.calls += transfer->calls;
        row->transfer.count += transfer->count;
        row->transfer.bytes += transfer->bytes;
        row->transfer.active += transfer->active;
        row->transfer.idle += transfer->idle;
        return;
    }
    row = pk_allocate(sizeof *row);
    if (!row) {
        pk_thread_fail(thread);
        return;
    }
    row->transfer = *transfer;
    row->site = pk_locate(transfer->site);
    pk_table_add(&thread->comm_rows, &row->entry, key);
}

typedef struct {
    bool (*in_binding)(uintptr_t address);
    uintptr_t site;
    bool reached_binding;
    int frames_left;
} CallerSearch;

static bool leave_binding(const MachineFrame *frame, void *data)
{
    CallerSearch *search = data;
    const uintptr_t site = frame->next - 1;
    if (search->in_binding(site)) {
        search->reached_binding = true;
    } else if (search->reached_binding) {
        search->site = site;
        return false;
    }
    search->frames_left--;
    return search->frames_left > 0;
}

uintptr_t profkit_comm_caller(uintptr_t site, bool (*in_binding)(uintptr_t address))
{
    enum { DEEPEST_BINDING = 20 };
    CallerSearch search = {.in_binding = in_binding, .site = site, .frames_left = DEEPEST_BINDING};
    if (pk_recorder->stage == STAGE_RECORDING && in_binding(site))
        pk_unwind(leave_binding, &search);
    return search.site;
}

bool profkit_comm_begin(Transfer *transfer, const char *operation, Kind kind, uintptr_t site)
{
    const uintptr_t stack = STACK_POINTER;
    /* As with claims, a call from no deeper than the open one means that the open one was jumped out of. */
    if (stack < thread_current()->open_call_stack)
        return false;
    Thread *thread = thread_claim(stack);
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

void profkit_comm_warn(const char *format, ...)
{
    if (pk_start()->rank > 0)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    pk_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    pk_warn("%s", text);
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
