/* The flat profile is the authority: frames are made to add up to it, routine by routine. All of that is done
 * on sums over the peers, which become averages last. */
#include "lib/report/depict.h"

#include "lib/select/paths.h"
#include "lib/util/limits.h"

typedef struct {
    View *view;
    Picture *picture;
    unsigned parts;
    Id *ours; /* by routine of the view */
} Painter;

static Id our_routine(const Painter *painter, Id routine)
{
    if (!painter->ours[routine]) {
        painter->ours[routine] =
            picture_add_routine(painter->picture, catalog_routine(painter->view->catalog, routine));
    }
    return painter->ours[routine];
}

static Id listed_routine(const Painter *painter, Id routine)
{
    const Id id = painter->ours[routine];
    return picture_routine(painter->picture, id)->listed ? id : NO_ID;
}

static Ranking *rank_all(const Painter *painter, Kind kind, GError **error)
{
    const RankingSpec spec = {.kind = kind, .slot = SLOT_SELF, .whole_catalog = true};
    return rank_in_focus(painter->view, spec, error);
}

static Figure average(const Painter *painter, Figure sum)
{
    return divide_next(&(Divider){view_divisor(painter->view)}, sum);
}

static bool add_boxes(Painter *painter, GError **error)
{
    g_autoptr(Ranking) ranking = rank_all(painter, KIND_ROUTINE, error);
    if (!ranking)
        return false;
    painter->ours = g_new0(Id, (size_t)catalog_last_routine(painter->view->catalog) + 1);
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const Id id = our_routine(painter, entry_routine(ranking, entry)->id);
        *picture_routine(painter->picture, id) = (PictureRoutine){.listed = true,
                                                                  .self = entry->figures[SLOT_SELF],
                                                                  .total = entry->figures[SLOT_TOTAL],
                                                                  .calls = entry->figures[SLOT_CALLS]};
    }
    painter->picture->divisor = view_divisor(painter->view);
    painter->picture->whole = figure_or_zero(average(painter, ranking->whole_base));
    return true;
}

static int compare_arrows(gconstpointer left, gconstpointer right)
{
    const PictureArc *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(b->calls, a->calls);
}

static bool add_arrows(const Painter *painter, GError **error)
{
    g_autoptr(Ranking) ranking = rank_all(painter, KIND_ARC, error);
    if (!ranking)
        return false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const ItemKey *key = &entry_item(ranking, entry)->key;
        Figure time = entry->figures[SLOT_SELF];
        figure_add(&time, entry->figures[SLOT_CHILDREN]);
        const PictureArc arrow = {listed_routine(painter, key->parent), listed_routine(painter, key->routine),
                                  average(painter, time), entry->figures[SLOT_CALLS]};
        if (arrow.caller && arrow.callee)
            g_array_append_val(painter->picture->arcs, arrow);
    }
    g_array_sort(painter->picture->arcs, compare_arrows);
    if (painter->view->run->flags & RUN_ESTIMATED_TOTALS) {
        painter->picture->arc_remark =
            "Totals and the times of calls are estimated: a routine's time is shared among "
            "its callers by their calls. Calls within a cycle carry no time.";
    }
    return true;
}

static int compare_spots(gconstpointer left, gconstpointer right)
{
    const PictureLine *a = left, *b = right;
    return a->routine != b->routine ? COMPARE(a->routine, b->routine)
           : a->file != b->file     ? COMPARE(a->file, b->file)
                                    : COMPARE(a->line, b->line);
}

static void merge_spots(GArray *spots)
{
    g_array_sort(spots, compare_spots);
    guint kept = 0;
    for (guint i = 0; i < spots->len; i++) {
        const PictureLine *spot = &g_array_index(spots, PictureLine, i);
        if (kept && compare_spots(spot, &g_array_index(spots, PictureLine, kept - 1)) == 0) {
            g_array_index(spots, PictureLine, kept - 1).self += spot->self;
        } else {
            g_array_index(spots, PictureLine, kept++) = *spot;
        }
    }
    g_array_set_size(spots, kept);
}

/* Addresses come first: they keep inlined code with its host, as the flat profile does. */
static bool add_spots(const Painter *painter, GError **error)
{
    Picture *picture = painter->picture;
    const Kind kind = dataset_has(painter->view->dataset, KIND_ADDRESS) ? KIND_ADDRESS : KIND_LINE;
    g_autoptr(Ranking) ranking = rank_all(painter, kind, error);
    if (!ranking)
        return false;
    g_autofree Figure *placed = g_new0(Figure, picture->routines->len);
    Divider divider = {view_divisor(painter->view)};
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const ItemKey *key = &entry_item(ranking, entry)->key;
        const Id routine = listed_routine(painter, key->routine);
        if (!routine || !key->file)
            continue;
        const Figure self = divide_next(&divider, entry->figures[SLOT_SELF]);
        const PictureLine spot = {
            routine, catalog_add_text(picture->catalog, catalog_text(ranking->catalog, key->file)), key->line,
            MIN(self, picture_routine(picture, routine)->self - placed[routine])};
        if (spot.self <= 0)
            continue;
        placed[routine] += spot.self;
        g_array_append_val(picture->lines, spot);
    }
    merge_spots(picture->lines);
    return true;
}

