#include "formats/read/native.h"

#include "formats/read/native_names.h"
#include "formats/scan.h"
#include "lib/model/statistics.h"
#include "lib/util/limits.h"

#include <string.h>

enum { MOST_FIELDS = 24 };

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
    {"wait", EVENT_WAIT},
    {"socket_send", EVENT_SOCKET_SEND},
    {"socket_receive", EVENT_SOCKET_RECEIVE},
};

typedef struct {
    const char *key; /* NULL once taken */
    const char *value;
} Field;

typedef struct {
    Reading *reading;
    NativeHeader header;
    Peer *peer;
    GHashTable *modules; /* id to CodeModule */
    GHashTable *places;  /* a path's id to its place in the thread */
    GHashTable *seen;    /* statistics and threads, which must not repeat */
    NativeThread thread;
    Field fields[MOST_FIELDS]; /* of the current line */
    size_t field_count;
    GError *error; /* the first; after it, the rest of the line is read to no effect */
} Parser;

static void parser_clear(Parser *parser)
{
    native_header_clear(&parser->header);
    g_hash_table_unref(parser->modules);
    g_hash_table_unref(parser->places);
    g_hash_table_unref(parser->seen);
    g_array_unref(parser->thread.paths);
    g_array_unref(parser->thread.reentries);
    g_array_unref(parser->thread.comms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

#define COMPLAIN(parser, ...) \
    ((void)((parser)->error || reading_fail((parser)->reading, &(parser)->error, __VA_ARGS__)))

static void split_fields(Parser *parser, char *text)
{
    parser->field_count = 0;
    while (*text && !parser->error) {
        char *word = native_cut_word(&text), *equals = strchr(word, '=');
        if (!equals || parser->field_count == MOST_FIELDS) {
            COMPLAIN(parser, "expected KEY=VALUE, found '%.60s'; write a blank in a value as %%20", word);
            return;
        }
        *equals = '\0';
        if (!native_unescape(equals + 1))
            COMPLAIN(parser, "%.60s has a bad %% escape; write a percent sign as %%25", word);
        parser->fields[parser->field_count++] = (Field){word, equals + 1};
    }
}

static const char *take_text(Parser *parser, const char *key)
{
    for (Field *field = parser->fields; field < parser->fields + parser->field_count; field++) {
        if (field->key && field->key[0] == key[0] && strcmp(field->key, key) == 0) {
            field->key = NULL;
            return *field->value ? field->value : NULL;
        }
    }
    return NULL;
}

static Figure number_up_to(Parser *parser, const char *key, const char *text, Figure limit)
{
    Figure number = FIGURE_UNKNOWN;
    const char *rest = text;
    if (!text || (scan_count(&rest, &number) && !*rest && number <= limit))
        return number;
    COMPLAIN(parser, "%s is '%.60s', not a whole number from 0 to %" G_GINT64_FORMAT, key, text, limit);
    return FIGURE_UNKNOWN;
}

static Figure take_up_to(Parser *parser, const char *key, Figure limit)
{
    return number_up_to(parser, key, take_text(parser, key), limit);
}

static Figure take_figure(Parser *parser, const char *key)
{
    return take_up_to(parser, key, INT64_MAX);
}

static gpointer take_new_id(Parser *parser, GHashTable *known)
{
    const Figure id = take_up_to(parser, "id", UINT32_MAX);
    if (id <= 0 || g_hash_table_contains(known, GUINT_TO_POINTER(id)))
        COMPLAIN(parser, "the record needs an id from 1 that no earlier one has");
    return GUINT_TO_POINTER(id);
}

static uint32_t take_path(Parser *parser, const char *key)
{
    const Figure id = figure_or_zero(take_up_to(parser, key, UINT32_MAX));
    const uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(parser->places, GUINT_TO_POINTER(id)));
    if (id && !place)
        COMPLAIN(parser, "%s=%" G_GINT64_FORMAT " names no earlier path of this thread", key, id);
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
    const char *name = take_text(parser, "event");
    const NativeEvent *event = event_named(name ? name : "routine");
    if (!event)
        COMPLAIN(parser, "unknown event '%.60s'; the manual's raw-format.md lists them", name);
    return event ? event : events;
}

typedef struct {
    const CodeModule *module; /* NULL if the field is absent */
    guint64 offset;
} Address;

static Address take_address(Parser *parser, const char *key)
{
    const char *text = take_text(parser, key), *rest = text;
    Address address = {0};
    Figure id = 0;
    if (!text)
        return address;
    if (!scan_count(&rest, &id) || id > UINT32_MAX || !g_str_has_prefix(rest, ":0x") ||
        !g_ascii_string_to_unsigned(rest + 3, 16, 0, INT64_MAX, &address.offset, NULL)) {
        COMPLAIN(parser, "%s is '%.60s', not MODULE:0xADDRESS", key, text);
    } else if (!(address.module = g_hash_table_lookup(parser->modules, GUINT_TO_POINTER(id)))) {
        COMPLAIN(parser, "%s=%.60s names no earlier module", key, text);
    }
    return address;
}

static CodePlace locate(Parser *parser, Address address)
{
    Reading *reading = parser->reading;
    if (!address.module || parser->error)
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
    const char *file = take_text(parser, "file");
    const Figure line = figure_or_zero(take_up_to(parser, "line", INT32_MAX));
    if (address.module)
        return locate(parser, address);
    return (CodePlace){.file = catalog_add_text(parser->reading->catalog, file), .line = (uint32_t)line};
}

static void read_module(Parser *parser)
{
    Reading *reading = parser->reading;
    gpointer id = take_new_id(parser, parser->modules);
    const CodeModule module = {catalog_keep(reading->catalog, take_text(parser, "file")),
                               catalog_keep(reading->catalog, take_text(parser, "build_id"))};
    take_figure(parser, "modified");
    if (!module.path) {
        COMPLAIN(parser, "a module needs file=PATH");
        return;
    }
    if (g_hash_table_size(parser->modules) == 0) {
        dictionary_set(reading->run->facts, FACT_EXECUTABLE, module.path);
        reading->run->build_id = g_strdup(module.build_id);
    }
    g_hash_table_insert(parser->modules, id, g_memdup2(&module, sizeof module));
}

static Id named_routine(Parser *parser, const NativeEvent *event, const char *name, CodePlace place)
{
    Reading *reading = parser->reading;
    if (strcmp(event->name, "overflow") == 0) {
        run_note(
            reading->run, "overflow",
            "the recorder ran out of call paths, and put the rest under (overflow); raise PROFKIT_STACKSIZE");
        return catalog_add_routine(reading->catalog,
                                   &(Routine){.symbol = "(overflow)", .flags = ROUTINE_PLACEHOLDER});
    }
    if (strcmp(event->name, "unplaced") == 0) {
        return catalog_add_routine(reading->catalog,
                                   &(Routine){.symbol = "(system time)", .flags = ROUTINE_PLACEHOLDER});
    }
    if (!name) {
        COMPLAIN(parser, "a path needs name=NAME or at=MODULE:0xADDRESS");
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

static void take_figures(Parser *parser, NativePath *path)
{
    path->self = take_figure(parser, "self");
    path->recursive = figure_or_zero(take_figure(parser, "recursive"));
    if (parser->header.sampled) {
        path->samples = take_figure(parser, "samples");
        if (path->samples > 0 && !figure_known(path->self) &&
            (parser->header.period <= 0 ||
             __builtin_mul_overflow(path->samples, parser->header.period, &path->self)))
            COMPLAIN(parser, "samples need self=NANOSECONDS, or a fitting period in the header");
        return;
    }
    path->calls = take_figure(parser, "calls");
    path->total = take_figure(parser, "total");
    path->overhead = take_figure(parser, "overhead");
    path->external = figure_or_zero(take_figure(parser, "external"));
    path->iterations = take_figure(parser, "iterations");
    path->chunks = take_figure(parser, "chunks");
    if (path->recursive > figure_or_zero(path->calls))
        COMPLAIN(parser, "recursive is a part of calls, and cannot pass it");
    if (path->external > figure_or_zero(path->self) ||
        path->overhead > figure_or_zero(path->self) - path->external)
        COMPLAIN(parser, "overhead and external are parts of self, and cannot pass it");
    if (figure_known(path->overhead) && !figure_known(path->total))
        COMPLAIN(parser, "a path with overhead needs a total");
}

static void read_path(Parser *parser)
{
    NativeThread *thread = &parser->thread;
    gpointer id = take_new_id(parser, parser->places);
    NativePath path = {.parent = take_path(parser, "parent")};
    const NativeEvent *event = take_event(parser);
    const char *name = take_text(parser, "name");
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
    take_figures(parser, &path);
    path.depth = native_path(thread, path.parent)->depth + 1;
    const uint32_t deepest = parser->header.sampled ? LIMIT_SAMPLED_DEPTH : LIMIT_PATH_DEPTH;
    if (path.depth > deepest)
        COMPLAIN(parser, "the path is more than %u frames deep", deepest);
    g_hash_table_insert(parser->places, id, GUINT_TO_POINTER(thread->paths->len));
    g_array_append_val(thread->paths, path);
}

static void read_reentry(Parser *parser)
{
    NativeReentry reentry = {.from = take_path(parser, "from")};
    reentry.to = take_path(parser, "to");
    reentry.calls = take_figure(parser, "calls");
    if (!reentry.from || !reentry.to || parser->header.sampled)
        COMPLAIN(parser, "a reentry needs from=PATH and to=PATH, in an interval file");
    g_array_append_val(parser->thread.reentries, reentry);
}

static Id take_variable(Parser *parser, const char *name_key, const char *symbol_key)
{
    Reading *reading = parser->reading;
    const char *name = take_text(parser, name_key), *symbol = take_text(parser, symbol_key);
    if (!name && symbol)
        name = reading->resolver->variable(reading->resolver, symbol);
    return catalog_add_text(reading->catalog, name);
}

static void read_comm(Parser *parser)
{
    Reading *reading = parser->reading;
    NativeComm comm = {.event = take_event(parser)};
    if (!event_is_communication(comm.event->type))
        COMPLAIN(parser, "a comm record needs an event such as send, receive or broadcast");
    const char *direction = take_text(parser, "direction"), *routine = take_text(parser, "routine");
    comm.inward = g_strcmp0(direction, "in") == 0;
    comm.outward = g_strcmp0(direction, "out") == 0;
    if (direction && !comm.inward && !comm.outward && strcmp(direction, "both") != 0)
        COMPLAIN(parser, "direction is '%.60s', not in, out or both", direction);
    comm.remote = (int32_t)take_up_to(parser, "remote", LIMIT_PEERS - 1);
    comm.operation = catalog_add_text(reading->catalog, take_text(parser, "name"));
    comm.site = take_place(parser, take_address(parser, "site"));
    if (routine)
        comm.site.routine = catalog_add_routine(reading->catalog, &(Routine){.symbol = routine});
    comm.sent = take_variable(parser, "send_var", "send_symbol");
    comm.received = take_variable(parser, "recv_var", "recv_symbol");
    comm.calls = take_figure(parser, "calls");
    comm.count = take_figure(parser, "count");
    comm.bytes = take_figure(parser, "bytes");
    comm.active = take_figure(parser, "active");
    comm.idle = take_figure(parser, "idle");
    /* Such as a send to MPI_PROC_NULL: with no peer and no message, only its time is left. */
    if (comm.event->type <= EVENT_RECEIVE && comm.remote == NO_RANK && comm.count == 0)
        comm.event = event_named("wait");
    g_array_append_val(parser->thread.comms, comm);
}

static void set_date(Run *run, const char *fact, Figure seconds)
{
    g_autoptr(GDateTime) date =
        seconds > 0 && seconds < INT64_MAX / SECOND ? g_date_time_new_from_unix_utc(seconds) : NULL;
    g_autofree char *text = date ? g_date_time_format(date, "%F %T UTC") : NULL;
    if (text)
        dictionary_set(run->facts, fact, text);
}

static void expect_once(Parser *parser, char *what)
{
    if (!g_hash_table_add(parser->seen, what))
        COMPLAIN(parser, "%.60s comes twice", what);
}

static void read_statistic(Parser *parser, char *text)
{
    const char *key = native_cut_word(&text), *label = key;
    const Figure value = number_up_to(parser, "the statistic", text, INT64_MAX);
    expect_once(parser, g_strconcat("stat ", key, NULL));
    for (const KnownStatistic *known = known_statistics; known->label; known++) {
        if (g_strcmp0(known->raw_key, key) == 0)
            label = known->label;
    }
    if (strcmp(key, "built") == 0) {
        set_date(parser->reading->run, FACT_BUILT, value);
    } else {
        (g_str_has_suffix(key, "_time") ? peer_add_time : peer_add_count)(parser->peer, label, 0, value);
    }
    if (strcmp(label, STAT_USER) == 0 || strcmp(label, STAT_SYSTEM) == 0)
        peer_add_time(parser->peer, STAT_CPU, 0, value);
}

static void end_thread(Parser *parser)
{
    NativeThread *thread = &parser->thread;
    if (parser->error || (thread->paths->len == 1 && thread->comms->len == 0))
        return;
    expect_once(parser, g_strdup_printf("thread %u", thread->number));
    g_autoptr(GError) error = NULL;
    if (!native_add_thread(parser->peer, thread, parser->header.sampled, &error))
        COMPLAIN(parser, "%s", error->message);
    g_array_set_size(thread->paths, 1);
    g_array_set_size(thread->reentries, 0);
    g_array_set_size(thread->comms, 0);
    g_hash_table_remove_all(parser->places);
}

static void read_fields(Parser *parser, char *text, void (*read)(Parser *))
{
    split_fields(parser, text);
    read(parser);
    for (size_t i = 0; i < parser->field_count; i++) {
        if (parser->fields[i].key) {
            COMPLAIN(parser, "the field '%.60s' is repeated, or not one of this record",
                     parser->fields[i].key);
        }
    }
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
        end_thread(parser);
        parser->thread.number =
            (uint32_t)figure_or_zero(number_up_to(parser, keyword, text, LIMIT_THREADS - 1));
    } else {
        COMPLAIN(parser,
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
    run->method = header->sampled ? METHOD_SAMPLING : METHOD_INTERVAL;
    run->clock = header->cpu_time ? RUN_CLOCK_CPU : RUN_CLOCK_WALL;
    run->sample_period = header->sampled ? figure_or_zero(header->period) : 0;
    run->flags |= (header->sampled ? 0U : RUN_SORT_BY_TOTAL) | (header->partial ? RUN_PARTIAL : 0U);
    g_autofree char *ranks = g_strdup_printf("%" G_GINT64_FORMAT, header->ranks);
    if (header->ranks > 0)
        dictionary_set(run->facts, FACT_EXPECTED_PEERS, ranks);
    if (header->job)
        dictionary_set(run->facts, "job", header->job);
    set_date(run, FACT_PROFILED, header->start / SECOND);
    if (header->partial)
        dictionary_set(run->facts, FACT_ENDED_BY, header->partial);
    peer->partial = header->partial != NULL;
    peer->host = g_strdup(header->host);
    peer->details = g_strdup(header->system);
}

static bool is_end(const char *line)
{
    return strcmp(skip_blanks(line), "end") == 0;
}

/* A file cut in mid-line is cut short first, and malformed only as a result. */
static bool fail_at_end_of_file(Parser *parser, GError **error)
{
    g_clear_error(&parser->error);
    return reading_fail(parser->reading, error, NATIVE_TRUNCATED);
}

static bool read_body(Parser *parser, GError **error)
{
    Reading *reading = parser->reading;
    char *line = NULL;
    while (!parser->error && (line = native_next_line(&reading->lines)) && !is_end(line)) {
        const char *keyword = native_cut_word(&line);
        read_record(parser, keyword, line);
    }
    if (parser->error ? reading->lines.offset >= reading->input->size : !line)
        return fail_at_end_of_file(parser, error);
    end_thread(parser);
    while (!parser->error && (line = native_next_line(&reading->lines))) {
        if (g_str_has_prefix(line, NATIVE_MAGIC) || g_str_has_prefix(line, "path ") ||
            g_str_has_prefix(line, "comm "))
            COMPLAIN(parser, "there are records after `end`; keep each peer in a file of its own");
    }
    if (parser->error)
        g_propagate_error(error, parser->error);
    return !parser->error && native_add_totals(parser->peer, g_hash_table_size(parser->modules) > 0, error);
}

static bool read_native(Reading *reading, GError **error)
{
    g_auto(Parser) parser = {
        .reading = reading,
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
    .is_recording_of = native_is_recording_of,
    .unify_name_pattern = native_unify_name_pattern,
    .read = read_native,
};
