/* The text of `perf script`: a header line for each sample, then its frames, leaf first, or its one frame on
 * the same line. Frames go by symbol, since addresses may be run-time ones. As in `perf report`, time in
 * inlined code belongs to the routine that holds it. */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/model/no_symbol.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

enum { PROBED_LINES = 2000 };

typedef struct {
    char *command;
    Figure pid; /* unknown unless pid/tid is printed */
    Figure tid;
    Figure period; /* unknown if it is not printed */
    const char *event;
    char *rest;
} Header;

typedef struct {
    uint64_t address;
    Id routine;
    bool inlined;
} Frame;

typedef struct {
    Figure pid;
    Peer *peer;
    GHashTable *threads; /* tid to its number + 1 */
    char command[32];    /* the latest: a process has its parent's until it calls exec */
} Process;

typedef struct {
    Reading *reading;
    GHashTable *processes; /* pid to Process */
    char *event;           /* the one that is read */
    bool has_pids;
    Peer *peer; /* the sample's; NULL while one of another event is passed over */
    uint32_t thread;
    Figure weight;
    GArray *frames;
    bool chain; /* its frames have lines of their own */
    Id leaf_file;
    uint32_t leaf_line;
} Parser;

static void process_destroy(gpointer process)
{
    g_hash_table_unref(((Process *)process)->threads);
    g_free(process);
}

/* The blank before `seconds.fraction:`, or NULL. *end is past the colon. */
static char *find_timestamp(char *line, char **end)
{
    for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
        char *start = colon;
        while (start > line && (g_ascii_isdigit(start[-1]) || start[-1] == '.'))
            start--;
        if (start > line && is_blank(start[-1]) && is_blank(colon[1]) &&
            memchr(start, '.', (size_t)(colon - start))) {
            *end = colon + 1;
            return start - 1;
        }
    }
    return NULL;
}

static bool scan_id(const char **at, Figure *id)
{
    *id = 0;
    return scan_word(at, "-1") || (scan_count(at, id) && *id <= INT32_MAX);
}

/* Commands hold blanks and digits, and events colons, so this works outwards from the timestamp. Once that is
 * found it cuts up the line, whatever follows. */
static bool parse_header(char *line, Header *header)
{
    char *after = NULL, *stamp = line[0] == '\t' ? NULL : find_timestamp(line, &after);
    if (!stamp)
        return false;
    size_t length = (size_t)(stamp - line);
    const char *ids = peel_field(line, &length);
    if (ids && *ids == '[')
        ids = peel_field(line, &length);
    *header = (Header){g_strchug(line), FIGURE_UNKNOWN, 0, FIGURE_UNKNOWN, NULL, NULL};
    if (!ids || !scan_id(&ids, &header->tid))
        return false;
    if (scan_word(&ids, "/")) {
        header->pid = header->tid;
        if (!scan_id(&ids, &header->tid))
            return false;
    }
    const char *at = after;
    Figure period = 0;
    if (scan_count(&at, &period) && is_blank(*at)) {
        header->period = period;
        after += at - after;
    }
    char *event = after + strspn(after, " \t"), *end = event + strcspn(event, " \t");
    if (*ids || end - event < 2 || end[-1] != ':')
        return false;
    end[-1] = '\0';
    header->event = event;
    header->rest = end;
    return true;
}

/* What follows the address; NULL if the text is no frame. */
static char *parse_address(char *text, uint64_t *address)
{
    *address = 0;
    char *start = text + (skip_blanks(text) - text), *at = start;
    for (; g_ascii_isxdigit(*at); at++)
        *address = *address << 4 | (uint64_t)g_ascii_xdigit_value(*at);
    return at > start && is_blank(*at) && at[1] ? at + 1 : NULL;
}

static Confidence probe_perf_script(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    bool after_header = false;
    uint64_t address = 0;
    for (char *line; lines.number < PROBED_LINES && (line = lines_next_filled(&lines));) {
        Header header;
        if (after_header && g_ascii_isspace(line[0]) && parse_address(line, &address))
            return CONFIDENCE_LIKELY;
        after_header = parse_header(line, &header);
        if (after_header && parse_address(header.rest, &address) && g_str_has_suffix(header.rest, ")"))
            return CONFIDENCE_LIKELY;
    }
    return CONFIDENCE_NONE;
}

/* Cuts ` (object)` off a frame. Symbols and paths may both hold parentheses. */
static const char *cut_object(char *text)
{
    char *const last = text + strlen(text) - 1;
    unsigned open = 0;
    for (char *at = last; *last == ')' && at > text; at--) {
        open += *at == ')';
        if (*at == '(' && --open == 0) {
            if (!is_blank(at[-1]))
                break;
            at[-1] = *last = '\0';
            return at + 1;
        }
    }
    return "";
}

static Id add_placeholder(Catalog *catalog, const char *file)
{
    return catalog_add_no_symbol(catalog, strcmp(file, "[unknown]") == 0 ? NULL : file);
}

