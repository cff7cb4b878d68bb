/* From a raw file's records to rows. */
#include "formats/read/native.h"

#include "lib/model/derive.h"
#include "lib/model/statistics.h"

#include <string.h>

/* What is worked out for a path; in an array beside the thread's paths. */
typedef struct {
    Id item;
    Id host;      /* the nearest routine that is not a statement */
    Figure below; /* overhead or samples in it and under it */
    bool in_communication;
    uint32_t user_frame; /* the nearest frame, itself included, that has a line of the program's own */
} Extra;

typedef struct {
    Peer *peer;
    const NativeThread *thread;
    Extra *extras;
    bool fits;                            /* false after a sum has overflowed */
    Figure self, overhead, communication; /* the thread's sums */
} Builder;

static void add(Builder *builder, Figure *sum, Figure term)
{
    builder->fits &= figure_add(sum, term);
}

static Figure *add_row(const Builder *builder, Kind kind, ItemKey key)
{
    return peer_add(builder->peer, kind, key, builder->thread->number);
}

static Figure *add_path_row(const Builder *builder, Id item)
{
    return rows_add(&builder->peer->rows[KIND_PATH], item, builder->thread->number);
}

static void add_time(const Builder *builder, const char *statistic, Figure time)
{
    if (figure_known(time))
        peer_add_time(builder->peer, statistic, builder->thread->number, time);
}

static void add_count(const Builder *builder, const char *statistic, Figure count)
{
    if (figure_known(count))
        peer_add_count(builder->peer, statistic, builder->thread->number, count);
}

static Routine *routine_of(const Builder *builder, const NativePath *path)
{
    return catalog_routine(builder->peer->catalog, path->routine);
}

static void mark_recursive(const Builder *builder, Id item)
{
    catalog_item(builder->peer->catalog, KIND_PATH, item)->flags |= ITEM_RECURSIVE;
}

static void move_rows(Rows *into, const Rows *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const Row *row = &from->rows[i];
        memcpy(rows_add(into, row->item, row->thread), row->figures, sizeof row->figures);
    }
}

/* Interval files */

/* The tree as its callers entered it: calls that were folded in belong to other arcs, and come later. */
static bool derive_tree(Builder *builder, GError **error)
{
    const NativeThread *thread = builder->thread;
    Catalog *catalog = builder->peer->catalog;
    g_autoptr(Peer) tree = peer_create(catalog, NO_RANK);
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        const Extra *parent = &builder->extras[path->parent];
        Extra *extra = &builder->extras[place];
        extra->item = catalog_add_item(catalog, KIND_PATH,
                                       (ItemKey){.parent = parent->item,
                                                 .routine = path->routine,
                                                 .file = path->site_file,
                                                 .line = path->site_line});
        extra->host = event_is_statement(routine_of(builder, path)->type) && parent->host ? parent->host
                                                                                          : path->routine;
        if (path->recursive)
            mark_recursive(builder, extra->item);
        Figure *row = rows_add(&tree->rows[KIND_PATH], extra->item, thread->number);
        row[SLOT_SELF] = path->self - figure_or_zero(path->overhead);
        row[SLOT_TOTAL] = path->total;
        row[SLOT_CALLS] = path->calls - path->recursive;
        row[SLOT_ITERATIONS] = path->iterations;
    }
    tree->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
    if (!rows_combine(&tree->rows[KIND_PATH], error) || !derive_from_paths(tree, error))
        return false;

    const Rows *paths = &tree->rows[KIND_PATH];
    for (size_t i = 0; i < paths->count; i++) {
        const Row *row = &paths->rows[i];
        const Routine *routine =
            catalog_routine(catalog, catalog_item(catalog, KIND_PATH, row->item)->key.routine);
        add(builder, &builder->self, row->figures[SLOT_SELF]);
        if (routine->flags & ROUTINE_COMMUNICATION)
            add(builder, &builder->communication, row->figures[SLOT_SELF]);
        if (routine->type == EVENT_DO_LOOP) {
            add_row(builder, KIND_LOOP, (ItemKey){.routine = routine->id})[SLOT_TOTAL] =
                row->figures[SLOT_TOTAL];
        }
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        move_rows(&builder->peer->rows[kind], &tree->rows[kind]);
    return true;
}

