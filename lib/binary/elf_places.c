#include "lib/binary/elf_places.h"

#include "lib/binary/elf_debug.h"
#include "lib/binary/unit_places.h"
#include "lib/util/parallel.h"

#include <dwarf.h>

/* A handle is ended, to free what it has parsed, once it holds this many lines. The next must step over all
 * units before its first, so the number rises with theirs. */
enum { LINES_PER_HANDLE = 1 << 15, LINES_PER_UNIT_STEPPED_OVER = 32 };

typedef struct {
    Dwarf_Off offset;   /* of its first entry */
    UnitPlaces *places; /* NULL until read */
    bool wanted;
} CompilationUnit;

/* One thread's libdw handle. */
typedef struct {
    Dwarf *dwarf; /* NULL until needed */
    size_t lines_held;
} Handle;

struct ElfPlaces {
    UnitContext context;
    ElfDebug *debug;       /* NULL while the file is closed to save memory */
    GArray *units;         /* CompilationUnit, in the file's order */
    AddressMap *unit_code; /* to CompilationUnit */
    Handle handle;
};

static void handle_end(Handle *handle)
{
    dwarf_end(handle->dwarf);
    *handle = (Handle){0};
}

static void list_units(ElfPlaces *places, Dwarf *dwarf)
{
    Dwarf_CU *header = NULL;
    uint8_t type = 0;
    Dwarf_Die entry;
    while (dwarf_get_units(dwarf, header, &header, NULL, &type, &entry, NULL) == 0) {
        const CompilationUnit unit = {.offset = dwarf_dieoffset(&entry)};
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            g_array_append_val(places->units, unit);
    }
}

/* Each unit that has a copy of an inline function may claim the one copy that the linker kept. That is the
 * first unit's, so it is added last. */
static void map_units(ElfPlaces *places, Dwarf *dwarf)
{
    for (guint i = places->units->len; i > 0; i--) {
        CompilationUnit *unit = &g_array_index(places->units, CompilationUnit, i - 1);
        Dwarf_Die entry;
        if (dwarf_offdie(dwarf, unit->offset, &entry))
            map_unit_code(&entry, places->context.file, places->unit_code, unit);
    }
    address_map_finish(places->unit_code);
}

ElfPlaces *elf_places_open(const ObjectFile *file, DebugTexts *texts, InlineDetail detail)
{
    ElfDebug *debug = elf_debug_open(file);
    if (!debug)
        return NULL;
    ElfPlaces *places = g_new(ElfPlaces, 1);
    *places = (ElfPlaces){.context = {.file = file, .texts = texts, .detail = detail},
                          .debug = debug,
                          .units = g_array_new(FALSE, FALSE, sizeof(CompilationUnit)),
                          .unit_code = address_map_create(),
                          .handle = {.dwarf = elf_debug_begin(debug)}};
    list_units(places, places->handle.dwarf);
    map_units(places, places->handle.dwarf);
    return places;
}

/* False if it can no longer be read. */
static bool open_file(ElfPlaces *places)
{
    if (!places->debug)
        places->debug = elf_debug_open(places->context.file);
    return places->debug != NULL;
}

static void close_file(ElfPlaces *places)
{
    handle_end(&places->handle);
    g_clear_pointer(&places->debug, elf_debug_destroy);
}

void elf_places_destroy(ElfPlaces *places)
{
    if (!places)
        return;
    for (guint i = 0; i < places->units->len; i++)
        unit_places_destroy(g_array_index(places->units, CompilationUnit, i).places);
    g_array_unref(places->units);
    address_map_destroy(places->unit_code);
    close_file(places);
    g_free(places);
}

static void read_unit(const ElfPlaces *places, Handle *handle, CompilationUnit *unit)
{
    if (!handle->dwarf)
        handle->dwarf = elf_debug_begin(places->debug);
    Dwarf_Die entry;
    if (!dwarf_offdie(handle->dwarf, unit->offset, &entry))
        return;
    unit->places = unit_places_read(&entry, &places->context);

    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(&entry, &lines, &count) == 0)
        handle->lines_held += count;
    if (handle->lines_held > LINES_PER_HANDLE + (size_t)LINES_PER_UNIT_STEPPED_OVER * places->units->len)
        handle_end(handle);
}

DebugPlace elf_places_find(ElfPlaces *places, uint64_t address)
{
    CompilationUnit *unit = address_map_find(places->unit_code, address);
    if (!unit)
        return (DebugPlace){0};
    if (!unit->places && open_file(places))
        read_unit(places, &places->handle, unit);
    return unit->places ? unit_places_find(unit->places, address) : (DebugPlace){0};
}

typedef struct {
    const ElfPlaces *places;
    GPtrArray *units; /* CompilationUnit */
    gint taken;       /* atomic */
} UnitQueue;

static void read_queued_units(void *context, guint worker G_GNUC_UNUSED)
{
    UnitQueue *queue = context;
    Handle handle = {0};
    for (;;) {
        const guint next = (guint)g_atomic_int_add(&queue->taken, 1);
        if (next >= queue->units->len)
            break;
        read_unit(queue->places, &handle, queue->units->pdata[next]);
    }
    handle_end(&handle);
}

void elf_places_prepare(ElfPlaces *places, const GArray *addresses)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    for (guint i = 0; i < addresses->len; i++) {
        CompilationUnit *unit = address_map_find(places->unit_code, g_array_index(addresses, uint64_t, i));
        if (unit && !unit->places && !unit->wanted) {
            unit->wanted = true;
            g_ptr_array_add(units, unit);
        }
    }
    if (units->len == 0 || !open_file(places))
        return;
    UnitQueue queue = {.places = places, .units = units};
    parallel_run(parallel_width(units->len), read_queued_units, &queue);
    /* Most of the file is in memory, and little more of it will be needed. */
    if (units->len > places->units->len / 2)
        close_file(places);
}
