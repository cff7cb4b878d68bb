#include "lib/report/annotate.h"

#include "lib/model/bare_name.h"
#include "lib/source/bounds.h"
#include "lib/source/path.h"
#include "lib/util/suggest.h"

#include <string.h>

enum { NAMES_LISTED = 8 };

typedef struct {
    View *view;
    const SourcePlaces *places;
    const Summary *summaries[KIND_COUNT]; /* of times over the selected peers, and of counts over all */
} Annotator;

typedef struct {
    const char *file;
    const char *location; /* NULL: look for it */
    const char *routine;
    uint32_t first;
    uint32_t last;
} Extent;

/* Runs the statement after it for each item of a timed or counted line. */
#define EACH_LINE_ITEM(kind, item, annotator)                                \
    for (Kind(kind) = KIND_LINE; (kind) <= KIND_LINE_COUNT; (kind)++)        \
        for (const Item *(item) = next_item(annotator, kind, NO_ID); (item); \
             (item) = next_item(annotator, kind, (item)->id))

static const Item *next_item(const Annotator *annotator, Kind kind, Id after)
{
    const Summary *summary = annotator->summaries[kind];
    for (Id id = after + 1; id <= summary_last_item(summary); id++) {
        const Item *item = catalog_item(annotator->view->catalog, kind, id);
        if (summary_tally(summary, id) && item->key.file && item->key.line)
            return item;
    }
    return NULL;
}

static bool start(Annotator *annotator, GError **error)
{
    View *view = annotator->view;
    if (!dataset_has(view->dataset, KIND_LINE_COUNT) && !view_require(view, KIND_LINE, error))
        return false;
    annotator->summaries[KIND_LINE] = view_summary(view, KIND_LINE, error);
    if (annotator->summaries[KIND_LINE])
        annotator->summaries[KIND_LINE_COUNT] = dataset_summary(view->dataset, KIND_LINE_COUNT, error);
    return annotator->summaries[KIND_LINE_COUNT] != NULL;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const ListingLine *)a)->number, ((const ListingLine *)b)->number);
}

/* A profile that does not place its routines may know a source by its name alone, which two can share. */
static bool is_of_other_routine(const Catalog *catalog, const Extent *extent, const Item *item)
{
    const Routine *routine =
        extent->routine && item->key.routine ? catalog_routine(catalog, item->key.routine) : NULL;
    if (!routine || routine->file || strchr(extent->file, '/'))
        return false;
    g_autofree char *own = bare_name(routine->name), *listed = bare_name(extent->routine);
    return strcmp(own, listed) != 0;
}

/* One entry for each item, and for each line of the source; they are merged afterwards. */
static void gather(const Annotator *annotator, const Extent *extent, Listing *listing)
{
    const Catalog *catalog = annotator->view->catalog;
    const Id file = catalog_find_text(catalog, extent->file);
    const uint32_t last = listing->source ? MIN(extent->last, listing->source->lines->len) : 0;
    for (uint32_t number = extent->first; number <= last; number++) {
        const ListingLine line = {number, source_text_line(listing->source, number), FIGURE_UNKNOWN,
                                  FIGURE_UNKNOWN};
        g_array_append_val(listing->lines, line);
    }
    EACH_LINE_ITEM(kind, item, annotator)
    {
        if (item->key.file != file || item->key.line < extent->first || item->key.line > extent->last ||
            is_of_other_routine(catalog, extent, item))
            continue;
        const Figure *sums = summary_tally(annotator->summaries[kind], item->id)->sums;
        const ListingLine line = {item->key.line,
                                  item->text,
                                  sums[SLOT_SELF],
                                  sums[SLOT_CALLS],
                                  catalog_text(catalog, item->key.label),
                                  item->flags & ITEM_APPROXIMATE};
        g_array_append_val(listing->lines, line);
        listing->counted |= kind == KIND_LINE_COUNT;
    }
}

/* Gives whether the run's text of some line is not the source's. The sort is stable, so the source's is
 * shown. */
static bool merge_lines(Listing *listing)
{
    g_array_sort(listing->lines, compare_numbers);
    bool differs = false;
    guint kept = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine line = *listing_line(listing, i);
        ListingLine *into = kept ? listing_line(listing, kept - 1) : NULL;
        if (!into || into->number != line.number) {
            differs |= listing->source && !source_text_line(listing->source, line.number);
            *listing_line(listing, kept++) = line;
            continue;
        }
        differs |= source_lines_differ(into->text, line.text);
        into->text = into->text ? into->text : line.text;
        into->blocks = into->blocks ? into->blocks : line.blocks;
        into->approximate |= line.approximate;
        figure_add(&into->self, line.self);
        figure_add(&into->count, line.count);
    }
    g_array_set_size(listing->lines, kept);
    return differs;
}

