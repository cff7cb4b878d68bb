#include "lib/report/line_remarks.h"

#include "lib/document/amount.h"
#include "lib/select/own_lines.h"
#include "lib/source/own_code.h"

/* Over the selected peers, whatever the filters. */
static bool find_placed_time(View *view, Kind kind, Figure *placed, GError **error)
{
    const bool is_own_code = kind == KIND_LINE && view->selection->own_code;
    if (view_is_plain(view) && !is_own_code) {
        *placed = view->dataset->totals[kind].sums[SLOT_SELF];
        return true;
    }
    g_autoptr(Summary) own = is_own_code ? own_lines_pooled(view, NULL, error) : NULL;
    const Summary *summary = is_own_code ? own : view_summary(view, kind, error);
    KindTotal total;
    if (!summary || !summary_total(summary, &total, error))
        return false;
    *placed = total.sums[SLOT_SELF];
    return true;
}

bool remark_on_unplaced(Table *table, const Ranking *ranking, const char *place, GError **error)
{
    const double least_percent = 0.05;
    View *view = ranking->view;
    Figure profiled = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_PROFILED, &profiled, error))
        return false;
    Figure placed = FIGURE_UNKNOWN;
    if (!find_placed_time(view, ranking->kind, &placed, error))
        return false;
    const double percent =
        profiled > 0 ? 100 * (double)(profiled - figure_or_zero(placed)) / (double)profiled : 0;
    if (percent >= least_percent) {
        table_remark(table, "%s of the %s is at no known %s.", percent_words(percent, 1).text,
                     view_wording(view).noun, place);
    }
    return true;
}

bool remark_on_lines(Table *table, const Ranking *ranking, GError **error)
{
    const View *view = ranking->view;
    if (view->selection->own_code && !dataset_has(view->dataset, KIND_OWN_LINE)) {
        table_remark(table,
                     "Only inlined code is traced to your lines; `profkit record` traces called code too.");
    }
    if (view->selection->own_code)
        return remark_on_unplaced(table, ranking, "line of your own", error);
    if (ranking->entries->len > 0) {
        const Item *first = entry_item(ranking, ranking_entry(ranking, 0));
        const char *file = catalog_text(ranking->catalog, first->key.file);
        if (file && !source_is_own(dictionary_get(view->run->facts, FACT_SOURCE_ROOT), file))
            table_remark(table, "Library code leads. --own-code gives its share to your own lines.");
    }
    return remark_on_unplaced(table, ranking, "line", error);
}
