/* One gmon file, while it is being resolved. */
#pragma once

#include "lib/model/raw.h"
#include "lib/resolve/locator.h"

typedef struct {
    const RawProfile *raw;
    uint64_t bias; /* subtracting it makes the file's addresses link-time ones */
    const Module *program;
    const SymbolTable *symbols; /* the program's */
    Locator *locator;
    Peer *peer; /* gets the rows */
    /* By symbol number. Either shows that it ran. */
    bool *in_arc;
    bool *sampled; /* in a bin that can be no other's */
} GmonFile;

/* Half the size of a pointer, for tables with an entry for each bin or arc. Symbols count from 1. */
typedef uint32_t SymbolNumber;
#define NO_SYMBOL ((SymbolNumber)0)

static inline SymbolNumber gmon_symbol_number(const GmonFile *file, const Symbol *symbol)
{
    return symbol ? symbol_table_position(file->symbols, symbol) + 1 : NO_SYMBOL;
}

static inline const Symbol *gmon_symbol(const GmonFile *file, SymbolNumber number)
{
    return number == NO_SYMBOL ? NULL : &file->symbols->symbols[number - 1];
}

/* At link-time addresses. */
static inline BinLayout gmon_layout(const GmonFile *file, const RawHistogram *histogram)
{
    BinLayout layout = histogram->layout;
    layout.low -= file->bias;
    layout.high -= file->bias;
    return layout;
}
