/* What a run keeps of its sources, so that its reports outlive them. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/source/text.h"

/* Gives the hottest timed and counted lines their text, and records each file read in run->sources. A file
 * that has changed since it was recorded is left alone. Both kinds of line must be loaded. */
void keep_hot_sources(Dataset *dataset, const SourcePlaces *places);
