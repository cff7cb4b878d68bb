/* Hot source lines: sampled time, execution counts, or both joined by file and line.
 * Counts are of the whole run, since gcov adds up all ranks and threads in one file. */
#include "lib/report/analysis.h"
#include "lib/select/ranking.h"
#include "lib/source/line_index.h"

#include <string.h>

typedef struct {
    View *view;
    Selection whole; /* the view's, but summed over every peer and thread */
    View *whole_view;
    LineIndex *times;     /* over the selected peers; all three are NULL unless the run has both kinds */
    LineIndex *all_times; /* over every peer */
    LineIndex *counts;
    Table *table;
    bool approximate;
    bool lacks_text;
} Statements;

static void statements_clear(Statements *statements)
{
    line_index_destroy(statements->times);
    line_index_destroy(statements->all_times);
    line_index_destroy(statements->counts);
    if (statements->whole_view) {
        /* The table borrows from its excerpts. */
        GArray *excerpts = statements->whole_view->excerpts;
        g_array_append_vals(statements->view->excerpts, excerpts->data, excerpts->len);
        g_array_set_clear_func(excerpts, NULL);
    }
    view_destroy(statements->whole_view);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statements, statements_clear)

static LineIndex *index_lines(View *view, Kind kind, GError **error)
{
    const Summary *summary = view_summary(view, kind, error);
    return summary ? line_index_create(view->catalog, kind, summary) : NULL;
}

static bool prepare(Statements *statements, GError **error)
{
    View *view = statements->view;
    statements->whole = *view->selection;
    statements->whole.peers = NULL;
    statements->whole.statistic = STATISTIC_SUM;
    statements->whole.threads = 0;
    statements->whole_view = view_create(view->dataset, &statements->whole, view->document, error);
    if (!dataset_has(view->dataset, KIND_LINE) || !dataset_has(view->dataset, KIND_LINE_COUNT))
        return true;
    statements->times = index_lines(view, KIND_LINE, error);
    statements->all_times = statements->times ? index_lines(statements->whole_view, KIND_LINE, error) : NULL;
    statements->counts =
        statements->all_times ? index_lines(statements->whole_view, KIND_LINE_COUNT, error) : NULL;
    return statements->counts != NULL;
}

static void start_table(Statements *statements, const Ranking *ranking)
{
    const Column figures[] = {
        {"percent", ranking->kind == KIND_LINE ? "%" : "count%", COLUMN_SHARE, SHOW_ALWAYS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS},
        {"self_per_execution", "self/count", COLUMN_DURATION, SHOW_ALWAYS},
    };
    /* Beside both counts and the spread over peers, the source needs the routine's room. */
    const bool crowded = ranking->kind == KIND_LINE && statements->counts && ranking_has_spread(ranking);
    const Column places[] = {
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
        {"routine", "routine", COLUMN_NAME, crowded ? SHOW_LONG : SHOW_ALWAYS},
        {"statement", "source", COLUMN_NAME, SHOW_PEOPLE},
        {"source", "", COLUMN_TEXT, SHOW_DATA},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA},
    };
    statements->table = ranking_start_table(ranking, "statements", "Statements");
    table_add_columns(statements->table, figures, G_N_ELEMENTS(figures));
    if (ranking->kind == KIND_LINE)
        ranking_add_spread_columns(ranking, statements->table);
    table_add_columns(statements->table, places, G_N_ELEMENTS(places));
}

static Cell per_execution(const Statements *statements, const Item *item, Figure count)
{
    const LineFigure *time = line_index_find(statements->all_times, item->key.file, item->key.line);
    return time && count > 0 ? ratio_cell(time->sum, count, 1) : UNKNOWN_CELL;
}

/* `other` is the same line's item of the other kind, or NULL. */
static void put_place(Statements *statements, const Catalog *catalog, const Item *item, const Item *other)
{
    Table *table = statements->table;
    const char *file = catalog_text(catalog, item->key.file);
    const char *text = item->text || !other ? item->text : other->text;
    const Routine *routine =
        catalog_routine(catalog, item->key.routine || !other ? item->key.routine : other->key.routine);
    const bool approximate = (item->flags | (other ? other->flags : 0)) & ITEM_APPROXIMATE;
    const Cell place = table_place_cell(table, file, item->key.line);
    statements->approximate |= approximate;
    statements->lacks_text |= !text && item->key.line && table_rows(table) == 1;
    table_put(table, approximate && file ? text_cell(table_keep(table, "%s ~", place.text)) : place);
    table_put(table, text_cell(file));
    table_put(table, line_cell(item->key.line));
    table_put(table, text_cell(routine ? routine->name : NULL));
    table_put(table, text_cell(text ? text + strspn(text, " \t") : NULL));
    table_put(table, text_cell(text));
    table_put(table, flag_cell(approximate));
}

