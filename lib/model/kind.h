/* Everything measured is an item of some kind, named by a key and holding up to five figures. Summaries,
 * packing, merging and peer selection work on items, so they serve every kind alike.
 * The numbers in these enumerations are stored: append, never renumber. */
#pragma once

#include <stdbool.h>

/*                         key fields (see ItemKey)            figures */
typedef enum {
    KIND_ROUTINE,       /* routine                             self total calls self_calls overhead */
    KIND_ARC,           /* parent (the caller), routine        self children calls */
    KIND_PATH,          /* parent (a path), routine, and the
                           call site's file and line           self total calls iterations overhead */
    KIND_LINE,          /* routine (innermost), file, line     self */
    KIND_LINE_COUNT,    /* routine if known, file, line, and
                           label (the counts of its blocks)    calls (executions) */
    KIND_INLINE,        /* parent (the host), routine          self, which the host's self includes */
    KIND_ADDRESS,       /* routine, file, line, label (module),
                           number (address)                    self */
    KIND_LOOP,          /* routine (the loop's own name)       total calls iterations chunks */
    KIND_COMM_PEER,     /* label (type), number (remote or -1) active idle calls bytes total */
    KIND_COMM_SITE,     /* label (type), parent (the call's
                           name), routine, file, line          active idle calls bytes total */
    KIND_COMM_VARIABLE, /* label (type), sent_variable,
                           received_variable                   active idle calls bytes total */
    KIND_PROCESS,       /* label (the statistic)               self (a time) or calls (a count) */
    KIND_INLINED_LINE,  /* routine, file, line, and parent (of
                           this kind: the line that made the
                           inlined call)                       self, which a KIND_LINE's includes */
    KIND_OWN_LINE,      /* routine, file, line: the nearest
                           on the stack that is the user's     self, with that of the libraries under it */
    KIND_COUNT
} Kind;

/* Where a figure stands among an item's five. */
typedef enum {
    SLOT_SELF = 0,
    SLOT_TOTAL = 1,
    SLOT_CALLS = 2, /* of a routine: every call, its calls to itself included */
    SLOT_SELF_CALLS = 3,
    SLOT_OVERHEAD = 4, /* the profiler's own cost, which total includes and self does not */
    MAX_SLOTS = 5,

    /* What the same places hold for arcs, loops and communication. */
    SLOT_CHILDREN = 1,
    SLOT_ITERATIONS = 3,
    SLOT_CHUNKS = 4,
    SLOT_ACTIVE = 0,
    SLOT_IDLE = 1,
    SLOT_BYTES = 3,
    SLOT_COMM_TOTAL = 4, /* active and idle together */
} Slot;

/* What a key field holds for a kind, so that keys can be checked and carried to another catalog. */
typedef enum { REFERS_TO_NOTHING, REFERS_TO_ROUTINE, REFERS_TO_SAME_KIND, REFERS_TO_TEXT } Referent;

typedef struct {
    const char *name;
    const char *slot_names[MAX_SLOTS]; /* NULL where the kind has no such figure */
    bool is_time[MAX_SLOTS];
    Referent parent;
    bool needs_routine;
    const char *provided_by; /* completes "it comes from ...", for a run that lacks the kind */
} KindInfo;

const KindInfo *kind_info(Kind kind);
Slot kind_slots(Kind kind); /* one more than its last figure */

/* In the text of a KIND_ADDRESS item, between the instructions that start in its histogram bin. */
#define INSTRUCTION_SEPARATOR "; "

/* Labels of KIND_PROCESS items that the analyses rely on. A reader may add others. */
#define STAT_PROFILED "profiled time" /* per thread; the sum of self times unless the reader gives it */
#define STAT_ELAPSED "elapsed time"   /* wall-clock length of the process */
#define STAT_CPU "cpu time"           /* user and system time of the process, seen by the profile or not */
#define STAT_COMMUNICATION \
    "communication time" /* per thread; the self time of communication routines unless given */