/* ---- Frames ---- */

/* The routine whose self time holds the frame's: not a loop, but the routine around it. */
static Id host_of(const Picture *picture, Id id)
{
    const Frame *frame = picture_frame(picture, id);
    while (frame->parent && event_is_statement(catalog_routine(picture->catalog, frame->routine)->type))
        frame = picture_frame(picture, frame->parent);
    return frame->routine;
}

static void add_paths(const Painter *painter, const Paths *paths)
{
    const Ranking *ranking = paths->ranking;
    Picture *picture = painter->picture;
    const Id last = catalog_last_item(ranking->catalog, KIND_PATH);
    g_autofree const RankingEntry **entries = g_new0(const RankingEntry *, (size_t)last + 1);
    g_autofree Id *frames = g_new0(Id, (size_t)last + 1); /* at first, only whether the path needs one */
    for (guint i = 0; i < ranking->entries->len; i++)
        entries[ranking_entry(ranking, i)->item] = ranking_entry(ranking, i);
    for (Id path = last; path > 0; path--) {
        if (entries[path] || frames[path])
            frames[path] = frames[catalog_item(ranking->catalog, KIND_PATH, path)->key.parent] = 1;
    }
    frames[0] = 0;

    /* A path's own total also holds what the filters drop. */
    const bool keep_totals =
        paths->capped && painter->parts & PICTURE_TREE && !selection_filters(painter->view->selection);
    for (Id path = 1; path <= last; path++) {
        const ItemKey *key = &catalog_item(ranking->catalog, KIND_PATH, path)->key;
        if (frames[path]) {
            frames[path] =
                picture_add_frame(picture, frames[key->parent], our_routine(painter, key->routine));
        }
        if (!entries[path] || !picture_routine(picture, host_of(picture, frames[path]))->listed)
            continue;
        Frame *frame = picture_frame(picture, frames[path]);
        figure_add(&frame->self[SIDE_NEW], entries[path]->figures[SLOT_SELF]);
        if (keep_totals)
            figure_add(&frame->total[SIDE_NEW], entries[path]->figures[SLOT_TOTAL]);
    }
}

typedef struct {
    Figure self;
    Figure frames;
    Id heaviest;
} Placed;

static Placed *count_placed(const Picture *picture)
{
    Placed *placed = g_new0(Placed, picture->routines->len);
    for (Id id = 1; id < picture->frames->len; id++) {
        const Figure self = picture_frame(picture, id)->self[SIDE_NEW];
        Placed *own = &placed[host_of(picture, id)];
        figure_add(&own->self, self);
        own->frames++;
        if (self > picture_frame(picture, own->heaviest)->self[SIDE_NEW])
            own->heaviest = id;
    }
    return placed;
}

/* The slowest thread of a routine has less than the slowest threads of its paths together. Gives whether any
 * routine had to shrink. What rounding leaves over is placed later. */
static bool shrink_to_flat(const Picture *picture)
{
    g_autofree Placed *placed = count_placed(picture);
    bool shrunk = false;
    for (Id id = 1; id < picture->frames->len; id++) {
        const Id host = host_of(picture, id);
        const Figure flat = picture_routine(picture, host)->self;
        Figure *self = &picture_frame(picture, id)->self[SIDE_NEW];
        if (figure_known(flat) && placed[host].self > flat) {
            *self = (Figure)((WideFigure)*self * (WideFigure)flat / (WideFigure)placed[host].self);
            shrunk = true;
        }
    }
    return shrunk;
}

/* Gives every routine's self time a frame, but for a tree's unlisted paths. Returns the time on those. */
static Figure place_the_rest(const Painter *painter, bool rounded)
{
    Picture *picture = painter->picture;
    g_autofree Placed *placed = count_placed(picture);
    Figure unplaced = 0;
    for (Id routine = 1, count = picture->routines->len; routine < count; routine++) {
        const Figure rest = figure_or_zero(picture_routine(picture, routine)->self) - placed[routine].self;
        /* Each path may have been rounded on each peer. */
        if (rounded && placed[routine].heaviest && rest <= placed[routine].frames * painter->view->peers) {
            Figure *self = &picture_frame(picture, placed[routine].heaviest)->self[SIDE_NEW];
            *self = MAX(0, *self + rest);
            continue;
        }
        if (rest <= 0)
            continue;
        Id parent = NO_ID;
        if (picture->has_paths) {
            figure_add(&unplaced, rest);
            if (painter->parts & PICTURE_TREE)
                continue;
            parent = picture_add_frame(picture, NO_ID,
                                       picture_add_routine(picture, &(Routine){.symbol = OTHER_PATHS}));
        }
        const Id frame = picture_add_frame(picture, parent, routine);
        picture_frame(picture, frame)->self[SIDE_NEW] = rest;
    }
    return unplaced;
}

