/* Noise in times is relative, so every fit is by least squares of relative errors.
 *
 * Choosing. Each growth is tried with and without a constant. The law with the least leave-one-out error
 * wins, with a handicap for each complication: among so many laws and so few sizes, some odd one always fits
 * the noise. The winner must also beat a plain constant by more than chance would.
 *
 * Predicting. Laws that agree on the measured sizes part beyond them, so the winner's own interval would be
 * far too narrow. The interval is the profile likelihood's: it spans all laws, of any growth and
 * coefficients, whose sum of squares is within Student's margin of the best. A few residuals may be small by
 * luck, so the noise is estimated from them together with the usual noise. */
#include "lib/compare/scaling/law.h"

#include "lib/compare/student.h"

#include <math.h>

#define POOR_ERROR 0.10
#define INTERVAL_TAIL 0.025
#define CHANCE_OF_FALSE_GROWTH 0.005
#define CHANCE_OF_FALSE_HINT 0.075
/* Errors below this are rounding, and tell no law from another. */
#define LEAST_ERROR 1e-4
/* What a law's leave-one-out error is multiplied by for each complication. */
#define HANDICAP 1.4

static const struct {
    int numerator;
    int denominator;
} powers[] = {{-2, 1}, {-3, 2}, {-5, 4}, {-1, 1}, {-9, 10}, {-4, 5}, {-3, 4}, {-2, 3}, {-1, 2}, {-1, 3},
              {-1, 4}, {0, 1},  {1, 4},  {1, 3},  {1, 2},   {2, 3},  {3, 4},  {4, 5},  {9, 10}, {1, 1},
              {5, 4},  {4, 3},  {3, 2},  {5, 3},  {7, 4},   {2, 1},  {9, 4},  {5, 2},  {3, 1}};

/* How many residuals the usual noise counts for. */
#define WEIGHT_OF_USUAL_NOISE 2

enum { MOST_LOGS = 2, MOST_GROWTHS = G_N_ELEMENTS(powers) * (MOST_LOGS + 1) };

struct LawFitter {
    guint count;
    double *floors;
    guint growth_count;
    Growth growths[MOST_GROWTHS];
    double *terms[MOST_GROWTHS]; /* each growth at each size */
    double usual_noise;
    double interval_score;
    double growth_score; /* that a law must reach to beat a constant */
    double hint_score;   /* and to widen that constant's interval */
};

/* A straight line of time over one growth's term. */
typedef struct {
    double constant;
    double coefficient;
    /* The variance of the line at a term is the noise's times centre_variance + slope_variance times the
     * square of the term's distance from the centre. */
    double centre;
    double centre_variance;
    double slope_variance;
    double squares; /* of the relative residuals */
    double error;   /* as in Law */
} Line;

typedef enum { LINE_LEVEL, LINE_THROUGH_ZERO, LINE_FREE } LineForm;

static double growth_at(Growth growth, double size)
{
    return pow(size, (double)growth.numerator / growth.denominator) * pow(log2(size), growth.logs);
}

/* A falling power with logarithms rises at first, and would fit any hump. log(p)/p is a tree's, and stays. */
static bool is_tried(Growth growth)
{
    if (growth.numerator == 0)
        return growth.logs > 0;
    if (growth.numerator > 0 || growth.logs == 0)
        return true;
    return growth.numerator == -1 && growth.denominator == 1 && growth.logs == 1;
}

static void add_growth(LawFitter *fitter, Growth growth, const double *sizes)
{
    double *terms = g_new(double, fitter->count);
    for (guint i = 0; i < fitter->count; i++)
        terms[i] = growth_at(growth, sizes[i]);
    fitter->growths[fitter->growth_count] = growth;
    fitter->terms[fitter->growth_count] = terms;
    fitter->growth_count++;
}

static double freedom_of(const LawFitter *fitter)
{
    return fitter->count - 2;
}

/* Choosing the growth uses up one more. */
static double freedom_of_noise(const LawFitter *fitter)
{
    return freedom_of(fitter) - 1 + WEIGHT_OF_USUAL_NOISE;
}

LawFitter *law_fitter_create(const double *sizes, const double *floors, guint count, double usual_noise)
{
    LawFitter *fitter = g_new0(LawFitter, 1);
    fitter->count = count;
    fitter->floors = g_memdup2(floors, count * sizeof *floors);
    fitter->interval_score = student_score(INTERVAL_TAIL, freedom_of_noise(fitter));
    fitter->usual_noise = usual_noise;
    fitter->growth_score = student_score(CHANCE_OF_FALSE_GROWTH, freedom_of(fitter));
    fitter->hint_score = student_score(CHANCE_OF_FALSE_HINT, freedom_of(fitter));
    for (size_t i = 0; i < G_N_ELEMENTS(powers); i++) {
        for (int logs = 0; logs <= MOST_LOGS; logs++) {
            const Growth growth = {powers[i].numerator, powers[i].denominator, logs};
            if (is_tried(growth))
                add_growth(fitter, growth, sizes);
        }
    }
    return fitter;
}

