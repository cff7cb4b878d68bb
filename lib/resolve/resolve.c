/* The executables that an import shares, and each worker's view of them. */
#include "lib/binary/names.h"
#include "lib/model/no_symbol.h"
#include "lib/resolve/resolve_private.h"
#include "lib/util/bytes.h"

static void module_destroy(void *pointer)
{
    Module *module = pointer;
    source_map_destroy(module->sources);
    binary_destroy(module->binary);
    g_free(module->path);
    g_free(module->build_id);
    g_free(module->trouble);
    g_free(module);
}

Executables *executables_create(const ResolveOptions *options)
{
    Executables *executables = g_new0(Executables, 1);
    executables->options = *options;
    executables->modules = g_ptr_array_new_with_free_func(module_destroy);
    g_mutex_init(&executables->lock);
    return executables;
}

void executables_destroy(Executables *executables)
{
    if (!executables)
        return;
    g_ptr_array_unref(executables->modules);
    g_mutex_clear(&executables->lock);
    g_free(executables);
}

bool looks_executable(const Input *opening)
{
    enum { PE_OFFSET_AT = 0x3c };
    if (opening->size < PE_OFFSET_AT + 4)
        return false;
    const uint64_t magic = bytes_to_integer(opening->data, 4, true);
    const uint64_t pe = bytes_to_integer(opening->data + PE_OFFSET_AT, 4, false);
    if (magic >> 16 == 0x4d5a)
        return pe + 4 <= opening->size && memcmp(opening->data + pe, "PE\0", 4) == 0;
    return magic == 0x7f454c46 || magic == 0xcffaedfe || magic == 0xcefaedfe || magic == 0xfeedface ||
           magic == 0xfeedfacf;
}

static Module *add_module(Executables *executables, const char *path, Binary *binary)
{
    Module *module = g_new(Module, 1);
    *module = (Module){.path = g_strdup(path),
                       .binary = binary,
                       .sources = binary ? source_map_create(binary, executables->options.keep_clones,
                                                             executables->options.depth == RESOLVE_NAMES)
                                         : NULL,
                       .index = executables->modules->len};
    g_ptr_array_add(executables->modules, module);
    return module;
}

Module *executables_adopt(Executables *executables, Binary *binary)
{
    Module *module = add_module(executables, binary_info(binary)->path, binary);
    module->gmon = true;
    return module;
}

static Binary *open_module(const char *path, const char *build_id, GError **error)
{
    g_autoptr(Binary) binary = binary_open(path, error);
    if (!binary)
        return NULL;
    if (build_id && g_strcmp0(build_id, binary_info(binary)->build_id) != 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: it has been rebuilt since the run", path);
        return NULL;
    }
    binary_load_symbols(binary);
    return g_steal_pointer(&binary);
}

/* --exe stands in for the module with its build id or, for want of one, its name. */
static Binary *open_substitute(const ResolveOptions *options, const CodeModule *wanted)
{
    if (!options->executable)
        return NULL;
    g_autofree char *given = g_path_get_basename(options->executable),
                    *name = g_path_get_basename(wanted->path);
    const bool same_name = strcmp(given, name) == 0;
    if (!same_name && !wanted->build_id)
        return NULL;
    return open_module(options->executable, same_name && options->allow_mismatch ? NULL : wanted->build_id,
                       NULL);
}

static const Module *module_for(Executables *executables, const CodeModule *wanted)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&executables->lock);
    for (guint i = 0; i < executables->modules->len; i++) {
        const Module *module = executables->modules->pdata[i];
        if (strcmp(module->path, wanted->path) == 0 && g_strcmp0(module->build_id, wanted->build_id) == 0)
            return module;
    }
    g_autoptr(GError) error = NULL;
    Binary *binary = open_substitute(&executables->options, wanted);
    if (!binary) {
        binary =
            open_module(wanted->path, executables->options.allow_mismatch ? NULL : wanted->build_id, &error);
    }
    Module *module = add_module(executables, wanted->path, binary);
    module->build_id = g_strdup(wanted->build_id);
    module->trouble = error ? g_strdup(error->message) : NULL;
    return module;
}

