/* Routine and arc figures from a thread's tree of call paths. Time under a recursive routine is counted once,
 * at its outermost frame. A loop's self time belongs to the routine around it. */
#include "lib/model/derive.h"

#include <string.h>

typedef struct {
    Id path;
    Id folded; /* the path that takes its figures */
    Id routine;
    uint32_t parent, first_child, next_sibling; /* nodes; 0 is an invented root above all */
    Id host; /* the nearest routine that is not a statement, itself included */
    Figure figures[MAX_SLOTS];
    Figure below; /* the children's totals */
} Node;

typedef struct {
    Peer *peer;
    uint32_t thread;
    GArray *nodes;
    uint32_t *node_of; /* by path; all 0 between threads */
    uint32_t *open;    /* by routine: its frames on the path being walked */
    Id *outermost;     /* by routine, while it is open: the folded path of its first frame */
} Tree;

static Node *node_at(const Tree *tree, uint32_t index)
{
    return &g_array_index(tree->nodes, Node, index);
}

/* Adds the path, and those of its ancestors that have no node yet. */
static Node *add_path(Tree *tree, Id path)
{
    for (Id at = path; at && !tree->node_of[at];) {
        const ItemKey *key = &catalog_item(tree->peer->catalog, KIND_PATH, at)->key;
        Node node = {.path = at, .routine = key->routine, .below = FIGURE_UNKNOWN};
        for (Slot slot = 0; slot < MAX_SLOTS; slot++)
            node.figures[slot] = FIGURE_UNKNOWN;
        tree->node_of[at] = tree->nodes->len;
        g_array_append_val(tree->nodes, node);
        at = key->parent;
    }
    return node_at(tree, tree->node_of[path]);
}

static void build(Tree *tree, const Row *rows, size_t count)
{
    g_array_set_size(tree->nodes, 0);
    g_array_set_size(tree->nodes, 1);
    for (size_t i = 0; i < count; i++)
        memcpy(add_path(tree, rows[i].item)->figures, rows[i].figures, sizeof rows[i].figures);
    for (uint32_t index = 1; index < tree->nodes->len; index++) {
        Node *node = node_at(tree, index);
        node->parent = tree->node_of[catalog_item(tree->peer->catalog, KIND_PATH, node->path)->key.parent];
        node->next_sibling = node_at(tree, node->parent)->first_child;
        node_at(tree, node->parent)->first_child = index;
    }
    for (uint32_t index = 1; index < tree->nodes->len; index++)
        tree->node_of[node_at(tree, index)->path] = 0;
}

static Id fold(const Tree *tree, const Node *node)
{
    Catalog *catalog = tree->peer->catalog;
    const Node *parent = node_at(tree, node->parent);
    if (tree->open[node->routine]) {
        catalog_item(catalog, KIND_PATH, tree->outermost[node->routine])->flags |= ITEM_RECURSIVE;
        return tree->outermost[node->routine];
    }
    ItemKey key = catalog_item(catalog, KIND_PATH, node->path)->key;
    key.parent = parent->folded;
    return tree->outermost[node->routine] =
               parent->folded == parent->path ? node->path : catalog_add_item(catalog, KIND_PATH, key);
}

static void enter(Tree *tree, Node *node)
{
    node->folded = tree->peer->derive & DERIVE_FOLDED_PATHS ? fold(tree, node) : node->path;
    const Id outer = node_at(tree, node->parent)->host;
    const bool statement = event_is_statement(catalog_routine(tree->peer->catalog, node->routine)->type);
    node->host = statement && outer ? outer : node->routine;
    tree->open[node->routine]++;
}

static bool complete_times(Node *node)
{
    Figure *figures = node->figures;
    Figure others = node->below;
    if (!figure_add(&others, figures[SLOT_OVERHEAD]))
        return false;
    if (!figure_known(figures[SLOT_TOTAL])) {
        figures[SLOT_TOTAL] = figures[SLOT_SELF];
        if (!figure_add(&figures[SLOT_TOTAL], others))
            return false;
    }
    if (!figure_known(figures[SLOT_SELF]) && figure_known(figures[SLOT_TOTAL]))
        figures[SLOT_SELF] = MAX(0, figures[SLOT_TOTAL] - figure_or_zero(others));
    return true;
}

