#include "cmd/common/controls.h"

#include "cmd/common/environment.h"
#include "cmd/common/output.h"
#include "lib/select/event_list.h"
#include "lib/select/name_list.h"
#include "lib/util/limits.h"
#include "lib/util/ranges.h"

enum { ROWS_FOR_PEOPLE = 20, ROWS_FOR_A_PAGE = 1000 };

const Option filter_options[] = {
    {"match", "REGEX", "only routines whose name or symbol matches (PCRE2)", .names = NAMES_ROUTINE_PATTERN},
    {"exclude", "REGEX", "leave out routines that match", .names = NAMES_ROUTINE_PATTERN},
    {"focus", "REGEX", "only the time on call paths through a routine that matches",
     .names = NAMES_ROUTINE_PATTERN},
    {"routine-list", "A,B", "only these routines", .names = NAMES_ROUTINE},
    {"file-list", "A,B", "only these source files", .names = NAMES_SOURCE},
    {"event-list", "A,B",
     "only these events: routine, region, do_loop, forall, array_assignment, send, receive, broadcast, "
     "collective, "
     "one_sided, file, wait, socket_send, socket_receive, or the groups hpf, message_comm, socket_comm, "
     "comm_type, all",
     .names = NAMES_EVENT},
    {"peer-ids", "1-3,5", "only these peers (ranks)"},
    {"threads", "RULE",
     "a peer's time from its threads'; by default the sum of CPU time, the largest of wall-clock time",
     CHOICES("sum", "max", "split")},
    {"runtimes", "HOW",
     "fold time inside MPI and OpenMP into the program's own calls, as tables and checks do, or show their "
     "routines, as data and exports do",
     CHOICES("fold", "show")},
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

char *joined_values(const Arguments *arguments, const char *name, const char *separator)
{
    g_autoptr(GPtrArray) values = values_of(arguments, name);
    if (values->len == 0)
        return NULL;
    g_ptr_array_add(values, NULL);
    return g_strjoinv(separator, (char **)values->pdata);
}

/* ---- Which rows ---- */

/* "20", "50%", "90cum%" or "all". */
static bool parse_item_limit(const char *text, ItemLimit *limit)
{
    if (strcmp(text, "all") == 0) {
        *limit = ALL_ITEMS;
        return true;
    }
    char *suffix = NULL;
    const double amount = g_ascii_strtod(text, &suffix);
    const bool is_plain_number = suffix == text + strspn(text, "0123456789.");
    if (!is_plain_number || amount <= 0)
        return false;
    if (*suffix == '\0' && !strchr(text, '.')) {
        *limit = (ItemLimit){.rule = ITEMS_FIRST, .amount = amount};
    } else if (strcmp(suffix, "%") == 0 && amount <= 100) {
        *limit = (ItemLimit){.rule = ITEMS_PERCENT_OF_ROWS, .amount = amount};
    } else if (strcmp(suffix, "cum%") == 0 && amount <= 100) {
        *limit = (ItemLimit){.rule = ITEMS_PERCENT_OF_TIME, .amount = amount};
    } else {
        return false;
    }
    return true;
}

static ItemLimit usual_item_limit(const Arguments *arguments)
{
    if (!format_is_for_people(arguments) || given(arguments, "layout"))
        return ALL_ITEMS;
    return (ItemLimit){.rule = ITEMS_FIRST,
                       .amount = format_is_page(arguments) ? ROWS_FOR_A_PAGE : ROWS_FOR_PEOPLE};
}

static bool read_item_limit(const Arguments *arguments, Selection *selection, GError **error)
{
    selection->items = usual_item_limit(arguments);
    const char *text = value_of(arguments, "item");
    if (text && !parse_item_limit(text, &selection->items)) {
        return fail(error, ERROR_USAGE,
                    "--item takes a number of rows, a percentage such as 50%% or 90cum%%, or all; not '%s'",
                    text);
    }
    return true;
}

static bool read_lists(const Arguments *arguments, Selection *selection, GError **error)
{
    g_autofree char *routines = joined_values(arguments, "routine-list", ",");
    if (routines)
        selection->routine_list = routine_list_create(routines);
    g_autofree char *files = joined_values(arguments, "file-list", ",");
    if (files)
        selection->file_list = g_strsplit(files, ",", -1);
    g_autofree char *peers = joined_values(arguments, "peer-ids", ",");
    if (peers) {
        selection->peers = ranges_parse(peers);
        if (!selection->peers) {
            return fail(error, ERROR_USAGE, "--peer-ids takes ranks and ranges such as 1-3,5, not '%s'",
                        peers);
        }
    }
    g_autofree char *events = joined_values(arguments, "event-list", ",");
    if (events)
        return event_list_parse(events, &selection->hidden_events, error);
    return true;
}

/* Several uses of the option are alternatives. */
static bool read_pattern(const Arguments *arguments, const char *name, Pattern **pattern, GError **error)
{
    g_autofree char *expression = joined_values(arguments, name, "|");
    if (!expression)
        return true;
    *pattern = pattern_create(expression, error);
    if (!*pattern) {
        g_prefix_error(error, "--%s: ", name);
        return false;
    }
    return true;
}

static bool read_patterns(const Arguments *arguments, Selection *selection, GError **error)
{
    if (!read_pattern(arguments, "match", &selection->match, error))
        return false;
    if (!read_pattern(arguments, "exclude", &selection->exclude, error))
        return false;
    return read_pattern(arguments, "focus", &selection->focus, error);
}

/* ---- How they are combined and shown ---- */

static bool chose(const Arguments *arguments, const char *name, const char *choice)
{
    return g_strcmp0(value_of(arguments, name), choice) == 0;
}

static Statistic statistic_from(const Arguments *arguments)
{
    if (chose(arguments, "statistics", "sum"))
        return STATISTIC_SUM;
    if (chose(arguments, "statistics", "per-peer"))
        return STATISTIC_PER_PEER;
    return STATISTIC_AVERAGE;
}

static ThreadView thread_view_from(const Arguments *arguments)
{
    if (chose(arguments, "threads", "sum"))
        return THREAD_VIEW_SUM;
    if (chose(arguments, "threads", "max"))
        return THREAD_VIEW_MAX;
    if (chose(arguments, "threads", "split"))
        return THREAD_VIEW_SPLIT;
    return THREAD_VIEW_DEFAULT;
}

static TimeBase time_base_from(const Arguments *arguments)
{
    if (chose(arguments, "time-base", "elapsed"))
        return TIME_BASE_ELAPSED;
    if (chose(arguments, "time-base", "profiled"))
        return TIME_BASE_PROFILED;
    return TIME_BASE_DEFAULT;
}

static bool read_depth(const Arguments *arguments, Selection *selection, GError **error)
{
    gint64 depth = DEFAULT_TRACE_DEPTH;
    if (!number_of(arguments, "call-depth", 1, LIMIT_PATH_DEPTH, &depth, error))
        return false;
    if (!number_of(arguments, "depth", 1, LIMIT_PATH_DEPTH, &depth, error))
        return false;
    selection->depth = (unsigned)depth;
    return true;
}

bool folds_runtimes(const Arguments *arguments, bool by_default)
{
    return given(arguments, "runtimes") ? chose(arguments, "runtimes", "fold") : by_default;
}

bool selection_from(const Arguments *arguments, Selection *selection, GError **error)
{
    const bool is_text_table = strcmp(format_of(arguments), "table") == 0;
    const bool locale_is_utf8 = g_get_charset(NULL);
    *selection = (Selection){.counters = joined_values(arguments, "counter", ","),
                             .statistic = statistic_from(arguments),
                             .threads = thread_view_from(arguments),
                             .time_base = time_base_from(arguments),
                             .sort = value_of(arguments, "sort"),
                             .for_people = format_is_for_people(arguments),
                             .on_terminal = is_text_table && output_is_terminal(arguments),
                             .shows_blocks = locale_is_utf8,
                             .long_listing = given(arguments, "long"),
                             .file_path = switch_of(arguments, "file-path", false),
                             .full_names = given(arguments, "full-names"),
                             .folds_runtimes = folds_runtimes(arguments, format_is_for_people(arguments)),
                             .chose_runtimes = given(arguments, "runtimes"),
                             .own_code = given(arguments, "own-code"),
                             .inlines = given(arguments, "inlines"),
                             .forward_symbol = environment_value("PROFKIT_CALL_FORWARD_SYMBOL"),
                             .backward_symbol = environment_value("PROFKIT_CALL_BACKWARD_SYMBOL")};
    if (!read_depth(arguments, selection, error))
        return false;
    if (!read_item_limit(arguments, selection, error))
        return false;
    if (!read_lists(arguments, selection, error))
        return false;
    return read_patterns(arguments, selection, error);
}

void say_options(const Arguments *arguments, Document *document)
{
    g_autofree char *filters = options_in_force(arguments, filter_options);
    g_autofree char *order = options_in_force(arguments, order_options);
    if (filters && order) {
        document_say(document, "Options: %s %s", filters, order);
    } else if (filters || order) {
        document_say(document, "Options: %s", filters ? filters : order);
    }
}
