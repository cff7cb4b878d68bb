/* TAU's profile.NODE.CONTEXT.THREAD. The same time is in a file several times over: in a timer's plain row,
 * in its call paths, in its splits by parameter or call site, and in samples. Each goes to its own kind of
 * item or is dropped, so that none is counted twice. */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_LINE "templated_functions"
#define ARROW " => "

typedef struct {
    size_t prefix_length;
    Figure node; /* -1 if TAU had not learnt the rank */
    Figure context;
    Figure thread;
} FileName;

typedef struct {
    char *name;
    const char *groups;
    Figure calls, self, total;
} Timer;

typedef struct {
    const char *file;
    uint32_t line, end_line;
} Position;

typedef struct {
    Reading *reading;
    Peer *peer;
    uint32_t thread;
    Figure unit;
    unsigned numbers; /* in a timer's row */
    size_t first_routine_row, first_path_row;
    GHashTable *called; /* routines at which a call path ends */
} Parser;

static bool parse_file_name(const Input *input, FileName *parsed)
{
    const char *name = input_name(input);
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        const char *at = dot + 1;
        *parsed = (FileName){.prefix_length = (size_t)(dot - name), .node = -1};
        if ((scan_word(&at, "-1") || scan_count(&at, &parsed->node)) && scan_word(&at, ".") &&
            scan_count(&at, &parsed->context) && scan_word(&at, ".") && scan_count(&at, &parsed->thread) &&
            (!*at || strcmp(at, ".gz") == 0))
            return true;
    }
    return false;
}

/* Gives the metric's name, which lives in the line; NULL if this is no first line of TAU's. */
static const char *parse_first_line(const char *at, Figure *timers)
{
    if (!at || !scan_count(&at, timers) || !scan_word(&at, FIRST_LINE))
        return NULL;
    if (scan_word(&at, "_MULTI_"))
        return at;
    return *at ? "hardware events" : "TIME";
}

static bool opens_as_tau(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    Figure timers = 0;
    return parse_first_line(lines_next_filled(&lines), &timers);
}

static bool is_of_no_node(const Input *input)
{
    FileName name;
    return parse_file_name(input, &name) && name.node < 0;
}

static Confidence probe_tau(const Input *opening)
{
    return confidence_if(opens_as_tau(opening) && !is_of_no_node(opening), CONFIDENCE_CERTAIN);
}

static void identify_tau(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    Figure timers = 0;
    const char *metric = parse_first_line(lines_next_filled(&lines), &timers);
    FileName name;
    if (!metric || !parse_file_name(input, &name) || name.node < 0 || name.node >= LIMIT_PEERS)
        return;
    identity->rank = (int32_t)name.node;
    identity->job = g_strdup_printf("%s in %.*s.N.%" PRId64 ".T", metric, (int)name.prefix_length,
                                    input_name(input), name.context);
}

static void describe_metric(Parser *parser, const char *metric)
{
    Run *run = parser->reading->run;
    run->method = METHOD_INTERVAL;
    if (strstr(metric, "TIME")) {
        parser->unit = MICROSECOND;
        run->clock = strstr(metric, "CPU_TIME") || strstr(metric, "VIRTUAL") ? RUN_CLOCK_CPU : RUN_CLOCK_WALL;
    } else {
        parser->unit = 1;
        run->clock = RUN_CLOCK_UNKNOWN;
        run->flags |= RUN_NOT_TIME;
        dictionary_set(run->facts, FACT_UNIT, metric);
    }
}

static void keep_text(GMarkupParseContext *context, const char *text, gsize length, gpointer kept,
                      GError **error)
{
    (void)context;
    (void)error;
    g_string_append_len(kept, text, (gssize)length);
}

/* Sets *value, unless it is set, to that attribute of the heading's metadata. */
static void read_attribute(const char *heading, const char *name, char **value)
{
    static const GMarkupParser callbacks = {.text = keep_text};
    g_autofree char *opening = g_strdup_printf("<name>%s</name><value>", name);
    const char *start = *value ? NULL : strstr(heading, opening);
    const char *end = start ? strstr(start, "</value>") : NULL;
    if (!end)
        return;
    start = strstr(start, "<value>");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, text, NULL);
    if (g_markup_parse_context_parse(context, start, end + strlen("</value>") - start, NULL) && text->len)
        *value = g_strdup(text->str);
}