static void add_recursion(const Builder *builder)
{
    const NativeThread *thread = builder->thread;
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        if (!path->recursive)
            continue;
        add_path_row(builder, builder->extras[place].item)[SLOT_CALLS] = path->recursive;
        if (builder->extras[place].host == path->routine)
            add_row(builder, KIND_ROUTINE, (ItemKey){.routine = path->routine})[SLOT_CALLS] = path->recursive;
    }
    for (guint i = 0; i < thread->reentries->len; i++) {
        const NativeReentry *reentry = &g_array_index(thread->reentries, NativeReentry, i);
        const Id caller = builder->extras[reentry->from].host,
                 callee = native_path(thread, reentry->to)->routine;
        if (builder->extras[reentry->to].host != callee)
            continue;
        add_row(builder, KIND_ARC, (ItemKey){.parent = caller, .routine = callee})[SLOT_CALLS] =
            reentry->calls;
        if (caller == callee)
            add_row(builder, KIND_ROUTINE, (ItemKey){.routine = callee})[SLOT_SELF_CALLS] = reentry->calls;
    }
}

/* A row's overhead is all that its total holds, so that total minus overhead is the corrected total. */
static Figure add_overhead(Builder *builder)
{
    Figure whole = FIGURE_UNKNOWN;
    for (uint32_t place = builder->thread->paths->len - 1; place > 0; place--) {
        const NativePath *path = native_path(builder->thread, place);
        Extra *extra = &builder->extras[place];
        if (!figure_known(path->overhead))
            continue;
        add(builder, &whole, path->overhead);
        add(builder, &extra->below, path->overhead);
        add(builder, &builder->extras[path->parent].below, extra->below);
        const Figure overhead = MIN(extra->below, path->total);
        add_path_row(builder, extra->item)[SLOT_OVERHEAD] = overhead;
        if (extra->host == path->routine)
            add_row(builder, KIND_ROUTINE, (ItemKey){.routine = path->routine})[SLOT_OVERHEAD] = overhead;
    }
    return whole;
}

static void count_events(const Builder *builder, const NativePath *path)
{
    static const char *const labels[EVENT_TYPE_COUNT] = {
        [EVENT_ROUTINE] = "routine calls",
        [EVENT_REGION] = "region calls",
        [EVENT_DO_LOOP] = "DO loop executions",
        [EVENT_FORALL] = "FORALL executions",
        [EVENT_ARRAY_ASSIGNMENT] = "array assignment executions",
    };
    const EventType type = routine_of(builder, path)->type;
    add_count(builder, "profiled events", path->calls);
    if (labels[type])
        add_count(builder, labels[type], path->calls);
    if (type != EVENT_DO_LOOP)
        return;
    add_count(builder, "DO loop iterations", path->iterations);
    Figure *loop = add_row(builder, KIND_LOOP, (ItemKey){.routine = path->routine});
    loop[SLOT_CALLS] = path->calls;
    loop[SLOT_ITERATIONS] = path->iterations;
    loop[SLOT_CHUNKS] = path->chunks;
}

static bool add_intervals(Builder *builder, GError **error)
{
    if (!derive_tree(builder, error))
        return false;
    add_recursion(builder);
    builder->overhead = add_overhead(builder);
    for (uint32_t place = 1; place < builder->thread->paths->len; place++) {
        const NativePath *path = native_path(builder->thread, place);
        count_events(builder, path);
        /* Time from another clock was not the thread's, unless nothing else was timed there. */
        if (path->parent && path->external)
            builder->self = MAX(0, builder->self - path->external);
    }
    return true;
}

/* Sampling files */