static bool lies_in(const Extent *extent, const char *file, uint32_t line)
{
    return g_strcmp0(file, extent->file) == 0 && line >= extent->first && line <= extent->last;
}

static void add_part(GArray *parts, const char *name, Figure self)
{
    for (guint i = 0; i < parts->len; i++) {
        if (strcmp(g_array_index(parts, ListingPart, i).name, name) == 0) {
            figure_add(&g_array_index(parts, ListingPart, i).self, self);
            return;
        }
    }
    const ListingPart part = {name, self};
    if (self > 0)
        g_array_append_val(parts, part);
}

static int compare_parts(gconstpointer left, gconstpointer right)
{
    const ListingPart *a = left, *b = right;
    return a->self != b->self ? COMPARE(b->self, a->self) : strcmp(a->name, b->name);
}

/* By routine id: whether the routine is written in the extent. */
static bool *routines_within(const Catalog *catalog, const Extent *extent)
{
    bool *within = g_new0(bool, (size_t)catalog_last_routine(catalog) + 1);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        within[id] = lies_in(extent, routine->file, routine->line) ||
                     (!routine->file && strcmp(routine->name, extent->routine) == 0);
    }
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE); id++) {
        const Item *item = catalog_item(catalog, KIND_LINE, id);
        within[item->key.routine] |= item->key.routine &&
                                     lies_in(extent, catalog_text(catalog, item->key.file), item->key.line) &&
                                     !is_of_other_routine(catalog, extent, item);
    }
    return within;
}

/* The flat profile gives a routine the time of all its machine code, wherever that was written. */
static bool find_time_elsewhere(View *view, const Extent *extent, Listing *listing, GError **error)
{
    const Catalog *catalog = view->catalog;
    const Summary *inlined = view_summary(view, KIND_INLINE, error);
    const Summary *lines = inlined ? view_summary(view, KIND_LINE, error) : NULL;
    if (!lines)
        return false;
    g_autofree bool *within = routines_within(catalog, extent);
    for (Id id = 1; id <= summary_last_item(inlined); id++) {
        const ItemKey *key = &catalog_item(catalog, KIND_INLINE, id)->key;
        if (summary_tally(inlined, id) && within[key->parent] && !within[key->routine]) {
            add_part(listing->elsewhere, catalog_routine(catalog, key->routine)->name,
                     summary_tally(inlined, id)->sums[SLOT_SELF]);
        }
    }
    for (Id id = 1; id <= summary_last_item(lines); id++) {
        const ItemKey *key = &catalog_item(catalog, KIND_LINE, id)->key;
        const char *file = catalog_text(catalog, key->file);
        if (summary_tally(lines, id) && within[key->routine] && file && strcmp(file, extent->file) != 0)
            add_part(listing->elsewhere, source_name(file), summary_tally(lines, id)->sums[SLOT_SELF]);
    }
    g_array_sort(listing->elsewhere, compare_parts);
    return true;
}

static Listing *list_extent(const Annotator *annotator, const Extent *extent, GError **error)
{
    View *view = annotator->view;
    g_autofree char *found =
        extent->location ? NULL : source_locate(annotator->places, view->run, extent->file);
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing = (Listing){.file = extent->file,
                         .routine = extent->routine,
                         .source = source_text_read(found ? found : extent->location),
                         .lines = g_array_new(FALSE, FALSE, sizeof(ListingLine)),
                         .elsewhere = g_array_new(FALSE, FALSE, sizeof(ListingPart)),
                         .timed = dataset_has(view->dataset, KIND_LINE),
                         .divisor = view_divisor(view),
                         .base = view->dataset->totals[KIND_LINE_COUNT].sums[SLOT_CALLS]};
    const char *base = NULL;
    if (listing->timed &&
        (!view_time_base(view, &base, error) || !view_statistic(view, base, &listing->base, error)))
        return NULL;
    Extent shown = *extent;
    if (extent->routine)
        source_widen_to_routine(listing->source, extent->routine, &shown.first, &shown.last);
    gather(annotator, &shown, listing);
    const bool differs = merge_lines(listing);
    if (extent->routine && listing->timed && !find_time_elsewhere(view, &shown, listing, error))
        return NULL;
    if (!listing->source) {
        document_warn(
            view->document,
            "%s was not found, so only the lines that the run keeps are shown; give --source-dir DIR "
            "or --path-map OLD=NEW",
            extent->file);
    } else if (differs || run_source_changed(view->run, extent->file, listing->source)) {
        document_warn(view->document,
                      "%s has changed since the profile, so figures may stand beside the wrong lines; "
                      "`report --statements` shows the text as it was",
                      listing->source->location);
    }
    return g_steal_pointer(&listing);
}

