/* A run reduced to what can be drawn or handed to another tool: one figure for each routine, arc and call
 * path, with peers and threads combined and the filters applied.
 *
 * Time is conserved: the self times of the routines add up to the root frame's total. */
#pragma once

#include "lib/document/table.h"
#include "lib/model/run.h"

#define OTHER_PATHS "<other paths>"

typedef enum {
    PICTURE_ARROWS = 1 << 0,
    PICTURE_SPOTS = 1 << 1,
    /* Frames. The time of paths that are not listed can keep its callers or its routine, but not both. */
    PICTURE_TREE = 1 << 2,   /* it stays in the totals of the frames above it */
    PICTURE_STACKS = 1 << 3, /* it is the self time of frames OTHER_PATHS/routine; no total has a rest */
} PicturePart;

typedef struct {
    const char *label; /* unique, and safe to show: see append_visible */
    bool listed;       /* it is in the flat profile; if not, it only leads to routines that are */
    Figure self, total, calls;
} Box;

typedef struct {
    Id caller, callee; /* both are listed */
    Figure time;       /* the callee's and its children's; unknown within a cycle */
    Figure calls;
} Arrow;

typedef struct {
    Id routine;
    Id file; /* a text */
    uint32_t line;
    Figure self;
} Spot;

/* One call path. What its total has beyond its self time and its children's totals is on paths not listed. */
typedef struct {
    Id parent;
    Id routine;
    Id first_child, next_sibling; /* in the order of their labels */
    uint32_t depth;               /* 0 for the root, frame 0, which stands above all routines */
    Figure self[SIDE_COUNT], total[SIDE_COUNT];
} Frame;

typedef struct {
    const Run *run; /* these two are borrowed */
    const Document *document;
    Catalog *catalog; /* its own: routines number the boxes, and paths the frames */
    GArray *boxes;    /* Box; the first is void */
    GArray *arrows;   /* Arrow, heaviest first */
    GArray *spots;    /* Spot, by routine, file and line; a routine's add up to no more than its self time */
    GArray *frames;   /* Frame; a parent comes before its children */
    Figure whole;     /* what the flat profile's percentages are of */
    uint32_t divisor; /* of calls, which are sums over the peers; times are divided already */
    bool has_paths;   /* if not, every routine is a child of the root */
    uint32_t runs[SIDE_COUNT]; /* the frames hold sums over these; no base, unless it is a comparison */
    GPtrArray *path_remarks;   /* how far the frames can be trusted */
    const char *arc_remark;    /* the same for arrows and boxes' totals, or NULL */
} Picture;

Picture *picture_create(const Run *run, const Document *document);
void picture_destroy(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_destroy)

/* These find or add. Pointers to boxes and frames last until the next is added. */
Id picture_add_routine(Picture *picture, const Routine *routine);
Id picture_add_frame(Picture *picture, Id parent, Id routine);

/* Labels the boxes and links the frames. Call it once all are added. */
void picture_finish(Picture *picture);

/* Gives a box and a frame to the routines and paths that were added straight to its catalog. */
void picture_follow_catalog(Picture *picture);

static inline Box *picture_box(const Picture *picture, Id routine)
{
    return &g_array_index(picture->boxes, Box, routine);
}

static inline Frame *picture_frame(const Picture *picture, Id frame)
{
    return &g_array_index(picture->frames, Frame, frame);
}

static inline Figure picture_total(const Picture *picture)
{
    return picture_frame(picture, 0)->total[SIDE_NEW];
}

/* The next in a depth-first walk from the root, passing over the frame's children unless `descend`.
 * NO_ID at the end. */
Id picture_next_frame(const Picture *picture, Id frame, bool descend);

/* The listed routines (Id) by falling total, or self time where that is all there is. */
GArray *picture_heaviest(const Picture *picture);
Figure box_weight(const Box *box);

/* "12.3 ms", or "45 samples". */
Words picture_words(const Picture *picture, Figure time);

/* "1200", or an average such as "0.25"; empty if unknown. */
Words picture_calls(const Picture *picture, Figure calls);

/* Divides a series of figures so that the rounded results add up to the rounded sum. Start with {divisor}. */
typedef struct {
    Figure divisor;
    Figure carried;
} Divider;

Figure divide_next(Divider *divider, Figure figure);