static bool is_system_library(const CodeModule *module)
{
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
    for (size_t i = 0; module && i < G_N_ELEMENTS(folders); i++) {
        if (g_str_has_prefix(module->path, folders[i]))
            return true;
    }
    return false;
}

/* The frame further out that runs the same routine, if any. */
static uint32_t outer_activation(const NativeThread *thread, const NativePath *path)
{
    uint32_t place = path->parent;
    while (place && native_path(thread, place)->routine != path->routine)
        place = native_path(thread, place)->parent;
    return place;
}

static void add_frame(const Builder *builder, uint32_t place)
{
    const NativePath *path = native_path(builder->thread, place),
                     *caller = native_path(builder->thread, path->parent);
    const Extra *parent = &builder->extras[path->parent];
    Extra *extra = &builder->extras[place];
    /* Frames without symbols share a placeholder: a run of them is one frame, and no recursion. */
    const bool nameless = routine_of(builder, path)->flags & ROUTINE_PLACEHOLDER;
    const uint32_t outer = !nameless                          ? outer_activation(builder->thread, path)
                           : caller->routine == path->routine ? path->parent
                                                              : 0;
    const ItemKey key = {.parent = parent->item,
                         .routine = path->routine,
                         .file = caller->code.file,
                         .line = caller->code.line};
    extra->item =
        outer ? builder->extras[outer].item : catalog_add_item(builder->peer->catalog, KIND_PATH, key);
    if (!nameless && (outer || path->recursive))
        mark_recursive(builder, extra->item);
    Figure *row = add_path_row(builder, extra->item);
    row[SLOT_SELF] = figure_or_zero(path->self);
    row[SLOT_TOTAL] = outer ? 0 : extra->below;

    extra->in_communication =
        parent->in_communication || routine_of(builder, path)->flags & ROUTINE_COMMUNICATION;
    const bool own_line = path->code.line && !is_system_library(path->module) && !extra->in_communication;
    extra->user_frame = own_line ? place : parent->user_frame;
}

/* Time in a system library, or in code without lines, goes to the program's line that called it. */
static void add_sample(const Builder *builder, uint32_t place)
{
    const NativePath *path = native_path(builder->thread, place);
    const uint32_t user_frame = builder->extras[place].user_frame;
    const NativePath *user = user_frame ? native_path(builder->thread, user_frame) : path;
    if (user->code.line) {
        add_row(builder, KIND_LINE,
                (ItemKey){.routine = user->code.inlined ? user->code.inlined : user->routine,
                          .file = user->code.file,
                          .line = user->code.line})[SLOT_SELF] = path->self;
    }
    if (path->code.inlined && path->code.inlined != path->routine) {
        add_row(builder, KIND_INLINE,
                (ItemKey){.parent = path->routine, .routine = path->code.inlined})[SLOT_SELF] = path->self;
    }
    if (path->module) {
        add_row(builder, KIND_ADDRESS,
                (ItemKey){.routine = path->routine,
                          .file = path->code.file,
                          .line = path->code.line,
                          .label = catalog_add_text(builder->peer->catalog, path->module->path),
                          .number = (int64_t)path->address})[SLOT_SELF] = path->self;
    }
    add_count(builder, "samples", path->samples);
}

/* What lies outside such a frame is the C library's start-up code. main itself may have left by a tail call.
 */
static bool is_first_of_program(const Builder *builder, const NativePath *path)
{
    if (!path->module || !path->parent)
        return false;
    const NativePath *caller = native_path(builder->thread, path->parent);
    if (strcmp(routine_of(builder, path)->symbol, "main") == 0)
        return !outer_activation(builder->thread, path);
    return caller->module != path->module &&
           g_str_has_prefix(routine_of(builder, caller)->symbol, "__libc_start_");
}

