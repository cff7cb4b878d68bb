/* The page's data:
 *
 *   unit               {quantity, counted, scale}: see lib/model/unit.h
 *   tables             each {key, title, unit, columns: [{key, heading, kind}], rows, remarks}
 *   sources            {files: tables titled with their paths, remarks}, or null
 *   heatMap, messages  {rows, columns, cells: two figures for each, averages, figure, remarks}, or null
 *   charts             each {kind, title, axis, positions, series: [{name, values, isReference}]}, or of a
 * history {kind, title, axis, benchmark, unit, points: [{label, mean, error, mark}]}
 *
 * and what html_picture.c and html_counters.c add. */
#include "lib/render/html_data.h"

#include "lib/render/display.h"
#include "lib/render/html_budget.h"
#include "lib/render/listing.h"

#include <math.h>

/* ---- Tables ---- */

static const char *column_kind(const DisplayColumn *column)
{
    switch (column->type) {
    case COLUMN_SHARE:
        return "share";
    case COLUMN_CHANGE:
        return "change";
    case COLUMN_NAME:
    case COLUMN_ROUTINE:
        return "name";
    default:
        return column->is_text ? "text" : "number";
    }
}

static json_t *columns_to_json(const Display *display)
{
    json_t *columns = json_array();
    for (guint i = 0; i < display->column_count; i++) {
        const DisplayColumn *column = &display->columns[i];
        json_t *object = json_object();
        json_object_set_new(object, "key", page_text(column->key));
        json_object_set_new(object, "heading", page_text(column->heading));
        json_object_set_new(object, "kind", json_string(column_kind(column)));
        json_array_append_new(columns, object);
    }
    return columns;
}

/* The zeros that line a whole count up with averages would make it look like one. */
static void drop_zero_decimals(GString *out, size_t start)
{
    const char *point = strchr(out->str + start, '.');
    if (point && point[1 + strspn(point + 1, "0")] == '\0')
        g_string_truncate(out, (gsize)(point - out->str));
}

/* A page lists rows far below those of a terminal, where a column's scale shows nothing of a time. */
static void append_page_cell(const Display *display, guint row, const DisplayColumn *column, GString *out)
{
    const size_t start = out->len;
    const Cell cell = table_cell(display->table, row, column->index);
    if (cell.type == CELL_TEXT && strcmp(column->key, "source") == 0) {
        append_source_text(out, cell.text);
    } else {
        display_append_cell(display, row, column, out);
    }
    page_clip(out, start);
    const double value = cell_number(cell);
    const bool is_time = column->type == COLUMN_TIME && unit_is_time(column->unit);
    const bool is_amount = column->type == COLUMN_TIME || column->type == COLUMN_DURATION;
    const bool is_count = column->type == COLUMN_COUNT || (is_amount && !unit_is_time(column->unit));
    if (is_time && fabs(value) > 0 && !strpbrk(out->str + start, "123456789")) {
        g_string_truncate(out, start);
        g_string_append(out, amount_words(value, column->unit).text);
    } else if (is_count && !isnan(value)) {
        if (fabs(value) >= LEAST_GROUPED)
            group_digits(out, start);
        if (value == 0 || strpbrk(out->str + start, "123456789"))
            drop_zero_decimals(out, start);
    }
}

/* Nothing, if the cell shows all of it. */
static void append_true_value(const Display *display, guint row, const DisplayColumn *column, GString *out)
{
    const Cell cell = table_cell(display->table, row, column->index);
    const bool is_scaled =
        column->type == COLUMN_DURATION ||
        (column->type == COLUMN_TIME && (unit_is_time(column->unit) || column->scale.divisor != 1));
    if (cell.type == CELL_REAL || (cell.type == CELL_INTEGER && is_scaled)) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.9g", cell_number(cell)));
    }
}

/* A row is one string. It has its RowStyle and, each after a blank, its cells' true values, by which it is
 * sorted. Then come the cells as people read them, each after a tab. No cell holds one. */
