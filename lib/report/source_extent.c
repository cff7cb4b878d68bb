#include "lib/report/source_extent.h"

#include "lib/model/bare_name.h"
#include "lib/model/short_name.h"
#include "lib/select/name_list.h"
#include "lib/select/own_lines.h"
#include "lib/source/path.h"
#include "lib/util/suggest.h"

#include <string.h>

enum { AMBIGUOUS_FILES_LISTED = 8 };

static void add_measured_lines(MeasuredLines *measured, Kind kind, const Summary *summary)
{
    for (Id id = 1; id <= summary_last_item(summary); id++) {
        const Item *item = catalog_item(measured->view->catalog, kind, id);
        const Tally *tally = summary_tally(summary, id);
        if (!tally || !item->key.file || !item->key.line)
            continue;
        const MeasuredLine line = {.item = item, .sums = tally->sums, .is_count = kind == KIND_LINE_COUNT};
        g_array_append_val(measured->lines, line);
    }
}

/* Lines whose figures stand beside those of the view's own. */
static void add_lines_beside(MeasuredLines *measured, const View *whose, const Summary *summary)
{
    static const Figure no_cost[MAX_SLOTS] = {0, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN,
                                              FIGURE_UNKNOWN};
    const guint first = measured->lines->len;
    add_measured_lines(measured, KIND_LINE, summary);
    for (guint i = first; i < measured->lines->len; i++) {
        MeasuredLine *line = &g_array_index(measured->lines, MeasuredLine, i);
        line->further = whose;
        line->further_self = line->sums[SLOT_SELF];
        line->sums = no_cost;
    }
}

static bool add_further_lines(MeasuredLines *measured, View *further, GError **error)
{
    const Summary *summary = view_summary(further, KIND_LINE, error);
    if (summary)
        add_lines_beside(measured, further, summary);
    return summary != NULL;
}

static bool add_own_lines(MeasuredLines *measured, const Summary *alone, GError **error)
{
    if (!own_lines_prepare(measured->view, error))
        return false;
    View *view = measured->view;
    measured->own = view->selection->own_code ? own_lines_pooled(view, NULL, error)
                                              : lines_with_inlined_code(view, error);
    if (!measured->own)
        return false;
    add_measured_lines(measured, KIND_LINE, measured->own);
    add_lines_beside(measured, measured->view, alone);
    return true;
}

static uint32_t number_of_line(const void *line)
{
    return ((const MeasuredLine *)line)->item->key.line;
}

static int compare_line_numbers(gconstpointer a, gconstpointer b)
{
    return COMPARE(number_of_line(*(const void *const *)a), number_of_line(*(const void *const *)b));
}

/* A GHFunc. Counts come by the million, and in order already. */
static void sort_lines_of_file(gpointer file, gpointer pointer, gpointer unused)
{
    (void)file;
    (void)unused;
    GPtrArray *lines = pointer;
    for (guint i = 1; i < lines->len; i++) {
        if (compare_line_numbers(&lines->pdata[i - 1], &lines->pdata[i]) > 0) {
            g_ptr_array_sort(lines, compare_line_numbers);
            return;
        }
    }
}

static GHashTable *group_by_file(const MeasuredLines *measured)
{
    GHashTable *by_file = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < measured->lines->len; i++) {
        const MeasuredLine *line = measured_line(measured, i);
        gpointer file = GUINT_TO_POINTER(line->item->key.file);
        GPtrArray *lines = g_hash_table_lookup(by_file, file);
        if (!lines) {
            lines = g_ptr_array_new();
            g_hash_table_insert(by_file, file, lines);
        }
        g_ptr_array_add(lines, (gpointer)line);
    }
    g_hash_table_foreach(by_file, sort_lines_of_file, NULL);
    return by_file;
}

