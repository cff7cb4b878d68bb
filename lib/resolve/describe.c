#include "lib/resolve/describe.h"

#include "lib/source/path.h"

#include <string.h>

/* Of several programs, the first by path, so that the order of reading does not decide. */
static const Module *main_module(const Modules *modules)
{
    const Module *best = NULL;
    for (guint i = 0; i < modules->list->len; i++) {
        const Module *module = modules->list->pdata[i];
        if (module->sole)
            return module;
        if (!module->binary || !module->binary->symbols->has_main)
            continue;
        if (!best || strcmp(module->path, best->path) < 0)
            best = module;
    }
    return best;
}

static void describe_program(const Module *program, Run *run)
{
    g_autofree char *path = g_canonicalize_filename(program->binary->path, NULL);
    if (!run->program)
        run->program = g_strdup(source_name(path));
    if (!run->build_id)
        run->build_id = g_strdup(program->binary->build_id);
    dictionary_set(run->facts, FACT_EXECUTABLE, path);
    const char *root = source_map_root(program->sources);
    if (root)
        dictionary_set(run->facts, FACT_SOURCE_ROOT, root);
}

static void note_unreadable(const Modules *modules, Run *run)
{
    g_autoptr(GTree) failures = dictionary_create();
    for (guint i = 0; i < modules->list->len; i++) {
        const Module *module = modules->list->pdata[i];
        const bool is_file = strchr(module->path, '/'); /* the kernel's vdso has only a name */
        if (module->failure && is_file)
            dictionary_set(failures, module->path, module->failure);
    }
    const int count = g_tree_nnodes(failures);
    if (count == 0)
        return;
    const char *first = g_tree_node_value(g_tree_node_first(failures));
    g_autofree char *others = count > 1 ? g_strdup_printf(" (and %d more)", count - 1) : g_strdup("");
    run_note(run, "unreadable executable",
             "%s%s. Its routines have no names; import again with --exe and the build that ran.", first,
             others);
}

static void note_changed(const Modules *modules, Run *run)
{
    if (!modules->changed)
        return;
    const char *name = source_name(modules->changed->path);
    run_note(run, "newer executable",
             "%s has changed since the run. If it was rebuilt, names and lines may be wrong.", name);
}

void describe_modules(const Modules *modules, Run *run)
{
    const Module *program = main_module(modules);
    if (program)
        describe_program(program, run);
    note_unreadable(modules, run);
    note_changed(modules, run);
}
