/* What meta.db defines: the metrics, and the tree of calling contexts. Its texts point into the file, and any
 * but a metric's name may be NULL. */
#pragma once

#include "formats/read/hpctoolkit/file.h"
#include "lib/util/tree.h"

typedef struct {
    const char *name;
    uint16_t value_id; /* of its inclusive values in a thread's profile */
} HpcMetric;

typedef enum { RELATION_NESTED, RELATION_CALLED, RELATION_INLINED } HpcRelation;
typedef enum {
    CONTEXT_FUNCTION,
    CONTEXT_LOOP,
    CONTEXT_LINE,
    CONTEXT_INSTRUCTION,
    CONTEXT_ENTRY = 256
} HpcContextKind;

/* A frame, or a loop, line or instruction in one. An entry is the root of one sort of thread. */
typedef struct {
    TreeNode parent;
    HpcRelation relation; /* to the parent */
    HpcContextKind kind;
    uint32_t line;
    const char *name; /* of a function */
    const char *file;
    const char *module;
    uint64_t offset; /* in the module */
} HpcContext;

typedef struct {
    const char *title;
    GPtrArray *id_names; /* RANK, THREAD and so on, by the number that profile.db gives them */
    GArray *metrics;     /* HpcMetric */
    GArray *contexts;    /* HpcContext, by TreeNode, each after its parent. TREE_ROOT is above the entries */
    Tree *tree;
    GHashTable *nodes; /* TreeNode, by a context's id */
} HpcMeta;

HpcMeta *hpc_meta_read(DbFile *file, GError **error);
void hpc_meta_destroy(HpcMeta *meta);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HpcMeta, hpc_meta_destroy)

static inline const HpcContext *hpc_context(const HpcMeta *meta, TreeNode node)
{
    return &g_array_index(meta->contexts, HpcContext, node);
}
