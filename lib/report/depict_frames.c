/* The flat profile is the authority: frames are made to add up to it, routine by routine. All of that is done
 * on sums over the peers, which become averages last. */
#include "lib/report/depict_frames.h"

#include "lib/document/estimate.h"
#include "lib/select/paths.h"
#include "lib/util/limits.h"

/* The routine whose self time holds the frame's: not a loop, but the routine around it. */
static Id host_of(const Picture *picture, Id id)
{
    const Frame *frame = picture_frame(picture, id);
    while (frame->parent && event_is_statement(catalog_routine(picture->catalog, frame->routine)->type))
        frame = picture_frame(picture, frame->parent);
    return frame->routine;
}

/* ---- A frame for each path ---- */

typedef struct {
    const RankingEntry *entry; /* NULL if the path is not ranked */
    bool needs_frame;          /* it is ranked, or leads to one that is */
    Id frame;
} PathFrame;

/* By path. */
static PathFrame *find_needed_paths(const Ranking *ranking)
{
    const Id last = catalog_last_item(ranking->catalog, KIND_PATH);
    PathFrame *paths = g_new0(PathFrame, (size_t)last + 1);
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        paths[entry->item] = (PathFrame){.entry = entry, .needs_frame = true};
    }
    for (Id path = last; path > 0; path--) {
        const Id parent = catalog_item(ranking->catalog, KIND_PATH, path)->key.parent;
        if (paths[path].needs_frame)
            paths[parent].needs_frame = true;
    }
    return paths;
}

static void add_paths(const PictureBuilder *builder, const Paths *paths)
{
    const Catalog *catalog = paths->ranking->catalog;
    Picture *picture = builder->picture;
    /* Past the cap, only a path's own total has the time of unlisted paths below it. But that total also
     * holds what the filters drop. */
    const bool keep_totals =
        paths->capped && builder->parts & PICTURE_TREE && !selection_filters(builder->view->selection);
    g_autofree PathFrame *path_frames = find_needed_paths(paths->ranking);
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_PATH); id++) {
        PathFrame *path = &path_frames[id];
        if (!path->needs_frame)
            continue;
        const ItemKey *key = &catalog_item(catalog, KIND_PATH, id)->key;
        const Id routine = builder_add_routine(builder, key->routine);
        path->frame = picture_add_frame(picture, path_frames[key->parent].frame, routine);
        if (!path->entry || !picture_routine(picture, host_of(picture, path->frame))->listed)
            continue;
        Frame *frame = picture_frame(picture, path->frame);
        figure_add(&frame->self[SIDE_NEW], path->entry->figures[SLOT_SELF]);
        if (keep_totals)
            figure_add(&frame->total[SIDE_NEW], path->entry->figures[SLOT_TOTAL]);
    }
}

/* ---- Making them add up to the flat profile ---- */

/* The frames that hold a routine's self time. */
typedef struct {
    Figure self;
    Figure count;
    Id heaviest; /* TREE_ROOT if none has any time */
} RoutineFrames;

/* By routine. */
static RoutineFrames *group_frames(const Picture *picture)
{
    RoutineFrames *routines = g_new0(RoutineFrames, picture->routines->len);
    for (Id id = 1; id < picture->frames->len; id++) {
        const Figure self = picture_frame(picture, id)->self[SIDE_NEW];
        RoutineFrames *frames = &routines[host_of(picture, id)];
        figure_add(&frames->self, self);
        frames->count++;
        if (self > picture_frame(picture, frames->heaviest)->self[SIDE_NEW])
            frames->heaviest = id;
    }
    return routines;
}

/* The slowest thread of a routine has less than the slowest threads of its paths together. Gives whether any
 * routine had to shrink. What rounding leaves over is placed later. */
static bool shrink_to_flat_profile(const Picture *picture)
{
    g_autofree RoutineFrames *routines = group_frames(picture);
    bool shrunk = false;
    for (Id id = 1; id < picture->frames->len; id++) {
        const Id host = host_of(picture, id);
        const Figure in_flat_profile = picture_routine(picture, host)->self;
        const Figure in_frames = routines[host].self;
        if (!figure_known(in_flat_profile) || in_frames <= in_flat_profile)
            continue;
        Frame *frame = picture_frame(picture, id);
        const WideFigure scaled = (WideFigure)frame->self[SIDE_NEW] * (uint64_t)in_flat_profile;
        frame->self[SIDE_NEW] = (Figure)(scaled / (uint64_t)in_frames);
        shrunk = true;
    }
    return shrunk;
}

