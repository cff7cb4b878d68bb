#include "lib/compare/student.h"

#include <math.h>

#define NORMAL_FREEDOM 1e5 /* from here on the distribution is as good as normal */
#define LARGEST_SCORE 1e6
#define LEAST_DIVISOR 1e-300
#define FRACTION_TOLERANCE 1e-13

enum { MOST_FRACTION_TERMS = 2000, BISECTIONS = 60 };

static double away_from_zero(double value)
{
    return fabs(value) < LEAST_DIVISOR ? LEAST_DIVISOR : value;
}

/* The coefficient d of DLMF 8.17.23. */
static double fraction_numerator(int term, double x, double a, double b)
{
    const double m = floor(term / 2.0);
    if (term % 2 == 1)
        return -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
    return m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
}

/* The continued fraction of DLMF 8.17.22, evaluated by Lentz's method. */
static double beta_by_fraction(double x, double a, double b)
{
    double fraction = 1;
    double numerator_ratio = 1;
    double denominator_ratio = 0;
    for (int term = 1; term < MOST_FRACTION_TERMS; term++) {
        const double numerator = fraction_numerator(term, x, a, b);
        denominator_ratio = 1 / away_from_zero(1 + numerator * denominator_ratio);
        numerator_ratio = away_from_zero(1 + numerator / numerator_ratio);
        const double factor = numerator_ratio * denominator_ratio;
        fraction *= factor;
        if (fabs(factor - 1) < FRACTION_TOLERANCE)
            break;
    }
    const double log_scale = lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x);
    return exp(log_scale) / (a * fraction);
}

/* The regularised incomplete beta function. Where its fraction converges slowly, the mirror image's is quick.
 */
static double incomplete_beta(double x, double a, double b)
{
    if (x < (a + 1) / (a + b + 2))
        return beta_by_fraction(x, a, b);
    return 1 - beta_by_fraction(1 - x, b, a);
}

double student_tail(double score, double freedom)
{
    if (freedom >= NORMAL_FREEDOM)
        return erfc(score / M_SQRT2) / 2;
    const double both_tails = incomplete_beta(freedom / (freedom + score * score), freedom / 2, 0.5);
    return score >= 0 ? both_tails / 2 : 1 - both_tails / 2;
}

double student_score(double tail, double freedom)
{
    double low = 0;
    double high = LARGEST_SCORE;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        if (student_tail(middle, freedom) > tail) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return high;
}
