/* The samples in the text of `perf script`, of every event, as they are printed. They are gathered before any
 * row is made, because only the whole file shows which routines share a name. */
#pragma once

#include "formats/read/perf/lines.h"

#define PERF_SCRIPT_ADVICE \
    "write the file with `perf script -F comm,pid,tid,time,period,event,ip,sym,symoff,dso`"

/* One event. A hybrid processor's forms of it, such as cpu_core/cycles/ and cpu_atom/cycles/, are the same.
 */
typedef struct {
    char *name;    /* with its modifiers, as in cycles:u; empty if the samples do not name it */
    char *counted; /* without them */
    bool has_periods;
    bool has_frames; /* a tracepoint's samples may have none */
    Figure samples;
    double weight; /* of all of them */
    guint counter; /* its number in the reading, once that is declared */
} PerfEvent;

/* A frame, which all samples that print it alike share. */
typedef struct {
    PerfFrame frame;
    Id routine; /* NO_ID until perf_name_routines */
} PerfSite;

typedef struct {
    const PerfEvent *event;
    const char *command;
    Figure pid; /* unknown if it is not printed */
    Figure tid;
    Figure weight;     /* its period, or 1 where none is printed */
    bool has_chain;    /* its frames are a whole stack */
    guint first_frame; /* in the frames of all samples, where the innermost comes first */
    guint frame_count;
    Id file; /* a text: with `line`, the source of the innermost frame; else NO_ID */
    uint32_t line;
    unsigned header_line;
} PerfSample;

typedef struct {
    GArray *samples;   /* PerfSample */
    GPtrArray *events; /* PerfEvent, in the order of their first samples */
    GHashTable *events_by_name;
    GPtrArray *frames; /* PerfSite, borrowed */
    GPtrArray *sites;  /* PerfSite, each once */
    GStringChunk *strings;
} PerfSamples;

void perf_samples_init(PerfSamples *samples);
void perf_samples_clear(PerfSamples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfSamples, perf_samples_clear)

/* Fails unless there is a sample. */
bool perf_samples_read(PerfSamples *samples, Reading *reading, GError **error);

/* `depth` is 0 for the innermost. */
static inline const PerfSite *perf_sample_site(const PerfSamples *samples, const PerfSample *sample,
                                               guint depth)
{
    return samples->frames->pdata[sample->first_frame + depth];
}

/* Finds or adds the event that a header names. */
PerfEvent *perf_samples_add_event(PerfSamples *samples, const char *printed);

/* Gives each site its routine. */
void perf_name_routines(const PerfSamples *samples, Reading *reading);
