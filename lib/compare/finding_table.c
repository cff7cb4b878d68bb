#include "lib/compare/finding_table.h"

#include "lib/source/path.h"
#include "lib/util/limits.h"

#include <math.h>

#define SPEED_WORTH_SAYING 0.05

struct Namer {
    const Comparison *comparison;
    GHashTable *namesakes;
    GStringChunk *labels;
};

Namer *namer_create(const Comparison *comparison)
{
    Namer *namer = g_new(Namer, 1);
    *namer = (Namer){comparison, g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(4096)};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (Id id = 1; id <= catalog_last_routine(comparison->catalog); id++) {
        gpointer name = (gpointer)catalog_routine(comparison->catalog, id)->name;
        if (!g_hash_table_add(seen, name))
            g_hash_table_add(namer->namesakes, name);
    }
    return namer;
}

void namer_destroy(Namer *namer)
{
    if (!namer)
        return;
    g_hash_table_unref(namer->namesakes);
    g_string_chunk_free(namer->labels);
    g_free(namer);
}

static void spell_path(const Comparison *comparison, Id path, GString *label)
{
    const Selection *selection = comparison->selection;
    const unsigned depth = selection->for_people ? selection->depth : LIMIT_LISTED_FRAMES;
    for (unsigned shown = 0; path && shown < depth; shown++) {
        const ItemKey *key = &catalog_item(comparison->catalog, KIND_PATH, path)->key;
        g_string_prepend_c(g_string_prepend(label, catalog_routine(comparison->catalog, key->routine)->name),
                           '/');
        path = key->parent;
    }
    g_string_prepend(label, path ? "..." : "");
}

static void spell_line(const Comparison *comparison, const ItemKey *key, GString *label)
{
    const char *file = catalog_text(comparison->catalog, key->file);
    const bool shortened = comparison->selection->for_people && !comparison->selection->file_path;
    g_string_append(label, !file ? "?" : shortened ? source_name(file) : file);
    if (key->line) {
        g_string_append_printf(label, ":%u%s", key->line,
                               key->number == LINE_REMOVED ? " (in the base)" : "");
    }
}

const char *namer_label(Namer *namer, Kind kind, Id item)
{
    if (!item)
        return "(whole run)";
    const ItemKey *key = &catalog_item(namer->comparison->catalog, kind, item)->key;
    const Routine *routine = catalog_routine(namer->comparison->catalog, key->routine);
    g_autoptr(GString) label = g_string_new(NULL);
    if (kind == KIND_PATH) {
        spell_path(namer->comparison, item, label);
    } else if (kind == KIND_LINE || kind == KIND_LINE_COUNT) {
        spell_line(namer->comparison, key, label);
    } else if (g_hash_table_contains(namer->namesakes, routine->name)) {
        g_string_printf(label, "%s (%s)", routine->name,
                        routine->scope  ? routine->scope
                        : routine->file ? routine->file
                                        : routine->symbol);
    } else {
        return routine->name;
    }
    return g_string_chunk_insert(namer->labels, label->str);
}

Unit measure_unit(const Comparison *comparison, Measure measure)
{
    return measure_is_time(measure) ? comparison->document->unit : UNIT_NUMBER;
}

Words measure_words(const Comparison *comparison, Measure measure, long double value)
{
    if (measure == MEASURE_SHARE)
        return percent_words((double)value, 1);
    if (measure == MEASURE_IMBALANCE) {
        Words factor = number_words((double)value, 2);
        g_strlcat(factor.text, "x", sizeof factor.text);
        return factor;
    }
    return amount_words((double)value, measure_unit(comparison, measure));
}

const char *measure_title(Measure measure)
{
    static const char *const titles[MEASURE_COUNT] = {
        "self time", "total time",       "calls", "executions", "slowest peer over the average",
        "time",      "share of the time"};
    return titles[measure];
}

double finding_change(const Finding *finding)
{
    return finding->new == finding->base ? 0 : (double)(100 * (finding->new - finding->base) / finding->base);
}

Cell amount_cell(long double amount)
{
    return amount == floorl(amount) && fabsl(amount) < 0x1p63L ? integer_cell((int64_t)amount)
                                                               : real_cell((double)amount);
}

static Cell kept_cell(Table *table, const char *text)
{
    return text_cell(text ? g_string_chunk_insert_const(table->strings, text) : NULL);
}

