/* What the Callgrind files of one process say, added up over their parts. It grows with the program's
 * functions, lines and calls, and not with the files. Texts are interned, so equal ones are one pointer. */
#pragma once

#include "formats/reading.h"

#define CALLGRIND_UNKNOWN "???" /* a file, an object or a function */

typedef enum { WRITER_UNNAMED, WRITER_CALLGRIND, WRITER_CACHEGRIND, WRITER_OTHER } CallgrindWriter;

/* A function as the file tells them apart, on one thread. Several may be one routine. */
typedef struct {
    const char *symbol; /* without its recursion number and callers */
    const char *file;   /* of its first instruction; NULL if unknown */
    const char *object; /* NULL if unknown */
    uint32_t thread;
    bool reentered; /* it has a recursion number: it was already on the stack */

    bool described;      /* it has cost lines, and is not just the target of a call */
    uint32_t entry_line; /* 0 if unknown */
    guint index;         /* in CallgrindCosts.functions */
    Id routine;          /* from callgrind_name_routines */
} CallgrindFunction;

typedef struct CallgrindLine CallgrindLine;
struct CallgrindLine {
    const CallgrindFunction *function;
    const char *file; /* NULL, with line 0, if unknown */
    uint32_t line;

    CallgrindLine *successor; /* the line that last came after it in a file, or NULL */
    Figure self[];            /* by event */
};

static inline bool callgrind_lines_equal(const CallgrindLine *a, const CallgrindLine *b)
{
    return a->line == b->line && a->function == b->function && a->file == b->file;
}

typedef struct {
    const CallgrindFunction *caller;
    const CallgrindFunction *callee;

    Figure calls;
    Figure inclusive[]; /* by event */
} CallgrindCall;

typedef struct {
    CallgrindWriter writer;
    GPtrArray *events;   /* their names; set before any line or call is added */
    const char *command; /* or NULL */
    const char *pid;     /* or NULL */
    GHashTable *parts;   /* the set of their numbers */
    uint32_t last_part;
    bool calls_made_up;   /* profkit's export of a run that did not count them */
    bool calls_estimated; /* profkit's export of a run that did not measure their costs */

    GPtrArray *functions;
    GPtrArray *lines;
    GPtrArray *calls;

    GStringChunk *texts; /* private, like the rest */
    GHashTable *function_set;
    GHashTable *line_set;
    GHashTable *call_set;
} CallgrindCosts;

CallgrindCosts *callgrind_costs_create(void);
void callgrind_costs_destroy(CallgrindCosts *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallgrindCosts, callgrind_costs_destroy)

const char *callgrind_costs_intern(CallgrindCosts *costs, const char *text);

/* Each finds the entry that has the same first group of fields, or adds one whose figures are 0. */
CallgrindFunction *callgrind_costs_function(CallgrindCosts *costs, const CallgrindFunction *wanted);
CallgrindLine *callgrind_costs_line(CallgrindCosts *costs, const CallgrindLine *wanted);
CallgrindCall *callgrind_costs_call(CallgrindCosts *costs, const CallgrindCall *wanted);

void callgrind_costs_remove_calls(CallgrindCosts *costs, GHashTable *unwanted); /* a set of them */

/* Adds the reading's current file. On failure, part of it may have been added. */
bool callgrind_parse(CallgrindCosts *costs, Reading *reading, GError **error);

/* Makes calls through nameless stubs direct. False if a sum overflows. */
bool callgrind_bypass_stubs(CallgrindCosts *costs);

/* Callgrind gives an address for code without a symbol. */
bool callgrind_is_nameless(const char *symbol);

/* Without a version, and with "f(int) [clone .cold]" as "f(int).cold". The caller frees it. */
char *callgrind_plain_symbol(const char *symbol);

/* Gives each function its routine in the reading's catalog. */
void callgrind_name_routines(CallgrindCosts *costs, Reading *reading);

/* Gives the named routines their first lines. */
void callgrind_place_routines(const CallgrindCosts *costs, Catalog *catalog);

Counter callgrind_event_counter(const char *event);
Figure callgrind_event_nanoseconds(const char *event); /* in one of it; 0 if it is not a time */

/* Expects named routines, and a counter for each event, in their order. False if a sum overflows. */
bool callgrind_add_rows(const CallgrindCosts *costs, Peer *peer);
