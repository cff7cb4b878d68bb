/* Hot source lines: sampled time, execution counts, or both joined by file and line.
 * Counts are of the whole run, since gcov adds up all ranks and threads in one file. */
#include "lib/report/analysis.h"
#include "lib/report/line_remarks.h"
#include "lib/select/own_lines.h"
#include "lib/select/ranked_table.h"
#include "lib/select/sort_order.h"
#include "lib/source/line_index.h"
#include "lib/source/text.h"

typedef struct {
    View *view;
    Selection whole_selection; /* the view's, but summed over every peer and thread */
    View *whole_view;

    /* NULL unless the run has both times and counts. */
    LineIndex *times;     /* over the selected peers */
    LineIndex *all_times; /* over every peer */
    LineIndex *counts;

    GHashTable *sources; /* a file to its SourceText, or to NULL */
    Table *table;
    bool any_approximate;
    bool hottest_lacks_text;
} Statements;

static void statements_clear(Statements *statements)
{
    line_index_destroy(statements->times);
    line_index_destroy(statements->all_times);
    line_index_destroy(statements->counts);
    g_hash_table_unref(statements->sources);
    if (statements->whole_view)
        view_take_borrowed(statements->view, statements->whole_view);
    view_destroy(statements->whole_view);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statements, statements_clear)

static bool open_whole_view(Statements *statements, GError **error)
{
    const View *view = statements->view;
    Selection *whole = &statements->whole_selection;
    *whole = *view->selection;
    whole->peers = NULL;
    whole->statistic = STATISTIC_SUM;
    whole->threads = THREAD_VIEW_DEFAULT;
    statements->whole_view = view_create(view->dataset, whole, view->document, error);
    return statements->whole_view != NULL;
}

static LineIndex *index_lines(View *view, Kind kind, GError **error)
{
    const Summary *summary = view_summary(view, kind, error);
    return summary ? line_index_create(view->catalog, kind, summary) : NULL;
}

static bool index_times_and_counts(Statements *statements, GError **error)
{
    statements->times = index_lines(statements->view, KIND_LINE, error);
    if (!statements->times)
        return false;
    statements->all_times = index_lines(statements->whole_view, KIND_LINE, error);
    if (!statements->all_times)
        return false;
    statements->counts = index_lines(statements->whole_view, KIND_LINE_COUNT, error);
    return statements->counts != NULL;
}

/* ---- Columns ---- */

/* A timed line or a counted one, with what the same line's item of the other kind adds. */
typedef struct {
    RankedRow ranked;
    bool never_sampled; /* a counted line in a table of times */
    Cell self;
    Figure count;
    Figure time_of_all_peers;
    const char *text;
    bool approximate;
} LineRow;

static Cell print_line_percent(const CellSource *source)
{
    const LineRow *row = source->row;
    return row->never_sampled ? real_cell(0) : print_percent(source);
}

static Cell print_self(const CellSource *source)
{
    const LineRow *row = source->row;
    return row->self;
}

static Cell print_count(const CellSource *source)
{
    const LineRow *row = source->row;
    return figure_cell(row->count, 1);
}

static Cell print_self_per_execution(const CellSource *source)
{
    const LineRow *row = source->row;
    return ratio_cell(row->time_of_all_peers, row->count, 1);
}

static Cell print_marked_place(const CellSource *source)
{
    const LineRow *row = source->row;
    const Cell place = print_item_place(source);
    if (!row->approximate || place.type == CELL_UNKNOWN)
        return place;
    return text_cell(table_keep(source->table, "%s ~", place.text));
}

static Cell print_statement(const CellSource *source)
{
    const LineRow *row = source->row;
    return unindented_cell(row->text);
}

static Cell print_text(const CellSource *source)
{
    const LineRow *row = source->row;
    return text_cell(row->text);
}

static Cell print_approximate(const CellSource *source)
{
    const LineRow *row = source->row;
    return flag_cell(row->approximate);
}

