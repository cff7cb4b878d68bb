#include "lib/select/row_source.h"

bool row_source_read(const RowSource *source, int32_t rank, Rows *rows, GError **error)
{
    if (source->reader)
        return source->reader(source->view, rank, rows, source->context, error);
    return dataset_rows(source->view->dataset, rank, source->kind, rows, error);
}

bool row_source_read_folded(const RowSource *source, int32_t rank, Rows *rows, GError **error)
{
    if (!row_source_read(source, rank, rows, error))
        return false;
    return rows_fold_threads(rows, source->kind, source->view->thread_rule, error);
}

Summary *row_source_summarise(const RowSource *source, const GArray *peers, GError **error)
{
    /* This loads the kind's items into the catalog. */
    if (!dataset_summary(source->view->dataset, source->kind, error))
        return NULL;
    g_autoptr(Summary) summary = summary_create(source->kind);
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!row_source_read_folded(source, rank, &rows, error))
            return NULL;
        if (!summary_add_peer(summary, rank, &rows, error))
            return NULL;
    }
    summary_settle(summary);
    return g_steal_pointer(&summary);
}

/* A summary in which the first `count` peers have no rows. */
static Summary *summary_of_absent_peers(Kind kind, const GArray *peers, guint count)
{
    Summary *summary = summary_create(kind);
    const Rows none = {0};
    for (guint i = 0; i < count; i++)
        summary_add_peer(summary, g_array_index(peers, PeerInfo, i).rank, &none, NULL);
    return summary;
}

/* The rows from `first` on that are the thread's. They are borrowed. */
static Rows rows_of_thread(const Rows *rows, size_t first, uint32_t thread)
{
    if (first == rows->count || rows->rows[first].thread != thread)
        return (Rows){0};
    return (Rows){.rows = rows->rows + first, .count = rows_thread_length(rows, first)};
}

GPtrArray *row_source_summarise_threads(const RowSource *source, const GArray *peers, GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func((GDestroyNotify)summary_destroy);
    g_ptr_array_set_size(summaries, (gint)source->view->run->threads);
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!row_source_read(source, rank, &rows, error))
            return NULL;
        size_t next_row = 0;
        for (guint thread = 0; thread < summaries->len; thread++) {
            const Rows own = rows_of_thread(&rows, next_row, thread);
            next_row += own.count;
            if (own.count > 0 && !summaries->pdata[thread])
                summaries->pdata[thread] = summary_of_absent_peers(source->kind, peers, i);
            Summary *summary = summaries->pdata[thread];
            if (summary && !summary_add_peer(summary, rank, &own, error))
                return NULL;
        }
    }
    for (guint thread = 0; thread < summaries->len; thread++) {
        if (summaries->pdata[thread])
            summary_settle(summaries->pdata[thread]);
    }
    return g_steal_pointer(&summaries);
}
