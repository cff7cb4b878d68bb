/* Shared by resolve_gmon.c and resolve_bins.c. */
#pragma once

#include "lib/resolve/resolve_private.h"

/* The part of a bin that lies in one symbol. A bin outside every symbol is one piece too. */
typedef struct {
    Id address_item;
    Id line_item;
    Id inline_item;
    Id routine_item;    /* NO_ID until the piece gets a sample */
    uint32_t symbol;    /* an index; the symbol count for none */
    uint32_t following; /* more pieces of the same bin */
    uint64_t probe;     /* the address whose line stands for the piece */
} Piece;

typedef struct {
    BinLayout layout;      /* at link-time addresses */
    uint32_t *first_piece; /* by bin: an index into the pieces, plus 1 */
} BinTable;

/* One file's self times by item id, all 0 between files. Adding here and listing once beats merging rows. */
typedef struct {
    Figure *times;
    uint64_t *touched; /* a bit for each item */
    size_t words;
} ItemTimes;

typedef struct KnownArc {
    uint64_t from;
    uint64_t self;
    struct KnownArc
        *next; /* in the order of the files, so that a file's next arc is nearly always a few steps on */
    Id item;   /* NO_ID if it is no call in the source */
    uint32_t caller; /* symbol indexes, as in Piece */
    uint32_t callee;
    bool may_be_jump; /* into a .part, from a site that does not call it by name */
} KnownArc;

struct GmonCache {
    const Module *program;
    GHashTable *bin_tables; /* a set of BinTable */
    GArray *pieces;
    GHashTable *arcs;      /* a set of KnownArc; filled only when a second file comes */
    GPtrArray *arc_blocks; /* own them */
    size_t arc_count;
    ItemTimes times[KIND_COUNT];
    KnownArc before_first;
    uint32_t *ran;   /* by symbol: the number of the last file that showed it running */
    uint32_t number; /* of the current file */
};

/* The work on one file. */
typedef struct {
    Resolver *resolver;
    GmonCache *cache;
    const BinaryInfo *info;
    const RawProfile *raw;
    uint64_t bias;
    Peer *peer;
    bool news; /* it had arcs that this worker had not seen */
} GmonJob;

static inline const Symbol *symbol_of(const GmonJob *job, uint32_t index)
{
    if (index >= job->info->symbol_count)
        return NULL;
    g_assert(job->info->symbols);
    return &job->info->symbols[index];
}

static inline uint32_t index_of(const GmonJob *job, const Symbol *symbol)
{
    return symbol ? (uint32_t)(symbol - job->info->symbols) : job->info->symbol_count;
}

void gmon_look_ahead(GmonJob *job);
void gmon_add_samples(GmonJob *job); /* after the arcs, which show what ran */
