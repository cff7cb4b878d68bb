#include "lib/report/annotate.h"

#include "lib/report/cost_elsewhere.h"
#include "lib/source/bounds.h"

#include <string.h>

/* ---- The listing's lines ---- */

static void add_source_lines(Listing *listing, const Extent *extent)
{
    const uint32_t last = MIN(extent->last, listing->source->lines->len);
    for (uint32_t number = extent->first; number <= last; number++) {
        const ListingLine line = {.number = number,
                                  .text = source_text_line(listing->source, number),
                                  .self = FIGURE_UNKNOWN,
                                  .count = FIGURE_UNKNOWN};
        g_array_append_val(listing->lines, line);
    }
}

static void add_measured_lines(Listing *listing, const MeasuredLines *measured, const Extent *extent)
{
    const Catalog *catalog = measured->view->catalog;
    const LineSpan lines = measured_lines_within(measured, extent);
    for (guint i = 0; i < lines.count; i++) {
        const MeasuredLine *figures = lines.members[i];
        const Item *item = figures->item;
        if (!extent_owns_line(extent, measured->view, item))
            continue;
        const ListingLine line = {.number = item->key.line,
                                  .text = item->text,
                                  .self = figures->sums[SLOT_SELF],
                                  .count = figures->sums[SLOT_CALLS],
                                  .blocks = catalog_text(catalog, item->key.label),
                                  .approximate = item->flags & ITEM_APPROXIMATE};
        g_array_append_val(listing->lines, line);
        listing->counted |= figures->is_count;
    }
}

static int compare_numbers(gconstpointer left, gconstpointer right)
{
    const ListingLine *a = left, *b = right;
    return COMPARE(a->number, b->number);
}

static void merge_line(ListingLine *into, const ListingLine *line)
{
    if (!into->text)
        into->text = line->text;
    if (!into->blocks)
        into->blocks = line->blocks;
    into->approximate |= line->approximate;
    figure_add(&into->self, line->self);
    figure_add(&into->count, line->count);
}

/* Leaves one line for each number. The sort is stable, so the source's text is the one shown. Gives whether
 * the run's text of some line is not the source's. */
static bool merge_lines(Listing *listing)
{
    g_array_sort(listing->lines, compare_numbers);
    bool differs = false;
    guint kept = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine line = *listing_line(listing, i);
        ListingLine *previous = kept > 0 ? listing_line(listing, kept - 1) : NULL;
        if (previous && previous->number == line.number) {
            differs |= source_lines_differ(previous->text, line.text);
            merge_line(previous, &line);
        } else {
            const bool past_the_end = listing->source && !source_text_line(listing->source, line.number);
            differs |= past_the_end;
            *listing_line(listing, kept++) = line;
        }
    }
    g_array_set_size(listing->lines, kept);
    return differs;
}

/* ---- Further counters ---- */

static void add_further_columns(Listing *listing, const MeasuredLines *measured)
{
    const View *view = measured->view;
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Column));
    for (guint index = 0; index < further_count(view); index++) {
        const Further *further = further_at(view, index);
        const Column column = {.key = "self",
                               .heading = further->heading.name,
                               .type = further_column_type(further),
                               .argument = (int)index,
                               .counter = &further->heading};
        g_array_append_val(columns, column);
    }
    if (measured->own) {
        listing->alone = (ColumnCounter){
            .name = "alone", .unit = view->counter->unit, .resolution = view_resolution(view)};
        const Column column = {.key = LISTING_ALONE_KEY,
                               .heading = listing->alone.name,
                               .type = COLUMN_TIME,
                               .argument = (int)columns->len,
                               .counter = &listing->alone};
        g_array_append_val(columns, column);
    }
    listing->further = columns;
}

static Figure sum_beside(const View *whose, LineSpan lines, const Extent *extent)
{
    Figure sum = 0;
    for (guint i = 0; i < lines.count; i++) {
        const MeasuredLine *line = lines.members[i];
        if (line->further == whose && extent_owns_line(extent, whose, line->item))
            figure_add(&sum, line->further_self);
    }
    return sum;
}

/* `lines` are all of one number. */
static Cell further_cell_of(const Further *further, LineSpan lines, const Extent *extent)
{
    FurtherSum sum = {.parts = {FIGURE_UNKNOWN, FIGURE_UNKNOWN}};
    for (FurtherPart part = 0; part < PART_COUNT; part++) {
        const View *view = further->views[part];
        if (!view || !dataset_has(view->dataset, KIND_LINE))
            continue;
        sum.parts[part] = sum_beside(view, lines, extent);
    }
    return further_cell(further, sum, false);
}

