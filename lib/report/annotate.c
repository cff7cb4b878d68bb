#include "lib/report/annotate.h"

#include "lib/model/bare_name.h"
#include "lib/source/bounds.h"
#include "lib/source/path.h"

#include <string.h>

static bool extent_holds(const Extent *extent, const char *file, uint32_t line)
{
    return line >= extent->first && line <= extent->last && g_strcmp0(file, extent->file) == 0;
}

/* A profile that does not place its routines may know a source by its name alone, which two can share. And
 * a routine that holds the lines inlined into it stretches over those of others. */
static bool is_of_other_routine(const View *view, const Extent *extent, const Item *line)
{
    const Routine *routine = catalog_routine(view->catalog, line->key.routine);
    if (!extent->routine || !routine)
        return false;
    const bool is_placed = routine->file || strchr(extent->file, '/');
    if (is_placed && !(view->run->flags & RUN_HOSTED_LINES))
        return false;
    g_autofree char *own_name = bare_name(routine->name);
    g_autofree char *listed_name = bare_name(extent->routine);
    return strcmp(own_name, listed_name) != 0;
}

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
    const GPtrArray *lines = measured_lines_of_file(measured, extent->file);
    if (!lines)
        return;
    for (guint i = 0; i < lines->len; i++) {
        const MeasuredLine *figures = lines->pdata[i];
        const Item *item = figures->item;
        if (item->key.line < extent->first || item->key.line > extent->last)
            continue;
        if (is_of_other_routine(measured->view, extent, item))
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

/* ---- A routine's time outside its own lines ---- */

static void add_part(GArray *parts, const char *name, Figure self)
{
    if (self <= 0)
        return;
    for (guint i = 0; i < parts->len; i++) {
        ListingPart *part = &g_array_index(parts, ListingPart, i);
        if (strcmp(part->name, name) == 0) {
            figure_add(&part->self, self);
            return;
        }
    }
    const ListingPart part = {.name = name, .self = self};
    g_array_append_val(parts, part);
}

static int compare_parts(gconstpointer left, gconstpointer right)
{
    const ListingPart *a = left, *b = right;
    const int by_time = COMPARE(b->self, a->self);
    return by_time ? by_time : strcmp(a->name, b->name);
}

/* By routine id: whether the routine is written in the extent. */
static bool *routines_within(const View *view, const Extent *extent)
{
    const Catalog *catalog = view->catalog;
    bool *within = g_new0(bool, (size_t)catalog_last_routine(catalog) + 1);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        if (routine->file && !(view->run->flags & RUN_HOSTED_LINES)) {
            within[id] = extent_holds(extent, routine->file, routine->line);
        } else {
            within[id] = strcmp(routine->name, extent->routine) == 0;
        }
    }
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE); id++) {
        const Item *line = catalog_item(catalog, KIND_LINE, id);
        if (!line->key.routine ||
            !extent_holds(extent, catalog_text(catalog, line->key.file), line->key.line))
            continue;
        if (!is_of_other_routine(view, extent, line))
            within[line->key.routine] = true;
    }
    return within;
}

/* The flat profile gives a routine the time of all its machine code, wherever that was written. */
static bool add_time_elsewhere(Listing *listing, View *view, const Extent *extent, GError **error)
{
    const Catalog *catalog = view->catalog;
    const Summary *inlined = view_summary(view, KIND_INLINE, error);
    if (!inlined)
        return false;
    const Summary *lines = view_summary(view, KIND_LINE, error);
    if (!lines)
        return false;
    g_autofree bool *within = routines_within(view, extent);
    for (Id id = 1; id <= summary_last_item(inlined); id++) {
        const ItemKey *key = &catalog_item(catalog, KIND_INLINE, id)->key;
        const Tally *tally = summary_tally(inlined, id);
        if (tally && within[key->parent] && !within[key->routine]) {
            add_part(listing->elsewhere, catalog_routine(catalog, key->routine)->name,
                     tally->sums[SLOT_SELF]);
        }
    }
    for (Id id = 1; id <= summary_last_item(lines); id++) {
        const ItemKey *key = &catalog_item(catalog, KIND_LINE, id)->key;
        const Tally *tally = summary_tally(lines, id);
        const char *file = catalog_text(catalog, key->file);
        if (tally && within[key->routine] && file && strcmp(file, extent->file) != 0)
            add_part(listing->elsewhere, source_name(file), tally->sums[SLOT_SELF]);
    }
    g_array_sort(listing->elsewhere, compare_parts);
    return true;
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

static Listing *list_extent(const MeasuredLines *measured, Extent extent, const SourcePlaces *places,
                            GError **error)
{
    View *view = measured->view;
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing = (Listing){.file = extent.file,
                         .routine = extent.routine,
                         .source = read_source(view->run, places, &extent),
                         .lines = g_array_new(FALSE, FALSE, sizeof(ListingLine)),
                         .elsewhere = g_array_new(FALSE, FALSE, sizeof(ListingPart)),
                         .timed = dataset_has(view->dataset, KIND_LINE),
                         .divisor = view_divisor(view)};
    if (!set_base(listing, view, error))
        return NULL;
    if (extent.routine)
        source_widen_to_routine(listing->source, extent.routine, &extent.first, &extent.last);
    if (listing->source)
        add_source_lines(listing, &extent);
    add_measured_lines(listing, measured, &extent);
    const bool lines_differ = merge_lines(listing);
    if (extent.routine && listing->timed && !add_time_elsewhere(listing, view, &extent, error))
        return NULL;
    warn_of_source(view, listing, lines_differ);
    return g_steal_pointer(&listing);
}

Listing *annotate_source(const MeasuredLines *measured, const char *file, const SourcePlaces *places,
                         GError **error)
{
    return list_extent(measured, whole_file_extent(file), places, error);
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
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_destroy);
    for (guint i = 0; i < extents->len; i++) {
        Listing *listing = list_extent(&measured, g_array_index(extents, Extent, i), places, error);
        if (!listing)
            return NULL;
        g_ptr_array_add(listings, listing);
    }
    return g_steal_pointer(&listings);
}
