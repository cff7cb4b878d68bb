#include "lib/compare/scaling/tables.h"

#include "lib/compare/scaling/causes.h"
#include "lib/model/runtime.h"
#include "lib/util/order.h"
#include "lib/util/real_text.h"

#include <math.h>

/* People see the times at so many sizes, unless they say --long. */
enum { MOST_SIZES_SHOWN = 6 };

/* A fraction is a percentage for people. This is its column's argument. */
enum { AS_FRACTION = 1, AS_PERCENT = 100 };

/* ---- Sizes ---- */

typedef struct {
    const Study *study;
    guint index;
    const StudySize *size;
} SizeRow;

static Cell print_size(const CellSource *source)
{
    const SizeRow *row = source->row;
    const double size = row->size->size;
    return size == floor(size) ? integer_cell((int64_t)size) : real_cell(size);
}

static Cell print_runs(const CellSource *source)
{
    const SizeRow *row = source->row;
    return integer_cell(row->size->runs->len);
}

static Cell print_time(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(row->size->time);
}

static Cell print_mean_time(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(row->size->mean_time);
}

static Cell print_least_time(const CellSource *source)
{
    const SizeRow *row = source->row;
    return row->size->runs->len > 1 ? real_cell(row->size->least_time) : BLANK_CELL;
}

static Cell print_most_time(const CellSource *source)
{
    const SizeRow *row = source->row;
    return row->size->runs->len > 1 ? real_cell(row->size->most_time) : BLANK_CELL;
}

static Cell print_speedup(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(study_speedup(row->study, row->index));
}

static Cell print_ideal_speedup(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(study_growth(row->study, row->index));
}

static Cell print_efficiency(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(source->argument * study_efficiency(row->study, row->index));
}

static Cell print_load_balance(const CellSource *source)
{
    const SizeRow *row = source->row;
    return real_cell(source->argument * row->size->load_balance);
}

static Cell print_ranks(const CellSource *source)
{
    const SizeRow *row = source->row;
    return integer_cell(row->size->ranks);
}

static Cell print_threads(const CellSource *source)
{
    const SizeRow *row = source->row;
    return integer_cell(row->size->threads);
}

/* Ranks and threads show where they change, and are not the size itself. */
static Visibility visibility_of_workers(const Study *study, AxisKind workers)
{
    if (study->options.axis.kind == workers)
        return SHOW_DATA;
    const StudySize *first = study_size(study, 0);
    for (guint i = 1; i < study->sizes->len; i++) {
        const StudySize *size = study_size(study, i);
        if (workers == AXIS_RANKS ? size->ranks != first->ranks : size->threads != first->threads)
            return SHOW_ALWAYS;
    }
    return SHOW_LONG;
}

Table *add_size_table(const Study *study)
{
    const Column columns[] = {
        {"size", axis_name(study->options.axis), COLUMN_ID, SHOW_ALWAYS, print_size},
        {"runs", "runs", COLUMN_COUNT, SHOW_ALWAYS, print_runs},
        {"time", run_set_wording(study->set).noun, COLUMN_TIME, SHOW_ALWAYS, print_time},
        {"least_time", "least", COLUMN_TIME, SHOW_ALWAYS, print_least_time},
        {"most_time", "most", COLUMN_TIME, SHOW_ALWAYS, print_most_time},
        {"mean_time", "average peer", COLUMN_TIME, SHOW_LONG, print_mean_time},
        {"speedup", "speed-up", COLUMN_NUMBER, SHOW_ALWAYS, print_speedup},
        {"ideal_speedup", "ideal", COLUMN_NUMBER, SHOW_ALWAYS, print_ideal_speedup},
        {"efficiency", "efficiency %", COLUMN_PERCENT, SHOW_PEOPLE, print_efficiency, AS_PERCENT},
        {"efficiency", "", COLUMN_NUMBER, SHOW_DATA, print_efficiency, AS_FRACTION},
        {"load_balance", "load balance %", COLUMN_PERCENT, SHOW_PEOPLE, print_load_balance, AS_PERCENT},
        {"load_balance", "", COLUMN_NUMBER, SHOW_DATA, print_load_balance, AS_FRACTION},
        {"ranks", "ranks", COLUMN_ID, visibility_of_workers(study, AXIS_RANKS), print_ranks},
        {"threads", "threads", COLUMN_ID, visibility_of_workers(study, AXIS_THREADS), print_threads},
    };
    Table *table = document_add_table(study->set->document, "scaling", "Sizes");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < study->sizes->len; i++)
        table_add_row(table, &(SizeRow){.study = study, .index = i, .size = study_size(study, i)}, ROW_PLAIN);
    return table;
}