static json_t *rows_to_json(const Display *display, Budget *budget)
{
    json_t *rows = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint row = 0; row < table_rows(display->table) && budget_has_room(budget); row++) {
        g_string_printf(text, "%u", display_row_style(display, row));
        for (guint i = 0; i < display->column_count; i++) {
            g_string_append_c(text, ' ');
            append_true_value(display, row, &display->columns[i], text);
        }
        for (guint i = 0; i < display->column_count; i++) {
            g_string_append_c(text, '\t');
            append_page_cell(display, row, &display->columns[i], text);
        }
        budget_append(budget, rows, json_string_nocheck(text->str));
    }
    return rows;
}

static json_t *remarks_to_json(const Table *table, size_t rows_kept)
{
    json_t *remarks = page_texts(table->remarks);
    if (rows_kept < table_rows(table)) {
        json_t *pruned = page_text_printf(
            "Pruned to the first %zu of %u rows, to keep the page small; --format csv has them all.",
            rows_kept, table_rows(table));
        json_array_append_new(remarks, pruned);
    }
    if (table->left_out)
        json_array_append_new(remarks, page_text(table->left_out));
    return remarks;
}

static json_t *table_to_json(const Document *document, const Table *table, const Style *style, Budget *budget)
{
    g_auto(Display) display = display_make(document, table, style);
    json_t *rows = rows_to_json(&display, budget);
    json_t *object = json_object();
    json_object_set_new(object, "key", page_text(table->key));
    json_object_set_new(object, "title", page_text(table->title));
    json_object_set_new(object, "unit", page_text(display.scale_name));
    json_object_set_new(object, "columns", columns_to_json(&display));
    json_object_set_new(object, "rows", rows);
    json_object_set_new(object, "remarks", remarks_to_json(table, json_array_size(rows)));
    return object;
}

static int compare_fewest_rows_first(gconstpointer left, gconstpointer right, gpointer context)
{
    const GPtrArray *tables = context;
    const Table *a = tables->pdata[*(const guint *)left];
    const Table *b = tables->pdata[*(const guint *)right];
    return COMPARE(table_rows(a), table_rows(b));
}

/* The smallest are made first, and leave what they do not need of an equal share to the others. */
static json_t *tables_to_json(const Document *document, const GPtrArray *tables, const Style *style,
                              int64_t bytes)
{
    json_t *array = json_array();
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint index = 0; index < tables->len; index++) {
        json_array_append_new(array, json_null());
        g_array_append_val(order, index);
    }
    g_array_sort_with_data(order, compare_fewest_rows_first, (gpointer)tables);
    for (guint done = 0; done < order->len; done++) {
        const guint index = g_array_index(order, guint, done);
        const int64_t share = bytes / (order->len - done);
        Budget budget = {.bytes_left = share};
        json_array_set_new(array, index, table_to_json(document, tables->pdata[index], style, &budget));
        bytes -= share - budget.bytes_left;
    }
    return array;
}

static json_t *sources_to_json(const Document *document, const Illustrations *illustrations,
                               const Style *style, int64_t bytes)
{
    const GPtrArray *sources = illustrations->sources;
    if (!sources || sources->len == 0)
        return json_null();
    json_t *remarks = json_array();
    if (illustrations->other_sources > 0) {
        json_t *pruned =
            page_text_printf("Pruned to the hottest %u of %u files; `profkit annotate` shows any.",
                             sources->len, sources->len + illustrations->other_sources);
        json_array_append_new(remarks, pruned);
    }
    json_t *object = json_object();
    json_object_set_new(object, "files", tables_to_json(document, sources, style, bytes));
    json_object_set_new(object, "remarks", remarks);
    return object;
}

/* ---- The rest ---- */

static json_t *grid_to_json(const Grid *grid, const ShortNames *names)
{
    if (!grid)
        return json_null();
    json_t *cells = json_array();
    for (size_t i = 0; i < (size_t)grid->row_labels->len * grid->column_labels->len; i++) {
        json_array_append_new(cells, json_integer(grid->cells[i].amount));
        json_array_append_new(cells, json_integer(grid->cells[i].peer)); /* or its messages */
    }
    json_t *averages = json_array();
    if (grid->row_averages) {
        for (guint row = 0; row < grid->row_labels->len; row++)
            json_array_append_new(averages, json_real(grid->row_averages[row]));
    }
    json_t *rows = json_array();
    for (guint row = 0; row < grid->row_labels->len; row++)
        json_array_append_new(rows, page_text(short_names_find(names, grid->row_labels->pdata[row])));
    json_t *object = json_object();
    json_object_set_new(object, "rows", rows);
    json_object_set_new(object, "columns", page_texts(grid->column_labels));
    json_object_set_new(object, "cells", cells);
    json_object_set_new(object, "averages", averages);
    json_object_set_new(object, "figure", json_text(grid->figure));
    json_object_set_new(object, "remarks", page_texts(grid->remarks));
    return object;
}

