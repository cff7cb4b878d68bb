/* Each frame takes its routine's lines in proportion. That makes a sample for every pair of frame and line,
 * so frames too light to matter take whole lines in turn instead, once the others have had their shares. */
#include "formats/export/pprof_samples.h"

enum { MOST_FRAMES_IN_PROPORTION = 10000 };

/* What frames have not yet taken of a line. */
typedef struct {
    Id file;
    uint32_t line;
    Figure left;
} LineCost;

/* A routine's lines that may have something left. */
typedef struct {
    guint first;
    guint end;
    Figure left; /* of its frames: those lines', and what has no line */
} RoutineLines;

typedef struct {
    const Layer *layer;
    guint index; /* of the layer */
    CostTable *samples;
    LineCost *lines;        /* as the picture's */
    RoutineLines *routines; /* by id */
} Sharing;

static void add_sample(const Sharing *sharing, Id frame, Id file, uint32_t line, Figure cost)
{
    if (cost <= 0)
        return;
    const ItemKey key = {.parent = sharing->layer->frames[frame], .file = file, .line = line};
    const Id row = cost_table_add(sharing->samples, key);
    cost_table_figures(sharing->samples, row)[sharing->index] += cost;
}

/* Gives the part of the frame's cost that no line took. */
static Figure share_in_proportion(const Sharing *sharing, Id frame, const RoutineLines *routine, Figure cost)
{
    Figure whole = routine->left;
    for (guint i = routine->first; i < routine->end && whole > 0; i++) {
        LineCost *line = &sharing->lines[i];
        const Figure share = (Figure)((WideFigure)cost * (uint64_t)line->left / (uint64_t)whole);
        add_sample(sharing, frame, line->file, line->line, share);
        whole -= line->left;
        line->left -= share;
        cost -= share;
    }
    return cost;
}

/* Likewise. */
static Figure share_in_turn(const Sharing *sharing, Id frame, RoutineLines *routine, Figure cost)
{
    while (cost > 0 && routine->first < routine->end) {
        LineCost *line = &sharing->lines[routine->first];
        const Figure share = MIN(cost, line->left);
        add_sample(sharing, frame, line->file, line->line, share);
        line->left -= share;
        cost -= share;
        if (line->left == 0)
            routine->first++;
    }
    return cost;
}

static void share_frames(const Sharing *sharing, bool heavy)
{
    const Picture *picture = sharing->layer->picture;
    const Figure lightest_heavy = picture_total(picture) / MOST_FRAMES_IN_PROPORTION + 1;
    for (Id id = TREE_ROOT + 1; id < picture->frames->len; id++) {
        const Frame *frame = picture_frame(picture, id);
        const Figure cost = frame->self[SIDE_NEW];
        if (cost <= 0 || (cost >= lightest_heavy) != heavy)
            continue;
        RoutineLines *routine = &sharing->routines[frame->routine];
        const Figure without_line = heavy ? share_in_proportion(sharing, id, routine, cost)
                                          : share_in_turn(sharing, id, routine, cost);
        add_sample(sharing, id, NO_ID, 0, without_line);
        routine->left -= cost;
    }
}

/* A routine's lines can exceed its frames, by rounding or because marked loops hold some of its cost. */
static void list_lines(const GArray *layers, const Sharing *sharing)
{
    const Picture *picture = sharing->layer->picture;
    for (Id id = TREE_ROOT + 1; id < picture->frames->len; id++) {
        const Frame *frame = picture_frame(picture, id);
        figure_add(&sharing->routines[frame->routine].left, frame->self[SIDE_NEW]);
    }
    Figure room = 0;
    for (guint i = 0; i < picture->lines->len; i++) {
        const PictureLine *line = &g_array_index(picture->lines, PictureLine, i);
        RoutineLines *routine = &sharing->routines[line->routine];
        if (routine->end == 0) {
            routine->first = i;
            room = routine->left;
        }
        routine->end = i + 1;
        const Figure cost = MIN(line->self, room);
        room -= cost;
        sharing->lines[i] =
            (LineCost){.file = layer_file(layers, sharing->index, line), .line = line->line, .left = cost};
    }
}

void add_pprof_samples(const GArray *layers, CostTable *samples)
{
    for (guint index = 0; index < layers->len; index++) {
        const Layer *layer = layer_at(layers, index);
        g_autofree LineCost *lines = g_new(LineCost, layer->picture->lines->len);
        g_autofree RoutineLines *routines = g_new0(RoutineLines, layer->picture->routines->len);
        const Sharing sharing = {
            .layer = layer, .index = index, .samples = samples, .lines = lines, .routines = routines};
        list_lines(layers, &sharing);
        share_frames(&sharing, true);
        share_frames(&sharing, false);
    }
}
