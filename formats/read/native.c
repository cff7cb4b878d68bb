/* The records of a raw file. */
#include "formats/read/native.h"

#include "formats/read/native_fields.h"
#include "formats/read/native_jobs.h"
#include "formats/read/native_names.h"
#include "formats/scan.h"
#include "lib/model/runtime.h"
#include "lib/model/statistics.h"
#include "lib/util/limits.h"

#include <string.h>

static const NativeEvent events[] = {
    {"routine", EVENT_ROUTINE},
    {"region", EVENT_REGION},
    {"do_loop", EVENT_DO_LOOP},
    {"forall", EVENT_FORALL},
    {"array_assignment", EVENT_ARRAY_ASSIGNMENT},
    {"overflow", EVENT_ROUTINE},
    {"unplaced", EVENT_ROUTINE},
    {"send", EVENT_SEND},
    {"receive", EVENT_RECEIVE},
    {"broadcast", EVENT_BROADCAST},
    {"scatter", EVENT_COLLECTIVE},
    {"gather", EVENT_COLLECTIVE},
    {"reduce", EVENT_COLLECTIVE},
    {"allreduce", EVENT_COLLECTIVE},
    {"allgather", EVENT_COLLECTIVE},
    {"alltoall", EVENT_COLLECTIVE},
    {"scan", EVENT_COLLECTIVE},
    {"barrier", EVENT_COLLECTIVE},
    {"neighbor", EVENT_COLLECTIVE},
    {"one_sided_put", EVENT_ONE_SIDED},
    {"one_sided_get", EVENT_ONE_SIDED},
    {"one_sided_accumulate", EVENT_ONE_SIDED},
    {"file", EVENT_FILE},
    {"file_read", EVENT_FILE},
    {"file_write", EVENT_FILE},
    {"wait", EVENT_WAIT},
    {"socket_send", EVENT_SOCKET_SEND},
    {"socket_receive", EVENT_SOCKET_RECEIVE},
};

typedef struct {
    Reading *reading;
    NativeHeader header;
    Peer *peer;
    GHashTable *modules; /* id to CodeModule */
    GHashTable *places;  /* a path's id to its place in the thread */
    GHashTable *seen;    /* statistics and threads, which must not repeat */
    NativeThread thread;
    NativeRecord record; /* the current line, and the first fault of the file */
    Figure built;        /* the executable's date, in seconds */
} Parser;

static void parser_clear(Parser *parser)
{
    native_header_clear(&parser->header);
    g_clear_error(&parser->record.error);
    g_hash_table_unref(parser->modules);
    g_hash_table_unref(parser->places);
    g_hash_table_unref(parser->seen);
    g_array_unref(parser->thread.paths);
    g_array_unref(parser->thread.reentries);
    g_array_unref(parser->thread.comms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static gpointer take_new_id(Parser *parser, GHashTable *known)
{
    const Figure id = record_take_up_to(&parser->record, "id", UINT32_MAX);
    if (id <= 0 || g_hash_table_contains(known, GUINT_TO_POINTER(id)))
        record_fail(&parser->record, "the record needs an id from 1 that no earlier one has");
    return GUINT_TO_POINTER(id);
}

static uint32_t take_path(Parser *parser, const char *key)
{
    const Figure id = figure_or_zero(record_take_up_to(&parser->record, key, UINT32_MAX));
    const uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(parser->places, GUINT_TO_POINTER(id)));
    if (id && !place)
        record_fail(&parser->record, "%s=%" G_GINT64_FORMAT " names no earlier path of this thread", key, id);
    return place;
}

static const NativeEvent *event_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        if (g_ascii_strcasecmp(name, events[i].name) == 0)
            return &events[i];
    }
    return NULL;
}

static const NativeEvent *take_event(Parser *parser)
{
    const char *name = record_take_text(&parser->record, "event");
    const NativeEvent *event = event_named(name ? name : "routine");
    if (!event)
        record_fail(&parser->record, "unknown event '%.60s'; the manual's raw-format.md lists them", name);
    return event ? event : events;
}

typedef struct {
    const CodeModule *module; /* NULL if the field is absent */
    guint64 offset;
} Address;

static bool parse_address(const char *text, Figure *module, guint64 *offset)
{
    static const char separator[] = ":0x";
    if (!scan_count(&text, module) || *module > UINT32_MAX || !g_str_has_prefix(text, separator))
        return false;
    return g_ascii_string_to_unsigned(text + strlen(separator), 16, 0, INT64_MAX, offset, NULL);
}

