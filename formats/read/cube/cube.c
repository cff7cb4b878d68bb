/* Score-P's profile.cubex. The file has a row for each call path, across all ranks, but a peer needs all its
 * paths at once. So the rows are passed over several times, each time for as many threads as fit a fixed
 * amount of memory. */
#include "formats/read/cube/paths.h"
#include "formats/read/cube/values.h"
#include "formats/real_figure.h"
#include "lib/util/limits.h"

#define PROFILE_NAME "profile.cubex"
#define ANCHOR_NAME "anchor.xml"

enum { FIGURES_IN_MEMORY = 128 * MEBIBYTE / sizeof(Figure) };

typedef struct {
    Reading *reading;
    const Input *archive;
    GHashTable *members;
    CubeAnchor *anchor;
    GArray *threads;      /* CubeThread */
    CubePath *paths;      /* by node */
    GPtrArray *metrics;   /* CubeValues of all that are read */
    GPtrArray *counters;  /* those of them that are counters, in the reading's order */
    GPtrArray *concerned; /* for each counter: NULL if all nodes get rows, else a bool by node */
    CubeValues *visits;   /* or NULL */

    /* Of the thread that is being added, by node. */
    Figure *calls;
    Figure *self;
    bool *reached;
} Profile;

static void profile_clear(Profile *profile)
{
    g_clear_pointer(&profile->members, g_hash_table_unref);
    cube_anchor_destroy(profile->anchor);
    g_clear_pointer(&profile->threads, g_array_unref);
    g_free(profile->paths);
    g_ptr_array_unref(profile->metrics);
    g_ptr_array_unref(profile->counters);
    g_ptr_array_unref(profile->concerned);
    g_free(profile->calls);
    g_free(profile->self);
    g_free(profile->reached);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, profile_clear)

/* ---- Definitions ---- */

static bool read_anchor(Profile *profile, GError **error)
{
    const CubeMember *member = g_hash_table_lookup(profile->members, ANCHOR_NAME);
    if (!member) {
        return fail(error, ERROR_INPUT,
                    "it has no " ANCHOR_NAME
                    ", which Score-P writes last; the job may have been killed while "
                    "it wrote the profile, or the copy is cut short");
    }
    g_autoptr(GBytes) xml = cube_member_inflate(member, error);
    if (xml)
        profile->anchor = cube_anchor_parse(xml, error);
    if (!profile->anchor)
        g_prefix_error(error, ANCHOR_NAME ": ");
    return profile->anchor != NULL;
}

static const CubeMember *member_of(const Profile *profile, const CubeMetric *metric, const char *suffix)
{
    g_autofree char *name = g_strdup_printf("%u.%s", metric->id, suffix);
    return g_hash_table_lookup(profile->members, name);
}

static bool describe_counter(CubeValues *values, Counter *counter, GError **error)
{
    const CubeMetric *metric = values->metric;
    if (g_str_equal(metric->unit, "sec")) {
        *counter = counter_of_time(metric->name);
        if (g_str_equal(metric->name, COUNTER_TIME))
            counter->clock = RUN_CLOCK_WALL;
    } else if (g_str_equal(metric->unit, "bytes")) {
        *counter = counter_of_bytes(metric->name);
    } else {
        *counter = counter_of_events(metric->name);
        if (!cube_values_find_scale(values, &counter->unit.scale, error))
            return false;
    }
    counter->method = METHOD_INTERVAL;
    values->scale = unit_data_scale(counter->unit);
    return true;
}

static bool add_counter(Profile *profile, CubeValues *values, GError **error)
{
    if (profile->counters->len == LIMIT_COUNTERS)
        return fail(error, ERROR_INPUT, "a run may have %d counters at most", LIMIT_COUNTERS);
    Counter counter;
    if (!describe_counter(values, &counter, error))
        return false;
    guint number = 0;
    if (!reading_declare_counter(profile->reading, counter, &number, error))
        return false;
    if (number < profile->counters->len)
        return fail(error, ERROR_INPUT, "two metrics are called %s", counter.name);
    g_ptr_array_add(profile->counters, values);
    return true;
}

/* Adds its name to `unread` if it has values that cannot be read. */
static bool open_metric(Profile *profile, const CubeMetric *metric, GString *unread, GError **error)
{
    const CubeMember *index = member_of(profile, metric, "index");
    const CubeMember *data = member_of(profile, metric, "data");
    if (!index && !data)
        return true;
    if (!cube_metric_adds_up(metric)) {
        g_string_append_printf(unread, "%s%s", unread->len > 0 ? ", " : "", metric->name);
        return true;
    }
    if (!index || !data) {
        return fail(error, ERROR_INPUT, "%u.%s, of the metric %s, is missing", metric->id,
                    index ? "data" : "index", metric->name);
    }
    CubeValues *values = cube_values_open(profile->archive, profile->anchor, metric, index, data, error);
    if (!values)
        return false;
    g_ptr_array_add(profile->metrics, values);
    if (profile->visits || !g_str_equal(metric->name, "visits"))
        return add_counter(profile, values, error);
    profile->visits = values;
    return true;
}

