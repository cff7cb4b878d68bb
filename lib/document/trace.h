/* A call path as a table spells it: "dot\solve\main", or forward "/main/solve/dot". */
#pragma once

#include "lib/model/short_name.h"

#include <stdint.h>

typedef struct {
    const char *name;
    const char *joint; /* what stands between it and the frame that it is in */
    bool recursive;    /* marked with a star */
    bool is_statement; /* a part of the routine around it, so the two are shown or dropped together */
} TraceFrame;

typedef struct {
    const TraceFrame *frames; /* innermost first */
    uint32_t count;
    uint32_t dropped; /* the routines above those; each is shown as a dot */
    bool partial;     /* the source did not record its outer routines; shown as a question mark */
    bool forward;
} Trace;

/* `names` is NULL for whole ones. The caller frees the text. */
char *trace_spell(const Trace *trace, const ShortNames *names);

/* False, with the trace unchanged, if only one routine is left. */
bool trace_drop_outermost(Trace *trace);
