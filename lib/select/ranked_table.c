#include "lib/select/ranked_table.h"

/* One selected peer of many keeps the columns in CSV and JSON, so that their shape follows the run. */
static bool has_spread_columns(const Ranking *ranking)
{
    return ranking->view->counter->peers > 1;
}

bool ranking_has_spread(const Ranking *ranking)
{
    return ranking->per_peer ? has_spread_columns(ranking) : ranking->view->peers > 1;
}

Visibility shown_if_room(const Ranking *ranking)
{
    return ranking_has_spread(ranking) || ranking_has_further(ranking) ? SHOW_LONG : SHOW_ALWAYS;
}

/* ---- Rows ---- */

/* 100 x (value - mean) / mean, where the mean is sum / peers. */
static Cell skew_cell(Figure value, Figure sum, uint32_t peers)
{
    const WideFigure scaled = (WideFigure)value * peers;
    const WideFigure whole = (WideFigure)figure_or_zero(sum);
    if (scaled == whole)
        return real_cell(0);
    const double difference = scaled > whole ? (double)(scaled - whole) : -(double)(whole - scaled);
    return real_cell(100 * difference / (double)whole);
}

void ranked_row_fill_spread(RankedRow *row, Cell cell)
{
    for (SpreadColumn column = 0; column < SPREAD_COLUMN_COUNT; column++)
        row->spread[column] = cell;
}

void ranked_row_set_spread(RankedRow *row, Slot slot)
{
    const RankingEntry *entry = row->entry;
    Cell *cells = row->spread;
    ranked_row_fill_spread(row, UNKNOWN_CELL);
    const Tally *tally = entry->over_peers ? summary_tally(entry->over_peers, entry->item) : NULL;
    if (!tally)
        return;
    cells[SPREAD_CALLS_SUM] = figure_cell(tally->sums[SLOT_CALLS], 1);

    /* An estimate from pooled figures knows nothing of single peers. */
    if (summary_peers(entry->over_peers) <= 1 && ranking_has_spread(row->ranking))
        return;
    cells[SPREAD_PEERS] = integer_cell(tally->peers);
    const Figure sum = tally->sums[slot];
    if (!figure_known(sum))
        return;

    const uint32_t peers = view_compared_peers(row->ranking->view, entry->over_peers, tally);

    /* A skew is from the row's own figure: one peer's, or the mean. */
    const Figure own_sum = row->ranking->per_peer ? entry->figures[slot] : sum;
    const uint32_t own_peers = row->ranking->per_peer ? 1 : peers;
    const Spread spread = summary_spread(entry->over_peers, entry->item, slot);
    if (!figure_known(spread.max))
        return;
    cells[SPREAD_MEAN] = figure_cell(sum, peers);
    cells[SPREAD_MIN] = integer_cell(spread.min);
    cells[SPREAD_MIN_PEER] = figure_cell(spread.min_peer, 1);
    cells[SPREAD_MAX] = integer_cell(spread.max);
    cells[SPREAD_MAX_PEER] = figure_cell(spread.max_peer, 1);
    if (spread.max == 0 && sum > 0)
        return; /* the source rounded its extremes away */
    cells[SPREAD_MIN_SKEW] = skew_cell(spread.min, own_sum, own_peers);
    cells[SPREAD_MAX_SKEW] = skew_cell(spread.max, own_sum, own_peers);
    cells[SPREAD_DEVIATION] = real_cell(spread_deviation(&spread, sum, peers));
    cells[SPREAD_MAX_OVER_MEAN] = ratio_cell(spread.max, sum, peers);
}

static bool starts_next_peer(const Ranking *ranking, guint index)
{
    if (index == 0 || ranking->view->selection->statistic != STATISTIC_PER_PEER)
        return false;
    return ranking_entry(ranking, index)->peer != ranking_entry(ranking, index - 1)->peer;
}

RankedRow ranked_row(const Ranking *ranking, guint index)
{
    /* Rows are asked for in turn, and their items and routines lie all over memory. */
    enum { ITEMS_AHEAD = 8, ROUTINES_AHEAD = 4 };
    if (index + ITEMS_AHEAD < ranking->entries->len) {
        __builtin_prefetch(entry_item(ranking, ranking_entry(ranking, index + ITEMS_AHEAD)));
        __builtin_prefetch(entry_routine(ranking, ranking_entry(ranking, index + ROUTINES_AHEAD)));
    }
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Item *item = entry_item(ranking, entry);
    RankedRow row = {.ranking = ranking,
                     .entry = entry,
                     .item = item,
                     .routine = catalog_routine(ranking->catalog, item->key.routine),
                     .style = starts_next_peer(ranking, index) ? ROW_GAP_ABOVE : ROW_PLAIN};
    if (has_spread_columns(ranking))
        ranked_row_set_spread(&row, ranking->slot);
    return row;
}

