/* Putting off SIGINT, SIGTERM and SIGHUP while a file is half written. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* A zeroed one holds nothing. */
typedef struct {
    bool holding;
    sigset_t held; /* those that were neither ignored nor blocked before */
} EndingSignals;

/* Blocks them in the calling thread, and in threads that it starts. */
void ending_signals_hold(EndingSignals *signals);

/* Whether one has come, and waits to end the process. */
bool ending_signals_pending(const EndingSignals *signals);

/* One that has come takes effect here. */
void ending_signals_release(EndingSignals *signals);