static bool open_metrics(Profile *profile, GError **error)
{
    const GArray *metrics = profile->anchor->metrics;
    g_autoptr(GString) unread = g_string_new(NULL);
    for (guint i = 0; i < metrics->len; i++) {
        if (!open_metric(profile, &g_array_index(metrics, CubeMetric, i), unread, error))
            return false;
    }
    if (unread->len > 0)
        dictionary_set(profile->reading->run->facts, "metrics not read", unread->str);
    if (profile->counters->len > 0)
        return true;
    return fail(error, ERROR_INPUT, "it has no time or other metric with values that add up%s%s",
                unread->len > 0 ? ", only " : "", unread->str);
}

/* Few routines move bytes, and rows of 0 for all others would make the run several times as large. */
static void choose_nodes_of_counters(Profile *profile)
{
    for (guint number = 0; number < profile->counters->len; number++) {
        const CubeValues *values = profile->counters->pdata[number];
        bool *concerned = NULL;
        if (reading_counter(profile->reading, number)->unit.quantity == QUANTITY_BYTES)
            concerned = cube_paths_of_same_routines(profile->anchor, profile->paths, values->nodes);
        g_ptr_array_add(profile->concerned, concerned);
    }
}

static bool read_definitions(Profile *profile, GError **error)
{
    profile->members = cube_archive_list(profile->archive, error);
    if (!profile->members || !read_anchor(profile, error))
        return false;
    profile->threads = cube_threads_list(profile->anchor, profile->reading, error);
    if (!profile->threads || !open_metrics(profile, error))
        return false;
    profile->paths = cube_paths_create(profile->anchor, profile->reading);
    choose_nodes_of_counters(profile);
    if (*profile->anchor->creator)
        dictionary_set(profile->reading->run->facts, "profiler", profile->anchor->creator);
    return true;
}

/* ---- One thread. `loaded` is its place among those whose values are loaded ---- */

static void find_reached_nodes(const Profile *profile, guint loaded)
{
    const guint node_count = profile->anchor->nodes->len;
    memset(profile->reached, 0, node_count * sizeof *profile->reached);
    for (guint i = 0; i < profile->metrics->len; i++) {
        const CubeValues *values = profile->metrics->pdata[i];
        for (guint row = 0; row < values->nodes->len; row++) {
            if (cube_values_figure(values, loaded, row) > 0)
                profile->reached[g_array_index(values->nodes, TreeNode, row)] = true;
        }
    }
}

/* Fills `own`, by node, with figures that leave out the nodes below. */
static void find_own_figures(const Profile *profile, const CubeValues *values, guint loaded, Figure *own)
{
    const guint node_count = profile->anchor->nodes->len;
    memset(own, 0, node_count * sizeof *own);
    for (guint row = 0; row < values->nodes->len; row++)
        own[g_array_index(values->nodes, TreeNode, row)] = cube_values_figure(values, loaded, row);
    /* A node comes before those below it, so its figure is still inclusive when its turn comes. */
    for (TreeNode node = 1; values->inclusive && node < node_count; node++) {
        const TreeNode outer = profile->paths[node].included_in;
        own[outer] = MAX(0, own[outer] - own[node]);
    }
}

/* Gives the sum of the rows' self figures. */
static Figure add_path_rows(const Profile *profile, const bool *concerned, Peer *peer, uint32_t thread)
{
    Figure sum = 0;
    for (TreeNode node = 1; node < profile->anchor->nodes->len; node++) {
        const CubePath *path = &profile->paths[node];
        if (!profile->reached[node] || !path->path || (concerned && !concerned[node]))
            continue;
        Figure *figures = rows_add(&peer->rows[KIND_PATH], path->path, thread);
        figures[SLOT_SELF] = profile->self[node];
        if (profile->visits && !path->is_sampled)
            figures[SLOT_CALLS] = profile->calls[node];
        figure_add(&sum, profile->self[node]);
    }
    return sum;
}

static Peer *peer_of(Reading *reading, const CubeThread *thread)
{
    Peer *peer = reading_peer(reading, thread->rank);
    peer->derive = DERIVE_ALL_FROM_PATHS;
    if (!peer->host && *thread->host)
        peer->host = g_strdup(thread->host);
    if (thread->is_stream)
        peer_note_streams(peer, thread->number);
    return peer;
}

