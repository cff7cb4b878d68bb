/* The end of a call, and the calls that are only timed. Those pass their arguments on unread, so they are
 * here whether or not the mpi.h of the build declares them. */
#include "lib/record/mpi/wrapper/timing.h"

int mpi_end_active(Transfer *call, int result)
{
    call->active += profkit_comm_lap();
    profkit_comm_add(call);
    profkit_comm_end();
    return result;
}

int mpi_end_idle(Transfer *call, int result)
{
    call->idle += profkit_comm_lap();
    profkit_comm_add(call);
    profkit_comm_end();
    return result;
}

#define TIMED(name, words, kind, counted)                        \
    EXPORT int MPI_##name(WORDS_##words(Word));                  \
    int MPI_##name(WORDS_##words(Word))                          \
    {                                                            \
        BEGIN(name, kind, WORDS_##words());                      \
        call.count = (counted);                                  \
        return mpi_end_idle(&call, REAL(name)(WORDS_##words())); \
    }

#define WAITING(name, words) TIMED(name, words, KIND_WAIT, 0)
#define FILE_CONTROL(name, words) TIMED(name, words, KIND_FILE, 1)

WAITING_CALLS(WAITING)
WAITING_CALLS_OF_MPI_4(WAITING)
FILE_CONTROL_CALLS(FILE_CONTROL)
