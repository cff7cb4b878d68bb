#include "lib/compare/finding_table.h"

#include "lib/compare/line_matching.h"

#include <math.h>

typedef struct {
    const Assessment *assessment;
    const RunSet *set;
    const Finding *finding;
    const Item *item;       /* NULL for the whole run */
    const Routine *routine; /* may be NULL */
    const char *label;      /* kept by the table */
    bool estimated;
} FindingRow;

static const FindingRow *row_of(const CellSource *source)
{
    return source->row;
}

static const Finding *finding_of(const CellSource *source)
{
    return row_of(source)->finding;
}

/* The argument of a column of amounts. */
typedef enum { AMOUNT_BASE, AMOUNT_NEW, AMOUNT_DIFFERENCE } Amount;

static long double amount_of(const CellSource *source)
{
    const Finding *finding = finding_of(source);
    if (source->argument == AMOUNT_BASE)
        return finding->base;
    if (source->argument == AMOUNT_NEW)
        return finding->new;
    return finding_difference(finding);
}

static Cell print_label(const CellSource *source)
{
    return text_cell(row_of(source)->label);
}

/* ---- For programs: one table, whose rows may differ in measure ---- */

/* A routine's plain name, even if it has namesakes. */
static Cell print_name(const CellSource *source)
{
    const FindingRow *row = row_of(source);
    const Kind kind = row->finding->kind;
    const bool is_routine = row->routine && (kind == KIND_ROUTINE || kind == KIND_LOOP);
    return text_cell(is_routine ? row->routine->name : row->label);
}

static Cell print_metric(const CellSource *source)
{
    return text_cell(measure_name(finding_of(source)->measure));
}

static Cell print_data_amount(const CellSource *source)
{
    const FindingRow *row = row_of(source);
    const long double amount = amount_of(source);
    const Figure scale = unit_data_scale(measure_unit(row->set, row->finding->measure));
    return scale == 1 ? exact_cell(amount) : real_cell((double)(amount / scale));
}

static Cell print_change(const CellSource *source)
{
    return real_cell(finding_percent_change(finding_of(source)));
}

static Cell print_verdict(const CellSource *source)
{
    return text_cell(verdict_name(finding_of(source)->verdict));
}

static Cell print_adjusted_change(const CellSource *source)
{
    return real_cell(100 * finding_of(source)->adjusted_change);
}

static Cell print_p_value(const CellSource *source)
{
    return real_cell(finding_of(source)->evidence.p_value);
}

static Cell print_relative_floor(const CellSource *source)
{
    return real_cell(100 * finding_of(source)->relative_floor);
}

static Cell print_is_budget(const CellSource *source)
{
    return flag_cell(finding_of(source)->is_budget);
}

static Cell print_runs_needed(const CellSource *source)
{
    const unsigned runs = finding_of(source)->runs_needed;
    return runs > 0 ? integer_cell(runs) : UNKNOWN_CELL;
}

static Cell print_routine(const CellSource *source)
{
    const Routine *routine = row_of(source)->routine;
    return routine ? text_cell(routine->name) : UNKNOWN_CELL;
}

static Cell print_symbol(const CellSource *source)
{
    const Routine *routine = row_of(source)->routine;
    return routine ? text_cell(routine->symbol) : UNKNOWN_CELL;
}

static Cell print_scope(const CellSource *source)
{
    const Routine *routine = row_of(source)->routine;
    return routine ? text_cell(routine->scope) : UNKNOWN_CELL;
}

/* Other items are placed by their routine. */
static bool has_own_place(const FindingRow *row)
{
    return row->item && row->item->key.file;
}

static Cell print_file(const CellSource *source)
{
    const FindingRow *row = row_of(source);
    if (has_own_place(row))
        return text_cell(catalog_text(row->set->catalog, row->item->key.file));
    return row->routine ? text_cell(row->routine->file) : UNKNOWN_CELL;
}

static Cell print_line(const CellSource *source)
{
    const FindingRow *row = row_of(source);
    if (has_own_place(row))
        return line_cell(row->item->key.line);
    return row->routine ? line_cell(row->routine->line) : UNKNOWN_CELL;
}

static Cell print_explanation(const CellSource *source)
{
    return table_copy_cell(source->table, finding_of(source)->explanation);
}

static Cell print_estimated(const CellSource *source)
{
    return flag_cell(row_of(source)->estimated);
}

static Cell print_benchmark(const CellSource *source)
{
    return text_cell(row_of(source)->assessment->comparison->benchmark);
}

