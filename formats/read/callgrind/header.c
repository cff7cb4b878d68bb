/* The `key: value` lines of a Callgrind file, and the check that a section is whole. */
#include "formats/read/callgrind/parser.h"
#include "formats/scan.h"

#include <inttypes.h>
#include <string.h>

const char *callgrind_header_value(const char *line)
{
    const size_t length = strspn(line, G_CSET_a_2_z);
    return length > 0 && line[length] == ':' ? skip_blanks(line + length + 1) : NULL;
}

/* Cachegrind never names itself. It is the writer that has a command, and nothing else of Callgrind's. */
static bool is_from_cachegrind(const Parser *parser)
{
    return parser->costs->command && !parser->has_callgrind_key && parser->costs->calls->len == 0;
}

static bool check_totals(const Parser *parser, GError **error)
{
    const Section *section = &parser->section;
    const GPtrArray *events = parser->costs->events;
    for (guint event = 0; event < events->len; event++) {
        if (section->sums[event] == section->totals[event])
            continue;
        return fail(error, ERROR_INPUT,
                    "%s:%u: the file is cut short or damaged: it states a total of %" PRId64
                    " %s, but its lines add up to %" PRId64,
                    parser->reading->input->path, section->totals_line, section->totals[event],
                    (const char *)events->pdata[event], section->sums[event]);
    }
    return true;
}

bool parser_close_section(Parser *parser, GError **error)
{
    const Section *section = &parser->section;
    if (!section->open)
        return true;
    if (parser->next_call.awaiting_cost)
        return reading_fail(parser->reading, error, "the file is cut short: the last call has no cost line");
    if (is_from_cachegrind(parser))
        parser->costs->writer = WRITER_CACHEGRIND;
    if (section->totals_line)
        return section->has_odd_figure || check_totals(parser, error);

    const CallgrindWriter writer = parser->costs->writer;
    if (writer == WRITER_CALLGRIND || writer == WRITER_CACHEGRIND) {
        return reading_fail(parser->reading, error,
                            "the file is cut short: there is no closing `%s` line. Valgrind may still be "
                            "writing it, or the disk was full",
                            writer == WRITER_CALLGRIND ? "totals:" : "summary:");
    }
    return true;
}

/* The words of a value, interned. */
static GPtrArray *split_words(CallgrindCosts *costs, const char *value)
{
    GPtrArray *words = g_ptr_array_new();
    while (*value && words->len <= LIMIT_COUNTERS) {
        const size_t length = strcspn(value, BLANKS);
        g_autofree char *word = g_strndup(value, length);
        g_ptr_array_add(words, (gpointer)callgrind_costs_intern(costs, word));
        value = skip_blanks(value + length);
    }
    return words;
}

static bool check_events(const Parser *parser, GPtrArray *events, GError **error)
{
    if (events->len == 0 || events->len > LIMIT_COUNTERS)
        return reading_fail(parser->reading, error, "`events:` must name 1 to %d events", LIMIT_COUNTERS);
    for (guint event = 0; event < events->len; event++) {
        guint first = 0;
        g_ptr_array_find(events, events->pdata[event], &first);
        if (first < event)
            return reading_fail(parser->reading, error, "%s is named twice", (char *)events->pdata[event]);
    }
    const GPtrArray *earlier = parser->costs->events;
    if (earlier->len == 0)
        return true;
    if (events->len == earlier->len &&
        memcmp(events->pdata, earlier->pdata, events->len * sizeof(char *)) == 0)
        return true;
    return reading_fail(parser->reading, error,
                        "these are not the events of the process's earlier parts; import them apart");
}

static bool read_events(Parser *parser, const char *value, GError **error)
{
    if (!parser_close_section(parser, error))
        return false;
    g_autoptr(GPtrArray) events = split_words(parser->costs, value);
    if (!check_events(parser, events, error))
        return false;
    if (parser->costs->events->len == 0)
        g_ptr_array_extend(parser->costs->events, events, NULL, NULL);
    parser->section = (Section){.open = true};
    return true;
}

