/* The debug sections of an ELF file, ready for libdw. Only for lib/binary.
 *
 * A libdw handle serves one thread, and keeps all that it has parsed until it ends. So there are many
 * short-lived handles, which share these sections. They open only local files: split units (.dwo) and what
 * dwz moved to a common file. */
#pragma once

#include "lib/binary/object_file.h"

#include <elfutils/libdw.h>

typedef struct ElfDebug ElfDebug;

ElfDebug *elf_debug_open(const ObjectFile *file); /* NULL if the file holds no DWARF */
void elf_debug_destroy(ElfDebug *debug);          /* after its handles have ended */

/* A new handle, released with dwarf_end; NULL on failure. Safe on any thread. */
Dwarf *elf_debug_begin(ElfDebug *debug);
