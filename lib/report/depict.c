/* A picture's routines, arcs and lines. Its frames are in depict_frames.c. */
#include "lib/report/depict.h"

#include "lib/report/depict_frames.h"
#include "lib/select/paths.h"

/* In no order. Sorting by the picture's ids later is as repeatable as by names, and far quicker. */
static Ranking *list_all(const PictureBuilder *builder, Kind kind, GError **error)
{
    const RankingSpec spec = {
        .kind = kind, .slot = SLOT_SELF, .whole_catalog = true, .uncut = true, .unordered = true};
    return rank_in_focus(builder->view, spec, error);
}

/* ---- Routines ---- */

/* Their figures are sums over the peers, until average_routines. */
static bool add_routines(PictureBuilder *builder, GError **error)
{
    Picture *picture = builder->picture;
    const RankingSpec spec = {.kind = KIND_ROUTINE, .slot = SLOT_SELF, .whole_catalog = true};
    g_autoptr(Ranking) ranking = rank_in_focus(builder->view, spec, error);
    if (!ranking)
        return false;
    builder->picture_ids = g_new0(Id, (size_t)catalog_last_routine(builder->view->catalog) + 1);
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const Id id = builder_add_routine(builder, entry_routine(ranking, entry)->id);
        *picture_routine(picture, id) = (PictureRoutine){.listed = true,
                                                         .self = entry->figures[SLOT_SELF],
                                                         .total = entry->figures[SLOT_TOTAL],
                                                         .calls = entry->figures[SLOT_CALLS]};
    }
    picture->divisor = view_divisor(builder->view);
    picture->whole = figure_or_zero(builder_average(builder, ranking->whole_base));
    return true;
}

static void average_routines(const PictureBuilder *builder)
{
    Divider divider = {.divisor = view_divisor(builder->view)};
    for (Id id = 1; id < builder->picture->routines->len; id++) {
        PictureRoutine *routine = picture_routine(builder->picture, id);
        routine->self = divide_next(&divider, routine->self);
        routine->total = builder_average(builder, routine->total);
    }
}

/* For a picture without frames, whose root still holds the whole time. */
static void add_up_routines(const Picture *picture)
{
    Frame *root = picture_frame(picture, TREE_ROOT);
    for (Id id = 1; id < picture->routines->len; id++)
        figure_add(&root->total[SIDE_NEW], picture_routine(picture, id)->self);
}

/* The picture's id of one of the view's routines; NO_ID unless it is listed. */
static Id listed_routine(const PictureBuilder *builder, Id routine)
{
    const Id id = builder->picture_ids[routine];
    return picture_routine(builder->picture, id)->listed ? id : NO_ID;
}

static bool add_inlined_times(const PictureBuilder *builder, GError **error)
{
    const Summary *inlined = view_summary(builder->view, KIND_INLINE, error);
    if (!inlined)
        return false;
    Picture *picture = builder->picture;
    for (Id item = 1; item <= summary_last_item(inlined); item++) {
        const Tally *tally = summary_tally(inlined, item);
        const Id host =
            listed_routine(builder, catalog_item(builder->view->catalog, KIND_INLINE, item)->key.parent);
        if (tally && host)
            figure_add(&picture_routine(picture, host)->inlined, tally->sums[SLOT_SELF]);
    }
    for (Id id = 1; id < picture->routines->len; id++) {
        PictureRoutine *routine = picture_routine(picture, id);
        routine->inlined = MIN(builder_average(builder, routine->inlined), figure_or_zero(routine->self));
    }
    picture->inlines_apart = builder->view->selection->inlines;
    if (picture->inlines_apart) {
        g_ptr_array_add(picture->path_remarks,
                        g_strdup("Here a routine's self includes the code inlined into it."));
    }
    return true;
}

/* ---- Arcs ---- */

static int compare_arcs(gconstpointer left, gconstpointer right)
{
    const PictureArc *a = left, *b = right;
    int order = COMPARE(b->time, a->time);
    if (order == 0)
        order = COMPARE(b->calls, a->calls);
    if (order == 0)
        order = COMPARE(a->caller, b->caller);
    if (order == 0)
        order = COMPARE(a->callee, b->callee);
    return order;
}

static bool add_arcs(const PictureBuilder *builder, GError **error)
{
    Picture *picture = builder->picture;
    g_autoptr(Ranking) ranking = list_all(builder, KIND_ARC, error);
    if (!ranking)
        return false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const ItemKey *key = &entry_item(ranking, entry)->key;
        Figure time = entry->figures[SLOT_SELF];
        figure_add(&time, entry->figures[SLOT_CHILDREN]);
        const PictureArc arc = {.caller = listed_routine(builder, key->parent),
                                .callee = listed_routine(builder, key->routine),
                                .time = builder_average(builder, time),
                                .calls = entry->figures[SLOT_CALLS]};
        if (arc.caller && arc.callee)
            g_array_append_val(picture->arcs, arc);
    }
    g_array_sort(picture->arcs, compare_arcs);
    if (view_estimates_totals(builder->view))
        picture->arc_remark = view_arc_estimate_remark(builder->view);
    return true;
}

