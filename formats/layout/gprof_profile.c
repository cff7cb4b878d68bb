#include "formats/layout/gprof_profile.h"

#include <string.h>

/* Finds or adds. */
static GprofNode *routine_node(GprofProfile *profile, const Catalog *catalog, Id id)
{
    GprofNode *node = &profile->routines[id];
    if (!node->routine) {
        node->routine = catalog_routine(catalog, id);
        g_ptr_array_add(profile->entries, node);
    }
    return node;
}

static GprofNode *node_of_row(GprofProfile *profile, const Catalog *catalog, const Row *row)
{
    return routine_node(profile, catalog, catalog_item(catalog, KIND_ROUTINE, row->item)->key.routine);
}

static void gather_routines(GprofProfile *profile, const LayoutPage *page)
{
    const Catalog *catalog = page->whole->catalog;
    const Rows *all = &page->whole->rows[KIND_ROUTINE];
    for (size_t i = 0; i < all->count; i++) {
        const Figure *figures = all->rows[i].figures;
        GprofNode *node = node_of_row(profile, catalog, &all->rows[i]);
        node->self = figure_or_zero(figures[SLOT_SELF]);
        node->children = MAX(0, figure_or_zero(figures[SLOT_TOTAL]) - node->self);
        node->inner_calls = figure_or_zero(figures[SLOT_SELF_CALLS]);
        node->calls = MAX(0, figure_or_zero(figures[SLOT_CALLS]) - node->inner_calls);
        figure_add(&profile->time, node->self);
    }
    const Rows *shown = &page->peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < shown->count; i++)
        node_of_row(profile, catalog, &shown->rows[i])->shown = true;
}

static void gather_arcs(GprofProfile *profile, const Peer *peer)
{
    const Rows *rows = &peer->rows[KIND_ARC];
    profile->arc_count = rows->count;
    profile->arcs = g_new(GprofArc, rows->count + 1);
    g_autofree Edge *to_callees = g_new(Edge, rows->count + 1);
    g_autofree Edge *to_callers = g_new(Edge, rows->count + 1);
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        const ItemKey *key = &catalog_item(peer->catalog, KIND_ARC, row->item)->key;
        GprofArc *arc = &profile->arcs[i];
        arc->caller = routine_node(profile, peer->catalog, key->parent);
        arc->callee = routine_node(profile, peer->catalog, key->routine);
        arc->self = figure_or_zero(row->figures[SLOT_SELF]);
        arc->children = figure_or_zero(row->figures[SLOT_CHILDREN]);
        arc->calls = figure_or_zero(row->figures[SLOT_CALLS]);
        to_callees[i] = (Edge){.from = key->parent, .to = key->routine};
        to_callers[i] = (Edge){.from = key->routine, .to = key->parent};
    }
    const uint32_t vertices = catalog_last_routine(peer->catalog) + 1;
    profile->callees = graph_create(vertices, to_callees, rows->count);
    profile->callers = graph_create(vertices, to_callers, rows->count);
}

static void join_cycle(GprofProfile *profile, GprofNode *cycle, GprofNode *member)
{
    if (!cycle->members) {
        cycle->members = g_ptr_array_new();
        g_ptr_array_add(profile->entries, cycle);
    }
    g_ptr_array_add(cycle->members, member);
    member->cycle = cycle;
    figure_add(&cycle->self, member->self);
    if (member->shown)
        cycle->shown = true;
}

static void charge_arc_to_cycles(const GprofArc *arc)
{
    if (arc->caller == arc->callee)
        return;
    if (gprof_within_cycle(arc)) {
        figure_add(&arc->callee->cycle->inner_calls, arc->calls);
        return;
    }
    if (arc->callee->cycle)
        figure_add(&arc->callee->cycle->calls, arc->calls);
    if (arc->caller->cycle) {
        figure_add(&arc->caller->cycle->children, arc->self);
        figure_add(&arc->caller->cycle->children, arc->children);
    }
}

static void gather_cycles(GprofProfile *profile)
{
    const Graph *graph = profile->callees;
    profile->cycles = g_new0(GprofNode, graph->components);
    for (Id id = 1; id < graph->vertices; id++) {
        const uint32_t component = graph->component[id];
        if (graph->component_size[component] > 1)
            join_cycle(profile, &profile->cycles[component], &profile->routines[id]);
    }
    for (size_t i = 0; i < profile->arc_count; i++)
        charge_arc_to_cycles(&profile->arcs[i]);
}

static const Routine *naming_routine(const GprofNode *node)
{
    if (gprof_is_cycle(node))
        node = node->members->pdata[0];
    return node->routine;
}

int gprof_compare_names(const GprofNode *a, const GprofNode *b)
{
    const int by_symbol = strcmp(naming_routine(a)->symbol, naming_routine(b)->symbol);
    return by_symbol != 0 ? by_symbol : routine_compare(naming_routine(a), naming_routine(b));
}

static int compare_entries(const void *left, const void *right)
{
    const GprofNode *a = *(GprofNode *const *)left;
    const GprofNode *b = *(GprofNode *const *)right;
    if (gprof_total(a) != gprof_total(b))
        return COMPARE(gprof_total(b), gprof_total(a));
    if (gprof_is_cycle(a) != gprof_is_cycle(b))
        return gprof_is_cycle(a) ? -1 : 1;
    if (a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    return gprof_compare_names(a, b);
}

static void number_entries(GprofProfile *profile)
{
    /* Members first, since a cycle's place may depend on its first member. */
    for (guint i = 0; i < profile->entries->len; i++) {
        const GprofNode *node = profile->entries->pdata[i];
        if (gprof_is_cycle(node))
            g_ptr_array_sort(node->members, compare_entries);
    }
    g_ptr_array_sort(profile->entries, compare_entries);
    unsigned cycles = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        GprofNode *node = profile->entries->pdata[i];
        node->index = i + 1;
        if (gprof_is_cycle(node))
            node->cycle_number = ++cycles;
    }
}

GprofProfile *gprof_profile_create(const LayoutPage *page)
{
    GprofProfile *profile = g_new(GprofProfile, 1);
    *profile = (GprofProfile){
        .run = page->run,
        .counter = page->counter,
        .unit = page->counter->unit,
        .entries = g_ptr_array_new(),
        .routines = g_new0(GprofNode, catalog_last_routine(page->whole->catalog) + 1),
    };
    gather_routines(profile, page);
    gather_arcs(profile, page->whole);
    gather_cycles(profile);
    number_entries(profile);
    return profile;
}

void gprof_profile_destroy(GprofProfile *profile)
{
    if (!profile)
        return;
    for (uint32_t i = 0; i < profile->callees->components; i++) {
        if (profile->cycles[i].members)
            g_ptr_array_unref(profile->cycles[i].members);
    }
    g_ptr_array_unref(profile->entries);
    g_free(profile->routines);
    g_free(profile->cycles);
    g_free(profile->arcs);
    graph_destroy(profile->callees);
    graph_destroy(profile->callers);
    g_free(profile);
}

double gprof_seconds(const GprofProfile *profile, double time)
{
    return time / (double)unit_data_scale(profile->unit);
}

double gprof_percent(const GprofProfile *profile, double time)
{
    return profile->time > 0 ? 100 * time / (double)profile->time : 0;
}
