#include "formats/read/hpctoolkit/items.h"

#include "formats/read/hpctoolkit/routines.h"
#include "lib/model/runtime.h"
#include "lib/util/file_name.h"

/* Where a context lies in the code of its frame. */
typedef struct {
    Id host;      /* the routine that was called */
    Id innermost; /* the same, or the one inlined there */
    Id call;      /* in inlined code: the KIND_INLINED_LINE item of the line that it was inlined at */
    Id file;      /* NO_ID until a line of the innermost routine is met */
    uint32_t line;
    bool in_communication; /* this frame or one outside it is MPI's */
} Position;

typedef struct {
    const HpcMeta *meta;
    Catalog *catalog;
    HpcRoutines *routines;
    HpcItems *items;        /* by node */
    GArray *positions;      /* Position of each context that the walk is in, after one for the root */
    GHashTable *open_loops; /* a set of their loops' items */
} Walk;

static void enter_call(const Walk *walk, const HpcContext *frame, Position *position, HpcItems *items)
{
    const Id routine = hpc_routine_of_frame(walk->routines, frame);
    const ItemKey key = {
        .parent = items->path, .routine = routine, .file = position->file, .line = position->line};
    items->path = catalog_add_item(walk->catalog, KIND_PATH, key);
    items->inlined = NO_ID;
    const bool communicates = catalog_routine(walk->catalog, routine)->flags & ROUTINE_COMMUNICATION;
    *position = (Position){.host = routine,
                           .innermost = routine,
                           .in_communication = position->in_communication || communicates};
}

static Id add_inlined_line(const Walk *walk, const Position *position)
{
    const ItemKey key = {.parent = position->call,
                         .routine = position->innermost,
                         .file = position->file,
                         .line = position->line};
    return catalog_add_item(walk->catalog, KIND_INLINED_LINE, key);
}

static void enter_inlined_call(const Walk *walk, const HpcContext *frame, Position *position, HpcItems *items)
{
    position->call = add_inlined_line(walk, position);
    position->innermost = hpc_routine_of_frame(walk->routines, frame);
    position->file = NO_ID;
    position->line = 0;
    /* A routine inlined into itself is just that routine. */
    const ItemKey key = {.parent = position->host, .routine = position->innermost};
    items->inlined = key.parent == key.routine ? NO_ID : catalog_add_item(walk->catalog, KIND_INLINE, key);
}

static bool is_in_program(const Walk *walk, const Position *position)
{
    return position->host && !position->in_communication &&
           routine_module_flags(catalog_routine(walk->catalog, position->host)) == 0;
}

static void enter_line(const Walk *walk, const HpcContext *line, Position *position, HpcItems *items)
{
    position->file = hpc_source_of(walk->routines, line);
    position->line = position->file ? line->line : 0;
    if (!position->file || !is_in_program(walk, position))
        return;
    const ItemKey key = {.routine = position->innermost, .file = position->file, .line = position->line};
    items->line = catalog_add_item(walk->catalog, KIND_LINE, key);
    items->inlined_line = position->call ? add_inlined_line(walk, position) : NO_ID;
}

/* The compiler may make nested loops of one line, and recursion nests them too. Only the outermost counts. */
static void enter_loop(const Walk *walk, const HpcContext *context, Position *position, HpcItems *items)
{
    const char *file = catalog_text(walk->catalog, hpc_source_of(walk->routines, context));
    if (!file || !is_in_program(walk, position))
        return;
    const Routine *owner = catalog_routine(walk->catalog, position->innermost);
    g_autofree char *symbol = g_strdup_printf("%s, line %u", owner->symbol, context->line);
    g_autofree char *name = g_strdup_printf("%s, line %u", owner->name, context->line);
    const Routine loop = {.symbol = symbol,
                          .scope = source_name(file),
                          .type = EVENT_DO_LOOP,
                          .name = name,
                          .file = file,
                          .line = context->line};
    const ItemKey key = {.routine = catalog_add_routine(walk->catalog, &loop)};
    const Id item = catalog_add_item(walk->catalog, KIND_LOOP, key);
    if (g_hash_table_add(walk->open_loops, GUINT_TO_POINTER(item)))
        items->loop = item;
}

static void enter(const Walk *walk, TreeNode node)
{
    const HpcContext *context = hpc_context(walk->meta, node);
    Position position = g_array_index(walk->positions, Position, walk->positions->len - 1);
    HpcItems *items = &walk->items[node];
    *items = walk->items[context->parent];
    items->loop = NO_ID;

    if (context->relation == RELATION_INLINED && position.host) {
        enter_inlined_call(walk, context, &position, items);
    } else if (context->relation == RELATION_CALLED || context->relation == RELATION_INLINED) {
        enter_call(walk, context, &position, items);
    }
    if (context->kind == CONTEXT_LINE) {
        enter_line(walk, context, &position, items);
    } else if (context->kind == CONTEXT_LOOP) {
        enter_loop(walk, context, &position, items);
    }
    g_array_append_val(walk->positions, position);
}

static void leave(const Walk *walk, TreeNode node)
{
    g_hash_table_remove(walk->open_loops, GUINT_TO_POINTER(walk->items[node].loop));
    g_array_set_size(walk->positions, walk->positions->len - 1);
}

HpcItems *hpc_items_create(const HpcMeta *meta, Reading *reading)
{
    g_autoptr(HpcRoutines) routines = hpc_routines_create(meta, reading);
    g_autoptr(GArray) positions = g_array_new(FALSE, TRUE, sizeof(Position));
    g_autoptr(GHashTable) open_loops = g_hash_table_new(NULL, NULL);
    g_array_set_size(positions, 1);
    const Walk walk = {.meta = meta,
                       .catalog = reading->catalog,
                       .routines = routines,
                       .items = g_new0(HpcItems, meta->contexts->len),
                       .positions = positions,
                       .open_loops = open_loops};
    TreeWalk step = {.tree = meta->tree};
    while (tree_walk_next(&step)) {
        if (step.leaving) {
            leave(&walk, step.node);
        } else {
            enter(&walk, step.node);
        }
    }
    return walk.items;
}
