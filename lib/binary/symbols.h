/* A binary's functions, as ranges of addresses that do not overlap. Searches are safe on any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct ObjectFile;

/* A function. Of several names for one address, only the best is kept. */
typedef struct {
    uint64_t address;
    uint64_t end;
    const char *name;
    /* For a local symbol, its object's source as the linker saw it; else NULL. Symbols of one object share
     * the pointer. */
    const char *unit;
    bool local;
    bool stub; /* it jumps to a shared library */
    bool part; /* the body that the compiler split off a routine: NAME.part.N */
} Symbol;

typedef struct SymbolIndex SymbolIndex;

typedef struct {
    const Symbol *symbols; /* by address */
    uint32_t count;
    uint64_t code_end; /* `etext` */
    bool has_main;
    bool stripped; /* only exported functions are known */
    SymbolIndex *index;
} SymbolTable;

/* Borrows the files. The debug file, or NULL, stands in for a symbol table that was stripped. */
SymbolTable *symbol_table_read(const struct ObjectFile *file, const struct ObjectFile *debug_file);
void symbol_table_destroy(SymbolTable *table);

/* The position of the first symbol that ends after the address; `count` if there is none. */
uint32_t symbol_table_first_from(const SymbolTable *table, uint64_t address);
const Symbol *symbol_table_at(const SymbolTable *table, uint64_t address); /* NULL between symbols */

static inline uint32_t symbol_table_position(const SymbolTable *table, const Symbol *symbol)
{
    return (uint32_t)(symbol - table->symbols);
}

/* True if any symbol, defined or imported, starts with one of the prefixes, which end in NULL. */
bool symbol_table_mentions(const SymbolTable *table, const char *const *prefixes);
bool symbol_table_imports(const SymbolTable *table, const char *const *prefixes); /* from a shared library */
