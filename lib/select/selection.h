/* The controls: which rows, peers and threads an analysis shows. They mean the same in every command.
 * A zeroed Selection selects everything, as averages over all peers. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/select/pattern.h"

typedef enum { ITEMS_ALL, ITEMS_FIRST, ITEMS_PERCENT_OF_ROWS, ITEMS_PERCENT_OF_TIME } ItemRule;

typedef struct {
    ItemRule rule;
    double amount; /* a number of rows, or a percentage */
} ItemLimit;

#define ALL_ITEMS ((ItemLimit){.rule = ITEMS_ALL})

typedef enum { STATISTIC_AVERAGE, STATISTIC_SUM, STATISTIC_PER_PEER } Statistic;

/* By default threads fold by the run's own rule, and percentages are of the elapsed time where it was timed.
 */
typedef enum { THREAD_VIEW_DEFAULT, THREAD_VIEW_SUM, THREAD_VIEW_MAX, THREAD_VIEW_SPLIT } ThreadView;
typedef enum { TIME_BASE_DEFAULT, TIME_BASE_ELAPSED, TIME_BASE_PROFILED } TimeBase;

enum { DEFAULT_TRACE_DEPTH = 5 };

typedef struct {
    char *counters; /* see counter_list.h; NULL for the run's primary one */
    ItemLimit items;
    GArray *peers; /* Range; NULL for all */
    Statistic statistic;
    ThreadView threads;
    TimeBase time_base;
    const char *sort;   /* NULL for each analysis's default */
    char *routine_list; /* see name_list.h */
    char **file_list;
    uint32_t hidden_events; /* a bit for each EventType */
    Pattern *match;
    Pattern *exclude;
    Pattern *focus;
    bool for_people;   /* a table may then be laid out for reading rather than for parsing */
    bool on_terminal;  /* a table there may come with a picture */
    bool shows_blocks; /* that terminal has block characters */
    bool long_listing; /* people see the SHOW_LONG columns */
    bool file_path;
    bool full_names;
    bool folds_runtimes;        /* see runtimes/fold.h */
    bool chose_runtimes;        /* the user said whether to */
    bool is_implied;            /* the user did not name the analysis that is running */
    bool has_one_analysis;      /* the report was asked for no other */
    char *run_words;            /* what names the run on a command line, quoted for a shell; or NULL */
    bool own_code;              /* see own_lines.h */
    bool inlines;               /* inlined routines have rows of their own */
    bool forward;               /* traces start with the outermost routine */
    unsigned depth;             /* 0: DEFAULT_TRACE_DEPTH */
    const char *forward_symbol; /* between the routines of a trace; NULL for the usual one */
    const char *backward_symbol;
} Selection;

void selection_clear(Selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* The same filters, with one row for each item and none cut. It borrows from the selection: do not clear it.
 */
Selection selection_combined(const Selection *selection);

/* Whether any rows are filtered by name, file or event. --focus is not a filter: it changes figures. */
bool selection_filters(const Selection *selection);

/* Either argument may be NULL. `file` is the row's own file; without one, the routine's counts. */
bool selection_keeps(const Selection *selection, const Routine *routine, const char *file);
bool selection_keeps_item(const Selection *selection, const Catalog *catalog, Kind kind, Id item);

/* The first entry of --routine-list or --file-list that names nothing in the catalog, in words; or NULL. */
char *selection_unmatched(const Selection *selection, const Catalog *catalog);

/* On the name, whole or short, or the symbol. */
bool routine_matches(const Routine *routine, Pattern *pattern);

/* Fails if a pattern gave up; call it after filtering. */
bool selection_check(const Selection *selection, GError **error);