/* ---- Lines ---- */

static int compare_lines(gconstpointer left, gconstpointer right, gpointer catalog)
{
    const PictureLine *a = left, *b = right;
    int order = COMPARE(a->routine, b->routine);
    if (order == 0 && a->file != b->file)
        order = strcmp(catalog_text(catalog, a->file), catalog_text(catalog, b->file));
    if (order == 0)
        order = COMPARE(a->line, b->line);
    return order;
}

static void merge_lines(GArray *lines, const Catalog *catalog)
{
    g_array_sort_with_data(lines, compare_lines, (gpointer)catalog);
    guint kept = 0;
    for (guint i = 0; i < lines->len; i++) {
        const PictureLine line = g_array_index(lines, PictureLine, i);
        PictureLine *previous = kept > 0 ? &g_array_index(lines, PictureLine, kept - 1) : NULL;
        if (previous && compare_lines(previous, &line, (gpointer)catalog) == 0) {
            previous->self += line.self;
        } else {
            g_array_index(lines, PictureLine, kept++) = line;
        }
    }
    g_array_set_size(lines, kept);
}

/* The lines of listed routines, in order. Their times are still sums over the peers, and their files the
 * view's. Addresses serve best: they keep inlined code with its host, as the flat profile does. */
static GArray *sum_lines(const PictureBuilder *builder, GError **error)
{
    const Kind kind = dataset_has(builder->view->dataset, KIND_ADDRESS) ? KIND_ADDRESS : KIND_LINE;
    g_autoptr(Ranking) ranking = list_all(builder, kind, error);
    if (!ranking)
        return NULL;
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(PictureLine));
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const ItemKey *key = &entry_item(ranking, entry)->key;
        const PictureLine line = {.routine = listed_routine(builder, key->routine),
                                  .file = key->file,
                                  .line = key->line,
                                  .self = entry->figures[SLOT_SELF]};
        if (line.routine && line.file && line.self > 0)
            g_array_append_val(lines, line);
    }
    merge_lines(lines, builder->view->catalog);
    return lines;
}

static bool add_lines(const PictureBuilder *builder, GError **error)
{
    Picture *picture = builder->picture;
    g_autoptr(GArray) sums = sum_lines(builder, error);
    if (!sums)
        return false;
    g_autofree Figure *time_on_lines = g_new0(Figure, picture->routines->len); /* by routine, so far */
    Divider divider = {.divisor = view_divisor(builder->view)};
    for (guint i = 0; i < sums->len; i++) {
        PictureLine line = g_array_index(sums, PictureLine, i);
        const Figure time_left = picture_routine(picture, line.routine)->self - time_on_lines[line.routine];
        const Figure average = divide_next(&divider, line.self);
        line.self = MIN(average, time_left);
        if (line.self <= 0)
            continue;
        line.file = catalog_add_text(picture->catalog, catalog_text(builder->view->catalog, line.file));
        time_on_lines[line.routine] += line.self;
        g_array_append_val(picture->lines, line);
    }
    return true;
}

static bool build(PictureBuilder *builder, GError **error)
{
    const View *view = builder->view;
    const unsigned parts = builder->parts;
    const bool has_frames =
        parts & (PICTURE_TREE | PICTURE_STACKS) && dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF);
    const bool has_arcs = parts & PICTURE_ARCS && dataset_has(view->dataset, KIND_ARC);
    const bool has_lines = parts & PICTURE_LINES && !view->selection->focus; /* lines know nothing of paths */
    const bool has_inlines =
        parts & PICTURE_INLINES && dataset_has(view->dataset, KIND_INLINE) && !view->selection->focus;

    if (!add_routines(builder, error))
        return false;
    if (has_frames && !depict_frames(builder, error))
        return false;
    average_routines(builder);
    if (parts & PICTURE_CALL_TREE) {
        if (!depict_frames_of_calls(builder, error))
            return false;
    } else if (!has_frames) {
        add_up_routines(builder->picture);
    }
    if (has_inlines && !add_inlined_times(builder, error))
        return false;
    if (has_arcs && !add_arcs(builder, error))
        return false;
    if (has_lines && !add_lines(builder, error))
        return false;
    picture_finish(builder->picture);
    return true;
}

Picture *depict(const View *view, unsigned parts, GError **error)
{
    const Selection combined = selection_combined(view->selection);
    g_autoptr(View) combined_view = view_create(view->dataset, &combined, view->document, error);
    if (!combined_view)
        return NULL;
    g_autoptr(Picture) picture = picture_create(view->run, view->counter, view->document);
    PictureBuilder builder = {.view = combined_view, .picture = picture, .parts = parts};
    const bool built = build(&builder, error);
    g_free(builder.picture_ids);
    return built ? g_steal_pointer(&picture) : NULL;
}