void law_fitter_destroy(LawFitter *fitter)
{
    if (!fitter)
        return;
    for (guint i = 0; i < fitter->growth_count; i++)
        g_free(fitter->terms[i]);
    g_free(fitter->floors);
    g_free(fitter);
}

/* ---- One line ---- */

static double weight_at(const LawFitter *fitter, const double *times, guint index)
{
    const double scale = fmax(fabs(times[index]), fitter->floors[index]);
    return 1 / (scale * scale);
}

static double line_at(const Line *line, double term)
{
    return line->constant + line->coefficient * term;
}

static double line_variance_at(const Line *line, double term)
{
    const double distance = term - line->centre;
    return line->centre_variance + line->slope_variance * distance * distance;
}

/* Leaving a point out divides its residual by one less its leverage, so no fit is repeated. */
static void measure_errors(const LawFitter *fitter, const double *terms, const double *times, Line *line)
{
    double left_out_squares = 0;
    for (guint i = 0; i < fitter->count; i++) {
        const double weight = weight_at(fitter, times, i);
        const double residual = (times[i] - line_at(line, terms[i])) * sqrt(weight);
        const double leverage = weight * line_variance_at(line, terms[i]);
        const double left_out = residual / fmax(1 - leverage, DBL_EPSILON);
        line->squares += residual * residual;
        left_out_squares += left_out * left_out;
    }
    line->error = sqrt(left_out_squares / fitter->count);
}

static Line fit_line(const LawFitter *fitter, guint growth, const double *times, LineForm form)
{
    const double *terms = fitter->terms[growth];
    Line line = {0};
    double level = 0;
    if (form != LINE_THROUGH_ZERO) {
        double weights = 0;
        for (guint i = 0; i < fitter->count; i++) {
            const double weight = weight_at(fitter, times, i);
            weights += weight;
            line.centre += weight * terms[i];
            level += weight * times[i];
        }
        line.centre /= weights;
        level /= weights;
        line.centre_variance = 1 / weights;
    }
    if (form != LINE_LEVEL) {
        double spread = 0;
        double covariance = 0;
        for (guint i = 0; i < fitter->count; i++) {
            const double weight = weight_at(fitter, times, i);
            const double distance = terms[i] - line.centre;
            spread += weight * distance * distance;
            covariance += weight * distance * (times[i] - level);
        }
        line.coefficient = covariance / spread;
        line.slope_variance = 1 / spread;
    }
    line.constant = level - line.coefficient * line.centre;
    measure_errors(fitter, terms, times, &line);
    return line;
}

/* No law may fall below zero as the size grows. */
static bool stays_positive(Growth growth, const Line *line)
{
    if (growth.numerator >= 0)
        return line->coefficient > 0;
    return line->constant > 0 || (line->constant == 0 && line->coefficient > 0);
}

/* ---- Choosing ---- */

static int complications(Growth growth, LineForm form)
{
    const bool is_usual_power = growth.denominator == 1 && abs(growth.numerator) <= 1;
    const int further_logs = growth.numerator == 0 ? growth.logs - 1 : growth.logs;
    const bool is_odd_power = growth.denominator > 3;
    return (form == LINE_FREE) + !is_usual_power + is_odd_power + further_logs;
}

static bool beats_level(const LawFitter *fitter, const Line *line, const Line *level, double score)
{
    const double noise = fmax(line->squares / freedom_of(fitter), LEAST_ERROR * LEAST_ERROR);
    return level->squares - line->squares > score * score * noise;
}

static FitQuality quality_of(const LawFitter *fitter, const double *times, const Line *line)
{
    bool is_measurable = false;
    for (guint i = 0; i < fitter->count; i++)
        is_measurable |= times[i] >= fitter->floors[i];
    if (!is_measurable || line->error > POOR_ERROR)
        return FIT_POOR;
    return line->coefficient == 0 ? FIT_CONSTANT : FIT_GOOD;
}

Law law_fit(const LawFitter *fitter, const double *times)
{
    const Line level = fit_line(fitter, 0, times, LINE_LEVEL);
    Line best = level;
    Growth best_growth = {0};
    double best_score = INFINITY;
    for (guint i = 0; i < fitter->growth_count; i++) {
        for (LineForm form = LINE_THROUGH_ZERO; form <= LINE_FREE; form++) {
            const Growth growth = fitter->growths[i];
            const Line line = fit_line(fitter, i, times, form);
            const double score = fmax(line.error, LEAST_ERROR) * pow(HANDICAP, complications(growth, form));
            if (score < best_score && stays_positive(growth, &line)) {
                best = line;
                best_growth = growth;
                best_score = score;
            }
        }
    }
    if (best.error >= level.error || !beats_level(fitter, &best, &level, fitter->growth_score)) {
        best = level;
        best_growth = (Growth){.denominator = 1};
    }
    return (Law){.quality = quality_of(fitter, times, &best),
                 .constant = best.constant,
                 .coefficient = best.coefficient,
                 .growth = best_growth,
                 .error = best.error};
}

/* ---- Predicting ---- */

