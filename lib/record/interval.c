/* The calling-context tree, and the hooks of -finstrument-functions that fill it.
 *
 * An event that begins while it is already running is folded into the running one's path: its calls and self
 * time add there, and only the outermost activation adds to the total.
 *
 * longjmp and some compilers' exceptions skip the exit hook. The next call then comes from a site never seen
 * under the abandoned routine, so it misses the cache of edges, and that slow way asks the unwinder which
 * frames are still alive. */
#include <string.h>

#include "lib/record/recorder.h"
#include "lib/record/unwind.h"

enum { BELOW_EVERY_FRAME = 1 }; /* as a stack pointer */

/* Remembers the path that a call leads to. Its key is the hook's site, the caller's path, the call's site and
 * the routine. */
typedef struct {
    Entry entry;
    Path *path;
    bool inlined;
} Edge;

EXPORT void __cyg_profile_func_enter(void *routine, void *call_site);
EXPORT void __cyg_profile_func_exit(void *routine, void *call_site);

Event *pk_event_get(Thread *thread, Kind kind, uintptr_t address, const char *name)
{
    const Location code = pk_locate(address);
    const Key key = {address, (uintptr_t)code.module, kind, (uintptr_t)name};
    Event *event = table_find(&thread->events, key);
    if (event)
        return event;
    event = pk_allocate(sizeof *event);
    if (!event)
        return pk_thread_fail(thread);
    event->kind = kind;
    event->name = name;
    event->code = code;
    pk_table_add(&thread->events, &event->entry, key);
    return event;
}

static Key path_key(const Path *parent, const Event *event, uintptr_t site)
{
    return (Key){.a = (uintptr_t)parent, .b = (uintptr_t)event, .c = site};
}

Path *pk_path_get(Thread *thread, Path *parent, Event *event, uintptr_t site)
{
    if (!parent || !event)
        return NULL;
    Path *path = table_find(&thread->paths, path_key(parent, event, site));
    if (path)
        return path;
    path = pk_allocate(sizeof *path);
    if (!path)
        return pk_thread_fail(thread);
    path->parent = parent;
    path->event = event;
    path->site = pk_locate(site);
    pk_table_add(&thread->paths, &path->entry, path_key(parent, event, site));
    return path;
}

Path *pk_path_get_limited(Thread *thread, Path *parent, Event *event, uintptr_t site)
{
    if (!event)
        return NULL;
    /* A running event is folded, and so adds no path to the file. */
    const bool has_room = event->active || thread->paths.count < pk_recorder->path_limit;
    if (has_room || table_find(&thread->paths, path_key(parent, event, site)))
        return pk_path_get(thread, parent, event, site);
    return pk_path_get(thread, parent, pk_event_get(thread, KIND_OVERFLOW, 0, NULL), 0);
}

static bool grow_frames(Thread *thread)
{
    const size_t count = (size_t)(thread->frames_end - thread->frames);
    Frame *frames = pk_allocate(2 * count * sizeof *frames);
    if (!frames)
        return pk_thread_fail(thread);
    memcpy(frames, thread->frames, count * sizeof *frames);
    thread->top = frames + count - 1;
    thread->frames = frames;
    thread->frames_end = frames + 2 * count;
    return true;
}

static inline void push(Thread *thread, Path *path, uintptr_t identity, uintptr_t stack, uintptr_t hook,
                        uintptr_t site)
{
    if (__builtin_expect(thread->top + 1 == thread->frames_end, false) && !grow_frames(thread))
        return;
    const uint64_t counted = atomic_load_explicit(&thread->timing, memory_order_relaxed);
    Path *running = path->event->active;
    if (running) {
        path->reentries += counted;
        path->reentered = running;
        running->recursive_calls += counted;
        path = running;
    }
    path->event->active = path;
    path->calls += counted;
    thread->top->path->child_calls += counted;
    thread->top[1] = (Frame){.path = path,
                             .identity = identity,
                             .start = thread_now(thread),
                             .stack = stack,
                             .hook = hook,
                             .site = site,
                             .outermost = !running};
    atomic_signal_fence(memory_order_seq_cst);
    thread->top++;
}

