/* Terms: symbols with the same name once suffixes are gone are namesakes. Among the namesakes that come from
 * one source routine, the principal is the one that best shows where the routine starts. */
#include "lib/binary/source_map.h"

#include "lib/binary/names.h"

#include <string.h>

/* What has been worked out about one symbol. */
typedef struct KnownRoutine {
    const Symbol *symbol;
    SymbolParts parts;
    const char *stem; /* the name without suffixes */
    const char *file; /* of its first instruction, once `placed` */
    uint32_t line;
    bool placed;
    struct KnownRoutine *next_namesake; /* by rising address */
    struct KnownRoutine *principal;
    const Routine *routine;
} KnownRoutine;

struct SourceMap {
    Binary *binary;
    const Symbol *symbols;
    uint32_t count;
    bool keep_clones;
    bool names_only;
    bool nvidia_fortran;
    KnownRoutine *entries;
    GHashTable *namesakes; /* stem to its first Entry; NULL until needed */
    GHashTable *hosts;   /* file to the GPtrArray of Entry that could contain procedures; NULL until needed */
    GHashTable *inlines; /* "name\nfile" to Routine */
    GPtrArray *routines;
    GStringChunk *texts;
    bool root_sought;
    char *root;
};

SourceMap *source_map_create(Binary *binary, bool keep_clones, bool names_only)
{
    static const char *const nvidia_runtime[] = {"pghpf_init", "f90_init", "fort_init", NULL};
    const BinaryInfo *info = binary_info(binary);
    SourceMap *map = g_new(SourceMap, 1);
    *map = (SourceMap){.binary = binary,
                       .symbols = info->symbols,
                       .count = info->symbol_count,
                       .keep_clones = keep_clones,
                       .names_only = names_only,
                       .nvidia_fortran = binary_mentions(binary, nvidia_runtime),
                       .entries = g_new0(KnownRoutine, info->symbol_count + 1),
                       .inlines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .routines = g_ptr_array_new_with_free_func(g_free),
                       .texts = g_string_chunk_new(4096)};
    return map;
}

void source_map_destroy(SourceMap *map)
{
    if (!map)
        return;
    g_clear_pointer(&map->namesakes, g_hash_table_unref);
    g_clear_pointer(&map->hosts, g_hash_table_unref);
    g_hash_table_unref(map->inlines);
    g_ptr_array_unref(map->routines);
    g_string_chunk_free(map->texts);
    g_free(map->entries);
    g_free(map->root);
    g_free(map);
}

static const char *keep(SourceMap *map, char *owned)
{
    g_autofree char *text = owned;
    return text ? g_string_chunk_insert(map->texts, text) : NULL;
}

static KnownRoutine *entry_at(SourceMap *map, size_t index)
{
    KnownRoutine *entry = &map->entries[index];
    if (!entry->symbol) {
        const char *name = map->symbols[index].name;
        entry->symbol = &map->symbols[index];
        entry->parts = symbol_parts(name);
        entry->stem = name[entry->parts.length] ? keep(map, g_strndup(name, entry->parts.length)) : name;
    }
    return entry;
}

static KnownRoutine *placed(SourceMap *map, KnownRoutine *entry)
{
    if (!entry->placed && !entry->symbol->stub) {
        const DebugPlace place = binary_place(map->binary, entry->symbol->address);
        entry->file = place.outer_file;
        entry->line = place.outer_line;
    }
    entry->placed = true;
    return entry;
}

static KnownRoutine *first_namesake(SourceMap *map, const char *stem)
{
    if (!map->namesakes) {
        map->namesakes = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = map->count; i-- > 0;) {
            KnownRoutine *entry = entry_at(map, i);
            entry->next_namesake = g_hash_table_lookup(map->namesakes, entry->stem);
            g_hash_table_insert(map->namesakes, (char *)entry->stem, entry);
        }
    }
    return g_hash_table_lookup(map->namesakes, stem);
}

static const char *main_source(SourceMap *map)
{
    for (uint32_t i = 0; i < map->count; i++) {
        if (strcmp(map->symbols[i].name, "main") == 0 && placed(map, entry_at(map, i))->file)
            return map->entries[i].file;
    }
    for (uint32_t i = 0; i < map->count; i++) {
        if (placed(map, entry_at(map, i))->file && !g_str_has_prefix(map->entries[i].file, "/usr/"))
            return map->entries[i].file;
    }
    return NULL;
}