static void add_further_cells(Listing *listing, const MeasuredLines *measured, const Extent *extent)
{
    const guint columns = listing->further->len;
    if (columns == 0)
        return;
    listing->further_cells = g_new(Cell, (size_t)listing->lines->len * columns);
    for (guint i = 0; i < listing->lines->len; i++) {
        ListingLine *line = listing_line(listing, i);
        if (!figure_known(line->self))
            continue;
        const Extent one_line = {.file = extent->file, .first = line->number, .last = line->number};
        const LineSpan lines = measured_lines_within(measured, &one_line);
        line->further = listing->further_cells + (size_t)i * columns;
        for (guint index = 0; index < further_count(measured->view); index++)
            line->further[index] = further_cell_of(further_at(measured->view, index), lines, extent);
        if (measured->own) {
            line->further[columns - 1] =
                figure_cell(sum_beside(measured->view, lines, extent), listing->divisor);
        }
    }
}

/* ---- Listings ---- */

/* NULL if it is not found. */
static SourceText *read_source(const Run *run, const SourcePlaces *places, const Extent *extent)
{
    if (extent->location)
        return source_text_read(extent->location);
    g_autofree char *location = source_locate(places, run, extent->file);
    return source_text_read(location);
}

static bool set_base(Listing *listing, View *view, GError **error)
{
    if (!listing->timed) {
        listing->base = view->dataset->totals[KIND_LINE_COUNT].sums[SLOT_CALLS];
        return true;
    }
    const char *statistic = NULL;
    if (!view_time_base(view, &statistic, error))
        return false;
    return view_statistic(view, statistic, &listing->base, error);
}

static void warn_of_source(const View *view, const Listing *listing, bool lines_differ)
{
    if (!listing->source) {
        document_warn(
            view->document,
            "%s was not found, so only the lines that the run keeps are shown; give --source-dir DIR "
            "or --path-map OLD=NEW",
            listing->file);
    } else if (lines_differ || run_source_changed(view->run, listing->file, listing->source)) {
        document_warn(view->document,
                      "%s has changed since the profile, so figures may stand beside the wrong lines; "
                      "`report --statements` shows the text as it was",
                      listing->source->location);
    }
}

/* `elsewhere` is NULL unless the extent is a routine's and the run has figures of lines. `previous` is the
 * listing before, or NULL. */
static Listing *list_extent(const MeasuredLines *measured, Extent extent, const CostElsewhere *elsewhere,
                            const Listing *previous, const SourcePlaces *places, GError **error)
{
    View *view = measured->view;
    const bool same_file = previous && strcmp(previous->file, extent.file) == 0;
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing = (Listing){.file = extent.file,
                         .routine = extent.routine,
                         .source = same_file ? previous->source : read_source(view->run, places, &extent),
                         .owns_source = !same_file,
                         .lines = g_array_new(FALSE, FALSE, sizeof(ListingLine)),
                         .elsewhere = g_array_new(FALSE, FALSE, sizeof(ListingPart)),
                         .timed = dataset_has(view->dataset, KIND_LINE),
                         .divisor = view_divisor(view)};
    add_further_columns(listing, measured);
    if (!set_base(listing, view, error))
        return NULL;
    if (extent.routine)
        source_widen_to_routine(listing->source, extent.routine, &extent.first, &extent.last);
    if (listing->source)
        add_source_lines(listing, &extent);
    add_measured_lines(listing, measured, &extent);
    const bool lines_differ = merge_lines(listing);
    add_further_cells(listing, measured, &extent);
    if (elsewhere)
        cost_elsewhere_find(elsewhere, &extent, listing->elsewhere);
    warn_of_source(view, listing, lines_differ);
    return g_steal_pointer(&listing);
}

Listing *annotate_source(const MeasuredLines *measured, const char *file, const SourcePlaces *places,
                         GError **error)
{
    return list_extent(measured, whole_file_extent(file), NULL, NULL, places, error);
}

GPtrArray *annotate_named(View *view, const char *name, const SourcePlaces *places, GError **error)
{
    g_auto(MeasuredLines) measured = {0};
    if (!measured_lines_init(&measured, view, error))
        return NULL;
    g_autofree char *local_file =
        g_file_test(name, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(name, NULL) : NULL;
    const ExtentQuery query = {.name = name, .local_file = local_file, .places = places};
    g_autoptr(GArray) extents = find_extents(&measured, &query, error);
    if (!extents)
        return NULL;
    g_autoptr(CostElsewhere) elsewhere = NULL;
    if (g_array_index(extents, Extent, 0).routine && dataset_has(view->dataset, KIND_LINE) &&
        !view->selection->own_code) {
        elsewhere = cost_elsewhere_create(&measured, error);
        if (!elsewhere)
            return NULL;
    }
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_destroy);
    for (guint i = 0; i < extents->len; i++) {
        const Listing *previous = i > 0 ? listings->pdata[i - 1] : NULL;
        Listing *listing =
            list_extent(&measured, g_array_index(extents, Extent, i), elsewhere, previous, places, error);
        if (!listing)
            return NULL;
        g_ptr_array_add(listings, listing);
    }
    return g_steal_pointer(&listings);
}