static void put_data(const Judge *judge, const Finding *finding, const char *explanation, Namer *namer,
                     Table *table)
{
    const Catalog *catalog = judge->comparison->catalog;
    const Item *item = catalog_item(catalog, finding->kind, finding->item);
    const Routine *routine = item ? catalog_routine(catalog, item->key.routine) : NULL;
    const bool is_routine = routine && (finding->kind == KIND_ROUTINE || finding->kind == KIND_LOOP);
    const bool in_seconds = unit_is_time(measure_unit(judge->comparison, finding->measure));
    const long double amounts[] = {finding->base, finding->new, finding->new - finding->base};
    table_start_row(table, 0);
    table_put(table, is_routine ? text_cell(routine->name)
                                : kept_cell(table, namer_label(namer, finding->kind, finding->item)));
    table_put(table, text_cell(measure_names[finding->measure]));
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        table_put(table, in_seconds ? real_cell((double)(amounts[i] / SECOND)) : amount_cell(amounts[i]));
    table_put(table, real_cell(finding_change(finding)));
    table_put(table, text_cell(verdict_names[finding->verdict]));
    table_put(table, real_cell(100 * finding->adjusted));
    table_put(table, real_cell(finding->p_value));
    table_put(table, real_cell(100 * finding->limit));
    table_put(table, flag_cell(finding->budget));
    table_put(table, finding->runs_needed ? integer_cell(finding->runs_needed) : UNKNOWN_CELL);
    table_put(table, kept_cell(table, namer_label(namer, finding->kind, finding->item)));
    table_put(table, text_cell(routine ? routine->name : NULL));
    table_put(table, text_cell(routine ? routine->symbol : NULL));
    table_put(table, text_cell(routine ? routine->scope : NULL));
    table_put(table, text_cell(item && item->key.file ? catalog_text(catalog, item->key.file)
                               : routine              ? routine->file
                                                      : NULL));
    table_put(table, line_cell(item && item->key.file ? item->key.line : routine ? routine->line : 0));
    table_put(table, kept_cell(table, explanation));
}

