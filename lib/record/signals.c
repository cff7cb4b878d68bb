/* The signals that the recorder handles, and how it shares them with the program.
 *
 * For a fatal signal, our handler stands in for the default action only. For a shared one it stays in place,
 * keeps what is meant for the recorder, and passes the rest to the action that the program asked for. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "lib/record/recorder.h"
#include "lib/record/unwind.h"

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGXCPU, "SIGXCPU"}};

static const struct sigaction by_default = {.sa_handler = SIG_DFL};

static struct {
    atomic_bool shared;
    struct sigaction wanted; /* by the program */
} signals[NSIG];

void pk_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    syscall(SYS_rt_sigprocmask, how, set, before, NSIG / 8);
}

void pk_block_signals(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pk_sigmask(SIG_SETMASK, &all, before);
}

void pk_unblock_signal(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pk_sigmask(SIG_UNBLOCK, &one, NULL);
}

bool pk_on_signal_stack(void)
{
    KEEP_ERRNO;
    stack_t alternate;
    return sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK);
}

static const char *fatal_signal_name(int number)
{
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        if (fatal_signals[i].number == number)
            return fatal_signals[i].name;
    }
    return NULL;
}

/* These signals do nothing by default to a container's first process. */
bool pk_is_fatal_signal(int number)
{
    return pk_recorder->stage != STAGE_DISABLED && pk_recorder->pid != 1 && fatal_signal_name(number);
}

struct sigaction *pk_default_action(int number)
{
    return &signals[number].wanted;
}

/* At once: a return to sigsuspend or ppoll would block the signal again. */
static void die_of(int number)
{
    pk_sigaction(number, &by_default, NULL);
    raise(number);
    pk_unblock_signal(number);
}

void pk_on_fatal_signal(int number)
{
    KEEP_ERRNO;
    struct sigaction current;
    pk_sigaction(number, NULL, &current);
    if (current.sa_handler != pk_on_fatal_signal)
        return; /* the program's own handler has passed the signal on */
    pk_block_signals(NULL);
    if (pk_recorder->pid != getpid()) {
        die_of(number);
        return;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &(int){0});
    pk_recorder->dying = true;
    pk_finish(fatal_signal_name(number));
    if (pk_recorder->rank != NO_PEER && pk_recorder->ranks > 1)
        pk_sleep(GRACE_MILLISECONDS);
    die_of(number);
    pk_recorder->dying = false; /* another thread has just set a handler */
}

void pk_catch_fatal_signals(void)
{
    const struct sigaction action = {.sa_handler = pk_on_fatal_signal};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        const int number = fatal_signals[i].number;
        struct sigaction old;
        if (!pk_is_fatal_signal(number) || pk_sigaction(number, NULL, &old) != 0 || old.sa_handler != SIG_DFL)
            continue;
        signals[number].wanted = old;
        pk_sigaction(number, &action, NULL);
    }
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool pk_program_handles(int number)
{
    return is_handler(&signals[number].wanted);
}

/* As the kernel would call it. */
static void call_handler(int number, siginfo_t *info, ucontext_t *context)
{
    const struct sigaction wanted = signals[number].wanted;
    if ((unsigned)wanted.sa_flags & SA_RESETHAND)
        signals[number].wanted = by_default;
    sigset_t blocked = wanted.sa_mask;
    for (int other = 1; other < NSIG; other++) {
        if (sigismember(&context->uc_sigmask, other) == 1)
            sigaddset(&blocked, other);
    }
    if (!(wanted.sa_flags & SA_NODEFER))
        sigaddset(&blocked, number);
    pk_sigmask(SIG_SETMASK, &blocked, NULL);
    if (wanted.sa_flags & SA_SIGINFO) {
        wanted.sa_sigaction(number, info, context);
    } else if (is_handler(&wanted)) {
        wanted.sa_handler(number);
    }
}

static bool is_sampled(void)
{
    return pk_sampler_take && pk_thread && pk_thread->sampler;
}

