/* Settings, and the start and end of a recorded process. */
#include "lib/record/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/record/output.h"

enum { DEFAULT_PATH_LIMIT = 200000, MOST_PATHS = 10000000, DEFAULT_RATE = 250, HIGHEST_RATE = 10000 };

static Recorder own_state;
Recorder *pk_recorder = &own_state;

static uint64_t number_setting(const char *name, uint64_t least, uint64_t most, uint64_t otherwise)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return otherwise;
    char *end;
    const uint64_t value = strtoull(text, &end, 10);
    if (!*end && value >= least && value <= most)
        return value;
    pk_warn("%s is '%s', not a number from %ju to %ju; using %ju", name, text, (uintmax_t)least,
            (uintmax_t)most, (uintmax_t)otherwise);
    return otherwise;
}

static const char *host_info_setting(void)
{
    static const char *const choices[] = {"NONE", "ALL", "PEER0", "PEER_ID", "PEER_NAME"};
    const char *text = getenv("PROFKIT_HOSTINFO");
    if (!text || !*text)
        return choices[0];
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return choices[i];
    pk_warn("PROFKIT_HOSTINFO is '%s', not NONE, ALL, PEER0, PEER_ID or PEER_NAME; using NONE", text);
    return choices[0];
}

/* The kernel keeps the cycle counter as its clock only if it is steady, and in step on all processors. */
static bool counter_is_reliable(void)
{
    char name[32];
    pk_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", name, sizeof name);
    return strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0;
}

static ClockKind clock_setting(bool sampling)
{
    const char *timer = getenv("PROFKIT_TIMER");
    if (timer && (strcmp(timer, "virtual") == 0 || strcmp(timer, "virtual_time") == 0)) {
        if (!sampling)
            return CLOCK_KIND_CPU;
    } else if (timer && *timer && strcmp(timer, "real") != 0 && strcmp(timer, "real_time") != 0) {
        pk_warn("PROFKIT_TIMER is '%s', not real or virtual; using real", timer);
    }
    return counter_is_reliable() ? CLOCK_KIND_COUNTER : CLOCK_KIND_MONOTONIC;
}

/* CPU timers fire only on the kernel's ticks. */
static uint64_t period_setting(void)
{
    const uint64_t period = NANOSECONDS / number_setting("PROFKIT_RATE", 1, HIGHEST_RATE, DEFAULT_RATE);
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return period > (uint64_t)tick.tv_nsec ? period : (uint64_t)tick.tv_nsec;
}

/* Absolute, since the program may change its working folder. */
static const char *directory_setting(const char *given)
{
    char base[PATH_MAX] = "", path[2 * PATH_MAX];
    if ((!given || given[0] != '/') && !getcwd(base, sizeof base))
        base[0] = '.';
    snprintf(path, sizeof path, "%s%s%s", base, *base && given ? "/" : "", given ? given : "");
    return pk_copy_text(path, strlen(path));
}

static bool read_settings(Recorder *recorder)
{
    const char *directory = getenv("PROFKIT_DIR");
    if (directory && !*directory)
        return false;
    pk_identify(recorder);
    recorder->host_info = host_info_setting();
    const char *method = getenv("PROFKIT_METHOD");
    recorder->sampling = method && strcmp(method, "sampling") == 0 && pk_sampler_start;
    recorder->clock = clock_setting(recorder->sampling);
    recorder->level = (int)number_setting("PROFKIT_LEVEL", 0, 2, 1);
    recorder->stacks = number_setting("PROFKIT_STACKS", 0, 1, 1);
    recorder->path_limit = number_setting("PROFKIT_STACKSIZE", 1, MOST_PATHS, DEFAULT_PATH_LIMIT);
    recorder->period = period_setting();
    recorder->always_write = number_setting("PROFKIT_RECORD_PID", 0, INT_MAX, 0) == (uint64_t)recorder->pid;
    recorder->directory = directory_setting(directory);
    recorder->program =
        pk_copy_text(program_invocation_short_name, strnlen(program_invocation_short_name, 200));
    return recorder->directory && recorder->program;
}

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
    recorder->rank = -1;
    recorder->ranks = 0;
    recorder->always_write = false;
    mark_start(recorder);
    pk_thread_restart_after_fork();
}

void pk_sleep(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

static void on_quick_exit(void)
{
    pk_finish(NULL);
}

static void start(void)
{
    Recorder *(*other_copy)(void) = (Recorder * (*)(void)) dlsym(RTLD_NEXT, "profkit_recorder_v1");
    if (other_copy) {
        pk_recorder = other_copy();
        return;
    }
    dlerror(); /* the program must not find our failure there */
    Recorder *recorder = pk_recorder;
    if (!read_settings(recorder) || pthread_key_create(&recorder->thread_key, pk_thread_detach) != 0)
        return;
    pk_modules_scan();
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

Recorder *profkit_recorder_v1(void)
{
    return pk_start();
}

Recorder *pk_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool starting __attribute__((tls_model("initial-exec")));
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
    int patience = 200;
    for (Thread *thread = pk_recorder->threads; thread; thread = thread->next) {
        while (thread != pk_thread && thread->busy && patience-- > 0)
            pk_sleep(1);
        if (!thread->ended)
            pk_thread_settle(thread);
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
    int cancellation; /* a pending one would act in our open or write */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    Stage expected = STAGE_RECORDING;
    if (atomic_compare_exchange_strong(&recorder->stage, &expected, STAGE_WRITING)) {
        stop_threads();
        pk_write_profile(cause);
        recorder->stage = STAGE_WRITTEN;
    }
    /* Without the recorder, a dying process would not have lived to exit. */
    while (recorder->stage == STAGE_WRITING || (!cause && recorder->dying))
        pk_sleep(1);
    /* A full disk quota or a closed stderr is our trouble, and must not kill the program. */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SIGXFSZ);
    sigaddset(&ours, SIGPIPE);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0) {
    }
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