static Cell print_partners(const CellSource *source)
{
    const Finding *finding = finding_of(source);
    if (!finding_has_partners(finding))
        return BLANK_CELL;
    const char **names = table_own(source->table, g_new0(const char *, PARTNERS_NAMED + 1));
    for (guint i = 0; i < PARTNERS_NAMED && finding->partners.items[i]; i++)
        names[i] = run_set_routine_of(row_of(source)->set, finding->kind, finding->partners.items[i])->name;
    return list_cell(names);
}

Table *findings_table_for_programs(Document *document)
{
    static const Column columns[] = {
        {"name", "", COLUMN_TEXT, SHOW_ALWAYS, print_name},
        {"metric", "", COLUMN_TEXT, SHOW_ALWAYS, print_metric},
        {"base", "", COLUMN_NUMBER, SHOW_ALWAYS, print_data_amount, .argument = AMOUNT_BASE},
        {"new", "", COLUMN_NUMBER, SHOW_ALWAYS, print_data_amount, .argument = AMOUNT_NEW},
        {"difference", "", COLUMN_NUMBER, SHOW_ALWAYS, print_data_amount, .argument = AMOUNT_DIFFERENCE},
        {"change", "", COLUMN_CHANGE, SHOW_ALWAYS, print_change},
        {"verdict", "", COLUMN_TEXT, SHOW_ALWAYS, print_verdict},
        {"adjusted_change", "", COLUMN_CHANGE, SHOW_ALWAYS, print_adjusted_change},
        {"p_value", "", COLUMN_NUMBER, SHOW_ALWAYS, print_p_value},
        {"max_regression", "", COLUMN_PERCENT, SHOW_ALWAYS, print_relative_floor},
        {"budget", "", COLUMN_TEXT, SHOW_ALWAYS, print_is_budget},
        {"runs_needed", "", COLUMN_COUNT, SHOW_ALWAYS, print_runs_needed},
        {"label", "", COLUMN_TEXT, SHOW_ALWAYS, print_label},
        {"routine", "", COLUMN_TEXT, SHOW_ALWAYS, print_routine},
        {"symbol", "", COLUMN_TEXT, SHOW_ALWAYS, print_symbol},
        {"scope", "", COLUMN_TEXT, SHOW_ALWAYS, print_scope},
        {"file", "", COLUMN_PATH, SHOW_ALWAYS, print_file},
        {"line", "", COLUMN_ID, SHOW_ALWAYS, print_line},
        {"explanation", "", COLUMN_TEXT, SHOW_ALWAYS, print_explanation},
        {"estimated", "", COLUMN_TEXT, SHOW_ALWAYS, print_estimated},
        {"benchmark", "", COLUMN_TEXT, SHOW_ALWAYS, print_benchmark},
        {"moved_with", "", COLUMN_TEXT, SHOW_ALWAYS, print_partners},
    };
    Table *table = document_add_table(document, "findings", NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

/* ---- For people: a table for each measure, and for each measure of budgets ---- */

static Cell blank_if_unknown(Cell cell)
{
    return cell.type == CELL_UNKNOWN ? BLANK_CELL : cell;
}

static Cell show_amount(const CellSource *source)
{
    const Finding *finding = finding_of(source);
    if (source->argument == AMOUNT_BASE && finding->appeared)
        return BLANK_CELL;
    if (source->argument == AMOUNT_NEW && finding->vanished)
        return BLANK_CELL;
    return exact_cell(amount_of(source));
}

static Cell show_change(const CellSource *source)
{
    return blank_if_unknown(print_change(source));
}

static Cell show_adjusted_change(const CellSource *source)
{
    return blank_if_unknown(print_adjusted_change(source));
}

/* A whole run that looks slower says why it passed. */
static Cell show_verdict(const CellSource *source)
{
    const Finding *finding = finding_of(source);
    if (finding->verdict != VERDICT_UNCHANGED)
        return print_verdict(source);
    if (finding->is_waiting)
        return text_cell("waiting");
    if (!finding->item && finding_percent_change(finding) > 100 * finding->relative_floor)
        return text_cell(isnan(finding->evidence.p_value) ? "within floors" : "within noise");
    return BLANK_CELL;
}

static Cell show_routine(const CellSource *source)
{
    return blank_if_unknown(print_routine(source));
}

static Cell show_source(const CellSource *source)
{
    const Item *item = row_of(source)->item;
    return item && item->text ? text_cell(unindented(item->text)) : BLANK_CELL;
}

static char *table_title(const RunSet *set, const Finding *finding)
{
    const Words title = measure_title(set, finding->measure);
    if (finding->is_budget)
        return g_strconcat("Budgets: ", title.text, NULL);
    if (finding->measure == MEASURE_RUN)
        return g_strconcat("Whole-run ", title.text, NULL);
    return g_strdup(capitalised(title.text).text);
}

/* For findings like `first`. */
static Table *add_table_for_people(const Assessment *assessment, const Finding *first)
{
    const ColumnType type = measure_column_type(first->measure);
    const char *base_heading = first->is_budget ? "budget" : "base";
    const Visibility adjusted = assessment_speed_differs(assessment) ? SHOW_ALWAYS : SHOW_LONG;
    const bool of_lines = first->kind == KIND_LINE || first->kind == KIND_LINE_COUNT;
    const Visibility for_lines = of_lines ? SHOW_ALWAYS : SHOW_NEVER;
    const Column columns[] = {
        {"base", base_heading, type, SHOW_ALWAYS, show_amount, .argument = AMOUNT_BASE},
        {"new", "new", type, SHOW_ALWAYS, show_amount, .argument = AMOUNT_NEW},
        {"difference", "difference", type, SHOW_ALWAYS, show_amount, .argument = AMOUNT_DIFFERENCE},
        {"change", "change", COLUMN_CHANGE, SHOW_ALWAYS, show_change},
        {"adjusted", "adjusted", COLUMN_CHANGE, adjusted, show_adjusted_change},
        {"verdict", "verdict", COLUMN_TEXT, SHOW_ALWAYS, show_verdict},
        {"name", item_noun(first->kind), first->kind == KIND_ROUTINE ? COLUMN_ROUTINE : COLUMN_NAME,
         SHOW_ALWAYS, print_label},
        {"routine", "routine", COLUMN_ROUTINE, for_lines, show_routine},
        {"source", "source", COLUMN_NAME, for_lines, show_source},
    };
    g_autofree char *title = table_title(assessment->set, first);
    Table *table = document_add_table(assessment->set->document, NULL, title);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));

    const char *estimate = measure_estimate_remark(assessment->set, first->measure, first->kind);
    if (estimate)
        table_remark(table, "%s", estimate);
    return table;
}

