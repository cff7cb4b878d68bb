/* The places of code in files that are not ELF, such as MinGW's, through libbfd. Only for lib/binary. */
#pragma once

#include "lib/binary/debug_place.h"
#include "lib/binary/debug_texts.h"
#include "lib/binary/object_file.h"

typedef struct BfdPlaces BfdPlaces;

BfdPlaces *bfd_places_create(const ObjectFile *file, DebugTexts *texts); /* borrows both */
void bfd_places_destroy(BfdPlaces *places);

DebugPlace bfd_places_find(BfdPlaces *places, uint64_t address);