static double law_at(const Law *law, double size)
{
    return law->constant + law->coefficient * growth_at(law->growth, size);
}

/* Any steep law fits a constant, by hiding below the noise. So a constant's rivals are the laws that level
 * off, and those up to the linear one of which the times give a hint. */
static bool is_rival(const LawFitter *fitter, guint index, const double *times, const Law *law)
{
    const Growth growth = fitter->growths[index];
    if (law->coefficient != 0 || growth.numerator <= 0)
        return true;
    if (growth.numerator > growth.denominator || growth.logs > 0)
        return false;
    const Line level = fit_line(fitter, index, times, LINE_LEVEL);
    const Line line = fit_line(fitter, index, times, LINE_FREE);
    return line.coefficient > 0 && beats_level(fitter, &line, &level, fitter->hint_score);
}

/* What all lines of the same form give at a term, if their squares are no more than the most; else NAN. */
static Interval span_of(const Line *line, double term, double most_squares)
{
    const double value = line_at(line, term);
    const double reach = sqrt((most_squares - line->squares) * line_variance_at(line, term));
    return (Interval){.value = value, .low = value - reach, .high = value + reach};
}

/* A falling law's constant may not be negative. Where it could be, the law without one is the lowest. */
static Interval span_of_growth(const LawFitter *fitter, guint index, const double *times, double size,
                               double most_squares)
{
    const Growth growth = fitter->growths[index];
    const double term = growth_at(growth, size);
    const Line line = fit_line(fitter, index, times, LINE_FREE);
    Interval span = span_of(&line, term, most_squares);
    if (growth.numerator >= 0 || term > fitter->terms[index][fitter->count - 1])
        return span;
    const Line through_zero = fit_line(fitter, index, times, LINE_THROUGH_ZERO);
    if (through_zero.squares <= most_squares) {
        span.low = span_of(&through_zero, term, most_squares).low;
    } else if (line.constant < 0) {
        span = (Interval){.value = NAN, .low = NAN, .high = NAN};
    }
    return span;
}

Interval law_predict(const LawFitter *fitter, const double *times, const Law *law, double size)
{
    double least_squares = INFINITY;
    for (guint i = 0; i < fitter->growth_count; i++) {
        if (!is_rival(fitter, i, times, law))
            continue;
        Line line = fit_line(fitter, i, times, LINE_FREE);
        if (fitter->growths[i].numerator < 0 && line.constant < 0)
            line = fit_line(fitter, i, times, LINE_THROUGH_ZERO);
        least_squares = fmin(least_squares, line.squares);
    }
    const double usual_squares = WEIGHT_OF_USUAL_NOISE * fitter->usual_noise * fitter->usual_noise;
    const double noise = sqrt((least_squares + usual_squares) / freedom_of_noise(fitter));
    const double margin = fitter->interval_score * noise;

    const double value = fmax(0, law_at(law, size));
    Interval of_laws = {.value = value, .low = value, .high = value};
    for (guint i = 0; i < fitter->growth_count; i++) {
        if (!is_rival(fitter, i, times, law))
            continue;
        const Interval span = span_of_growth(fitter, i, times, size, least_squares + margin * margin);
        of_laws.low = fmin(of_laws.low, span.low);
        of_laws.high = fmax(of_laws.high, span.high);
    }
    /* The measurement at that size has noise of its own. */
    return (Interval){.value = value,
                      .low = fmax(0, value - hypot(value - of_laws.low, margin * value)),
                      .high = value + hypot(of_laws.high - value, margin * value)};
}

/* ---- Words ---- */

static void append_coefficient(GString *out, double coefficient)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const bool is_long = fabs(coefficient) >= 999.5 && fabs(coefficient) < 1e6;
    g_string_append(out, g_ascii_formatd(text, sizeof text, is_long ? "%.0f" : "%.3g", coefficient));
}

static void append_power(GString *out, Growth growth)
{
    g_string_append(out, growth.numerator < 0 ? "/p" : " p");
    if (growth.denominator > 1) {
        g_string_append_printf(out, "^(%d/%d)", abs(growth.numerator), growth.denominator);
    } else if (abs(growth.numerator) > 1) {
        g_string_append_printf(out, "^%d", abs(growth.numerator));
    }
}

char *law_formula(const Law *law, double scale)
{
    GString *out = g_string_new(NULL);
    if (law->constant != 0 || law->coefficient == 0)
        append_coefficient(out, law->constant / scale);
    if (law->coefficient == 0)
        return g_string_free(out, FALSE);
    if (out->len > 0)
        g_string_append(out, law->coefficient < 0 ? " - " : " + ");
    append_coefficient(out, fabs(law->coefficient) / scale);
    if (law->growth.numerator > 0)
        append_power(out, law->growth);
    if (law->growth.logs > 0)
        g_string_append(out, " log2(p)");
    if (law->growth.logs > 1)
        g_string_append_printf(out, "^%d", law->growth.logs);
    if (law->growth.numerator < 0)
        append_power(out, law->growth);
    return g_string_free(out, FALSE);
}
