/* The state of reading one Callgrind file. A section is what follows an `events:` line: one part of one
 * thread. */
#pragma once

#include "formats/read/callgrind/names.h"
#include "lib/util/limits.h"

enum { MOST_POSITIONS = 3 }; /* instr, bb and line */

typedef struct {
    bool open;
    bool has_odd_figure;           /* one was left out, so that the sums cannot be checked */
    bool has_costs;                /* a cost line was read */
    Figure sums[LIMIT_COUNTERS];   /* of the self costs, by event */
    Figure totals[LIMIT_COUNTERS]; /* the same, as the file states them */
    unsigned totals_line;          /* 0 if it has not stated them */
} Section;

/* What the cob=, cfi=, cfn= and calls= lines have said of the next call. */
typedef struct {
    bool has_object;
    bool has_file;
    const char *object;
    const char *file;
    CallgrindName name;
    CallgrindCall *awaiting_cost; /* NULL, unless the next cost line is this call's */
} NextCall;

typedef struct {
    Reading *reading;
    CallgrindCosts *costs;
    CallgrindNames names;
    Section section;

    /* From the header. */
    bool has_callgrind_key; /* one that Cachegrind does not write */
    uint32_t thread;
    guint positions; /* how many columns come before the costs */
    bool has_lines;
    guint line_column;

    /* Where the next cost line belongs. */
    const char *object;
    const char *function_file;
    CallgrindName function_name;
    CallgrindFunction *function; /* of those three and the thread; NULL until a cost line needs it */
    const char *line_file;
    uint64_t last_positions[MOST_POSITIONS];
    CallgrindLine *last_line; /* or NULL */
    NextCall next_call;
} Parser;

/* ---- header.c ---- */

/* The text after "key:" if the line is a header line, else NULL. */
const char *callgrind_header_value(const char *line);

/* Expects a header line. */
bool parser_read_header(Parser *parser, const char *line, GError **error);

/* Fails if the open section, if there is one, was cut short. */
bool parser_close_section(Parser *parser, GError **error);

/* ---- numbers.c. An odd figure is 0, with a warning ---- */

/* `positions` holds those of the last cost line on entry. */
bool parser_scan_positions(const Parser *parser, const char **cursor, uint64_t *positions);

bool parser_scan_count(Parser *parser, const char **cursor, Figure *count);

/* Reads up to one figure for each event into `costs`, and sets *count. */
bool parser_scan_costs(Parser *parser, const char *text, Figure *costs, guint *count, GError **error);
