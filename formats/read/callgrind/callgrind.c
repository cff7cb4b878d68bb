/* The files of Valgrind's Callgrind and Cachegrind, and of other tools that write their format. A process may
 * write a file for each part of its run and each thread, NAME[.PART][-THREAD]; together they make a peer. */
#include "formats/format.h"
#include "formats/read/callgrind/parser.h"
#include "formats/scan.h"
#include "lib/util/file_name.h"

#include <inttypes.h>
#include <string.h>

/* ---- The first header ---- */

typedef struct {
    bool has_magic; /* the optional first line, or Callgrind's own name */
    bool has_events;
    bool has_body; /* a line that gives a name follows it */
    char *command;
    Figure pid; /* these three are 0 if not given */
    Figure part;
    Figure thread;
    bool is_last_part;
} Opening;

static void opening_clear(Opening *opening)
{
    g_clear_pointer(&opening->command, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opening, opening_clear)

static void note_header_line(Opening *opening, const char *line, const char *value)
{
    if (g_str_has_prefix(line, "events:")) {
        opening->has_events = true;
    } else if (g_str_has_prefix(line, "creator:") && g_str_has_prefix(value, "callgrind-")) {
        opening->has_magic = true;
    } else if (g_str_has_prefix(line, "cmd:") && !opening->command) {
        opening->command = g_strdup(value);
    } else if (g_str_has_prefix(line, "pid:")) {
        scan_count(&value, &opening->pid);
    } else if (g_str_has_prefix(line, "part:") && !opening->has_events) {
        scan_count(&value, &opening->part);
    } else if (g_str_has_prefix(line, "thread:") && !opening->has_events) {
        scan_count(&value, &opening->thread);
    } else if (g_str_has_prefix(line, "desc:") && strstr(value, "Program termination")) {
        opening->is_last_part = true;
    }
}

static Opening read_opening(const Input *input)
{
    Opening opening = {0};
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = lines_next_filled(&lines));) {
        line = skip_blanks(line);
        if (g_str_equal(line, "# callgrind format"))
            opening.has_magic = true;
        if (line[0] == '#')
            continue;
        const char *value = callgrind_header_value(line);
        if (!value) {
            opening.has_body = name_line_of(line) != NULL;
            break;
        }
        note_header_line(&opening, line, value);
    }
    return opening;
}

static Confidence probe_callgrind(const Input *input)
{
    g_auto(Opening) opening = read_opening(input);
    return confidence_if(opening.has_magic || (opening.has_events && opening.has_body), CONFIDENCE_CERTAIN);
}

/* ---- Processes and ranks ---- */

static void remove_suffix(GString *text, const char *suffix)
{
    if (g_str_has_suffix(text->str, suffix))
        g_string_truncate(text, text->len - strlen(suffix));
}

/* The last number in the file's name that is not the pid; NO_RANK if there is none. */
static int32_t rank_beside_pid(const char *path, Figure pid)
{
    int32_t rank = NO_RANK;
    for (const char *at = strpbrk(source_name(path), DIGITS); at; at = strpbrk(at, DIGITS)) {
        const char *digits = at;
        at += strspn(at, DIGITS);
        Figure number = 0;
        if (scan_count(&digits, &number) && number < LIMIT_PEERS && (number != pid || pid == 0))
            rank = (int32_t)number;
    }
    return rank;
}

static void identify_by_opening(const char *path, const Opening *opening, Identity *identity)
{
    GString *process = g_string_new(path);
    remove_suffix(process, ".gz");
    if (opening->thread) {
        g_autofree char *thread = g_strdup_printf("-%02" PRId64, opening->thread);
        remove_suffix(process, thread);
    }
    /* With all its parts in one file, rank 1's NAME.1 looks like a first part. */
    const int32_t rank_or_part = rank_beside_pid(process->str, opening->pid);
    if (opening->part && !opening->is_last_part) {
        g_autofree char *part = g_strdup_printf(".%" PRId64, opening->part);
        remove_suffix(process, part);
    }
    identity->rank = rank_beside_pid(process->str, opening->pid);
    if (identity->rank == NO_RANK && opening->part == 1)
        identity->rank = rank_or_part;
    identity->pid = opening->pid;
    identity->of_one_thread = opening->thread > 0;
    identity->process = g_string_free(process, FALSE);
    if (opening->command && *opening->command)
        identity->program = g_strndup(opening->command, strcspn(opening->command, BLANKS));
}

