#include "lib/binary/source_map.h"

#include "lib/binary/origins.h"
#include "lib/binary/source_root.h"
#include "lib/model/runtime.h"
#include "lib/source/path.h"

#include <string.h>

struct SourceMap {
    const SymbolTable *symbols;
    SourceMapOptions options;
    bool nvidia_fortran;
    DebugInfo *debug_info;
    Origins *origins;
    GPtrArray *routines;       /* owns each Routine */
    const Routine **by_symbol; /* NULL until asked for */
    GHashTable *inlined;       /* InlinedKey to Routine */
    GStringChunk *texts;
    bool root_sought;
    char *root;
};

/* Texts of the debug information, which are equal only if their pointers are. */
typedef struct {
    const char *name;
    const char *file;
} InlinedKey;

static guint inlined_key_hash(const void *pointer)
{
    const InlinedKey *key = pointer;
    return g_direct_hash(key->name) + 31 * g_direct_hash(key->file);
}

static gboolean inlined_key_equal(const void *left, const void *right)
{
    const InlinedKey *a = left;
    const InlinedKey *b = right;
    return a->name == b->name && a->file == b->file;
}

SourceMap *source_map_create(Binary *binary, SourceMapOptions options)
{
    static const char *const nvidia_runtime[] = {"pghpf_init", "f90_init", "fort_init", NULL};
    DebugInfo *debug_info = debug_info_create(binary, options.skip_inlines ? INLINES_OUTERMOST : INLINES_ALL);
    SourceMap *map = g_new(SourceMap, 1);
    *map = (SourceMap){.symbols = binary->symbols,
                       .options = options,
                       .nvidia_fortran = symbol_table_mentions(binary->symbols, nvidia_runtime),
                       .debug_info = debug_info,
                       .origins = origins_create(binary->symbols, debug_info, options.keep_clones),
                       .routines = g_ptr_array_new_with_free_func(g_free),
                       .by_symbol = g_new0(const Routine *, binary->symbols->count),
                       .inlined = g_hash_table_new_full(inlined_key_hash, inlined_key_equal, g_free, NULL),
                       .texts = g_string_chunk_new(4096)};
    return map;
}

void source_map_destroy(SourceMap *map)
{
    if (!map)
        return;
    g_hash_table_unref(map->inlined);
    g_ptr_array_unref(map->routines);
    g_string_chunk_free(map->texts);
    origins_destroy(map->origins);
    debug_info_destroy(map->debug_info);
    g_free(map->by_symbol);
    g_free(map->root);
    g_free(map);
}

const char *source_map_root(SourceMap *map)
{
    if (!map->root_sought)
        map->root = source_root_of(origins_main_source(map->origins));
    map->root_sought = true;
    return map->root;
}

/* What tells a local routine from its namesakes: FILE, then :HOST if it is contained, then #N if even that
 * does not. Without debug information, the name of its object stands for the file. */
static char *scope_of(SourceMap *map, Origin *origin)
{
    if (!origin->symbol->local || symbol_is_unique(origin->stem))
        return NULL;
    g_autoptr(GString) scope = g_string_new(NULL);
    if (origin->file) {
        g_autofree char *path = source_root_relative(source_map_root(map), origin->file);
        g_string_append(scope, path);
    } else if (origin->symbol->unit) {
        g_string_append(scope, source_name(origin->symbol->unit));
    }
    const Origin *host = origins_host(map->origins, origin);
    if (host)
        g_string_append_printf(scope, ":%s", host->stem);
    const unsigned twins = origins_earlier_twins(map->origins, origin);
    if (twins > 0)
        g_string_append_printf(scope, "#%u", twins + 1);
    return scope->len > 0 ? g_strdup(scope->str) : NULL;
}

/* NVIDIA's compilers write module_procedure_, and mark each module with an empty routine, module_. */
static char *demangle_nvidia(SourceMap *map, const char *symbol)
{
    enum { LARGEST_EMPTY_ROUTINE = 32 };
    if (!g_str_has_suffix(symbol, "_"))
        return NULL;
    g_autofree char *name = g_strndup(symbol, strlen(symbol) - 1);
    for (int module_length = (int)strlen(name) - 2; module_length > 0; module_length--) {
        if (name[module_length] != '_')
            continue;
        g_autofree char *marker_name = g_strndup(name, (size_t)module_length + 1);
        const Origin *marker = origins_first_namesake(map->origins, marker_name);
        if (marker && marker->symbol->end - marker->symbol->address <= LARGEST_EMPTY_ROUTINE)
            return g_strdup_printf("%.*s::%s", module_length, name, name + module_length + 1);
    }
    return NULL;
}

/* NULL if it is the symbol as it stands. */
static char *name_of(SourceMap *map, Origin *origin, const char *symbol)
{
    const Origin *host = origin_is_outlined(origin) ? origins_host(map->origins, origin) : NULL;
    if (host) {
        g_autofree char *host_name = symbol_demangle(host->stem);
        return g_strconcat(host_name ? host_name : host->stem, symbol, NULL);
    }
    char *name = map->nvidia_fortran ? demangle_nvidia(map, symbol) : NULL;
    return name ? name : symbol_demangle(symbol);
}

