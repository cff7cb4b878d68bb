/* Time per call path, listed in the order of the tree. */
#include "lib/report/analysis.h"
#include "lib/select/paths.h"
#include "lib/util/limits.h"

enum { MOST_DOTS = 40 };

typedef struct {
    const Catalog *catalog;
    const Selection *selection;
    uint32_t *depth; /* by path: its routines, not counting statements */
    Id *root;
    uint32_t *order; /* its place in a walk of the tree */
} Tree;

static const Item *path_at(const Tree *tree, Id path)
{
    return catalog_item(tree->catalog, KIND_PATH, path);
}

static const Routine *routine_of(const Tree *tree, Id path)
{
    return catalog_routine(tree->catalog, path_at(tree, path)->key.routine);
}

static bool is_statement(const Tree *tree, Id path)
{
    return path_at(tree, path)->key.parent && event_is_statement(routine_of(tree, path)->type);
}

/* The call site where the run knows it, else where the routine starts. */
static const char *place_of(const Tree *tree, Id path, uint32_t *line)
{
    const ItemKey *key = &path_at(tree, path)->key;
    *line = key->file ? key->line : routine_of(tree, path)->line;
    return key->file ? catalog_text(tree->catalog, key->file) : routine_of(tree, path)->file;
}

static int compare_siblings(gconstpointer left, gconstpointer right, gpointer context)
{
    const Tree *tree = context;
    const Id a = *(const Id *)left, b = *(const Id *)right;
    const int by_parent = COMPARE(path_at(tree, a)->key.parent, path_at(tree, b)->key.parent);
    if (by_parent)
        return by_parent;
    uint32_t a_line = 0, b_line = 0;
    place_of(tree, a, &a_line);
    place_of(tree, b, &b_line);
    const int by_line = COMPARE(a_line - 1, b_line - 1); /* unknown lines last */
    return by_line ? by_line : catalog_compare_items(tree->catalog, KIND_PATH, a, b);
}

/* Numbers the paths shown, and those that lead to them, in preorder. */
static void lay_out(Tree *tree, const Ranking *ranking, Id last)
{
    g_autofree uint32_t *size = g_new0(uint32_t, (size_t)last + 1),
                        *next = g_new0(uint32_t, (size_t)last + 1);
    g_autoptr(GArray) needed = g_array_new(FALSE, FALSE, sizeof(Id));
    for (guint i = 0; i < ranking->entries->len; i++)
        size[ranking_entry(ranking, i)->item] = 1;
    for (Id path = last; path > 0; path--) {
        const Id parent = path_at(tree, path)->key.parent;
        if (!size[path])
            continue;
        size[parent] = MAX(size[parent], 1) + size[path];
        g_array_append_val(needed, path);
    }
    g_array_sort_with_data(needed, compare_siblings, tree); /* a parent's id is lower, so it comes first */
    for (guint i = 0; i < needed->len; i++) {
        const Id path = g_array_index(needed, Id, i), parent = path_at(tree, path)->key.parent;
        tree->order[path] = next[parent];
        next[parent] += size[path];
        next[path] = tree->order[path] + 1;
        tree->depth[path] = tree->depth[parent] + !is_statement(tree, path);
        tree->root[path] = parent ? tree->root[parent] : path;
    }
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer context)
{
    const Tree *tree = context;
    const RankingEntry *a = left, *b = right;
    int order = COMPARE(a->peer, b->peer);
    order = order ? order : COMPARE(a->thread, b->thread);
    return order ? order : COMPARE(tree->order[a->item], tree->order[b->item]);
}

static void append_frame(const Tree *tree, Id path, GString *text)
{
    if (is_statement(tree, path)) {
        for (const char *letter = event_type_name(routine_of(tree, path)->type); *letter; letter++)
            g_string_append_c(text, g_ascii_toupper(*letter));
        return;
    }
    g_string_append(text, routine_of(tree, path)->name);
    if (path_at(tree, path)->flags & ITEM_RECURSIVE)
        g_string_append_c(text, '*');
}

static void append_dropped(GString *text, uint32_t dropped, bool partial)
{
    if (dropped > MOST_DOTS)
        g_string_append_printf(text, "(%u more)", dropped);
    for (uint32_t i = 0; dropped <= MOST_DOTS && i < dropped; i++)
        g_string_append_c(text, '.');
    if (partial && !dropped)
        g_string_append_c(text, '?');
}

static bool is_partial(const Tree *tree, Id path)
{
    return (path_at(tree, path)->flags | path_at(tree, tree->root[path])->flags) & ITEM_PARTIAL;
}

static const char *spell(const Tree *tree, Table *table, Id path)
{
    const Selection *selection = tree->selection;
    const char *symbol = selection->trace_symbol ? selection->trace_symbol : selection->forward ? "/" : "\\";
    const uint32_t shown = MIN(tree->depth[path], selection->depth ? selection->depth : DEFAULT_TRACE_DEPTH);
    const uint32_t dropped = tree->depth[path] - shown;
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Id)); /* innermost first */
    for (Id at = path; at && tree->depth[at] > dropped; at = path_at(tree, at)->key.parent)
        g_array_append_val(frames, at);

    g_autoptr(GString) text = g_string_new(NULL);
    if (selection->forward)
        append_dropped(text, dropped, is_partial(tree, path));
    for (guint i = 0; i < frames->len; i++) {
        const Id frame = g_array_index(frames, Id, selection->forward ? frames->len - 1 - i : i);
        const char *joint = is_statement(tree, frame) ? "." : symbol;
        g_string_append(text, selection->forward ? joint : "");
        append_frame(tree, frame, text);
        if (!selection->forward && (i + 1 < frames->len || dropped || is_partial(tree, path)))
            g_string_append(text, joint);
    }
    if (!selection->forward)
        append_dropped(text, dropped, is_partial(tree, path));
    return g_string_chunk_insert(table->strings, text->str);
}

