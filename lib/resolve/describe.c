/* What the executables add to a run once all of its peers are in. */
#include "lib/resolve/resolve_private.h"
#include "lib/util/limits.h"

#include <string.h>

typedef struct {
    Figure time;
    const Item *item;
} HotAddress;

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(((const HotAddress *)a)->item->key.number, ((const HotAddress *)b)->item->key.number);
}

static int compare_hot(const void *left, const void *right)
{
    const HotAddress *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : compare_addresses(a, b);
}

/* The hottest, in order. Most addresses are far too cold, and are turned away by one comparison. */
static GArray *hottest_addresses(const Catalog *catalog, const Summary *summary)
{
    GArray *hot = g_array_new(FALSE, FALSE, sizeof(HotAddress));
    Figure least = 0;
    const Id last = summary_last_item(summary);
    for (Id id = 1; id <= last; id++) {
        const Tally *tally = summary_tally(summary, id);
        if (tally && tally->sums[SLOT_SELF] >= least) {
            g_array_append_vals(
                hot, &(HotAddress){tally->sums[SLOT_SELF], catalog_item(catalog, KIND_ADDRESS, id)}, 1);
        }
        if (id == last || hot->len == 4 * LIMIT_DISASSEMBLED) {
            g_array_sort(hot, compare_hot);
            g_array_set_size(hot, MIN(hot->len, LIMIT_DISASSEMBLED));
            least = hot->len ? g_array_index(hot, HotAddress, hot->len - 1).time : 0;
        }
    }
    return hot;
}

/* An address without a label is in the program of a gmon file. */
static const Module *module_labelled(const Executables *executables, const char *label)
{
    for (guint i = 0; label && i < executables->modules->len; i++) {
        const Module *module = executables->modules->pdata[i];
        g_autofree char *name = g_path_get_basename(module->path);
        if (strcmp(module->path, label) == 0 || strcmp(name, label) == 0)
            return module;
    }
    return label ? NULL : executables->program;
}

static void disassemble_hottest(const Executables *executables, Catalog *catalog, const Summary *summary)
{
    g_autoptr(GArray) hot = hottest_addresses(catalog, summary);
    g_array_sort(hot, compare_addresses);
    for (guint i = 0; i < hot->len; i++) {
        Item *item = catalog_item(catalog, KIND_ADDRESS, g_array_index(hot, HotAddress, i).item->id);
        const Module *module = module_labelled(executables, catalog_text(catalog, item->key.label));
        if (!module || !module->binary)
            continue;
        const uint64_t start = (uint64_t)item->key.number;
        const uint64_t end = module->gmon ? bin_end_after(&executables->findings.layout, start) : start + 1;
        g_autofree char *text = binary_disassemble(module->binary, start, end);
        item->text = catalog_keep(catalog, text);
    }
}

static void note_unusable(const Executables *executables, Run *run)
{
    g_autoptr(GTree) troubles = dictionary_create();
    for (guint i = 0; i < executables->modules->len; i++) {
        const Module *module = executables->modules->pdata[i];
        if (module->trouble && strchr(module->path, '/')) /* the kernel's vdso has a name but no file */
            dictionary_set(troubles, module->path, module->trouble);
    }
    const int count = g_tree_nnodes(troubles);
    if (count == 0)
        return;
    g_autofree char *others = count > 1 ? g_strdup_printf(" (and %d more)", count - 1) : g_strdup("");
    run_note(run, "unreadable executable",
             "%s%s. Its routines have no names; import again with --exe and the build that ran.",
             (const char *)g_tree_node_value(g_tree_node_first(troubles)), others);
}

static const Module *main_module(const Executables *executables)
{
    const Module *best = executables->program;
    for (guint i = 0; !executables->program && i < executables->modules->len; i++) {
        const Module *module = executables->modules->pdata[i];
        if (module->binary && binary_info(module->binary)->has_main &&
            (!best || strcmp(module->path, best->path) < 0))
            best = module;
    }
    return best;
}

static void describe_program(const Module *program, Run *run)
{
    const BinaryInfo *info = binary_info(program->binary);
    g_autofree char *path = g_canonicalize_filename(info->path, NULL);
    if (!run->program)
        run->program = g_path_get_basename(path);
    if (!run->build_id)
        run->build_id = g_strdup(info->build_id);
    dictionary_set(run->facts, FACT_EXECUTABLE, path);
    const char *root = source_map_root(program->sources);
    if (root)
        dictionary_set(run->facts, FACT_SOURCE_ROOT, root);
}

void executables_describe_run(Executables *executables, Run *run, Catalog *catalog,
                              Summary *const summaries[KIND_COUNT])
{
    if (executables->modules->len == 0)
        return;
    const Module *program = main_module(executables);
    if (program)
        describe_program(program, run);
    note_unusable(executables, run);
    if (summaries[KIND_ADDRESS])
        disassemble_hottest(executables, catalog, summaries[KIND_ADDRESS]);
    if (executables->program)
        note_gmon_run(&(GmonRun){program, &executables->findings, run, catalog, summaries, 0});
}
