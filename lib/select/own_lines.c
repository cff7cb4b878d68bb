#include "lib/select/own_lines.h"

#include "lib/source/own_code.h"

static const Kind kinds_read[] = {KIND_OWN_LINE, KIND_LINE, KIND_INLINED_LINE};

static const char *source_root(const View *view)
{
    return dictionary_get(view->run->facts, FACT_SOURCE_ROOT);
}

static bool view_owns_line(const View *view, const Item *line)
{
    const Routine *routine = catalog_routine(view->catalog, line->key.routine);
    if (routine && routine->flags & ROUTINE_STANDARD_LIBRARY)
        return false;
    return source_is_own(source_root(view), catalog_text(view->catalog, line->key.file));
}

static bool is_read(const View *view, Kind kind)
{
    return (kind == KIND_OWN_LINE) == dataset_has(view->dataset, KIND_OWN_LINE);
}

bool own_lines_prepare(View *view, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds_read); i++) {
        if (!dataset_summary(view->dataset, kinds_read[i], error))
            return false;
    }
    return true;
}

/* The KIND_LINE item that takes the time of an item, or NO_ID. A line's time includes that of its chains. */
static Id own_line_of(const View *view, Kind kind, Id id)
{
    const Item *item = catalog_item(view->catalog, kind, id);
    if (kind == KIND_LINE)
        return view_owns_line(view, item) ? id : NO_ID;
    if (kind == KIND_INLINED_LINE) {
        const ItemKey key = own_line_in_chain(view->catalog, source_root(view), id);
        return key.line && !view_owns_line(view, item) ? catalog_add_item(view->catalog, KIND_LINE, key)
                                                       : NO_ID;
    }
    const Id line = catalog_add_item(view->catalog, KIND_LINE, item->key);
    if (item->text)
        catalog_item(view->catalog, KIND_LINE, line)->text = item->text;
    return line;
}

static void add_row(const View *view, Kind kind, const Row *row, Rows *rows)
{
    const Id line = own_line_of(view, kind, row->item);
    if (line)
        rows_add(rows, line, row->thread)[SLOT_SELF] = row->figures[SLOT_SELF];
}

bool own_lines_of_peer(View *view, int32_t rank, Rows *rows, G_GNUC_UNUSED void *unused, GError **error)
{
    rows->count = 0;
    g_auto(Rows) given = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds_read); i++) {
        if (!is_read(view, kinds_read[i]))
            continue;
        if (!dataset_rows(view->dataset, rank, kinds_read[i], &given, error))
            return false;
        for (size_t row = 0; row < given.count; row++)
            add_row(view, kinds_read[i], &given.rows[row], rows);
    }
    return rows_combine(rows, error);
}

static Summary *summary_of_lines(Rows *rows, GError **error)
{
    g_autoptr(Summary) summary = summary_create(KIND_LINE);
    if (!rows_combine(rows, error) || !summary_add_peer(summary, 0, rows, error))
        return NULL;
    return g_steal_pointer(&summary);
}

Summary *own_lines_pooled(View *view, G_GNUC_UNUSED void *unused, GError **error)
{
    g_auto(Rows) rows = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds_read); i++) {
        if (!is_read(view, kinds_read[i]))
            continue;
        const Summary *given = view_summary(view, kinds_read[i], error);
        if (!given)
            return NULL;
        g_auto(Rows) sums = {0};
        summary_append_sums(given, &sums);
        for (size_t row = 0; row < sums.count; row++)
            add_row(view, kinds_read[i], &sums.rows[row], &rows);
    }
    return summary_of_lines(&rows, error);
}

/* Recursion, or a lambda on one line, brings a line into a chain twice. */
static bool comes_earlier(const Catalog *catalog, Id chain, Id link)
{
    const ItemKey *key = &catalog_item(catalog, KIND_INLINED_LINE, link)->key;
    while (chain != link) {
        const ItemKey *earlier = &catalog_item(catalog, KIND_INLINED_LINE, chain)->key;
        if (earlier->file == key->file && earlier->line == key->line)
            return true;
        chain = earlier->parent;
    }
    return false;
}

static void add_calling_lines(Catalog *catalog, Id chain, Figure time, Rows *rows)
{
    Id link = catalog_item(catalog, KIND_INLINED_LINE, chain)->key.parent;
    while (link) {
        const ItemKey key = catalog_item(catalog, KIND_INLINED_LINE, link)->key;
        const ItemKey line = {.routine = key.routine, .file = key.file, .line = key.line};
        if (key.line && !comes_earlier(catalog, chain, link))
            rows_add(rows, catalog_add_item(catalog, KIND_LINE, line), 0)[SLOT_SELF] = time;
        link = key.parent;
    }
}

Summary *lines_with_inlined_code(View *view, GError **error)
{
    const Summary *lines = view_summary(view, KIND_LINE, error);
    if (!lines)
        return NULL;
    const Summary *chains = view_summary(view, KIND_INLINED_LINE, error);
    if (!chains)
        return NULL;
    g_auto(Rows) rows = {0};
    summary_append_sums(lines, &rows);
    for (Id chain = 1; chain <= summary_last_item(chains); chain++) {
        const Tally *tally = summary_tally(chains, chain);
        if (tally && tally->sums[SLOT_SELF] > 0)
            add_calling_lines(view->catalog, chain, tally->sums[SLOT_SELF], &rows);
    }
    return summary_of_lines(&rows, error);
}
