/* The start and end of a recorded process. */
#include "lib/record/recorder.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/record/unwind.h"

static Recorder own_state;
Recorder *pk_recorder = &own_state;

static void mark_start(Recorder *recorder)
{
    getrusage(RUSAGE_SELF, &recorder->start_usage);
    recorder->start_date = clock_nanoseconds(CLOCK_REALTIME);
    recorder->start_time = clock_nanoseconds(CLOCK_MONOTONIC);
    recorder->start_counter = read_counter();
}

static void restart_in_child(void)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_recorder;
    if (recorder->stage != STAGE_RECORDING)
        return;
    recorder->pid = getpid();
    recorder->rank = NO_PEER;
    recorder->always_write = false;
    mark_start(recorder);
    pk_thread_restart_after_fork();
}

static void on_quick_exit(void)
{
    pk_finish(NULL);
}

static bool stop_at_once(const MachineFrame *frame, void *data)
{
    (void)frame;
    (void)data;
    return false;
}

static void start(void)
{
    Recorder *(*other_copy)(void) = (Recorder * (*)(void)) dlsym(RTLD_NEXT, "profkit_recorder_v2");
    if (other_copy) {
        pk_recorder = other_copy();
        return;
    }
    dlerror(); /* the program must not find our failure there */
    Recorder *recorder = pk_recorder;
    if (!pk_read_settings(recorder))
        return;
    if (pthread_key_create(&recorder->thread_key, pk_thread_detach) != 0)
        return;
    pk_modules_scan();
    pk_unwind(stop_at_once, NULL); /* the first walk must not be in a signal handler */
    pthread_atfork(NULL, NULL, restart_in_child);
    mark_start(recorder);
    recorder->stage = STAGE_RECORDING;
    at_quick_exit(on_quick_exit);
    pk_catch_fatal_signals();
    if (recorder->sampling)
        pk_share_signal(RECORDER_SIGNAL);
    if (recorder->sampling && recorder->stacks) {
        pk_share_signal(SIGSEGV);
        pk_share_signal(SIGBUS);
    }
}

Recorder *profkit_recorder_v2(void)
{
    return pk_start();
}

Recorder *pk_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static THREAD_LOCAL bool starting;
    KEEP_ERRNO;
    /* Starting may call an instrumented malloc, which comes back here. */
    if (!starting) {
        starting = true;
        pthread_once(&once, start);
        starting = false;
    }
    return pk_recorder;
}

static void stop_threads(void)
{
    for (Thread *thread = pk_recorder->threads; thread; thread = thread->next)
        thread->on = false;
    int milliseconds_left = 200;
    for (Thread *thread = pk_recorder->threads; thread; thread = thread->next) {
        for (; thread != pk_thread && thread->busy && milliseconds_left > 0; milliseconds_left--)
            pk_sleep(1);
        if (!thread->ended)
            pk_thread_settle(thread);
    }
}

/* A full disk quota or a closed stderr is our trouble, and must not kill the program. */
static void discard_signals_of_writing(const sigset_t *pending_before)
{
    static const int caused[] = {SIGXFSZ, SIGPIPE};
    for (size_t i = 0; i < sizeof caused / sizeof *caused; i++) {
        if (sigismember(pending_before, caused[i]))
            continue;
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, caused[i]);
        sigtimedwait(&one, NULL, &(struct timespec){0});
    }
}

void pk_finish(const char *cause)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_recorder;
    if (recorder->pid != getpid())
        return; /* a child of vfork, in its parent's memory */
    sigset_t before;
    pk_block_signals(&before);
    int cancellation; /* a pending one would act as we wait */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    Stage expected = STAGE_RECORDING;
    if (atomic_compare_exchange_strong(&recorder->stage, &expected, STAGE_WRITING)) {
        sigset_t pending;
        sigpending(&pending);
        stop_threads();
        pk_write_profile(cause);
        discard_signals_of_writing(&pending);
        recorder->stage = STAGE_WRITTEN;
    }
    /* Without the recorder, a dying process would not have lived to exit. */
    while (recorder->stage == STAGE_WRITING || (!cause && recorder->dying))
        pk_sleep(1);
    pthread_setcancelstate(cancellation, &cancellation);
    pk_sigmask(SIG_SETMASK, &before, NULL);
}

__attribute__((constructor(101))) static void on_load(void)
{
    pk_start();
    thread_current();
}

__attribute__((destructor(101))) static void on_exit_of_process(void)
{
    if (pk_recorder == &own_state)
        pk_finish(NULL);
}
