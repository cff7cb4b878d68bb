/* Calls of the C library that the shared recorder must see. The static one does without. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/record/recorder.h"

/* Forked workers, and handlers of SIGTERM, commonly end this way. */
EXPORT void _exit(int status)
{
    pk_finish(NULL);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

EXPORT int dlclose(void *library)
{
    const int result = NEXT(dlclose)(library);
    KEEP_ERRNO;
    if (pk_recorder->stage == STAGE_RECORDING)
        pk_modules_scan();
    return result;
}

/* Our handler stands in for the default action of a fatal signal, and the program sees only the default. */
static sighandler_t real_handler(int number, sighandler_t handler)
{
    return handler == SIG_DFL && pk_is_fatal_signal(number) ? pk_on_fatal_signal : handler;
}

static sighandler_t apparent_handler(sighandler_t handler)
{
    return handler == pk_on_fatal_signal ? SIG_DFL : handler;
}

/* Looked up at load time, since the first use may be in a signal handler. */
static __typeof__(sigaction) *next_sigaction(void)
{
    return NEXT(sigaction);
}

static __typeof__(signal) *next_signal(bool system_v)
{
    return system_v ? NEXT(__sysv_signal) : NEXT(signal);
}

static __typeof__(sigprocmask) *next_sigmask(bool of_thread)
{
    return of_thread ? NEXT(pthread_sigmask) : NEXT(sigprocmask);
}

__attribute__((constructor)) static void find_hidden_functions(void)
{
    next_sigaction();
    next_signal(false);
    next_signal(true);
    next_sigmask(false);
    next_sigmask(true);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (pk_is_shared_signal(number))
        return pk_shared_sigaction(number, action, old);
    struct sigaction changed;
    if (action && real_handler(number, action->sa_handler) != action->sa_handler) {
        changed = (struct sigaction){.sa_handler = pk_on_fatal_signal};
        action = &changed;
    }
    const int result = next_sigaction()(number, action, old);
    if (result == 0 && old)
        old->sa_handler = apparent_handler(old->sa_handler);
    return result;
}

static sighandler_t shared_signal(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = (int)flags};
    return pk_shared_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (pk_is_shared_signal(number))
        return shared_signal(number, handler, SA_RESTART);
    return apparent_handler(next_signal(false)(number, real_handler(number, handler)));
}

/* What signal() is called under a strict -std. Its handlers run once, which ours must not. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (pk_is_shared_signal(number))
        return shared_signal(number, handler, SA_RESETHAND | SA_NODEFER);
    const sighandler_t real = real_handler(number, handler);
    return apparent_handler(next_signal(real == handler)(number, real));
}

/* A thread that blocks every signal is still sampled, or its time would go to the line that unblocks them.
 * SIGTTIN tells such a set from one that names our signal on purpose. */
static int change_mask(bool of_thread, int how, const sigset_t *set, sigset_t *old)
{
    sigset_t spared;
    if (set && how != SIG_UNBLOCK && pk_recorder->sampling && sigismember(set, SIGTTIN) &&
        !pk_program_handles(RECORDER_SIGNAL)) {
        spared = *set;
        sigdelset(&spared, RECORDER_SIGNAL);
        set = &spared;
    }
    return next_sigmask(of_thread)(how, set, old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(true, how, set, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(false, how, set, old);
}
