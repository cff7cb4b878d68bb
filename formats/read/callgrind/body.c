/* The body of a Callgrind file, of which Cachegrind's is a subset:
 *
 *     fl=(1) a.c
 *     fn=(1) step
 *     20 6          a cost line: its positions, then a cost for each event. 6 at a.c:20
 *     fi=(2) b.h
 *     -16 30        30 at b.h:4, which is inlined and so is still step's own
 *     cfn=(2) dot
 *     calls=5 40    five calls of dot, which starts at line 40
 *     * 100         made from line 4, they cost 100 with all that they called
 */
#include "formats/read/callgrind/parser.h"
#include "formats/scan.h"

#include <string.h>

enum { RELEASED_AT_ONCE = 2 * MEBIBYTE };

/* 0 if unknown. */
static uint32_t line_among(const Parser *parser, const uint64_t *positions)
{
    if (!parser->has_lines || positions[parser->line_column] > INT32_MAX)
        return 0;
    return (uint32_t)positions[parser->line_column];
}

/* No figure is unknown. */
static inline bool add_costs(const Parser *parser, Figure *sums, const Figure *costs, guint count,
                             GError **error)
{
    for (guint event = 0; event < count; event++) {
        if (__builtin_add_overflow(sums[event], costs[event], &sums[event])) {
            return reading_fail(parser->reading, error,
                                "a sum passes 2^63; the figures are probably damaged");
        }
    }
    return true;
}

static bool find_current_function(Parser *parser, GError **error)
{
    if (!parser->section.open)
        return reading_fail(parser->reading, error, "there is no `events:` line before the costs");
    if (!parser->function_name.text)
        return reading_fail(parser->reading, error, "there is no `fn=` line before the costs");
    const CallgrindFunction wanted = {.symbol = parser->function_name.text,
                                      .reentered = parser->function_name.reentered,
                                      .file = parser->function_file,
                                      .object = parser->object,
                                      .thread = parser->thread};
    parser->function = callgrind_costs_function(parser->costs, &wanted);
    parser->function->described = true;
    return true;
}

static CallgrindLine *current_line(Parser *parser)
{
    CallgrindLine wanted = {.function = parser->function};
    const uint32_t line = line_among(parser, parser->last_positions);
    if (line && parser->line_file) {
        wanted.file = parser->line_file;
        wanted.line = line;
    }
    CallgrindLine *last = parser->last_line;
    if (last && callgrind_lines_equal(last, &wanted))
        return last;
    /* Parts and variants of a function repeat its lines in one order. */
    CallgrindLine *found = last ? last->successor : NULL;
    if (!found || !callgrind_lines_equal(found, &wanted))
        found = callgrind_costs_line(parser->costs, &wanted);
    if (last)
        last->successor = found;
    parser->last_line = found;
    return found;
}

static bool read_cost_line(Parser *parser, const char *line, GError **error)
{
    if (!parser->function && !find_current_function(parser, error))
        return false;
    if (!parser_scan_positions(parser, &line, parser->last_positions))
        return reading_fail(parser->reading, error, "a position must be a number, +N, -N or *");
    Figure costs[LIMIT_COUNTERS];
    guint count = 0;
    if (!parser_scan_costs(parser, line, costs, &count, error))
        return false;
    parser->section.has_costs = true;

    CallgrindCall *call = g_steal_pointer(&parser->next_call.awaiting_cost);
    if (call)
        return add_costs(parser, call->inclusive, costs, count, error);
    if (count == 0)
        return true; /* the source of a jump */
    if (!add_costs(parser, parser->section.sums, costs, count, error))
        return false;
    return add_costs(parser, current_line(parser)->self, costs, count, error);
}

static CallgrindFunction *called_function(const Parser *parser)
{
    const NextCall *next = &parser->next_call;
    const CallgrindFunction wanted = {.symbol = next->name.text,
                                      .reentered = next->name.reentered,
                                      .file = next->has_file ? next->file : parser->line_file,
                                      .object = next->has_object ? next->object : parser->object,
                                      .thread = parser->thread};
    return callgrind_costs_function(parser->costs, &wanted);
}

/* The target is relative to the last cost line, and the next cost line still is. */
static void note_entry_line(const Parser *parser, CallgrindFunction *callee, const char *target)
{
    uint64_t positions[MOST_POSITIONS];
    memcpy(positions, parser->last_positions, sizeof positions);
    if (parser_scan_positions(parser, &target, positions))
        callee->entry_line = line_among(parser, positions);
}

