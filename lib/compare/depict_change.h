/* The differential flame graph. Repeats are averaged, and routines matched, as in the table of a diff. */
#pragma once

#include "lib/compare/comparison.h"
#include "lib/compare/measure.h"
#include "lib/document/picture.h"

/* The tree of every run, matched and added up by side; boxes and arrows are the newest run's. It has
 * no frames if they cannot show the first of `measures`. */
Picture *depict_change(const Comparison *comparison, MeasureSet measures, GError **error);