static Address take_address(Parser *parser, const char *key)
{
    const char *text = record_take_text(&parser->record, key);
    Address address = {0};
    Figure id = 0;
    if (!text)
        return address;
    if (!parse_address(text, &id, &address.offset)) {
        record_fail(&parser->record, "%s is '%.60s', not MODULE:0xADDRESS", key, text);
        return address;
    }
    address.module = g_hash_table_lookup(parser->modules, GUINT_TO_POINTER(id));
    if (!address.module)
        record_fail(&parser->record, "%s=%.60s names no earlier module", key, text);
    return address;
}

static CodePlace locate(Parser *parser, Address address)
{
    Reading *reading = parser->reading;
    if (!address.module || parser->record.error)
        return (CodePlace){0};
    /* The kernel's own library, where clock_gettime runs, is no file. */
    if (g_str_has_prefix(address.module->path, "linux-vdso")) {
        return (CodePlace){.routine = catalog_add_routine(
                               reading->catalog, &(Routine){.symbol = "[vdso]", .flags = ROUTINE_LIBRARY})};
    }
    const CodePlace place = reading->resolver->locate(reading->resolver, address.module, address.offset);
    routine_note_module(catalog_routine(reading->catalog, place.routine), address.module->path);
    return place;
}

/* A place given by an address, or else by `file` and `line`. */
static CodePlace take_place(Parser *parser, Address address)
{
    const char *file = record_take_text(&parser->record, "file");
    const Figure line = figure_or_zero(record_take_up_to(&parser->record, "line", INT32_MAX));
    if (address.module)
        return locate(parser, address);
    return (CodePlace){.file = catalog_add_text(parser->reading->catalog, file), .line = (uint32_t)line};
}

/* In seconds; 0 if it is not known. The `built` line gives only the second, and so stands for its end. */
static double take_modified(Parser *parser, bool is_executable)
{
    const Figure modified = record_take_figure(&parser->record, "modified");
    if (figure_known(modified))
        return figure_seconds(modified);
    return is_executable && parser->built > 0 ? (double)parser->built + 0.999 : 0;
}

static void read_module(Parser *parser)
{
    Reading *reading = parser->reading;
    const bool is_executable = g_hash_table_size(parser->modules) == 0;
    gpointer id = take_new_id(parser, parser->modules);
    CodeModule module = {0};
    module.path = catalog_keep(reading->catalog, record_take_text(&parser->record, "file"));
    module.build_id = catalog_keep(reading->catalog, record_take_text(&parser->record, "build_id"));
    module.modified = take_modified(parser, is_executable);
    if (!module.path) {
        record_fail(&parser->record, "a module needs file=PATH");
        return;
    }
    if (is_executable) {
        dictionary_set(reading->run->facts, FACT_EXECUTABLE, module.path);
        reading->run->build_id = g_strdup(module.build_id);
    }
    g_hash_table_insert(parser->modules, id, g_memdup2(&module, sizeof module));
}

static bool is_event(const NativeEvent *event, const char *name)
{
    return strcmp(event->name, name) == 0;
}

static Id add_placeholder(Catalog *catalog, const char *name)
{
    return catalog_add_routine(catalog, &(Routine){.symbol = name, .flags = ROUTINE_PLACEHOLDER});
}

static Id named_routine(Parser *parser, const NativeEvent *event, const char *name, CodePlace place)
{
    Reading *reading = parser->reading;
    if (is_event(event, "overflow")) {
        run_note(
            reading->run, "overflow",
            "the recorder ran out of call paths, and put the rest under (overflow); raise PROFKIT_STACKSIZE");
        return add_placeholder(reading->catalog, "(overflow)");
    }
    if (is_event(event, "unplaced"))
        return add_placeholder(reading->catalog, "(system time)");
    if (!name) {
        record_fail(&parser->record, "a path needs name=NAME or at=MODULE:0xADDRESS");
        return NO_ID;
    }
    Routine routine = {.symbol = name, .type = event->type};
    if (event_is_communication(event->type)) {
        routine.flags = ROUTINE_COMMUNICATION;
    } else if (event->type != EVENT_ROUTINE) {
        routine.file = catalog_text(reading->catalog, place.file);
        routine.line = place.line;
    }
    return catalog_add_routine(reading->catalog, &routine);
}

