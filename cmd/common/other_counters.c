#include "cmd/common/other_counters.h"

#include "cmd/common/controls.h"
#include "lib/report/describe.h"

void other_counters_clear(OtherCounters *others)
{
    g_clear_pointer(&others->views, g_ptr_array_unref);
    g_clear_pointer(&others->documents, g_ptr_array_unref);
}

static View *add_view(const Arguments *arguments, Dataset *dataset, const Selection *selection,
                      OtherCounters *others, GError **error)
{
    Document *document = document_create();
    g_ptr_array_add(others->documents, document);
    View *view = view_create(dataset, selection, document, error);
    if (!view)
        return NULL;
    g_ptr_array_add(others->views, view);
    if (!describe_run(view, error))
        return NULL;
    say_options(arguments, document);
    return view;
}

bool visit_other_counters(const Arguments *arguments, const View *chosen, CounterVisitor visit, void *context,
                          OtherCounters *others, GError **error)
{
    others->views = g_ptr_array_new_with_free_func((GDestroyNotify)view_destroy);
    others->documents = g_ptr_array_new_with_free_func((GDestroyNotify)document_destroy);
    for (guint number = 0; number < dataset_counter_count(chosen->dataset); number++) {
        Dataset *dataset = dataset_at(chosen->dataset, number);
        if (dataset == chosen->dataset)
            continue;
        g_autoptr(GError) cause = NULL;
        View *view = add_view(arguments, dataset, chosen->selection, others, &cause);
        if (view && visit(view, context, &cause))
            continue;
        /* The options suit the chosen counter, so bad usage is one that names what this one lacks. */
        if (cause->code != ERROR_NO_DATA && cause->code != ERROR_USAGE) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        document_warn(chosen->document, "the counter %s is left out: %s", dataset->counter.name,
                      cause->message);
    }
    return true;
}