static Id add_routine(Reading *reading, char *symbol, const char *object)
{
    char *offset = strrchr(symbol, '+'), *version = strstr(symbol, "@@");
    if (offset && g_str_has_prefix(offset, "+0x"))
        *offset = '\0';
    if (version)
        *version = '\0';
    const char *slash = strrchr(object, '/'), *file = slash ? slash + 1 : object;
    const Id id = *symbol && strcmp(symbol, "[unknown]") != 0
                      ? reading->resolver->routine(reading->resolver, symbol)
                      : add_placeholder(reading->catalog, file);
    Routine *routine = catalog_routine(reading->catalog, id);
    if (strstr(file, ".so") || g_str_has_prefix(file, "[kernel"))
        routine->flags |= ROUTINE_LIBRARY;
    routine_note_module(routine, file);
    return id;
}

static bool read_frame(Parser *parser, char *text)
{
    Frame frame;
    char *symbol = parse_address(text, &frame.address);
    if (!symbol || !parser->peer)
        return symbol;
    const char *object = cut_object(symbol);
    frame.inlined = strcmp(object, "inlined") == 0;
    frame.routine = add_routine(parser->reading, symbol, frame.inlined ? "" : object);
    g_array_append_val(parser->frames, frame);
    return true;
}

/* With -F +srcline each frame is followed by `  file:line`, which then has the mark of an inlined frame. */
static void read_source_line(Parser *parser, char *text)
{
    if (!parser->frames->len)
        return;
    if (strcmp(cut_object(text), "inlined") == 0)
        g_array_index(parser->frames, Frame, parser->frames->len - 1).inlined = true;
    char *colon = strrchr(text, ':');
    const char *at = colon ? colon + 1 : "";
    Figure line = 0;
    if (!colon || parser->frames->len > 1 || !scan_count(&at, &line) || line == 0 || line > UINT32_MAX)
        return;
    *colon = '\0';
    parser->leaf_file = catalog_add_text(parser->reading->catalog, skip_blanks(text));
    parser->leaf_line = (uint32_t)line;
}

/* An inlined frame comes before its host, at the same address; perf also marks some that have no host. */
static bool has_host(const GArray *frames, guint index)
{
    const Frame *frame = &g_array_index(frames, Frame, index);
    return frame->inlined && index + 1 < frames->len && frame[1].address == frame->address;
}

static void add_self(const Parser *parser, Kind kind, ItemKey key)
{
    peer_add(parser->peer, kind, key, parser->thread)[SLOT_SELF] = parser->weight;
}

static void end_sample(Parser *parser)
{
    Peer *peer = parser->peer;
    if (!peer)
        return;
    if (!parser->frames->len) {
        const Frame unknown = {.routine = add_placeholder(peer->catalog, "")};
        g_array_append_val(parser->frames, unknown);
    }
    const Frame *frames = &g_array_index(parser->frames, Frame, 0);
    ItemKey key = {0};
    for (guint i = parser->frames->len; i-- > 0;) {
        if (!has_host(parser->frames, i)) {
            key = (ItemKey){.parent = key.routine ? catalog_add_item(peer->catalog, KIND_PATH, key) : NO_ID,
                            .routine = frames[i].routine};
        }
    }
    if (parser->chain)
        peer->derive = DERIVE_ALL_FROM_PATHS;
    add_self(parser, parser->chain ? KIND_PATH : KIND_ROUTINE, key);
    if (has_host(parser->frames, 0) && frames[0].routine != key.routine)
        add_self(parser, KIND_INLINE, (ItemKey){.parent = key.routine, .routine = frames[0].routine});
    if (parser->leaf_file) {
        add_self(
            parser, KIND_LINE,
            (ItemKey){.routine = frames[0].routine, .file = parser->leaf_file, .line = parser->leaf_line});
    }
    parser->peer = NULL;
}

static void choose_event(Parser *parser, const Header *header)
{
    Run *run = parser->reading->run;
    parser->event = g_strdup(header->event);
    parser->has_pids = figure_known(header->pid);
    run->method = METHOD_SAMPLING;
    const bool clock =
        g_str_has_prefix(header->event, "cpu-clock") || g_str_has_prefix(header->event, "task-clock");
    if (clock && figure_known(header->period)) {
        run->clock = RUN_CLOCK_CPU;
        run->sample_period = header->period;
        return;
    }
    g_autofree char *unit = g_strndup(header->event, strcspn(header->event, ":"));
    run->clock = RUN_CLOCK_UNKNOWN;
    run->flags |= RUN_NOT_TIME;
    dictionary_set(run->facts, FACT_UNIT, figure_known(header->period) ? unit : "samples");
}

/* Processes are peers only if this is the import's one file; else the file is the peer, as one rank's would
 * be. */