/* ---- The table ---- */

static Cell print_peer(const CellSource *source)
{
    const RankedRow *row = source->row;
    return integer_cell(row->entry->peer);
}

static Cell print_thread(const CellSource *source)
{
    const RankedRow *row = source->row;
    return integer_cell(row->entry->thread);
}

static Cell print_spread(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->spread[source->argument];
}

Table *ranked_table_create(const Ranking *ranking, const char *key, const char *title)
{
    const bool threads_apart = ranking->view->selection->threads == THREAD_VIEW_SPLIT;
    const Column columns[] = {
        {"peer", "peer", COLUMN_ID, ranking->per_peer ? SHOW_ALWAYS : SHOW_NEVER, print_peer},
        {"thread", "thread", COLUMN_ID, threads_apart ? SHOW_ALWAYS : SHOW_NEVER, print_thread},
    };
    Table *table = document_add_table(ranking->view->document, key, title);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

enum { FURTHER_SLOTS = SLOT_TOTAL + 1 };

FurtherArgument further_argument(const CellSource *source)
{
    return (FurtherArgument){.index = (guint)source->argument / FURTHER_SLOTS,
                             .slot = (Slot)(source->argument % FURTHER_SLOTS)};
}

Cell print_further(const CellSource *source)
{
    const RankedRow *row = source->row;
    const FurtherArgument argument = further_argument(source);
    return further_cell(further_at(row->ranking->view, argument.index),
                        row->entry->further[argument.index].slots[argument.slot], row->ranking->per_peer);
}

void ranked_table_add_further_with(Table *table, const Ranking *ranking, CellPrinter print)
{
    if (!ranking_has_further(ranking))
        return;
    const View *view = ranking->view;
    const char *const *slot_names = kind_info(ranking->kind)->slot_names;
    const Slot ranked = ranking->measure == SLOT_TOTAL || !slot_names[SLOT_SELF] ? SLOT_TOTAL : SLOT_SELF;
    for (guint index = 0; index < further_count(view); index++) {
        const Further *further = further_at(view, index);
        const char *name = further->heading.name;
        for (Slot slot = 0; slot < (Slot)FURTHER_SLOTS; slot++) {
            if (!slot_names[slot])
                continue;
            const bool needs_no_word = slot == SLOT_SELF && ranked == SLOT_SELF;
            const Column column = {
                .key = slot_names[slot],
                .heading = needs_no_word ? name : table_keep(table, "%s %s", slot_names[slot], name),
                .type = further_column_type(further),
                .visibility = slot == ranked ? SHOW_ALWAYS : SHOW_LONG,
                .print = print,
                .argument = (int)(index * FURTHER_SLOTS + slot),
                .counter = &further->heading};
            table_add_columns(table, &column, 1);
        }
    }
}

void ranked_table_add_further(Table *table, const Ranking *ranking)
{
    ranked_table_add_further_with(table, ranking, print_further);
}

#define REMARK_ON_SOME_PEERS "Min, max and skew are over the peers that have the row, as is their mean."
#define REMARK_ON_PATHS \
    "The source gives min and max of call paths, and they do not add up; see --call-trace."

/* What the listed rows lack, in a run that has only statistics over its peers. */
typedef struct {
    bool some_peers; /* some row is not on all */
    bool extremes;
} StatisticsGaps;

static StatisticsGaps find_gaps(const Ranking *ranking, Slot slot)
{
    StatisticsGaps gaps = {0};
    if (!(ranking->view->run->flags & RUN_STATISTICS_ONLY))
        return gaps;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const Tally *tally = entry->over_peers ? summary_tally(entry->over_peers, entry->item) : NULL;
        if (!tally || !figure_known(tally->sums[slot]))
            continue;
        const bool has_extremes = figure_known(summary_spread(entry->over_peers, entry->item, slot).max);
        gaps.extremes |= !has_extremes;
        gaps.some_peers |= has_extremes && tally->peers < summary_peers(entry->over_peers);
    }
    return gaps;
}

