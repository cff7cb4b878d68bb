/* What a reader is given. Readers run on several threads at once, each with its own Reading and catalog. */
#pragma once

#include "formats/lines.h"
#include "lib/model/run.h"

/* Where an address is in the source. All ids are of the reading's catalog, and NO_ID where unknown. */
typedef struct {
    Id routine; /* the symbol that holds the address, clones folded; never NO_ID */
    Id inlined; /* the innermost routine inlined there */
    Id file;
    uint32_t line;
    Id inlined_line;         /* in inlined code, the KIND_INLINED_LINE item of that line */
    const char *source_root; /* of its module, or NULL */
} CodePlace;

typedef struct {
    const char *path;
    const char *build_id; /* hexadecimal, or NULL; a file with another one is not used */
    double modified;      /* the date that its file had in the run, in seconds since 1970; 0 if not known */
} CodeModule;

/* The import's knowledge of executables, lent to readers so that they need not depend on lib/binary. */
typedef struct CodeResolver CodeResolver;
struct CodeResolver {
    /* A linker symbol as a routine: demangled, with clones folded unless the user keeps them. */
    Id (*routine)(CodeResolver *resolver, const char *symbol);
    /* Addresses are link-time ones. A module that cannot be read gives a placeholder routine and a note. */
    CodePlace (*locate)(CodeResolver *resolver, const CodeModule *module, uint64_t address);
    /* A static variable's linker symbol, as a person spells it. */
    const char *(*variable)(CodeResolver *resolver, const char *symbol);
    bool keep_clones; /* the user's choice */
};

/* The reading of one unit: a file, or the files that make one peer. */
typedef struct Reading Reading;
struct Reading {
    const Input *input; /* the current file */
    Lines lines;        /* at its start; the import reports a line that is too long */
    Catalog *catalog;
    CodeResolver *resolver;
    Run *run;         /* fresh for each unit: the reader sets program, flags, facts, notes, ... */
    Counter *counter; /* the first of `counters`; it starts as time, and the reader sets clock, method, ... */
    GPtrArray *counters; /* Counter; more than one only through reading_declare_counter */
    bool declared_counters;
    int32_t rank;        /* from `identify`, else the unit's place in natural order of names */
    bool alone;          /* the import has no other unit, so the reader may number several peers from 0 */
    Figure scale;        /* of the current file: see Identity. At least 1 */
    bool may_be_skipped; /* the import goes on without a bad file, which must then leave no trace */
    Figure time_unit;    /* the user's, for a file that states none; else 0 */
    /* Set by a reader whose one peer holds the sums of that many ranks: see lib/model/reduced.h. */
    uint32_t reduced_ranks;
    GPtrArray *peers;    /* Peer, not yet handed over */
    GHashTable *by_rank; /* the same, as reading_peer finds them */

    const void *preview; /* see Preview; may be NULL */
    void *unit_state;    /* what readers carry from one file of the unit to the next; NULL at first */
    GDestroyNotify destroy_unit_state;

    bool (*hand_over)(Reading *reading, GError **error); /* the import's: takes `peers`. May be NULL */
    void *owner;                                         /* for hand_over */
};

void reading_init(Reading *reading, Catalog *catalog, CodeResolver *resolver, int32_t rank);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* Finds or adds this unit's peer of that rank, which is below LIMIT_PEERS. NO_RANK means reading->rank. */
Peer *reading_peer(Reading *reading, int32_t rank);

/* For a format with several counters: finds or adds the one of that name, and sets *number for
 * peer_in_counter and reading_counter. The first takes the place of the default. Every peer of the unit
 * counts as having recorded every counter, so declare them all before the first reading_flush. Fails past
 * LIMIT_COUNTERS. */
bool reading_declare_counter(Reading *reading, Counter counter, guint *number, GError **error);

static inline Counter *reading_counter(const Reading *reading, guint number)
{
    return reading->counters->pdata[number];
}

/* Says that the peers so far are complete, so that a file of many ranks need not be held whole. */
bool reading_flush(Reading *reading, GError **error);

/* Destroys the peers that are not yet handed over. */
void reading_drop_peers(Reading *reading);

/* How far a unit had been read before its latest file. A unit of several files has one peer. */
typedef struct {
    guint counters;
    size_t (*rows)[KIND_COUNT]; /* by counter; NULL if there was no peer yet. The caller frees it */
} ReadingMark;

ReadingMark reading_mark(const Reading *reading);

/* Takes back the rows and counters that were added since. */
void reading_return_to(Reading *reading, const ReadingMark *mark);

/* Sets "FILE:LINE: message" for the line last read, and gives false. */
#define reading_fail(reading, error, ...) (reading_set_error((reading), (error), __VA_ARGS__), false)
void reading_set_error(const Reading *reading, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes "FILE:LINE: message" on the run, for a fault in the line last read that need not cost the file. */
void reading_warn(const Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a fault that tends to repeat: only the first of each topic is noted. */
void reading_note_once(Reading *reading, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);
