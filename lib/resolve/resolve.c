#include "lib/resolve/resolve.h"

#include "lib/binary/names.h"
#include "lib/resolve/describe.h"
#include "lib/resolve/gmon/gmon.h"
#include "lib/resolve/gmon/notes.h"
#include "lib/resolve/instructions.h"
#include "lib/util/same_file.h"

struct Executables {
    Modules *modules;
    GmonProgram gmon;
};

struct Resolver {
    CodeResolver for_readers; /* first, so that the two convert */
    Locator *locator;
    GmonResolver *gmon;
    GHashTable *symbol_ids; /* a linker symbol to its routine */
};

Executables *executables_create(const ResolveOptions *options)
{
    Executables *executables = g_new0(Executables, 1);
    executables->modules = modules_create(options);
    return executables;
}

void executables_destroy(Executables *executables)
{
    if (!executables)
        return;
    modules_destroy(executables->modules);
    g_free(executables);
}

void executables_open_ahead(Executables *executables)
{
    /* A failure is left for the resolver to meet. */
    if (executables->modules->options.executable)
        gmon_program_choose(&executables->gmon, executables->modules, NULL, NULL, NULL);
}

bool looks_executable(const Input *opening)
{
    return opens_like_binary(opening->data, opening->size);
}

void executables_describe_run(Executables *executables, Run *run, const Counter *counter, Catalog *catalog,
                              Summary *const summaries[KIND_COUNT])
{
    const Modules *modules = executables->modules;
    const GmonProgram *gmon = &executables->gmon;
    if (modules->list->len == 0)
        return;
    describe_modules(modules, run);
    if (summaries[KIND_ADDRESS])
        disassemble_hottest(modules, &gmon->finest_bins, catalog, summaries[KIND_ADDRESS]);
    if (gmon->module)
        add_gmon_notes(gmon, run, counter, catalog, summaries);
}

bool executables_check(const Executables *executables, const char *output, GError **error)
{
    const GPtrArray *modules = executables->modules->list;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (!module->binary)
            continue;
        if (!binary_check_unchanged(module->binary, error))
            return false;
        if (output && is_same_file(module->binary->path, output))
            return fail_output_is_input(output, error);
    }
    return true;
}

static Id routine_for_reader(CodeResolver *for_readers, const char *symbol)
{
    Resolver *resolver = (Resolver *)for_readers;
    Id id = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->symbol_ids, symbol));
    if (id == NO_ID) {
        const Locator *locator = resolver->locator;
        id = catalog_add_symbol(locator->catalog, symbol, locator->modules->options.keep_clones);
        g_hash_table_insert(resolver->symbol_ids, g_strdup(symbol), GUINT_TO_POINTER(id));
    }
    return id;
}

static CodePlace locate_for_reader(CodeResolver *for_readers, const CodeModule *wanted, uint64_t address)
{
    Locator *locator = ((Resolver *)for_readers)->locator;
    const Module *module = modules_find(locator->modules, wanted);
    const Symbol *symbol = module->binary ? symbol_table_at(module->binary->symbols, address) : NULL;
    return locator_place(locator, module, symbol, address);
}

static const char *variable_for_reader(CodeResolver *for_readers, const char *symbol)
{
    Catalog *catalog = ((Resolver *)for_readers)->locator->catalog;
    g_autofree char *stem = g_strndup(symbol, symbol_parts(symbol).length);
    g_autofree char *name = symbol_demangle(stem);
    return catalog_text(catalog, catalog_add_text(catalog, name ? name : stem));
}

Resolver *resolver_create(Executables *executables, Catalog *catalog)
{
    Locator *locator = locator_create(executables->modules, catalog);
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){.for_readers = {.routine = routine_for_reader,
                                           .locate = locate_for_reader,
                                           .variable = variable_for_reader,
                                           .keep_clones = executables->modules->options.keep_clones},
                           .locator = locator,
                           .gmon = gmon_resolver_create(&executables->gmon, locator),
                           .symbol_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return resolver;
}

void resolver_destroy(Resolver *resolver)
{
    if (!resolver)
        return;
    gmon_resolver_destroy(resolver->gmon);
    locator_destroy(resolver->locator);
    g_hash_table_unref(resolver->symbol_ids);
    g_free(resolver);
}

CodeResolver *resolver_for_readers(Resolver *resolver)
{
    return &resolver->for_readers;
}

bool resolver_resolve(Resolver *resolver, Reading *reading, Peer *peer, GError **error)
{
    g_autoptr(RawProfile) raw = g_steal_pointer(&peer->raw);
    return gmon_resolve(resolver->gmon, raw, reading, peer, error);
}