static void remark_on_gaps(Table *table, const Ranking *ranking, StatisticsGaps gaps)
{
    if (gaps.some_peers)
        table_remark(table, REMARK_ON_SOME_PEERS);
    if (gaps.extremes && ranking->kind == KIND_ROUTINE && dataset_has(ranking->view->dataset, KIND_PATH))
        table_remark(table, REMARK_ON_PATHS);
}

void ranked_table_add_spread_of(Table *table, const Ranking *ranking, Slot slot)
{
    if (!has_spread_columns(ranking))
        return;
    const KindInfo *info = kind_info(ranking->kind);
    const char *calls_name = info->slot_names[SLOT_CALLS];
    if (calls_name) {
        const char *key = table_keep(table, "%s_sum", calls_name);
        const Column sum = {key, "", COLUMN_COUNT, SHOW_DATA, print_spread, .argument = SPREAD_CALLS_SUM};
        table_add_columns(table, &sum, 1);
    }

    const ColumnType type = info->is_time[slot] ? COLUMN_TIME : COLUMN_COUNT;
    const Visibility usual = ranking_has_spread(ranking) ? SHOW_ALWAYS : SHOW_DATA;
    const Visibility extra = ranking_has_spread(ranking) ? SHOW_LONG : SHOW_DATA;
    const StatisticsGaps gaps = find_gaps(ranking, slot);
    const bool has_own_mean = ranking->view->run->flags & RUN_STATISTICS_ONLY;
    const Visibility own_mean = gaps.some_peers ? usual : SHOW_DATA;
    const char *min_heading = slot == SLOT_SELF ? "min" : table_keep(table, "min %s", info->slot_names[slot]);
    const char *max_heading = slot == SLOT_SELF ? "max" : table_keep(table, "max %s", info->slot_names[slot]);
    const Column columns[] = {
        {"min", min_heading, type, usual, print_spread, .argument = SPREAD_MIN},
        {"min_skew", "skew", COLUMN_CHANGE, extra, print_spread, .argument = SPREAD_MIN_SKEW},
        {"min_peer", "at", COLUMN_ID, usual, print_spread, .argument = SPREAD_MIN_PEER},
        {"max", max_heading, type, usual, print_spread, .argument = SPREAD_MAX},
        {"max_skew", "skew", COLUMN_CHANGE, usual, print_spread, .argument = SPREAD_MAX_SKEW},
        {"max_peer", "at", COLUMN_ID, usual, print_spread, .argument = SPREAD_MAX_PEER},
        {"stddev", "stddev", type, extra, print_spread, .argument = SPREAD_DEVIATION},
        {"max_over_mean", "max/mean", COLUMN_NUMBER, extra, print_spread, .argument = SPREAD_MAX_OVER_MEAN},
        {"peers", "peers", COLUMN_COUNT, gaps.some_peers ? usual : extra, print_spread,
         .argument = SPREAD_PEERS},
        {"mean_of_peers", "their mean", type, has_own_mean ? own_mean : SHOW_NEVER, print_spread,
         .argument = SPREAD_MEAN},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    remark_on_gaps(table, ranking, gaps);
}

void ranked_table_add_spread(Table *table, const Ranking *ranking)
{
    ranked_table_add_spread_of(table, ranking, ranking->slot);
}

static void remove_remark(Table *table, const char *remark)
{
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(table->remarks, remark, g_str_equal, &index))
        g_ptr_array_remove_index(table->remarks, index);
}

void ranked_table_hide_spread(Table *table)
{
    for (guint i = 0; i < table->columns->len; i++) {
        Column *column = table_column(table, i);
        if (column->print == print_spread && column->visibility == SHOW_ALWAYS)
            column->visibility = SHOW_LONG;
    }
    remove_remark(table, REMARK_ON_SOME_PEERS);
    remove_remark(table, REMARK_ON_PATHS);
}

void ranked_table_add_rows(Table *table, const Ranking *ranking)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankedRow row = ranked_row(ranking, i);
        table_add_row(table, &row, row.style);
    }
}

