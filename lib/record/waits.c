/* The calls that let blocked signals in, or take them. While a program that handles our signal has it
 * blocked, samples are left pending, and would end these calls at once. */
#undef _FORTIFY_SOURCE /* it would define ppoll */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "lib/record/recorder.h"

int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *set,
                size_t bytes);

#define WAITS(function, parameters, arguments)      \
    FIND_NEXT(function)                             \
    EXPORT int function parameters                  \
    {                                               \
        pk_mask_drop_pending_samples();             \
        return next_##function()(UNPACK arguments); \
    }

/* clang-format off */
WAITS(ppoll, (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *set),
      (files, count, timeout, set))
WAITS(__ppoll_chk,
      (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *set, size_t bytes),
      (files, count, timeout, set, bytes))
WAITS(pselect,
      (int count, fd_set *reads, fd_set *writes, fd_set *others, const struct timespec *timeout,
       const sigset_t *set),
      (count, reads, writes, others, timeout, set))
WAITS(epoll_pwait, (int files, struct epoll_event *events, int count, int timeout, const sigset_t *set),
      (files, events, count, timeout, set))
WAITS(sigsuspend, (const sigset_t *set), (set))
WAITS(sigwait, (const sigset_t *set, int *number), (set, number))
WAITS(sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info))
WAITS(sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *timeout), (set, info, timeout))
/* clang-format on */
