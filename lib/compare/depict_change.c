#include "lib/compare/depict_change.h"

#include "lib/report/depict.h"

static void add_run(Picture *picture, const Picture *run, Side side)
{
    g_autoptr(Matching) matching = matching_create(run->catalog, picture->catalog);
    g_autofree Id *twins = matching_items(matching, KIND_PATH);
    picture_follow_catalog(picture);
    for (Id id = 0; id < run->frames->len; id++) {
        Frame *twin = picture_frame(picture, twins[id]);
        figure_add(&twin->self[side], picture_frame(run, id)->self[SIDE_NEW]);
        figure_add(&twin->total[side], picture_frame(run, id)->total[SIDE_NEW]);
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

Picture *depict_change(const Comparison *comparison, GError **error)
{
    const guint newest = side_end(comparison, SIDE_NEW) - 1, first_new = side_start(comparison, SIDE_NEW);
    const unsigned tree = comparison_knows(comparison, KIND_ROUTINE, SLOT_SELF) ? PICTURE_TREE : 0;
    g_autoptr(Picture) picture = depict(comparison_view(comparison, newest), tree | PICTURE_ARCS, error);
    if (!picture || !tree)
        return g_steal_pointer(&picture);
    for (guint run = newest; run-- > 0;) {
        g_autoptr(Picture) other = depict(comparison_view(comparison, run), PICTURE_TREE, error);
        if (!other)
            return NULL;
        add_run(picture, other, run < first_new ? SIDE_BASE : SIDE_NEW);
        if (run + 1 == first_new)
            add_base_remarks(picture, other);
    }
    g_ptr_array_add(
        picture->path_remarks,
        g_strdup("Colour is the change in a path's total time, noise included; the table has the verdicts."));
    picture_finish(picture);
    return g_steal_pointer(&picture);
}
