/* Each process's time, messages and use of resources, and the hosts that ran them. */
#include "lib/model/statistics.h"
#include "lib/report/analysis.h"
#include "lib/report/hosts.h"
#include "lib/select/ranked_table.h"

/* A peer is called slow when its own work is this many times the average. */
#define SLOW_FACTOR 1.05

/* People get a table of times and one of counts, since a column has one unit. Data has all in one. */
typedef enum { TABLE_OF_TIMES, TABLE_OF_COUNTS, TABLE_OF_ALL } TableContent;

typedef struct {
    RankedRow ranked;
    const char *section;
    bool is_time;
    Cell value;
} StatisticRow;

static const char *label_of(const Ranking *ranking, const RankingEntry *entry)
{
    return catalog_text(ranking->catalog, entry_item(ranking, entry)->key.label);
}

/* Known statistics go in the order of their list, and others after them by name. */
static int compare_entries(gconstpointer left, gconstpointer right, gpointer ranking)
{
    const RankingEntry *a = left, *b = right;
    const char *a_label = label_of(ranking, a);
    const char *b_label = label_of(ranking, b);
    int order = COMPARE(a->peer, b->peer);
    if (order == 0)
        order = COMPARE(statistic_labelled(a_label), statistic_labelled(b_label));
    if (order == 0)
        order = g_strcmp0(a_label, b_label);
    if (order == 0)
        order = COMPARE(a->thread, b->thread);
    return order;
}

static StatisticRow statistic_row(const Ranking *ranking, guint index)
{
    StatisticRow row = {.ranked = ranked_row(ranking, index)};
    const RankingEntry *entry = row.ranked.entry;
    const char *section = statistic_labelled(label_of(ranking, entry))->section;
    row.section = section ? section : "other";
    row.is_time = figure_known(entry->figures[SLOT_SELF]);
    const Slot slot = row.is_time ? SLOT_SELF : SLOT_CALLS;
    row.value = entry_cell(entry, slot);
    ranked_row_set_spread(&row.ranked, slot);
    return row;
}

/* For an amount in columns that also hold counts, which no renderer scales. */
static void convert_for_data(StatisticRow *row)
{
    const Figure scale = unit_data_scale(row->ranked.ranking->view->counter->unit);
    Cell *spread = row->ranked.spread;
    Cell *times[] = {&row->value, &spread[SPREAD_MIN], &spread[SPREAD_MAX], &spread[SPREAD_DEVIATION]};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        *times[i] = real_cell(cell_number(*times[i]) / (double)scale);
}

/* Beside a counter that is no time, only the sums of routines are in its unit. */
static bool is_in_unit_of_counter(const RankedRow *row)
{
    const char *label = label_of(row->ranking, row->entry);
    return unit_is_time(row->ranking->view->counter->unit) || strcmp(label, STAT_PROFILED) == 0 ||
           strcmp(label, STAT_COMMUNICATION) == 0;
}

static bool belongs_in(TableContent content, const StatisticRow *row)
{
    if (row->is_time && !is_in_unit_of_counter(&row->ranked))
        return false;
    if (content == TABLE_OF_ALL)
        return true;
    if (strcmp(row->section, SECTION_HOST) == 0)
        return false; /* the table of hosts has it */
    return row->is_time == (content == TABLE_OF_TIMES);
}

static Cell print_section(const CellSource *source)
{
    const StatisticRow *row = source->row;
    return text_cell(row->section);
}

/* "profiled time" is "profiled cycles" in that counter. */
static Cell print_statistic(const CellSource *source)
{
    const StatisticRow *row = source->row;
    const Cell label = print_item_label(source);
    if (!row->is_time || label.type != CELL_TEXT || !g_str_has_suffix(label.text, " time"))
        return label;
    const int stem = (int)(strlen(label.text) - strlen("time"));
    return text_cell(
        table_keep(source->table, "%.*s%s", stem, label.text, view_wording(row->ranked.ranking->view).noun));
}

static Cell print_unit(const CellSource *source)
{
    const StatisticRow *row = source->row;
    return row->is_time ? text_cell(unit_name(row->ranked.ranking->view->counter->unit)) : UNKNOWN_CELL;
}

