/* The raw files of `profkit record` (docs/raw-format.md). native.c parses a thread's records into the
 * structures below, and native_rows.c turns them into rows. */
#pragma once

#include "formats/read/native_header.h"

typedef struct {
    const char *name;
    EventType type;
} NativeEvent;

typedef struct {
    uint32_t parent; /* its place among the thread's paths, from 1; 0 for none */
    uint32_t depth;
    Id routine;
    CodePlace code; /* of `at`, or what `file` and `line` say of a sample */
    const CodeModule *module;
    uint64_t address;
    Id site_file;
    uint32_t site_line;
    bool unplaced; /* it holds system time that no sample has a place for */
    Figure calls, samples, self, total, overhead, external, iterations, chunks, recursive;
} NativePath;

typedef struct {
    uint32_t from, to; /* places, as for a parent */
    Figure calls;
} NativeReentry;

typedef struct {
    const NativeEvent *event;
    bool inward, outward;         /* neither, if data flows both ways or not at all */
    int32_t remote;               /* or NO_RANK */
    Id operation, sent, received; /* texts */
    CodePlace site;
    Figure calls, count, bytes, active, idle;
} NativeComm;

typedef struct {
    const NativeHeader *header; /* of its file */
    uint32_t number;
    GArray *paths, *reentries, *comms; /* paths[0] is unused */
} NativeThread;

static inline NativePath *native_path(const NativeThread *thread, uint32_t place)
{
    return &g_array_index(thread->paths, NativePath, place);
}

/* Adds a thread's rows. May change its paths. */
bool native_add_thread(Peer *peer, const NativeThread *thread, GError **error);
/* Adds the statistics that span threads. `recorded`: the recorder wrote the file, and left no count out. */
bool native_add_totals(Peer *peer, bool recorded, GError **error);
