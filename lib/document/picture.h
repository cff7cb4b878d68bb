/* A run reduced to what can be drawn or handed to another tool: one figure for each routine, arc, line and
 * call path, with peers and threads combined and the filters applied.
 *
 * Here "time" stands for whatever its one counter measures.
 *
 * Time is conserved: the self times of the routines add up to the root frame's total. */
#pragma once

#include "lib/document/divider.h"
#include "lib/document/table.h"
#include "lib/model/run.h"
#include "lib/util/tree.h"

#define OTHER_PATHS "<other paths>"

/* What a picture has besides its routines. */
typedef enum {
    PICTURE_ARCS = 1 << 0,
    PICTURE_LINES = 1 << 1,
    /* Frames. The time of paths that are not listed can keep its callers or its routine, but not both. */
    PICTURE_TREE = 1 << 2,      /* it stays in the totals of the frames above it */
    PICTURE_STACKS = 1 << 3,    /* it is the self time of frames OTHER_PATHS/routine; no total has a rest */
    PICTURE_CALL_TREE = 1 << 4, /* instead of those: a frame's self is its calls, in UNIT_OF_FRAME_CALLS */
    PICTURE_INLINES = 1 << 5,
} PicturePart;

/* An average over peers has fractions. */
#define UNIT_OF_FRAME_CALLS ((Unit){.quantity = QUANTITY_COUNT, .counted = "calls", .scale = 1000})

typedef struct {
    const char *label;      /* unique, and safe to show: see append_visible */
    const char *shown_name; /* the same with a contained procedure's host: what drawings shorten */
    bool listed;            /* it is in the flat profile; if not, it only leads to routines that are */
    Figure self;
    Figure total;
    Figure calls;
    Figure
        inlined; /* the part of `self` that is known to be in inlined routines; 0 without PICTURE_INLINES */
} PictureRoutine;

typedef struct {
    Id caller; /* both are listed */
    Id callee;
    Figure time; /* the callee's and its children's; unknown within a cycle */
    Figure calls;
} PictureArc;

typedef struct {
    Id routine;
    Id file; /* a text */
    uint32_t line;
    Figure self;
} PictureLine;

/* One call path. What its total has beyond its self time and its children's totals is on paths not listed.
 * Frame TREE_ROOT stands above all routines, and has none. */
typedef struct {
    Id parent;
    Id routine;
    uint32_t depth; /* 0 for the root */
    Figure self[SIDE_COUNT];
    Figure total[SIDE_COUNT];
} Frame;

typedef struct {
    const Run *run; /* these three are borrowed */
    const Counter *counter;
    const Document *document;
    Catalog *catalog; /* its own: its ids of routines and of paths index `routines` and `frames` */
    GArray *routines; /* PictureRoutine; that of NO_ID is void */
    GArray *arcs;     /* PictureArc, heaviest first */
    GArray *lines;    /* PictureLine, by routine, file and line; a routine's are within its self time */
    GArray *frames;   /* Frame; a parent comes before its children */
    Tree *tree;       /* of the frames, children in the order of their labels; made by picture_finish */
    Figure whole;     /* what the flat profile's percentages are of */
    uint32_t divisor; /* of calls, which are sums over the peers; times are divided already */
    bool has_paths;   /* if not, every routine is a child of the root */
    bool frames_count_calls;   /* see PICTURE_CALL_TREE */
    bool inlines_apart;        /* the tables have inlined routines in rows of their own */
    bool is_of_comparison;     /* its routines and arcs are those of the newest run */
    uint32_t runs[SIDE_COUNT]; /* the frames hold sums over these; no base, unless it is a comparison */
    GPtrArray *path_remarks;   /* how far the frames can be trusted */
    const char *arc_remark;    /* the same for arcs and routines' totals, or NULL */
} Picture;

Picture *picture_create(const Run *run, const Counter *counter, const Document *document);
void picture_destroy(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_destroy)

/* These find or add. Pointers to routines and frames last until the next is added. */
Id picture_add_routine(Picture *picture, const Routine *routine);
Id picture_add_frame(Picture *picture, Id parent, Id routine);

/* Makes room for the routines and paths that were added straight to its catalog. */
void picture_follow_catalog(Picture *picture);

/* Labels the routines and makes the tree. Call it once all are added, and again after adding more. */
void picture_finish(Picture *picture);

/* Adds each routine's `shown_name` to the list. */
void picture_list_names(const Picture *picture, GPtrArray *names);

static inline PictureRoutine *picture_routine(const Picture *picture, Id routine)
{
    return &g_array_index(picture->routines, PictureRoutine, routine);
}

static inline PictureArc *picture_arc(const Picture *picture, guint index)
{
    return &g_array_index(picture->arcs, PictureArc, index);
}

static inline Frame *picture_frame(const Picture *picture, Id frame)
{
    return &g_array_index(picture->frames, Frame, frame);
}

static inline Figure picture_total(const Picture *picture)
{
    return picture_frame(picture, TREE_ROOT)->total[SIDE_NEW];
}

/* Its total, or its self time where that is all there is. */
Figure picture_routine_weight(const PictureRoutine *routine);

/* The listed routines (Id) by falling weight. */
GArray *picture_heaviest(const Picture *picture);

/* What sentences call its figures. */
static inline const char *picture_noun(const Picture *picture)
{
    return unit_noun(picture->counter->unit);
}

/* "12.3 ms", or "45 samples": with no character that any format would need to escape. */
Words picture_words(const Picture *picture, Figure time);

/* "1200", or an average such as "0.25"; empty if unknown. */
Words picture_calls(const Picture *picture, Figure calls);
