/* A program, library or debug file as libbfd opens it, and where its code is. Only for lib/binary. */
#pragma once

#include "lib/util/file_stamp.h"

#include <stdint.h>

#define PACKAGE "profkit" /* bfd.h insists on it */
#include <bfd.h>

typedef struct {
    uint64_t address;
    uint64_t end;
    const uint8_t *bytes; /* NULL if the file does not hold them */
} CodeSection;

typedef struct ObjectFile {
    char *path;
    FileStamp stamp;
    GMappedFile *mapping;
    bfd *handle;
    GArray *code; /* CodeSection; the largest is first, since most searches end there */
} ObjectFile;

/* Fails unless the file is linked. */
ObjectFile *object_file_open(const char *path, GError **error);
void object_file_destroy(ObjectFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObjectFile, object_file_destroy)

/* The separate debug file that its build id or debug link leads to on this machine, or NULL. */
ObjectFile *object_file_open_debug(const ObjectFile *file);

bool object_file_is_elf(const ObjectFile *file);
bool object_file_has_section(const ObjectFile *file, const char *name);

/* NULL if there is no code at the address. Safe on any thread. */
const CodeSection *object_file_code_at(const ObjectFile *file, uint64_t address);

/* The EM_ number in an ELF header, which libbfd names only if it was built for that machine; else EM_NONE. */
unsigned object_file_elf_machine(const ObjectFile *file);
