/* The lines and inlined calls of one compilation unit, copied out of libdw in one pass. Only for lib/binary.
 */
#pragma once

#include "lib/binary/address_map.h"
#include "lib/binary/debug_place.h"
#include "lib/binary/debug_texts.h"
#include "lib/binary/object_file.h"

#include <elfutils/libdw.h>

/* What the units of one file share. */
typedef struct {
    const ObjectFile *file;
    DebugTexts *texts;
    InlineDetail detail;
} UnitContext;

typedef struct UnitPlaces UnitPlaces;

/* What cannot be read is left unknown. Safe on any thread that has the unit's handle to itself. */
UnitPlaces *unit_places_read(Dwarf_Die *unit, const UnitContext *context);
void unit_places_destroy(UnitPlaces *places);

DebugPlace unit_places_find(UnitPlaces *places, uint64_t address);

/* Maps the unit's code to `value`, reading as little as will show where that is. */
void map_unit_code(Dwarf_Die *unit, const ObjectFile *file, AddressMap *map, void *value);
