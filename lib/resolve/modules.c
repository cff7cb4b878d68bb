#include "lib/resolve/modules.h"

#include "lib/source/path.h"

#include <math.h>
#include <string.h>

/* Takes the binary, which is NULL for a module that cannot be used. */
static Module *add_module(Modules *modules, const char *path, Binary *binary)
{
    Module *module = g_new(Module, 1);
    *module = (Module){.path = g_strdup(path), .position = modules->list->len, .binary = binary};
    if (binary) {
        const SourceMapOptions options = {.keep_clones = modules->options.keep_clones,
                                          .skip_inlines = modules->options.depth != RESOLVE_ALL,
                                          .names_only = modules->options.depth == RESOLVE_NAMES};
        module->sources = source_map_create(binary, options);
        module->disassembler = disassembler_create(binary);
    }
    g_ptr_array_add(modules->list, module);
    return module;
}

static void module_destroy(void *pointer)
{
    Module *module = pointer;
    disassembler_destroy(module->disassembler);
    source_map_destroy(module->sources);
    binary_destroy(module->binary);
    g_free(module->path);
    g_free(module->build_id);
    g_free(module->failure);
    g_free(module);
}

Modules *modules_create(const ResolveOptions *options)
{
    Modules *modules = g_new(Modules, 1);
    *modules = (Modules){.options = *options, .list = g_ptr_array_new_with_free_func(module_destroy)};
    g_mutex_init(&modules->lock);
    return modules;
}

void modules_destroy(Modules *modules)
{
    if (!modules)
        return;
    g_ptr_array_unref(modules->list);
    g_mutex_clear(&modules->lock);
    g_free(modules);
}

const Module *modules_add_sole(Modules *modules, Binary *binary)
{
    Module *module = add_module(modules, binary->path, binary);
    module->sole = true;
    return module;
}

/* With a NULL build id, any build will do. */
static Binary *open_build(const char *path, const char *build_id, GError **error)
{
    g_autoptr(Binary) binary = binary_open(path, error);
    if (!binary)
        return NULL;
    if (build_id && g_strcmp0(build_id, binary->build_id) != 0) {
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
    const bool same_name = strcmp(source_name(options->executable), source_name(wanted->path)) == 0;
    if (!same_name && !wanted->build_id)
        return NULL;
    const bool any_build = same_name && options->allow_mismatch;
    return open_build(options->executable, any_build ? NULL : wanted->build_id, NULL);
}

static const Module *open_module(Modules *modules, const CodeModule *wanted)
{
    const ResolveOptions *options = &modules->options;
    g_autoptr(GError) error = NULL;
    Binary *binary = open_substitute(options, wanted);
    if (!binary)
        binary = open_build(wanted->path, options->allow_mismatch ? NULL : wanted->build_id, &error);
    Module *module = add_module(modules, wanted->path, binary);
    module->build_id = g_strdup(wanted->build_id);
    module->failure = error ? g_strdup(error->message) : NULL;
    return module;
}

static const Module *find_or_open(Modules *modules, const CodeModule *wanted)
{
    for (guint i = 0; i < modules->list->len; i++) {
        const Module *module = modules->list->pdata[i];
        if (strcmp(module->path, wanted->path) == 0 && g_strcmp0(module->build_id, wanted->build_id) == 0)
            return module;
    }
    return open_module(modules, wanted);
}

/* An archive may have dropped the fraction of a second. */
static bool has_other_date(const Module *module, const CodeModule *wanted)
{
    const double rounding = 0.001;
    if (wanted->build_id || wanted->modified == 0 || !module->binary)
        return false;
    const double now = module->binary->modified;
    return now > wanted->modified + rounding || now < floor(wanted->modified);
}

const Module *modules_find(Modules *modules, const CodeModule *wanted)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&modules->lock);
    const Module *module = find_or_open(modules, wanted);
    /* The first by name, so that the order of reading does not matter. */
    if (has_other_date(module, wanted) &&
        (!modules->changed || strcmp(module->path, modules->changed->path) < 0))
        modules->changed = module;
    return module;
}
