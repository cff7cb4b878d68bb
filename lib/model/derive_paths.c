/* Routine and arc figures from a thread's tree of call paths. Time under a recursive routine is counted once,
 * at its outermost frame. A loop's self time belongs to the routine around it, which is called its host.
 * The functions that give a bool here give false when a sum overflows. */
#include "lib/model/derive.h"
#include "lib/util/tree.h"

#include <string.h>

/* A call path of the thread. */
typedef struct {
    Id path;
    Id folded_path; /* the path that takes its figures */
    Id routine;
    Id host; /* the nearest routine that is not a statement, itself included */
    Figure figures[MAX_SLOTS];
    Figure children_total;
    Figure hosted_self; /* its self time with that of the statements inside it */
} PathNode;

typedef struct {
    Peer *peer;
    uint32_t thread;
    Tree *tree;             /* its root is invented, and stands above the outermost frames */
    GArray *nodes;          /* PathNode, by TreeNode */
    TreeNode *node_of_path; /* all NO_NODE between threads */
    uint32_t *open_frames;  /* by routine: how many are on the path being walked */
    Id *outermost_path;     /* by routine, while it is open: the folded path of its first frame */
} PathWalk;

static void path_walk_init(PathWalk *walk, Peer *peer)
{
    const size_t paths = (size_t)catalog_last_item(peer->catalog, KIND_PATH) + 1;
    const size_t routines = (size_t)catalog_last_routine(peer->catalog) + 1;
    *walk = (PathWalk){.peer = peer,
                       .tree = tree_create(),
                       .nodes = g_array_new(FALSE, TRUE, sizeof(PathNode)),
                       .node_of_path = g_new0(TreeNode, paths),
                       .open_frames = g_new0(uint32_t, routines),
                       .outermost_path = g_new0(Id, routines)};
}

