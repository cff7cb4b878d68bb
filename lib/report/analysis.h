/* The analyses of `profkit report`. A new one is a file that defines NAME_analysis and a line in registry.c.
 */
#pragma once

#include "lib/select/view.h"

typedef struct {
    const char *option; /* without its dashes */
    const char *summary;
    /* Adds its tables to the view's document. ERROR_NO_DATA, saying what input would help, if the run has
     * nothing for it: `--all` passes over those. */
    bool (*run)(View *view, GError **error);
    bool follows_focus;
} Analysis;

const Analysis *const *analyses_all(void); /* NULL-terminated, in the order of a report */
const Analysis *analysis_named(const char *option);
const Analysis *const *analyses_default(const Dataset *dataset); /* NULL-terminated */

/* Adds the header, the `run` object and the run's notes to the view's document. */
bool describe_run(View *view, GError **error);

/* The `run` object without the figures that depend on a selection. */
json_t *run_to_json(const Run *run);

/* "CPU time", "wall-clock time", ... */
const char *run_time_words(const Run *run);
