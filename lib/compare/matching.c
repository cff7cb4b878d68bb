#include "lib/compare/matching.h"

#include "lib/source/path.h"

#include <string.h>

/* A line that is known in both runs: the start of a routine, or a text that its file has only once. */
typedef struct {
    Id file; /* shared */
    uint32_t line;
    uint32_t shared_line;
} Anchor;

struct Matching {
    const Catalog *from;
    Catalog *shared;
    Id earlier_texts; /* how many the shared catalog had before this run */
    GHashTable *own_files;
    GHashTable *files_by_name; /* last part of a path to a GPtrArray of the other runs' paths */
    GHashTable *files;         /* this run's path to the shared text */
    Id *routines;
    GArray *starts; /* Anchor */
};

static GHashTable *groups_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void group_add(GHashTable *groups, const char *key, const void *member)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (!group)
        g_hash_table_insert(groups, (gpointer)key, group = g_ptr_array_new());
    g_ptr_array_add(group, (gpointer)member);
}

/* The path itself if another run has it; else the one other path that shares most of its end. */
static const char *counterpart(const Matching *matching, const char *path)
{
    const GPtrArray *namesakes = g_hash_table_lookup(matching->files_by_name, source_name(path));
    const char *best = path;
    unsigned most = 0;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const char *other = namesakes->pdata[i];
        if (strcmp(other, path) == 0)
            return path;
        const unsigned parts =
            g_hash_table_contains(matching->own_files, other) ? 0 : source_paths_agree(path, other);
        if (parts >= most && parts)
            best = parts > most ? other : path;
        most = MAX(most, parts);
    }
    return best;
}

static Id match_file(Matching *matching, const char *path)
{
    Id file = path ? GPOINTER_TO_UINT(g_hash_table_lookup(matching->files, path)) : NO_ID;
    if (path && !file) {
        file = catalog_add_text(matching->shared, counterpart(matching, path));
        g_hash_table_insert(matching->files, (gpointer)path, GUINT_TO_POINTER(file));
    }
    return file;
}

/* A routine whose scope differs: the namesake in the same file, or the only one on either side. */
static Id find_moved(const Routine *routine, const GPtrArray *unclaimed, bool alone)
{
    for (guint i = 0; unclaimed && i < unclaimed->len; i++) {
        const Routine *other = unclaimed->pdata[i];
        const bool same_place = routine->file && g_strcmp0(other->file, routine->file) == 0 &&
                                routine->scope && other->scope &&
                                strcmp(source_name(routine->scope), source_name(other->scope)) == 0;
        if (other->type == routine->type && (same_place || (alone && unclaimed->len == 1)))
            return other->id;
    }
    return NO_ID;
}

static void match_routines(Matching *matching)
{
    const Id last = catalog_last_routine(matching->from), earlier = catalog_last_routine(matching->shared);
    g_autofree bool *claimed = g_new0(bool, (size_t)earlier + 1);
    g_autoptr(GHashTable) unclaimed = groups_create(), unmatched = groups_create();
    for (Id id = 1; id <= last && earlier; id++) {
        const Routine *routine = catalog_routine(matching->from, id);
        matching->routines[id] = catalog_find_routine(matching->shared, routine);
        claimed[matching->routines[id]] = true;
        if (!matching->routines[id])
            group_add(unmatched, routine->symbol, routine);
    }
    for (Id id = 1; id <= earlier; id++) {
        if (!claimed[id]) {
            group_add(unclaimed, catalog_routine(matching->shared, id)->symbol,
                      catalog_routine(matching->shared, id));
        }
    }
    for (Id id = 1; id <= last; id++) {
        Routine routine = *catalog_routine(matching->from, id);
        const Id file = match_file(matching, routine.file);
        const GPtrArray *namesakes = g_hash_table_lookup(unmatched, routine.symbol);
        Id *match = &matching->routines[id];
        routine.file = catalog_text(matching->shared, file);
        if (!*match && namesakes) {
            *match =
                find_moved(&routine, g_hash_table_lookup(unclaimed, routine.symbol), namesakes->len == 1);
        }
        const Routine *known = catalog_routine(matching->shared, *match);
        if (!known) {
            *match = catalog_append_routine(matching->shared, &routine);
        } else if (file && routine.line && known->line && g_strcmp0(known->file, routine.file) == 0) {
            g_array_append_vals(matching->starts, &(Anchor){file, routine.line, known->line}, 1);
        }
    }
}

static void list_files(Matching *matching)
{
    for (Id id = matching->earlier_texts + 1; id <= catalog_last_text(matching->shared); id++) {
        const char *path = catalog_text(matching->shared, id);
        group_add(matching->files_by_name, source_name(path), path);
    }
    matching->earlier_texts = catalog_last_text(matching->shared);
    for (Id id = 1; id <= catalog_last_text(matching->from); id++)
        g_hash_table_add(matching->own_files, (gpointer)catalog_text(matching->from, id));
}

Matching *matching_create(const Catalog *from, Catalog *shared)
{
    Matching *matching = g_new(Matching, 1);
    *matching = (Matching){.from = from,
                           .shared = shared,
                           .own_files = g_hash_table_new(g_str_hash, g_str_equal),
                           .files_by_name = groups_create(),
                           .files = g_hash_table_new(g_str_hash, g_str_equal),
                           .routines = g_new0(Id, (size_t)catalog_last_routine(from) + 1),
                           .starts = g_array_new(FALSE, FALSE, sizeof(Anchor))};
    list_files(matching);
    for (Id id = 1; id <= catalog_last_routine(from); id++) {
        if (catalog_routine(from, id)->file)
            g_hash_table_add(matching->own_files, (gpointer)catalog_routine(from, id)->file);
    }
    match_routines(matching);
    return matching;
}

