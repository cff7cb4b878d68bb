/* Student's t distribution. With infinite degrees of freedom it is the normal one. */
#pragma once

/* P(T > score). */
double student_tail(double score, double freedom);

/* The inverse, for a tail below a half. */
double student_score(double tail, double freedom);