static inline void settle(Frame *frame, uint64_t now)
{
    const uint64_t elapsed = excess(now, frame->start);
    frame->path->self += excess(elapsed, frame->children);
    frame[-1].children += elapsed;
    if (frame->outermost) {
        frame->path->total += elapsed;
        frame->path->event->active = NULL;
    }
}

static inline void pop_through(Thread *thread, const Frame *last)
{
    const uint64_t now = thread_now(thread);
    while (thread->top >= last)
        settle(thread->top--, now);
}

void pk_settle_frames(Thread *thread, uint64_t now)
{
    for (Frame *frame = thread->top; frame->path != &thread->root; frame--)
        settle(frame, now);
}

void pk_event_begin(Thread *thread, Event *event, uintptr_t site)
{
    Path *path = pk_path_get_limited(thread, thread->top->path, event, site);
    if (path)
        push(thread, path, (uintptr_t)event, thread->top->stack, 0, 0);
}

static inline Path *end_event(Thread *thread, uintptr_t identity)
{
    for (Frame *frame = thread->top; frame > thread->frames; frame--) {
        if (frame->identity == identity) {
            pop_through(thread, frame);
            return frame->path;
        }
    }
    return NULL;
}

Path *pk_event_end(Thread *thread, uintptr_t identity)
{
    return end_event(thread, identity);
}

/* Two return addresses, and the stack pointers that go with them; those are 0 until found. */
typedef struct {
    uintptr_t hook, routine_stack;
    uintptr_t site, caller_stack;
    int frames_left;
} CallerSearch;

static bool find_caller(const MachineFrame *frame, void *data)
{
    CallerSearch *search = data;
    if (search->routine_stack && frame->next == search->site) {
        search->caller_stack = frame->stack;
    } else if (frame->next == search->hook) {
        search->routine_stack = frame->stack;
    }
    search->frames_left--;
    return !search->caller_stack && search->frames_left > 0;
}

/* What STACK_POINTER would be in a hook of the routine's caller, given what it is in the routine's own. Only
 * the unwinder's difference is used, since compilers disagree on where a frame begins. */
static uintptr_t stack_of_caller(uintptr_t stack, uintptr_t hook, uintptr_t site)
{
    CallerSearch search = {.hook = hook, .site = site, .frames_left = 12};
    pk_unwind(find_caller, &search);
    return stack + excess(search.caller_stack, search.routine_stack);
}

/* Routines inlined into one another share a machine frame, and so its return address. */
static bool shares_machine_frame(const Frame *frame, uintptr_t hook, uintptr_t site)
{
    return frame->site == site && frame->hook != hook;
}

/* The same return address also comes of calling two routines through one pointer. */
static bool is_inlined_call(const Frame *frame, uintptr_t routine, uintptr_t hook, uintptr_t site)
{
    const uintptr_t host = pk_routine_at(hook - 1);
    return shares_machine_frame(frame, hook, site) && (host != routine || frame->identity == routine);
}

static void drop_abandoned_frames(Thread *thread, uintptr_t routine, uintptr_t stack, uintptr_t hook,
                                  uintptr_t site)
{
    const uintptr_t lowest_alive = stack_of_caller(stack, hook, site);
    const Frame *abandoned = NULL;
    for (const Frame *frame = thread->top; frame->stack < lowest_alive; frame--) {
        if (!frame->hook)
            continue;
        if (is_inlined_call(frame, routine, hook, site))
            break;
        abandoned = frame;
    }
    if (abandoned && !pk_on_signal_stack())
        pop_through(thread, abandoned);
}

void pk_drop_frames_below(Thread *thread, uintptr_t stack)
{
    const Frame *alive = thread->top;
    while (alive->stack < stack)
        alive--;
    if (alive != thread->top && !pk_on_signal_stack())
        pop_through(thread, alive + 1);
}

