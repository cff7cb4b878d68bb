/* Within runtimes/: a run that has kept no peer's rows is folded as one peer with the sums of all. */
#pragma once

#include "lib/model/summary.h"

void rows_of_sums(const Summary *summary, Rows *rows);

/* The summary with those rows, once folded, as its sums. A figure's spread over the peers is known only where
 * the unfolded item had the same sum. */
Summary *summary_of_sums(const Summary *unfolded, const Rows *rows);
