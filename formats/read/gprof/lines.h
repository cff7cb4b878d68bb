/* The lines of gprof's printed report, each taken by itself. Headings may be translated and wide values push
 * the columns along, so rows are told by their shape. A row's `name` points into its line. */
#pragma once

#include "formats/odd_figure.h"

#define GPROF_HUNDREDTHS 100 /* percentages and times per call are kept in these, as printed */

/* `33.3  0.06  0.02  7208  0.00  0.00  open`; a routine without calls has no times per call either. */
typedef struct {
    Figure percent;
    Figure cumulative;
    Figure self;
    Figure calls;
    Figure total_per_call;
    char *name;
    Oddity oddity;
} GprofFlatRow;

/* An entry's own line in the call graph, or one of the arcs around it. */
typedef struct {
    Figure self;
    Figure children;
    Figure calls;
    Figure self_calls; /* of an entry: the number after + */
    char *name;
    Oddity oddity;
} GprofGraphRow;

/* The flat profile's second heading line has two columns such as ms/call. Gives their unit in nanoseconds. */
bool gprof_parse_flat_heading(const char *line, double *per_call_unit);
bool gprof_is_graph_heading(const char *line);

bool gprof_parse_flat_row(char *line, GprofFlatRow *row);

/* `[4] 53.3 0.03 0.15 37+2 name [4]` */
bool gprof_parse_entry_row(char *line, GprofGraphRow *row);

/* `0.03 0.15 5/9 name [4]`, or within a cycle `5 name [4]` */
bool gprof_parse_arc_row(char *line, GprofGraphRow *row);

/* `symbol (file:line @ address) <cycle 1> [12]`, of which only the symbol need be there. */
typedef struct {
    const char *symbol; /* NULL for a cycle as a whole */
    const char *file;   /* or NULL */
    uint32_t line;
    bool by_line; /* from gprof -l: the row is of that line, not of a routine that starts there */
    bool in_cycle;
    Figure index; /* in the call graph; unknown if it is not printed */
} GprofName;

/* Cuts up a row's name, into which the result points. */
GprofName gprof_split_name(char *text);