static Table *create_table(const Statements *statements, const Ranking *ranking)
{
    const bool by_time = ranking->kind == KIND_LINE;
    const Column figures[] = {
        {"percent", by_time ? "%" : "count%", COLUMN_SHARE, SHOW_ALWAYS, print_line_percent},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_self},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS, print_count},
        {"self_per_execution", "self/count", COLUMN_DURATION, SHOW_ALWAYS, print_self_per_execution},
    };
    /* Beside both counts and the spread over peers, the source needs the routine's room. */
    const bool crowded = by_time && statements->counts && ranking_has_spread(ranking);
    const Column places[] = {
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE, print_marked_place},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_item_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_item_line},
        {"routine", "routine", COLUMN_ROUTINE, crowded ? SHOW_LONG : SHOW_ALWAYS, print_routine_name},
        {"statement", "source", COLUMN_NAME, SHOW_PEOPLE, print_statement},
        {"source", "", COLUMN_TEXT, SHOW_DATA, print_text},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA, print_approximate},
    };
    Table *table = ranked_table_create(ranking, "statements", "Statements");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    if (by_time)
        ranked_table_add_spread(table, ranking);
    table_add_columns(table, places, G_N_ELEMENTS(places));
    return table;
}

/* ---- Rows ---- */

static const LineFigure *find_line(const LineIndex *index, const Item *item)
{
    return line_index_find(index, item->key.file, item->key.line);
}

/* A row without its self time and count. */
static LineRow start_row(const Statements *statements, const Ranking *ranking, guint index)
{
    const RankedRow ranked = ranked_row(ranking, index);
    const LineFigure *time = find_line(statements->all_times, ranked.item);
    return (LineRow){.ranked = ranked,
                     .count = FIGURE_UNKNOWN,
                     .time_of_all_peers = time ? time->sum : FIGURE_UNKNOWN,
                     .text = ranked.item->text,
                     .approximate = ranked.item->flags & ITEM_APPROXIMATE};
}

static void join_item(LineRow *row, const Item *other)
{
    if (!row->text)
        row->text = other->text;
    if (!row->ranked.routine)
        row->ranked.routine = catalog_routine(row->ranked.ranking->catalog, other->key.routine);
    if (other->flags & ITEM_APPROXIMATE)
        row->approximate = true;
}

/* The import keeps the text of hot lines, and a line that only calls a library is not one. */
static const char *text_from_source(const Statements *statements, const Item *line)
{
    const Run *run = statements->view->run;
    const char *file = catalog_text(statements->view->catalog, line->key.file);
    if (!g_hash_table_contains(statements->sources, file)) {
        g_autofree char *location = source_locate(&(SourcePlaces){0}, run, file);
        g_autoptr(SourceText) found = source_text_read(location);
        const bool is_usable = found && !run_source_changed(run, file, found);
        g_hash_table_insert(statements->sources, (gpointer)file, is_usable ? g_steal_pointer(&found) : NULL);
    }
    const SourceText *source = g_hash_table_lookup(statements->sources, file);
    return source ? catalog_keep(statements->view->catalog, source_text_line(source, line->key.line)) : NULL;
}

static LineRow timed_row(const Statements *statements, const Ranking *timed, guint index)
{
    LineRow row = start_row(statements, timed, index);
    row.self = entry_cell(row.ranked.entry, SLOT_SELF);
    if (!row.text && statements->view->selection->own_code)
        row.text = text_from_source(statements, row.ranked.item);
    const LineFigure *count = find_line(statements->counts, row.ranked.item);
    if (count) {
        row.count = count->sum;
        join_item(&row, count->item);
    }
    return row;
}

static LineRow counted_row(const Statements *statements, const Ranking *counted, guint index)
{
    LineRow row = start_row(statements, counted, index);
    row.count = row.ranked.entry->figures[SLOT_CALLS];
    ranked_row_fill_spread(&row.ranked, UNKNOWN_CELL);
    const LineFigure *time = find_line(statements->times, row.ranked.item);
    if (time) {
        row.self = figure_cell(time->sum, view_divisor(statements->view));
        join_item(&row, time->item);
    } else {
        row.self = statements->times ? integer_cell(0) : UNKNOWN_CELL;
    }
    return row;
}

static void add_row(Statements *statements, const LineRow *row)
{
    if (table_rows(statements->table) == 0)
        statements->hottest_lacks_text = !row->text && row->ranked.item->key.line;
    statements->any_approximate |= row->approximate;
    table_add_row(statements->table, row, row->ranked.style);
}

static bool lists_unsampled_lines(const Statements *statements)
{
    const Selection *selection = statements->view->selection;
    const bool cut_by_share = selection->items.rule != ITEMS_ALL && selection->items.rule != ITEMS_FIRST;
    const bool split = selection->statistic == STATISTIC_PER_PEER || selection->threads == THREAD_VIEW_SPLIT;
    return statements->counts && !cut_by_share && !split && further_count(statements->view) == 0;
}

