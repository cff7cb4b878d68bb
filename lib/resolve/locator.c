#include "lib/resolve/locator.h"

#include "lib/model/no_symbol.h"
#include "lib/source/path.h"

/* NO_ID where the routine is not yet in the catalog. */
typedef struct {
    Id *by_symbol;
    GArray *by_routine; /* Id, by the source map's id */
} RoutineIds;

static void routine_ids_destroy(void *pointer)
{
    RoutineIds *ids = pointer;
    if (!ids)
        return;
    g_free(ids->by_symbol);
    g_array_unref(ids->by_routine);
    g_free(ids);
}

Locator *locator_create(Modules *modules, Catalog *catalog)
{
    Locator *locator = g_new(Locator, 1);
    *locator = (Locator){.modules = modules,
                         .catalog = catalog,
                         .module_ids = g_ptr_array_new_with_free_func(routine_ids_destroy),
                         .file_ids = g_hash_table_new(NULL, NULL),
                         .frames = g_array_new(FALSE, FALSE, sizeof(SourceFrame))};
    return locator;
}

void locator_destroy(Locator *locator)
{
    if (!locator)
        return;
    g_ptr_array_unref(locator->module_ids);
    g_hash_table_unref(locator->file_ids);
    g_array_unref(locator->frames);
    g_free(locator);
}

static RoutineIds *routine_ids_of(Locator *locator, const Module *module)
{
    if (locator->module_ids->len <= module->position)
        g_ptr_array_set_size(locator->module_ids, (int)module->position + 1);
    RoutineIds *ids = locator->module_ids->pdata[module->position];
    if (!ids) {
        ids = g_new(RoutineIds, 1);
        *ids = (RoutineIds){.by_symbol = g_new0(Id, module->binary->symbols->count),
                            .by_routine = g_array_new(FALSE, TRUE, sizeof(Id))};
        locator->module_ids->pdata[module->position] = ids;
    }
    return ids;
}

static Id routine_id(Locator *locator, const Module *module, const Routine *routine)
{
    GArray *ids = routine_ids_of(locator, module)->by_routine;
    if (ids->len <= routine->id)
        g_array_set_size(ids, 2 * routine->id);
    Id *id = &g_array_index(ids, Id, routine->id);
    if (*id == NO_ID)
        *id = catalog_add_routine(locator->catalog, routine);
    return *id;
}

static Id file_id(Locator *locator, const char *file)
{
    if (!file)
        return NO_ID;
    Id id = GPOINTER_TO_UINT(g_hash_table_lookup(locator->file_ids, file));
    if (id == NO_ID) {
        id = catalog_add_text(locator->catalog, file);
        g_hash_table_insert(locator->file_ids, (char *)file, GUINT_TO_POINTER(id));
    }
    return id;
}

Id locator_routine(Locator *locator, const Module *module, const Symbol *symbol)
{
    if (!symbol)
        return catalog_add_no_symbol(locator->catalog, module->sole ? NULL : source_name(module->path));
    const uint32_t position = symbol_table_position(module->binary->symbols, symbol);
    Id *id = &routine_ids_of(locator, module)->by_symbol[position];
    if (*id == NO_ID) {
        g_mutex_lock(&locator->modules->lock);
        const Routine *routine = source_map_routine(module->sources, symbol);
        g_mutex_unlock(&locator->modules->lock);
        *id = routine_id(locator, module, routine);
    }
    return *id;
}

/* Fills the locator's frames, and gives the innermost. */
static const SourceFrame *find_frames(Locator *locator, const Module *module, uint64_t address)
{
    g_mutex_lock(&locator->modules->lock);
    source_map_frames(module->sources, address, locator->frames);
    locator->source_root = source_map_root(module->sources); /* the first call reads debug information */
    g_mutex_unlock(&locator->modules->lock);
    return &g_array_index(locator->frames, SourceFrame, 0);
}

CodePlace locator_line(Locator *locator, const Module *module, uint64_t address)
{
    const SourceFrame *innermost = find_frames(locator, module, address);
    return (CodePlace){.file = file_id(locator, innermost->file), .line = innermost->line};
}

/* Adds an item for each of the locator's frames, from the outermost in, and gives the last. */
static Id add_inlined_lines(Locator *locator, const Module *module, Id outermost_routine)
{
    Id item = NO_ID;
    for (guint depth = locator->frames->len; depth > 0; depth--) {
        const SourceFrame *frame = &g_array_index(locator->frames, SourceFrame, depth - 1);
        const Id routine = frame->inlined ? routine_id(locator, module, frame->inlined) : outermost_routine;
        const Id file = file_id(locator, frame->file);
        const ItemKey key = {.parent = item, .routine = routine, .file = file, .line = frame->line};
        item = catalog_add_item(locator->catalog, KIND_INLINED_LINE, key);
    }
    return item;
}

CodePlace locator_place(Locator *locator, const Module *module, const Symbol *symbol, uint64_t address)
{
    CodePlace place = {.routine = locator_routine(locator, module, symbol)};
    if (!symbol || symbol->stub)
        return place;
    const SourceFrame *innermost = find_frames(locator, module, address);
    place.file = file_id(locator, innermost->file);
    place.line = innermost->line;
    place.source_root = locator->source_root;
    if (!innermost->inlined)
        return place;
    place.inlined_line = add_inlined_lines(locator, module, place.routine);
    const Id inlined = routine_id(locator, module, innermost->inlined);
    /* A routine inlined into itself, or into one of its clones, is just that routine. */
    if (inlined != place.routine)
        place.inlined = inlined;
    return place;
}
