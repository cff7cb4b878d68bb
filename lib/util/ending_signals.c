#include "lib/util/ending_signals.h"

#include <glib.h>

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

/* An ignored signal that is blocked would count as pending, and a job under nohup would stop for it. */
static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void ending_signals_hold(EndingSignals *signals)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigemptyset(&signals->held);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (!is_ignored(numbers[i]) && !sigismember(&blocked, numbers[i]))
            sigaddset(&signals->held, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &signals->held, NULL);
    signals->holding = true;
}

bool ending_signals_pending(const EndingSignals *signals)
{
    sigset_t pending;
    if (!signals->holding || sigpending(&pending) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (sigismember(&pending, numbers[i]) && sigismember(&signals->held, numbers[i]))
            return true;
    }
    return false;
}

void ending_signals_release(EndingSignals *signals)
{
    if (!signals->holding)
        return;
    signals->holding = false;
    pthread_sigmask(SIG_UNBLOCK, &signals->held, NULL);
}
