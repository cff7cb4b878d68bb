/* The summary's findings: each a reason that the data gives, the time at stake, and where to look closer. */
#pragma once

#include "lib/report/time_split.h"

/* Whether the busiest peer is above the average by more than chance and a margin. */
bool advice_finds_slow_peer(const View *view, const TimeSplit *split);

/* Adds the table "advice", with the largest few. A healthy run has none, and people then see no table. */
bool add_advice(View *view, const TimeSplit *split, GError **error);
