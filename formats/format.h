/* What a reader is, what it is given, and the registry that picks one by content.
 * Readers run on several threads at once, each with its own Reading and catalog. */
#pragma once

#include "formats/input.h"
#include "lib/model/run.h"

/* Where an address is in the source. All ids are of the reading's catalog, and NO_ID where unknown. */
typedef struct {
    Id routine; /* the symbol that holds the address, clones folded; never NO_ID */
    Id inlined; /* the innermost routine inlined there */
    Id file;
    uint32_t line;
} CodePlace;

typedef struct {
    const char *path;
    const char *build_id; /* hexadecimal, or NULL; a file with another one is not used */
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
};

/* The reading of one unit: a file, or the files that make one peer. */
typedef struct Reading Reading;
struct Reading {
    const Input *input; /* the current file */
    Lines lines;        /* at its start; the import reports a line that is too long */
    Catalog *catalog;
    CodeResolver *resolver;
    Run *run;         /* fresh for each unit: the reader sets clock, method, program, flags, notes, ... */
    int32_t rank;     /* from `identify`, else the unit's place in natural order of names */
    bool alone;       /* the import has no other unit, so the reader may number several peers from 0 */
    GPtrArray *peers; /* Peer, not yet handed over */
    GHashTable *by_rank;
    void *memory; /* what readers carry from one file of the unit to the next; NULL at first */
    GDestroyNotify forget;
    bool (*hand_over)(Reading *reading, GError **error); /* NULL: keep the peers until the unit ends */
    void *owner;                                         /* for hand_over */
};

void reading_init(Reading *reading, Catalog *catalog, CodeResolver *resolver, int32_t rank);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* Finds or adds this unit's peer of that rank, which is below LIMIT_PEERS. NO_RANK means reading->rank. */
Peer *reading_peer(Reading *reading, int32_t rank);

/* Says that the peers so far are complete, so that a file of many ranks need not be held whole. */
bool reading_flush(Reading *reading, GError **error);

/* Sets "FILE:LINE: message" for the line last read, and gives false. */
bool reading_fail(const Reading *reading, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes "FILE:LINE: message" on the run, for a fault in the line last read that need not cost the file. */
void reading_warn(const Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What a file's name and opening say of where it belongs. */
typedef struct {
    int32_t rank; /* NO_RANK if they do not say */
    char *job;    /* NULL, or words for the user; files that differ in it are from different runs */
    int64_t
        started; /* if not 0: of several jobs that wrote to the same file names, only the newest is read */
} Identity;

typedef enum {
    FILES_ARE_PEERS,   /* each file holds one or more whole peers */
    FILES_ARE_THREADS, /* files of one rank are read as one unit */
    FILES_ARE_PARTS,   /* all files are one unit, and may be of any format that says the same */
} FileRole;

/* How sure a probe is that an input has its format. The surest probe wins. */
typedef enum {
    CONFIDENCE_NONE,
    CONFIDENCE_POSSIBLE, /* it has the format's shape, as other files might by chance */
    CONFIDENCE_LIKELY,   /* it holds the format's headings or keys, as a log or a listing of a source might */
    CONFIDENCE_CERTAIN,  /* it starts with the format's magic number or header */
} Confidence;

static inline Confidence confidence_if(bool found, Confidence confidence)
{
    return found ? confidence : CONFIDENCE_NONE;
}

typedef struct {
    const char *name; /* for --input-format and run.format */
    const char *description;
    FileRole role;
    bool unranked; /* its files carry pids or nothing, so that numbering one needs the list of all */
    /* Judges a file by its first INPUT_OPENING_BYTES. May be NULL. */
    Confidence (*probe_opening)(const Input *opening);
    /* Judges the whole file, if no format knew its opening. May be NULL. */
    Confidence (*probe_whole)(const Input *input);
    /* Given what the successful probe saw. May be NULL. */
    void (*identify)(const Input *input, Identity *identity);
    /* Reads reading->input into reading_peer()s. A format that is only recognised fails with the reason. */
    bool (*read)(Reading *reading, GError **error);
    bool declined; /* recognised, but `read` only explains why it is of no use; skipped among other files */
} Format;

const Format *const *formats_all(void); /* NULL-terminated */
const Format *format_named(const char *name);

/* Runs the reader over one file of the reading's unit. */
bool format_read(const Format *format, Reading *reading, const Input *input, GError **error);

/* The number that ends a file's name, before any .gz, .json, .txt or .out; NO_RANK if there is none. */
int32_t rank_in_name(const Input *input);