static Id own_routine(Resolver *resolver, const Module *module, const Routine *routine)
{
    if (!routine)
        return NO_ID;
    while (resolver->routine_ids->len <= module->index)
        g_ptr_array_add(resolver->routine_ids, g_array_new(FALSE, TRUE, sizeof(Id)));
    GArray *ids = resolver->routine_ids->pdata[module->index];
    if (ids->len <= routine->id)
        g_array_set_size(ids, routine->id + 1);
    Id *id = &g_array_index(ids, Id, routine->id);
    if (!*id)
        *id = catalog_add_routine(resolver->catalog, routine);
    return *id;
}

static Id own_file(Resolver *resolver, const char *file)
{
    Id id = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->file_ids, file));
    if (file && !id) {
        id = catalog_add_text(resolver->catalog, file);
        g_hash_table_insert(resolver->file_ids, (char *)file, GUINT_TO_POINTER(id));
    }
    return id;
}

static Id placeholder(Resolver *resolver, const Module *module)
{
    g_autofree char *file = module->gmon ? NULL : g_path_get_basename(module->path);
    return catalog_add_no_symbol(resolver->catalog, file);
}

Id resolver_routine(Resolver *resolver, const Module *module, const Symbol *symbol)
{
    if (!symbol)
        return placeholder(resolver, module);
    g_mutex_lock(&resolver->executables->lock);
    const Routine *routine = source_map_routine(module->sources, symbol);
    g_mutex_unlock(&resolver->executables->lock);
    return own_routine(resolver, module, routine);
}

static SourcePlace shared_place(Resolver *resolver, const Module *module, uint64_t address)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&resolver->executables->lock);
    return source_map_place(module->sources, address);
}

CodePlace resolver_line(Resolver *resolver, const Module *module, uint64_t address)
{
    const SourcePlace source = shared_place(resolver, module, address);
    return (CodePlace){.file = own_file(resolver, source.file), .line = source.line};
}

CodePlace resolver_place(Resolver *resolver, const Module *module, const Symbol *symbol, uint64_t address)
{
    const Id routine = resolver_routine(resolver, module, symbol);
    if (!symbol || symbol->stub)
        return (CodePlace){.routine = routine};
    const SourcePlace source = shared_place(resolver, module, address);
    const Id inlined = own_routine(resolver, module, source.inlined);
    /* A routine inlined into itself, or into one of its clones, is just that routine. */
    return (CodePlace){routine, inlined == routine ? NO_ID : inlined, own_file(resolver, source.file),
                       source.line};
}

static Id routine_for_reader(CodeResolver *base, const char *symbol)
{
    Resolver *resolver = (Resolver *)base;
    Id id = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->symbol_ids, symbol));
    if (!id) {
        id = catalog_add_symbol(resolver->catalog, symbol, resolver->executables->options.keep_clones);
        g_hash_table_insert(resolver->symbol_ids, g_strdup(symbol), GUINT_TO_POINTER(id));
    }
    return id;
}

static CodePlace locate_for_reader(CodeResolver *base, const CodeModule *wanted, uint64_t address)
{
    Resolver *resolver = (Resolver *)base;
    const Module *module = module_for(resolver->executables, wanted);
    return resolver_place(resolver, module, module->binary ? binary_symbol_at(module->binary, address) : NULL,
                          address);
}

static const char *variable_for_reader(CodeResolver *base, const char *symbol)
{
    const Resolver *resolver = (Resolver *)base;
    g_autofree char *stem = g_strndup(symbol, symbol_parts(symbol).length), *name = symbol_demangle(stem);
    return catalog_text(resolver->catalog, catalog_add_text(resolver->catalog, name ? name : stem));
}

Resolver *resolver_create(Executables *executables, Catalog *catalog)
{
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){.base = {routine_for_reader, locate_for_reader, variable_for_reader},
                           .executables = executables,
                           .catalog = catalog,
                           .routine_ids = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           .file_ids = g_hash_table_new(NULL, NULL),
                           .symbol_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return resolver;
}

void resolver_destroy(Resolver *resolver)
{
    if (!resolver)
        return;
    gmon_cache_destroy(resolver->gmon);
    g_ptr_array_unref(resolver->routine_ids);
    g_hash_table_unref(resolver->file_ids);
    g_hash_table_unref(resolver->symbol_ids);
    g_free(resolver);
}

CodeResolver *resolver_for_readers(Resolver *resolver)
{
    return &resolver->base;
}
