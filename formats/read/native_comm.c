/* Rows from a raw file's `comm` records. */
#include "formats/read/native_rows.h"

#include "lib/model/statistics.h"

#include <string.h>

/* In a collective call with a root, the other ranks' rows are named for their part, and their remote is the
 * root. */
static Id comm_type(Catalog *catalog, const NativeComm *comm)
{
    const char *name = comm->event->name;
    const char *part = "";
    if (comm->inward && (comm->event->type == EVENT_BROADCAST || strcmp(name, "scatter") == 0))
        part = "_receive";
    if (comm->outward && (strcmp(name, "gather") == 0 || strcmp(name, "reduce") == 0))
        part = "_send";
    g_autofree char *type = g_strconcat(name, part, NULL);
    return catalog_add_text(catalog, type);
}

static void add_comm_row(ThreadRows *rows, Kind kind, ItemKey key, const NativeComm *comm)
{
    Figure *row = add_row(rows, kind, key);
    row[SLOT_ACTIVE] = comm->active;
    row[SLOT_IDLE] = comm->idle;
    row[SLOT_CALLS] = comm->count;
    row[SLOT_BYTES] = comm->bytes;
    row[SLOT_COMM_TOTAL] = comm->active;
    add_to_sum(rows, &row[SLOT_COMM_TOTAL], comm->idle);
}

static void add_comm_statistics(ThreadRows *rows, const NativeComm *comm, Figure time)
{
    const EventType type = comm->event->type;
    char label[64];
    g_snprintf(label, sizeof label, "%s time", event_type_name(type));
    add_time(rows, label, time);
    add_time(rows, STAT_ACTIVE, comm->active);
    add_time(rows, STAT_IDLE, comm->idle);
    add_count(rows, "communication calls", comm->calls);
    if (type == EVENT_WAIT || strcmp(comm->event->name, "file") == 0)
        return;
    if (type == EVENT_FILE) {
        /* What is read and written is no message. */
        g_snprintf(label, sizeof label, "%s bytes", comm->event->name);
        add_count(rows, label, comm->bytes);
        return;
    }
    g_snprintf(label, sizeof label, "%s messages", event_type_name(type));
    add_count(rows, label, comm->count);
    g_snprintf(label, sizeof label, "%s bytes", event_type_name(type));
    add_count(rows, label, comm->bytes);
    add_count(rows, "messages", comm->count);
    add_count(rows, "message bytes", comm->bytes);
}

static bool has_buffer(const NativeEvent *event)
{
    return event->type != EVENT_WAIT && strcmp(event->name, "barrier") != 0 &&
           strcmp(event->name, "file") != 0;
}

static Figure add_comm(ThreadRows *rows, const NativeComm *comm)
{
    const Id type = comm_type(rows->peer->catalog, comm);
    const ItemKey site = {.label = type,
                          .parent = comm->operation,
                          .routine = comm->site.inlined ? comm->site.inlined : comm->site.routine,
                          .file = comm->site.file,
                          .line = comm->site.line};
    add_comm_row(rows, KIND_COMM_PEER, (ItemKey){.label = type, .number = comm->remote}, comm);
    add_comm_row(rows, KIND_COMM_SITE, site, comm);
    if (has_buffer(comm->event)) {
        const ItemKey buffers = {
            .label = type, .sent_variable = comm->sent, .received_variable = comm->received};
        add_comm_row(rows, KIND_COMM_VARIABLE, buffers, comm);
    }
    Figure time = comm->active;
    add_to_sum(rows, &time, comm->idle);
    add_comm_statistics(rows, comm, time);
    return time;
}

Figure native_add_comms(ThreadRows *rows)
{
    const GArray *comms = rows->thread->comms;
    Figure time = FIGURE_UNKNOWN;
    for (guint i = 0; i < comms->len; i++)
        add_to_sum(rows, &time, add_comm(rows, &g_array_index(comms, NativeComm, i)));
    return time;
}