bool pk_is_sample(const siginfo_t *info)
{
    /* This also knows one that was on its way as the thread's record ended. */
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_int == VALUE_SAMPLE;
    return is_sampled() && pk_sampler_sent(pk_thread, info);
}

static bool take_own_signal(const siginfo_t *info, const ucontext_t *context)
{
    KEEP_ERRNO;
    if (info->si_code == SI_QUEUE && info->si_value.sival_int == VALUE_ABORT) {
        pk_finish("MPI_Abort on another rank");
        return true;
    }
    if (!pk_is_sample(info))
        return false;
    if (is_sampled())
        pk_sampler_take(pk_thread, info, context);
    return true;
}

static void on_recorder_signal(siginfo_t *info, ucontext_t *context)
{
    if (take_own_signal(info, context))
        return;
    if (pk_mask_defer(info, context))
        return;
    if (pk_program_handles(RECORDER_SIGNAL))
        call_handler(RECORDER_SIGNAL, info, context);
}

static void escape_from_unwinder(void)
{
    if (is_sampled())
        pk_sampler_escape(pk_thread);
}

void pk_unwinder_failed(void)
{
    escape_from_unwinder();
    abort();
}

/* SIGSEGV or SIGBUS. */
static void on_fault_signal(int number, siginfo_t *info, ucontext_t *context)
{
    const bool fault = info->si_code > 0; /* and not sent by a process */
    if (fault)
        escape_from_unwinder();
    if (pk_program_handles(number)) {
        call_handler(number, info, context);
    } else if (fault) {
        pk_sigaction(number, &by_default, NULL); /* the instruction runs again, and the core file shows it */
    } else if (signals[number].wanted.sa_handler == SIG_DFL) {
        die_of(number);
    }
}

static void on_shared_signal(int number, siginfo_t *info, void *context)
{
    if (number == RECORDER_SIGNAL) {
        on_recorder_signal(info, context);
    } else {
        on_fault_signal(number, info, context);
    }
}

static int stand_in(int number, const struct sigaction *wanted)
{
    const int flags = is_handler(wanted) ? wanted->sa_flags & (SA_ONSTACK | SA_RESTART) : SA_RESTART;
    struct sigaction action = {.sa_sigaction = on_shared_signal, .sa_flags = SA_SIGINFO | flags};
    sigfillset(&action.sa_mask);
    signals[number].wanted = *wanted;
    return pk_sigaction(number, &action, NULL);
}

void pk_share_signal(int number)
{
    struct sigaction wanted;
    if (!signals[number].shared && pk_sigaction(number, NULL, &wanted) == 0)
        signals[number].shared = stand_in(number, &wanted) == 0;
}

bool pk_is_shared_signal(int number)
{
    return number > 0 && number < NSIG && signals[number].shared;
}

int pk_shared_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction before;
    int result = pk_sigaction(number, NULL, &before);
    if (before.sa_sigaction == on_shared_signal)
        before = signals[number].wanted;
    /* A child of vfork has actions of its own, but its parent's memory. */
    if (action)
        result = pk_recorder->pid == getpid() ? stand_in(number, action) : pk_sigaction(number, action, NULL);
    if (old)
        *old = before;
    return result;
}

static bool program_ignores(int number)
{
    return signals[number].shared && signals[number].wanted.sa_handler == SIG_IGN;
}

void pk_shared_signals_ignore_for_heir(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction real;
        if (!program_ignores(number) || pk_sigaction(number, NULL, &real) != 0)
            continue;
        if (real.sa_sigaction == on_shared_signal)
            pk_sigaction(number, &signals[number].wanted, NULL);
    }
}

void pk_shared_signals_stand_in_again(void)
{
    for (int number = 1; number < NSIG; number++) {
        if (program_ignores(number) && pk_recorder->pid == getpid())
            stand_in(number, &signals[number].wanted);
    }
}
