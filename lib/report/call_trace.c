/* Time per call path, listed in the order of the tree. */
#include "lib/document/estimate.h"
#include "lib/report/analysis.h"
#include "lib/report/trace_tree.h"
#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"
#include "lib/util/limits.h"

typedef struct {
    RankedRow ranked;
    const TraceTree *tree;
    TracePlace place;
    bool estimated;
    bool partial;
} TraceRow;

static Cell print_place(const CellSource *source)
{
    const TraceRow *row = source->row;
    return table_place_cell(source->table, row->place.file, row->place.line);
}

static Cell print_path(const CellSource *source)
{
    const TraceRow *row = source->row;
    return trace_cell(row->tree, row->ranked.item->id, source->table);
}

/* The names of the innermost frames, outermost first. */
static Cell print_frames(const CellSource *source)
{
    const RankedRow *row = source->row;
    const Catalog *catalog = row->ranking->catalog;
    size_t count = 0;
    for (const Item *frame = row->item; frame && count < LIMIT_LISTED_FRAMES; count++)
        frame = catalog_item(catalog, KIND_PATH, frame->key.parent);

    const char **names = table_own(source->table, g_new0(const char *, count + 1));
    const Item *frame = row->item;
    for (size_t i = count; i-- > 0;) {
        names[i] = catalog_routine(catalog, frame->key.routine)->name;
        frame = catalog_item(catalog, KIND_PATH, frame->key.parent);
    }
    return list_cell(names);
}

static Cell print_depth(const CellSource *source)
{
    const TraceRow *row = source->row;
    return integer_cell(row->tree->positions[row->ranked.item->id].depth);
}

static Cell print_file(const CellSource *source)
{
    const TraceRow *row = source->row;
    return text_cell(row->place.file);
}

static Cell print_line(const CellSource *source)
{
    const TraceRow *row = source->row;
    return line_cell(row->place.line);
}

static Cell print_estimated(const CellSource *source)
{
    const TraceRow *row = source->row;
    return flag_cell(row->estimated);
}

static Cell print_partial(const CellSource *source)
{
    const TraceRow *row = source->row;
    return flag_cell(row->partial);
}

static Table *create_table(const Paths *paths)
{
    const Ranking *ranking = paths->ranking;
    const Selection *selection = ranking->view->selection;
    const bool has_room = !ranking_has_spread(ranking) || selection->long_listing;
    const Column figures[] = {
        {"percent", ranking->measure == SLOT_SELF ? "self%" : "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_TOTAL},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_SELF},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"iterations", "iterations", COLUMN_COUNT, SHOW_LONG, print_figure, .argument = SLOT_ITERATIONS},
    };
    /* Places and frames cost too much to make for those who will not see them. */
    const Column names[] = {
        {"place", "line", COLUMN_PATH, selection->for_people && has_room ? SHOW_PEOPLE : SHOW_NEVER,
         print_place},
        {"path", "path", selection->for_people ? COLUMN_ROUTINE : COLUMN_TEXT, SHOW_ALWAYS, print_path},
        {"frames", "", COLUMN_TEXT, selection->for_people ? SHOW_NEVER : SHOW_DATA, print_frames},
        {"depth", "", COLUMN_COUNT, SHOW_DATA, print_depth},
        {"event", "", COLUMN_TEXT, SHOW_DATA, print_event_type},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_line},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
        {"partial", "", COLUMN_TEXT, SHOW_DATA, print_partial},
    };
    const char *title = paths->estimated ? "Call traces (estimated)" : "Call traces";
    Table *table = ranked_table_create(ranking, "call_trace", title);
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer context)
{
    const TraceTree *tree = context;
    const RankingEntry *a = left, *b = right;
    int order = COMPARE(a->peer, b->peer);
    if (order == 0)
        order = COMPARE(a->thread, b->thread);
    if (order == 0)
        order = COMPARE(tree->positions[a->item].order, tree->positions[b->item].order);
    return order;
}

