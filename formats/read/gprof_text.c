/* gprof's printed report, GNU or BSD: the flat profile, the call graph, or both, with the figures as printed.
 * Headings may be translated and wide values push the columns along, so rows are told by their shape. */
#include "formats/scan.h"
#include "formats/text_table.h"

#include <math.h>
#include <string.h>

#define PRINTED_STEP (10 * MILLISECOND)
#define WHOLE ((Figure)10000) /* percentages are kept in hundredths */

typedef struct {
    Figure self, total, calls;
} Figures;

/* What the two tables say of one routine. Namesakes and clones add up. */
typedef struct {
    Id routine;
    Figures flat, graph;
    Figure self_calls;
    Figure inner_calls, inner_time; /* between its own clones, which the sums above count twice */
} Account;

typedef struct {
    Id routine;   /* NO_ID for a cycle as a whole */
    Figure index; /* in the call graph; unknown if it is not printed */
    Id file;      /* with `line`, set only by gprof -l */
    uint32_t line;
} Name;

typedef struct {
    Name name;
    Figure self, children, calls;
} Arc;

typedef struct {
    Figure percent, cumulative, self, calls, total_per_call;
    char *name;
} FlatRow;

typedef enum { SECTION_NONE, SECTION_FLAT, SECTION_GRAPH } Section;

typedef struct {
    Reading *reading;
    Peer *peer;
    GArray *accounts;      /* by routine */
    GHashTable *arcs_seen; /* pairs of indexes: each arc is printed under its caller and its callee */
    GArray *callers;       /* Arc, above the entry's own line */
    Name entry;            /* its index is unknown between entries */
    Section section;
    bool seen_flat, seen_graph, by_line, finished;
    unsigned row_line;
    double per_call_unit; /* in nanoseconds */
    unsigned flat_rows;
    FlatRow top; /* the flat profile's first row */
    Figure percent_listed, time_listed, cumulative, stated_time;
} Parser;

static const Figures unknown_figures = {FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN};

/* The flat profile's second heading line has two columns such as ms/call. Gives their unit, or 0. */
static double parse_flat_heading(const char *line)
{
    static const char prefixes[] = "afpnum KMGT";
    const char *first = strstr(line, "s/"), *second = first ? strstr(first + 2, "s/") : NULL;
    if (!second || first < line + 2 || first[-1] != second[-1] || second - first > 16 ||
        !g_ascii_isalpha(first[2]) || first[2] != second[2] || !strchr(first, ' '))
        return 0;
    const char *prefix = strchr(prefixes, first[-1] == '\t' ? ' ' : first[-1]);
    if (!prefix || !(g_ascii_isspace(first[-1]) || g_ascii_isspace(first[-2])))
        return 0;
    return pow(1000, (double)(prefix - strchr(prefixes, 'n')));
}

static bool is_graph_heading(const char *at)
{
    return scan_word(&at, "index") && scan_word(&at, "%") && scan_word(&at, "time");
}

/* A number with a decimal point and a blank after it. */
static bool scan_decimal(const char **cursor, Figure unit, Figure *figure)
{
    const char *start = skip_blanks(*cursor), *at = start;
    if (!scan_scaled(&at, unit, figure) || !memchr(start, '.', (size_t)(at - start)) || !g_ascii_isspace(*at))
        return false;
    *cursor = at;
    return true;
}

static bool parse_flat_row(char *line, FlatRow *row)
{
    const char *at = line;
    if (!scan_decimal(&at, WHOLE / 100, &row->percent) || !scan_decimal(&at, SECOND, &row->cumulative) ||
        !scan_decimal(&at, SECOND, &row->self))
        return false;
    Figure self_per_call = 0;
    row->calls = row->total_per_call = FIGURE_UNKNOWN;
    if (g_ascii_isdigit(*skip_blanks(at)) &&
        !(scan_count(&at, &row->calls) && scan_decimal(&at, 100, &self_per_call) &&
          scan_decimal(&at, 100, &row->total_per_call)))
        return false;
    row->name = line + (skip_blanks(at) - line);
    return *row->name;
}