static void identify_callgrind(const Input *input, Identity *identity)
{
    g_auto(Opening) opening = read_opening(input);
    if (!opening.has_events && !input->whole) {
        /* A long command line has filled the opening. */
        g_autoptr(Input) whole = input_open(input->path, NULL);
        opening_clear(&opening);
        opening = read_opening(whole ? whole : input);
    }
    identify_by_opening(input->path, &opening, identity);
}

/* ---- Reading ---- */

/* Costs cannot be taken back out of those of the process's other files, so the file is tried alone first. */
static bool try_file(Reading *reading, const CallgrindCosts *earlier, GError **error)
{
    g_autoptr(CallgrindCosts) trial = callgrind_costs_create();
    for (guint event = 0; event < earlier->events->len; event++) {
        const char *name = callgrind_costs_intern(trial, earlier->events->pdata[event]);
        g_ptr_array_add(trial->events, (gpointer)name);
    }
    if (!callgrind_parse(trial, reading, error))
        return false;
    reading->lines.offset = 0;
    reading->lines.number = 0;
    return true;
}

static bool read_callgrind(Reading *reading, GError **error)
{
    CallgrindCosts *earlier = reading->unit_state;
    if (earlier) {
        if (reading->may_be_skipped && !try_file(reading, earlier, error))
            return false;
        return callgrind_parse(earlier, reading, error);
    }
    g_autoptr(CallgrindCosts) costs = callgrind_costs_create();
    if (!callgrind_parse(costs, reading, error))
        return false;
    reading_peer(reading, NO_RANK); /* it is labelled by the first file */
    reading->unit_state = g_steal_pointer(&costs);
    reading->destroy_unit_state = (GDestroyNotify)callgrind_costs_destroy;
    return true;
}

static void describe_process(const CallgrindCosts *costs, Run *run, Peer *peer)
{
    if (costs->command && *costs->command) {
        g_autofree char *program = g_strndup(costs->command, strcspn(costs->command, BLANKS));
        run->program = g_strdup(source_name(program));
        peer->details = g_strdup(costs->command);
    }
    run->flags |= RUN_HOSTED_LINES;
    if (costs->calls->len > 0)
        run->flags |= costs->calls_estimated ? RUN_ESTIMATED_TOTALS : RUN_MEASURED_ARCS;
    if (costs->writer == WRITER_CALLGRIND && costs->functions->len == 0) {
        run_note(run, "no costs",
                 "%s: Callgrind counted nothing; perhaps --toggle-collect matched no routine, or nothing "
                 "switched it on after --instr-atstart=no or --collect-atstart=no",
                 peer->label);
    }
    const guint parts = g_hash_table_size(costs->parts);
    if (parts < costs->last_part) {
        run_note(
            run, "missing parts",
            "%s: only %u of the process's first %u parts were given, and each holds just the cost since the "
            "one before",
            peer->label, parts, costs->last_part);
    }
}

static bool fail_too_large(const Reading *reading, GError **error)
{
    fail_overflow(error);
    g_prefix_error(error, "%s: ", reading->input->path);
    return false;
}

static bool finish_callgrind(Reading *reading, GError **error)
{
    g_autoptr(CallgrindCosts) costs = g_steal_pointer(&reading->unit_state);
    Peer *peer = reading_peer(reading, NO_RANK);
    describe_process(costs, reading->run, peer);
    if (costs->writer == WRITER_CALLGRIND && !callgrind_bypass_stubs(costs))
        return fail_too_large(reading, error);
    callgrind_name_routines(costs, reading);
    callgrind_place_routines(costs, reading->catalog);
    for (guint event = 0; event < costs->events->len; event++) {
        guint number = 0;
        if (!reading_declare_counter(reading, callgrind_event_counter(costs->events->pdata[event]), &number,
                                     error))
            return false;
    }
    if (!callgrind_add_rows(costs, peer))
        return fail_too_large(reading, error);
    return true;
}

const Format callgrind_format = {
    .name = "callgrind",
    .description = "Callgrind and Cachegrind: instructions, cache misses and other events",
    .role = FILES_ARE_THREADS,
    .unranked = true,
    .needs_figures = true,
    .probe_opening = probe_callgrind,
    .probe_whole = probe_callgrind,
    .identify = identify_callgrind,
    .read = read_callgrind,
    .finish = finish_callgrind,
};