/* Another thread or root of the same peer. */
static bool starts_new_trace(const TraceTree *tree, const Ranking *ranking, guint index)
{
    if (index == 0)
        return false;
    const RankingEntry *entry = ranking_entry(ranking, index);
    const RankingEntry *above = ranking_entry(ranking, index - 1);
    if (above->peer != entry->peer)
        return false;
    return above->thread != entry->thread ||
           tree->positions[above->item].root != tree->positions[entry->item].root;
}

/* Gives whether any of the paths is partial. */
static bool add_rows(Table *table, const Paths *paths, const TraceTree *tree)
{
    const Ranking *ranking = paths->ranking;
    bool any_partial = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const Id path = ranking_entry(ranking, i)->item;
        const TraceRow row = {.ranked = ranked_row(ranking, i),
                              .tree = tree,
                              .place = trace_place(tree, path),
                              .estimated = paths->estimated,
                              .partial = trace_is_partial(tree, path)};
        table_add_row(table, &row, starts_new_trace(tree, ranking, i) ? ROW_RULE_ABOVE : row.ranked.style);
        any_partial |= row.partial;
    }
    return any_partial;
}

/* The ranking knows only of the paths that the estimate found. */
static void say_paths_not_found(Table *table, const Paths *paths)
{
    const Ranking *ranking = paths->ranking;
    const Selection *selection = ranking->view->selection;
    const bool at_limit = ranking->left_out > 0 || ranking->entries->len >= LIMIT_ESTIMATED_PATHS;
    GString *words = g_string_new(NULL);
    if (table->left_out)
        g_string_printf(words, "%s ", table->left_out);
    if (at_limit) {
        g_string_append_printf(words, "Estimates stop at the heaviest %d paths", LIMIT_ESTIMATED_PATHS);
    } else {
        g_string_append(words, "Lighter paths are left out");
    }
    if (!selection_filters(selection) && !selection->focus && ranking->whole_base > 0) {
        const double percent = 100 * (double)paths->unplaced / (double)ranking->whole_base;
        g_string_append_printf(words, "; the rest hold %s of the %s as their own",
                               percent_words(percent, 1).text, view_wording(ranking->view).noun);
    }
    g_string_append(words, at_limit ? "." : ". --item shows more.");
    g_free(table->left_out);
    table->left_out = g_string_free(words, FALSE);
}

/* Counts cannot say which way time went within a cycle, nor through which call it came in. */
static void warn_of_cycle(const View *view, CycleShare cycle)
{
    const double most_of_the_time = 0.5;
    if (cycle.share <= most_of_the_time)
        return;
    document_warn(
        view->document,
        "These traces cannot be trusted: %s of the %s is in or under a cycle of %u routines that call "
        "each other. For real stacks, run: profkit record -- PROGRAM",
        percent_words(100 * cycle.share, 0).text, view_wording(view).noun, cycle.members);
}

static bool run(View *view, GError **error)
{
    g_auto(Paths) paths = {0};
    if (!paths_rank(view, false, &paths, error))
        return false;
    g_autoptr(TraceTree) tree = trace_tree_create(paths.ranking);
    g_array_sort_with_data(paths.ranking->entries, compare_entries, tree);

    Table *table = create_table(&paths);
    const bool any_partial = add_rows(table, &paths, tree);
    ranked_table_finish(table, paths.ranking, "path");
    if (any_partial)
        table_remark(table, "A ? stands for outer routines that the source did not record.");
    if (paths.estimated) {
        table_remark(table, "Estimated: the run records calls, not paths, so %s",
                     view_measures_arcs(view) ? HOW_ESTIMATED_FROM_COSTS : HOW_ESTIMATED);
    }
    if (paths.capped)
        say_paths_not_found(table, &paths);
    warn_of_cycle(view, paths.heaviest_cycle);
    return true;
}

static const char *const directions[] = {"forward", "backward", NULL};

static void apply_direction(const char *direction, Selection *selection)
{
    selection->forward = strcmp(direction, "forward") == 0;
}

const Analysis call_trace_analysis = {
    .option = "call-trace",
    .summary = "time per call path, written innermost first (backward, the default) or forward",
    .run = run,
    .shows_further = true,
    .value = {.name = "DIRECTION", .choices = directions, .apply = apply_direction},
    .follows_focus = true,
    .needs = RESOLVE_ROUTINES,
};
