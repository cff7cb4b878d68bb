/* For output that holds all of a run's counters: a page, or an export. */
#pragma once

#include "cmd/common/options.h"
#include "lib/select/view.h"

/* Views of the other counters, which what is made of them borrows from. */
typedef struct {
    GPtrArray *views;
    GPtrArray *documents;
} OtherCounters;

void other_counters_clear(OtherCounters *others);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OtherCounters, other_counters_clear)

typedef bool (*CounterVisitor)(View *view, void *context, GError **error);

/* Visits a described view, with a document of its own, of each counter but the chosen view's. One that has no
 * data for the selection or the visitor is left out, with a warning in the chosen view's document. */
bool visit_other_counters(const Arguments *arguments, const View *chosen, CounterVisitor visit, void *context,
                          OtherCounters *others, GError **error);
