/* What the MPI and socket libraries need of the recorder. Exported, but no part of the public interface. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

#define UNPACK(...) __VA_ARGS__

/* An address inside the instruction that called the current function. */
#define CALL_SITE ((uintptr_t)__builtin_return_address(0) - 1)

/* The definition of `function` that this library hides. The first use is not safe in a signal handler. */
#define NEXT(function) REMEMBERED(function, dlsym(RTLD_NEXT, #function))

#define REMEMBERED(function, search)             \
    ({                                           \
        static void *_Atomic found_;             \
        if (!found_)                             \
            found_ = (search);                   \
        (__typeof__(&(function)))(void *)found_; \
    })

/* Defines next_FUNCTION(), which gives the same, and is first used as the library is loaded. */
#define FIND_NEXT(function) FIND_NEXT_BY(function, dlsym(RTLD_NEXT, #function))

#define FIND_NEXT_BY(function, search)                                  \
    static __typeof__(function) *next_##function(void)                  \
    {                                                                   \
        return REMEMBERED(function, search);                            \
    }                                                                   \
    __attribute__((constructor)) static void find_next_##function(void) \
    {                                                                   \
        next_##function();                                              \
    }

typedef enum {
    KIND_ROUTINE,
    KIND_REGION,
    KIND_LOOP,
    KIND_FORALL,
    KIND_ARRAY_ASSIGNMENT,
    KIND_FRAME, /* of a sampled stack */
    KIND_OVERFLOW,
    KIND_UNPLACED, /* system time that no sample has a place for */
    KIND_SEND,     /* the first of MPI's */
    KIND_RECEIVE,
    KIND_BROADCAST,
    KIND_SCATTER,
    KIND_GATHER,
    KIND_REDUCE,
    KIND_ALLREDUCE,
    KIND_ALLGATHER,
    KIND_ALLTOALL,
    KIND_SCAN,
    KIND_BARRIER,
    KIND_NEIGHBOR,
    KIND_PUT,
    KIND_GET,
    KIND_ACCUMULATE,
    KIND_FILE, /* opening, closing and the like */
    KIND_FILE_READ,
    KIND_FILE_WRITE,
    KIND_WAIT, /* the last of MPI's */
    KIND_SOCKET_SEND,
    KIND_SOCKET_RECEIVE,
} Kind;

typedef enum { DIRECTION_NONE, DIRECTION_OUT, DIRECTION_IN, DIRECTION_BOTH } Direction;

enum { NO_PEER = -1 };

typedef struct Variable Variable;

/* Communication of one kind at one call site. Times are in ticks of the thread's clock. */
typedef struct {
    const char *operation; /* a string constant, such as "MPI_Send" */
    uintptr_t site;
    Kind kind;
    Direction direction;
    int remote; /* a world rank, or NO_PEER */
    const Variable *sent, *received;
    uint64_t calls, count, bytes, active, idle;
} Transfer;

/* Starts timing a call, and fills `transfer` as one call of it. False, with nothing to end, when nothing is
 * being recorded or this call is part of another. */
EXPORT bool profkit_comm_begin(Transfer *transfer, const char *operation, Kind kind, uintptr_t site);
/* Ticks since the call began, or since the last lap. */
EXPORT uint64_t profkit_comm_lap(void);
EXPORT void profkit_comm_add(const Transfer *transfer);
EXPORT void profkit_comm_end(void);

/* The program's own call: `site`, or if that is in a language binding, the first call further out that is
 * not. Wrappers must use no other unwinder: see unwind.c. */
EXPORT uintptr_t profkit_comm_caller(uintptr_t site, bool (*in_binding)(uintptr_t address));

/* For what is true of every rank, so only rank 0 says it. */
EXPORT __attribute__((format(printf, 1, 2))) void profkit_comm_warn(const char *format, ...);

/* NULL if the buffer has no name. */
EXPORT const Variable *profkit_comm_variable(const void *buffer);
EXPORT void profkit_comm_set_rank(int rank, int ranks);
/* Writes this rank's file as partial, and has the job's other ranks on this host write theirs. */
EXPORT void profkit_comm_abort(void);