Listing *annotate_source(View *view, const char *file, const SourcePlaces *places, GError **error)
{
    Annotator annotator = {view, places};
    return start(&annotator, error)
               ? list_extent(&annotator, &(Extent){file, NULL, NULL, 1, UINT32_MAX}, error)
               : NULL;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *files_of_run(const Annotator *annotator)
{
    const Catalog *catalog = annotator->view->catalog;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *files = g_ptr_array_new();
    Id previous = NO_ID;
    EACH_LINE_ITEM(kind, item, annotator)
    {
        gpointer file = (gpointer)catalog_text(catalog, item->key.file);
        if (item->key.file != previous && g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
        previous = item->key.file;
    }
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        gpointer file = (gpointer)catalog_routine(catalog, id)->file;
        if (file && g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
    }
    g_ptr_array_sort(files, compare_paths);
    return files;
}

/* `here` is the name as a whole path, if there is such a file. 0: no fit. */
static unsigned fit_of(const Annotator *annotator, const char *file, const char *name, const char *here)
{
    g_autofree char *mapped = source_map_path(annotator->places, file);
    if (!source_paths_agree(file, name) && !source_paths_agree(mapped, name))
        return 0;
    g_autofree char *found = here ? source_locate(annotator->places, annotator->view->run, file) : NULL;
    if (strcmp(file, name) == 0 || (found && strcmp(found, here) == 0))
        return UINT_MAX;
    if (source_path_ends(file, name) || source_path_ends(mapped, name))
        return UINT_MAX - 1;
    return here && !found ? source_paths_agree(file, here) : 0;
}

/* Adds nothing if no file fits. */
static bool find_file(const Annotator *annotator, const GPtrArray *files, const char *name, const char *here,
                      GArray *extents, GError **error)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    unsigned best_fit = 1;
    for (guint i = 0; i < files->len; i++) {
        const unsigned fit = fit_of(annotator, files->pdata[i], name, here);
        if (fit > best_fit)
            g_ptr_array_set_size(best, 0);
        best_fit = MAX(best_fit, fit);
        if (fit == best_fit)
            g_ptr_array_add(best, files->pdata[i]);
    }
    if (best->len == 1) {
        const bool suffixed = strchr(source_name(name), '.') != NULL; /* else `here` may be the program */
        const Extent extent = {best->pdata[0], suffixed && !annotator->places->folders ? here : NULL, NULL, 1,
                               UINT32_MAX};
        g_array_append_val(extents, extent);
    }
    if (best->len <= 1)
        return true;
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < MIN(best->len, NAMES_LISTED); i++)
        g_string_append_printf(listed, "\n  %s", (const char *)best->pdata[i]);
    return fail(error, ERROR_USAGE, "'%s' is ambiguous: the run has %u such files. Give more of the path:%s",
                name, best->len, listed->str);
}

/* C++ parameters, a namespace or Fortran module, and Fortran's underscore and case may be left off. */
static bool goes_by(const Routine *routine, const char *name)
{
    g_autofree char *bare = bare_name(routine->name);
    if (g_str_has_suffix(bare, "_"))
        bare[strlen(bare) - 1] = '\0';
    const size_t length = strlen(name), whole = strlen(bare);
    const char *tail = bare + whole - MIN(length, whole);
    return g_ascii_strcasecmp(tail, name) == 0 && (tail == bare || tail[-1] == ':' || tail[-1] == ' ' ||
                                                   (tail - bare >= 5 && strncmp(tail - 5, "_MOD_", 5) == 0));
}

/* The lines that the run knows to be the routine's. */
static Extent extent_of(const Annotator *annotator, const Routine *routine)
{
    const Catalog *catalog = annotator->view->catalog;
    Extent extent = {routine->file, NULL, routine->name, routine->line,
                     MAX(routine->line, routine->end_line)};
    EACH_LINE_ITEM(kind, item, annotator)
    {
        if (item->key.routine != routine->id)
            continue;
        const char *file = catalog_text(catalog, item->key.file);
        extent.file = extent.file ? extent.file : file;
        if (strcmp(file, extent.file) != 0)
            continue;
        extent.first = extent.first ? MIN(extent.first, item->key.line) : item->key.line;
        extent.last = MAX(extent.last, item->key.line);
    }
    return extent;
}

static int compare_extents(gconstpointer left, gconstpointer right)
{
    const Extent *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : COMPARE(a->first, b->first);
    return order ? order : strcmp(a->routine, b->routine);
}

