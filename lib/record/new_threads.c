/* Gives each thread that the program creates its sampler. */
#include <stdlib.h>
#include <threads.h>

#include "lib/record/recorder.h"

typedef struct {
    void *(*routine)(void *);
    thrd_start_t c11_routine; /* in place of `routine` */
    void *argument;
} ThreadStart;

void *pk_run_thread(void *data)
{
    const ThreadStart start = *(ThreadStart *)data;
    free(data);
    thread_current();
    void *result =
        start.routine ? start.routine(start.argument) : (void *)(intptr_t)start.c11_routine(start.argument);
    __asm__ volatile(""); /* no tail call: this frame marks the end of the program's stack */
    return result;
}

/* NULL if the new thread needs no sampler. */
static ThreadStart *prepare_start(ThreadStart wanted)
{
    ThreadStart *start = pk_start()->sampling ? malloc(sizeof *start) : NULL;
    if (start) {
        thread_current(); /* the creator has the lower number */
        *start = wanted;
    }
    return start;
}

/* The kernel puts a signal's frame on the thread's stack, which the program may have cut to its own needs.
 * The copy shares what the original points to, and so is not to be destroyed. */
static pthread_attr_t with_room_for_signal(const pthread_attr_t *attributes)
{
    enum { SMALL_STACK = 1 << 20, SIGNAL_FRAME = 16 << 10 };
    pthread_attr_t copy = *attributes;
    void *start;
    size_t size;
    if (pthread_attr_getstack(attributes, &start, &size) != 0 || size == 0 || size >= SMALL_STACK)
        return copy;
    const bool has_own_memory = (uintptr_t)start + size != 0; /* glibc keeps the end, which is else NULL */
    if (!has_own_memory)
        pthread_attr_setstacksize(&copy, size + SIGNAL_FRAME);
    return copy;
}

/* Takes `start`. */
static int create_sampled(pthread_t *thread, const pthread_attr_t *attributes, ThreadStart *start)
{
    pthread_attr_t roomy;
    if (attributes) {
        roomy = with_room_for_signal(attributes);
        attributes = &roomy;
    }
    const bool blocked = pk_mask_block_for_heir();
    const int error = NEXT(pthread_create)(thread, attributes, pk_run_thread, start);
    if (blocked)
        pk_unblock_signal(RECORDER_SIGNAL);
    if (error)
        free(start);
    return error;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    ThreadStart *start = prepare_start((ThreadStart){.routine = routine, .argument = argument});
    if (start)
        return create_sampled(thread, attributes, start);
    return NEXT(pthread_create)(thread, attributes, routine, argument);
}

/* glibc's own does not come through the function above. Its threads are POSIX threads all the same. */
EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    ThreadStart *start = prepare_start((ThreadStart){.c11_routine = routine, .argument = argument});
    if (start && create_sampled(thread, NULL, start) == 0)
        return thrd_success;
    return NEXT(thrd_create)(thread, routine, argument);
}