static Process *find_process(Parser *parser, const Header *header)
{
    Reading *reading = parser->reading;
    const Figure pid = reading->alone ? figure_or_zero(header->pid) : 0;
    Process *process = g_hash_table_lookup(parser->processes, GINT_TO_POINTER(pid));
    if (process)
        return process;
    const int32_t rank = reading->alone ? (int32_t)g_hash_table_size(parser->processes) : NO_RANK;
    process = g_new(Process, 1);
    *process = (Process){pid, reading_peer(reading, rank), g_hash_table_new(NULL, NULL)};

    g_hash_table_insert(parser->processes, GINT_TO_POINTER(pid), process);
    return process;
}

static bool begin_sample(Parser *parser, const Header *header, GError **error)
{
    if (!parser->event)
        choose_event(parser, header);
    g_array_set_size(parser->frames, 0);
    parser->leaf_file = NO_ID;
    if (strcmp(header->event, parser->event) != 0) {
        if (!dictionary_get(parser->reading->run->notes, "other events")) {
            run_note(
                parser->reading->run, "other events",
                "only the samples of %s were read, not those of %s; `perf script --per-event-dump` writes a "
                "file for each event",
                parser->event, header->event);
        }
        return true;
    }
    Process *process = find_process(parser, header);
    if (header->tid == header->pid || !process->command[0])
        g_strlcpy(process->command, header->command, sizeof process->command);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(process->threads, GINT_TO_POINTER(header->tid)));
    if (!number) {
        number = g_hash_table_size(process->threads) + 1;
        g_hash_table_insert(process->threads, GINT_TO_POINTER(header->tid), GUINT_TO_POINTER(number));
    }
    if (number > LIMIT_THREADS || g_hash_table_size(parser->processes) >= LIMIT_PEERS)
        return reading_fail(parser->reading, error, "a process may have %d threads at most", LIMIT_THREADS);
    if (number == 2 && !parser->has_pids && parser->reading->alone) {
        run_note(parser->reading->run, "no pids",
                 "the samples name threads but not processes, so all are one peer; "
                 "with `perf script -F +pid` each process is a peer");
    }
    parser->peer = process->peer;
    parser->thread = number - 1;
    parser->weight = figure_known(header->period) ? header->period : 1;
    parser->chain = !read_frame(parser, header->rest);
    return true;
}

static gint compare_pids(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Process *)a)->pid, ((const Process *)b)->pid);
}

static bool is_launcher(const Process *process)
{
    static const char *const launchers[] = {
        "mpirun", "mpiexec", "mpiexec.hydra", "hydra_pmi_proxy", "orterun",
        "orted",  "prterun", "prte",          "prted",           "srun",
        NULL};
    return g_strv_contains(launchers, process->command);
}

/* MPI's launcher would count as a peer that does nothing, and shift the ranks. */
static void number_by_pid(Reading *reading, GHashTable *processes)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(processes), compare_pids);
    bool any_rank = false;
    for (const GList *at = sorted; at; at = at->next)
        any_rank |= !is_launcher(at->data);
    int32_t rank = 0;
    g_hash_table_remove_all(reading->by_rank);
    for (const GList *at = sorted; at && sorted->next; at = at->next) {
        const Process *process = at->data;
        g_free(process->peer->label);
        process->peer->label = g_strdup_printf("%s, pid %" PRId64, process->command, process->pid);
        if (any_rank && is_launcher(process)) {
            run_note(reading->run, "launcher", "the samples of MPI's launcher (%s) are left out",
                     process->command);
            g_ptr_array_remove(reading->peers, process->peer);
        } else {
            process->peer->rank = rank++;
        }
    }
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    Header header;
    if (g_str_has_prefix(line, "# "))
        return true;
    if (parse_header(line, &header)) {
        end_sample(parser);
        return begin_sample(parser, &header, error);
    }
    if (!parser->event || !g_ascii_isspace(line[0]))
        return true; /* perf's own warnings */
    if (g_str_has_prefix(line, "  ") && !g_ascii_isspace(line[2])) {
        read_source_line(parser, line);
    } else if (parser->chain && !read_frame(parser, line)) {
        return reading_fail(
            parser->reading, error,
            "expected a frame: an address, then a symbol; write the file with `perf script -F "
            "comm,pid,tid,time,period,event,ip,sym,symoff,dso`");
    }
    return parser->frames->len <= LIMIT_PATH_DEPTH ||
           reading_fail(parser->reading, error, "a stack may have %d frames at most", LIMIT_PATH_DEPTH);
}

static bool read_perf_script(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_destroy);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    Parser parser = {.reading = reading, .processes = processes, .frames = frames};
    bool read = true;
    for (char *line; read && (line = lines_next_filled(&reading->lines));)
        read = read_line(&parser, line, error);
    g_autofree char *event = parser.event;
    if (!read)
        return false;
    end_sample(&parser);
    number_by_pid(reading, processes);
    return event || reading_fail(reading, error,
                                 "found no sample; write the file with `perf script -F "
                                 "comm,pid,tid,time,period,event,ip,sym,symoff,dso`");
}

const Format perf_script_format = {
    .name = "perf-script",
    .description = "the text of perf script",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_whole = probe_perf_script,
    .read = read_perf_script,
};