void matching_destroy(Matching *matching)
{
    if (!matching)
        return;
    g_hash_table_unref(matching->own_files);
    g_hash_table_unref(matching->files_by_name);
    g_hash_table_unref(matching->files);
    g_free(matching->routines);
    g_array_unref(matching->starts);
    g_free(matching);
}

static const char *unindented(const char *text)
{
    return text ? text + strspn(text, " \t") : NULL;
}

/* Keys are a shared file and a line's text; values the line, or 0 if several have that text. */
static GHashTable *index_texts(Matching *matching, const Catalog *catalog, Kind kind)
{
    GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Id id = 1; id <= catalog_last_item(catalog, kind); id++) {
        const Item *item = catalog_item(catalog, kind, id);
        if (!item->text || item->key.number)
            continue;
        const Id file = catalog == matching->shared
                            ? item->key.file
                            : match_file(matching, catalog_text(catalog, item->key.file));
        char *key = g_strdup_printf("%u %s", file, unindented(item->text));
        gpointer known = NULL;
        const bool repeated = g_hash_table_lookup_extended(lines, key, NULL, &known) &&
                              GPOINTER_TO_UINT(known) != item->key.line;
        g_hash_table_insert(lines, key, GUINT_TO_POINTER(repeated ? 0 : item->key.line));
    }
    return lines;
}

static int compare_anchors(gconstpointer left, gconstpointer right)
{
    const Anchor *a = left, *b = right;
    const int order = a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->shared_line, b->shared_line);
}

static GArray *find_anchors(Matching *matching, Kind kind)
{
    GArray *anchors = g_array_copy(matching->starts);
    if (catalog_last_item(matching->shared, kind)) {
        g_autoptr(GHashTable) own = index_texts(matching, matching->from, kind),
                              shared = index_texts(matching, matching->shared, kind);
        GHashTableIter each;
        gpointer key = NULL, line = NULL;
        for (g_hash_table_iter_init(&each, own); g_hash_table_iter_next(&each, &key, &line);) {
            const Anchor anchor = {(Id)g_ascii_strtoull(key, NULL, 10), GPOINTER_TO_UINT(line),
                                   GPOINTER_TO_UINT(g_hash_table_lookup(shared, key))};
            if (anchor.line && anchor.shared_line)
                g_array_append_val(anchors, anchor);
        }
    }
    g_array_sort(anchors, compare_anchors);
    return anchors;
}

static guint count_up_to(const GArray *anchors, const Anchor *place)
{
    guint low = 0, high = anchors->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (compare_anchors(&g_array_index(anchors, Anchor, middle), place) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const Anchor *anchor_in_file(const GArray *anchors, guint index, Id file)
{
    const Anchor *anchor = index < anchors->len ? &g_array_index(anchors, Anchor, index) : NULL;
    return anchor && anchor->file == file ? anchor : NULL;
}

static ItemKey shifted(ItemKey key, const Anchor *anchor)
{
    key.line += anchor ? anchor->shared_line - anchor->line : 0;
    return key;
}

static bool reads_the_same(const Matching *matching, Kind kind, ItemKey key, const char *text)
{
    const Item *item = catalog_item(matching->shared, kind, catalog_find_item(matching->shared, kind, key));
    return text && item && g_strcmp0(unindented(item->text), unindented(text)) == 0;
}

/* A line moves with the anchor above it, unless its text shows that it moved with the one below. */
static ItemKey follow_line(const Matching *matching, const GArray *anchors, Kind kind, ItemKey key,
                           const char *text)
{
    const guint count = count_up_to(anchors, &(Anchor){key.file, key.line, UINT32_MAX});
    const Anchor *above = anchor_in_file(anchors, count - 1, key.file),
                 *below = anchor_in_file(anchors, count, key.file);
    const ItemKey with_above = shifted(key, above), with_below = shifted(key, below);
    if (with_above.line == with_below.line || !below || (above && above->line == key.line))
        return with_above;
    const bool crowded_out =
        with_above.line >= below->shared_line && (!above || above->shared_line < below->shared_line);
    if (!crowded_out && reads_the_same(matching, kind, with_above, text))
        return with_above;
    if (reads_the_same(matching, kind, with_below, text) && (!above || with_below.line > above->shared_line))
        return with_below;
    key.number = LINE_REMOVED;
    return crowded_out ? key : with_above;
}

Id *matching_items(Matching *matching, Kind kind)
{
    const Id last = catalog_last_item(matching->from, kind);
    Id *items = g_new0(Id, (size_t)last + 1);
    list_files(matching);
    g_autoptr(GArray) anchors =
        kind == KIND_LINE || kind == KIND_LINE_COUNT ? find_anchors(matching, kind) : NULL;
    for (Id id = 1; id <= last; id++) {
        const Item *item = catalog_item(matching->from, kind, id);
        ItemKey key = {.routine = matching->routines[item->key.routine],
                       .parent = (kind == KIND_PATH ? items : matching->routines)[item->key.parent]};
        if (anchors) {
            key.file = match_file(matching, catalog_text(matching->from, item->key.file));
            key.line = item->key.line;
            key = key.line ? follow_line(matching, anchors, kind, key, item->text) : key;
        }
        items[id] = catalog_add_item(matching->shared, kind, key);
        Item *shared = catalog_item(matching->shared, kind, items[id]);
        shared->flags |= item->flags;
        shared->text = shared->text ? shared->text : catalog_keep(matching->shared, item->text);
    }
    return items;
}
