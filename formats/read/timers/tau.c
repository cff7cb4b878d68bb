/* TAU's profile.NODE.CONTEXT.THREAD: what its name and its two lines of heading say. The rows are read in
 * tau_rows.c. With several metrics, each has such files in a folder MULTI__METRIC, and is a counter.
 *
 *     3 templated_functions_MULTI_TIME
 *     # Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute><name>Hostname</name><value>...
 */
#include "formats/read/timers/tau_rows.h"
#include "formats/scan.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_LINE_MARK "templated_functions"
#define METRIC_FOLDER_MARK "MULTI__"

typedef struct {
    int prefix_length;
    bool has_node; /* TAU writes -1 if it has not learnt the rank */
    Figure node;
    Figure context;
    Figure thread;
} FileName;

/* Takes what follows the prefix and its dot. */
static bool parse_name_numbers(const char *at, FileName *name)
{
    name->has_node = !scan_word(&at, "-1");
    if (name->has_node && !scan_count(&at, &name->node))
        return false;
    if (!scan_word(&at, ".") || !scan_count(&at, &name->context))
        return false;
    if (!scan_word(&at, ".") || !scan_count(&at, &name->thread))
        return false;
    return *at == '\0' || strcmp(at, ".gz") == 0;
}

/* Leaves *name alone if the file is not named as TAU's are. */
static bool parse_file_name(const Input *input, FileName *name)
{
    const char *text = input_name(input);
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        FileName parsed = {.prefix_length = (int)(dot - text)};
        if (parse_name_numbers(dot + 1, &parsed)) {
            *name = parsed;
            return true;
        }
    }
    return false;
}

/* Reads the first line, and gives the metric's name, which lasts until the next; NULL if it is not TAU's. */
static const char *read_metric(Lines *lines, Figure *timers)
{
    const char *at = lines_next_filled(lines);
    if (!at || !scan_count(&at, timers) || !scan_word(&at, FIRST_LINE_MARK))
        return NULL;
    if (scan_word(&at, "_MULTI_"))
        return at;
    return *at ? "hardware events" : "TIME";
}

static bool opens_as_tau(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    Figure timers = 0;
    return read_metric(&lines, &timers) != NULL;
}

static bool is_of_no_node(const Input *input)
{
    FileName name;
    return parse_file_name(input, &name) && !name.has_node;
}

static Confidence probe_tau(const Input *opening)
{
    return confidence_if(opens_as_tau(opening) && !is_of_no_node(opening), CONFIDENCE_CERTAIN);
}

static void append_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                        gpointer string, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(string, text, (gssize)length);
}

/* The value of an attribute in the heading's metadata; NULL if it has none. The caller frees it. */
static char *find_attribute(const char *heading, const char *name)
{
    static const GMarkupParser callbacks = {.text = append_text};
    g_autofree char *opening = g_strdup_printf("<name>%s</name><value>", name);
    const char *attribute = strstr(heading, opening);
    const char *closing = attribute ? strstr(attribute, "</value>") : NULL;
    if (!closing)
        return NULL;
    const char *start = strstr(attribute, "<value>");
    const char *end = closing + strlen("</value>");
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, value, NULL);
    if (!g_markup_parse_context_parse(context, start, end - start, NULL) || value->len == 0)
        return NULL;
    return g_strdup(value->str);
}

/* In seconds; 0 if the heading has no such attribute. */
static int64_t find_timestamp(const char *heading, const char *name)
{
    g_autofree char *value = find_attribute(heading, name);
    const char *at = value;
    Figure microseconds = 0;
    return value && scan_count(&at, &microseconds) ? microseconds / G_USEC_PER_SEC : 0;
}

static bool is_time(const char *metric)
{
    return strstr(metric, "TIME") != NULL;
}

/* Time is kept in nanoseconds, and PAPI counts whole events. */
static bool may_need_scale(const char *metric)
{
    return !is_time(metric) && !g_str_has_prefix(metric, "PAPI_");
}

static bool names_sums_of_squares(const char *heading)
{
    return strstr(heading, " SumExclSqr") != NULL;
}

static void identify_tau(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    Figure timers = 0;
    const char *metric = read_metric(&lines, &timers);
    if (!metric)
        return;
    identity->counter = g_intern_string(metric);
    FileName name;
    if (parse_file_name(input, &name) && name.has_node && name.node < LIMIT_PEERS) {
        identity->rank = (int32_t)name.node;
        identity->job =
            g_strdup_printf("%.*s.N.%" PRId64 ".T", name.prefix_length, input_name(input), name.context);
    }

    const char *heading = lines_next_filled(&lines);
    if (!heading)
        return;
    if (identity->rank != NO_RANK) {
        identity->program = find_attribute(heading, "Executable");
        identity->lifetime.start = find_timestamp(heading, "Starting Timestamp");
        identity->lifetime.end = find_timestamp(heading, "Ending Timestamp");
    }
    const TauProfile profile = {.timers = timers, .has_sums_of_squares = names_sums_of_squares(heading)};
    if (may_need_scale(identity->counter))
        identity->scale = tau_scale_of_timers(&lines, &profile);
}