void ranked_table_finish(Table *table, const Ranking *ranking, const char *noun)
{
    if (ranking->left_out == 0) {
        if (ranking->entries->len == 0)
            table_remark(table, "No %s is selected.", noun);
        return;
    }
    const char *share = "";
    const bool misses_some = ranking->measure == SLOT_SELF && ranking->view->run->flags & RUN_SELF_INCOMPLETE;
    /* A loop's time holds that of the loops within it. */
    const bool rows_overlap = ranking->kind == KIND_LOOP && ranking_measures_time(ranking);
    if (figure_known(ranking->left_out_measure) && ranking->whole_base > 0 && !misses_some && !rows_overlap) {
        const double percent = 100 * (double)ranking->left_out_measure / (double)ranking->whole_base;
        const char *measure = kind_info(ranking->kind)->slot_names[ranking->measure];
        share = table_keep(table, ", with %s of the %s", percent_words(percent, 1).text,
                           ranking_measures_time(ranking) ? view_wording(ranking->view).noun : measure);
    }
    table->left_out = left_out_remark(ranking->left_out, noun, share);
}

/* ---- Labels ---- */

Namesakes *ranking_namesakes(const Ranking *ranking)
{
    Namesakes *namesakes = namesakes_create();
    if (!ranking->view->selection->for_people)
        return namesakes;
    /* By item, which is the order in memory. */
    const Id last = catalog_last_item(ranking->catalog, ranking->kind);
    g_autofree bool *is_ranked = g_new0(bool, (size_t)last + 1);
    for (guint i = 0; i < ranking->entries->len; i++)
        is_ranked[ranking_entry(ranking, i)->item] = true;
    for (Id item = 1; item <= last; item++) {
        if (!is_ranked[item])
            continue;
        const Id id = catalog_item(ranking->catalog, ranking->kind, item)->key.routine;
        const Routine *routine = catalog_routine(ranking->catalog, id);
        namesakes_add(namesakes, routine->name, routine);
    }
    return namesakes;
}

const char *ranked_row_label(const RankedRow *row, const Namesakes *namesakes, Table *table)
{
    const Routine *routine = row->routine;
    const char *label = table_routine_name(table, routine);
    const bool told_by_host = label != routine->name;
    if (namesakes_share(namesakes, routine->name) && !told_by_host) {
        /* The scope of an inlined routine says that it is one. */
        label = table_own(table, namesake_label(routine->name, routine));
    } else if (routine->flags & ROUTINE_INLINED) {
        label = table_keep(table, "%s (inlined)", label);
    }
    if (routine->flags & ROUTINE_INLINED)
        return label;
    if (routine->flags & ROUTINE_OVERHEAD)
        label = table_keep(table, "%s (profiler overhead)", label);
    if (row->item->flags & ITEM_APPROXIMATE)
        label = table_keep(table, "%s (approximate)", label);
    return label;
}

/* ---- Printers ---- */

Cell print_percent(const CellSource *source)
{
    const RankedRow *row = source->row;
    return ratio_cell(row->entry->figures[row->ranking->measure], row->entry->base, 100);
}

Cell print_figure(const CellSource *source)
{
    const RankedRow *row = source->row;
    return entry_cell(row->entry, (Slot)source->argument);
}

Cell print_time_per_call(const CellSource *source)
{
    const RankedRow *row = source->row;
    return entry_time_per(row->entry, (Slot)source->argument, SLOT_CALLS);
}

Cell print_totals_estimated(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(view_estimates_totals(row->ranking->view));
}

Cell print_routine_name(const CellSource *source)
{
    const RankedRow *row = source->row;
    return table_routine_cell(source->table, row->routine);
}

Cell print_routine_symbol(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine ? text_cell(row->routine->symbol) : UNKNOWN_CELL;
}

Cell print_routine_file(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine ? text_cell(row->routine->file) : UNKNOWN_CELL;
}

Cell print_routine_line(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine ? line_cell(row->routine->line) : UNKNOWN_CELL;
}

Cell print_routine_place(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine ? table_place_cell(source->table, row->routine->file, row->routine->line)
                        : UNKNOWN_CELL;
}

Cell print_event_type(const CellSource *source)
{
    const RankedRow *row = source->row;
    return row->routine ? text_cell(event_type_name(row->routine->type)) : UNKNOWN_CELL;
}

Cell print_item_file(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(catalog_text(row->ranking->catalog, row->item->key.file));
}

Cell print_item_line(const CellSource *source)
{
    const RankedRow *row = source->row;
    return line_cell(row->item->key.line);
}

Cell print_item_place(const CellSource *source)
{
    const RankedRow *row = source->row;
    const char *file = catalog_text(row->ranking->catalog, row->item->key.file);
    return table_place_cell(source->table, file, row->item->key.line);
}

Cell print_item_label(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(catalog_text(row->ranking->catalog, row->item->key.label));
}
