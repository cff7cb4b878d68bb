/* Shared by the files that call libbfd. */
#pragma once

#include "lib/binary/binary.h"

#define PACKAGE "profkit" /* bfd.h insists on it */
#include <bfd.h>

typedef struct {
    uint64_t address;
    uint64_t end;
    const uint8_t *bytes; /* NULL if the file does not hold them */
} CodeSection;

typedef struct Places Places;
void places_destroy(Places *places);

struct Binary {
    BinaryInfo info;
    GMappedFile *mapping;
    bfd *file;
    bfd *debug_file;  /* NULL unless symbols come from a separate file */
    bool thumb;       /* bit 0 of a function's address is not part of it */
    GArray *sections; /* CodeSection */
    GArray *symbols;  /* Symbol; NULL until loaded */
    GPtrArray *table; /* asymbol: the static ones, then the dynamic ones */
    asymbol *stubs;
    uint64_t last_decoded; /* the start of an instruction, from which disassembly can go on */
    GStringChunk *texts;
    Places *places;      /* NULL until needed */
    uint32_t *signposts; /* the first symbol that ends after the start of each stretch of addresses */
    unsigned stretch_bits;
};

bfd *open_object(const char *path); /* NULL if libbfd cannot read it */
const CodeSection *code_section_at(const Binary *binary, uint64_t address);

char *find_debug_file(bfd *file); /* by build id or link; NULL if there is none. Released with free */

/* The debug sections that libbfd may misread. */
typedef enum { DEBUG_LINES, DEBUG_RANGES, DEBUG_ADDRESSES, DEBUG_UNITS, DEBUG_SECTION_COUNT } DebugSection;

/* Rewrites the section in place. False if libbfd can do with the file's own. */
bool repair_debug_section(DebugSection kind, uint8_t *section, size_t size, bool big_endian);