/* The totals that frames already have only raise those worked out here, and the root's is exact. */
static void add_up_frames(const Painter *painter, Figure unlisted)
{
    const Picture *picture = painter->picture;
    g_autofree Figure *below = g_new0(Figure, picture->frames->len);
    Divider divider = {view_divisor(painter->view)};
    Figure all = 0;
    for (Id id = picture->frames->len; id-- > 1;) {
        Frame *frame = picture_frame(picture, id);
        frame->self[SIDE_NEW] = divide_next(&divider, frame->self[SIDE_NEW]);
        figure_add(&all, frame->self[SIDE_NEW]);
        figure_add(&below[id], frame->self[SIDE_NEW]);
        frame->total[SIDE_NEW] = MAX(below[id], average(painter, frame->total[SIDE_NEW]));
        figure_add(&below[frame->parent], frame->total[SIDE_NEW]);
    }
    figure_add(&all, divide_next(&divider, unlisted));
    picture_frame(picture, 0)->total[SIDE_NEW] = all;
}

static void remark_on_paths(const Painter *painter, const Paths *paths, Figure unplaced, bool shrunk)
{
    const Picture *picture = painter->picture;
    const View *view = painter->view;
    GPtrArray *remarks = picture->path_remarks;
    if (!picture->has_paths) {
        g_ptr_array_add(remarks,
                        g_strdup("The run does not say who calls whom, so every routine stands alone."));
    }
    if (paths->estimated) {
        g_ptr_array_add(
            remarks,
            g_strdup(
                "Call paths are estimated: a routine's time is shared among its callers by their calls."));
    }
    const double share = 100 * (double)average(painter, unplaced) / (double)MAX(1, picture_total(picture));
    if (unplaced && paths->capped) {
        g_ptr_array_add(
            remarks,
            g_strdup_printf("Only the %d heaviest paths are listed; %.1f%% of the time is under " OTHER_PATHS
                            ".",
                            LIMIT_ESTIMATED_PATHS, share));
    } else if (unplaced) {
        g_ptr_array_add(
            remarks,
            g_strdup_printf("%.1f%% of the time has no known path, and is under " OTHER_PATHS ".", share));
    }
    if (view->thread_rule == THREADS_MAX && view->run->threads > 1) {
        g_ptr_array_add(remarks, g_strdup("Each routine has the time of its slowest thread, so together they "
                                          "can pass the run's length."));
    }
    if (shrunk) {
        g_ptr_array_add(
            remarks,
            g_strdup("Some paths are estimated: they were scaled down to add up to their routine's time."));
    }
}

static bool add_frames(const Painter *painter, GError **error)
{
    g_auto(Paths) paths = {0};
    painter->picture->has_paths = paths_available(painter->view->dataset);
    if (painter->picture->has_paths) {
        if (!paths_rank(painter->view, true, &paths, error))
            return false;
        add_paths(painter, &paths);
    }
    const bool shrunk = !paths.estimated && shrink_to_flat(painter->picture);
    const Figure unplaced = place_the_rest(painter, paths.estimated || shrunk);
    add_up_frames(painter, painter->parts & PICTURE_TREE ? unplaced : 0);
    remark_on_paths(painter, &paths, unplaced, shrunk);
    return true;
}

static void average_boxes(const Painter *painter, bool set_total)
{
    const Picture *picture = painter->picture;
    Divider divider = {view_divisor(painter->view)};
    for (Id id = 1; id < picture->routines->len; id++) {
        PictureRoutine *box = picture_routine(picture, id);
        box->self = divide_next(&divider, box->self);
        box->total = average(painter, box->total);
        if (set_total)
            figure_add(&picture_frame(picture, 0)->total[SIDE_NEW], box->self);
    }
}

static bool paint(Painter *painter, GError **error)
{
    const Dataset *dataset = painter->view->dataset;
    const unsigned parts = painter->parts;
    const bool framed =
        parts & (PICTURE_TREE | PICTURE_STACKS) && dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF);
    if (!add_boxes(painter, error) || (framed && !add_frames(painter, error)))
        return false;
    average_boxes(painter, !framed);
    if (parts & PICTURE_ARCS && dataset_has(dataset, KIND_ARC) && !add_arrows(painter, error))
        return false;
    return !(parts & PICTURE_LINES) || painter->view->selection->focus || add_spots(painter, error);
}

Picture *depict(const View *view, unsigned parts, GError **error)
{
    const Selection combined = selection_combined(view->selection);
    g_autoptr(View) whole = view_create(view->dataset, &combined, view->document, error);
    g_autoptr(Picture) picture = picture_create(view->run, view->document);
    Painter painter = {whole, picture, parts};
    const bool painted = whole && paint(&painter, error);
    g_free(painter.ours);
    if (!painted)
        return NULL;
    picture_finish(picture);
    return g_steal_pointer(&picture);
}
