/* An executable or shared library: its machine, its code and its symbols. Addresses are link-time ones.
 *
 * libbfd is not thread-safe, even across files. So throughout lib/binary callers keep to one thread at a
 * time, except for functions whose first parameter is const, which never enter it. */
#pragma once

#include "lib/binary/symbols.h"
#include "lib/util/error.h"

typedef enum { MACHINE_OTHER, MACHINE_X86, MACHINE_AARCH64, MACHINE_POWERPC, MACHINE_S390 } Machine;

typedef struct {
    const char *path;
    char *build_id;  /* hexadecimal, or NULL */
    double modified; /* seconds since 1970 */
    Machine machine;
    unsigned word_bytes;
    bool big_endian;
    bool relocatable;     /* position-independent */
    bool has_code;        /* false for a file of debug information only */
    SymbolTable *symbols; /* NULL until binary_load_symbols */

    struct ObjectFile *file;
    struct ObjectFile *debug_file; /* NULL if there is none, or it has not been sought */
    bool debug_file_sought;
} Binary;

/* True for an ELF, PE or Mach-O file, judged by its opening bytes. */
bool opens_like_binary(const void *bytes, size_t size);

/* Reads the headers only. */
Binary *binary_open(const char *path, GError **error);
void binary_destroy(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_destroy)

/* Those of a stripped file come from its debug file or its MiniDebugInfo. */
void binary_load_symbols(Binary *binary);

/* The separate debug file, found by build id or debug link; NULL if there is none. */
const struct ObjectFile *binary_debug_file(Binary *binary);

/* Fails if it or its debug file has changed since it was opened. */
bool binary_check_unchanged(const Binary *binary, GError **error);

/* True for copies of one build. */
bool binary_same_program(const Binary *a, const Binary *b);

/* The bytes of code at an address, or NULL unless all `size` of them are in one section. */
const uint8_t *binary_code(const Binary *binary, uint64_t address, uint64_t size);

/* When a regular file was last written, in seconds since 1970; 0 if that is unknown. */
double file_modified(const char *path);