/* ---- Rows ---- */

static void add_row(Table *table, const Assessment *assessment, const Finding *finding, unsigned style)
{
    const RunSet *set = assessment->set;
    const char *label = item_label(assessment->labels, finding->kind, finding->item);
    const FindingRow row = {.assessment = assessment,
                            .set = set,
                            .finding = finding,
                            .item = catalog_item(set->catalog, finding->kind, finding->item),
                            .routine = run_set_routine_of(set, finding->kind, finding->item),
                            .label = g_string_chunk_insert(table->strings, label),
                            .estimated =
                                measure_estimate_remark(set, finding->measure, finding->kind) != NULL};
    table_add_row(table, &row, style);
}

static Table *tabulate_for_people(const Assessment *assessment, const GArray *findings, guint count)
{
    Table *of_changes[MEASURE_COUNT] = {0};
    Table *of_budgets[MEASURE_COUNT] = {0};
    Table *last_added = NULL;
    for (guint i = 0; i < count; i++) {
        const Finding *finding = findings_at(findings, i);
        Table **by_measure = finding->is_budget ? of_budgets : of_changes;
        if (!by_measure[finding->measure]) {
            last_added = add_table_for_people(assessment, finding);
            by_measure[finding->measure] = last_added;
        }
        Table *table = by_measure[finding->measure];
        add_row(table, assessment, finding, finding->verdict == VERDICT_UNCHANGED ? ROW_MINOR : ROW_PLAIN);
        /* A move is told once, by the routine that gained. */
        const bool gave_time = finding->verdict == VERDICT_MOVED && finding->partners.new == 0;
        if (finding->explanation && !gave_time)
            table_remark(table, "%s", finding->explanation);
    }
    return last_added;
}

Table *tabulate_findings(const Assessment *assessment, const GArray *findings, guint count,
                         Table *for_programs)
{
    if (!for_programs)
        return tabulate_for_people(assessment, findings, count);
    for (guint i = 0; i < count; i++)
        add_row(for_programs, assessment, findings_at(findings, i), ROW_PLAIN);
    return for_programs;
}