static bool read_positions(Parser *parser, const char *value, GError **error)
{
    g_autoptr(GPtrArray) columns = split_words(parser->costs, value);
    if (columns->len == 0 || columns->len > MOST_POSITIONS)
        return reading_fail(parser->reading, error, "`positions:` must name some of instr, bb and line");
    parser->positions = columns->len;
    const char *line = callgrind_costs_intern(parser->costs, "line");
    parser->has_lines = g_ptr_array_find(columns, line, &parser->line_column);
    return true;
}

static bool read_totals(Parser *parser, const char *value, GError **error)
{
    Section *section = &parser->section;
    if (!section->open)
        return true;
    section->totals_line = parser->reading->lines.number;
    guint count = 0;
    return parser_scan_costs(parser, value, section->totals, &count, error);
}

/* Only Cachegrind's, which closes the file, is the sum of the lines. */
static bool read_summary(Parser *parser, const char *value, GError **error)
{
    if (!parser->section.has_costs)
        parser->has_callgrind_key = true;
    return !is_from_cachegrind(parser) || read_totals(parser, value, error);
}

static bool read_thread(Parser *parser, const char *value, GError **error)
{
    Figure number = 0;
    if (!scan_count(&value, &number) || number > LIMIT_THREADS)
        return reading_fail(parser->reading, error, "a thread is a number up to %d", LIMIT_THREADS);
    parser->thread = (uint32_t)MAX(number, 1) - 1; /* Valgrind counts from 1 */
    parser->function = NULL;
    return true;
}

static bool read_part(Parser *parser, const char *value, GError **error)
{
    Figure number = 0;
    if (!scan_count(&value, &number) || number > UINT32_MAX)
        return reading_fail(parser->reading, error, "a part is a number below 2^32");
    g_hash_table_add(parser->costs->parts, GUINT_TO_POINTER((guint)number));
    parser->costs->last_part = MAX(parser->costs->last_part, (uint32_t)number);
    return true;
}

static bool read_pid(Parser *parser, const char *value, GError **error)
{
    const char *pid = callgrind_costs_intern(parser->costs, value);
    if (parser->costs->pid && parser->costs->pid != pid) {
        return reading_fail(parser->reading, error,
                            "a second process starts here; give each process's files as they were written");
    }
    parser->costs->pid = pid;
    return true;
}

static bool read_command(Parser *parser, const char *value, GError **error)
{
    (void)error;
    parser->costs->command = callgrind_costs_intern(parser->costs, value);
    return true;
}

static bool read_creator(Parser *parser, const char *value, GError **error)
{
    (void)error;
    parser->costs->writer = g_str_has_prefix(value, "callgrind-") ? WRITER_CALLGRIND : WRITER_OTHER;
    return true;
}

/* profkit's export says in notes what the format cannot. */
static bool read_description(Parser *parser, const char *value, GError **error)
{
    if (scan_word(&value, "Files compared:")) {
        return reading_fail(parser->reading, error,
                            "this is what cg_diff writes, and its costs are differences; give the two files "
                            "that it compared to `profkit diff`");
    }
    if (!scan_word(&value, "Note:"))
        return true;
    if (strstr(value, "Calls were not counted"))
        parser->costs->calls_made_up = true;
    if (strstr(value, " estimated: "))
        parser->costs->calls_estimated = true;
    return true;
}

static bool read_version(Parser *parser, const char *value, GError **error)
{
    Figure major = 0;
    if (scan_count(&value, &major) && major > 1)
        return reading_fail(parser->reading, error, "only version 1 of Callgrind's format is known");
    return true;
}

bool parser_read_header(Parser *parser, const char *line, GError **error)
{
    static const struct {
        const char *prefix;
        bool (*read)(Parser *parser, const char *value, GError **error);
        bool in_cachegrind;
    } keys[] = {
        {"events:", read_events, true},
        {"cmd:", read_command, true},
        {"desc:", read_description, true},
        {"summary:", read_summary, true},
        {"positions:", read_positions, false},
        {"totals:", read_totals, false},
        {"thread:", read_thread, false},
        {"part:", read_part, false},
        {"pid:", read_pid, false},
        {"creator:", read_creator, false},
        {"version:", read_version, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!g_str_has_prefix(line, keys[i].prefix))
            continue;
        if (!keys[i].in_cachegrind)
            parser->has_callgrind_key = true;
        return keys[i].read(parser, callgrind_header_value(line), error);
    }
    return true; /* the format allows other keys, and `event:` only describes */
}
