#include "lib/select/further.h"

#include "lib/select/counter_list.h"

static void further_clear(gpointer pointer)
{
    Further *further = pointer;
    g_free(further->heading.name);
    for (FurtherPart part = 0; part < PART_COUNT; part++)
        view_destroy(further->views[part]);
}

static bool add_further(View *view, const CounterTerm *term, GError **error)
{
    const Further empty = {.heading = {.name = g_strndup(term->spelling, term->length),
                                       .unit = term->divisor ? UNIT_NUMBER : term->dataset->counter.unit},
                           .is_ratio = term->divisor != NULL};
    g_array_append_val(view->further, empty);
    Further *further = &g_array_index(view->further, Further, view->further->len - 1);

    View **value = &further->views[PART_VALUE];
    if (!view_in_counter(view, term->dataset, value, error))
        return false;
    if (!*value)
        return true;
    if (!term->divisor) {
        further->heading.resolution = view_resolution(*value);
        return true;
    }

    View **divisor = &further->views[PART_DIVISOR];
    if (!view_in_counter(*value, term->divisor, divisor, error))
        return false;
    /* The divisor may have narrowed the peers further. */
    g_clear_pointer(value, view_destroy);
    return !*divisor || view_in_counter(*divisor, term->dataset, value, error);
}

View *view_create_side_by_side(const Dataset *run, const Selection *selection, Document *document,
                               GError **error)
{
    g_autoptr(GArray) terms = counter_list_parse(run, selection->counters, error);
    if (!terms)
        return NULL;
    g_autoptr(View) view =
        view_create(g_array_index(terms, CounterTerm, 0).dataset, selection, document, error);
    if (!view)
        return NULL;
    view->further = g_array_new(FALSE, FALSE, sizeof(Further));
    g_array_set_clear_func(view->further, further_clear);
    for (guint i = 1; i < terms->len; i++) {
        if (!add_further(view, &g_array_index(terms, CounterTerm, i), error))
            return NULL;
    }
    return g_steal_pointer(&view);
}

bool further_any_has(const View *view, Kind kind)
{
    for (guint index = 0; index < further_count(view); index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            const View *other = further_at(view, index)->views[part];
            if (other && dataset_has(other->dataset, kind))
                return true;
        }
    }
    return dataset_has(view->dataset, kind);
}

Cell further_cell(const Further *further, FurtherSum sum, bool of_one_peer)
{
    const View *value = further->views[PART_VALUE];
    if (!value)
        return UNKNOWN_CELL;
    if (!further->is_ratio)
        return figure_cell(sum.parts[PART_VALUE], of_one_peer ? 1 : view_divisor(value));
    const double value_scale = (double)unit_data_scale(value->counter->unit);
    const double divisor_scale = (double)unit_data_scale(further->views[PART_DIVISOR]->counter->unit);
    return ratio_cell(sum.parts[PART_VALUE], sum.parts[PART_DIVISOR], divisor_scale / value_scale);
}