/* ---- The cells of a routine or path ---- */

typedef struct {
    const Study *study;
    ItemLabels *labels;
    const StudyRow *figures;
} ItemRow;

static Cell print_name(const CellSource *source)
{
    const ItemRow *row = source->row;
    return table_copy_cell(source->table, row_label(row->labels, row->study, row->figures));
}

static Cell print_runtime(const CellSource *source)
{
    const ItemRow *row = source->row;
    const Routine *routine = row->figures->routine;
    return text_cell(routine ? runtime_name(routine_runtime(routine)) : NULL);
}

static Cell print_time_at(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row->figures->times[source->argument]);
}

static Cell amounts_cell(Table *table, const Study *study, const double *amounts)
{
    const double scale = (double)unit_data_scale(study->set->document->unit);
    const char **numerals = table_own(table, g_new0(const char *, study->sizes->len + 1));
    g_autoptr(GString) numeral = g_string_new(NULL);
    for (guint i = 0; i < study->sizes->len; i++) {
        g_string_truncate(numeral, 0);
        if (!isnan(amounts[i]))
            append_real(numeral, amounts[i] / scale);
        numerals[i] = table_keep(table, "%s", numeral->str);
    }
    return list_cell(numerals);
}

static Cell print_times(const CellSource *source)
{
    const ItemRow *row = source->row;
    return amounts_cell(source->table, row->study, row->figures->times);
}

static Cell print_totals(const CellSource *source)
{
    const ItemRow *row = source->row;
    return amounts_cell(source->table, row->study, row->figures->totals);
}

static Cell print_loss(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row->figures->loss);
}

static Cell print_share_of_loss(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(source->argument * study_share_of_loss(row->study, row->figures));
}

static Cell print_imbalance(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row_imbalance(row->figures));
}

static Cell print_cause(const CellSource *source)
{
    const ItemRow *row = source->row;
    const char *name = cause_name(row->figures->cause);
    return name ? text_cell(name) : BLANK_CELL;
}

static Cell print_waits_for(const CellSource *source)
{
    const ItemRow *row = source->row;
    if (!row->figures->awaited)
        return BLANK_CELL;
    return table_copy_cell(source->table, row_label(row->labels, row->study, row->figures->awaited));
}

static Cell print_model(const CellSource *source)
{
    const ItemRow *row = source->row;
    if (!row->figures->has_law || row->figures->law.quality != FIT_GOOD)
        return UNKNOWN_CELL;
    const double scale = (double)unit_data_scale(row->study->set->document->unit);
    return text_cell(table_own(source->table, law_formula(&row->figures->law, scale)));
}

static Cell print_fit(const CellSource *source)
{
    static const char *const names[] = {
        [FIT_POOR] = "poor", [FIT_CONSTANT] = "constant", [FIT_GOOD] = "good"};
    const ItemRow *row = source->row;
    return row->figures->has_law ? text_cell(names[row->figures->law.quality]) : UNKNOWN_CELL;
}

static Cell print_model_or_why_not(const CellSource *source)
{
    const ItemRow *row = source->row;
    if (row->figures->law.quality == FIT_GOOD)
        return print_model(source);
    return text_cell(row->figures->law.quality == FIT_POOR ? "none is sure" : "none beats a constant");
}

static Cell print_model_error(const CellSource *source)
{
    const ItemRow *row = source->row;
    return row->figures->has_law ? real_cell(source->argument * row->figures->law.error) : UNKNOWN_CELL;
}

static Cell print_predicted(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row->figures->predicted.value);
}

static Cell print_predicted_low(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row->figures->predicted.low);
}

static Cell print_predicted_high(const CellSource *source)
{
    const ItemRow *row = source->row;
    return real_cell(row->figures->predicted.high);
}

/* ---- Choosing the rows ---- */

/* StudyRow, borrowed. */
static GPtrArray *filter_rows(const Study *study)
{
    const RunSet *set = study->set;
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < study->rows->len; i++) {
        StudyRow *row = study_row(study, i);
        const bool is_kept =
            !selection_filters(set->selection) ||
            (row->item && selection_keeps_item(set->selection, set->catalog, study->kind, row->item));
        if (is_kept)
            g_ptr_array_add(rows, row);
    }
    return rows;
}