static bool init_lines(MeasuredLines *measured, View *view, bool holds_more, GError **error)
{
    if (!dataset_has(view->dataset, KIND_LINE_COUNT) && !view_require(view, KIND_LINE, error))
        return false;
    const Summary *times = view_summary(view, KIND_LINE, error);
    if (!times)
        return false;
    const Summary *counts = dataset_summary(view->dataset, KIND_LINE_COUNT, error);
    if (!counts)
        return false;
    *measured = (MeasuredLines){.view = view, .lines = g_array_new(FALSE, FALSE, sizeof(MeasuredLine))};
    if (holds_more && !add_own_lines(measured, times, error))
        return false;
    if (!holds_more)
        add_measured_lines(measured, KIND_LINE, times);
    add_measured_lines(measured, KIND_LINE_COUNT, counts);
    for (guint index = 0; index < further_count(view); index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            View *further = further_at(view, index)->views[part];
            if (further && !add_further_lines(measured, further, error))
                return false;
        }
    }
    measured->by_file = group_by_file(measured);
    return true;
}

bool measured_lines_init(MeasuredLines *measured, View *view, GError **error)
{
    return init_lines(measured, view, view->selection->own_code, error);
}

bool measured_lines_init_with_inlined(MeasuredLines *measured, View *view, GError **error)
{
    const bool has_inlined = dataset_has(view->dataset, KIND_INLINED_LINE) && further_count(view) == 0;
    return init_lines(measured, view, view->selection->own_code || has_inlined, error);
}

void measured_lines_clear(MeasuredLines *measured)
{
    summary_destroy(measured->own);
    g_clear_pointer(&measured->lines, g_array_unref);
    g_clear_pointer(&measured->by_file, g_hash_table_unref);
}

bool extent_owns_line(const Extent *extent, const View *view, const Item *line)
{
    const Routine *routine = catalog_routine(view->catalog, line->key.routine);
    if (!extent->routine || !routine)
        return true;
    const bool is_placed = routine->file || strchr(extent->file, '/');
    if (is_placed && !(view->run->flags & RUN_HOSTED_LINES))
        return true;
    g_autofree char *own_name = bare_name(routine->name);
    g_autofree char *listed_name = bare_name(extent->routine);
    return strcmp(own_name, listed_name) == 0;
}

LineSpan span_within(const GPtrArray *by_line, uint32_t (*line_of)(const void *member), const Extent *extent)
{
    guint first = 0;
    for (guint end = by_line->len; first < end;) {
        const guint middle = first + (end - first) / 2;
        if (line_of(by_line->pdata[middle]) < extent->first) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    guint end = first;
    while (end < by_line->len && line_of(by_line->pdata[end]) <= extent->last)
        end++;
    return (LineSpan){.members = end > first ? by_line->pdata + first : NULL, .count = end - first};
}

LineSpan measured_lines_within(const MeasuredLines *measured, const Extent *extent)
{
    const Id file = catalog_find_text(measured->view->catalog, extent->file);
    const GPtrArray *lines = g_hash_table_lookup(measured->by_file, GUINT_TO_POINTER(file));
    return lines ? span_within(lines, number_of_line, extent) : (LineSpan){0};
}

/* ---- Files ---- */

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Each once, in order. */
static GPtrArray *files_of_run(const MeasuredLines *measured)
{
    const Catalog *catalog = measured->view->catalog;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *files = g_ptr_array_new();
    for (Id id = 1; id <= catalog_last_text(catalog); id++) {
        gpointer file = (gpointer)catalog_text(catalog, id);
        if (g_hash_table_contains(measured->by_file, GUINT_TO_POINTER(id)) && g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
    }
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        gpointer file = (gpointer)catalog_routine(catalog, id)->file;
        if (file && g_hash_table_add(seen, file))
            g_ptr_array_add(files, file);
    }
    g_ptr_array_sort(files, compare_paths);
    return files;
}

/* From worst to best. */
typedef enum {
    FIT_NONE,
    FIT_SHARED_PARTS, /* the run's file is not on this machine, and its path ends as the local file's does */
    FIT_TAIL,
    FIT_EXACT,
} FitType;

typedef struct {
    FitType type;
    unsigned shared_parts; /* of FIT_SHARED_PARTS */
} Fit;

static int compare_fits(Fit a, Fit b)
{
    return a.type != b.type ? COMPARE(a.type, b.type) : COMPARE(a.shared_parts, b.shared_parts);
}

static Fit fit_of(const Run *run, const char *file, const ExtentQuery *query)
{
    const char *name = query->name;
    g_autofree char *mapped = source_map_path(query->places, file);
    if (!source_paths_agree(file, name) && !source_paths_agree(mapped, name))
        return (Fit){.type = FIT_NONE};
    g_autofree char *location = query->local_file ? source_locate(query->places, run, file) : NULL;
    if (strcmp(file, name) == 0 || (location && strcmp(location, query->local_file) == 0))
        return (Fit){.type = FIT_EXACT};
    if (source_path_ends(file, name) || source_path_ends(mapped, name))
        return (Fit){.type = FIT_TAIL};
    if (!query->local_file || location)
        return (Fit){.type = FIT_NONE};
    const unsigned shared_parts = source_paths_agree(file, query->local_file);
    return (Fit){.type = shared_parts ? FIT_SHARED_PARTS : FIT_NONE, .shared_parts = shared_parts};
}

static GPtrArray *best_fitting_files(const Run *run, const GPtrArray *files, const ExtentQuery *query)
{
    GPtrArray *best = g_ptr_array_new();
    Fit best_fit = {.type = FIT_NONE};
    for (guint i = 0; i < files->len; i++) {
        const Fit fit = fit_of(run, files->pdata[i], query);
        const int order = compare_fits(fit, best_fit);
        if (fit.type == FIT_NONE || order < 0)
            continue;
        if (order > 0)
            g_ptr_array_set_size(best, 0);
        best_fit = fit;
        g_ptr_array_add(best, files->pdata[i]);
    }
    return best;
}

static bool fail_ambiguous(const char *name, const GPtrArray *files, GError **error)
{
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, AMBIGUOUS_FILES_LISTED); i++)
        g_string_append_printf(listed, "\n  %s", (const char *)files->pdata[i]);
    return fail(error, ERROR_USAGE, "'%s' is ambiguous: the run has %u such files. Give more of the path:%s",
                name, files->len, listed->str);
}

