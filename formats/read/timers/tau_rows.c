/* The same time is in a file several times over: in a timer's plain row, in its call paths, in its splits by
 * parameter or call site, and in samples. Each goes to its own kind of item or is dropped, so that none is
 * counted twice.
 *
 *     "main => solve [{a.c} {5,1}-{17,1}]" 2 0 1500 1500 0 GROUP="TAU_CALLPATH"
 *     "Message size sent to all nodes" 2 96 32 64 10240
 */
#include "formats/read/timers/tau_rows.h"

#include "formats/odd_figure.h"
#include "formats/stack.h"
#include "lib/source/path.h"

#include <inttypes.h>
#include <string.h>

#define ARROW " => "
#define SAMPLE_MARK "[SAMPLE]"
#define THROTTLED_MARK "[THROTTLED]"

/* The numbers after a row's name. */
enum { TIMER_CALLS, TIMER_CHILD_CALLS, TIMER_SELF, TIMER_TOTAL, TIMER_PROFILE_CALLS, TIMER_NUMBERS };
enum { SIZES_COUNT, SIZES_MAX, SIZES_MIN, SIZES_MEAN, SIZES_SUM_OF_SQUARES, SIZES_NUMBERS };

enum { NO_REMOTE_PEER = -1 };

typedef struct {
    char *name;
    const char *groups;
    Figure calls;
    Figure self;
    Figure total;
    Oddity oddity;
} Timer;

typedef struct {
    const char *file; /* NULL if the name has no position */
    uint32_t line;
    uint32_t end_line;
} Position;

typedef struct {
    Reading *reading;
    Peer *peer;
    uint32_t thread;
    /* The peer's rows before these are of its other threads. */
    size_t first_routine_row;
    size_t first_path_row;
    Stack *stack;
    GHashTable *called; /* routines at which a call path ends */
} Parser;

static bool parse_number(const char *field, Figure unit, Figure *figure, Oddity *oddity)
{
    return scan_any_amount(&field, unit, figure, oddity) && *field == '\0';
}

/* Quotes inside a name are not escaped, so a row is taken apart from the right. Gives the name, or NULL. */
static char *split_row(char *line, unsigned count, const char *numbers[])
{
    size_t length = strlen(line);
    for (unsigned left = count; left > 0; left--) {
        numbers[left - 1] = peel_field(line, &length);
        if (!numbers[left - 1])
            return NULL;
    }
    char *opening_quote = writable_at(line, skip_blanks(line));
    char *closing_quote = line + length - 1;
    if (*opening_quote != '"' || *closing_quote != '"' || opening_quote == closing_quote)
        return NULL;
    *closing_quote = '\0';
    return g_strstrip(opening_quote + 1);
}

static unsigned numbers_of_timer(const TauProfile *profile)
{
    return profile->has_sums_of_squares ? TIMER_NUMBERS + 1 : TIMER_NUMBERS;
}

static bool parse_timer(const TauProfile *profile, char *line, Timer *timer)
{
    *timer = (Timer){.groups = "", .oddity = ODD_NONE};
    char *groups = g_strrstr(line, " GROUP=\"");
    if (groups) {
        *groups = '\0';
        timer->groups = groups + 1;
    }
    const char *numbers[TIMER_NUMBERS + 1];
    timer->name = split_row(line, numbers_of_timer(profile), numbers);
    if (!timer->name)
        return false;
    return parse_number(numbers[TIMER_CALLS], 1, &timer->calls, &timer->oddity) &&
           parse_number(numbers[TIMER_SELF], profile->unit, &timer->self, &timer->oddity) &&
           parse_number(numbers[TIMER_TOTAL], profile->unit, &timer->total, &timer->oddity);
}

Figure tau_scale_of_timers(Lines *lines, const TauProfile *profile)
{
    enum { MILLIONTHS = 1000 * 1000, LARGE_FIGURE = 1000 * 1000 * 1000 };
    TauProfile in_millionths = *profile;
    in_millionths.unit = MILLIONTHS;
    bool has_fractions = false;
    for (Figure done = 0; done < profile->timers; done++) {
        char *line = lines_next_filled(lines);
        Timer timer;
        if (!line || !parse_timer(&in_millionths, line, &timer))
            break;
        if (timer.oddity != ODD_NONE)
            continue;
        if (timer.total / MILLIONTHS >= LARGE_FIGURE)
            return 1;
        if (timer.self % MILLIONTHS != 0 || timer.total % MILLIONTHS != 0)
            has_fractions = true;
    }
    return has_fractions ? MILLIONTHS : 1;
}

/* The line's number at the start of the text; 0 if there is none. */
static uint32_t parse_line_number(const char *text)
{
    Figure line = 0;
    return scan_count(&text, &line) && line <= UINT32_MAX ? (uint32_t)line : 0;
}