static bool scan_field(const char *field, Figure unit, Figure *figure)
{
    if (field && *field == '-') { /* compensation for TAU's own cost can overshoot */
        field++;
        unit = 0;
    }
    if (!field || !scan_scaled(&field, unit ? unit : 1, figure) || *field)
        return false;
    *figure = unit ? *figure : 0;
    return true;
}

/* Quotes inside a name are not escaped, so a row is taken apart from the right. */
static char *peel_numbers(char *line, unsigned count, const char *fields[])
{
    size_t length = strlen(line);
    while (count--) {
        if (!(fields[count] = peel_field(line, &length)))
            return NULL;
    }
    char *name = line + (skip_blanks(line) - line);
    if (*name != '"' || line[length - 1] != '"' || name == line + length - 1)
        return NULL;
    line[length - 1] = '\0';
    return g_strstrip(name + 1);
}

static bool parse_timer(const Parser *parser, char *line, Timer *timer)
{
    char *groups = g_strrstr(line, " GROUP=\"");
    if (groups)
        *groups++ = '\0';
    timer->groups = groups ? groups : "";
    const char *fields[6];
    timer->name = peel_numbers(line, parser->numbers, fields);
    return timer->name && scan_field(fields[0], 1, &timer->calls) &&
           scan_field(fields[2], parser->unit, &timer->self) &&
           scan_field(fields[3], parser->unit, &timer->total);
}

static bool cut_text(char *name, const char *text)
{
    char *found = strstr(name, text);
    if (found)
        memmove(found, found + strlen(text), strlen(found + strlen(text)) + 1);
    return found;
}

/* Cuts ` [{file} {5,1}-{17,1}]` off a name. */
static Position cut_position(char *name)
{
    Position position = {0};
    char *start = g_strrstr(name, " [{"), *file_end = start ? g_strrstr(start, "} {") : NULL;
    if (!file_end || !g_str_has_suffix(file_end, "}]"))
        return position;
    const char *at = file_end + strlen("} {"), *second = strstr(at, "-{");
    Figure line = 0;
    if (scan_count(&at, &line) && line <= UINT32_MAX)
        position.line = (uint32_t)line;
    if (second && scan_word(&second, "-{") && scan_count(&second, &line) && line <= UINT32_MAX)
        position.end_line = (uint32_t)line;
    *start = *file_end = '\0';
    position.file = position.line && start[3] ? start + 3 : NULL;
    g_strchomp(name);
    return position;
}

