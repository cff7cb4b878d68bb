#include "lib/model/peer.h"

#include "lib/model/raw.h"

void rows_clear(Rows *rows)
{
    g_free(rows->rows);
    *rows = (Rows){0};
}

void rows_reserve(Rows *rows, size_t capacity)
{
    if (capacity <= rows->capacity)
        return;
    rows->rows = g_renew(Row, rows->rows, capacity);
    rows->capacity = capacity;
}

bool fail_overflow(GError **error)
{
    return fail(error, ERROR_INPUT,
                "a sum passes 2^63 (for time, 292 years); the figures are probably damaged");
}

static int compare_threads(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    return COMPARE(((const Row *)a)->thread, ((const Row *)b)->thread);
}

static bool merge_figures(Figure *into, const Figure *from, const bool take_largest[MAX_SLOTS])
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (take_largest[slot]) {
            into[slot] = MAX(into[slot], from[slot]);
        } else if (!figure_add(&into[slot], from[slot])) {
            return false;
        }
    }
    return true;
}

static Id highest_item(const Rows *rows)
{
    Id highest = NO_ID;
    for (size_t i = 0; i < rows->count; i++)
        highest = MAX(highest, rows->rows[i].item);
    return highest;
}

/* Merges the rows of one item within each stretch of one thread. */
static bool merge_repeats(Rows *rows, const bool take_largest[MAX_SLOTS], GError **error)
{
    /* By item: its latest kept row, counting from 1. */
    g_autofree uint32_t *row_number = g_new0(uint32_t, (size_t)highest_item(rows) + 1);
    uint32_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        Row *earlier = row_number[row->item] ? &rows->rows[row_number[row->item] - 1] : NULL;
        if (earlier && earlier->thread == row->thread) {
            if (!merge_figures(earlier->figures, row->figures, take_largest))
                return fail_overflow(error);
            continue;
        }
        row_number[row->item] = kept + 1;
        if (kept != i)
            rows->rows[kept] = *row;
        kept++;
    }
    rows->count = kept;
    return true;
}

void rows_append_dense(Rows *rows, const DenseRows *dense)
{
    rows_reserve(rows, rows->count + dense_count(dense));
    DenseWalk walk = dense_walk(dense);
    for (Id item; dense_next(&walk, &item);)
        dense_copy_figures(dense, item, rows_add(rows, item, 0));
}

bool rows_add_to_dense(const Rows *rows, Slot slot, DenseRows *dense)
{
    const DenseColumn column = dense_reserve(dense, slot, highest_item(rows));
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        if (!dense_column_add(column, row->item, figure_or_zero(row->figures[slot])))
            return false;
    }
    return true;
}

static const bool always_add[MAX_SLOTS] = {false};

static bool is_one_thread_of_rising_items(const Rows *rows)
{
    for (size_t i = 1; i < rows->count; i++) {
        if (rows->rows[i].item <= rows->rows[i - 1].item || rows->rows[i].thread != rows->rows[0].thread)
            return false;
    }
    return true;
}

static bool is_one_thread_without_repeats(const Rows *rows)
{
    g_autofree bool *seen = g_new0(bool, (size_t)highest_item(rows) + 1);
    for (size_t i = 0; i < rows->count; i++) {
        if (seen[rows->rows[i].item] || rows->rows[i].thread != rows->rows[0].thread)
            return false;
        seen[rows->rows[i].item] = true;
    }
    return true;
}

static bool is_in_order_of_threads(const Rows *rows)
{
    for (size_t i = 1; i < rows->count; i++) {
        if (rows->rows[i].thread < rows->rows[i - 1].thread)
            return false;
    }
    return true;
}

bool rows_combine(Rows *rows, GError **error)
{
    /* One or the other is true of most rows, and quicker to prove than merging them. */
    if (is_one_thread_of_rising_items(rows) || is_one_thread_without_repeats(rows))
        return true;
    if (!is_in_order_of_threads(rows))
        g_qsort_with_data(rows->rows, (gint)rows->count, sizeof(Row), compare_threads, NULL);
    return merge_repeats(rows, always_add, error);
}

size_t rows_thread_length(const Rows *rows, size_t first)
{
    size_t end = first;
    while (end < rows->count && rows->rows[end].thread == rows->rows[first].thread)
        end++;
    return end - first;
}

bool rows_fold_threads(Rows *rows, Kind kind, ThreadRule rule, GError **error)
{
    if (rows->count == 0 || rows->rows[rows->count - 1].thread == 0)
        return true;
    for (size_t i = 0; i < rows->count; i++)
        rows->rows[i].thread = 0;
    return merge_repeats(rows, rule == THREADS_MAX ? kind_info(kind)->is_time : always_add, error);
}

Peer *peer_create(Catalog *catalog, int32_t rank)
{
    Peer *peer = g_new0(Peer, 1);
    peer->catalog = catalog;
    peer->rank = rank;
    return peer;
}

void peer_clear_rows(Peer *peer)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        rows_clear(&peer->rows[kind]);
        dense_clear(&peer->dense[kind]);
    }
}

void peer_destroy(Peer *peer)
{
    if (!peer)
        return;
    peer_clear_rows(peer);
    raw_profile_destroy(peer->raw);
    g_clear_pointer(&peer->other_counters, g_ptr_array_unref);
    g_clear_pointer(&peer->reduced, g_array_unref);
    g_free(peer->label);
    g_free(peer->host);
    g_free(peer->details);
    g_free(peer);
}

Peer *peer_in_counter(Peer *peer, guint counter)
{
    if (counter == 0)
        return peer;
    if (!peer->other_counters)
        peer->other_counters = g_ptr_array_new_with_free_func((GDestroyNotify)peer_destroy);
    while (peer->other_counters->len < counter)
        g_ptr_array_add(peer->other_counters, peer_create(peer->catalog, peer->rank));
    return peer->other_counters->pdata[counter - 1];
}

void peer_keep_counters(Peer *peer, guint count)
{
    if (peer->other_counters && peer->other_counters->len >= count)
        g_ptr_array_set_size(peer->other_counters, (gint)count - 1);
}

Figure *peer_add(Peer *peer, Kind kind, ItemKey key, uint32_t thread)
{
    return rows_add(&peer->rows[kind], catalog_add_item(peer->catalog, kind, key), thread);
}

void peer_note_streams(Peer *peer, uint32_t thread)
{
    if (!peer->details)
        peer->details = g_strdup_printf("threads from %u on are streams of a device", thread);
}

static Figure *add_statistic(Peer *peer, const char *statistic, uint32_t thread)
{
    return peer_add(peer, KIND_PROCESS, (ItemKey){.label = catalog_add_text(peer->catalog, statistic)},
                    thread);
}

void peer_add_time(Peer *peer, const char *statistic, uint32_t thread, Figure time)
{
    add_statistic(peer, statistic, thread)[SLOT_SELF] = time;
}

void peer_add_count(Peer *peer, const char *statistic, uint32_t thread, Figure count)
{
    add_statistic(peer, statistic, thread)[SLOT_CALLS] = count;
}