static double loss_of(const GPtrArray *rows, guint first, guint end)
{
    double loss = 0;
    for (guint i = first; i < end; i++) {
        const StudyRow *row = rows->pdata[i];
        loss += isnan(row->loss) ? 0 : row->loss;
    }
    return loss;
}

static guint rows_within_limit(const GPtrArray *rows, ItemLimit limit)
{
    if (limit.rule == ITEMS_ALL)
        return rows->len;
    if (limit.rule == ITEMS_FIRST)
        return (guint)fmin(rows->len, limit.amount);
    if (limit.rule == ITEMS_PERCENT_OF_ROWS)
        return (guint)ceil(rows->len * limit.amount / 100);
    const double wanted = loss_of(rows, 0, rows->len) * limit.amount / 100;
    double loss = 0;
    guint kept = 0;
    while (kept < rows->len && (kept == 0 || loss < wanted)) {
        loss += loss_of(rows, kept, kept + 1);
        kept++;
    }
    return kept;
}

/* ---- The tables of routines or paths ---- */

static Column name_column(const Study *study)
{
    const ColumnType type = study->kind == KIND_PATH ? COLUMN_NAME : COLUMN_ROUTINE;
    return (Column){"name", item_noun(study->kind), type, SHOW_ALWAYS, print_name};
}

/* Where there are too many, they are spread evenly from the smallest to the largest. */
static bool is_size_shown(const Study *study, guint index)
{
    const guint last = study_last(study);
    if (index == 0 || study->set->selection->long_listing)
        return true;
    return index * (MOST_SIZES_SHOWN - 1) / last != (index - 1) * (MOST_SIZES_SHOWN - 1) / last;
}

static void add_time_columns(Table *table, const Study *study)
{
    for (guint i = 0; i < study->sizes->len; i++) {
        if (!is_size_shown(study, i))
            continue;
        const char *heading = table_keep(table, "at %s", size_number(study_size(study, i)->size).text);
        const Column column = {heading, heading, COLUMN_TIME, SHOW_PEOPLE, print_time_at, (int)i};
        table_add_columns(table, &column, 1);
    }
}

static void add_loss_columns(Table *table, const Study *study)
{
    const Column name = name_column(study);
    const Column for_people[] = {
        {"share_of_loss", "%", COLUMN_SHARE, SHOW_PEOPLE, print_share_of_loss, AS_PERCENT},
        {"loss", "loss", COLUMN_TIME, SHOW_PEOPLE, print_loss},
    };
    const Column data[] = {
        {"times", "", COLUMN_NUMBER, SHOW_DATA, print_times},
        {"loss", "", COLUMN_TIME, SHOW_DATA, print_loss},
        {"share_of_loss", "", COLUMN_NUMBER, SHOW_DATA, print_share_of_loss, AS_FRACTION},
        {"cause", "", COLUMN_TEXT, SHOW_DATA, print_cause},
        {"waits_for", "", COLUMN_TEXT, SHOW_DATA, print_waits_for},
        {"imbalance", "", COLUMN_TIME, SHOW_DATA, print_imbalance},
        {"model", "", COLUMN_TEXT, SHOW_DATA, print_model},
        {"fit", "", COLUMN_TEXT, SHOW_DATA, print_fit},
        {"model_error", "", COLUMN_NUMBER, SHOW_DATA, print_model_error, AS_FRACTION},
        {"predicted", "", COLUMN_TIME, SHOW_DATA, print_predicted},
        {"predicted_low", "", COLUMN_TIME, SHOW_DATA, print_predicted_low},
        {"predicted_high", "", COLUMN_TIME, SHOW_DATA, print_predicted_high},
        {"totals", "", COLUMN_NUMBER, SHOW_DATA, print_totals},
        {"runtime", "", COLUMN_TEXT, SHOW_DATA, print_runtime},
    };
    if (!study->set->selection->for_people) {
        table_add_columns(table, &name, 1);
        table_add_columns(table, data, G_N_ELEMENTS(data));
        return;
    }
    const Column after_times[] = {
        {"imbalance", "imbalance", COLUMN_TIME, SHOW_LONG, print_imbalance},
        {"cause", "why", COLUMN_TEXT, SHOW_PEOPLE, print_cause},
        name,
    };
    table_add_columns(table, for_people, G_N_ELEMENTS(for_people));
    add_time_columns(table, study);
    table_add_columns(table, after_times, G_N_ELEMENTS(after_times));
}