/* Cuts ` [{file} {5,1}-{17,1}]` off a name. */
static Position cut_position(char *name)
{
    Position position = {0};
    char *start = g_strrstr(name, " [{");
    char *file_end = start ? g_strrstr(start, "} {") : NULL;
    if (!file_end || !g_str_has_suffix(file_end, "}]"))
        return position;
    const char *file = start + strlen(" [{");
    const char *first_place = file_end + strlen("} {");
    const char *last_place = strstr(first_place, "-{");
    position.line = parse_line_number(first_place);
    if (last_place)
        position.end_line = parse_line_number(last_place + strlen("-{"));
    *start = '\0';
    *file_end = '\0';
    if (position.line > 0 && *file != '\0')
        position.file = file;
    g_strchomp(name);
    return position;
}

/* Only its line tells one loop or OpenMP construct from the next in the same routine. */
static char *symbol_of(const char *name, const Position *position)
{
    const bool construct = g_str_has_prefix(name, "Loop:") || g_str_has_prefix(name, "OpenMP_");
    if (construct && position->file)
        return g_strdup_printf("%s, line %u", name, position->line);
    return g_strdup(*name ? name : "<no name>");
}

/* For a mark in brackets, which few names have. */
static bool has_mark(const char *name, const char *mark)
{
    for (const char *bracket = strchr(name, '['); bracket; bracket = strchr(bracket + 1, '[')) {
        if (bracket[1] == mark[1] && g_str_has_prefix(bracket, mark))
            return true;
    }
    return false;
}