static bool read_calls(Parser *parser, const char *value, GError **error)
{
    if (!parser->function && !find_current_function(parser, error))
        return false;
    NextCall *next = &parser->next_call;
    if (next->awaiting_cost)
        return reading_fail(parser->reading, error, "the call before this one has no cost line");
    if (!next->name.text)
        return reading_fail(parser->reading, error, "there is no `cfn=` line before the call");
    Figure calls = 0;
    if (!parser_scan_count(parser, &value, &calls))
        return reading_fail(parser->reading, error, "`calls=` must be followed by a whole number");

    CallgrindFunction *callee = called_function(parser);
    if (!callee->entry_line)
        note_entry_line(parser, callee, value);
    const CallgrindCall wanted = {.caller = parser->function, .callee = callee};
    CallgrindCall *call = callgrind_costs_call(parser->costs, &wanted);
    *next = (NextCall){.name = next->name, .awaiting_cost = call};
    return add_costs(parser, &call->calls, &calls, 1, error);
}

static void use_name(Parser *parser, NameKey key, CallgrindName name)
{
    switch (key) {
    case KEY_OBJECT:
        parser->object = name.text;
        parser->function = NULL;
        break;
    case KEY_FUNCTION_FILE:
        parser->function_file = name.text;
        parser->line_file = name.text;
        parser->function = NULL;
        break;
    case KEY_FUNCTION:
        parser->function_name = name;
        parser->line_file = parser->function_file;
        parser->function = NULL;
        break;
    case KEY_LINE_FILE:
        parser->line_file = name.text;
        break;
    case KEY_CALLED_OBJECT:
        parser->next_call.has_object = true;
        parser->next_call.object = name.text;
        break;
    case KEY_CALLED_FILE:
        parser->next_call.has_file = true;
        parser->next_call.file = name.text;
        break;
    case KEY_CALLED_FUNCTION:
        parser->next_call.name = name;
        break;
    case KEY_JUMP_TARGET:
        break;
    }
}

static bool read_name(Parser *parser, const NameLine *kind, char *line, GError **error)
{
    CallgrindName name = {0};
    char *text = line + strlen(kind->prefix);
    if (!callgrind_names_read(&parser->names, parser->reading, kind->space, text, &name, error))
        return false;
    use_name(parser, kind->key, name);
    return true;
}

static bool starts_cost_line(char first)
{
    return (first >= '0' && first <= '9') || first == '+' || first == '-' || first == '*';
}

/* Comments and jumps. */
static bool is_ignored(const char *line)
{
    return line[0] == '#' || g_str_has_prefix(line, "jcnd=") || g_str_has_prefix(line, "jump=");
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    if (starts_cost_line(line[0]))
        return read_cost_line(parser, line, error);
    if (g_str_has_prefix(line, "calls="))
        return read_calls(parser, line + strlen("calls="), error);
    const NameLine *kind = name_line_of(line);
    if (kind)
        return read_name(parser, kind, line, error);
    if (is_ignored(line))
        return true;
    if (callgrind_header_value(line))
        return parser_read_header(parser, line, error);
    return reading_fail(parser->reading, error, "this is no line of Callgrind's format");
}

static bool read_lines(Parser *parser, GError **error)
{
    Lines *lines = &parser->reading->lines;
    size_t released = 0;
    for (char *line; (line = lines_next_filled(lines));) {
        while (is_blank(*line))
            line++;
        if (!read_line(parser, line, error)) {
            if (!lines->ended && !strstr((*error)->message, "cut short"))
                error_append(error, "; the file is probably cut short");
            return false;
        }
        if (lines->offset - released >= RELEASED_AT_ONCE) {
            released = lines->offset;
            input_release_before(lines->input, released);
        }
    }
    if (!parser->section.open)
        return reading_fail(parser->reading, error, "the file is cut short: there is no `events:` line");
    return parser_close_section(parser, error);
}

bool callgrind_parse(CallgrindCosts *costs, Reading *reading, GError **error)
{
    Parser parser = {.reading = reading, .costs = costs, .positions = 1, .has_lines = true};
    callgrind_names_init(&parser.names, costs);
    const bool read = read_lines(&parser, error);
    callgrind_names_clear(&parser.names);
    return read;
}