static void add_routine_row(const Tree *tree, const Node *node, Id caller, bool outermost)
{
    Figure *row = peer_add(tree->peer, KIND_ROUTINE, (ItemKey){.routine = node->host}, tree->thread);
    row[SLOT_SELF] = node->figures[SLOT_SELF];
    row[SLOT_OVERHEAD] = node->figures[SLOT_OVERHEAD];
    if (node->host != node->routine)
        return;
    row[SLOT_CALLS] = node->figures[SLOT_CALLS];
    if (caller == node->routine)
        row[SLOT_SELF_CALLS] = node->figures[SLOT_CALLS];
    if (outermost)
        row[SLOT_TOTAL] = node->figures[SLOT_TOTAL];
}

static void add_arc_row(const Tree *tree, const Node *node, Id caller, bool outermost, Figure self)
{
    Figure *row =
        peer_add(tree->peer, KIND_ARC, (ItemKey){.parent = caller, .routine = node->routine}, tree->thread);
    row[SLOT_CALLS] = node->figures[SLOT_CALLS];
    if (outermost && figure_known(node->figures[SLOT_TOTAL])) {
        row[SLOT_SELF] = self;
        row[SLOT_CHILDREN] = MAX(0, node->figures[SLOT_TOTAL] - self);
    }
}

/* `hosted` is the self time of the node and of the statements inside it. */
static bool leave(Tree *tree, uint32_t index, Figure *hosted, Rows *paths)
{
    Node *node = node_at(tree, index), *parent = node_at(tree, node->parent);
    const Catalog *catalog = tree->peer->catalog;
    if (!complete_times(node) || !figure_add(&parent->below, node->figures[SLOT_TOTAL]) ||
        !figure_add(&hosted[index], node->figures[SLOT_SELF]))
        return false;
    const bool outermost = --tree->open[node->routine] == 0;
    Figure *row = memcpy(rows_add(paths, node->folded, tree->thread), node->figures, sizeof node->figures);
    if (!outermost && tree->peer->derive & DERIVE_FOLDED_PATHS)
        row[SLOT_TOTAL] = FIGURE_UNKNOWN; /* the outermost frame's holds it */

    if (!outermost || catalog_item(catalog, KIND_PATH, node->path)->flags & ITEM_RECURSIVE)
        catalog_routine(catalog, node->routine)->flags |= ROUTINE_RECURSIVE;
    if (tree->peer->derive & DERIVE_ROUTINES_FROM_PATHS)
        add_routine_row(tree, node, parent->host, outermost);
    if (node->host != node->routine)
        return figure_add(&hosted[node->parent], hosted[index]);
    if (tree->peer->derive & DERIVE_ARCS_FROM_PATHS && parent->host)
        add_arc_row(tree, node, parent->host, outermost, hosted[index]);
    return true;
}

static bool walk(Tree *tree, Rows *paths)
{
    g_autofree Figure *hosted = g_new0(Figure, tree->nodes->len);
    for (uint32_t at = node_at(tree, 0)->first_child; at;) {
        enter(tree, node_at(tree, at));
        if (node_at(tree, at)->first_child) {
            at = node_at(tree, at)->first_child;
            continue;
        }
        for (; at; at = node_at(tree, at)->parent) {
            if (!leave(tree, at, hosted, paths))
                return false;
            if (node_at(tree, at)->next_sibling)
                break;
        }
        at = node_at(tree, at)->next_sibling;
    }
    return true;
}

bool derive_from_paths(Peer *peer, GError **error)
{
    g_auto(Rows) given = peer->rows[KIND_PATH];
    peer->rows[KIND_PATH] = (Rows){0};
    g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(Node));
    g_autofree uint32_t *node_of = g_new0(uint32_t, (size_t)catalog_last_item(peer->catalog, KIND_PATH) + 1);
    g_autofree uint32_t *open = g_new0(uint32_t, (size_t)catalog_last_routine(peer->catalog) + 1);
    g_autofree Id *outermost = g_new0(Id, (size_t)catalog_last_routine(peer->catalog) + 1);
    for (size_t first = 0, count; first < given.count; first += count) {
        count = rows_thread_length(&given, first);
        Tree tree = {peer, given.rows[first].thread, nodes, node_of, open, outermost};
        build(&tree, &given.rows[first], count);
        if (!walk(&tree, &peer->rows[KIND_PATH]))
            return fail_overflow(error);
    }
    return (!(peer->derive & DERIVE_FOLDED_PATHS) || rows_combine(&peer->rows[KIND_PATH], error)) &&
           rows_combine(&peer->rows[KIND_ROUTINE], error) && rows_combine(&peer->rows[KIND_ARC], error);
}
