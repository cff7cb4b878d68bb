#include "formats/real_figure.h"

#include <math.h>

enum { MILLIONTHS = 1000 * 1000, LARGE_VALUE = 1000 * 1000 * 1000 };

Figure figure_of_real(double value, Figure scale, Oddity *oddity)
{
    const double scaled = rint(value * (double)scale);
    if (scaled >= 0 && scaled < (double)ODD_FROM)
        return (Figure)scaled;
    if (!isfinite(value)) {
        *oddity = ODD_NO_NUMBER;
    } else {
        *oddity = value < 0 ? ODD_BELOW_ZERO : ODD_WRAPPED;
    }
    return 0;
}

void scale_survey_add(ScaleSurvey *survey, double value)
{
    if (!isfinite(value))
        return;
    if (value >= LARGE_VALUE)
        survey->has_large_value = true;
    if (value != rint(value))
        survey->has_fractions = true;
}

Figure scale_survey_result(const ScaleSurvey *survey)
{
    return survey->has_fractions && !survey->has_large_value ? MILLIONTHS : 0;
}

void reading_warn_odd_metric(const Reading *reading, const char *metric, Oddity oddity)
{
    if (oddity != ODD_NONE)
        reading_warn(reading, "in %s, %s", metric, oddity_words(oddity));
}
