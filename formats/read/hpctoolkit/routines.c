#include "formats/read/hpctoolkit/routines.h"

#include "formats/symbol_places.h"
#include "lib/model/no_symbol.h"
#include "lib/model/runtime.h"
#include "lib/util/file_name.h"

#include <inttypes.h>
#include <string.h>

#define COPIED_SOURCES "src/"

struct HpcRoutines {
    Reading *reading;
    SymbolPlaces *places;
    GHashTable *sources; /* a path in meta.db, by its address, to the id of its text */
};

/* Code without debug information has line 0 of a file such as "[libc.so.6]". */
static bool has_source(const HpcContext *context)
{
    return context->file && context->line > 0;
}

static const char *place_of(const HpcContext *function)
{
    return has_source(function) ? function->file : function->module;
}

/* hpcstruct ends the name of a function without source in " [MODULE]". Gives that ending, or "". */
static const char *module_mark(const HpcContext *function)
{
    const char *mark = g_strrstr(function->name, " [");
    if (!mark || !function->module)
        return "";
    g_autofree char *expected = g_strconcat(" [", source_name(function->module), "]", NULL);
    return g_str_equal(mark, expected) ? mark : "";
}

/* Demangled, with clones folded, and without any scope or place. */
static const Routine *routine_by_symbol(Reading *reading, const HpcContext *function)
{
    g_autofree char *symbol =
        g_strndup(function->name, strlen(function->name) - strlen(module_mark(function)));
    return catalog_routine(reading->catalog, reading->resolver->routine(reading->resolver, symbol));
}

static bool has_name(const HpcContext *context)
{
    return context->name && *context->name;
}

HpcRoutines *hpc_routines_create(const HpcMeta *meta, Reading *reading)
{
    HpcRoutines *routines = g_new(HpcRoutines, 1);
    *routines = (HpcRoutines){
        .reading = reading, .places = symbol_places_create(), .sources = g_hash_table_new(NULL, NULL)};
    bool has_any_name = false;
    for (TreeNode node = 1; node < meta->contexts->len; node++) {
        const HpcContext *context = hpc_context(meta, node);
        if (!has_name(context))
            continue;
        symbol_places_add(routines->places, routine_by_symbol(reading, context)->symbol, place_of(context));
        has_any_name |= context->name[0] != '<';
    }
    if (!has_any_name) {
        run_note(reading->run, NOTE_DEBUG_INFORMATION,
                 "the database names no routine, only addresses; run hpcstruct on the measurements, and then "
                 "hpcprof again");
    }
    return routines;
}

void hpc_routines_destroy(HpcRoutines *routines)
{
    if (!routines)
        return;
    symbol_places_destroy(routines->places);
    g_hash_table_unref(routines->sources);
    g_free(routines);
}

/* hpcprof copies the sources that it finds into the database, and names the copies. */
static char *path_of_source(const Input *folder, const char *named)
{
    if (!g_str_has_prefix(named, COPIED_SOURCES) || !input_folder_has(folder, named))
        return g_strdup(named);
    g_autofree char *copy = g_build_filename(folder->path, named, NULL);
    return g_canonicalize_filename(copy, NULL);
}

Id hpc_source_of(HpcRoutines *routines, const HpcContext *context)
{
    if (!has_source(context))
        return NO_ID;
    Id text = GPOINTER_TO_UINT(g_hash_table_lookup(routines->sources, context->file));
    if (text == NO_ID) {
        g_autofree char *path = path_of_source(routines->reading->input, context->file);
        text = catalog_add_text(routines->reading->catalog, path);
        g_hash_table_insert(routines->sources, (gpointer)context->file, GUINT_TO_POINTER(text));
    }
    return text;
}

static Id add_function(HpcRoutines *routines, const HpcContext *function)
{
    Catalog *catalog = routines->reading->catalog;
    Routine routine = *routine_by_symbol(routines->reading, function);
    const char *scope = symbol_places_scope(routines->places, routine.symbol, place_of(function));
    if (scope)
        routine.scope = scope;
    routine.file = catalog_text(catalog, hpc_source_of(routines, function));
    routine.line = routine.file ? function->line : 0;
    /* Such as <gpu kernel>. */
    if (function->name[0] == '<' && g_str_has_suffix(function->name, ">"))
        routine.flags |= ROUTINE_PLACEHOLDER;

    Routine *added = catalog_routine(catalog, catalog_add_routine(catalog, &routine));
    const char *mark = module_mark(function);
    if (!g_str_has_suffix(added->name, mark)) {
        g_autofree char *name = g_strconcat(added->name, mark, NULL);
        added->name = catalog_keep(catalog, name);
    }
    return added->id;
}

static Id add_address(Catalog *catalog, const HpcContext *frame)
{
    g_autofree char *symbol = g_strdup_printf("%s+0x%" PRIx64, source_name(frame->module), frame->offset);
    return catalog_add_routine(catalog, &(Routine){.symbol = symbol});
}

Id hpc_routine_of_frame(HpcRoutines *routines, const HpcContext *frame)
{
    Catalog *catalog = routines->reading->catalog;
    if (!has_name(frame) && !frame->module)
        return catalog_add_no_symbol(catalog, frame->file ? source_name(frame->file) : NULL);
    const Id routine = has_name(frame) ? add_function(routines, frame) : add_address(catalog, frame);
    if (frame->module) {
        /* hpcrun saves the kernel's shared object as HASH.vdso. */
        const char *object = g_str_has_suffix(frame->module, ".vdso") ? "[vdso]" : frame->module;
        routine_note_object(catalog_routine(catalog, routine), object);
    }
    return routine;
}