/* Adds nothing if no file fits. */
static bool add_file(const Run *run, const GPtrArray *files, const ExtentQuery *query, GArray *extents,
                     GError **error)
{
    g_autoptr(GPtrArray) best = best_fitting_files(run, files, query);
    if (best->len == 0)
        return true;
    if (best->len > 1)
        return fail_ambiguous(query->name, best, error);
    Extent extent = whole_file_extent(best->pdata[0]);
    const bool has_suffix =
        strchr(source_name(query->name), '.') != NULL; /* else the local file may be the program */
    if (has_suffix && !query->places->folders)
        extent.location = query->local_file;
    g_array_append_val(extents, extent);
    return true;
}

/* ---- Routines ---- */

typedef bool (*NameTest)(const Routine *routine, const char *name);

static bool has_exact_name(const Routine *routine, const char *name)
{
    g_autofree char *alias = routine_alias(routine);
    return strcmp(routine->name, name) == 0 || strcmp(routine->symbol, name) == 0 ||
           g_strcmp0(alias, name) == 0;
}

/* C++ parameters, a namespace or Fortran module, and Fortran's underscore and case may be left off. */
static bool has_short_name(const Routine *routine, const char *name)
{
    if (short_name_fits(name, routine->name))
        return true;
    g_autofree char *bare = bare_name(routine->name);
    if (g_str_has_suffix(bare, "_"))
        bare[strlen(bare) - 1] = '\0';
    if (strlen(bare) < strlen(name))
        return false;
    const size_t start = strlen(bare) - strlen(name);
    if (g_ascii_strcasecmp(bare + start, name) != 0)
        return false;
    g_autofree char *before = g_strndup(bare, start);
    return start == 0 || g_str_has_suffix(before, ":") || g_str_has_suffix(before, " ") ||
           g_str_has_suffix(before, "_MOD_");
}

/* Widens the extent to a line of its routine. The first such line gives it a file, if it has none. */
static void include_line(Extent *extent, const char *file, uint32_t line)
{
    if (!extent->file)
        extent->file = file;
    if (strcmp(file, extent->file) != 0)
        return;
    extent->first = extent->first ? MIN(extent->first, line) : line;
    extent->last = MAX(extent->last, line);
}