/* Lines that were counted but never sampled follow the others, as far as --item leaves room. */
static bool add_unsampled_rows(Statements *statements, Ranking *timed, GError **error)
{
    const RankingSpec spec = {.kind = KIND_LINE_COUNT, .slot = SLOT_CALLS, .uncut = true, .supporting = true};
    g_autoptr(Ranking) counted = ranking_create(statements->whole_view, &spec, error);
    if (!counted)
        return false;
    const ItemLimit limit = statements->view->selection->items;
    for (guint i = 0; i < counted->entries->len; i++) {
        if (find_line(statements->times, entry_item(counted, ranking_entry(counted, i))))
            continue;
        if (limit.rule == ITEMS_FIRST && table_rows(statements->table) >= limit.amount) {
            timed->left_out++;
            continue;
        }
        LineRow row = counted_row(statements, counted, i);
        row.never_sampled = true;
        add_row(statements, &row);
    }
    return true;
}

static bool list_by_time(Statements *statements, GError **error)
{
    RankingSpec spec = {.kind = KIND_LINE, .slot = SLOT_SELF, .whole_catalog = statements->counts != NULL};
    if (statements->view->selection->own_code) {
        if (!own_lines_prepare(statements->view, error))
            return false;
        spec.reader = own_lines_of_peer;
        spec.pooled = statements->view->run->flags & RUN_SUMMARY_ONLY ? own_lines_pooled : NULL;
    }
    g_autoptr(Ranking) timed = ranking_create(statements->view, &spec, error);
    if (!timed)
        return false;
    statements->table = create_table(statements, timed);
    for (guint i = 0; i < timed->entries->len; i++) {
        const LineRow row = timed_row(statements, timed, i);
        add_row(statements, &row);
    }
    if (lists_unsampled_lines(statements) && !add_unsampled_rows(statements, timed, error))
        return false;
    ranked_table_finish(statements->table, timed, "line");
    return remark_on_lines(statements->table, timed, error);
}

static bool list_by_count(Statements *statements, GError **error)
{
    const RankingSpec spec = {
        .kind = KIND_LINE_COUNT, .slot = SLOT_CALLS, .whole_catalog = statements->times != NULL};
    g_autoptr(Ranking) counted = ranking_create(statements->whole_view, &spec, error);
    if (!counted)
        return false;
    if (further_count(statements->view) > 0) {
        document_warn(statements->view->document,
                      "lines in the order of their counts show only the first counter");
    }
    statements->table = create_table(statements, counted);
    for (guint i = 0; i < counted->entries->len; i++) {
        const LineRow row = counted_row(statements, counted, i);
        add_row(statements, &row);
    }
    ranked_table_finish(statements->table, counted, "line");
    return true;
}

static void add_remarks(const Statements *statements)
{
    if (statements->counts && statements->view->counter->peers > 1) {
        table_remark(statements->table, "Counts, and %s per count, are those of all peers together.",
                     view_wording(statements->view).figures);
    }
    if (statements->any_approximate)
        table_remark(statements->table, "~ The count is approximate.");
    if (statements->hottest_lacks_text) {
        table_remark(statements->table,
                     "The source was not found at import; `import --source-dir DIR` says where it is.");
    }
}

static bool run(View *view, GError **error)
{
    const bool has_times = dataset_has(view->dataset, KIND_LINE);
    const bool has_counts = dataset_has(view->dataset, KIND_LINE_COUNT);
    if (!has_counts && !view_require(view, KIND_LINE, error))
        return false;
    g_auto(Statements) statements = {
        .view = view,
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)source_text_destroy)};
    if (!open_whole_view(&statements, error))
        return false;
    if (has_times && has_counts && !index_times_and_counts(&statements, error))
        return false;

    const bool sorts_by_count = sort_slot(view, KIND_LINE_COUNT, SLOT_SELF) == SLOT_CALLS;
    const bool by_count = has_counts && (!has_times || sorts_by_count);
    const bool listed = by_count ? list_by_count(&statements, error) : list_by_time(&statements, error);
    if (!listed)
        return false;
    add_remarks(&statements);
    return true;
}

static bool is_default(const Dataset *dataset)
{
    return best_figures(dataset) == BEST_LINE_COUNTS;
}

const Analysis statements_analysis = {
    .option = "statements",
    .summary = "hot source lines, by time or else by count",
    .run = run,
    .shows_further = true,
    .is_default = is_default,
    .on_page = PAGE_USUALLY,
};