static Id routine_of_timer(Reading *reading, char *name)
{
    if (has_mark(name, THROTTLED_MARK))
        remove_text(name, THROTTLED_MARK);
    g_strstrip(name);
    const Position position = cut_position(name);
    g_autofree char *symbol = symbol_of(name, &position);
    const Routine routine = {.symbol = symbol,
                             .scope = position.file ? source_name(position.file) : NULL,
                             .file = position.file,
                             .line = position.line,
                             .end_line = position.end_line};
    return catalog_add_routine(reading->catalog, &routine);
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
    const bool throttled = has_mark(timer->name, THROTTLED_MARK);
    const Id routine = routine_of_timer(parser->reading, timer->name);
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

static bool add_call_path(const Parser *parser, const Timer *timer, GError **error)
{
    if (!stack_set_text(parser->stack, timer->name, ARROW, routine_of_timer, error))
        return false;
    set_figures(stack_add_row(parser->stack, parser->peer, parser->thread), timer);

    const Id caller = stack_caller(parser->stack);
    const Id callee = stack_routine(parser->stack);
    g_hash_table_add(parser->called, GUINT_TO_POINTER(callee));
    Figure *arc =
        peer_add(parser->peer, KIND_ARC, (ItemKey){.parent = caller, .routine = callee}, parser->thread);
    arc[SLOT_CALLS] = timer->calls;
    if (caller != callee) {
        arc[SLOT_SELF] = timer->self;
        if (figure_known(timer->total) && figure_known(timer->self))
            arc[SLOT_CHILDREN] = MAX(0, timer->total - timer->self);
    }
    return true;
}

static void add_sampled_line(const Parser *parser, const Timer *timer)
{
    Catalog *catalog = parser->peer->catalog;
    const Position position = cut_position(timer->name);
    const char *symbol = skip_blanks(timer->name + strlen(SAMPLE_MARK));
    const ItemKey key = {
        .routine = catalog_add_routine(catalog, &(Routine){.symbol = symbol, .file = position.file}),
        .file = catalog_add_text(catalog, position.file),
        .line = position.file ? position.line : 0,
    };
    peer_add(parser->peer, KIND_LINE, key, parser->thread)[SLOT_SELF] = timer->self;
}

static bool repeats_other_rows(const Timer *timer)
{
    static const char *const marks[] = {"[CONTEXT]", "[UNWIND]", SAMPLE_MARK, "[SUMMARY]", "[CALLSITE]"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (has_mark(timer->name, marks[i]))
            return true;
    }
    return strstr(timer->name, "> = <") || strstr(timer->groups, "TAU_PARAM");
}

static bool add_timer(const Parser *parser, const Timer *timer, GError **error)
{
    const bool is_path = strstr(timer->name, ARROW);
    const bool is_sampled_line = !is_path && g_str_has_prefix(timer->name, SAMPLE_MARK);
    if (!is_sampled_line && repeats_other_rows(timer))
        return true;
    reading_warn_odd(parser->reading, timer->oddity);
    if (is_path)
        return add_call_path(parser, timer, error);
    if (is_sampled_line) {
        add_sampled_line(parser, timer);
    } else {
        add_plain_timer(parser, timer);
    }
    return true;
}

static bool is_called(const Parser *parser, Id routine)
{
    return g_hash_table_contains(parser->called, GUINT_TO_POINTER(routine));
}

static Id first_routine_of_path(const Catalog *catalog, Id path)
{
    const Item *frame = catalog_item(catalog, KIND_PATH, path);
    while (frame->key.parent)
        frame = catalog_item(catalog, KIND_PATH, frame->key.parent);
    return frame->key.routine;
}

/* TAU keeps the last TAU_CALLPATH_DEPTH frames of a path, so it is whole only if nothing calls the first. */
static void mark_partial_paths(const Parser *parser)
{
    const Catalog *catalog = parser->peer->catalog;
    const Rows *paths = &parser->peer->rows[KIND_PATH];
    for (size_t i = parser->first_path_row; i < paths->count; i++) {
        const Id path = paths->rows[i].item;
        if (!is_called(parser, first_routine_of_path(catalog, path)))
            continue;
        for (Id frame = path; frame; frame = catalog_item(catalog, KIND_PATH, frame)->key.parent)
            catalog_item(catalog, KIND_PATH, frame)->flags |= ITEM_PARTIAL;
    }
}

/* An outermost timer has no row but its plain one. */
static void add_outermost_paths(const Parser *parser)
{
    Peer *peer = parser->peer;
    const Rows *routines = &peer->rows[KIND_ROUTINE];
    for (size_t i = parser->first_routine_row; i < routines->count; i++) {
        const Row *row = &routines->rows[i];
        const Id routine = catalog_item(peer->catalog, KIND_ROUTINE, row->item)->key.routine;
        if (is_called(parser, routine))
            continue;
        Figure *figures = peer_add(peer, KIND_PATH, (ItemKey){.routine = routine}, parser->thread);
        memcpy(figures, row->figures, sizeof row->figures);
    }
}

bool tau_read_timers(Reading *reading, const TauProfile *profile, GError **error)
{
    Peer *peer = profile->peer;
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    g_auto(Stack) stack;
    stack_init(&stack, reading);
    const Parser parser = {.reading = reading,
                           .peer = peer,
                           .thread = profile->thread,
                           .first_routine_row = peer->rows[KIND_ROUTINE].count,
                           .first_path_row = peer->rows[KIND_PATH].count,
                           .stack = &stack,
                           .called = called};
    for (Figure done = 0; done < profile->timers; done++) {
        char *line = lines_next_filled(&reading->lines);
        if (!line || !reading->lines.ended || g_str_has_suffix(line, " aggregates")) {
            return reading_fail(reading, error,
                                "the timers end after %" PRId64 " of %" PRId64 "; copy the file again", done,
                                profile->timers);
        }
        Timer timer;
        if (!parse_timer(profile, line, &timer)) {
            return reading_fail(reading, error, "this row is damaged: expected a quoted name and %u numbers",
                                numbers_of_timer(profile));
        }
        if (!add_timer(&parser, &timer, error))
            return false;
    }
    if (peer->rows[KIND_PATH].count > parser.first_path_row) {
        mark_partial_paths(&parser);
        add_outermost_paths(&parser);
    }
    return true;
}

typedef struct {
    const char *name;
    Figure count;
    Figure bytes;
    Oddity oddity;
} MessageEvent;

static bool parse_message_event(char *line, MessageEvent *event)
{
    const char *numbers[SIZES_NUMBERS];
    event->oddity = ODD_NONE;
    event->name = split_row(line, SIZES_NUMBERS, numbers);
    if (!event->name || !parse_number(numbers[SIZES_COUNT], 1, &event->count, &event->oddity))
        return false;
    event->bytes = FIGURE_UNKNOWN;
    if (event->count <= 0)
        return true;
    return parse_number(numbers[SIZES_MEAN], event->count, &event->bytes, &event->oddity);
}

/* The type of the messages that an event counts, and their remote peer. NULL for an event that repeats
 * others: one within a context, or the sum of the matrix's sends. */
static const char *message_type(const char *name, bool has_matrix, Figure *remote)
{
    const char *at = name;
    *remote = NO_REMOTE_PEER;
    if (!scan_word(&at, "Message size") || strstr(at, " : "))
        return NULL;
    if (scan_word(&at, "for "))
        return at;
    if (strcmp(at, " received from all nodes") == 0)
        return "receive";
    if (strcmp(at, " sent to all nodes") == 0)
        return has_matrix ? NULL : "send";
    if (scan_word(&at, "sent to node") && scan_count(&at, remote) && *at == '\0')
        return "send";
    return NULL;
}

static void add_messages(Reading *reading, const TauProfile *profile, const MessageEvent *event,
                         bool has_matrix)
{
    Figure remote = 0;
    const char *type = message_type(event->name, has_matrix, &remote);
    if (!type)
        return;
    reading_warn_odd(reading, event->oddity);
    if (event->count <= 0)
        return;
    const ItemKey key = {.label = catalog_add_text(reading->catalog, type), .number = remote};
    Figure *row = peer_add(profile->peer, KIND_COMM_PEER, key, profile->thread);
    row[SLOT_CALLS] = event->count;
    row[SLOT_BYTES] = event->bytes;
}

bool tau_read_events(Reading *reading, const TauProfile *profile, GError **error)
{
    const bool has_matrix = input_contains(reading->input, "\"Message size sent to node ");
    for (char *line; (line = lines_next_filled(&reading->lines));) {
        if (!g_str_has_prefix(skip_blanks(line), "\"Message size"))
            continue;
        MessageEvent event;
        if (!parse_message_event(line, &event)) {
            return reading_fail(reading, error,
                                "this row is damaged: expected a quoted name and five numbers");
        }
        add_messages(reading, profile, &event, has_matrix);
    }
    return true;
}