/* By routine id: for each that passes the test, the lines that the run knows to be its own. */
static Extent *extents_by_routine(const MeasuredLines *measured, NameTest test, const char *name)
{
    const Catalog *catalog = measured->view->catalog;
    Extent *extents = g_new0(Extent, (size_t)catalog_last_routine(catalog) + 1);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        if (test(routine, name)) {
            extents[id] = (Extent){.file = routine->file,
                                   .routine = routine->name,
                                   .first = routine->line,
                                   .last = MAX(routine->line, routine->end_line)};
        }
    }
    for (guint i = 0; i < measured->lines->len; i++) {
        const ItemKey *key = &measured_line(measured, i)->item->key;
        if (extents[key->routine].routine)
            include_line(&extents[key->routine], catalog_text(catalog, key->file), key->line);
    }
    return extents;
}

static int compare_extents(gconstpointer left, gconstpointer right)
{
    const Extent *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    if (order == 0)
        order = COMPARE(a->first, b->first);
    if (order == 0)
        order = strcmp(a->routine, b->routine);
    return order;
}

/* Instances of a template share their lines, which are listed once. */
static void merge_overlapping(GArray *extents)
{
    g_array_sort(extents, compare_extents);
    guint kept = 0;
    for (guint i = 0; i < extents->len; i++) {
        const Extent extent = g_array_index(extents, Extent, i);
        Extent *before = kept > 0 ? &g_array_index(extents, Extent, kept - 1) : NULL;
        if (before && strcmp(extent.file, before->file) == 0 && extent.first <= before->last) {
            before->last = MAX(before->last, extent.last);
        } else {
            g_array_index(extents, Extent, kept++) = extent;
        }
    }
    g_array_set_size(extents, kept);
}

/* Gives whether any routine passes the test, even one without lines. */
static bool add_routines(const MeasuredLines *measured, NameTest test, const char *name, GArray *extents)
{
    g_autofree Extent *by_routine = extents_by_routine(measured, test, name);
    bool any_named = false;
    for (Id id = 1; id <= catalog_last_routine(measured->view->catalog); id++) {
        const Extent *extent = &by_routine[id];
        any_named |= extent->routine != NULL;
        if (extent->file && extent->first)
            g_array_append_vals(extents, extent, 1);
    }
    merge_overlapping(extents);
    return any_named;
}

/* ---- Either ---- */

static bool fail_unknown(const Catalog *catalog, const GPtrArray *files, const char *name, GError **error)
{
    Suggestion suggestion = {.typed = name};
    for (guint i = 0; i < files->len; i++)
        suggestion_offer(&suggestion, source_name(files->pdata[i]));
    for (Id id = 1; id <= catalog_last_routine(catalog); id++)
        suggestion_offer(&suggestion, catalog_routine(catalog, id)->name);
    g_autofree char *advice =
        suggestion_words(&suggestion, "", "; `profkit report --statements` names those it has");
    return fail(error, ERROR_NO_DATA, "the run has no source file or routine '%s'%s", name, advice);
}

static bool add_extents(const MeasuredLines *measured, const ExtentQuery *query, GArray *extents,
                        GError **error)
{
    const View *view = measured->view;
    const char *name = query->name;
    g_autoptr(GPtrArray) files = files_of_run(measured);
    const bool looks_like_file = strpbrk(name, "./") != NULL; /* `solve` is the routine rather than solve.c */
    if (looks_like_file && !add_file(view->run, files, query, extents, error))
        return false;
    if (extents->len > 0)
        return true;

    bool names_routine = add_routines(measured, has_exact_name, name, extents);
    if (!names_routine)
        names_routine = add_routines(measured, has_short_name, name, extents);
    if (extents->len > 0)
        return true;

    if (!looks_like_file && !add_file(view->run, files, query, extents, error))
        return false;
    if (extents->len > 0)
        return true;
    if (names_routine) {
        return fail(error, ERROR_NO_DATA, "the run does not know the source lines of %s; compile it with -g",
                    name);
    }
    return fail_unknown(view->catalog, files, name, error);
}

GArray *find_extents(const MeasuredLines *measured, const ExtentQuery *query, GError **error)
{
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(Extent));
    if (!add_extents(measured, query, extents, error))
        return NULL;
    return g_steal_pointer(&extents);
}
