/* A law of time over size, a + b p^i log2(p)^j, fitted to a few measurements. docs/scaling.md gives the
 * method. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LAW_LEAST_SIZES = 5 };

typedef enum {
    FIT_POOR,     /* no law foretells a size from the others */
    FIT_CONSTANT, /* no law beats a constant, which fits */
    FIT_GOOD
} FitQuality;

/* p^(numerator / denominator) log2(p)^logs */
typedef struct {
    int numerator;
    int denominator;
    int logs;
} Growth;

typedef struct {
    FitQuality quality;
    double constant;    /* a */
    double coefficient; /* b; 0 if no law beats a constant */
    Growth growth;
    double error; /* relative, of each size as the others foretell it: the root of the mean square */
} Law;

typedef struct {
    double value;
    double low;
    double high;
} Interval;

/* What the fits of one study share. */
typedef struct LawFitter LawFitter;

/* For four sizes or more, which are positive and rise. `floors` has for each size the least time to which an
 * error is relative, which is positive too. `usual_noise` is the relative deviation to expect
 * of a measurement before any is seen. */
LawFitter *law_fitter_create(const double *sizes, const double *floors, guint count, double usual_noise);
void law_fitter_destroy(LawFitter *fitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LawFitter, law_fitter_destroy)

/* `times` has one for each size. Even a poor fit has the best law that there is. */
Law law_fit(const LawFitter *fitter, const double *times);

/* What the law of those times gives at a size, and where a measurement there would lie 19 times in 20. */
Interval law_predict(const LawFitter *fitter, const double *times, const Law *law, double size);

/* "2.1 + 96/p", "0.013 p log p", with times divided by `scale`. The caller frees it. */
char *law_formula(const Law *law, double scale);
