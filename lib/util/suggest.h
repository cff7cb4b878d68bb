/* "Did you mean" for mistyped names. */
#pragma once

#include <glib.h>

/* Offer every candidate with suggestion_offer; `best` is then the nearest, or NULL if none is near. */
typedef struct {
    const char *typed;
    const char *best; /* borrowed from the offer */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

/* "; did you mean 'PREFIXbest'?", or else `otherwise`. The caller frees it. */
char *suggestion_words(const Suggestion *suggestion, const char *prefix, const char *otherwise);

/* "a, b or c". The caller frees it. */
char *alternatives_words(const GPtrArray *names);