static char *enclosing_checkout(const char *start)
{
    g_autofree char *folder = g_strdup(start);
    for (char *end = folder + strlen(folder); end && end > folder; end = strrchr(folder, '/')) {
        *end = '\0';
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

const char *source_map_root(SourceMap *map)
{
    if (map->root_sought)
        return map->root;
    map->root_sought = true;
    const char *file = main_source(map);
    if (!file || !g_path_is_absolute(file))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    map->root = enclosing_checkout(folder);
    if (!map->root)
        map->root = g_steal_pointer(&folder);
    return map->root;
}

/* Sources beside the root move with it; the system's headers do not. */
static char *path_from_root(SourceMap *map, const char *file)
{
    const char *root = source_map_root(map);
    if (!root || !g_path_is_absolute(file))
        return g_strdup(file);
    g_autofree char *folder = g_strconcat(root, root[1] ? "/" : "", NULL);
    if (g_str_has_prefix(file, folder))
        return g_strdup(file + strlen(folder));
    size_t shared = 0;
    for (size_t i = 0; folder[i] == file[i]; i++) {
        if (file[i] == '/')
            shared = i + 1;
    }
    if (shared <= 1 || strncmp(file, "/usr/", shared) == 0 || strncmp(file, "/opt/", shared) == 0)
        return g_strdup(file);
    GString *path = g_string_new(NULL);
    for (const char *at = folder + shared; (at = strchr(at, '/')); at++)
        g_string_append(path, "../");
    return g_string_free(g_string_append(path, file + shared), FALSE);
}

/* Could the clone have been made from the routine that the other symbol belongs to? */
static bool same_source(SourceMap *map, KnownRoutine *clone, KnownRoutine *other)
{
    if (clone->parts.nested != other->parts.nested)
        return false;
    if (symbol_is_unique(clone->stem))
        return true;
    if (clone->symbol->unit && other->symbol->unit)
        return clone->symbol->unit == other->symbol->unit;
    return !placed(map, clone)->file || !placed(map, other)->file || clone->file == other->file;
}

/* Lower is better. A static routine of the clone's own object hides a global one. */
static unsigned distance(const KnownRoutine *clone, const KnownRoutine *other)
{
    return 2 * other->parts.clone +
           (other->symbol->unit != clone->symbol->unit && !symbol_is_unique(clone->stem));
}

static KnownRoutine *principal_of(SourceMap *map, KnownRoutine *entry)
{
    if (map->keep_clones || entry->parts.clone == CLONE_NONE)
        return entry;
    if (entry->principal)
        return entry->principal;
    KnownRoutine *best = NULL;
    for (KnownRoutine *other = first_namesake(map, entry->stem); other; other = other->next_namesake) {
        if ((!best || distance(entry, other) < distance(entry, best)) && same_source(map, entry, other))
            best = other;
    }
    return entry->principal = best ? best : entry;
}

/* An OpenMP body, task or reduction that clang has not named after its parent. */
static bool is_outlined(const KnownRoutine *entry)
{
    return g_str_has_prefix(entry->stem, ".omp_") || g_str_has_prefix(entry->stem, ".omp.");
}

static bool is_contained(const KnownRoutine *entry)
{
    return is_outlined(entry) || (entry->parts.nested >= 0 && !g_str_has_prefix(entry->stem, "_"));
}

static void index_hosts(SourceMap *map)
{
    map->hosts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < map->count; i++) {
        KnownRoutine *entry = entry_at(map, i);
        if (is_contained(entry) || entry->parts.clone > CLONE_PART || strstr(entry->stem, "._omp_") ||
            !placed(map, entry)->file)
            continue;
        GPtrArray *hosts = g_hash_table_lookup(map->hosts, entry->file);
        if (!hosts)
            g_hash_table_insert(map->hosts, (char *)entry->file, hosts = g_ptr_array_new());
        g_ptr_array_add(hosts, entry);
    }
}

/* libbfd does not tell which routine contains another, so it is taken to be the last that starts above it. */
static const KnownRoutine *host_of(SourceMap *map, KnownRoutine *entry)
{
    if (!is_contained(entry) || !placed(map, entry)->file)
        return NULL;
    if (!map->hosts)
        index_hosts(map);
    const GPtrArray *hosts = g_hash_table_lookup(map->hosts, entry->file);
    const KnownRoutine *best = NULL;
    for (guint i = 0; hosts && i < hosts->len; i++) {
        const KnownRoutine *host = hosts->pdata[i];
        if (host->line <= entry->line && (!best || host->line > best->line))
            best = host;
    }
    return best;
}

/* How many earlier namesakes are other routines, although file and host do not tell them from this one. */
static unsigned earlier_twins(SourceMap *map, KnownRoutine *entry)
{
    if (entry->file && !is_contained(entry))
        return 0;
    unsigned twins = 0;
    for (KnownRoutine *other = first_namesake(map, entry->stem); other != entry;
         other = other->next_namesake) {
        if (!other->symbol->local || principal_of(map, other) != other ||
            placed(map, other)->file != entry->file)
            continue;
        if (entry->file) {
            twins += other->line != entry->line && host_of(map, other) == host_of(map, entry);
        } else {
            twins += g_strcmp0(other->symbol->unit, entry->symbol->unit) == 0;
        }
    }
    return twins;
}

static char *scope_of(SourceMap *map, KnownRoutine *entry)
{
    if (!entry->symbol->local || symbol_is_unique(entry->stem))
        return NULL;
    g_autofree char *file = entry->file ? path_from_root(map, entry->file) : NULL;
    g_autofree char *unit = entry->symbol->unit ? g_path_get_basename(entry->symbol->unit) : NULL;
    GString *scope = g_string_new(file ? file : unit);
    const KnownRoutine *host = host_of(map, entry);
    if (host)
        g_string_append_printf(scope, ":%s", host->stem);
    const unsigned twins = earlier_twins(map, entry);
    if (twins)
        g_string_append_printf(scope, "#%u", twins + 1);
    return g_string_free(scope, scope->len == 0);
}

/* NVIDIA's compilers write module_procedure_, and mark each module with an empty routine, module_. */
static char *demangle_nvidia(SourceMap *map, const char *symbol)
{
    enum { LARGEST_EMPTY_ROUTINE = 32 };
    const int length = (int)strlen(symbol);
    for (int split = length - 3; split > 0 && symbol[length - 1] == '_'; split--) {
        if (symbol[split] != '_')
            continue;
        g_autofree char *module = g_strndup(symbol, (size_t)split + 1);
        const KnownRoutine *marker = first_namesake(map, module);
        if (marker && marker->symbol->end - marker->symbol->address <= LARGEST_EMPTY_ROUTINE)
            return g_strdup_printf("%.*s::%.*s", split, symbol, length - split - 2, symbol + split + 1);
    }
    return NULL;
}

static char *name_of(SourceMap *map, KnownRoutine *entry, const char *symbol)
{
    const KnownRoutine *parent = is_outlined(entry) ? host_of(map, entry) : NULL;
    if (parent) {
        g_autofree char *name = symbol_demangle(parent->stem);
        return g_strconcat(name ? name : parent->stem, symbol, NULL);
    }
    char *name = map->nvidia_fortran ? demangle_nvidia(map, symbol) : NULL;
    return name ? name : symbol_demangle(symbol);
}

static const Routine *add_routine(SourceMap *map, Routine routine)
{
    routine.id = map->routines->len + 1;
    routine.name = routine.name ? routine.name : routine.symbol;
    g_ptr_array_add(map->routines, g_memdup2(&routine, sizeof routine));
    return map->routines->pdata[routine.id - 1];
}

static const Routine *routine_of(SourceMap *map, KnownRoutine *entry)
{
    if (entry->routine)
        return entry->routine;
    KnownRoutine *principal = principal_of(map, entry);
    if (!map->names_only || principal->symbol->local || g_str_has_prefix(principal->stem, "_Z"))
        placed(map, principal);
    if (!principal->routine) {
        const char *symbol = map->keep_clones ? principal->symbol->name : principal->stem;
        const bool nameless = principal->symbol->stub && *symbol == '<';
        principal->routine = add_routine(
            map, (Routine){.symbol = symbol,
                           .scope = keep(map, scope_of(map, principal)),
                           .name = keep(map, name_of(map, principal, symbol)),
                           .file = principal->file,
                           .line = principal->line,
                           .flags = nameless ? ROUTINE_PLACEHOLDER | ROUTINE_LIBRARY : symbol_flags(symbol)});
    }
    return entry->routine = principal->routine;
}

const Routine *source_map_routine(SourceMap *map, const Symbol *symbol)
{
    return routine_of(map, entry_at(map, (size_t)(symbol - map->symbols)));
}

const Routine *source_map_routine_if_known(const SourceMap *map, const Symbol *symbol)
{
    return map->entries[symbol - map->symbols].routine;
}

/* The same routine as its copy out of line, if the program has one. */
static const Routine *describe_inlined(SourceMap *map, const char *name, const char *file)
{
    const char *stem = keep(map, g_strndup(name, symbol_parts(name).length));
    const bool unique = symbol_is_unique(stem);
    for (KnownRoutine *entry = first_namesake(map, stem); entry; entry = entry->next_namesake) {
        if ((unique || placed(map, entry)->file == file) &&
            (!map->keep_clones || entry->parts.clone == CLONE_NONE))
            return routine_of(map, entry);
    }
    return add_routine(map, (Routine){.symbol = stem,
                                      .scope = unique || !file ? NULL : keep(map, path_from_root(map, file)),
                                      .name = keep(map, symbol_demangle(stem)),
                                      .file = file});
}

static const Routine *inlined_routine(SourceMap *map, const DebugPlace *place)
{
    g_autofree char *key = g_strconcat(place->inlined, "\n", place->file, NULL);
    const Routine *routine = g_hash_table_lookup(map->inlines, key);
    if (!routine) {
        routine = describe_inlined(map, place->inlined, place->file);
        g_hash_table_insert(map->inlines, g_steal_pointer(&key), (void *)routine);
    }
    return routine;
}

SourcePlace source_map_place(SourceMap *map, uint64_t address)
{
    const DebugPlace found = binary_place(map->binary, address);
    return (SourcePlace){found.inlined ? inlined_routine(map, &found) : NULL, found.file, found.line};
}