__attribute__((noinline)) static Edge *find_edge_slowly(Thread *thread, uintptr_t routine, uintptr_t stack,
                                                        uintptr_t hook, uintptr_t site)
{
    KEEP_ERRNO;
    drop_abandoned_frames(thread, routine, stack, hook, site);
    Path *parent = thread->top->path;
    const Key key = {hook, (uintptr_t)parent, site, routine};
    Edge *edge = table_find(&thread->edges, key);
    if (edge)
        return edge;
    edge = pk_allocate(sizeof *edge);
    if (!edge)
        return pk_thread_fail(thread);
    /* An inlined routine is given its host's return address, which is not where it was called. */
    edge->inlined = shares_machine_frame(thread->top, hook, site);
    const uintptr_t called_at = edge->inlined ? 0 : site - 1;
    edge->path =
        pk_path_get_limited(thread, parent, pk_event_get(thread, KIND_ROUTINE, routine, NULL), called_at);
    if (!edge->path)
        return NULL;
    pk_table_add(&thread->edges, &edge->entry, key);
    return edge;
}

static inline void enter(uintptr_t routine, uintptr_t stack, uintptr_t hook, uintptr_t site)
{
    Thread *thread = thread_claim_intervals(stack);
    if (!thread)
        return;
    const Edge *edge = table_find(&thread->edges, (Key){hook, (uintptr_t)thread->top->path, site, routine});
    if (__builtin_expect(!edge || thread->top->stack < stack, false)) {
        const uint64_t before = thread_now(thread);
        edge = find_edge_slowly(thread, routine, stack, hook, site);
        /* A signal stack may lie above the thread's own, but its frames are the innermost. */
        if (thread->top->stack < stack && pk_on_signal_stack())
            stack = BELOW_EVERY_FRAME;
        thread->top->path->setup += excess(thread_now(thread), before);
    }
    if (edge)
        push(thread, edge->path, routine, edge->inlined ? thread->top->stack : stack, hook, site);
    thread_release(thread);
}

void __cyg_profile_func_enter(void *routine, void *call_site)
{
    enter((uintptr_t)routine, STACK_POINTER, (uintptr_t)__builtin_return_address(0), (uintptr_t)call_site);
}

void __cyg_profile_func_exit(void *routine, void *call_site)
{
    (void)call_site;
    Thread *thread = thread_claim_intervals(STACK_POINTER);
    if (!thread)
        return;
    end_event(thread, (uintptr_t)routine);
    thread_release(thread);
}

/* Another library may be loaded at the same addresses. */
void pk_forget_code(const Module *module)
{
    for (Thread *thread = pk_recorder->threads; thread; thread = thread->next) {
        TABLE_EACH (Edge, edge, &thread->edges) {
            if (edge->entry.key.a >= module->start && edge->entry.key.a < module->end)
                edge->entry.key.a = 0;
        }
    }
}

/* This copy's hooks, even if the program has others. */
static void own_enter(void *routine, void *call_site) __attribute__((alias("__cyg_profile_func_enter")));
static void own_exit(void *routine, void *call_site) __attribute__((alias("__cyg_profile_func_exit")));

__attribute__((noinline)) static void empty_routine(void)
{
    void (*volatile const hooks[])(void *, void *) = {own_enter, own_exit};
    hooks[0]((void *)empty_routine, __builtin_return_address(0));
    hooks[1]((void *)empty_routine, __builtin_return_address(0));
    __asm__ volatile(""); /* no tail call */
}

/* Times an empty routine on a scratch record, and keeps the quickest of several batches. */
EventCost pk_measure_event_cost(void)
{
    enum { BATCHES = 8, CALLS = 128 };
    static Thread scratch = {.on = true, .timing = true};
    EventCost best = {0};
    if (!pk_thread_init(&scratch))
        return best;
    Thread *own = pk_thread;
    pk_thread = &scratch;
    for (int batch = 0; batch < BATCHES; batch++) {
        scratch.top->children = 0;
        const uint64_t start = thread_now(&scratch);
        for (int call = 0; call < CALLS; call++)
            empty_routine();
        const uint64_t whole = excess(thread_now(&scratch), start);
        const uint64_t inside = scratch.frames->children;
        const EventCost cost = {(double)inside / CALLS, (double)excess(whole, inside) / CALLS};
        if (batch == 0 || cost.inside + cost.outside < best.inside + best.outside)
            best = cost;
    }
    pk_thread = own;
    return best;
}
