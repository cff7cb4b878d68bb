/* Named events, for C and for Fortran. */
#include <string.h>

#include "lib/record/profkit.h"
#include "lib/record/recorder.h"

enum { LONGEST_NAME = 4096 };
static const double LONGEST_SECONDS = 1e9;

typedef struct {
    const char *text;
    size_t length;
} Name;

static Name c_name(const char *text)
{
    return (Name){text, text ? strnlen(text, LONGEST_NAME) : 0};
}

static Name fortran_name(const char *text, size_t length)
{
    length = strnlen(text, length < LONGEST_NAME ? length : LONGEST_NAME);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return (Name){text, length};
}

static Event *named_event(Thread *thread, Kind kind, Name name)
{
    if (name.length == 0)
        name = c_name("(unnamed)");
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * UINT64_C(0x100000001b3);
    Key key = {(uintptr_t)hash, name.length, kind, 0};
    Event *event;
    /* Names with the same hash differ in the last part of the key. */
    for (; (event = table_find(&thread->events, key)); key.d++) {
        if (memcmp(event->name, name.text, name.length) == 0)
            return event;
    }
    event = pk_allocate(sizeof *event);
    const char *copy = pk_copy_text(name.text, name.length);
    if (!event || !copy)
        return pk_thread_fail(thread);
    event->name = copy;
    event->kind = kind;
    pk_table_add(&thread->events, &event->entry, key);
    return event;
}

static void add_work(Path *path, int64_t iterations, int64_t chunks)
{
    path->iterations += iterations > 0 ? (uint64_t)iterations : 0;
    path->chunks += chunks > 0 ? (uint64_t)chunks : 0;
}

static void begin(Kind kind, Name name, uintptr_t site, uintptr_t stack)
{
    Thread *thread = thread_claim_intervals(stack);
    if (!thread)
        return;
    pk_drop_frames_below(thread, stack);
    pk_event_begin(thread, named_event(thread, kind, name), site);
    thread_release(thread);
}

static void end(Kind kind, Name name, int64_t iterations, int64_t chunks)
{
    Thread *thread = thread_claim_intervals(STACK_POINTER);
    if (!thread)
        return;
    Path *path = pk_event_end(thread, (uintptr_t)named_event(thread, kind, name));
    if (!path) {
        thread->unmatched_ends++;
    } else if (thread->timing) {
        add_work(path, iterations, chunks);
    }
    thread_release(thread);
}

/* 0 for what is no duration. The first test raises no floating-point exception on a NaN. */
static uint64_t duration_of(double seconds)
{
    if (!__builtin_isgreater(seconds, 0) || seconds >= LONGEST_SECONDS)
        return 0;
    return (uint64_t)(seconds * 1e9 + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

static void add(Kind kind, Name name, uintptr_t site, double seconds, int64_t iterations, int64_t chunks)
{
    Thread *thread = thread_claim_intervals(STACK_POINTER);
    if (!thread)
        return;
    Path *path = NULL;
    if (thread->timing)
        path = pk_path_get_limited(thread, thread->top->path, named_event(thread, kind, name), site);
    if (path) {
        path->added_calls++;
        path->added_duration += duration_of(seconds);
        add_work(path, iterations, chunks);
    }
    thread_release(thread);
}

/* Fortran passes arguments by reference, absent ones as NULL, and the length of a string last. */
#define FORTRAN(name, ...)            \
    EXPORT void name##_(__VA_ARGS__); \
    void name##_(__VA_ARGS__)

#define DEFINE_BEGIN(function, kind)                                       \
    void function(const char *name)                                        \
    {                                                                      \
        begin(kind, c_name(name), CALL_SITE, STACK_POINTER);               \
    }                                                                      \
    FORTRAN(function, const char *name, size_t length)                     \
    {                                                                      \
        begin(kind, fortran_name(name, length), CALL_SITE, STACK_POINTER); \
    }

#define DEFINE_END(function, kind)                     \
    void function(const char *name)                    \
    {                                                  \
        end(kind, c_name(name), 0, 0);                 \
    }                                                  \
    FORTRAN(function, const char *name, size_t length) \
    {                                                  \
        end(kind, fortran_name(name, length), 0, 0);   \
    }

#define DEFINE_FORTRAN_LOOP(bits)                                                                           \
    FORTRAN(profkit_loop_end_##bits, const char *name, const int##bits##_t *iterations,                     \
            const int##bits##_t *chunks, size_t length)                                                     \
    {                                                                                                       \
        end(KIND_LOOP, fortran_name(name, length), *iterations, chunks ? *chunks : 0);                      \
    }                                                                                                       \
    FORTRAN(profkit_loop_add_##bits, const char *name, const double *seconds,                               \
            const int##bits##_t *iterations, const int##bits##_t *chunks, size_t length)                    \
    {                                                                                                       \
        add(KIND_LOOP, fortran_name(name, length), CALL_SITE, *seconds, *iterations, chunks ? *chunks : 0); \
    }

DEFINE_BEGIN(profkit_region_begin, KIND_REGION)
DEFINE_BEGIN(profkit_loop_begin, KIND_LOOP)
DEFINE_BEGIN(profkit_forall_begin, KIND_FORALL)
DEFINE_BEGIN(profkit_array_assignment_begin, KIND_ARRAY_ASSIGNMENT)
DEFINE_END(profkit_region_end, KIND_REGION)
DEFINE_END(profkit_forall_end, KIND_FORALL)
DEFINE_END(profkit_array_assignment_end, KIND_ARRAY_ASSIGNMENT)
DEFINE_FORTRAN_LOOP(32)
DEFINE_FORTRAN_LOOP(64)

void profkit_loop_end(const char *name, int64_t iterations, int64_t chunks)
{
    end(KIND_LOOP, c_name(name), iterations, chunks);
}

void profkit_loop_add(const char *name, double seconds, int64_t iterations, int64_t chunks)
{
    add(KIND_LOOP, c_name(name), CALL_SITE, seconds, iterations, chunks);
}

void profkit_region_add(const char *name, double seconds)
{
    add(KIND_REGION, c_name(name), CALL_SITE, seconds, 0, 0);
}

FORTRAN(profkit_region_add, const char *name, const double *seconds, size_t length)
{
    add(KIND_REGION, fortran_name(name, length), CALL_SITE, *seconds, 0, 0);
}

void profkit_name_variable(const void *buffer, size_t bytes, const char *name)
{
    pk_variable_name((uintptr_t)buffer, bytes, name, c_name(name).length);
}

FORTRAN(profkit_name_variable, const void *buffer, const size_t *bytes, const char *name, size_t length)
{
    pk_variable_name((uintptr_t)buffer, *bytes, name, fortran_name(name, length).length);
}
