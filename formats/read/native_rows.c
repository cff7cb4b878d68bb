/* A thread's rows from its records, and the statistics that follow from them. */
#include "formats/read/native_rows.h"

#include "lib/model/statistics.h"

#include <string.h>

bool native_add_thread(Peer *peer, const NativeThread *thread, GError **error)
{
    const bool sampled = thread->header->sampled;
    ThreadRows rows = {.peer = peer,
                       .thread = thread,
                       .self = FIGURE_UNKNOWN,
                       .overhead = FIGURE_UNKNOWN,
                       .communication = FIGURE_UNKNOWN};
    if (sampled) {
        native_add_samples(&rows);
    } else if (!native_add_intervals(&rows, error)) {
        return false;
    }
    const Figure in_calls = native_add_comms(&rows);
    /* Samples count CPU time, and the calls' own timing is wall-clock: the two must not be subtracted. */
    if (figure_known(in_calls))
        rows.communication = sampled ? figure_or_zero(rows.communication) : in_calls;

    Figure profiled = rows.self;
    add_to_sum(&rows, &profiled, rows.overhead);
    add_time(&rows, STAT_PROFILED, profiled);
    add_time(&rows, STAT_OVERHEAD, rows.overhead);
    add_time(&rows, STAT_COMMUNICATION, rows.communication);
    if (figure_known(rows.self))
        add_time(&rows, STAT_COMPUTE, MAX(0, rows.self - figure_or_zero(rows.communication)));
    return rows.overflowed ? fail_overflow(error) : true;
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
        if (!seen[routine])
            counts[catalog_routine(peer->catalog, routine)->type]++;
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
        if (strcmp(known->section, section) != 0)
            continue;
        if (g_str_has_suffix(known->label, " time")) {
            peer_add_time(peer, known->label, 0, 0);
        } else {
            peer_add_count(peer, known->label, 0, 0);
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
    time -= figure_or_zero(sum_statistic(peer, "file time", SLOT_SELF));
    if (figure_known(bytes) && time > 0)
        peer_add_count(peer, "bandwidth (bytes/s)", 0, figure_round((double)bytes / figure_seconds(time)));
    count_distinct_events(peer);
    if (recorded) {
        add_zeros(peer, SECTION_MESSAGES, "communication calls");
        add_zeros(peer, SECTION_EVENTS, "profiled events");
    }
    return true;
}
