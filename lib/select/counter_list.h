/* What --counter names in a run: "cycles,instructions,instructions/cycles".
 *
 * perf's names may hold both separators, as cpu/event=0x3c,umask=0/ does. So the text is read against the
 * run's own names, and the longest reading wins. */
#pragma once

#include "lib/model/dataset.h"

/* A counter, or the ratio of two. The datasets are of one run. */
typedef struct {
    const char *spelling; /* within the text, and not ended by a NUL */
    size_t length;
    Dataset *dataset;
    Dataset *divisor; /* NULL unless it is a ratio */
} CounterTerm;

/* CounterTerm, each spelling once. The first is no ratio, and is the primary counter if `text` is NULL. */
GArray *counter_list_parse(const Dataset *dataset, const char *text, GError **error);

/* The same where only one counter can be shown; ERROR_USAGE if the text names more. */
Dataset *counter_list_parse_one(const Dataset *dataset, const char *text, GError **error);
