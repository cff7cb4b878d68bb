#include "lib/compare/scaling/charts.h"

#include "lib/document/chart.h"
#include "lib/util/order.h"

#include <math.h>

/* ---- On a terminal ---- */

enum { BAR_WIDTH = 50, MOST_LOSERS = 3, MOST_STACKED_ROWS = 7 };

typedef struct {
    const char *ideal;
    const char *losers[MOST_LOSERS];
    const char *others;
} Shades;

typedef struct {
    const Study *study;
    const Shades *shades;
    guint losers; /* how many of the study's first rows have a shade */
    guint index;  /* of the size */
} Bar;

/* Extends the bar to a part of its width. */
static void fill_to(GString *bar, double part, const char *shade)
{
    const long end = lround(fmin(part, 1) * BAR_WIDTH);
    for (long place = g_utf8_strlen(bar->str, -1); place < end; place++)
        g_string_append(bar, shade);
}

static Cell print_bar(const CellSource *source)
{
    const Bar *bar = source->row;
    const Study *study = bar->study;
    g_autoptr(GString) text = g_string_new(NULL);
    double part = study_efficiency(study, bar->index);
    fill_to(text, part, bar->shades->ideal);
    for (guint i = 0; i < bar->losers; i++) {
        const double *times = study_row(study, i)->times;
        const double loss = times[bar->index] - times[0] * study_ideal_factor(study, bar->index);
        part += fmax(0, loss) / study_size(study, bar->index)->time;
        fill_to(text, part, bar->shades->losers[i]);
    }
    fill_to(text, 1, bar->shades->others);
    return table_copy_cell(source->table, text->str);
}

static Cell print_size(const CellSource *source)
{
    const Bar *bar = source->row;
    return real_cell(study_size(bar->study, bar->index)->size);
}

static guint count_losers(const Study *study)
{
    const double visible = study_size(study, study_last(study))->time / BAR_WIDTH / 2;
    const guint most = study->rows_overlap ? 0 : MIN(MOST_LOSERS, study->rows->len);
    guint losers = 0;
    while (losers < most && study_row(study, losers)->loss >= visible)
        losers++;
    return losers;
}

void add_loss_bars(const Study *study, ItemLabels *labels)
{
    static const Shades blocks = {.ideal = "█", .losers = {"▓", "▒", "░"}, .others = "·"};
    static const Shades letters = {.ideal = "#", .losers = {"1", "2", "3"}, .others = "."};
    const Shades *shades = study->set->selection->shows_blocks ? &blocks : &letters;
    Table *table = document_add_table(study->set->document, NULL, "Efficiency, and what takes the rest");
    const char *ruler = table_keep(table, "%-*s%-*s100%%", BAR_WIDTH / 2 - 1, "0", BAR_WIDTH / 2 - 3, "50");
    const Column columns[] = {
        {"size", axis_name(study->options.axis), COLUMN_ID, SHOW_PEOPLE, print_size},
        {"bar", ruler, COLUMN_TEXT, SHOW_PEOPLE, print_bar},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    const guint losers = count_losers(study);
    for (guint i = 0; i < study->sizes->len; i++) {
        table_add_row(table, &(Bar){.study = study, .shades = shades, .losers = losers, .index = i},
                      ROW_PLAIN);
    }

    table_remark(table, "%s ideal %s   %s other loss", shades->ideal, run_set_wording(study->set).noun,
                 shades->others);
    for (guint i = 0; i < losers; i++) {
        table_remark(table, "%s loss in %s", shades->losers[i],
                     row_words(labels, study, study_row(study, i)));
    }
}

/* ---- On a page ---- */

static Chart *chart_over_sizes(const Study *study, ChartKind kind, const char *title)
{
    Chart *chart = chart_create(kind, title, axis_name(study->options.axis));
    for (guint i = 0; i < study->sizes->len; i++)
        g_array_append_val(chart->positions, study_size(study, i)->size);
    return chart;
}

static Chart *speedup_chart(const Study *study)
{
    Chart *chart = chart_over_sizes(study, CHART_RATIOS, "Speed-up");
    double *measured = chart_add_series(chart, "measured", false);
    double *ideal = chart_add_series(chart, "ideal", true);
    for (guint i = 0; i < study->sizes->len; i++) {
        measured[i] = study_speedup(study, i);
        ideal[i] = study_growth(study, i);
    }
    return chart;
}

static double greatest_share(const StudyRow *row, const Study *study)
{
    double share = 0;
    for (guint i = 0; i < study->sizes->len; i++)
        share = fmax(share, row->times[i] / study_size(study, i)->time);
    return share;
}

static int compare_greatest_share_first(gconstpointer left, gconstpointer right, gpointer study)
{
    const StudyRow *a = *(const StudyRow *const *)left;
    const StudyRow *b = *(const StudyRow *const *)right;
    return COMPARE(greatest_share(b, study), greatest_share(a, study));
}

/* The rows that lose most are always among them. */
static GPtrArray *choose_stacked_rows(const Study *study)
{
    GPtrArray *rows = g_ptr_array_new();
    if (study->rows_overlap)
        return rows;
    const guint losers = count_losers(study);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < study->rows->len; i++) {
        if (!isnan(study_row(study, i)->loss))
            g_ptr_array_add(i < losers ? rows : others, study_row(study, i));
    }
    g_ptr_array_sort_with_data(others, compare_greatest_share_first, (gpointer)study);
    for (guint i = 0; i < others->len && rows->len < MOST_STACKED_ROWS; i++)
        g_ptr_array_add(rows, others->pdata[i]);
    return rows;
}

static Chart *stacked_chart(const Study *study, ItemLabels *labels)
{
    g_autofree char *title = g_strdup_printf("%s by %s", capitalised(run_set_wording(study->set).noun).text,
                                             study->rows_overlap ? "size" : item_noun(study->kind));
    Chart *chart = chart_over_sizes(study, CHART_STACKED, title);
    g_autoptr(GPtrArray) rows = choose_stacked_rows(study);
    g_autofree double *stacked = g_new0(double, study->sizes->len);
    for (guint i = 0; i < rows->len; i++) {
        const StudyRow *row = rows->pdata[i];
        double *values = chart_add_series(chart, row_words(labels, study, row), false);
        for (guint size = 0; size < study->sizes->len; size++) {
            values[size] = fmax(0, row->times[size]);
            stacked[size] += values[size];
        }
    }
    if (rows->len < study->rows->len) {
        double *values = chart_add_series(chart, rows->len > 0 ? "all others" : "whole run", true);
        for (guint size = 0; size < study->sizes->len; size++)
            values[size] = fmax(0, study_size(study, size)->time - stacked[size]);
    }
    return chart;
}

GPtrArray *study_charts(const Study *study, ItemLabels *labels)
{
    GPtrArray *charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_destroy);
    g_ptr_array_add(charts, speedup_chart(study));
    g_ptr_array_add(charts, stacked_chart(study, labels));
    return charts;
}
