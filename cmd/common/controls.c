#include "cmd/common/controls.h"

#include "cmd/common/output.h"
#include "lib/util/limits.h"
#include "lib/util/ranges.h"

enum { ROWS_FOR_PEOPLE = 20, ROWS_FOR_A_PAGE = 1000 };

const Option filter_options[] = {
    {"match", "REGEX", "only routines whose name or symbol matches (PCRE2)", .names = NAMES_ROUTINE},
    {"exclude", "REGEX", "leave out routines that match", .names = NAMES_ROUTINE},
    {"focus", "REGEX", "only the time on call paths through a routine that matches", .names = NAMES_ROUTINE},
    {"routine-list", "A,B", "only these routines", .names = NAMES_ROUTINE},
    {"file-list", "A,B", "only these source files", .names = NAMES_SOURCE},
    {"event-list", "A,B",
     "only these events: routine, region, do_loop, forall, array_assignment, send, receive, broadcast, "
     "collective, "
     "wait, socket_send, socket_receive, or the groups hpf, message_comm, socket_comm, comm_type, all",
     .names = NAMES_EVENT},
    {"peer-ids", "1-3,5", "only these peers (ranks)"},
    {"threads", "RULE",
     "a peer's time from its threads'; by default the sum of CPU time, the largest of wall-clock time",
     CHOICES("sum", "max", "split")},
    {0},
};

const Option order_options[] = {
    {"item", "N",
     "the first N rows; also N% of the rows, Ncum% of the time, or all. Tables show 20, CSV and JSON all"},
    {"sort", "COLUMN", "the order of rows",
     CHOICES("self", "total", "calls", "name", "self_per_call", "total_per_call", "children", "count",
             "overhead", "iterations", "chunks", "bytes", "active", "idle")},
    {"statistics", "RULE", "how peers are combined; their average by default",
     CHOICES("average", "sum", "per-peer")},
    {"time-base", "BASE", "what percentages are of; elapsed time where a timed run records it",
     CHOICES("elapsed", "profiled")},
    {"depth", "N", "routines shown in a call trace; 5 by default"},
    {"call-depth", "N", "the same as --depth"},
    {0},
};

static bool item_limit_from(const char *text, ItemLimit *limit, GError **error)
{
    *limit = (ItemLimit){ITEMS_ALL, 0};
    if (strcmp(text, "all") == 0)
        return true;
    const size_t length = strspn(text, "0123456789.");
    char *end = NULL;
    limit->amount = g_ascii_strtod(text, &end);
    limit->rule = strcmp(end, "%") == 0      ? ITEMS_PERCENT_OF_ROWS
                  : strcmp(end, "cum%") == 0 ? ITEMS_PERCENT_OF_TIME
                                             : ITEMS_FIRST;
    const bool sound = limit->rule == ITEMS_FIRST ? !*end && !strchr(text, '.') : limit->amount <= 100;
    return (end == text + length && limit->amount > 0 && sound) ||
           fail(error, ERROR_USAGE,
                "--item takes a number of rows, a percentage such as 50%% or 90cum%%, or all; not '%s'",
                text);
}

char *joined_values(const Arguments *arguments, const char *name, const char *separator)
{
    g_autoptr(GPtrArray) values = values_of(arguments, name);
    g_ptr_array_add(values, NULL);
    return values->len > 1 ? g_strjoinv(separator, (char **)values->pdata) : NULL;
}

static bool pattern_from(const Arguments *arguments, const char *name, Pattern **pattern, GError **error)
{
    g_autofree char *expression = joined_values(arguments, name, "|");
    if (expression && !(*pattern = pattern_create(expression, error)))
        g_prefix_error(error, "--%s: ", name);
    return !expression || *pattern;
}

static bool lists_from(const Arguments *arguments, Selection *selection, GError **error)
{
    g_autofree char *routines = joined_values(arguments, "routine-list", ","),
                    *files = joined_values(arguments, "file-list", ",");
    g_autofree char *events = joined_values(arguments, "event-list", ","),
                    *peers = joined_values(arguments, "peer-ids", ",");
    selection->routine_list = routines ? g_strconcat(",", routines, ",", NULL) : NULL;
    selection->file_list = files ? g_strsplit(files, ",", -1) : NULL;
    if (peers && !(selection->peers = ranges_parse(peers)))
        return fail(error, ERROR_USAGE, "--peer-ids takes ranks and ranges such as 1-3,5, not '%s'", peers);
    return !events || selection_set_events(selection, events, error);
}

bool selection_from(const Arguments *arguments, Selection *selection, GError **error)
{
    const bool forward = g_strcmp0(value_of(arguments, "call-trace"), "forward") == 0;
    const char *symbol = g_getenv(forward ? "PROFKIT_CALL_FORWARD_SYMBOL" : "PROFKIT_CALL_BACKWARD_SYMBOL");
    *selection = (Selection){.statistic = (Statistic)MAX(0, choice_of(arguments, "statistics")),
                             .threads = (ThreadView)(choice_of(arguments, "threads") + 1),
                             .time_base = (TimeBase)(choice_of(arguments, "time-base") + 1),
                             .sort = value_of(arguments, "sort"),
                             .for_people = format_is_for_people(arguments),
                             .long_listing = given(arguments, "long"),
                             .file_path = switch_of(arguments, "file-path", false),
                             .inlines = given(arguments, "inlines"),
                             .forward = forward,
                             .trace_symbol = symbol && *symbol ? symbol : NULL};
    selection->on_terminal = strcmp(format_of(arguments), "table") == 0 && output_is_terminal(arguments);
    selection->shows_blocks = g_get_charset(NULL);
    if (selection->for_people && !given(arguments, "layout")) {
        selection->items =
            (ItemLimit){ITEMS_FIRST, format_is_page(arguments) ? ROWS_FOR_A_PAGE : ROWS_FOR_PEOPLE};
    }
    gint64 depth = DEFAULT_TRACE_DEPTH;
    if (!number_of(arguments, "call-depth", 1, LIMIT_PATH_DEPTH, &depth, error) ||
        !number_of(arguments, "depth", 1, LIMIT_PATH_DEPTH, &depth, error))
        return false;
    selection->depth = (unsigned)depth;
    return (!given(arguments, "item") ||
            item_limit_from(value_of(arguments, "item"), &selection->items, error)) &&
           lists_from(arguments, selection, error) &&
           pattern_from(arguments, "match", &selection->match, error) &&
           pattern_from(arguments, "exclude", &selection->exclude, error) &&
           pattern_from(arguments, "focus", &selection->focus, error);
}

void say_options(const Arguments *arguments, Document *document)
{
    g_autofree char *filters = options_in_force(arguments, filter_options),
                    *order = options_in_force(arguments, order_options);
    if (filters || order) {
        document_say(document, "Options: %s%s%s", filters ? filters : "", filters && order ? " " : "",
                     order ? order : "");
    }
}
