/* The tables in one of GPTL's files of single ranks, and which of their timers have a self time. */
#pragma once

#include "formats/format.h"

#define NO_TIMER (-1)

typedef struct {
    const char *name;
    int parent;  /* the index of the timer that it is listed under, or NO_TIMER */
    bool shared; /* it has several parents, and its figures are of all its calls */
    bool running;
    bool recursive;
    bool rounded_calls;
    Figure calls;
    Figure total;
    Figure self; /* unknown where subtraction is not sound */
} Timer;

/* How often a shared timer was started within another. */
typedef struct {
    int parent;
    int child;
    Figure calls;
} SharedCalls;

typedef struct {
    int32_t rank; /* NO_RANK if the file does not say */
    uint32_t thread;
    bool flat;            /* it does not show which timer is inside which */
    GArray *timers;       /* Timer: each once, and after its parent */
    GArray *shared_calls; /* SharedCalls */
} ThreadTable;

typedef struct {
    GPtrArray *tables; /* ThreadTable */
    GStringChunk *names;
    RunClock clock;
    Figure rounding;
} GptlFile;

/* Uses the reading only for its lines and messages. Clear the file even after a failure. */
bool gptl_parse_tables(Reading *reading, GptlFile *file, GError **error);
void gptl_file_clear(GptlFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GptlFile, gptl_file_clear)

/* Whether the line says whose tables follow; sets *rank then. */
bool gptl_parse_rank_line(const char *line, Figure *rank);
bool gptl_parse_thread_line(const char *line, Figure *thread);

static inline Timer *timer_at(const ThreadTable *table, int index)
{
    return &g_array_index(table->timers, Timer, index);
}
