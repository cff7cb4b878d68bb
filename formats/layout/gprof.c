/* The flat profile and call graph as `gprof -b` prints them. */
#include "formats/layout/layout.h"
#include "lib/util/graph.h"

#include <inttypes.h>
#include <string.h>

/* A routine, or a cycle as a whole. */
typedef struct Node {
    const Routine *routine; /* NULL for a cycle */
    Figure self;
    Figure children;
    Figure calls;       /* from others; into a cycle, from outside it */
    Figure inner_calls; /* from itself; of a cycle, from one member to another */
    struct Node *cycle; /* that it is a member of, or NULL */
    GPtrArray *members; /* of a cycle */
    unsigned number;    /* of a cycle */
    unsigned index;     /* of its entry in the call graph */
    bool shown;
} Node;

typedef struct {
    Node *caller;
    Node *callee;
    Figure self;
    Figure children;
    Figure calls;
} Arc;

typedef struct {
    const LayoutPage *page;
    GString *out;
    double unit; /* figures in a printed second */
    Figure time;
    Node *routines; /* by id */
    Node *cycles;   /* by component */
    GPtrArray *nodes;
    Arc *arcs;
    Graph *callees;
    Graph *callers;
} Sheet;

static void sheet_clear(Sheet *sheet)
{
    for (uint32_t i = 0; i < sheet->callees->components; i++)
        g_clear_pointer(&sheet->cycles[i].members, g_ptr_array_unref);
    g_ptr_array_unref(sheet->nodes);
    graph_destroy(sheet->callees);
    graph_destroy(sheet->callers);
    g_free(sheet->routines);
    g_free(sheet->cycles);
    g_free(sheet->arcs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

static Node *routine_node(Sheet *sheet, Id id)
{
    Node *node = &sheet->routines[id];
    if (!node->routine) {
        node->routine = catalog_routine(sheet->page->whole->catalog, id);
        g_ptr_array_add(sheet->nodes, node);
    }
    return node;
}

static void gather_routines(Sheet *sheet)
{
    const Catalog *catalog = sheet->page->whole->catalog;
    const Rows *all = &sheet->page->whole->rows[KIND_ROUTINE],
               *shown = &sheet->page->peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < all->count; i++) {
        const Figure *figures = all->rows[i].figures;
        Node *node = routine_node(sheet, catalog_item(catalog, KIND_ROUTINE, all->rows[i].item)->key.routine);
        node->self = figure_or_zero(figures[SLOT_SELF]);
        node->children = figure_or_zero(figure_or_zero(figures[SLOT_TOTAL]) - node->self);
        node->inner_calls = figure_or_zero(figures[SLOT_SELF_CALLS]);
        node->calls = figure_or_zero(figure_or_zero(figures[SLOT_CALLS]) - node->inner_calls);
        figure_add(&sheet->time, node->self);
    }
    for (size_t i = 0; i < shown->count; i++) {
        routine_node(sheet, catalog_item(catalog, KIND_ROUTINE, shown->rows[i].item)->key.routine)->shown =
            true;
    }
}

static void gather_arcs(Sheet *sheet, uint32_t vertices)
{
    const Rows *rows = &sheet->page->whole->rows[KIND_ARC];
    g_autofree Edge *down = g_new(Edge, rows->count + 1), *up = g_new(Edge, rows->count + 1);
    sheet->arcs = g_new(Arc, rows->count + 1);
    for (size_t i = 0; i < rows->count; i++) {
        const ItemKey *key = &catalog_item(sheet->page->whole->catalog, KIND_ARC, rows->rows[i].item)->key;
        const Figure *figures = rows->rows[i].figures;
        sheet->arcs[i] = (Arc){routine_node(sheet, key->parent), routine_node(sheet, key->routine),
                               figure_or_zero(figures[SLOT_SELF]), figure_or_zero(figures[SLOT_CHILDREN]),
                               figure_or_zero(figures[SLOT_CALLS])};
        down[i] = (Edge){key->parent, key->routine};
        up[i] = (Edge){key->routine, key->parent};
    }
    sheet->callees = graph_create(vertices, down, rows->count);
    sheet->callers = graph_create(vertices, up, rows->count);
}

static bool within_cycle(const Arc *arc)
{
    return arc->caller->cycle && arc->caller->cycle == arc->callee->cycle;
}

static void gather_cycles(Sheet *sheet)
{
    const Graph *graph = sheet->callees;
    sheet->cycles = g_new0(Node, graph->components + 1);
    for (Id id = 1; id < graph->vertices; id++) {
        if (graph->component_size[graph->component[id]] < 2)
            continue;
        Node *member = &sheet->routines[id], *cycle = member->cycle = &sheet->cycles[graph->component[id]];
        if (!cycle->members) {
            cycle->members = g_ptr_array_new();
            g_ptr_array_add(sheet->nodes, cycle);
        }
        g_ptr_array_add(cycle->members, member);
        figure_add(&cycle->self, member->self);
        cycle->shown |= member->shown;
    }
    for (size_t i = 0; i < sheet->page->whole->rows[KIND_ARC].count; i++) {
        const Arc *arc = &sheet->arcs[i];
        if (arc->callee->cycle && arc->caller != arc->callee) {
            figure_add(within_cycle(arc) ? &arc->callee->cycle->inner_calls : &arc->callee->cycle->calls,
                       arc->calls);
        }
        if (arc->caller->cycle && !within_cycle(arc)) {
            figure_add(&arc->caller->cycle->children, arc->self);
            figure_add(&arc->caller->cycle->children, arc->children);
        }
    }
}

static double seconds(const Sheet *sheet, Figure time)
{
    return (double)time / sheet->unit;
}

static double total_of(const Node *node)
{
    return (double)node->self + (double)node->children;
}

static double percent(const Sheet *sheet, double time)
{
    return sheet->time ? 100 * time / (double)sheet->time : 0;
}

/* A cycle goes by its first member. */
static int compare_names(const Node *a, const Node *b)
{
    const Routine *left = a->routine ? a->routine : ((const Node *)a->members->pdata[0])->routine;
    const Routine *right = b->routine ? b->routine : ((const Node *)b->members->pdata[0])->routine;
    const int order = strcmp(left->symbol, right->symbol);
    return order ? order : routine_compare(left, right);
}

static int compare_flat(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : compare_names(a, b);
}

static int compare_entries(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    if (total_of(a) != total_of(b))
        return COMPARE(total_of(b), total_of(a));
    if (!a->routine != !b->routine)
        return a->routine ? 1 : -1;
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : compare_names(a, b);
}

static int compare_index(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    return a->number != b->number ? COMPARE(a->number, b->number) : compare_names(a, b);
}

/* The prefix that brings the largest time per call between 1 and 1000. */
static char per_call_prefix(const Sheet *sheet, double *scale)
{
    static const char prefixes[] = "TGMK munpfa";
    double largest = 0;
    for (guint i = 0; i < sheet->nodes->len; i++) {
        const Node *node = sheet->nodes->pdata[i];
        if (node->routine && node->calls > 0)
            largest = MAX(largest, total_of(node) / sheet->unit / (double)node->calls);
    }
    size_t choice = 0;
    for (*scale = 1e-12; largest > 0 && largest * *scale < 1 && prefixes[choice + 1]; *scale *= 1000)
        choice++;
    return prefixes[choice];
}

static void write_flat(Sheet *sheet)
{
    GString *out = sheet->out;
    const Run *run = sheet->page->run;
    double scale = 1;
    const char prefix = per_call_prefix(sheet, &scale);
    const bool unitless = run->flags & RUN_NOT_TIME;
    g_string_append_printf(out, "Flat profile:\n\nEach sample counts as %g %s.\n%s",
                           seconds(sheet, MAX(run->sample_period, 1)), unitless ? "samples" : "seconds",
                           sheet->time ? "" : " no time accumulated\n\n");
    g_string_append_printf(out,
                           "  %%   cumulative   self              self     total           \n"
                           " time   %s   %s    calls  %cs/call  %cs/call  name    \n",
                           unitless ? "samples" : "seconds", unitless ? "samples" : "seconds", prefix,
                           prefix);
    g_ptr_array_sort(sheet->nodes, compare_flat);
    Figure cumulative = 0;
    for (guint i = 0; i < sheet->nodes->len; i++) {
        const Node *node = sheet->nodes->pdata[i];
        if (!node->routine || !node->shown || (node->self == 0 && node->calls == 0))
            continue;
        figure_add(&cumulative, node->self);
        g_string_append_printf(out, "%6.2f %9.2f %8.2f", percent(sheet, (double)node->self),
                               seconds(sheet, cumulative), seconds(sheet, node->self));
        if (node->calls > 0) {
            const double each = scale / sheet->unit / (double)node->calls;
            g_string_append_printf(out, " %8" PRId64 " %8.2f %8.2f  ", node->calls, (double)node->self * each,
                                   total_of(node) * each);
        } else {
            g_string_append_printf(out, "%29s", "");
        }
        sheet->page->append_name(out, node->routine->name);
        g_string_append_c(out, '\n');
    }
}

static void end_with_name(const Sheet *sheet, const Node *node)
{
    if (node->routine) {
        sheet->page->append_name(sheet->out, node->routine->name);
    } else {
        g_string_append_printf(sheet->out, "<cycle %u as a whole>", node->number);
    }
    if (node->cycle)
        g_string_append_printf(sheet->out, " <cycle %u>", node->cycle->number);
    g_string_append_printf(sheet->out, node->shown ? " [%u]\n" : " (%u)\n", node->index);
}

static void write_figures(const Sheet *sheet, const Node *node, const char *gap)
{
    g_string_append_printf(sheet->out, " %7.2f %7.2f", seconds(sheet, node->self),
                           seconds(sheet, node->children));
    if (node->inner_calls > 0) {
        g_string_append_printf(sheet->out, " %7" PRId64 "+%-7" PRId64 "%s", node->calls, node->inner_calls,
                               gap);
    } else if (node->calls > 0) {
        g_string_append_printf(sheet->out, " %7" PRId64 "%8s%s", node->calls, "", gap);
    } else {
        g_string_append_printf(sheet->out, "%16s%s", "", gap);
    }
    end_with_name(sheet, node);
}

/* Lightest first: calls to itself, calls within the cycle, then by time and count. */
static int compare_arcs(const void *left, const void *right)
{
    const Arc *a = *(Arc *const *)left, *b = *(Arc *const *)right;
    const int rank_a = a->caller == a->callee ? 0 : within_cycle(a) ? 1 : 2;
    const int rank_b = b->caller == b->callee ? 0 : within_cycle(b) ? 1 : 2;
    const double time_a = (double)a->self + (double)a->children,
                 time_b = (double)b->self + (double)b->children;
    if (rank_a != rank_b)
        return COMPARE(rank_a, rank_b);
    if (rank_a == 2 && time_a != time_b)
        return COMPARE(time_a, time_b);
    if (a->calls != b->calls)
        return COMPARE(a->calls, b->calls);
    return a->caller != b->caller ? compare_names(a->caller, b->caller) : compare_names(b->callee, a->callee);
}

static void write_arcs(const Sheet *sheet, const Node *node, const Graph *direction)
{
    const bool callers = direction == sheet->callers;
    g_autoptr(GPtrArray) arcs = g_ptr_array_new();
    EDGES_FROM (edge, direction, node->routine->id)
        g_ptr_array_add(arcs, &sheet->arcs[edge]);
    g_ptr_array_sort(arcs, compare_arcs);
    if (callers && arcs->len == 0)
        g_string_append_printf(sheet->out, "%49s<spontaneous>\n", "");
    for (guint i = 0; i < arcs->len; i++) {
        const Arc *arc = arcs->pdata[callers ? i : arcs->len - 1 - i];
        if (arc->caller == arc->callee || within_cycle(arc)) {
            g_string_append_printf(sheet->out, "%29s%7" PRId64 "%13s", "", arc->calls, "");
        } else {
            g_string_append_printf(sheet->out, "%13s%7.2f %7.2f %7" PRId64 "/%-7" PRId64 "     ", "",
                                   seconds(sheet, arc->self), seconds(sheet, arc->children), arc->calls,
                                   (arc->callee->cycle ? arc->callee->cycle : arc->callee)->calls);
        }
        end_with_name(sheet, callers ? arc->caller : arc->callee);
    }
}

static void write_entry(const Sheet *sheet, const Node *node)
{
    g_autofree char *index = g_strdup_printf("[%u]", node->index);
    if (node->routine)
        write_arcs(sheet, node, sheet->callers);
    g_string_append_printf(sheet->out, "%-6s %5.1f", index, percent(sheet, total_of(node)));
    write_figures(sheet, node, " ");
    if (node->routine)
        write_arcs(sheet, node, sheet->callees);
    for (guint i = 0; !node->routine && i < node->members->len; i++) {
        g_string_append_printf(sheet->out, "%12s", "");
        write_figures(sheet, node->members->pdata[i], "     ");
    }
    g_string_append(sheet->out, "-----------------------------------------------\n");
}

static void write_index(const Sheet *sheet)
{
    enum { COLUMNS = 3, NAME_WIDTH = 21 };
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < sheet->nodes->len; i++) {
        Node *node = sheet->nodes->pdata[i];
        if (node->shown && (node->self > 0 || node->calls > 0 || !node->routine))
            g_ptr_array_add(listed, node);
    }
    g_ptr_array_sort(listed, compare_index);
    g_string_append(sheet->out, "\f\nIndex by function name\n\n");
    const guint rows = (listed->len + COLUMNS - 1) / COLUMNS;
    for (guint row = 0; row < rows; row++) {
        for (guint i = row; i < listed->len; i += rows) {
            const Node *node = listed->pdata[i];
            g_autofree char *index = g_strdup_printf("[%u]", node->index);
            g_string_append_printf(sheet->out, "%6s ", index);
            const size_t start = sheet->out->len;
            if (node->routine) {
                sheet->page->append_name(sheet->out, node->routine->name);
            } else {
                g_string_append_printf(sheet->out, "<cycle %u>", node->number);
            }
            if (i + rows < listed->len) {
                g_string_append_printf(sheet->out, "%*s", MAX(1, NAME_WIDTH - (int)(sheet->out->len - start)),
                                       "");
            }
        }
        g_string_append_c(sheet->out, '\n');
    }
}

