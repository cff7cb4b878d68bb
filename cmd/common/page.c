#include "cmd/common/page.h"

#include "cmd/common/open_run.h"
#include "lib/report/depict.h"

typedef struct {
    const SourcePlaces *places;
    CounterVisitor add_tables;
    void *context; /* of that */
    GArray *pages; /* CounterPage, of the other counters */
    guint chosen;  /* the number of the counter that the page opens with */
    guint pages_before_chosen;
} PageBuilder;

static bool illustrate_counter(View *view, const SourcePlaces *places, Illustrations *illustrations,
                               GError **error)
{
    illustrations->picture = depict(view, PICTURE_TREE | PICTURE_ARCS | PICTURE_INLINES, error);
    if (!illustrations->picture)
        return false;
    illustrations->sources = depict_sources(view, places, &illustrations->other_sources, error);
    if (!illustrations->sources)
        return false;
    return depict_heat_map(view, &illustrations->heat_map, error);
}

static bool add_counter_page(View *view, void *context, GError **error)
{
    PageBuilder *builder = context;
    if (!builder->add_tables(view, builder->context, error))
        return false;
    CounterPage page = {.name = view->counter->name, .document = view->document};
    if (!illustrate_counter(view, builder->places, &page.illustrations, error)) {
        illustrations_clear(&page.illustrations);
        return false;
    }
    g_array_append_val(builder->pages, page);
    if (view->dataset->number < builder->chosen)
        builder->pages_before_chosen++;
    return true;
}

bool illustrate_run(const Arguments *arguments, View *view, CounterVisitor add_tables, void *context,
                    OtherCounters *others, Illustrations *illustrations, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return false;
    if (!illustrate_counter(view, &places, illustrations, error))
        return false;
    if (!depict_messages(view, &illustrations->messages, error)) /* they are the same in every counter */
        return false;

    illustrations->counters = g_array_new(FALSE, FALSE, sizeof(CounterPage));
    PageBuilder builder = {.places = &places,
                           .add_tables = add_tables,
                           .context = context,
                           .pages = illustrations->counters,
                           .chosen = view->dataset->number};
    if (!visit_other_counters(arguments, view, add_counter_page, &builder, others, error))
        return false;
    const CounterPage own = {.name = view->counter->name};
    g_array_insert_val(illustrations->counters, builder.pages_before_chosen, own);
    return true;
}
