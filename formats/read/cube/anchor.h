/* What anchor.xml defines: the metrics, the tree of call paths, and the places that were measured. */
#pragma once

#include "lib/util/error.h"
#include "lib/util/tree.h"

/* No text in these is NULL. What the file leaves out is "". */

typedef struct {
    uint32_t id; /* its values are in ID.index and ID.data */
    const char *name;
    const char *type; /* INCLUSIVE, EXCLUSIVE or "", or a sort of formula */
    const char *value_type;
    const char *unit;
} CubeMetric;

typedef struct {
    const char *name;
    const char *mangled_name;
    const char *module; /* a source file, or a word such as MPI */
    uint32_t line;      /* 0 if unknown */
    uint32_t end_line;
    const char *paradigm;
    const char *role;
} CubeRegion;

/* A call path, which Cube calls a cnode. */
typedef struct {
    guint region; /* its place in CubeAnchor.regions */
    TreeNode parent;
} CubeNode;

/* A process, or a device's context. */
typedef struct {
    const char *name;
    const char *type;
    const char *host;
    const char *creator; /* of a device's context: the name of its process */
    uint32_t rank;
} CubeGroup;

/* A thread, or a device's stream. */
typedef struct {
    const char *name;
    const char *type;
    uint32_t column; /* of its values in each row */
    guint group;     /* its place in CubeAnchor.groups */
    uint32_t thread;
} CubeLocation;

typedef struct {
    const char *creator; /* "Score-P 8.4" */
    GArray *metrics;     /* CubeMetric */
    GArray *regions;     /* CubeRegion */
    GArray *nodes; /* CubeNode, by TreeNode, in the document's order. TREE_ROOT stands above its roots */
    Tree *tree;
    GArray *groups;    /* CubeGroup */
    GArray *locations; /* CubeLocation; each column below their number occurs once */
    GStringChunk *texts;
} CubeAnchor;

/* Also fails for the sorts of profile that are not read. */
CubeAnchor *cube_anchor_parse(GBytes *xml, GError **error);
void cube_anchor_destroy(CubeAnchor *anchor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CubeAnchor, cube_anchor_destroy)

static inline const CubeNode *cube_node(const CubeAnchor *anchor, TreeNode node)
{
    return &g_array_index(anchor->nodes, CubeNode, node);
}

static inline const CubeRegion *cube_region_of(const CubeAnchor *anchor, TreeNode node)
{
    return &g_array_index(anchor->regions, CubeRegion, cube_node(anchor, node)->region);
}
