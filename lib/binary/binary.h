/* An executable or shared library, read through libbfd. Addresses are link-time ones.
 * libbfd is not thread-safe, even across files: callers keep to one thread at a time, except for functions
 * that take a const Binary, which never enter it. */
#pragma once

#include "lib/util/error.h"

#include <stdint.h>

/* A function. Symbols do not overlap, and of several names for one address only the best is kept. */
typedef struct {
    uint64_t address;
    uint64_t end;
    const char *name;
    const char *unit; /* for a local symbol, its object's source as the linker saw it; else NULL. Symbols of
                         one object share the pointer */
    bool local;
    bool stub; /* it jumps to a shared library */
} Symbol;

typedef enum { MACHINE_OTHER, MACHINE_X86, MACHINE_AARCH64, MACHINE_POWERPC, MACHINE_S390 } Machine;

typedef struct {
    char *path;
    char *build_id;  /* hexadecimal, or NULL */
    double modified; /* seconds since 1970 */
    Machine machine;
    unsigned word_bytes;
    bool big_endian;
    bool relocatable; /* position-independent */
    bool has_code;    /* false for a file of debug information only */
    bool has_main;
    bool stripped;         /* no symbol table, here or in a debug file; exported symbols are still known */
    uint64_t code_end;     /* `etext` */
    const Symbol *symbols; /* by address */
    uint32_t symbol_count;
} BinaryInfo;

typedef struct Binary Binary;

/* Reads the headers only. */
Binary *binary_open(const char *path, GError **error);
void binary_destroy(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_destroy)

/* True for copies of one build. */
bool binary_same_program(const Binary *a, const Binary *b);

/* Everything below needs this first. It follows a link or build id to a separate debug file. */
void binary_load_symbols(Binary *binary);

const BinaryInfo *binary_info(const Binary *binary);

/* The index of the first symbol that ends after the address; symbol_count if there is none. */
uint32_t binary_symbol_from(const Binary *binary, uint64_t address);
const Symbol *binary_symbol_at(const Binary *binary, uint64_t address); /* NULL between symbols */

/* True if a symbol, defined or imported, starts with one of the NULL-terminated prefixes. */
bool binary_mentions(const Binary *binary, const char *const *prefixes);
bool binary_imports(const Binary *binary, const char *const *prefixes); /* from a shared library */

/* The bytes of code at an address, or NULL unless all `size` of them are in one section. */
const uint8_t *binary_code(const Binary *binary, uint64_t address, uint64_t size);

/* What the debug information says of an address. Texts live as long as the binary, and are NULL if unknown.
 */
typedef struct {
    const char *file; /* equal paths share one pointer */
    uint32_t line;
    const char *inlined;    /* the innermost routine inlined there */
    const char *outer_file; /* the place in the routine that is not inlined */
    uint32_t outer_line;
} DebugPlace;

DebugPlace binary_place(Binary *binary, uint64_t address);

/* Answers many rising addresses (uint64_t) in advance, in a fraction of the memory that libbfd would take if
 * they came in any order. Only the first call does anything. */
void binary_look_ahead(Binary *binary, GArray *addresses);

/* The instructions that start in [start, end), separated by INSTRUCTION_SEPARATOR. NULL if libopcodes does
 * not know the machine. A range of one byte must be an instruction's start. Rising addresses are fastest. The
 * caller frees the text. */
char *binary_disassemble(Binary *binary, uint64_t start, uint64_t end);

bool binary_starts_instruction(Binary *binary, uint64_t address); /* false if it cannot tell */