static void add_frame_with_time(Picture *picture, Id parent, Id routine, Figure self)
{
    const Id frame = picture_add_frame(picture, parent, routine);
    picture_frame(picture, frame)->self[SIDE_NEW] = self;
}

/* Gives every routine's self time a frame, but for a tree's unlisted paths. Returns the time on unlisted
 * paths. With `rounded`, each frame may be off by one for each peer. */
static Figure place_remaining_time(const PictureBuilder *builder, bool rounded)
{
    Picture *picture = builder->picture;
    g_autofree RoutineFrames *routines = group_frames(picture);
    const guint routine_count = picture->routines->len; /* before OTHER_PATHS joins them */
    Figure unlisted = 0;
    for (Id routine = 1; routine < routine_count; routine++) {
        const RoutineFrames *frames = &routines[routine];
        const Figure rest = figure_or_zero(picture_routine(picture, routine)->self) - frames->self;
        const bool is_rounding = rounded && rest <= frames->count * builder->view->peers;
        if (is_rounding && frames->heaviest != TREE_ROOT) {
            Frame *heaviest = picture_frame(picture, frames->heaviest);
            heaviest->self[SIDE_NEW] = MAX(0, heaviest->self[SIDE_NEW] + rest);
            continue;
        }
        if (rest <= 0)
            continue;
        if (!picture->has_paths) {
            add_frame_with_time(picture, TREE_ROOT, routine, rest);
            continue;
        }
        figure_add(&unlisted, rest);
        if (!(builder->parts & PICTURE_TREE)) {
            const Id other_paths = picture_add_routine(picture, &(Routine){.symbol = OTHER_PATHS});
            add_frame_with_time(picture, picture_add_frame(picture, TREE_ROOT, other_paths), routine, rest);
        }
    }
    return unlisted;
}

/* The totals that frames already have only raise those worked out here, and the root's is exact. */
static void average_and_add_up(const PictureBuilder *builder, Figure time_without_frames)
{
    const Picture *picture = builder->picture;
    g_autofree Figure *sums =
        g_new0(Figure, picture->frames->len); /* of its self and its children's totals */
    Divider divider = {.divisor = view_divisor(builder->view)};
    Figure whole = 0;
    for (Id id = picture->frames->len; id-- > 1;) {
        Frame *frame = picture_frame(picture, id);
        frame->self[SIDE_NEW] = divide_next(&divider, frame->self[SIDE_NEW]);
        figure_add(&whole, frame->self[SIDE_NEW]);
        figure_add(&sums[id], frame->self[SIDE_NEW]);
        const Figure own_total = builder_average(builder, frame->total[SIDE_NEW]);
        frame->total[SIDE_NEW] = MAX(sums[id], own_total);
        figure_add(&sums[frame->parent], frame->total[SIDE_NEW]);
    }
    figure_add(&whole, divide_next(&divider, time_without_frames));
    picture_frame(picture, TREE_ROOT)->total[SIDE_NEW] = whole;
}

/* ---- Remarks ---- */

static void add_remark(const Picture *picture, const char *remark)
{
    g_ptr_array_add(picture->path_remarks, g_strdup(remark));
}

static char *unlisted_time_remark(const PictureBuilder *builder, Figure unlisted, bool capped)
{
    const Figure whole = MAX(1, picture_total(builder->picture));
    const Words share = percent_words(100 * (double)builder_average(builder, unlisted) / (double)whole, 1);
    const char *noun = picture_noun(builder->picture);
    if (capped) {
        return g_strdup_printf("Only the %d heaviest paths are listed; %s of the %s is under " OTHER_PATHS
                               ".",
                               LIMIT_ESTIMATED_PATHS, share.text, noun);
    }
    return g_strdup_printf("%s of the %s has no known path, and is under " OTHER_PATHS ".", share.text, noun);
}

static void remark_on_missing_self(const PictureBuilder *builder, Figure profiled)
{
    const Figure in_routines = builder->view->dataset->totals[KIND_ROUTINE].sums[SLOT_SELF];
    const double share = 100 * (1 - (double)in_routines / (double)MAX(profiled, 1));
    const bool is_measurable = builder->view->run->threads == 1 && view_is_plain(builder->view) && share >= 0;
    g_ptr_array_add(
        builder->picture->path_remarks,
        g_strdup_printf("%s of the time is left out: it is in routines whose self time is unknown.",
                        is_measurable ? percent_words(share, 1).text : "Some"));
    add_remark(builder->picture, "A routine whose time is not known by caller stands at the top, so its "
                                 "callers' frames have less than their totals.");
}

