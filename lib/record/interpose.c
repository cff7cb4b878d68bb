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

FIND_NEXT(sigaction)
FIND_NEXT(signal)
FIND_NEXT(__sysv_signal)
FIND_NEXT(sigprocmask)
FIND_NEXT(pthread_sigmask)

static int fatal_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static const struct sigaction ours = {.sa_handler = pk_on_fatal_signal};
    const bool to_default = action && action->sa_handler == SIG_DFL;
    struct sigaction before;
    if (next_sigaction()(number, to_default ? &ours : action, &before) != 0)
        return -1;
    if (before.sa_handler == pk_on_fatal_signal)
        before = *pk_default_action(number);
    if (to_default)
        *pk_default_action(number) = *action;
    if (old)
        *old = before;
    return 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (pk_is_shared_signal(number))
        return pk_shared_sigaction(number, action, old);
    if (pk_is_fatal_signal(number))
        return fatal_sigaction(number, action, old);
    return next_sigaction()(number, action, old);
}

static sighandler_t shared_signal(int number, sighandler_t handler, unsigned flags)
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;
    return pk_shared_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (pk_is_shared_signal(number))
        return shared_signal(number, handler, SA_RESTART);
    return apparent_handler(next_signal()(number, real_handler(number, handler)));
}

/* What signal() is called under a strict -std. Its handlers run once, which ours must not. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (pk_is_shared_signal(number))
        return shared_signal(number, handler, SA_RESETHAND | SA_NODEFER);
    if (real_handler(number, handler) != handler)
        return signal(number, handler);
    return apparent_handler(next___sysv_signal()(number, handler));
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return pk_mask_change(next_pthread_sigmask(), how, set, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return pk_mask_change(next_sigprocmask(), how, set, old);
}
