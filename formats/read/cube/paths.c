/* Score-P holds the cost of an OpenMP task twice. The tree under TASKS has what the task called. A childless
 * stub has the same cost again at the barrier or other place where a thread ran the task. The stubs are left
 * out, and only what stands above them includes their cost. */
#include "formats/read/cube/paths.h"

#include "formats/symbol_places.h"

/* Other modules are words such as MPI and OMP, or libraries. */
static const char *source_of(const CubeRegion *region)
{
    return region->line > 0 && *region->module ? region->module : NULL;
}

/* Its linker symbol, if it has one. The program's own region has its path there. */
static const char *symbol_of(const CubeRegion *region)
{
    if (*region->mangled_name && !g_str_equal(region->role, "artificial"))
        return region->mangled_name;
    return *region->name ? region->name : "<no name>";
}

static SymbolPlaces *find_places(const CubeAnchor *anchor)
{
    SymbolPlaces *places = symbol_places_create();
    for (guint i = 0; i < anchor->regions->len; i++) {
        const CubeRegion *region = &g_array_index(anchor->regions, CubeRegion, i);
        symbol_places_add(places, symbol_of(region), source_of(region));
    }
    return places;
}

static Id add_routine(Reading *reading, const CubeRegion *region, const SymbolPlaces *places)
{
    const char *source = source_of(region);
    Routine routine = {
        .symbol = symbol_of(region), .name = *region->name ? region->name : NULL, .file = source};
    /* Score-P can be built without a demangler. */
    if (g_str_has_prefix(region->name, "_Z"))
        routine.name = reading->resolver->variable(reading->resolver, region->name);
    if (source) {
        routine.line = region->line;
        routine.end_line = region->end_line;
        routine.scope = symbol_places_scope(places, routine.symbol, source);
    }
    return catalog_add_routine(reading->catalog, &routine);
}

static bool is_root_of_tasks(const CubeRegion *region)
{
    return g_str_equal(region->name, "TASKS") && g_str_equal(region->role, "artificial");
}

static bool has_root_of_tasks(const CubeAnchor *anchor)
{
    for (TreeNode node = 1; node < anchor->nodes->len; node++) {
        if (is_root_of_tasks(cube_region_of(anchor, node)))
            return true;
    }
    return false;
}

/* Expects a profile that has a root of tasks. */
static bool is_stub_of_task(const CubeAnchor *anchor, TreeNode node)
{
    static const char *const task_roles[] = {"task", "untied task", NULL};
    const TreeLinks *links = tree_links(anchor->tree, node);
    if (links->first_child != NO_NODE || links->parent == TREE_ROOT)
        return false;
    return g_strv_contains(task_roles, cube_region_of(anchor, node)->role) &&
           !is_root_of_tasks(cube_region_of(anchor, links->parent));
}

static void name_program(const CubeAnchor *anchor, Run *run)
{
    if (anchor->nodes->len == 1)
        return;
    const CubeRegion *root = cube_region_of(anchor, 1);
    if (g_str_equal(root->paradigm, "measurement") && g_str_has_suffix(root->mangled_name, root->name))
        run->program = g_strdup(root->name);
}

CubePath *cube_paths_create(const CubeAnchor *anchor, Reading *reading)
{
    g_autoptr(SymbolPlaces) places = find_places(anchor);
    const bool has_tasks = has_root_of_tasks(anchor);
    CubePath *paths = g_new0(CubePath, anchor->nodes->len);
    for (TreeNode node = 1; node < anchor->nodes->len; node++) {
        const CubeNode *call = cube_node(anchor, node);
        const CubeRegion *region = cube_region_of(anchor, node);
        paths[node].included_in = is_root_of_tasks(region) ? TREE_ROOT : call->parent;
        paths[node].is_sampled = g_str_equal(region->paradigm, "sampling");
        if (paths[node].is_sampled) {
            run_note(reading->run, NOTE_SAMPLES,
                     "Score-P found some routines by sampling: their times are estimates, and their calls "
                     "unknown");
        }
        if (has_tasks && is_stub_of_task(anchor, node))
            continue;
        const ItemKey key = {.parent = paths[call->parent].path,
                             .routine = add_routine(reading, region, places)};
        paths[node].routine = key.routine;
        paths[node].path = catalog_add_item(reading->catalog, KIND_PATH, key);
    }
    name_program(anchor, reading->run);
    return paths;
}

bool *cube_paths_of_same_routines(const CubeAnchor *anchor, const CubePath *paths, const GArray *nodes)
{
    g_autofree bool *is_seen = g_new0(bool, anchor->nodes->len);
    g_autoptr(GHashTable) routines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        TreeNode node = g_array_index(nodes, TreeNode, i);
        for (; node != TREE_ROOT && !is_seen[node]; node = cube_node(anchor, node)->parent) {
            is_seen[node] = true;
            g_hash_table_add(routines, GUINT_TO_POINTER(paths[node].routine));
        }
    }
    bool *same = g_new0(bool, anchor->nodes->len);
    for (TreeNode node = 1; node < anchor->nodes->len; node++)
        same[node] = g_hash_table_contains(routines, GUINT_TO_POINTER(paths[node].routine));
    return same;
}
