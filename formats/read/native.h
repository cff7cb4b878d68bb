/* The raw files of `profkit record` (docs/raw-format.md). native.c parses a thread's records into the
 * structures below, and native_rows.c turns them into rows. */
#pragma once

#include "formats/format.h"

#define NATIVE_MAGIC "profkit-raw"
#define NATIVE_TRUNCATED "the file is truncated: it has no `end` line. Copy or record it again"

/* What the file leaves out is NULL or unknown. */
typedef struct {
    char *program, *method, *timer, *clock, *job, *host, *system, *partial;
    Figure start, launched, rank, ranks, pid, period;
    bool sampled, cpu_time;
} NativeHeader;

/* Leaves `lines` before the first record. Clear the header even after a failure, whose message names no file.
 */
bool native_read_header(Lines *lines, NativeHeader *header, GError **error);
void native_header_clear(NativeHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NativeHeader, native_header_clear)

Confidence native_probe(const Input *opening);
void native_identify(const Input *input, Identity *identity);

/* The next line that is neither blank nor a comment, trimmed. */
char *native_next_line(Lines *lines);
/* Terminates the word at *cursor, and moves to the next. */
char *native_cut_word(char **cursor);
/* Undoes %XX in place; false if an escape is malformed. */
bool native_unescape(char *text);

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
    uint32_t number;
    GArray *paths, *reentries, *comms; /* paths[0] is unused */
} NativeThread;

static inline NativePath *native_path(const NativeThread *thread, uint32_t place)
{
    return &g_array_index(thread->paths, NativePath, place);
}

/* Adds a thread's rows. May change its paths. */
bool native_add_thread(Peer *peer, const NativeThread *thread, bool sampled, GError **error);
/* Adds the statistics that span threads. `recorded`: the recorder wrote the file, and left no count out. */
bool native_add_totals(Peer *peer, bool recorded, GError **error);