static void add_remarks(const PictureBuilder *builder, const Paths *paths, Figure unlisted, bool shrunk)
{
    const Picture *picture = builder->picture;
    const View *view = builder->view;
    if (!picture->has_paths)
        add_remark(picture, "The run does not say who calls whom, so every routine stands alone.");
    if (paths->estimated)
        add_remark(picture, PATH_ESTIMATE_REMARK("Call paths are", view_measures_arcs(view)));
    if (unlisted > 0)
        g_ptr_array_add(picture->path_remarks, unlisted_time_remark(builder, unlisted, paths->capped));
    if (view->thread_rule == THREADS_MAX && view->run->threads > 1) {
        add_remark(picture, unit_is_time(view->counter->unit)
                                ? "Each routine has the time of its slowest thread, so together they can "
                                  "pass the run's length."
                                : "Each routine has the cost of its costliest thread.");
    }
    if (shrunk) {
        g_ptr_array_add(
            picture->path_remarks,
            g_strdup_printf(
                "Some paths are estimated: they were scaled down to add up to their routine's %s.",
                picture_noun(picture)));
    }
}

bool depict_frames(const PictureBuilder *builder, GError **error)
{
    Picture *picture = builder->picture;
    g_auto(Paths) paths = {0};
    picture->has_paths = paths_available(builder->view->dataset);
    if (picture->has_paths) {
        if (!paths_rank(builder->view, true, &paths, error))
            return false;
        add_paths(builder, &paths);
    }
    bool shrunk = false;
    if (!paths.estimated)
        shrunk = shrink_to_flat_profile(picture);
    const Figure unlisted = place_remaining_time(builder, paths.estimated || shrunk);
    average_and_add_up(builder, builder->parts & PICTURE_TREE ? unlisted : 0);
    add_remarks(builder, &paths, unlisted, shrunk);
    if (!(builder->view->run->flags & RUN_SELF_INCOMPLETE))
        return true;
    Figure profiled = FIGURE_UNKNOWN;
    if (!view_statistic(builder->view, STAT_PROFILED, &profiled, error))
        return false;
    remark_on_missing_self(builder, profiled);
    return true;
}

/* ---- Frames that count calls ---- */

static void add_calls(const PictureBuilder *builder, Id frame, Figure calls)
{
    const double average = (double)figure_or_zero(calls) / view_divisor(builder->view);
    figure_add(&picture_frame(builder->picture, frame)->self[SIDE_NEW],
               figure_round(average * (double)UNIT_OF_FRAME_CALLS.scale));
}

static void add_calls_of_paths(const PictureBuilder *builder, const Ranking *ranking)
{
    g_autofree PathFrame *paths = find_needed_paths(ranking);
    for (Id id = 1; id <= catalog_last_item(ranking->catalog, KIND_PATH); id++) {
        if (!paths[id].needs_frame)
            continue;
        const ItemKey *key = &catalog_item(ranking->catalog, KIND_PATH, id)->key;
        const Id routine = builder_add_routine(builder, key->routine);
        paths[id].frame = picture_add_frame(builder->picture, paths[key->parent].frame, routine);
        if (paths[id].entry && picture_routine(builder->picture, routine)->listed)
            add_calls(builder, paths[id].frame, paths[id].entry->figures[SLOT_CALLS]);
    }
}

bool depict_frames_of_calls(const PictureBuilder *builder, GError **error)
{
    Picture *picture = builder->picture;
    picture->frames_count_calls = true;
    picture->has_paths = dataset_knows(builder->view->dataset, KIND_PATH, SLOT_CALLS);
    if (picture->has_paths) {
        g_auto(Paths) paths = {0};
        if (!paths_rank(builder->view, true, &paths, error))
            return false;
        add_calls_of_paths(builder, paths.ranking);
        add_remark(picture, "A frame's width is its own calls and all those below it.");
    } else {
        for (Id routine = 1; routine < picture->routines->len; routine++) {
            add_calls(builder, picture_add_frame(picture, TREE_ROOT, routine),
                      picture_routine(picture, routine)->calls);
        }
        add_remark(picture, "The run does not count calls by path, so every routine stands alone.");
    }
    for (Id id = picture->frames->len; id-- > 1;) {
        Frame *frame = picture_frame(picture, id);
        figure_add(&frame->total[SIDE_NEW], frame->self[SIDE_NEW]);
        figure_add(&picture_frame(picture, frame->parent)->total[SIDE_NEW], frame->total[SIDE_NEW]);
    }
    return true;
}
