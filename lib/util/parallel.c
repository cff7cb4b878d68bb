/* Helper threads stay for the next job. A new thread often starts on its creator's core, and waits there for
 * longer than most jobs take. GLib's pools will not do: they abort where no thread can be had. */
#include "lib/util/parallel.h"

#include "lib/util/ending_signals.h"

#include <sched.h>
#include <stdbool.h>
#include <string.h>

/* Each worker of an import holds summaries of its own, so memory grows with their number. */
enum { MOST_WORKERS = 16 };

guint parallel_width(size_t pieces)
{
    /* Not the machine's cores: a batch system gives a job only some of them. */
    cpu_set_t allowed;
    const size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : MOST_WORKERS;
    const size_t width = MIN(cores, pieces);
    return (guint)CLAMP(width, 1, MOST_WORKERS);
}

/* ---- Jobs ---- */

/* Counted by reference, since a helper may come when it is over. */
typedef struct {
    void (*work)(void *context, guint index);
    void *context;
    guint count;
    gint taken; /* atomic */
    GMutex lock;
    GCond all_done;
    guint done;
} Job;

static void job_clear(void *pointer)
{
    Job *job = pointer;
    g_mutex_clear(&job->lock);
    g_cond_clear(&job->all_done);
}

static void do_piece(Job *job, guint index)
{
    job->work(job->context, index);
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&job->lock);
    job->done++;
    if (job->done == job->count)
        g_cond_signal(&job->all_done);
}

static void do_pieces_left(Job *job)
{
    for (guint index; (index = (guint)g_atomic_int_add(&job->taken, 1)) < job->count;)
        do_piece(job, index);
}

static void wait_for_job(Job *job)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&job->lock);
    while (job->done < job->count)
        g_cond_wait(&job->all_done, &job->lock);
}

/* ---- Helpers ---- */

static struct {
    GMutex lock;
    GAsyncQueue *calls; /* a Job for each helper that it wants */
    guint started;
    guint wanted; /* by the jobs under way */
} helpers;

static G_GNUC_NORETURN gpointer help(gpointer calls)
{
    for (;;) {
        Job *job = g_async_queue_pop(calls);
        do_pieces_left(job);
        g_atomic_rc_box_release_full(job, job_clear);
    }
}

/* It never takes an ending signal, which the main thread may be putting off. */
static bool start_helper(void)
{
    /* GLib sets up its C locale for the first number that it parses. A thread that has to wait for that may
     * be left with errno set, and g_ascii_string_to_unsigned then refuses a good number. */
    g_ascii_strtoull("0", NULL, 10);
    if (!helpers.calls)
        helpers.calls = g_async_queue_new();
    EndingSignals signals = {0};
    ending_signals_hold(&signals);
    GThread *thread = g_thread_try_new("helper", help, helpers.calls, NULL);
    ending_signals_release(&signals);
    if (thread)
        g_thread_unref(thread);
    return thread != NULL;
}

static void call_helpers(Job *job, guint count)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&helpers.lock);
    helpers.wanted += count;
    while (helpers.started < helpers.wanted && start_helper())
        helpers.started++;
    for (guint i = 0; i < MIN(count, helpers.started); i++)
        g_async_queue_push(helpers.calls, g_atomic_rc_box_acquire(job));
}

static void dismiss_helpers(guint count)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&helpers.lock);
    helpers.wanted -= count;
}

/* The caller does the first piece, and then any that no helper has taken. */
static void share_out(guint count, guint width, void (*work)(void *context, guint index), void *context)
{
    if (count == 0)
        return;
    Job *job = g_atomic_rc_box_new(Job);
    *job = (Job){.work = work, .context = context, .count = count, .taken = 1};
    g_mutex_init(&job->lock);
    g_cond_init(&job->all_done);
    call_helpers(job, width - 1);
    do_piece(job, 0);
    do_pieces_left(job);
    wait_for_job(job);
    dismiss_helpers(width - 1);
    g_atomic_rc_box_release_full(job, job_clear);
}

/* ---- Ways to share work ---- */

void parallel_run(guint width, void (*work)(void *context, guint index), void *context)
{
    share_out(width, width, work, context);
}

void parallel_each(guint count, void (*work)(void *context, guint index), void *context)
{
    share_out(count, parallel_width(count), work, context);
}

enum { STEPS_IN_RANGE = 4096 };

typedef struct {
    void (*work)(void *context, guint first, guint end);
    void *context;
    guint count;
} Ranges;

static void run_range(void *context, guint index)
{
    const Ranges *ranges = context;
    const guint first = index * STEPS_IN_RANGE;
    ranges->work(ranges->context, first, first + MIN(STEPS_IN_RANGE, ranges->count - first));
}

void parallel_ranges(guint count, void (*work)(void *context, guint first, guint end), void *context)
{
    Ranges ranges = {.work = work, .context = context, .count = count};
    parallel_each((guint)(((size_t)count + STEPS_IN_RANGE - 1) / STEPS_IN_RANGE), run_range, &ranges);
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
    parallel_each(2, run_one_of_pair, &pair);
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
