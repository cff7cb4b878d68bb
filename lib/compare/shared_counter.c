#include "lib/compare/shared_counter.h"

#include "lib/select/counter_list.h"

#include <string.h>

bool counters_are_comparable(const Counter *a, const Counter *b)
{
    /* Each source's instructions are in a unit of its own name. */
    if (counter_counts_instructions(a) && counter_counts_instructions(b))
        return true;
    return a->unit.quantity == b->unit.quantity && strcmp(unit_name(a->unit), unit_name(b->unit)) == 0;
}

Dataset *shared_counter_find(const Dataset *run, const Dataset *newest, const char *name, GError **error)
{
    if (name)
        return counter_list_parse_one(run, name, error);
    /* A run that has only counts of calls or lines is compared in those. */
    const Counter *wanted = &dataset_primary(newest)->counter;
    if (!counter_is_measured(wanted) || !counter_is_measured(&dataset_primary(run)->counter))
        return dataset_primary(run);

    Dataset *found = dataset_find_counter(run, wanted->name);
    if (!found)
        found = dataset_find_counter(run, counter_general_name(wanted));
    if (!found) /* as "cycles" for perf's "cycles:u" */
        found = dataset_find_counter(run, unit_name(wanted->unit));
    if (!found) {
        g_autofree char *names = dataset_counter_names(run);
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_DATA,
                    "'%s' has %s and '%s' is in %s, which cannot be compared%s", run->run->name, names,
                    newest->run->name, wanted->name,
                    dataset_counter_count(newest) > 1 ? "; --counter chooses one that both have" : "");
    }
    return found;
}
