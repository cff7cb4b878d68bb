/* The first line of a raw file, and the KEY VALUE lines after it. */
#pragma once

#include "formats/format.h"

#define NATIVE_MAGIC "profkit-raw"
#define NATIVE_TRUNCATED "the file is truncated: it has no `end` line. Copy or record it again"

/* The fields are named as in docs/raw-format.md. What the file leaves out is NULL or unknown. */
typedef struct {
    char *program, *method, *timer, *clock, *job, *host, *system, *partial;
    Figure start, launched, job_recurs, rank, ranks, pid, period;

    /* What `method`, `timer` and `clock` come to. */
    bool sampled, cpu_time, task_clock;
} NativeHeader;

/* Leaves `lines` before the first record. Clear the header even after a failure, whose message names no file.
 */
bool native_read_header(Lines *lines, NativeHeader *header, GError **error);
void native_header_clear(NativeHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NativeHeader, native_header_clear)

Confidence native_probe(const Input *opening);