static void write_graph(Sheet *sheet)
{
    g_ptr_array_sort(sheet->nodes, compare_entries);
    for (guint i = 0, cycles = 0; i < sheet->nodes->len; i++) {
        Node *node = sheet->nodes->pdata[i];
        node->index = i + 1;
        node->number = node->routine ? 0 : ++cycles;
    }
    /* Scripts expect the line, so a run without bins gives the usual width. */
    const char *bin_bytes = dictionary_get(sheet->page->run->facts, FACT_BIN_BYTES);
    g_string_append_printf(sheet->out,
                           "\t\t\tCall graph\n\n\ngranularity: each sample hit covers %" G_GUINT64_FORMAT
                           " byte(s) ",
                           bin_bytes ? g_ascii_strtoull(bin_bytes, NULL, 10) : 4);
    if (sheet->time > 0) {
        g_string_append_printf(sheet->out, "for %.2f%% of %.2f seconds\n\n",
                               percent(sheet, (double)sheet->page->run->sample_period),
                               seconds(sheet, sheet->time));
    } else {
        g_string_append(sheet->out, "no time propagated\n\n");
    }
    g_string_append(sheet->out, "index % time    self  children    called     name\n");
    for (guint i = 0; i < sheet->nodes->len; i++) {
        if (((const Node *)sheet->nodes->pdata[i])->shown)
            write_entry(sheet, sheet->nodes->pdata[i]);
    }
    write_index(sheet);
}

