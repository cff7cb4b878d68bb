#include "lib/select/sort_order.h"

#include <string.h>

#define PER_CALL "_per_call"

static bool names_slot(const char *name, Kind kind, Slot slot)
{
    const char *slot_name = kind_info(kind)->slot_names[slot];
    if (!slot_name)
        return false;
    if (slot == SLOT_CALLS && (strcmp(name, "calls") == 0 || strcmp(name, "count") == 0))
        return true;
    if (!g_str_has_prefix(name, slot_name))
        return false;
    const char *rest = name + strlen(slot_name);
    return *rest == '\0' || strcmp(rest, PER_CALL) == 0;
}

/* Leaves *found alone if the kind has no such figure, or the source gives totals in its place. */
static bool find_slot(const View *view, const char *name, Kind kind, Slot *found)
{
    const bool has_only_totals =
        view->run->flags & RUN_SELF_INCOMPLETE && !dataset_knows(view->dataset, kind, SLOT_SELF);
    for (Slot slot = has_only_totals ? SLOT_TOTAL : SLOT_SELF; slot < MAX_SLOTS; slot++) {
        if (names_slot(name, kind, slot)) {
            *found = slot;
            return true;
        }
    }
    return false;
}

Slot sort_slot(const View *view, Kind kind, Slot usual)
{
    Slot slot = usual;
    if (view->selection->sort)
        find_slot(view, view->selection->sort, kind, &slot);
    return slot;
}

SortOrder sort_order(const View *view, Kind kind, Slot usual)
{
    const char *name = view->selection->sort;
    SortOrder order = {.rule = SORT_BY_FIGURE, .slot = usual};
    if (!name)
        return order;
    if (strcmp(name, "name") == 0) {
        order.rule = SORT_BY_NAME;
    } else if (!find_slot(view, name, kind, &order.slot)) {
        document_warn(view->document, "%s have no '%s' to sort by, and keep their usual order",
                      kind_info(kind)->name, name);
    } else if (g_str_has_suffix(name, PER_CALL)) {
        order.rule = SORT_BY_FIGURE_PER_CALL;
    }
    return order;
}