static void drop_metric_folder(GString *pattern)
{
    const char *slash = strrchr(pattern->str, '/');
    if (!slash)
        return;
    const char *slash_before = memrchr(pattern->str, '/', (size_t)(slash - pattern->str));
    const char *folder = slash_before ? slash_before + 1 : pattern->str;
    if (g_str_has_prefix(folder, METRIC_FOLDER_MARK))
        g_string_erase(pattern, folder - pattern->str, slash + 1 - folder);
}

static RunClock clock_of(const char *metric)
{
    if (!is_time(metric))
        return RUN_CLOCK_UNKNOWN;
    return strstr(metric, "CPU_TIME") || strstr(metric, "VIRTUAL") ? RUN_CLOCK_CPU : RUN_CLOCK_WALL;
}

static Counter counter_of(const char *metric, Figure scale)
{
    Counter counter = is_time(metric) ? counter_of_time(metric) : counter_of_events(metric);
    counter.clock = clock_of(metric);
    counter.method = METHOD_INTERVAL;
    if (scale > 1)
        counter.unit.scale = scale;
    return counter;
}

static bool has_thread(const Peer *peer, uint32_t thread)
{
    const Rows *routines = &peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < routines->count; i++) {
        if (routines->rows[i].thread == thread)
            return true;
    }
    return false;
}

/* A file that has been renamed is thread 0. */
static bool find_thread(Reading *reading, TauProfile *profile, GError **error)
{
    const char *first_file = reading_peer(reading, NO_RANK)->label;
    FileName name = {0};
    parse_file_name(reading->input, &name);
    if (name.node >= LIMIT_PEERS || name.thread >= LIMIT_THREADS) {
        return reading_fail(reading, error, "ranks must be below %d, and threads below %d", LIMIT_PEERS,
                            LIMIT_THREADS);
    }
    profile->thread = (uint32_t)name.thread;
    if (has_thread(profile->peer, profile->thread)) {
        return reading_fail(reading, error, "%s is of the same rank and thread; import one run at a time",
                            profile->thread == 0 ? first_file : "another file");
    }
    return true;
}

static bool read_first_line(Reading *reading, TauProfile *profile, GError **error)
{
    const char *metric = read_metric(&reading->lines, &profile->timers);
    if (!metric)
        return reading_fail(reading, error, "a TAU profile starts with a count and " FIRST_LINE_MARK);
    guint counter = 0;
    if (!reading_declare_counter(reading, counter_of(metric, reading->scale), &counter, error))
        return false;
    profile->peer = peer_in_counter(reading_peer(reading, NO_RANK), counter);
    profile->unit = is_time(metric) ? MICROSECOND : reading->scale;
    return true;
}

static bool read_heading(Reading *reading, TauProfile *profile, GError **error)
{
    const char *heading = lines_next_filled(&reading->lines);
    if (!heading || !scan_word(&heading, "# Name"))
        return reading_fail(reading, error, "expected TAU's heading, # Name Calls Subrs Excl Incl");
    profile->has_sums_of_squares = names_sums_of_squares(heading);
    Peer *peer = reading_peer(reading, NO_RANK);
    if (!peer->host)
        peer->host = find_attribute(heading, "Hostname");
    if (!reading->run->program)
        reading->run->program = find_attribute(heading, "Executable");
    return true;
}

static bool read_tau(Reading *reading, GError **error)
{
    TauProfile profile = {0};
    if (!read_first_line(reading, &profile, error))
        return false;
    if (!find_thread(reading, &profile, error))
        return false;
    if (!read_heading(reading, &profile, error))
        return false;
    if (!tau_read_timers(reading, &profile, error))
        return false;
    return tau_read_events(reading, &profile, error);
}

const Format tau_format = {
    .name = "tau",
    .description = "TAU's profile.N.C.T",
    .usual_name = "profile.*.*.*",
    .role = FILES_ARE_THREADS,
    .probe_opening = probe_tau,
    .identify = identify_tau,
    .identify_needs_whole = true, /* the heading can be many kilobytes */
    .unify_name_pattern = drop_metric_folder,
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

static Confidence probe_merged(const Input *opening)
{
    return confidence_if(input_contains(opening, "<profile_xml>"), CONFIDENCE_LIKELY);
}

static bool decline_merged(Reading *reading, GError **error)
{
    return reading_fail(reading, error,
                        "this is TAU's merged XML profile, which is not read; run without "
                        "TAU_PROFILE_FORMAT, or convert it with `paraprof --dump FILE`, and import the "
                        "profile.N.C.T files");
}

const Format tau_merged_format = {
    .name = "tau-xml",
    .description = "TAU's tauprofile.xml and snapshots",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_merged,
    .read = decline_merged,
    .declined = true,
};
