/* Within formats/layout: a peer's figures in gprof's terms, and the two tables that are made of them.
 *
 * A cycle is a set of routines that call one another in a circle. It has an entry of its own, "as a whole".
 */
#pragma once

#include "formats/layout/layout.h"
#include "lib/util/graph.h"

/* A routine, or a cycle as a whole. */
typedef struct GprofNode {
    const Routine *routine; /* NULL for a cycle */
    Figure self;
    Figure children;
    Figure calls;            /* from others; into a cycle, from outside it */
    Figure inner_calls;      /* from itself; of a cycle, from one member to another */
    struct GprofNode *cycle; /* that it is a member of, or NULL */
    GPtrArray *members;      /* of a cycle, in the order of `entries` */
    unsigned cycle_number;   /* of a cycle, from 1; 0 for a routine */
    unsigned index;          /* among `entries`, from 1 */
    bool shown;              /* it passes the filters */
} GprofNode;

typedef struct {
    GprofNode *caller;
    GprofNode *callee;
    Figure self;
    Figure children;
    Figure calls;
} GprofArc;

typedef struct {
    const Run *run;
    const Counter *counter;
    Unit unit;
    Figure time;         /* of all routines */
    GPtrArray *entries;  /* every GprofNode, by falling total */
    GprofNode *routines; /* by id */
    GprofNode *cycles;   /* by component of `callees` */
    GprofArc *arcs;
    size_t arc_count;
    Graph *callees; /* its vertices are routines' ids, and its edges index `arcs` */
    Graph *callers; /* the same, turned round */
} GprofProfile;

GprofProfile *gprof_profile_create(const LayoutPage *page);
void gprof_profile_destroy(GprofProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GprofProfile, gprof_profile_destroy)

static inline bool gprof_is_cycle(const GprofNode *node)
{
    return node->routine == NULL;
}

static inline bool gprof_within_cycle(const GprofArc *arc)
{
    return arc->caller->cycle && arc->caller->cycle == arc->callee->cycle;
}

static inline double gprof_total(const GprofNode *node)
{
    return (double)node->self + (double)node->children;
}

/* Whether the flat profile and the index list it. */
static inline bool gprof_was_seen(const GprofNode *node)
{
    return node->self > 0 || node->calls > 0;
}

double gprof_seconds(const GprofProfile *profile, double time); /* a count stays as it is */
double gprof_percent(const GprofProfile *profile, double time);

/* By symbol; a cycle goes by its first member. */
int gprof_compare_names(const GprofNode *a, const GprofNode *b);

void gprof_write_flat_profile(GString *out, const GprofProfile *profile);
void gprof_write_call_graph(GString *out, const GprofProfile *profile); /* with its index */
