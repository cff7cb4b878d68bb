/* The entries of a file's symbol tables, in the file's order and in one form for all formats. Only for
 * lib/binary. */
#pragma once

#include "lib/binary/object_file.h"

typedef enum {
    ENTRY_FUNCTION,
    ENTRY_INDIRECT_FUNCTION, /* it picks a version of the function as the program loads */
    ENTRY_LABEL,             /* in code, but not declared to be a function */
    ENTRY_SYNTHETIC,         /* made up by libbfd, mostly for a stub */
    ENTRY_SOURCE_FILE,       /* the local symbols that follow are from that object */
    ENTRY_IMPORT,
    ENTRY_OTHER,
} SymbolEntryType;

typedef struct {
    const char *name;
    uint64_t address;
    uint64_t size; /* 0 if unknown */
    SymbolEntryType type;
    bool local;
    bool weak;
} SymbolEntry;

typedef struct {
    GArray *full;      /* SymbolEntry: the symbol table, which stripping empties */
    GArray *dynamic;   /* what is exported and imported */
    GArray *synthetic; /* ENTRY_SYNTHETIC */
    GStringChunk *names;
} SymbolEntries;

/* The full table is the debug file's if one is given; else the file's own, or its MiniDebugInfo. Names last
 * as long as both the entries and the files. */
SymbolEntries *symbol_entries_read(const ObjectFile *file, const ObjectFile *debug_file);
void symbol_entries_destroy(SymbolEntries *entries);
