/* Routines, in the wide sense of anything that can be a frame of a call path. */
#pragma once

#include "lib/util/order.h"

#include <stdbool.h>
#include <stdint.h>

/* The number of a text, routine or item in a catalog. */
typedef uint32_t Id;
#define NO_ID ((Id)0)

/* Stored: append, never renumber. */
typedef enum {
    EVENT_ROUTINE,
    EVENT_REGION,
    EVENT_DO_LOOP,
    EVENT_FORALL,
    EVENT_ARRAY_ASSIGNMENT,
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_BROADCAST,
    EVENT_COLLECTIVE,
    EVENT_SOCKET_SEND,
    EVENT_SOCKET_RECEIVE,
    EVENT_WAIT,
    EVENT_ONE_SIDED,
    EVENT_FILE, /* MPI's input and output */
    EVENT_TYPE_COUNT
} EventType;

const char *event_type_name(EventType type); /* "routine", "do_loop", ... */

/* Loops and array statements are parts of a routine: a trace spells them `routine.DO_LOOP`, and in the flat
 * profile their self time belongs to the routine around them. */
bool event_is_statement(EventType type);

static inline bool event_is_communication(EventType type)
{
    return type >= EVENT_SEND && type <= EVENT_FILE;
}

/* The event that a type of communication, such as "broadcast_receive" or "gather", belongs to. */
EventType event_of_comm_type(const char *type);

typedef enum {
    ROUTINE_OVERHEAD = 1 << 0,      /* the profiler itself, not user code */
    ROUTINE_PLACEHOLDER = 1 << 1,   /* stands for no single routine: "<no symbol>", an overflow row */
    ROUTINE_COMMUNICATION = 1 << 2, /* time in it may be waiting for other peers; set for MPI_* by itself */
    ROUTINE_RECURSIVE = 1 << 3,
    ROUTINE_LIBRARY = 1 << 4,           /* in a shared library, or the stub that leads there */
    ROUTINE_INLINED = 1 << 5,           /* under --inlines: the copies of a routine within others */
    ROUTINE_OPENMP = 1 << 6,            /* in an OpenMP runtime */
    ROUTINE_STANDARD_LIBRARY = 1 << 7,  /* in that of C, C++ or Fortran, the loader or the kernel */
    ROUTINE_PARALLEL_BODY = 1 << 8,     /* once runtimes are folded: the body of an OpenMP region */
    ROUTINE_SCOPE_IS_ADDRESS = 1 << 10, /* so it tells namesakes apart only within one build */
} RoutineFlags;

/* Anything that can be a frame: a function, a timed region, a loop, a message.
 * Symbol, scope and type identify it. The rest describes it, and may be filled in later. */
typedef struct {
    const char *symbol; /* as the source spells it, without clone suffixes */
    const char *scope;  /* NULL, or what tells it from its namesakes: a local symbol's file and host */
    EventType type;
    const char *name; /* for display; the symbol when NULL is given */
    const char *file;
    uint32_t line;
    uint32_t end_line;
    uint32_t flags; /* RoutineFlags */
    Id id;
} Routine;

/* Whether it is a PLT stub, which leads to a shared library. */
bool routine_is_stub(const Routine *routine);

/* An order that does not depend on ids, for ties. NULL sorts first. */
int routine_compare(const Routine *a, const Routine *b);
