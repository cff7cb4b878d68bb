/* Real numbers for programs to read. printf takes most of the time of a large CSV or JSON report. */
#pragma once

#include <glib.h>

/* Fifteen digits give every nanosecond up to eleven days, without the noise of binary fractions. */
enum { REAL_DIGITS = 15 };

/* Exactly what "%.15g" gives in the C locale. */
void append_real(GString *out, double real);