static void add_timed_row(Statements *statements, const Ranking *ranking, guint index)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Item *item = entry_item(ranking, entry);
    const LineFigure *count = line_index_find(statements->counts, item->key.file, item->key.line);
    Table *table = statements->table;
    ranking_start_row(ranking, table, index, 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_SELF));
    table_put(table, figure_cell(count ? count->sum : FIGURE_UNKNOWN, 1));
    table_put(table, per_execution(statements, item, count ? count->sum : 0));
    ranking_put_spread(ranking, table, entry);
    put_place(statements, ranking->catalog, item, count ? count->item : NULL);
}

/* `timed` is the ranking whose table this is, or NULL if the table is of counts. */
static void add_counted_row(Statements *statements, const Ranking *counted, const RankingEntry *entry,
                            const Ranking *timed)
{
    const Item *item = entry_item(counted, entry);
    const LineFigure *time = line_index_find(statements->times, item->key.file, item->key.line);
    const Figure self = time ? time->sum : statements->times ? 0 : FIGURE_UNKNOWN;
    Table *table = statements->table;
    table_start_row(table, 0);
    table_put(table, timed ? real_cell(0) : entry_percent(counted, entry));
    table_put(table, figure_cell(self, view_divisor(statements->view)));
    table_put(table, entry_cell(entry, SLOT_CALLS));
    table_put(table, per_execution(statements, item, entry->figures[SLOT_CALLS]));
    if (timed)
        ranking_put_spread(timed, table, &(RankingEntry){.over_peers = entry->over_peers});
    put_place(statements, counted->catalog, item, time ? time->item : NULL);
}

/* Lines that were counted but never sampled follow the others, as far as --item leaves room. */
static bool add_unsampled_rows(Statements *statements, Ranking *timed, GError **error)
{
    const Selection *selection = statements->view->selection;
    const bool cut_by_share = selection->items.rule != ITEMS_ALL && selection->items.rule != ITEMS_FIRST;
    if (!statements->counts || cut_by_share || selection->statistic == STATISTIC_PER_PEER ||
        selection->threads == THREAD_VIEW_SPLIT)
        return true;
    const RankingSpec spec = {.kind = KIND_LINE_COUNT, .slot = SLOT_CALLS, .uncut = true, .supporting = true};
    g_autoptr(Ranking) counted = ranking_create(statements->whole_view, &spec, error);
    for (guint i = 0; counted && i < counted->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(counted, i);
        const ItemKey *key = &entry_item(counted, entry)->key;
        if (line_index_find(statements->times, key->file, key->line))
            continue;
        if (selection->items.rule == ITEMS_FIRST &&
            table_rows(statements->table) >= selection->items.amount) {
            timed->left_out++;
        } else {
            add_counted_row(statements, counted, entry, timed);
        }
    }
    return counted != NULL;
}

static void add_remarks(const Statements *statements)
{
    if (statements->counts && statements->view->run->peers > 1)
        table_remark(statements->table, "Counts, and times per count, are those of all peers together.");
    if (statements->approximate)
        table_remark(statements->table, "~ The count is approximate.");
    if (statements->lacks_text) {
        table_remark(statements->table,
                     "The source was not found at import; `import --source-dir DIR` says where it is.");
    }
}

static bool run(View *view, GError **error)
{
    const bool by_count =
        dataset_has(view->dataset, KIND_LINE_COUNT) &&
        (!dataset_has(view->dataset, KIND_LINE) || sort_slot(view, KIND_LINE_COUNT, SLOT_SELF) == SLOT_CALLS);
    g_auto(Statements) statements = {.view = view};
    if ((!by_count && !view_require(view, KIND_LINE, error)) || !prepare(&statements, error))
        return false;
    const RankingSpec spec = {.kind = by_count ? KIND_LINE_COUNT : KIND_LINE,
                              .slot = by_count ? SLOT_CALLS : SLOT_SELF,
                              .whole_catalog = statements.counts != NULL};
    g_autoptr(Ranking) ranking = ranking_create(by_count ? statements.whole_view : view, &spec, error);
    if (!ranking)
        return false;
    start_table(&statements, ranking);
    for (guint i = 0; i < ranking->entries->len; i++) {
        if (by_count) {
            add_counted_row(&statements, ranking, ranking_entry(ranking, i), NULL);
        } else {
            add_timed_row(&statements, ranking, i);
        }
    }
    if (!by_count && !add_unsampled_rows(&statements, ranking, error))
        return false;
    ranking_finish_table(ranking, statements.table, "line");
    add_remarks(&statements);
    return true;
}

const Analysis statements_analysis = {"statements", "hot source lines, by time or else by count", run, false};