/* Instances of a template share their lines, which are listed once. */
static void merge_extents(GArray *extents)
{
    g_array_sort(extents, compare_extents);
    for (guint i = 1; i < extents->len;) {
        Extent *extent = &g_array_index(extents, Extent, i), *before = extent - 1;
        if (strcmp(extent->file, before->file) == 0 && extent->first <= before->last) {
            before->last = MAX(before->last, extent->last);
            g_array_remove_index(extents, i);
        } else {
            i++;
        }
    }
}

/* Gives whether any routine has the name, even one without lines. */
static bool find_routines(const Annotator *annotator, const char *name, bool exactly, GArray *extents)
{
    const Catalog *catalog = annotator->view->catalog;
    bool named = false;
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        if (exactly ? strcmp(routine->name, name) != 0 && strcmp(routine->symbol, name) != 0
                    : !goes_by(routine, name))
            continue;
        named = true;
        const Extent extent = extent_of(annotator, routine);
        if (extent.file && extent.first)
            g_array_append_val(extents, extent);
    }
    merge_extents(extents);
    return named;
}

static bool fail_unknown(const Annotator *annotator, const GPtrArray *files, const char *name, GError **error)
{
    const Catalog *catalog = annotator->view->catalog;
    Suggestion suggestion = {.typed = name};
    for (guint i = 0; i < files->len; i++)
        suggestion_offer(&suggestion, source_name(files->pdata[i]));
    for (Id id = 1; id <= catalog_last_routine(catalog); id++)
        suggestion_offer(&suggestion, catalog_routine(catalog, id)->name);
    g_autofree char *advice =
        suggestion_words(&suggestion, "", "; `profkit report --statements` names those it has");
    return fail(error, ERROR_NO_DATA, "the run has no source file or routine '%s'%s", name, advice);
}

static bool find_extents(const Annotator *annotator, const char *name, const char *here, GArray *extents,
                         GError **error)
{
    g_autoptr(GPtrArray) files = files_of_run(annotator);
    const bool file_first = strpbrk(name, "./") != NULL; /* `solve` is the routine rather than solve.c */
    if (file_first && !find_file(annotator, files, name, here, extents, error))
        return false;
    const bool named = !extents->len && (find_routines(annotator, name, true, extents) ||
                                         find_routines(annotator, name, false, extents));
    if (!extents->len && !file_first && !find_file(annotator, files, name, here, extents, error))
        return false;
    if (!extents->len && named) {
        return fail(error, ERROR_NO_DATA, "the run does not know the source lines of %s; compile it with -g",
                    name);
    }
    return extents->len || fail_unknown(annotator, files, name, error);
}

GPtrArray *annotate_named(View *view, const char *name, const SourcePlaces *places, GError **error)
{
    Annotator annotator = {view, places};
    g_autofree char *here =
        g_file_test(name, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(name, NULL) : NULL;
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(Extent));
    if (!start(&annotator, error) || !find_extents(&annotator, name, here, extents, error))
        return NULL;
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_destroy);
    for (guint i = 0; i < extents->len; i++) {
        Listing *listing = list_extent(&annotator, &g_array_index(extents, Extent, i), error);
        if (!listing)
            return NULL;
        g_ptr_array_add(listings, listing);
    }
    return g_steal_pointer(&listings);
}

Table *listings_table(const GPtrArray *listings)
{
    static const Column columns[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},   {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS}, {"file", "file", COLUMN_PATH, SHOW_LONG},
        {"line", "line", COLUMN_ID, SHOW_ALWAYS},      {"source", "source", COLUMN_TEXT, SHOW_ALWAYS},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA},
    };
    Table *table = table_create("annotation", "Annotated source");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < listings->len; i++) {
        const Listing *listing = listings->pdata[i];
        for (guint index = 0; index < listing->lines->len; index++) {
            const ListingLine *line = listing_line(listing, index);
            const Figure weight = listing->timed ? line->self : line->count;
            if (line->folded)
                continue;
            table_start_row(table,
                            (index ? listing_line(listing, index - 1)->folded : i > 0) ? ROW_GAP_ABOVE : 0);
            table_put(table, figure_known(weight) ? ratio_cell(weight, listing->base, 100) : BLANK_CELL);
            table_put(table,
                      figure_known(line->self) ? figure_cell(line->self, listing->divisor) : BLANK_CELL);
            table_put(table, figure_known(line->count) ? integer_cell(line->count) : BLANK_CELL);
            table_put(table, text_cell(listing->file));
            table_put(table, line_cell(line->number));
            table_put(table, text_cell(line->text ? table_keep(table, "%s", line->text) : NULL));
            table_put(table, flag_cell(line->approximate));
        }
    }
    return table;
}
