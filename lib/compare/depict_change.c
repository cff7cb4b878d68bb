#include "lib/compare/depict_change.h"

#include "lib/report/depict.h"

#define COLOUR_REMARK "Colour is the change in a path's total, noise included; the table has the verdicts."

/* The picture of a single run has its times on the new side. */
static void add_frames(Picture *picture, const Picture *of_run, Side side)
{
    g_autoptr(Matching) matching = matching_create(of_run->catalog, picture->catalog);
    g_autofree Id *shared_ids = matching_items(matching, KIND_PATH);
    picture_follow_catalog(picture);
    for (Id id = 0; id < of_run->frames->len; id++) {
        const Frame *own = picture_frame(of_run, id);
        Frame *shared = picture_frame(picture, shared_ids[id]);
        figure_add(&shared->self[side], own->self[SIDE_NEW]);
        figure_add(&shared->total[side], own->total[SIDE_NEW]);
    }
    picture->runs[side]++;
}

static void add_base_remarks(Picture *picture, const Picture *base)
{
    for (guint i = 0; i < base->path_remarks->len; i++) {
        const char *remark = base->path_remarks->pdata[i];
        if (!g_ptr_array_find_with_equal_func(picture->path_remarks, remark, g_str_equal, NULL))
            g_ptr_array_add(picture->path_remarks, g_strconcat("Base: ", remark, NULL));
    }
}

static bool add_older_run(Picture *picture, const Comparison *comparison, guint run, GError **error)
{
    const PicturePart tree = picture->frames_count_calls ? PICTURE_CALL_TREE : PICTURE_TREE;
    g_autoptr(Picture) of_run = depict(run_set_at(comparison->set, run)->view, tree, error);
    if (!of_run)
        return false;
    const Side side = run < comparison->sides[SIDE_NEW].first ? SIDE_BASE : SIDE_NEW;
    add_frames(picture, of_run, side);
    if (side == SIDE_BASE && run == comparison_newest(comparison, SIDE_BASE))
        add_base_remarks(picture, of_run);
    return true;
}

/* The PicturePart that draws the measure; 0 if there is none. Executions of lines and imbalance do not add up
 * along call paths. */
static unsigned tree_of(const RunSet *set, Measure measure)
{
    if (measure == MEASURE_CALLS && run_set_knows(set, KIND_ROUTINE, SLOT_CALLS))
        return PICTURE_CALL_TREE;
    if (measure_is_time(measure) && run_set_knows(set, KIND_ROUTINE, SLOT_SELF))
        return PICTURE_TREE;
    return 0;
}

Picture *depict_change(const Comparison *comparison, MeasureSet measures, GError **error)
{
    const unsigned tree = tree_of(comparison->set, measures_first(measures));
    g_autoptr(Picture) picture = depict(run_set_newest(comparison->set)->view, tree | PICTURE_ARCS, error);
    if (!picture)
        return NULL;
    picture->is_of_comparison = true;
    if (!tree)
        return g_steal_pointer(&picture);
    for (guint left = run_set_count(comparison->set) - 1; left > 0; left--) {
        if (!add_older_run(picture, comparison, left - 1, error))
            return NULL;
    }
    g_ptr_array_add(picture->path_remarks, g_strdup(COLOUR_REMARK));
    picture_finish(picture);
    return g_steal_pointer(&picture);
}
