/* Running one function on every core. */
#pragma once

#include <glib.h>

/* How many threads are worth starting for that many pieces of work. */
guint parallel_width(size_t pieces);

/* Calls work(context, 0 .. width - 1) side by side, and waits for all. The caller's thread makes the first
 * call, and then any that no helper has begun, so none may wait for another to start. */
void parallel_run(guint width, void (*work)(void *context, guint index), void *context);

/* Calls work(context, 0 .. count - 1) on all cores, each of which takes the next that is left. */
void parallel_each(guint count, void (*work)(void *context, guint index), void *context);

/* The same for a long loop of short steps: each call takes those from `first` up to `end`. */
void parallel_ranges(guint count, void (*work)(void *context, guint first, guint end), void *context);

/* Calls both, side by side if there are two cores, and waits for both. `first` runs on the caller's thread.
 */
void parallel_pair(void (*first)(void *context), void (*second)(void *context), void *context);

/* g_qsort_with_data, on two cores if the array is long. `compare` must be safe on any thread. */
void parallel_sort(void *array, size_t count, size_t size, GCompareDataFunc compare, void *context);