static bool write_page(const LayoutPage *page, GString *out, GError **error)
{
    const bool has_arcs = page->kinds >> KIND_ARC & 1;
    if (!page->flat && !has_arcs) {
        return fail(error, ERROR_NO_DATA, "the run has no call graph; it comes from %s",
                    kind_info(KIND_ARC)->provided_by);
    }
    const uint32_t vertices = catalog_last_routine(page->whole->catalog) + 1;
    g_auto(Sheet) sheet = {page, out, page->run->flags & RUN_NOT_TIME ? 1 : (double)SECOND,
                           .routines = g_new0(Node, vertices), .nodes = g_ptr_array_new()};
    gather_routines(&sheet);
    gather_arcs(&sheet, vertices);
    gather_cycles(&sheet);
    for (uint32_t i = 0; i < sheet.callees->components; i++) {
        if (sheet.cycles[i].members)
            g_ptr_array_sort(sheet.cycles[i].members, compare_entries);
    }
    if (page->count > 1)
        g_string_append_printf(out, "%sPeer %" PRId32 "\n\n", page->index ? "\f\n" : "", page->whole->rank);
    if (page->flat)
        write_flat(&sheet);
    if (page->graph && has_arcs) {
        g_string_append(out, page->flat ? "\f\n" : "");
        write_graph(&sheet);
    }
    return true;
}

const Layout gprof_layout = {"gprof", true, 1 << KIND_ROUTINE | 1 << KIND_ARC, write_page};