static void take_sampled_figures(Parser *parser, NativePath *path)
{
    NativeRecord *record = &parser->record;
    const Figure period = parser->header.period;
    path->self = record_take_figure(record, "self");
    path->recursive = figure_or_zero(record_take_figure(record, "recursive"));
    path->samples = record_take_figure(record, "samples");
    if (path->samples <= 0 || figure_known(path->self))
        return;
    if (period <= 0 || __builtin_mul_overflow(path->samples, period, &path->self))
        record_fail(record, "samples need self=NANOSECONDS, or a fitting period in the header");
}

static void take_timed_figures(NativeRecord *record, NativePath *path)
{
    path->self = record_take_figure(record, "self");
    path->recursive = figure_or_zero(record_take_figure(record, "recursive"));
    path->calls = record_take_figure(record, "calls");
    path->total = record_take_figure(record, "total");
    path->overhead = record_take_figure(record, "overhead");
    path->external = figure_or_zero(record_take_figure(record, "external"));
    path->iterations = record_take_figure(record, "iterations");
    path->chunks = record_take_figure(record, "chunks");
    const Figure self = figure_or_zero(path->self);
    if (record->has_odd_figure) {
        /* The parts of a figure go with it. */
        path->recursive = MIN(path->recursive, figure_or_zero(path->calls));
        path->external = MIN(path->external, self);
        if (!figure_known(path->total) || path->overhead > self - path->external)
            path->overhead = FIGURE_UNKNOWN;
    }
    if (path->recursive > figure_or_zero(path->calls))
        record_fail(record, "recursive is a part of calls, and cannot pass it");
    if (path->external > self || path->overhead > self - path->external)
        record_fail(record, "overhead and external are parts of self, and cannot pass it");
    if (figure_known(path->overhead) && !figure_known(path->total))
        record_fail(record, "a path with overhead needs a total");
}

static void read_path(Parser *parser)
{
    NativeThread *thread = &parser->thread;
    gpointer id = take_new_id(parser, parser->places);
    NativePath path = {.parent = take_path(parser, "parent")};
    const NativeEvent *event = take_event(parser);
    const char *name = record_take_text(&parser->record, "name");
    const Address at = take_address(parser, "at");
    Address site = take_address(parser, "site");
    if (at.module && !path.parent)
        site.module = NULL; /* in the C library's start-up code */
    const CodePlace given = take_place(parser, site);
    path.module = at.module;
    path.address = at.offset;
    path.code = at.module ? locate(parser, at) : given;
    path.routine = at.module ? path.code.routine : named_routine(parser, event, name, given);
    path.site_file = given.file;
    path.site_line = given.line;
    path.unplaced = is_event(event, "unplaced");
    if (parser->header.sampled) {
        take_sampled_figures(parser, &path);
    } else {
        take_timed_figures(&parser->record, &path);
    }
    path.depth = native_path(thread, path.parent)->depth + 1;
    const uint32_t deepest = parser->header.sampled ? LIMIT_SAMPLED_DEPTH : LIMIT_PATH_DEPTH;
    if (path.depth > deepest)
        record_fail(&parser->record, "the path is more than %u frames deep", deepest);
    g_hash_table_insert(parser->places, id, GUINT_TO_POINTER(thread->paths->len));
    g_array_append_val(thread->paths, path);
}

static void read_reentry(Parser *parser)
{
    NativeReentry reentry = {.from = take_path(parser, "from")};
    reentry.to = take_path(parser, "to");
    reentry.calls = record_take_figure(&parser->record, "calls");
    if (!reentry.from || !reentry.to || parser->header.sampled)
        record_fail(&parser->record, "a reentry needs from=PATH and to=PATH, in an interval file");
    g_array_append_val(parser->thread.reentries, reentry);
}

static Id take_variable(Parser *parser, const char *name_key, const char *symbol_key)
{
    Reading *reading = parser->reading;
    const char *name = record_take_text(&parser->record, name_key);
    const char *symbol = record_take_text(&parser->record, symbol_key);
    if (!name && symbol)
        name = reading->resolver->variable(reading->resolver, symbol);
    return catalog_add_text(reading->catalog, name);
}

