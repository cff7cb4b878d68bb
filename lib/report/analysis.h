/* The analyses of `profkit report`. A new one is a file that defines NAME_analysis and a line in registry.c.
 * Only the first three fields must be given. */
#pragma once

#include "lib/resolve/resolve.h"
#include "lib/select/view.h"

/* Whether an HTML page has the analysis when the user names none. */
typedef enum {
    PAGE_IF_NAMED,
    PAGE_USUALLY,
    PAGE_USUALLY_UNCUT, /* and with every row unless --item is given, so that the page's search finds any */
} PagePresence;

/* What the analysis's option asks of --layout. */
typedef enum {
    LAYOUT_PART_NONE, /* no layout has such a table */
    LAYOUT_PART_FLAT,
    LAYOUT_PART_GRAPH,
    LAYOUT_PART_ANY, /* whatever the layout prints by default */
} LayoutPart;

/* A word that may follow the option. */
typedef struct {
    const char *name;           /* in the help; NULL if the option takes none */
    const char *const *choices; /* NULL-terminated */
    void (*apply)(const char *choice, Selection *selection);
} AnalysisValue;

typedef struct {
    const char *option; /* without its dashes */
    const char *summary;
    /* Adds its tables to the view's document. ERROR_NO_DATA, saying what input would help, if the run has
     * nothing for it: `--all` passes over those. */
    bool (*run)(View *view, GError **error);

    /* Whether it is part of this run's report when the user names no analysis. NULL for never. */
    bool (*is_default)(const Dataset *dataset);
    AnalysisValue value;
    /* It is an answer for people: it folds runtimes in every format, and data has it only if it is named. */
    bool is_digest;
    bool follows_focus;
    bool shows_further; /* it has columns for further counters */
    ResolveDepth needs; /* for its usual table; a report from files resolves no more than it must */
    PagePresence on_page;
    LayoutPart layout_part;
} Analysis;

const Analysis *const *analyses_all(void); /* NULL-terminated, in the order of a report */
const Analysis *analysis_named(const char *option);

/* What the default report goes by: the first of these that the run has, else its routines' calls. */
typedef enum { BEST_ROUTINE_TIMES, BEST_LINE_COUNTS, BEST_LOOPS, BEST_ROUTINE_CALLS } BestFigures;
BestFigures best_figures(const Dataset *dataset);