static json_t *reals_to_json(const double *reals, guint count)
{
    json_t *array = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(array, json_real(reals[i]));
    return array;
}

static json_t *history_to_json(const Chart *chart, const ShortNames *names)
{
    json_t *points = json_array();
    for (guint i = 0; i < chart->points->len; i++) {
        const ChartPoint *point = &g_array_index(chart->points, ChartPoint, i);
        /* json_real gives NULL for NAN, which "o?" makes a null. */
        json_array_append_new(points, json_pack("{s:o, s:o?, s:o?, s:s?}", "label", page_text(point->label),
                                                "mean", json_real(point->mean), "error",
                                                json_real(point->error), "mark", point->mark));
    }
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "kind", "history", "title",
                     page_text(short_names_find(names, chart->title)), "axis", page_text(chart->axis),
                     "benchmark", page_text(chart->benchmark), "unit", page_unit(chart->unit), "points",
                     points);
}

static json_t *chart_to_json(const Chart *chart, const ShortNames *names)
{
    if (chart->kind == CHART_HISTORY)
        return history_to_json(chart, names);
    const guint positions = chart->positions->len;
    json_t *all_series = json_array();
    for (guint i = 0; i < chart->series->len; i++) {
        const ChartSeries *series = &g_array_index(chart->series, ChartSeries, i);
        json_t *object = json_object();
        json_object_set_new(object, "name", page_text(series->name));
        json_object_set_new(object, "values", reals_to_json(series->values, positions));
        json_object_set_new(object, "isReference", json_boolean(series->is_reference));
        json_array_append_new(all_series, object);
    }
    json_t *object = json_object();
    json_object_set_new(object, "kind", json_string(chart->kind == CHART_RATIOS ? "ratios" : "stacked"));
    json_object_set_new(object, "title", page_text(chart->title));
    json_object_set_new(object, "axis", page_text(chart->axis));
    json_object_set_new(object, "positions",
                        reals_to_json(&g_array_index(chart->positions, double, 0), positions));
    json_object_set_new(object, "series", all_series);
    return object;
}

static json_t *charts_to_json(const GPtrArray *charts, const ShortNames *names)
{
    json_t *array = json_array();
    for (guint i = 0; charts && i < charts->len; i++)
        json_array_append_new(array, chart_to_json(charts->pdata[i], names));
    return array;
}

json_t *page_unit(Unit unit)
{
    static const char *const quantities[] = {
        [QUANTITY_TIME] = "time",
        [QUANTITY_COUNT] = "count",
        [QUANTITY_BYTES] = "bytes",
    };
    json_t *object = json_object();
    json_object_set_new(object, "quantity", json_string(quantities[unit.quantity]));
    json_object_set_new(object, "counted", page_text(unit.counted));
    json_object_set_new(object, "scale", json_integer(unit_data_scale(unit)));
    return object;
}

json_t *page_data(const Document *document, const Illustrations *illustrations, const Style *style,
                  double portion)
{
    json_t *data = json_object();
    json_object_set_new(data, "unit", page_unit(document->unit));
    json_object_set_new(
        data, "tables",
        tables_to_json(document, document->tables, style, budget_portion(BUDGET_OF_TABLES, portion)));
    json_object_set_new(
        data, "sources",
        sources_to_json(document, illustrations, style, budget_portion(BUDGET_OF_SOURCES, portion)));
    json_object_set_new(data, "heatMap", grid_to_json(illustrations->heat_map, style->names));
    json_object_set_new(data, "messages", grid_to_json(illustrations->messages, NULL));
    json_object_set_new(data, "charts", charts_to_json(illustrations->charts, style->names));
    if (illustrations->picture)
        page_data_add_picture(data, illustrations->picture, style->names, portion);
    return data;
}