/* Copies the routine, its scope and its name. Its symbol and file must last as long as the map. */
static const Routine *add_routine(SourceMap *map, const Routine *routine)
{
    Routine *copy = g_memdup2(routine, sizeof *routine);
    g_ptr_array_add(map->routines, copy);
    copy->id = map->routines->len;
    copy->scope = routine->scope ? g_string_chunk_insert(map->texts, routine->scope) : NULL;
    copy->name = routine->name ? g_string_chunk_insert(map->texts, routine->name) : routine->symbol;
    return copy;
}

/* Several C++ symbols, such as a constructor's, can be spelled alike. A parallel body is named by its line.
 */
static bool needs_place(const SourceMap *map, const Symbol *symbol)
{
    return !map->options.names_only || symbol->local || g_str_has_prefix(symbol->name, "_Z") ||
           parallel_body_suffix(symbol->name);
}

static const Routine *describe_principal(SourceMap *map, Origin *principal)
{
    if (needs_place(map, principal->symbol))
        origins_place(map->origins, principal);
    const char *symbol = map->options.keep_clones ? principal->symbol->name : principal->stem;
    const bool nameless_stub = principal->symbol->stub && symbol[0] == '<';
    g_autofree char *scope = scope_of(map, principal);
    g_autofree char *name = name_of(map, principal, symbol);
    const Routine routine = {.symbol = symbol,
                             .scope = scope,
                             .name = name,
                             .file = principal->file,
                             .line = principal->line,
                             .flags = nameless_stub ? ROUTINE_PLACEHOLDER | ROUTINE_LIBRARY
                                                    : symbol_flags(symbol)};
    return add_routine(map, &routine);
}

const Routine *source_map_routine(SourceMap *map, const Symbol *symbol)
{
    const Routine **own = &map->by_symbol[symbol_table_position(map->symbols, symbol)];
    if (*own)
        return *own;
    Origin *principal = origins_principal(map->origins, origins_of(map->origins, symbol));
    const Routine **shared = &map->by_symbol[symbol_table_position(map->symbols, principal->symbol)];
    if (!*shared)
        *shared = describe_principal(map, principal);
    *own = *shared;
    return *own;
}

const Routine *source_map_routine_if_known(const SourceMap *map, const Symbol *symbol)
{
    return map->by_symbol[symbol_table_position(map->symbols, symbol)];
}

void source_map_prepare(SourceMap *map, const GPtrArray *symbols)
{
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *symbol = symbols->pdata[i];
        if (needs_place(map, symbol))
            g_array_append_val(addresses, symbol->address);
    }
    debug_info_prepare(map->debug_info, addresses);
}

/* The same routine as its copy out of line, if the program has one. */
static const Routine *describe_inlined(SourceMap *map, const InlinedKey *key)
{
    const char *stem =
        g_string_chunk_insert_len(map->texts, key->name, (gssize)symbol_parts(key->name).length);
    const bool unique = symbol_is_unique(stem);
    for (Origin *copy = origins_first_namesake(map->origins, stem); copy; copy = copy->next_namesake) {
        if (map->options.keep_clones && copy->parts.clone != CLONE_NONE)
            continue;
        if (unique || origins_place(map->origins, copy) == key->file)
            return source_map_routine(map, copy->symbol);
    }
    g_autofree char *scope =
        !unique && key->file ? source_root_relative(source_map_root(map), key->file) : NULL;
    g_autofree char *name = symbol_demangle(stem);
    return add_routine(map, &(Routine){.symbol = stem, .scope = scope, .name = name, .file = key->file});
}

/* `file` is that of a line in the routine or, for code of no line, of its declaration. */
static const Routine *inlined_routine(SourceMap *map, const char *name, const char *file)
{
    const InlinedKey key = {.name = name, .file = file};
    const Routine *routine = g_hash_table_lookup(map->inlined, &key);
    if (!routine) {
        routine = describe_inlined(map, &key);
        g_hash_table_insert(map->inlined, g_memdup2(&key, sizeof key), (void *)routine);
    }
    return routine;
}

void source_map_frames(SourceMap *map, uint64_t address, GArray *frames)
{
    const DebugPlace place = debug_info_place(map->debug_info, address);
    SourceFrame frame = {.file = place.file, .line = place.line};
    g_array_set_size(frames, 0);
    for (const InlinedCall *call = place.inlined; call; call = call->outer) {
        /* The lines of an inlined routine without a name count as its caller's. */
        if (!call->routine.name)
            continue;
        const char *file = frame.file ? frame.file : call->routine.file;
        frame.inlined = inlined_routine(map, call->routine.name, file);
        g_array_append_val(frames, frame);
        frame = (SourceFrame){.file = call->call_file, .line = call->call_line};
    }
    g_array_append_val(frames, frame);
}

uint64_t source_map_line_start(SourceMap *map, uint64_t address)
{
    return debug_info_place(map->debug_info, address).line_start;
}