/* `[4] 53.3 0.03 0.15 37+2 name [4]`. Gives the name, or NULL. */
static char *parse_entry_row(char *line, Arc *entry, Figure *self_calls)
{
    const char *at = line;
    Figure unused = 0;
    if (!scan_word(&at, "[") || !scan_count(&at, &unused))
        return NULL;
    scan_word(&at, "]");
    if (!scan_decimal(&at, 1, &unused) || !scan_decimal(&at, SECOND, &entry->self) ||
        !scan_decimal(&at, SECOND, &entry->children))
        return NULL;
    entry->calls = FIGURE_UNKNOWN;
    *self_calls = 0;
    if (scan_count(&at, &entry->calls) && scan_word(&at, "+") && !scan_count(&at, self_calls))
        return NULL;
    return g_ascii_isspace(*at) ? line + (skip_blanks(at) - line) : NULL;
}

/* `0.03 0.15 5/9 name [4]`, or within a cycle `5 name [4]`. Gives the name, or NULL. */
static char *parse_arc_row(char *line, Arc *arc)
{
    const char *at = line;
    Figure all_calls = 0;
    if (!scan_decimal(&at, SECOND, &arc->self)) {
        arc->self = arc->children = FIGURE_UNKNOWN;
    } else if (!scan_decimal(&at, SECOND, &arc->children)) {
        return NULL;
    }
    if (!scan_count(&at, &arc->calls) ||
        ((scan_word(&at, "/") || scan_word(&at, "+")) && !scan_count(&at, &all_calls)))
        return NULL;
    const bool indexed = g_str_has_suffix(at, "]") || g_str_has_suffix(at, ")");
    return indexed && g_ascii_isspace(*at) ? line + (skip_blanks(at) - line) : NULL;
}

