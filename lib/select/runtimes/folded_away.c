#include "lib/select/runtimes/folded_away.h"

#include "lib/select/name_list.h"
#include "lib/select/runtimes/fold.h"

const Routine *find_folded_away(const Dataset *dataset, RoutineTest test, const void *wanted)
{
    const Routine *found = NULL;
    for (Id id = 1; dataset_is_folded(dataset) && id <= catalog_last_routine(dataset->catalog); id++) {
        const Routine *routine = catalog_routine(dataset->catalog, id);
        const RowFate fate = dataset_row_fate(dataset, id);
        if (fate == ROW_ABSENT || !test(routine, wanted))
            continue;
        if (fate == ROW_SHOWN)
            return NULL;
        if (!found)
            found = routine;
    }
    return found;
}

static bool matches_pattern(const Routine *routine, const void *pattern)
{
    return routine_matches(routine, (Pattern *)pattern);
}

static bool is_in_list(const Routine *routine, const void *list)
{
    return routine_list_holds(list, routine);
}

static const Routine *find_in_list(const char *list, const Dataset *dataset)
{
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    const Routine *found = NULL;
    for (size_t i = 0; !found && entries[i]; i++) {
        g_autofree char *entry_alone = routine_list_create(entries[i]);
        if (*entries[i])
            found = find_folded_away(dataset, is_in_list, entry_alone);
    }
    return found;
}

const Routine *selection_find_folded_away(const Selection *selection, const Dataset *dataset)
{
    const Routine *found = NULL;
    if (selection->match)
        found = find_folded_away(dataset, matches_pattern, selection->match);
    if (!found && selection->focus)
        found = find_folded_away(dataset, matches_pattern, selection->focus);
    if (!found && selection->routine_list)
        found = find_in_list(selection->routine_list, dataset);
    return found;
}