static void add_rows(Table *table, const Study *study, ItemLabels *labels, const GPtrArray *rows, guint count)
{
    for (guint i = 0; i < count; i++) {
        table_add_row(table, &(ItemRow){.study = study, .labels = labels, .figures = rows->pdata[i]},
                      ROW_PLAIN);
    }
}

static void add_loss_table(const Study *study, ItemLabels *labels, const GPtrArray *rows)
{
    g_autofree char *largest = size_words(study->options.axis, study_size(study, study_last(study))->size);
    g_autofree char *title = g_strdup_printf("Loss at %s", largest);
    Table *table = document_add_table(study->set->document, "scaling_routines", title);
    add_loss_columns(table, study);
    const guint shown = rows_within_limit(rows, study->set->selection->items);
    add_rows(table, study, labels, rows, shown);
    if (shown < rows->len) {
        const double percent = 100 * loss_of(rows, shown, rows->len) / study_loss(study);
        const bool has_shares = study_loss(study) > 0 && !study->rows_overlap;
        g_autofree char *detail =
            has_shares ? g_strdup_printf(", with %s of the loss", percent_words(percent, 1).text)
                       : g_strdup("");
        table->left_out = left_out_remark(rows->len - shown, item_noun(study->kind), detail);
    }
    for (guint i = 0; i < shown; i++) {
        if (((const StudyRow *)rows->pdata[i])->part == PART_REST) {
            table_remark(table, REST_ROW_NAME
                         " is what the other rows leave, such as time asleep or outside timers.");
        }
    }
    if (rows->len == 0)
        table_remark(table, "Nothing matches the filters.");
    if (study->rows_overlap)
        table_remark(table, "The runs have only totals, so a row holds those within it, and shares overlap.");
    if (study->estimate_remark)
        table_remark(table, "%s", study->estimate_remark);
}

static double weight_of(const StudyRow *row, const Study *study)
{
    return fmax(row->predicted.value, row->times[study_last(study)]);
}

static int compare_heaviest_first(gconstpointer left, gconstpointer right, gpointer study)
{
    const StudyRow *a = *(const StudyRow *const *)left;
    const StudyRow *b = *(const StudyRow *const *)right;
    return COMPARE(weight_of(b, study), weight_of(a, study));
}

static void add_law_table(const Study *study, ItemLabels *labels, const GPtrArray *kept)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < kept->len; i++) {
        if (((const StudyRow *)kept->pdata[i])->has_law)
            g_ptr_array_add(rows, kept->pdata[i]);
    }
    if (rows->len == 0)
        return;
    g_ptr_array_sort_with_data(rows, compare_heaviest_first, (gpointer)study);

    Document *document = study->set->document;
    Table *table = document_add_table(document, NULL, "Models");
    const char *at_size = table_keep(table, "at %s", size_number(study->options.predicted_size).text);
    const Column columns[] = {
        {"predicted", at_size, COLUMN_TIME, SHOW_PEOPLE, print_predicted},
        {"predicted_low", "from", COLUMN_TIME, SHOW_PEOPLE, print_predicted_low},
        {"predicted_high", "to", COLUMN_TIME, SHOW_PEOPLE, print_predicted_high},
        {"model_error", "error %", COLUMN_PERCENT, SHOW_PEOPLE, print_model_error, AS_PERCENT},
        {"model", "model", COLUMN_TEXT, SHOW_PEOPLE, print_model_or_why_not},
        name_column(study),
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    const guint shown = rows_within_limit(rows, study->set->selection->items);
    add_rows(table, study, labels, rows, shown);
    if (shown < rows->len)
        table->left_out = left_out_remark(rows->len - shown, item_noun(study->kind), "");
    table_remark(
        table,
        "A model gives %s from p, the %s%s. Its error is that of foretelling each size from the others.",
        unit_name(document->unit), study->options.axis.kind == AXIS_TAG ? "" : "number of ",
        axis_name(study->options.axis));
}

bool add_row_tables(const Study *study, ItemLabels *labels, GError **error)
{
    g_autoptr(GPtrArray) rows = filter_rows(study);
    if (!selection_check(study->set->selection, error))
        return false;
    add_loss_table(study, labels, rows);
    if (study->set->selection->for_people)
        add_law_table(study, labels, rows);
    return true;
}