static Cell frames_cell(const Tree *tree, Table *table, Id path)
{
    size_t count = 0;
    for (Id at = path; at && count < LIMIT_LISTED_FRAMES; at = path_at(tree, at)->key.parent)
        count++;
    const char **names = table_own(table, g_new0(const char *, count + 1));
    for (Id at = path; count > 0; at = path_at(tree, at)->key.parent)
        names[--count] = routine_of(tree, at)->name;
    return list_cell(names);
}

static bool starts_new_trace(const Tree *tree, const Ranking *ranking, guint index)
{
    const RankingEntry *entry = ranking_entry(ranking, index), *above = index ? entry - 1 : NULL;
    return above && above->peer == entry->peer &&
           (above->thread != entry->thread || tree->root[above->item] != tree->root[entry->item]);
}

static void add_row(const Tree *tree, const Paths *paths, Table *table, guint index)
{
    const Ranking *ranking = paths->ranking;
    const RankingEntry *entry = ranking_entry(ranking, index);
    const bool for_people = tree->selection->for_people;
    uint32_t line = 0;
    const char *file = place_of(tree, entry->item, &line);
    ranking_start_row(ranking, table, index, starts_new_trace(tree, ranking, index) ? ROW_RULE_ABOVE : 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_TOTAL));
    table_put(table, entry_cell(entry, SLOT_SELF));
    table_put(table, entry_cell(entry, SLOT_CALLS));
    table_put(table, entry_cell(entry, SLOT_ITERATIONS));
    ranking_put_spread(ranking, table, entry);
    table_put(table, for_people ? table_place_cell(table, file, line) : UNKNOWN_CELL);
    table_put(table, text_cell(spell(tree, table, entry->item)));
    table_put(table, for_people ? UNKNOWN_CELL : frames_cell(tree, table, entry->item));
    table_put(table, integer_cell(tree->depth[entry->item]));
    table_put(table, text_cell(event_type_name(routine_of(tree, entry->item)->type)));
    table_put(table, text_cell(file));
    table_put(table, line_cell(line));
    table_put(table, flag_cell(paths->estimated));
    table_put(table, flag_cell(is_partial(tree, entry->item)));
}

static void add_remarks(const View *view, const Paths *paths, Table *table, bool any_partial)
{
    ranking_finish_table(paths->ranking, table, "path");
    if (any_partial)
        table_remark(table, "A ? stands for outer routines that the source did not record.");
    if (paths->estimated) {
        table_remark(table, "Estimated: the run records calls, not paths, so a routine's time is shared "
                            "among its callers by their calls.");
    }
    if (!paths->capped)
        return;
    const bool at_limit = paths->ranking->left_out || paths->ranking->entries->len >= LIMIT_ESTIMATED_PATHS;
    const bool whole_run =
        !selection_filters(view->selection) && !view->selection->focus && paths->ranking->whole_base > 0;
    g_autoptr(GString) words = g_string_new(NULL);
    if (table->left_out)
        g_string_printf(words, "%s ", table->left_out);
    if (at_limit) {
        g_string_append_printf(words, "Estimates stop at the heaviest %d paths", LIMIT_ESTIMATED_PATHS);
    } else {
        g_string_append(words, "Lighter paths are left out");
    }
    if (whole_run) {
        g_string_append_printf(words, "; the rest hold %.1f%% of the time as their own",
                               100 * (double)paths->unplaced / (double)paths->ranking->whole_base);
    }
    g_free(table->left_out);
    table->left_out = g_strconcat(words->str, at_limit ? "." : ". --item shows more.", NULL);
}

static bool run(View *view, GError **error)
{
    g_auto(Paths) paths = {0};
    if (!paths_rank(view, false, &paths, error))
        return false;
    const Ranking *ranking = paths.ranking;
    const Id last = catalog_last_item(view->catalog, KIND_PATH);
    g_autofree uint32_t *depth = g_new0(uint32_t, (size_t)last + 1),
                        *order = g_new0(uint32_t, (size_t)last + 1);
    g_autofree Id *root = g_new0(Id, (size_t)last + 1);
    Tree tree = {view->catalog, view->selection, depth, root, order};
    lay_out(&tree, ranking, last);
    g_array_sort_with_data(ranking->entries, compare_entries, &tree);

    const Column figures[] = {
        {"percent", ranking->measure == SLOT_SELF ? "self%" : "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},
        {"iterations", "iterations", COLUMN_COUNT, SHOW_LONG},
    };
    const bool room = !ranking_has_spread(ranking) || view->selection->long_listing;
    const Column names[] = {
        {"place", "line", COLUMN_PATH, room ? SHOW_PEOPLE : SHOW_NEVER},
        {"path", "path", COLUMN_NAME, SHOW_ALWAYS},
        {"frames", "", COLUMN_TEXT, SHOW_DATA},
        {"depth", "", COLUMN_COUNT, SHOW_DATA},
        {"event", "", COLUMN_TEXT, SHOW_DATA},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA},
        {"partial", "", COLUMN_TEXT, SHOW_DATA},
    };
    Table *table = ranking_start_table(ranking, "call_trace",
                                       paths.estimated ? "Call traces (estimated)" : "Call traces");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    bool any_partial = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        add_row(&tree, &paths, table, i);
        any_partial |= is_partial(&tree, ranking_entry(ranking, i)->item);
    }
    add_remarks(view, &paths, table, any_partial);
    return true;
}

const Analysis call_trace_analysis = {
    "call-trace", "time per call path, written innermost first (backward, the default) or forward", run,
    true};
