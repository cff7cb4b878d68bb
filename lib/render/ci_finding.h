/* The document of `check`, as the renderers for CI services need it. */
#pragma once

#include "lib/render/render.h"

/* One row of `findings`. All but the message is borrowed from the document. */
typedef struct {
    const char *label;
    const char *benchmark; /* may be NULL */
    const char *metric;
    bool is_regression;
    bool is_inconclusive;
    bool is_budget;
    double new;       /* in the data's unit: seconds, if it is a time */
    const char *file; /* from the repository's root where that is known; may be NULL */
    int64_t line;     /* 0 if unknown */
    char *message;    /* NULL unless it is a regression or inconclusive */
} CiFinding;

guint ci_finding_count(const Document *document);
CiFinding ci_finding_read(const Document *document, const Style *style, guint row);
void ci_finding_clear(CiFinding *finding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CiFinding, ci_finding_clear)

bool ci_has_baseline(const Document *document);
