/* Rows from the stacks of a sampling file. */
#include "formats/read/native_rows.h"

#include "lib/model/statistics.h"
#include "lib/source/own_code.h"

#include <string.h>

/* What is worked out for a path; in an array beside the thread's paths. */
typedef struct {
    Id item;
    Figure total; /* sampled in it and under it */
    bool in_communication;
    uint32_t user_frame; /* the nearest frame, itself included, that has a line of the program's own */
    ItemKey own_line;    /* the nearest that is in no library's header either; its line is 0 if none is */
} SampledFrame;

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

/* The frame that this one is folded into, if any. Frames without symbols share a placeholder: a run of them
 * is one frame, and no recursion. */
static uint32_t folded_into(const ThreadRows *rows, const NativePath *path)
{
    if (!(routine_of(rows, path)->flags & ROUTINE_PLACEHOLDER))
        return outer_activation(rows->thread, path);
    return native_path(rows->thread, path->parent)->routine == path->routine ? path->parent : 0;
}

static ItemKey line_key(const NativePath *path)
{
    return (ItemKey){.routine = path->code.inlined ? path->code.inlined : path->routine,
                     .file = path->code.file,
                     .line = path->code.line};
}

static ItemKey own_line_at(const Catalog *catalog, const NativePath *path)
{
    if (source_is_own(path->code.source_root, catalog_text(catalog, path->code.file)))
        return line_key(path);
    return own_line_in_chain(catalog, path->code.source_root, path->code.inlined_line);
}

static void add_frame(const ThreadRows *rows, SampledFrame *frames, uint32_t place)
{
    const NativePath *path = native_path(rows->thread, place);
    const NativePath *caller = native_path(rows->thread, path->parent);
    const SampledFrame *parent = &frames[path->parent];
    SampledFrame *frame = &frames[place];
    const uint32_t flags = routine_of(rows, path)->flags;
    const uint32_t outer = folded_into(rows, path);
    const ItemKey key = {.parent = parent->item,
                         .routine = path->routine,
                         .file = caller->code.file,
                         .line = caller->code.line};
    frame->item = outer ? frames[outer].item : catalog_add_item(rows->peer->catalog, KIND_PATH, key);
    if (!(flags & ROUTINE_PLACEHOLDER) && (outer || path->recursive))
        mark_recursive(rows, frame->item);
    Figure *row = add_path_row(rows, frame->item);
    row[SLOT_SELF] = figure_or_zero(path->self);
    row[SLOT_TOTAL] = outer ? 0 : frame->total;

    frame->in_communication = parent->in_communication || (flags & ROUTINE_COMMUNICATION);
    const bool has_line = path->code.line && !is_system_library(path->module) && !frame->in_communication;
    frame->user_frame = has_line ? place : parent->user_frame;
    const ItemKey own_line = has_line ? own_line_at(rows->peer->catalog, path) : (ItemKey){0};
    frame->own_line = own_line.line ? own_line : parent->own_line;
}

/* Time in a system library, or in code without lines, goes to the program's line that called it. */
static void add_line(const ThreadRows *rows, const NativePath *path, const SampledFrame *frame)
{
    const NativePath *user = frame->user_frame ? native_path(rows->thread, frame->user_frame) : path;
    if (!user->code.line)
        return;
    add_row(rows, KIND_LINE, line_key(user))[SLOT_SELF] = path->self;
    if (frame->own_line.line)
        add_row(rows, KIND_OWN_LINE, frame->own_line)[SLOT_SELF] = path->self;
    const Item *chain = catalog_item(rows->peer->catalog, KIND_INLINED_LINE, user->code.inlined_line);
    if (chain)
        add_row(rows, KIND_INLINED_LINE, chain->key)[SLOT_SELF] = path->self;
}

static void add_sample(ThreadRows *rows, const NativePath *path, const SampledFrame *frame)
{
    add_line(rows, path, frame);
    if (path->code.inlined && path->code.inlined != path->routine) {
        const ItemKey key = {.parent = path->routine, .routine = path->code.inlined};
        add_row(rows, KIND_INLINE, key)[SLOT_SELF] = path->self;
    }
    if (path->module) {
        const ItemKey key = {.routine = path->routine,
                             .file = path->code.file,
                             .line = path->code.line,
                             .label = catalog_add_text(rows->peer->catalog, path->module->path),
                             .number = (int64_t)path->address};
        add_row(rows, KIND_ADDRESS, key)[SLOT_SELF] = path->self;
    }
    add_count(rows, STAT_SAMPLES, path->samples);
    if (rows->thread->header->task_clock)
        add_count(rows, STAT_TASK_CLOCK_SAMPLES, path->samples);
    if (path->unplaced)
        add_time(rows, STAT_UNPLACED, path->self);
    add_to_sum(rows, &rows->self, path->self);
    if (frame->in_communication)
        add_to_sum(rows, &rows->communication, path->self);
}

/* What lies outside such a frame is the C library's start-up code. main itself may have left by a tail call.
 */
static bool is_first_of_program(const ThreadRows *rows, const NativePath *path)
{
    if (!path->module || !path->parent)
        return false;
    const NativePath *caller = native_path(rows->thread, path->parent);
    if (strcmp(routine_of(rows, path)->symbol, "main") == 0)
        return !outer_activation(rows->thread, path);
    return caller->module != path->module &&
           g_str_has_prefix(routine_of(rows, caller)->symbol, "__libc_start_");
}

void native_add_samples(ThreadRows *rows)
{
    const NativeThread *thread = rows->thread;
    g_autofree SampledFrame *frames = g_new0(SampledFrame, thread->paths->len);
    for (uint32_t place = thread->paths->len - 1; place > 0; place--) {
        NativePath *path = native_path(thread, place);
        if (is_first_of_program(rows, path))
            path->parent = 0;
        add_to_sum(rows, &frames[place].total, path->self);
        add_to_sum(rows, &frames[path->parent].total, frames[place].total);
    }
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        if (frames[place].total > 0)
            add_frame(rows, frames, place);
        if (path->self > 0)
            add_sample(rows, path, &frames[place]);
    }
    rows->peer->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
}