static const char *last_part(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

/* Changes the name. Only its line tells one loop or OpenMP construct from the next in the same routine. */
static Id add_routine(Catalog *catalog, char *name)
{
    cut_text(name, "[THROTTLED]");
    const Position position = cut_position(g_strstrip(name));
    const bool construct =
        position.file && (g_str_has_prefix(name, "Loop:") || g_str_has_prefix(name, "OpenMP_"));
    g_autofree char *placed = construct ? g_strdup_printf("%s, line %u", name, position.line) : NULL;
    return catalog_add_routine(catalog, &(Routine){.symbol = placed  ? placed
                                                             : *name ? name
                                                                     : "<no name>",
                                                   .scope = last_part(position.file),
                                                   .file = position.file,
                                                   .line = position.line,
                                                   .end_line = position.end_line});
}

static void set_figures(Figure *row, const Timer *timer)
{
    row[SLOT_SELF] = timer->self;
    row[SLOT_TOTAL] = timer->total;
    row[SLOT_CALLS] = timer->calls;
}

static void add_plain_timer(const Parser *parser, const Timer *timer)
{
    Catalog *catalog = parser->peer->catalog;
    const bool throttled = strstr(timer->name, "[THROTTLED]");
    const Id routine = add_routine(catalog, timer->name);
    const Id item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    set_figures(rows_add(&parser->peer->rows[KIND_ROUTINE], item, parser->thread), timer);
    if (throttled) {
        catalog_item(catalog, KIND_ROUTINE, item)->flags |= ITEM_APPROXIMATE;
        run_note(
            parser->reading->run, "throttled",
            "TAU switched off the timers of short routines part-way, %s among them: their figures are too "
            "low, and their callers' self time too high; TAU_THROTTLE=0 keeps them on",
            catalog_routine(catalog, routine)->name);
    }
}

static void add_call_path(const Parser *parser, const Timer *timer)
{
    Catalog *catalog = parser->peer->catalog;
    Id path = NO_ID, caller = NO_ID, routine = NO_ID;
    for (char *frame = timer->name, *next; frame; frame = next) {
        next = strstr(frame, ARROW);
        if (next) {
            *next = '\0';
            next += strlen(ARROW);
        }
        caller = routine;
        routine = add_routine(catalog, frame);
        path = catalog_add_item(catalog, KIND_PATH, (ItemKey){.parent = path, .routine = routine});
    }
    set_figures(rows_add(&parser->peer->rows[KIND_PATH], path, parser->thread), timer);
    g_hash_table_add(parser->called, GUINT_TO_POINTER(routine));

    Figure *arc =
        peer_add(parser->peer, KIND_ARC, (ItemKey){.parent = caller, .routine = routine}, parser->thread);
    arc[SLOT_CALLS] = timer->calls;
    if (caller != routine) {
        arc[SLOT_SELF] = timer->self;
        arc[SLOT_CHILDREN] = MAX(0, timer->total - timer->self);
    }
}

static void add_sampled_line(const Parser *parser, const Timer *timer)
{
    Catalog *catalog = parser->peer->catalog;
    const Position position = cut_position(timer->name);
    const Id routine = catalog_add_routine(
        catalog, &(Routine){.symbol = skip_blanks(timer->name + strlen("[SAMPLE]")), .file = position.file});
    const ItemKey key = {.routine = routine,
                         .file = catalog_add_text(catalog, position.file),
                         .line = position.file ? position.line : 0};
    peer_add(parser->peer, KIND_LINE, key, parser->thread)[SLOT_SELF] = timer->self;
}

static bool repeats_other_rows(const Timer *timer)
{
    static const char *const marks[] = {"[CONTEXT]", "[UNWIND]",   "[SAMPLE]",
                                        "[SUMMARY]", "[CALLSITE]", "> = <"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (strstr(timer->name, marks[i]))
            return true;
    }
    return strstr(timer->groups, "TAU_PARAM");
}

static void add_timer(const Parser *parser, const Timer *timer)
{
    const bool is_path = strstr(timer->name, ARROW);
    if (!is_path && g_str_has_prefix(timer->name, "[SAMPLE]")) {
        add_sampled_line(parser, timer);
    } else if (!repeats_other_rows(timer)) {
        (is_path ? add_call_path : add_plain_timer)(parser, timer);
    }
}

/* TAU keeps the last TAU_CALLPATH_DEPTH frames of a path. So a path is whole only if nothing calls its first
 * frame, and such an outermost timer has no row but its plain one. */
static void complete_paths(const Parser *parser)
{
    Peer *peer = parser->peer;
    Rows *paths = &peer->rows[KIND_PATH];
    if (paths->count == parser->first_path_row)
        return;
    for (size_t i = parser->first_path_row; i < paths->count; i++) {
        Item *first = catalog_item(peer->catalog, KIND_PATH, paths->rows[i].item);
        while (first->key.parent)
            first = catalog_item(peer->catalog, KIND_PATH, first->key.parent);
        if (g_hash_table_contains(parser->called, GUINT_TO_POINTER(first->key.routine))) {
            for (Id at = paths->rows[i].item; at; at = catalog_item(peer->catalog, KIND_PATH, at)->key.parent)
                catalog_item(peer->catalog, KIND_PATH, at)->flags |= ITEM_PARTIAL;
        }
    }
    for (size_t i = parser->first_routine_row; i < peer->rows[KIND_ROUTINE].count; i++) {
        const Row *row = &peer->rows[KIND_ROUTINE].rows[i];
        const Id routine = catalog_item(peer->catalog, KIND_ROUTINE, row->item)->key.routine;
        if (!g_hash_table_contains(parser->called, GUINT_TO_POINTER(routine))) {
            memcpy(peer_add(peer, KIND_PATH, (ItemKey){.routine = routine}, parser->thread), row->figures,
                   sizeof row->figures);
        }
    }
}

/* The type and remote peer of an event that counts messages; NULL for any other, or one within a context. */
static const char *parse_message_event(const char *at, bool has_matrix, Figure *remote)
{
    *remote = -1;
    if (!scan_word(&at, "Message size") || strstr(at, " : "))
        return NULL;
    if (scan_word(&at, "for "))
        return at;
    if (strcmp(at, " received from all nodes") == 0)
        return "receive";
    if (strcmp(at, " sent to all nodes") == 0)
        return has_matrix ? NULL : "send";
    return scan_word(&at, "sent to node") && scan_count(&at, remote) && !*at ? "send" : NULL;
}

static bool read_events(const Parser *parser, GError **error)
{
    Reading *reading = parser->reading;
    const bool has_matrix = input_contains(reading->input, "\"Message size sent to node ");
    for (char *line; (line = lines_next_filled(&reading->lines));) {
        if (!g_str_has_prefix(skip_blanks(line), "\"Message size"))
            continue;
        const char *fields[5]; /* count, max, min, mean, sum of squares */
        const char *name = peel_numbers(line, G_N_ELEMENTS(fields), fields);
        Figure count = 0, bytes = 0, remote = 0;
        if (!name || !scan_field(fields[0], 1, &count) || !scan_field(fields[3], count, &bytes)) {
            return reading_fail(reading, error,
                                "this row is damaged: expected a quoted name and five numbers");
        }
        const char *type = parse_message_event(name, has_matrix, &remote);
        if (!type || !count)
            continue;
        const ItemKey key = {.label = catalog_add_text(reading->catalog, type), .number = remote};
        Figure *row = peer_add(parser->peer, KIND_COMM_PEER, key, parser->thread);
        row[SLOT_CALLS] = count;
        row[SLOT_BYTES] = bytes;
    }
    return true;
}

static bool read_timers(const Parser *parser, Figure timers, GError **error)
{
    Reading *reading = parser->reading;
    for (Figure read = 0; read < timers; read++) {
        char *line = lines_next_filled(&reading->lines);
        Timer timer;
        if (!line || !reading->lines.ended || g_str_has_suffix(line, " aggregates")) {
            return reading_fail(reading, error,
                                "the timers end after %" PRId64 " of %" PRId64 "; copy the file again", read,
                                timers);
        }
        if (!parse_timer(parser, line, &timer)) {
            return reading_fail(reading, error, "this row is damaged: expected a quoted name and %u numbers",
                                parser->numbers);
        }
        add_timer(parser, &timer);
    }
    complete_paths(parser);
    return true;
}

static bool read_tau(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    Peer *peer = reading_peer(reading, NO_RANK);
    FileName name;
    if (!parse_file_name(reading->input, &name))
        name = (FileName){0};
    if (name.node >= LIMIT_PEERS || name.thread >= LIMIT_THREADS) {
        return reading_fail(reading, error, "ranks must be below %d, and threads below %d", LIMIT_PEERS,
                            LIMIT_THREADS);
    }
    Parser parser = {.reading = reading,
                     .peer = peer,
                     .thread = (uint32_t)name.thread,
                     .first_routine_row = peer->rows[KIND_ROUTINE].count,
                     .first_path_row = peer->rows[KIND_PATH].count,
                     .called = called};
    const Rows *routines = &peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < routines->count; i++) {
        if (routines->rows[i].thread == parser.thread) {
            return reading_fail(reading, error, "%s is of the same rank and thread; import one run at a time",
                                parser.thread ? "another file" : peer->label);
        }
    }
    Figure timers = 0;
    const char *metric = parse_first_line(lines_next_filled(&reading->lines), &timers);
    if (!metric)
        return reading_fail(reading, error, "a TAU profile starts with a count and " FIRST_LINE);
    describe_metric(&parser, metric);
    const char *heading = lines_next_filled(&reading->lines);
    if (!heading || !scan_word(&heading, "# Name"))
        return reading_fail(reading, error, "expected TAU's heading, # Name Calls Subrs Excl Incl");
    parser.numbers = strstr(heading, " SumExclSqr") ? 6 : 5;
    read_attribute(heading, "Hostname", &peer->host);
    read_attribute(heading, "Executable", &reading->run->program);
    return read_timers(&parser, timers, error) && read_events(&parser, error);
}

const Format tau_format = {
    .name = "tau",
    .description = "TAU's profile.N.C.T",
    .role = FILES_ARE_THREADS,
    .probe_opening = probe_tau,
    .identify = identify_tau,
    .read = read_tau,
};

static Confidence probe_unranked(const Input *opening)
{
    return confidence_if(is_of_no_node(opening) && opens_as_tau(opening), CONFIDENCE_CERTAIN);
}

static bool decline_unranked(Reading *reading, GError **error)
{
    return reading_fail(reading, error,
                        "TAU writes node -1 for a process that never learnt its MPI rank; if it is the one "
                        "you want, rename it to profile.0.0.0");
}

const Format tau_unranked_format = {
    .name = "tau-unranked",
    .description = "TAU's profiles of node -1",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_unranked,
    .read = decline_unranked,
    .declined = true,
};
