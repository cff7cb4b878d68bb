#include "lib/util/parallel.h"

#include <sched.h>
#include <stdbool.h>
#include <string.h>

/* Each worker holds a catalog and summaries of its own, so memory grows with their number. */
enum { MOST_WORKERS = 16 };

typedef struct {
    void (*work)(void *context, guint index);
    void *context;
    guint index;
    GThread *thread;
} Task;

guint parallel_width(size_t pieces)
{
    /* Not the machine's cores: a batch system gives a job only some of them. */
    cpu_set_t allowed;
    const size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : MOST_WORKERS;
    const size_t width = MIN(cores, pieces);
    return (guint)CLAMP(width, 1, MOST_WORKERS);
}

static gpointer run_task(gpointer data)
{
    const Task *task = data;
    task->work(task->context, task->index);
    return NULL;
}

void parallel_run(guint width, void (*work)(void *context, guint index), void *context)
{
    /* GLib sets up its C locale for the first number that it parses. A thread that has to wait for that may
     * be left with errno set, and g_ascii_string_to_unsigned then refuses a good number. */
    g_ascii_strtoull("0", NULL, 10);
    g_autofree Task *tasks = g_new(Task, width);
    for (guint index = 1; index < width; index++) {
        tasks[index] = (Task){.work = work, .context = context, .index = index};
        tasks[index].thread = g_thread_try_new("worker", run_task, &tasks[index], NULL);
    }
    work(context, 0);
    for (guint index = 1; index < width; index++) {
        if (tasks[index].thread) {
            g_thread_join(tasks[index].thread);
        } else {
            work(context, index); /* no thread could be had for it */
        }
    }
}

typedef struct {
    void (*work)(void *context, guint index);
    void *context;
    guint count;
    gint taken; /* atomic */
} Queue;

static void work_through_queue(void *context, guint thread G_GNUC_UNUSED)
{
    Queue *queue = context;
    for (guint index; (index = (guint)g_atomic_int_add(&queue->taken, 1)) < queue->count;)
        queue->work(queue->context, index);
}

void parallel_each(guint count, void (*work)(void *context, guint index), void *context)
{
    Queue queue = {.work = work, .context = context, .count = count};
    parallel_run(parallel_width(count), work_through_queue, &queue);
}

typedef struct {
    void (*works[2])(void *context);
    void *context;
} Pair;

static void run_one_of_pair(void *context, guint index)
{
    const Pair *pair = context;
    pair->works[index](pair->context);
}

void parallel_pair(void (*first)(void *context), void (*second)(void *context), void *context)
{
    Pair pair = {.works = {first, second}, .context = context};
    if (parallel_width(2) == 2) {
        parallel_run(2, run_one_of_pair, &pair);
    } else {
        first(context);
        second(context);
    }
}

typedef struct {
    char *starts[2];
    size_t counts[2];
    size_t size;
    GCompareDataFunc compare;
    void *context;
} Halves;

static void sort_half(void *context, guint half)
{
    const Halves *halves = context;
    g_qsort_with_data(halves->starts[half], (gint)halves->counts[half], halves->size, halves->compare,
                      halves->context);
}

/* What is left of the second half at the end is in its place already. */
static void merge_halves(const Halves *halves)
{
    const size_t size = halves->size;
    g_autofree char *copy = g_memdup2(halves->starts[0], halves->counts[0] * size);
    const char *first = copy;
    const char *first_end = first + halves->counts[0] * size;
    const char *second = halves->starts[1];
    const char *second_end = second + halves->counts[1] * size;
    for (char *place = halves->starts[0]; first < first_end; place += size) {
        const bool takes_second = second < second_end && halves->compare(first, second, halves->context) > 0;
        const char **next = takes_second ? &second : &first;
        memcpy(place, *next, size);
        *next += size;
    }
}

void parallel_sort(void *array, size_t count, size_t size, GCompareDataFunc compare, void *context)
{
    enum { FEWEST_WORTH_A_THREAD = 4096 };
    if (count < FEWEST_WORTH_A_THREAD) {
        g_qsort_with_data(array, (gint)count, size, compare, context);
        return;
    }
    const size_t half = count / 2;
    Halves halves = {.starts = {array, (char *)array + half * size},
                     .counts = {half, count - half},
                     .size = size,
                     .compare = compare,
                     .context = context};
    parallel_each(2, sort_half, &halves);
    merge_halves(&halves);
}
