/* Annotated source for a page: the hot stretches of the files with the most time, or executions. */
#include "lib/report/annotate.h"
#include "lib/report/depict.h"
#include "lib/report/listing_table.h"

enum { MOST_FILES = 20, CONTEXT_LINES = 6 };

typedef struct {
    const char *path;
    Figure weight;
} HotFile;

static int compare_files(gconstpointer left, gconstpointer right)
{
    const HotFile *a = left, *b = right;
    const int by_weight = COMPARE(b->weight, a->weight);
    return by_weight ? by_weight : strcmp(a->path, b->path);
}

/* HotFile, heaviest first. The filters choose files; a file shows all of its lines. */
static GArray *rank_files(const MeasuredLines *measured, GError **error)
{
    View *view = measured->view;
    const Kind kind = dataset_has(view->dataset, KIND_LINE) ? KIND_LINE : KIND_LINE_COUNT;
    const Slot slot = kind == KIND_LINE ? SLOT_SELF : SLOT_CALLS;
    const Summary *lines =
        measured->own && kind == KIND_LINE ? measured->own : view_summary(view, kind, error);
    if (!lines)
        return NULL;
    g_autofree Figure *weights = g_new0(Figure, (size_t)catalog_last_text(view->catalog) + 1);
    for (Id item = 1; item <= summary_last_item(lines); item++) {
        const Tally *tally = summary_tally(lines, item);
        const Id file = catalog_item(view->catalog, kind, item)->key.file;
        if (tally && selection_keeps_item(view->selection, view->catalog, kind, item))
            figure_add(&weights[file], tally->sums[slot]);
    }
    GArray *files = g_array_new(FALSE, FALSE, sizeof(HotFile));
    for (Id file = 1; file <= catalog_last_text(view->catalog); file++) {
        const HotFile hot = {.path = catalog_text(view->catalog, file), .weight = weights[file]};
        if (hot.weight > 0)
            g_array_append_val(files, hot);
    }
    g_array_sort(files, compare_files);
    return files;
}

/* Whether a line has more than its time alone, which is the only further column. */
static bool shows_inlined_code(const Listing *listing)
{
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = listing_line(listing, i);
        if (line->further &&
            cell_number(line->further[0]) != cell_number(figure_cell(line->self, listing->divisor)))
            return true;
    }
    return false;
}

/* A warning about one file goes under that file, and not to the top of the page. */
static Table *annotate_file(const MeasuredLines *measured, const char *path, const SourcePlaces *places,
                            GError **error)
{
    GPtrArray *warnings = measured->view->document->warnings;
    const guint earlier_warnings = warnings->len;
    g_autoptr(Listing) listing = annotate_source(measured, path, places, error);
    if (!listing)
        return NULL;
    listing_fold(listing, CONTEXT_LINES);
    const bool may_have_inlined = measured->own && !measured->view->selection->own_code;
    const bool has_inlined = may_have_inlined && shows_inlined_code(listing);
    if (may_have_inlined && !has_inlined)
        g_array_set_size(listing->further, 0);
    Table *table = listing_table_create(path, listing);
    listing_table_add(table, listing);
    if (has_inlined)
        table_remark(table, "A line's self includes the code inlined at it, and `alone` does not.");
    while (warnings->len > earlier_warnings)
        g_ptr_array_add(table->remarks, g_ptr_array_steal_index(warnings, earlier_warnings));
    return table;
}

GPtrArray *depict_sources(View *view, const SourcePlaces *places, guint *others, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_destroy);
    *others = 0;
    if (view->selection->focus) /* lines know nothing of paths */
        return g_steal_pointer(&tables);
    if (!dataset_has(view->dataset, KIND_LINE) && !dataset_has(view->dataset, KIND_LINE_COUNT))
        return g_steal_pointer(&tables);
    g_auto(MeasuredLines) measured = {0};
    if (!measured_lines_init_with_inlined(&measured, view, error))
        return NULL;
    g_autoptr(GArray) files = rank_files(&measured, error);
    if (!files)
        return NULL;
    if (!selection_check(view->selection, error))
        return NULL;
    for (guint i = 0; i < MIN(files->len, MOST_FILES); i++) {
        Table *table = annotate_file(&measured, g_array_index(files, HotFile, i).path, places, error);
        if (!table)
            return NULL;
        g_ptr_array_add(tables, table);
    }
    *others = files->len - tables->len;
    return g_steal_pointer(&tables);
}
