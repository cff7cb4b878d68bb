/* The pictures of `--format html`. They borrow from the views and their datasets. */
#pragma once

#include "cmd/common/other_counters.h"
#include "lib/render/html.h"

/* `add_tables` gives the document of each other counter the tables that the view's own has. */
bool illustrate_run(const Arguments *arguments, View *view, CounterVisitor add_tables, void *context,
                    OtherCounters *others, Illustrations *illustrations, GError **error);