static void add_samples(Builder *builder)
{
    const NativeThread *thread = builder->thread;
    for (uint32_t place = thread->paths->len - 1; place > 0; place--) {
        NativePath *path = native_path(thread, place);
        if (is_first_of_program(builder, path))
            path->parent = 0;
        add(builder, &builder->extras[place].below, path->self);
        add(builder, &builder->extras[path->parent].below, builder->extras[place].below);
    }
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        if (builder->extras[place].below > 0)
            add_frame(builder, place);
        if (path->self <= 0)
            continue;
        add_sample(builder, place);
        add(builder, &builder->self, path->self);
        if (builder->extras[place].in_communication)
            add(builder, &builder->communication, path->self);
    }
    builder->peer->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
}

/* Communication */

/* In a collective call with a root, the other ranks' rows are named for their part, and their remote is the
 * root. */
static Id comm_type(Catalog *catalog, const NativeComm *comm)
{
    const char *name = comm->event->name, *part = NULL;
    if (comm->inward && (comm->event->type == EVENT_BROADCAST || strcmp(name, "scatter") == 0))
        part = "_receive";
    if (comm->outward && (strcmp(name, "gather") == 0 || strcmp(name, "reduce") == 0))
        part = "_send";
    g_autofree char *type = g_strconcat(name, part, NULL);
    return catalog_add_text(catalog, type);
}

static void add_comm_row(Builder *builder, Kind kind, ItemKey key, const NativeComm *comm)
{
    Figure *row = add_row(builder, kind, key);
    row[SLOT_ACTIVE] = comm->active;
    row[SLOT_IDLE] = comm->idle;
    row[SLOT_CALLS] = comm->count;
    row[SLOT_BYTES] = comm->bytes;
    row[SLOT_COMM_TOTAL] = comm->active;
    add(builder, &row[SLOT_COMM_TOTAL], comm->idle);
}

static void add_comm_statistics(Builder *builder, const NativeComm *comm, Figure time)
{
    const EventType type = comm->event->type;
    char label[64];
    g_snprintf(label, sizeof label, "%s time", event_type_name(type));
    add_time(builder, label, time);
    add_time(builder, STAT_ACTIVE, comm->active);
    add_time(builder, STAT_IDLE, comm->idle);
    add_count(builder, "communication calls", comm->calls);
    if (type == EVENT_WAIT)
        return;
    g_snprintf(label, sizeof label, "%s messages", event_type_name(type));
    add_count(builder, label, comm->count);
    g_snprintf(label, sizeof label, "%s bytes", event_type_name(type));
    add_count(builder, label, comm->bytes);
    add_count(builder, "messages", comm->count);
    add_count(builder, "message bytes", comm->bytes);
}

static Figure add_comm(Builder *builder, const NativeComm *comm)
{
    const Id type = comm_type(builder->peer->catalog, comm);
    const ItemKey site = {.label = type,
                          .parent = comm->operation,
                          .routine = comm->site.inlined ? comm->site.inlined : comm->site.routine,
                          .file = comm->site.file,
                          .line = comm->site.line};
    add_comm_row(builder, KIND_COMM_PEER, (ItemKey){.label = type, .number = comm->remote}, comm);
    add_comm_row(builder, KIND_COMM_SITE, site, comm);
    if (comm->event->type != EVENT_WAIT && strcmp(comm->event->name, "barrier") != 0) {
        add_comm_row(builder, KIND_COMM_VARIABLE,
                     (ItemKey){.label = type, .file = comm->sent, .parent = comm->received}, comm);
    }
    Figure time = comm->active;
    add(builder, &time, comm->idle);
    add_comm_statistics(builder, comm, time);
    return time;
}

