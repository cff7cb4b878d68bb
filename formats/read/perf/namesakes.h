/* Telling apart routines of one name. They go by symbol, since addresses may be run-time ones. But a frame's
 * address less its offset is where its routine starts. */
#pragma once

#include "formats/read/perf/lines.h"

/* The symbols that start in more than one place. */
typedef struct PerfNamesakes PerfNamesakes;

PerfNamesakes *perf_namesakes_create(void);
void perf_namesakes_destroy(PerfNamesakes *namesakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfNamesakes, perf_namesakes_destroy)

void perf_namesakes_add(PerfNamesakes *namesakes, const PerfFrame *frame);

/* What tells the frame's routine from its namesakes, such as `sim+0x1159`; NULL if it has none, or the frame
 * does not tell. The caller frees it. */
char *perf_namesakes_scope(const PerfNamesakes *namesakes, const PerfFrame *frame);

/* Gives a PerfNamesakes of all the run's files, since a rank may have sampled only one of two. */
extern const Preview perf_namesakes_preview;