static Cell print_value(const CellSource *source)
{
    const StatisticRow *row = source->row;
    return row->value;
}

static Table *create_table(const Ranking *ranking, TableContent content)
{
    const bool averaged = view_divisor(ranking->view) > 1 && !ranking->per_peer;
    const ColumnType type = content == TABLE_OF_TIMES ? COLUMN_TIME : COLUMN_COUNT;
    const Column columns[] = {
        {"section", "", COLUMN_TEXT, SHOW_DATA, print_section},
        {"name", "statistic", COLUMN_TEXT, SHOW_ALWAYS, print_statistic},
        {"unit", "", COLUMN_TEXT, SHOW_DATA, print_unit},
        {"value", averaged ? "average" : "value", type, SHOW_ALWAYS, print_value},
    };
    g_autofree char *title = g_strconcat("Process ", view_wording(ranking->view).figures, NULL);
    Table *table = content == TABLE_OF_COUNTS ? ranked_table_create(ranking, NULL, "Process counts")
                                              : ranked_table_create(ranking, "process_summary", title);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    ranked_table_add_spread_of(table, ranking, content == TABLE_OF_TIMES ? SLOT_SELF : SLOT_CALLS);
    return table;
}

static Table *add_table(const Ranking *ranking, TableContent content)
{
    Table *table = create_table(ranking, content);
    const char *section_above = NULL;
    for (guint i = 0; i < ranking->entries->len; i++) {
        StatisticRow row = statistic_row(ranking, i);
        if (!belongs_in(content, &row))
            continue;
        if (content == TABLE_OF_ALL && row.is_time)
            convert_for_data(&row);
        const bool starts_section = section_above && strcmp(section_above, row.section) != 0;
        table_add_row(table, &row, starts_section ? ROW_GAP_ABOVE : row.ranked.style);
        section_above = row.section;
    }
    return table;
}

/* Ranks wait for one another, so elapsed time does not tell which is slow. */
static bool name_slow_peer(View *view, Table *table, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    Figure compute = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_COMPUTE, &compute, error))
        return false;
    Figure communication = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_COMMUNICATION, &communication, error))
        return false;
    if (view->peers < 2 || compute <= 0 || !figure_known(communication))
        return true;

    const Spread spread = summary_spread(summary, view_statistic_item(view, STAT_COMPUTE), SLOT_SELF);
    const double average = (double)compute / view->peers;
    if ((double)spread.max > SLOW_FACTOR * average) {
        const Unit unit = view->counter->unit;
        table_remark(table, "The %s is peer %d, with %s outside communication; the average is %s.",
                     view_wording(view).slowest, spread.max_peer, amount_words((double)spread.max, unit).text,
                     amount_words(average, unit).text);
    }
    return true;
}

static bool run(View *view, GError **error)
{
    Figure elapsed = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_ELAPSED, &elapsed, error))
        return false;
    Figure outside = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_OUTSIDE, &outside, error))
        return false;
    const bool has_counts = dataset_knows(view->dataset, KIND_PROCESS, SLOT_CALLS);
    /* Every run has its profiled time, which alone is no summary. */
    if (!figure_known(elapsed) && !figure_known(outside) && !has_counts) {
        return fail(error, ERROR_NO_DATA,
                    "this run (%s) has no process statistics beyond its profiled time; they come from "
                    "`profkit record`",
                    view->run->format);
    }
    const RankingSpec spec = {
        .kind = KIND_PROCESS, .whole_catalog = true, .unfiltered = true, .uncut = true, .supporting = true};
    g_autoptr(Ranking) ranking = ranking_create(view, &spec, error);
    if (!ranking)
        return false;
    g_array_sort_with_data(ranking->entries, compare_entries, ranking);

    if (!report_hosts(view, error))
        return false;
    const bool for_people = view->selection->for_people;
    Table *times = add_table(ranking, for_people ? TABLE_OF_TIMES : TABLE_OF_ALL);
    if (for_people && has_counts)
        add_table(ranking, TABLE_OF_COUNTS);
    return name_slow_peer(view, times, error);
}

const Analysis process_summary_analysis = {
    .option = "process-summary",
    .summary = "each peer's host, time, messages and use of resources",
    .run = run,
};