static Table *start_data_table(Document *document)
{
    static const Column columns[] = {
        {"name", "", COLUMN_TEXT},         {"metric", "", COLUMN_TEXT},
        {"base", "", COLUMN_NUMBER},       {"new", "", COLUMN_NUMBER},
        {"difference", "", COLUMN_NUMBER}, {"change", "", COLUMN_CHANGE},
        {"verdict", "", COLUMN_TEXT},      {"adjusted_change", "", COLUMN_CHANGE},
        {"p_value", "", COLUMN_NUMBER},    {"max_regression", "", COLUMN_PERCENT},
        {"budget", "", COLUMN_TEXT},       {"runs_needed", "", COLUMN_COUNT},
        {"label", "", COLUMN_TEXT},        {"routine", "", COLUMN_TEXT},
        {"symbol", "", COLUMN_TEXT},       {"scope", "", COLUMN_TEXT},
        {"file", "", COLUMN_PATH},         {"line", "", COLUMN_ID},
        {"explanation", "", COLUMN_TEXT},
    };
    Table *table = table_create("findings", NULL);
    g_ptr_array_add(document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

bool speed_matters(const Judge *judge)
{
    const double change = fabs(log(judge->speed.ratio));
    return !judge->speed.assumed && change > SPEED_WORTH_SAYING && change > 2 * sqrt(judge->speed.variance);
}

static Table *start_table(const Judge *judge, const Finding *first)
{
    const ColumnType type = measure_is_time(first->measure)       ? COLUMN_TIME
                            : first->measure == MEASURE_IMBALANCE ? COLUMN_NUMBER
                            : first->measure == MEASURE_SHARE     ? COLUMN_PERCENT
                                                                  : COLUMN_COUNT;
    const bool of_lines = first->kind == KIND_LINE || first->kind == KIND_LINE_COUNT;
    const Column columns[] = {
        {"base", first->budget ? "budget" : "base", type},
        {"new", "new", type},
        {"difference", "difference", type},
        {"change", "change", COLUMN_CHANGE},
        {"adjusted", "adjusted", COLUMN_CHANGE, speed_matters(judge) ? SHOW_ALWAYS : SHOW_LONG},
        {"verdict", "verdict", COLUMN_TEXT},
        {"name",
         of_lines                   ? "line"
         : first->kind == KIND_PATH ? "path"
         : first->kind == KIND_LOOP ? "loop"
                                    : "routine",
         COLUMN_NAME},
        {"routine", "routine", COLUMN_NAME, of_lines ? SHOW_ALWAYS : SHOW_NEVER},
        {"source", "source", COLUMN_NAME, of_lines ? SHOW_ALWAYS : SHOW_NEVER},
    };
    g_autofree char *title = g_strconcat(first->budget                   ? "budgets: "
                                         : first->measure == MEASURE_RUN ? "whole-run "
                                                                         : "",
                                         measure_title(first->measure), NULL);
    title[0] = g_ascii_toupper(title[0]);
    Table *table = table_create(NULL, title);
    g_ptr_array_add(judge->comparison->document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

static void put_row(const Judge *judge, const Finding *finding, Namer *namer, Table *table)
{
    const Item *item = catalog_item(judge->comparison->catalog, finding->kind, finding->item);
    const Routine *routine = item ? catalog_routine(judge->comparison->catalog, item->key.routine) : NULL;
    const bool quiet = finding->verdict == VERDICT_UNCHANGED;
    table_start_row(table, quiet ? ROW_MINOR : 0);
    table_put(table, finding->appeared ? BLANK_CELL : amount_cell(finding->base));
    table_put(table, finding->verdict == VERDICT_GONE ? BLANK_CELL : amount_cell(finding->new));
    table_put(table, amount_cell(finding->new - finding->base));
    table_put(table, isfinite(finding_change(finding)) ? real_cell(finding_change(finding)) : BLANK_CELL);
    table_put(table, isfinite(finding->adjusted) ? real_cell(100 * finding->adjusted) : BLANK_CELL);
    const bool looks_slower = !item && finding_change(finding) > 100 * finding->limit;
    table_put(table, !quiet         ? text_cell(verdict_names[finding->verdict])
                     : looks_slower ? text_cell(isnan(finding->p_value) ? "within floors" : "within noise")
                                    : BLANK_CELL);
    table_put(table, kept_cell(table, namer_label(namer, finding->kind, finding->item)));
    table_put(table, routine ? text_cell(routine->name) : BLANK_CELL);
    table_put(table, item && item->text ? text_cell(item->text + strspn(item->text, " \t")) : BLANK_CELL);
}

Table *tabulate_findings(const Judge *judge, guint count, const GPtrArray *explanations)
{
    const bool for_people = judge->comparison->selection->for_people;
    g_autoptr(Namer) namer = namer_create(judge->comparison);
    Table *tables[2][MEASURE_COUNT] = {0},
          *table = for_people ? NULL : start_data_table(judge->comparison->document);
    for (guint i = 0; i < count; i++) {
        const Finding *finding = judge_finding(judge, i);
        const char *explanation = explanations && i < explanations->len ? explanations->pdata[i] : NULL;
        if (!for_people) {
            put_data(judge, finding, explanation, namer, table);
            continue;
        }
        Table **own = &tables[finding->budget][finding->measure];
        if (!*own)
            table = *own = start_table(judge, finding);
        put_row(judge, finding, namer, *own);
        if (explanation)
            table_remark(*own, "%s", explanation);
    }
    return table;
}

void describe_judgement(const Judge *judge)
{
    Document *document = judge->comparison->document;
    const bool estimated = judge->machine && !judge->same_machine && !judge->speed.assumed;
    json_object_set_new(document->properties, "machine",
                        json_pack("{sb so}", "same", judge->same_machine, "time_ratio",
                                  estimated ? json_real(judge->speed.ratio) : json_null()));
    bool timed = false;
    for (guint i = 0; i < judge->findings->len && !timed; i++) {
        const Finding *finding = judge_finding(judge, i);
        timed =
            !finding->budget && (measure_is_time(finding->measure) || finding->measure == MEASURE_IMBALANCE);
    }
    if (!timed)
        return;
    if (speed_matters(judge)) {
        document_say(document,
                     "Most routines take %.0f%% %s time. Verdicts put that down to the machine; "
                     "--same-machine would not.",
                     100 * fabs(judge->speed.ratio - 1), judge->speed.ratio > 1 ? "more" : "less");
    }
    json_object_set_new(document->properties, "floors_only", json_boolean(!design_has_test(&judge->design)));
    if (!design_has_test(&judge->design)) {
        (judge->comparison->selection->for_people ? document_say : document_warn)(
            document, "With timers and one run a side, only the floors applied: repeat the runs to measure "
                      "their noise.");
    }
}

guint count_within_item_limit(const Judge *judge, guint count)
{
    const ItemLimit limit = judge->comparison->selection->items;
    if (limit.rule != ITEMS_PERCENT_OF_TIME) {
        return limit.rule == ITEMS_ALL
                   ? count
                   : (guint)fmin(count,
                                 limit.rule == ITEMS_FIRST ? limit.amount : ceil(count * limit.amount / 100));
    }
    long double whole = 0, covered = 0;
    for (guint i = 0; i < count; i++)
        whole += fabsl(judge_finding(judge, i)->new - judge_finding(judge, i)->base);
    guint shown = 0;
    for (; shown < count && covered * 100 < whole * limit.amount; shown++)
        covered += fabsl(judge_finding(judge, shown)->new - judge_finding(judge, shown)->base);
    return shown;
}
