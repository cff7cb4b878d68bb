/* Within runtimes/: a run that has kept no peer's rows is folded as one peer with the sums of all. */
#pragma once

#include "lib/model/summary.h"

/* The summary with the folded rows as its sums. A figure's spread over the peers is known only where
 * the unfolded item had the same sum. */
Summary *summary_of_sums(const Summary *unfolded, const Rows *rows);