static void path_walk_clear(PathWalk *walk)
{
    tree_destroy(walk->tree);
    g_array_unref(walk->nodes);
    g_free(walk->node_of_path);
    g_free(walk->open_frames);
    g_free(walk->outermost_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathWalk, path_walk_clear)

static PathNode *node_at(const PathWalk *walk, TreeNode index)
{
    return &g_array_index(walk->nodes, PathNode, index);
}

static Item *path_item(const PathWalk *walk, Id path)
{
    return catalog_item(walk->peer->catalog, KIND_PATH, path);
}

static bool derives(const PathWalk *walk, Derivation derivation)
{
    return (walk->peer->derive & derivation) != 0;
}

/* Adds the path, and those of its ancestors that have no node yet. */
static PathNode *add_path(PathWalk *walk, Id path)
{
    for (Id at = path; at && !walk->node_of_path[at]; at = path_item(walk, at)->key.parent) {
        const PathNode node = {.path = at,
                               .routine = path_item(walk, at)->key.routine,
                               .figures = UNKNOWN_FIGURES,
                               .children_total = FIGURE_UNKNOWN};
        walk->node_of_path[at] = walk->nodes->len;
        g_array_append_val(walk->nodes, node);
    }
    return node_at(walk, walk->node_of_path[path]);
}

static void build_tree(PathWalk *walk, const Row *rows, size_t count)
{
    tree_reset(walk->tree);
    g_array_set_size(walk->nodes, 0);
    g_array_set_size(walk->nodes, 1);
    for (size_t i = 0; i < count; i++) {
        PathNode *node = add_path(walk, rows[i].item);
        memcpy(node->figures, rows[i].figures, sizeof node->figures);
    }
    for (TreeNode index = 1; index < walk->nodes->len; index++) {
        const Id parent_path = path_item(walk, node_at(walk, index)->path)->key.parent;
        tree_prepend_child(walk->tree, walk->node_of_path[parent_path], index);
    }
    for (TreeNode index = 1; index < walk->nodes->len; index++)
        walk->node_of_path[node_at(walk, index)->path] = NO_NODE;
}

/* A recursive frame joins the outermost one of its routine, and what it calls moves with it. */
static Id fold_recursion(PathWalk *walk, const PathNode *node, const PathNode *parent)
{
    if (walk->open_frames[node->routine]) {
        const Id outermost = walk->outermost_path[node->routine];
        path_item(walk, outermost)->flags |= ITEM_RECURSIVE;
        return outermost;
    }
    Id folded_path = node->path;
    if (parent->folded_path != parent->path) {
        ItemKey key = path_item(walk, node->path)->key;
        key.parent = parent->folded_path;
        folded_path = catalog_add_item(walk->peer->catalog, KIND_PATH, key);
    }
    walk->outermost_path[node->routine] = folded_path;
    return folded_path;
}

static void enter(PathWalk *walk, PathNode *node, const PathNode *parent)
{
    node->folded_path = derives(walk, DERIVE_FOLDED_PATHS) ? fold_recursion(walk, node, parent) : node->path;
    const bool is_statement = event_is_statement(catalog_routine(walk->peer->catalog, node->routine)->type);
    node->host = is_statement && parent->host ? parent->host : node->routine;
    walk->open_frames[node->routine]++;
}

/* Works out whichever of self and total the source left out. */
static bool complete_times(PathNode *node)
{
    Figure *figures = node->figures;
    Figure beyond_self = node->children_total;
    if (!figure_add(&beyond_self, figures[SLOT_OVERHEAD]))
        return false;
    if (!figure_known(figures[SLOT_TOTAL])) {
        figures[SLOT_TOTAL] = figures[SLOT_SELF];
        if (!figure_add(&figures[SLOT_TOTAL], beyond_self))
            return false;
    }
    if (!figure_known(figures[SLOT_SELF]) && figure_known(figures[SLOT_TOTAL]))
        figures[SLOT_SELF] = MAX(0, figures[SLOT_TOTAL] - figure_or_zero(beyond_self));
    return true;
}

static void add_path_row(const PathWalk *walk, const PathNode *node, bool is_outermost)
{
    Figure *row = rows_add(&walk->peer->rows[KIND_PATH], node->folded_path, walk->thread);
    memcpy(row, node->figures, sizeof node->figures);
    if (!is_outermost && derives(walk, DERIVE_FOLDED_PATHS))
        row[SLOT_TOTAL] = FIGURE_UNKNOWN; /* the outermost frame's holds it */
}

static void add_routine_row(const PathWalk *walk, const PathNode *node, Id caller, bool is_outermost)
{
    Figure *row = peer_add(walk->peer, KIND_ROUTINE, (ItemKey){.routine = node->host}, walk->thread);
    row[SLOT_SELF] = node->figures[SLOT_SELF];
    row[SLOT_OVERHEAD] = node->figures[SLOT_OVERHEAD];
    if (node->host != node->routine)
        return;
    row[SLOT_CALLS] = node->figures[SLOT_CALLS];
    if (caller == node->routine)
        row[SLOT_SELF_CALLS] = node->figures[SLOT_CALLS];
    if (is_outermost)
        row[SLOT_TOTAL] = node->figures[SLOT_TOTAL];
}

static void add_arc_row(const PathWalk *walk, const PathNode *node, Id caller, bool is_outermost)
{
    const ItemKey key = {.parent = caller, .routine = node->routine};
    Figure *row = peer_add(walk->peer, KIND_ARC, key, walk->thread);
    row[SLOT_CALLS] = node->figures[SLOT_CALLS];
    if (is_outermost && figure_known(node->figures[SLOT_TOTAL])) {
        row[SLOT_SELF] = node->hosted_self;
        row[SLOT_CHILDREN] = MAX(0, node->figures[SLOT_TOTAL] - node->hosted_self);
    }
}

static bool leave(PathWalk *walk, PathNode *node, PathNode *parent)
{
    if (!complete_times(node))
        return false;
    if (!figure_add(&parent->children_total, node->figures[SLOT_TOTAL]))
        return false;
    if (!figure_add(&node->hosted_self, node->figures[SLOT_SELF]))
        return false;

    walk->open_frames[node->routine]--;
    const bool is_outermost = walk->open_frames[node->routine] == 0;
    if (!is_outermost || path_item(walk, node->path)->flags & ITEM_RECURSIVE)
        catalog_routine(walk->peer->catalog, node->routine)->flags |= ROUTINE_RECURSIVE;

    add_path_row(walk, node, is_outermost);
    if (derives(walk, DERIVE_ROUTINES_FROM_PATHS))
        add_routine_row(walk, node, parent->host, is_outermost);
    if (node->host != node->routine)
        return figure_add(&parent->hosted_self, node->hosted_self);
    if (derives(walk, DERIVE_ARCS_FROM_PATHS) && parent->host)
        add_arc_row(walk, node, parent->host, is_outermost);
    return true;
}

static bool derive_thread(PathWalk *walk, const Row *rows, size_t count)
{
    walk->thread = rows[0].thread;
    build_tree(walk, rows, count);
    TreeWalk step = {.tree = walk->tree};
    while (tree_walk_next(&step)) {
        PathNode *node = node_at(walk, step.node);
        PathNode *parent = node_at(walk, tree_links(walk->tree, step.node)->parent);
        if (!step.leaving) {
            enter(walk, node, parent);
        } else if (!leave(walk, node, parent)) {
            return false;
        }
    }
    return true;
}

bool derive_from_paths(Peer *peer, GError **error)
{
    g_auto(Rows) given = peer->rows[KIND_PATH];
    peer->rows[KIND_PATH] = (Rows){0};
    g_auto(PathWalk) walk;
    path_walk_init(&walk, peer);
    size_t first = 0;
    while (first < given.count) {
        const size_t count = rows_thread_length(&given, first);
        if (!derive_thread(&walk, &given.rows[first], count))
            return fail_overflow(error);
        first += count;
    }

    if (derives(&walk, DERIVE_FOLDED_PATHS) && !rows_combine(&peer->rows[KIND_PATH], error))
        return false;
    if (!rows_combine(&peer->rows[KIND_ROUTINE], error))
        return false;
    return rows_combine(&peer->rows[KIND_ARC], error);
}