static void read_comm(Parser *parser)
{
    Reading *reading = parser->reading;
    NativeComm comm = {.event = take_event(parser)};
    if (!event_is_communication(comm.event->type))
        record_fail(&parser->record, "a comm record needs an event such as send, receive or broadcast");
    const char *direction = record_take_text(&parser->record, "direction");
    const char *routine = record_take_text(&parser->record, "routine");
    comm.inward = g_strcmp0(direction, "in") == 0;
    comm.outward = g_strcmp0(direction, "out") == 0;
    if (direction && !comm.inward && !comm.outward && strcmp(direction, "both") != 0)
        record_fail(&parser->record, "direction is '%.60s', not in, out or both", direction);
    comm.remote = (int32_t)record_take_up_to(&parser->record, "remote", LIMIT_PEERS - 1);
    comm.operation = catalog_add_text(reading->catalog, record_take_text(&parser->record, "name"));
    comm.site = take_place(parser, take_address(parser, "site"));
    if (routine)
        comm.site.routine = catalog_add_routine(reading->catalog, &(Routine){.symbol = routine});
    comm.sent = take_variable(parser, "send_var", "send_symbol");
    comm.received = take_variable(parser, "recv_var", "recv_symbol");
    comm.calls = record_take_figure(&parser->record, "calls");
    comm.count = record_take_figure(&parser->record, "count");
    comm.bytes = record_take_figure(&parser->record, "bytes");
    comm.active = record_take_figure(&parser->record, "active");
    comm.idle = record_take_figure(&parser->record, "idle");
    /* Such as a send to MPI_PROC_NULL: with no peer and no message, only its time is left. */
    if (comm.event->type <= EVENT_RECEIVE && comm.remote == NO_RANK && comm.count == 0)
        comm.event = event_named("wait");
    g_array_append_val(parser->thread.comms, comm);
}

static void set_date(Run *run, const char *fact, Figure seconds)
{
    if (seconds <= 0 || seconds >= INT64_MAX / SECOND)
        return;
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = g_date_time_format(date, "%F %T UTC");
    dictionary_set(run->facts, fact, text);
}

/* Takes `what`. */
static void expect_once(Parser *parser, char *what)
{
    if (!g_hash_table_add(parser->seen, what))
        record_fail(&parser->record, "%.60s comes twice", what);
}

static void read_statistic(Parser *parser, char *text)
{
    const char *key = native_cut_word(&text);
    const char *label = key;
    const Figure value = record_parse_figure(&parser->record, "the statistic", text);
    expect_once(parser, g_strconcat("stat ", key, NULL));
    for (const KnownStatistic *known = known_statistics; known->label; known++) {
        if (g_strcmp0(known->raw_key, key) == 0)
            label = known->label;
    }
    if (strcmp(key, "built") == 0) {
        parser->built = value;
        set_date(parser->reading->run, FACT_BUILT, value);
    } else if (g_str_has_suffix(key, "_time")) {
        peer_add_time(parser->peer, label, 0, value);
    } else {
        peer_add_count(parser->peer, label, 0, value);
    }
    if (strcmp(label, STAT_USER) == 0 || strcmp(label, STAT_SYSTEM) == 0)
        peer_add_time(parser->peer, STAT_CPU, 0, value);
}

static void end_thread(Parser *parser)
{
    NativeThread *thread = &parser->thread;
    if (parser->record.error || (thread->paths->len == 1 && thread->comms->len == 0))
        return;
    expect_once(parser, g_strdup_printf("thread %u", thread->number));
    g_autoptr(GError) error = NULL;
    if (!native_add_thread(parser->peer, thread, &error))
        record_fail(&parser->record, "%s", error->message);
    g_array_set_size(thread->paths, 1);
    g_array_set_size(thread->reentries, 0);
    g_array_set_size(thread->comms, 0);
    g_hash_table_remove_all(parser->places);
}

static void read_fields(Parser *parser, char *text, void (*read)(Parser *))
{
    record_split(&parser->record, text);
    read(parser);
    record_finish(&parser->record);
}

static void begin_thread(Parser *parser, const char *text)
{
    end_thread(parser);
    const Figure number = record_parse_number(&parser->record, "thread", text, LIMIT_THREADS - 1);
    parser->thread.number = (uint32_t)figure_or_zero(number);
}