static void add_thread(const Profile *profile, const CubeThread *thread, guint loaded)
{
    Peer *peer = peer_of(profile->reading, thread);
    find_reached_nodes(profile, loaded);
    if (profile->visits)
        find_own_figures(profile, profile->visits, loaded, profile->calls);
    for (guint number = 0; number < profile->counters->len; number++) {
        Peer *in_counter = peer_in_counter(peer, number);
        find_own_figures(profile, profile->counters->pdata[number], loaded, profile->self);
        const Figure sum =
            add_path_rows(profile, profile->concerned->pdata[number], in_counter, thread->number);
        /* The first thread is timed from the start of the measurement to its end. */
        if (thread->number == 0 && reading_counter(profile->reading, number)->clock == RUN_CLOCK_WALL)
            peer_add_time(in_counter, STAT_ELAPSED, 0, sum);
    }
}

/* ---- All threads ---- */

static guint threads_in_one_pass(const Profile *profile)
{
    size_t rows = 1;
    for (guint i = 0; i < profile->metrics->len; i++) {
        const CubeValues *values = profile->metrics->pdata[i];
        rows += values->nodes->len;
    }
    return (guint)MAX(1, FIGURES_IN_MEMORY / rows);
}

static bool load_threads(const Profile *profile, guint first, guint count, GError **error)
{
    const CubeThread *threads = &g_array_index(profile->threads, CubeThread, first);
    for (guint i = 0; i < profile->metrics->len; i++) {
        CubeValues *values = profile->metrics->pdata[i];
        if (!cube_values_load(values, threads, count, error)) {
            g_prefix_error(error, "%s: ", profile->archive->path);
            return false;
        }
        reading_warn_odd_metric(profile->reading, values->metric->name, values->oddity);
    }
    return true;
}

/* Leaves the last peer in the reading. */
static bool read_threads(Profile *profile, GError **error)
{
    const guint node_count = profile->anchor->nodes->len;
    profile->calls = g_new(Figure, node_count);
    profile->self = g_new(Figure, node_count);
    profile->reached = g_new(bool, node_count);

    const CubeThread *threads = &g_array_index(profile->threads, CubeThread, 0);
    const guint count = profile->threads->len;
    const guint pass_length = threads_in_one_pass(profile);
    for (guint i = 0; i < count; i++) {
        const bool starts_rank = i > 0 && threads[i].rank != threads[i - 1].rank;
        if (starts_rank && !reading_flush(profile->reading, error))
            return false;
        const guint loaded = i % pass_length;
        if (loaded == 0 && !load_threads(profile, i, MIN(pass_length, count - i), error))
            return false;
        add_thread(profile, &threads[i], loaded);
    }
    return true;
}

static bool read_archive(Reading *reading, const Input *archive, GError **error)
{
    g_auto(Profile) profile = {.reading = reading,
                               .archive = archive,
                               .metrics = g_ptr_array_new_with_free_func((GDestroyNotify)cube_values_destroy),
                               .counters = g_ptr_array_new(),
                               .concerned = g_ptr_array_new_with_free_func(g_free)};
    if (read_definitions(&profile, error))
        return read_threads(&profile, error);
    g_prefix_error(error, "%s: ", archive->path);
    return false;
}

static bool read_cube(Reading *reading, GError **error)
{
    if (!reading->input->is_folder)
        return read_archive(reading, reading->input, error);
    g_autoptr(Input) archive = input_open_in_folder(reading->input, PROFILE_NAME, error);
    if (!archive || !read_archive(reading, archive, error))
        return false;
    return file_stamp_check(&archive->stamp, archive->path, error);
}

static Confidence probe_archive(const Input *opening)
{
    return confidence_if(cube_archive_probe(opening), CONFIDENCE_CERTAIN);
}

/* Any other folder is searched as usual, since it may hold other profiles too. */
static Confidence probe_experiment(const Input *folder)
{
    return confidence_if(input_folder_has(folder, PROFILE_NAME) && input_folder_has(folder, "scorep.cfg"),
                         CONFIDENCE_CERTAIN);
}

const Format cube_format = {
    .name = "cube",
    .description = "Score-P's profile.cubex, or its folder",
    .usual_name = "*.cubex",
    .probe_opening = probe_archive,
    .probe_folder = probe_experiment,
    .read = read_cube,
};

static Confidence probe_xml(const Input *opening)
{
    return confidence_if(input_starts_with(opening, "<") && input_contains(opening, "<cube version="),
                         CONFIDENCE_LIKELY);
}

static bool decline_xml(Reading *reading, GError **error)
{
    if (input_contains(reading->input, "<cube version=\"4")) {
        return reading_fail(reading, error,
                            "this is a part of a .cubex; import that as it is, without unpacking");
    }
    return reading_fail(reading, error,
                        "this is a Cube 3 report, which is not read; import a profile.cubex of Score-P");
}

const Format cube_xml_format = {
    .name = "cube-xml",
    .description = "Cube 3's reports, and the anchor.xml of an unpacked .cubex",
    .probe_opening = probe_xml,
    .read = decline_xml,
    .declined = true,
};
