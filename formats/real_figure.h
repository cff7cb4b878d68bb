/* Figures that a binary profile stores as floating-point numbers. */
#pragma once

#include "formats/odd_figure.h"

/* The figure nearest to value times scale. An odd value gives 0, and sets *oddity, which is otherwise left
 * alone. One that rounds to 0 from below is not odd: a profiler's own subtractions leave those. */
Figure figure_of_real(double value, Figure scale, Oddity *oddity);

/* Finds the scale for a counter that is no time, from all its values. Start it zeroed. */
typedef struct {
    bool has_fractions;
    bool has_large_value;
} ScaleSurvey;

void scale_survey_add(ScaleSurvey *survey, double value);

/* For Unit.scale: a million if fractions occur and matter, else 0. */
Figure scale_survey_result(const ScaleSurvey *survey);

/* Warns of one of a metric's values in a file that has no lines, unless the oddity is ODD_NONE. */
void reading_warn_odd_metric(const Reading *reading, const char *metric, Oddity oddity);
