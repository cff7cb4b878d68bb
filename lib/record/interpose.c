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

__attribute__((constructor)) static void find_hidden_functions(void)
{
    next_sigaction();
    next_signal(false);
    next_signal(true);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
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

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return apparent_handler(next_signal(false)(number, real_handler(number, handler)));
}

/* What signal() is called under a strict -std. Its handlers run once, which ours must not. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    const sighandler_t real = real_handler(number, handler);
    return apparent_handler(next_signal(real == handler)(number, real));
}