bool native_add_thread(Peer *peer, const NativeThread *thread, bool sampled, GError **error)
{
    g_autofree Extra *extras = g_new0(Extra, thread->paths->len);
    Builder builder = {peer, thread, extras, true, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN};
    if (sampled) {
        add_samples(&builder);
    } else if (!add_intervals(&builder, error)) {
        return false;
    }
    Figure in_calls = FIGURE_UNKNOWN;
    for (guint i = 0; i < thread->comms->len; i++)
        add(&builder, &in_calls, add_comm(&builder, &g_array_index(thread->comms, NativeComm, i)));
    /* Samples count CPU time, and the calls' own timing is wall-clock: the two must not be subtracted. */
    if (figure_known(in_calls))
        builder.communication = sampled ? figure_or_zero(builder.communication) : in_calls;

    Figure profiled = builder.self;
    add(&builder, &profiled, builder.overhead);
    add_time(&builder, STAT_PROFILED, profiled);
    add_time(&builder, STAT_OVERHEAD, builder.overhead);
    add_time(&builder, STAT_COMMUNICATION, builder.communication);
    if (figure_known(builder.self))
        add_time(&builder, STAT_COMPUTE, MAX(0, builder.self - figure_or_zero(builder.communication)));
    return builder.fits || fail_overflow(error);
}

static Figure sum_statistic(const Peer *peer, const char *statistic, Slot slot)
{
    const Id label = catalog_find_text(peer->catalog, statistic);
    const Rows *rows = &peer->rows[KIND_PROCESS];
    Figure sum = FIGURE_UNKNOWN;
    for (size_t i = 0; i < rows->count; i++) {
        if (catalog_item(peer->catalog, KIND_PROCESS, rows->rows[i].item)->key.label == label)
            figure_add(&sum, rows->rows[i].figures[slot]);
    }
    return sum;
}

static void count_distinct_events(Peer *peer)
{
    static const char *const labels[EVENT_TYPE_COUNT] = {
        [EVENT_ROUTINE] = "routines",
        [EVENT_REGION] = "regions",
        [EVENT_DO_LOOP] = "DO loops",
        [EVENT_FORALL] = "FORALLs",
        [EVENT_ARRAY_ASSIGNMENT] = "array assignments",
    };
    g_autofree bool *seen = g_new0(bool, (size_t)catalog_last_routine(peer->catalog) + 1);
    Figure counts[EVENT_TYPE_COUNT] = {0};
    const Rows *paths = &peer->rows[KIND_PATH];
    for (size_t i = 0; i < paths->count; i++) {
        const Row *row = &paths->rows[i];
        const Id routine = catalog_item(peer->catalog, KIND_PATH, row->item)->key.routine;
        counts[catalog_routine(peer->catalog, routine)->type] += !seen[routine];
        seen[routine] = true;
    }
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++) {
        if (labels[type] && counts[type])
            peer_add_count(peer, labels[type], 0, counts[type]);
    }
}

/* Where a kind of thing was recorded at all, what did not happen is 0 and not unknown. */
static void add_zeros(Peer *peer, const char *section, const char *witness)
{
    if (!figure_known(sum_statistic(peer, witness, SLOT_CALLS)))
        return;
    for (const KnownStatistic *known = known_statistics; known->label; known++) {
        if (strcmp(known->section, section) == 0) {
            (g_str_has_suffix(known->label, " time") ? peer_add_time : peer_add_count)(peer, known->label, 0,
                                                                                       0);
        }
    }
}

bool native_add_totals(Peer *peer, bool recorded, GError **error)
{
    if (!rows_combine(&peer->rows[KIND_PROCESS], error))
        return false;
    const Figure bytes = sum_statistic(peer, "message bytes", SLOT_CALLS);
    Figure time = sum_statistic(peer, STAT_ACTIVE, SLOT_SELF);
    figure_add(&time, sum_statistic(peer, STAT_IDLE, SLOT_SELF));
    time -= figure_or_zero(sum_statistic(peer, "wait time", SLOT_SELF));
    if (figure_known(bytes) && time > 0)
        peer_add_count(peer, "bandwidth (bytes/s)", 0, figure_round((double)bytes / figure_seconds(time)));
    count_distinct_events(peer);
    if (recorded) {
        add_zeros(peer, SECTION_MESSAGES, "communication calls");
        add_zeros(peer, SECTION_EVENTS, "profiled events");
    }
    return true;
}