static Confidence probe_gprof_text(const Input *input)
{
    if (!input_contains(input, "s/") && !input_contains(input, "\n[1]") && !input_contains(input, "index"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    bool flat = false, graph = false;
    for (char *line; (line = table_next_line(&lines));) {
        FlatRow row;
        Arc entry;
        Figure self_calls = 0;
        if ((flat && parse_flat_row(line, &row)) ||
            (parse_entry_row(line, &entry, &self_calls) && (graph || g_str_has_suffix(line, " [1]"))))
            return CONFIDENCE_LIKELY;
        flat = parse_flat_heading(line) > 0;
        graph |= is_graph_heading(line);
    }
    return CONFIDENCE_NONE;
}

/* Cuts ` [12]` or ` (12)` off the end. */
static Figure cut_index(char *text)
{
    char *blank = strrchr(text, ' ');
    if (!blank || (blank[1] != '[' && blank[1] != '('))
        return FIGURE_UNKNOWN;
    const char *at = blank + 2;
    Figure index = 0;
    if (!scan_count(&at, &index) || (*at != ']' && *at != ')') || at[1] || index > INT32_MAX)
        return FIGURE_UNKNOWN;
    *blank = '\0';
    g_strchomp(text);
    return index;
}

/* Cuts ` (file:line)` or, from gprof -l, ` (file:line @ address)` off the end. Gives the file, or NULL. */
static const char *cut_place(char *text, uint32_t *line, bool *by_line)
{
    char *colon = strrchr(text, ':');
    const char *at = colon ? colon + 1 : "";
    Figure number = 0;
    if (!colon || !scan_count(&at, &number) || number > UINT32_MAX || !g_str_has_suffix(at, ")"))
        return NULL;
    *by_line = scan_word(&at, "@");
    char *opening = g_strrstr_len(text, colon - text, " (");
    if (!opening || (!*by_line && at[1]))
        return NULL;
    *opening = *colon = '\0';
    *line = (uint32_t)number;
    return opening + 2;
}

/* `f(int) [clone .part.0]` becomes `f(int).part.0`, whose suffix the resolver knows. */
static void respell_clones(char *text)
{
    static const char mark[] = " [clone ";
    for (char *clone = text, *end; (clone = strstr(clone, mark)) && (end = strchr(clone, ']'));) {
        memmove(end, end + 1, strlen(end));
        memmove(clone, clone + strlen(mark), strlen(clone + strlen(mark)) + 1);
    }
}

static Name read_name(Parser *parser, char *text)
{
    Reading *reading = parser->reading;
    Name name = {.index = cut_index(text)};
    if (g_str_has_prefix(text, "<cycle "))
        return name;
    char *cycle = g_strrstr(text, " <cycle ");
    if (cycle)
        *cycle = '\0';
    uint32_t line = 0;
    bool by_line = false;
    const char *file = cut_place(g_strchomp(text), &line, &by_line);
    respell_clones(text);
    name.routine = reading->resolver->routine(reading->resolver, text);
    Routine *routine = catalog_routine(reading->catalog, name.routine);
    routine->flags |= cycle ? ROUTINE_RECURSIVE : 0;
    if (file && !routine->file) {
        routine->file = catalog_keep(reading->catalog, file);
        routine->line = by_line ? 0 : line;
    }
    if (file && by_line) {
        parser->by_line = true;
        name.file = catalog_add_text(reading->catalog, file);
        name.line = line;
    }
    return name;
}

static Account *account_of(const Parser *parser, Id routine)
{
    if (routine >= parser->accounts->len)
        g_array_set_size(parser->accounts, routine + 1);
    Account *account = &g_array_index(parser->accounts, Account, routine);
    if (!account->routine)
        *account = (Account){routine, unknown_figures, unknown_figures, FIGURE_UNKNOWN, 0, 0};
    return account;
}

static bool add_flat_row(Parser *parser, const FlatRow *row)
{
    const Name name = read_name(parser, row->name);
    if (!name.routine)
        return true;
    if (!parser->flat_rows++)
        parser->top = *row;
    parser->cumulative = MAX(parser->cumulative, row->cumulative);
    if (name.file && row->self) {
        peer_add(parser->peer, KIND_LINE,
                 (ItemKey){.routine = name.routine, .file = name.file, .line = name.line}, 0)[SLOT_SELF] =
            row->self;
    }

    /* Time per call gives the total only where its rounding, times the calls, is as fine as the others'. */
    Figures *flat = &account_of(parser, name.routine)->flat;
    const double step = (double)row->calls * parser->per_call_unit / 100;
    if (row->calls > 0 && step <= (double)PRINTED_STEP)
        flat->total = MAX(flat->total, figure_round((double)row->total_per_call * step));
    return figure_add(&flat->self, row->self) && figure_add(&flat->calls, row->calls) &&
           figure_add(&parser->time_listed, row->self) && figure_add(&parser->percent_listed, row->percent);
}

static bool add_arc(Parser *parser, const Name *caller, const Name *callee, const Arc *arc)
{
    if (!caller->routine || !callee->routine || !figure_known(caller->index) || !figure_known(callee->index))
        return true;
    /* An odd multiplier keeps pairs distinct, and spreads them for a hash that only folds the halves. */
    const uint64_t pair = (uint64_t)(caller->index << 32 | callee->index) * 0x9e3779b97f4a7c15U;
    if (!g_hash_table_add(parser->arcs_seen, g_memdup2(&pair, sizeof pair)))
        return true;
    if (caller->routine == callee->routine) {
        Account *account = account_of(parser, callee->routine);
        if (caller->index != callee->index && !parser->by_line) {
            return figure_add(&account->inner_calls, arc->calls) &&
                   figure_add(&account->inner_time, arc->self) &&
                   figure_add(&account->inner_time, arc->children);
        }
        catalog_routine(parser->peer->catalog, callee->routine)->flags |= ROUTINE_RECURSIVE;
        if (!figure_add(&account->self_calls, arc->calls))
            return false;
    }
    Figure *row =
        peer_add(parser->peer, KIND_ARC, (ItemKey){.parent = caller->routine, .routine = callee->routine}, 0);
    row[SLOT_CALLS] = arc->calls;
    if (!parser->by_line) {
        row[SLOT_SELF] = arc->self;
        row[SLOT_CHILDREN] = arc->children;
    }
    return true;
}

static bool add_entry(Parser *parser, const Arc *entry, Figure self_calls)
{
    parser->entry = entry->name;
    bool fits = true;
    for (guint i = 0; i < parser->callers->len; i++) {
        const Arc *arc = &g_array_index(parser->callers, Arc, i);
        fits &= add_arc(parser, &arc->name, &entry->name, arc);
    }
    g_array_set_size(parser->callers, 0);
    if (!entry->name.routine)
        return fits;
    if (self_calls) {
        fits &= add_arc(parser, &entry->name, &entry->name,
                        &(Arc){.self = FIGURE_UNKNOWN, .children = FIGURE_UNKNOWN, .calls = self_calls});
    }
    Figures *graph = &account_of(parser, entry->name.routine)->graph;
    return fits && figure_add(&graph->self, entry->self) && figure_add(&graph->total, entry->self) &&
           figure_add(&graph->total, entry->children) && figure_add(&graph->calls, entry->calls);
}

/* A table of a kind that has been read already starts another report. */
static void begin_section(Parser *parser, Section section)
{
    bool *seen = section == SECTION_FLAT ? &parser->seen_flat : &parser->seen_graph;
    if (*seen) {
        table_note_second_report(parser->reading, parser->reading->lines.number);
        parser->finished = true;
    }
    *seen = true;
    parser->section = section;
    parser->row_line = parser->reading->lines.number;
}

static void end_entry(Parser *parser)
{
    parser->entry.index = FIGURE_UNKNOWN;
    g_array_set_size(parser->callers, 0);
}

/* "Each sample counts as 0.01 seconds." and "granularity: ... for 0.83% of 1.21 seconds". */
static bool read_sampling_line(Parser *parser, const char *at, GError **error)
{
    Figure figure = 0;
    if (scan_word(&at, "Each sample counts as") && scan_scaled(&at, SECOND, &figure)) {
        if (!scan_word(&at, "seconds")) {
            return reading_fail(parser->reading, error,
                                "the samples are not of time, so the report has no seconds");
        }
        if (!parser->seen_flat)
            parser->reading->run->sample_period = figure;
    } else if (scan_word(&at, "granularity:") && (at = strstr(at, "% of")) && scan_word(&at, "% of") &&
               scan_scaled(&at, SECOND, &figure) && !(parser->seen_flat && parser->seen_graph)) {
        parser->stated_time = MAX(parser->stated_time, figure);
    }
    return true;
}

static bool read_other_line(Parser *parser, const char *line, GError **error)
{
    const double unit = parse_flat_heading(line);
    if (unit > 0) {
        begin_section(parser, SECTION_FLAT);
        parser->per_call_unit = unit;
    } else if (is_graph_heading(line)) {
        begin_section(parser, SECTION_GRAPH);
    } else if (g_str_has_prefix(skip_blanks(line), "-----")) {
        end_entry(parser);
        parser->row_line = parser->reading->lines.number;
    } else if (strstr(line, "Index by function name")) {
        parser->section = SECTION_NONE;
    } else if (strstr(line, "sample")) {
        return read_sampling_line(parser, line, error);
    } else if (parser->section) {
        return table_pass_over(parser->reading, line, parser->row_line,
                               "a number for each column of the heading, with a decimal point, then a name",
                               error);
    }
    return true;
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    FlatRow row;
    Arc arc;
    Figure self_calls = 0;
    char *name = NULL;
    bool fits = true;
    if (parser->section == SECTION_FLAT && parse_flat_row(line, &row)) {
        fits = add_flat_row(parser, &row);
    } else if ((name = parse_entry_row(line, &arc, &self_calls))) {
        if (parser->section != SECTION_GRAPH)
            begin_section(parser, SECTION_GRAPH);
        if (parser->finished)
            return true;
        arc.name = read_name(parser, name);
        fits = add_entry(parser, &arc, self_calls);
    } else if ((name = parse_arc_row(line, &arc))) {
        arc.name = read_name(parser, name);
        if (figure_known(parser->entry.index)) {
            fits = add_arc(parser, &parser->entry, &arc.name, &arc);
        } else {
            g_array_append_val(parser->callers, arc);
        }
    } else {
        return read_other_line(parser, line, error);
    }
    parser->row_line = parser->reading->lines.number;
    return fits || reading_fail(parser->reading, error, "the figures add up to more than 2^63");
}

/* gprof's calls leave out a routine's calls to itself, except by line; ours have them. */
static void add_routine_row(const Parser *parser, const Account *account)
{
    const bool in_flat = figure_known(account->flat.self);
    if (!in_flat && !figure_known(account->graph.self))
        return;
    const Figures *figures = in_flat ? &account->flat : &account->graph;
    Figure *row = peer_add(parser->peer, KIND_ROUTINE, (ItemKey){.routine = account->routine}, 0);
    row[SLOT_SELF] = figures->self;
    if (figure_known(figures->calls))
        row[SLOT_CALLS] = MAX(0, figures->calls - account->inner_calls);
    if (!parser->by_line)
        figure_add(&row[SLOT_CALLS], account->self_calls);
    if (parser->seen_graph && figure_known(row[SLOT_CALLS]))
        row[SLOT_SELF_CALLS] = figure_or_zero(account->self_calls);
    const Figure total = figure_known(account->graph.total)
                             ? MAX(0, account->graph.total - account->inner_time)
                             : account->flat.total;
    if (figure_known(total) && !parser->by_line)
        row[SLOT_TOTAL] = MAX(total, figures->self);
}

/* The percentages stay those of the report even if only the top of its table was kept. */
static void add_profiled_time(const Parser *parser)
{
    const Figure rounding = 5 * (Figure)parser->flat_rows + 50;
    Figure whole = parser->flat_rows ? parser->cumulative : parser->stated_time;
    if (parser->top.percent > 0 && parser->percent_listed < WHOLE - rounding) {
        whole = parser->stated_time
                    ? parser->stated_time
                    : figure_round((double)parser->top.self * (double)WHOLE / (double)parser->top.percent);
        run_note(parser->reading->run, "missing rows",
                 "the flat profile in %s lists only %.1f%% of the time; percentages are of the whole, about "
                 "%.4g s",
                 input_name(parser->reading->input), (double)parser->percent_listed * 100 / (double)WHOLE,
                 figure_seconds(whole));
    }
    if (whole > parser->time_listed)
        peer_add_time(parser->peer, STAT_PROFILED, 0, whole);
}

static bool read_gprof_text(Reading *reading, GError **error)
{
    g_autoptr(GArray) accounts = g_array_new(FALSE, TRUE, sizeof(Account));
    g_autoptr(GArray) callers = g_array_new(FALSE, FALSE, sizeof(Arc));
    g_autoptr(GHashTable) arcs_seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Parser parser = {.reading = reading,
                     .peer = reading_peer(reading, NO_RANK),
                     .accounts = accounts,
                     .arcs_seen = arcs_seen,
                     .callers = callers,
                     .entry.index = FIGURE_UNKNOWN};
    for (char *line; !parser.finished && (line = table_next_line(&reading->lines));) {
        if (!read_line(&parser, line, error))
            return false;
    }
    for (guint routine = 0; routine < accounts->len; routine++) {
        if (g_array_index(accounts, Account, routine).routine)
            add_routine_row(&parser, &g_array_index(accounts, Account, routine));
    }
    if (!parser.peer->rows[KIND_ROUTINE].count) {
        return reading_fail(reading, error,
                            "found no row of a flat profile or call graph; keep the lines of "
                            "the heading above the rows");
    }
    add_profiled_time(&parser);
    reading->run->clock = RUN_CLOCK_CPU;
    reading->run->method = METHOD_SAMPLING;
    reading->run->rounding = PRINTED_STEP;
    reading->run->flags |= RUN_ESTIMATED_TOTALS;
    return true;
}

const Format gprof_text_format = {
    .name = "gprof-text",
    .description = "gprof's printed reports",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_whole = probe_gprof_text,
    .read = read_gprof_text,
};
