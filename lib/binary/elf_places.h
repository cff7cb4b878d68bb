/* The places of an ELF file's code, through libdw. A compilation unit is read when it is first needed. Only
 * for lib/binary. */
#pragma once

#include "lib/binary/debug_place.h"
#include "lib/binary/debug_texts.h"
#include "lib/binary/object_file.h"

typedef struct ElfPlaces ElfPlaces;

/* Borrows both. NULL if the file holds no DWARF. */
ElfPlaces *elf_places_open(const ObjectFile *file, DebugTexts *texts, InlineDetail detail);
void elf_places_destroy(ElfPlaces *places);

DebugPlace elf_places_find(ElfPlaces *places, uint64_t address);

/* Reads the units that hold the addresses (uint64_t), on several cores. */
void elf_places_prepare(ElfPlaces *places, const GArray *addresses);
