#include "formats/reading.h"

#include "lib/model/line_notes.h"
#include "lib/util/limits.h"

void reading_init(Reading *reading, Catalog *catalog, CodeResolver *resolver, int32_t rank)
{
    *reading = (Reading){
        .catalog = catalog,
        .resolver = resolver,
        .run = run_create(),
        .counter = g_new(Counter, 1),
        .counters = g_ptr_array_new_with_free_func(g_free),
        .rank = rank,
        .scale = 1,
        .peers = g_ptr_array_new_with_free_func((GDestroyNotify)peer_destroy),
        .by_rank = g_hash_table_new(NULL, NULL),
    };
    *reading->counter = counter_of_time(NULL);
    g_ptr_array_add(reading->counters, reading->counter);
}

void reading_clear(Reading *reading)
{
    if (reading->unit_state)
        reading->destroy_unit_state(g_steal_pointer(&reading->unit_state));
    g_clear_pointer(&reading->run, run_destroy);
    g_clear_pointer(&reading->counters, g_ptr_array_unref);
    g_clear_pointer(&reading->peers, g_ptr_array_unref);
    g_clear_pointer(&reading->by_rank, g_hash_table_unref);
}

Peer *reading_peer(Reading *reading, int32_t rank)
{
    if (rank == NO_RANK)
        rank = reading->rank;
    Peer *peer = g_hash_table_lookup(reading->by_rank, GINT_TO_POINTER(rank));
    if (peer)
        return peer;
    peer = peer_create(reading->catalog, rank);
    peer->label = g_strdup(input_name(reading->input));
    g_ptr_array_add(reading->peers, peer);
    g_hash_table_insert(reading->by_rank, GINT_TO_POINTER(rank), peer);
    return peer;
}

bool reading_declare_counter(Reading *reading, Counter counter, guint *number, GError **error)
{
    if (!reading->declared_counters) {
        reading->declared_counters = true;
        *reading->counter = counter;
    }
    for (*number = 0; *number < reading->counters->len; ++*number) {
        if (g_str_equal(reading_counter(reading, *number)->name, counter.name))
            return true;
    }
    if (reading->counters->len == LIMIT_COUNTERS)
        return reading_fail(reading, error, "a run may have %d counters at most", LIMIT_COUNTERS);
    g_ptr_array_add(reading->counters, g_memdup2(&counter, sizeof counter));
    return true;
}

bool reading_flush(Reading *reading, GError **error)
{
    g_hash_table_remove_all(reading->by_rank);
    if (reading->may_be_skipped || !reading->hand_over)
        return true;
    return reading->hand_over(reading, error);
}

void reading_drop_peers(Reading *reading)
{
    g_hash_table_remove_all(reading->by_rank);
    g_ptr_array_set_size(reading->peers, 0);
}

ReadingMark reading_mark(const Reading *reading)
{
    ReadingMark mark = {.counters = reading->counters->len};
    if (reading->peers->len == 0)
        return mark;
    mark.rows = g_malloc_n(mark.counters, sizeof *mark.rows);
    for (guint number = 0; number < mark.counters; number++) {
        const Peer *peer = peer_in_counter(reading->peers->pdata[0], number);
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            mark.rows[number][kind] = peer->rows[kind].count;
    }
    return mark;
}

void reading_return_to(Reading *reading, const ReadingMark *mark)
{
    g_ptr_array_set_size(reading->counters, (gint)mark->counters);
    if (!mark->rows) {
        reading_drop_peers(reading);
        reading->declared_counters = false;
        reading->reduced_ranks = 0;
        return;
    }
    Peer *peer = reading->peers->pdata[0];
    peer_keep_counters(peer, mark->counters);
    for (guint number = 0; number < mark->counters; number++) {
        Rows *rows = peer_in_counter(peer, number)->rows;
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            rows[kind].count = MIN(rows[kind].count, mark->rows[number][kind]);
    }
}

G_GNUC_PRINTF(2, 0)
static char *message_with_place(const Reading *reading, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    if (reading->lines.number == 0)
        return g_strdup_printf("%s: %s", reading->input->path, message);
    return g_strdup_printf("%s:%u: %s", reading->input->path, reading->lines.number, message);
}

void reading_set_error(const Reading *reading, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = message_with_place(reading, format, arguments);
    va_end(arguments);
    g_set_error_literal(error, PROFKIT_ERROR, ERROR_INPUT, message);
}

void reading_warn(const Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    run_note_line(reading->run, input_name(reading->input), reading->lines.number, message);
}

void reading_note_once(Reading *reading, const char *topic, const char *format, ...)
{
    if (dictionary_get(reading->run->notes, topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = message_with_place(reading, format, arguments);
    va_end(arguments);
    dictionary_set(reading->run->notes, topic, message);
}
