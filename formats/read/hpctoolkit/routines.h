/* The routines and source files that contexts name. */
#pragma once

#include "formats/read/hpctoolkit/meta.h"
#include "formats/reading.h"

typedef struct HpcRoutines HpcRoutines;

/* The reading's input is the database's folder. */
HpcRoutines *hpc_routines_create(const HpcMeta *meta, Reading *reading);
void hpc_routines_destroy(HpcRoutines *routines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HpcRoutines, hpc_routines_destroy)

/* The routine of a context that was called or inlined. */
Id hpc_routine_of_frame(HpcRoutines *routines, const HpcContext *frame);

/* The text of the context's source file; NO_ID if it has no line. */
Id hpc_source_of(HpcRoutines *routines, const HpcContext *context);
