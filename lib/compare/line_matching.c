#include "lib/compare/line_matching.h"

#include <string.h>

struct LineMatching {
    Catalog *shared;
    Kind kind;
    GTree *anchors; /* its keys are Anchor */
};

/* One text in one file. */
typedef struct {
    Id file;          /* shared */
    const char *text; /* unindented */
    uint32_t line;
    bool repeated; /* other lines of the file have the text too */
} LineText;

const char *unindented(const char *text)
{
    return text ? text + strspn(text, " \t") : NULL;
}

static guint line_text_hash(gconstpointer pointer)
{
    const LineText *line = pointer;
    return g_str_hash(line->text) + line->file;
}

static gboolean line_text_equal(gconstpointer left, gconstpointer right)
{
    const LineText *a = left;
    const LineText *b = right;
    return a->file == b->file && strcmp(a->text, b->text) == 0;
}

/* A set of LineText. `files` is NULL for the shared catalog, whose files need no matching. */
static GHashTable *index_texts(const Catalog *catalog, Kind kind, FileMatching *files)
{
    GHashTable *texts = g_hash_table_new_full(line_text_hash, line_text_equal, g_free, NULL);
    for (Id id = 1; id <= catalog_last_item(catalog, kind); id++) {
        const Item *item = catalog_item(catalog, kind, id);
        if (!item->text || item->key.number == LINE_REMOVED)
            continue;
        LineText line = {.file = item->key.file, .text = unindented(item->text), .line = item->key.line};
        if (files)
            line.file = file_matching_find(files, catalog_text(catalog, item->key.file));

        LineText *known = g_hash_table_lookup(texts, &line);
        if (!known) {
            g_hash_table_add(texts, g_memdup2(&line, sizeof line));
        } else if (known->line != line.line) {
            known->repeated = true;
        }
    }
    return texts;
}

static int compare_anchors(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const Anchor *a = left;
    const Anchor *b = right;
    if (a->file != b->file)
        return COMPARE(a->file, b->file);
    if (a->own_line != b->own_line)
        return COMPARE(a->own_line, b->own_line);
    return COMPARE(a->shared_line, b->shared_line);
}

static void add_anchor(LineMatching *matching, Anchor anchor)
{
    g_tree_insert(matching->anchors, g_memdup2(&anchor, sizeof anchor), NULL);
}

static bool marks_one_line(const LineText *text)
{
    return text && text->line && !text->repeated;
}

static void anchor_unique_texts(LineMatching *matching, const Catalog *own, FileMatching *files)
{
    g_autoptr(GHashTable) own_texts = index_texts(own, matching->kind, files);
    g_autoptr(GHashTable) shared_texts = index_texts(matching->shared, matching->kind, NULL);
    GHashTableIter each;
    gpointer key = NULL;
    g_hash_table_iter_init(&each, own_texts);
    while (g_hash_table_iter_next(&each, &key, NULL)) {
        const LineText *text = key;
        const LineText *shared = g_hash_table_lookup(shared_texts, text);
        if (marks_one_line(text) && marks_one_line(shared)) {
            add_anchor(matching,
                       (Anchor){.file = text->file, .own_line = text->line, .shared_line = shared->line});
        }
    }
}

LineMatching *line_matching_create(const Catalog *own, Catalog *shared, Kind kind, FileMatching *files,
                                   const GArray *routine_starts)
{
    LineMatching *matching = g_new(LineMatching, 1);
    *matching = (LineMatching){
        .shared = shared, .kind = kind, .anchors = g_tree_new_full(compare_anchors, NULL, g_free, NULL)};
    for (guint i = 0; i < routine_starts->len; i++)
        add_anchor(matching, g_array_index(routine_starts, Anchor, i));
    if (catalog_last_item(shared, kind) > 0)
        anchor_unique_texts(matching, own, files);
    return matching;
}

void line_matching_destroy(LineMatching *matching)
{
    if (!matching)
        return;
    g_tree_unref(matching->anchors);
    g_free(matching);
}

/* NULL if there is no node, or its anchor is in another file. */
static const Anchor *anchor_in_file(GTreeNode *node, Id file)
{
    if (!node)
        return NULL;
    const Anchor *anchor = g_tree_node_key(node);
    return anchor->file == file ? anchor : NULL;
}

static ItemKey moved_with(ItemKey key, const Anchor *anchor)
{
    if (anchor)
        key.line += anchor->shared_line - anchor->own_line;
    return key;
}

static bool shared_line_reads(const LineMatching *matching, ItemKey key, const char *text)
{
    if (!text)
        return false;
    const Id id = catalog_find_item(matching->shared, matching->kind, key);
    const Item *item = catalog_item(matching->shared, matching->kind, id);
    return item && g_strcmp0(unindented(item->text), unindented(text)) == 0;
}

/* A line moves with the anchor above it, unless its text shows that it moved with the one below. */
ItemKey line_matching_find(const LineMatching *matching, ItemKey key, const char *text)
{
    const Anchor end_of_line = {.file = key.file, .own_line = key.line, .shared_line = UINT32_MAX};
    GTreeNode *next = g_tree_upper_bound(matching->anchors, &end_of_line);
    GTreeNode *previous = next ? g_tree_node_previous(next) : g_tree_node_last(matching->anchors);
    const Anchor *above = anchor_in_file(previous, key.file);
    const Anchor *below = anchor_in_file(next, key.file);

    const ItemKey with_above = moved_with(key, above);
    const ItemKey with_below = moved_with(key, below);
    const bool is_anchor = above && above->own_line == key.line;
    if (is_anchor || !below || with_above.line == with_below.line)
        return with_above;

    /* Lines were added or removed between the anchors. */
    const bool anchors_keep_order = !above || above->shared_line < below->shared_line;
    const bool would_pass_below = anchors_keep_order && with_above.line >= below->shared_line;
    if (!would_pass_below && shared_line_reads(matching, with_above, text))
        return with_above;
    const bool would_pass_above = above && with_below.line <= above->shared_line;
    if (!would_pass_above && shared_line_reads(matching, with_below, text))
        return with_below;
    if (!would_pass_below)
        return with_above;
    key.number = LINE_REMOVED;
    return key;
}