static void read_record(Parser *parser, const char *keyword, char *text)
{
    if (strcmp(keyword, "path") == 0) {
        read_fields(parser, text, read_path);
    } else if (strcmp(keyword, "comm") == 0) {
        read_fields(parser, text, read_comm);
    } else if (strcmp(keyword, "reentry") == 0) {
        read_fields(parser, text, read_reentry);
    } else if (strcmp(keyword, "module") == 0) {
        read_fields(parser, text, read_module);
    } else if (strcmp(keyword, "stat") == 0) {
        read_statistic(parser, text);
    } else if (strcmp(keyword, "thread") == 0) {
        begin_thread(parser, text);
    } else {
        record_fail(
            &parser->record,
            "unexpected record '%.60s'; after the header come only stat, module, thread, path, reentry, "
            "comm and end",
            keyword);
    }
}

static void describe_run(Parser *parser)
{
    const NativeHeader *header = &parser->header;
    Run *run = parser->reading->run;
    Peer *peer = parser->peer;
    run->program = g_strdup(header->program);
    parser->reading->counter->method = header->sampled ? METHOD_SAMPLING : METHOD_INTERVAL;
    parser->reading->counter->clock = header->cpu_time ? RUN_CLOCK_CPU : RUN_CLOCK_WALL;
    parser->reading->counter->sample_period = header->sampled ? figure_or_zero(header->period) : 0;
    if (!header->sampled)
        run->flags |= RUN_SORT_BY_TOTAL;
    if (header->ranks > 0 && figure_known(header->rank)) {
        g_autofree char *ranks = g_strdup_printf("%" G_GINT64_FORMAT, header->ranks);
        dictionary_set(run->facts, FACT_EXPECTED_PEERS, ranks);
    }
    if (header->job)
        dictionary_set(run->facts, "job", header->job);
    set_date(run, FACT_PROFILED, header->start / SECOND);
    if (header->partial) {
        run->flags |= RUN_PARTIAL;
        dictionary_set(run->facts, FACT_ENDED_BY, header->partial);
        peer->partial = true;
    }
    peer->host = g_strdup(header->host);
    peer->details = g_strdup(header->system);
}

/* False if the file ran out first. One that is cut in mid-line is malformed only as a result. */
static bool read_up_to_end(Parser *parser)
{
    Reading *reading = parser->reading;
    for (char *line; (line = native_next_line(&reading->lines));) {
        if (strcmp(line, "end") == 0)
            return true;
        const char *keyword = native_cut_word(&line);
        read_record(parser, keyword, line);
        if (parser->record.error)
            return reading->lines.offset < reading->input->size;
    }
    return false;
}

/* Log text may follow the end, but not another file. */
static void check_rest_of_file(Parser *parser)
{
    for (const char *line; !parser->record.error && (line = native_next_line(&parser->reading->lines));) {
        if (g_str_has_prefix(line, NATIVE_MAGIC) || g_str_has_prefix(line, "path ") ||
            g_str_has_prefix(line, "comm ")) {
            record_fail(&parser->record,
                        "there are records after `end`; keep each peer in a file of its own");
        }
    }
}

static bool read_body(Parser *parser, GError **error)
{
    if (!read_up_to_end(parser))
        return reading_fail(parser->reading, error, NATIVE_TRUNCATED);
    end_thread(parser);
    check_rest_of_file(parser);
    if (parser->record.error) {
        g_propagate_error(error, g_steal_pointer(&parser->record.error));
        return false;
    }
    return native_add_totals(parser->peer, g_hash_table_size(parser->modules) > 0, error);
}

static bool read_native(Reading *reading, GError **error)
{
    g_auto(Parser) parser = {
        .reading = reading,
        .record.reading = reading,
        .modules = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .places = g_hash_table_new(NULL, NULL),
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .thread = {.paths = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(NativePath)), 1),
                   .reentries = g_array_new(FALSE, FALSE, sizeof(NativeReentry)),
                   .comms = g_array_new(FALSE, FALSE, sizeof(NativeComm))},
    };
    g_autoptr(GError) cause = NULL;
    if (!native_read_header(&reading->lines, &parser.header, &cause))
        return reading_fail(reading, error, "%s", reading->lines.ended ? cause->message : NATIVE_TRUNCATED);
    parser.thread.header = &parser.header;
    parser.peer = reading_peer(reading, NO_RANK);
    describe_run(&parser);
    return read_body(&parser, error);
}

const Format native_format = {
    .name = "native",
    .description = "raw files of `profkit record`",
    .role = FILES_ARE_PEERS,
    .probe_opening = native_probe,
    .identify = native_identify,
    .choose_run = native_choose_run,
    .is_recording_of = native_is_recording_of,
    .unify_name_pattern = native_unify_name_pattern,
    .read = read_native,
};
