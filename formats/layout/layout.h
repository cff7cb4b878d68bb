/* `report --layout`: a run's figures in another tool's own table. A new layout is a file that defines
 * NAME_layout and a line in registry.c.
 *
 * A layout prints numbers as its tool does, with printf's rounding, and names through append_visible. */
#pragma once

#include "lib/model/run.h"

#define KIND_BIT(kind) (1U << (kind))

/* One peer, or all of them pooled. */
typedef struct {
    const Run *run;
    const Counter *counter;
    const Peer *peer;  /* its routine and loop rows are those that pass the filters */
    const Peer *whole; /* the same before filters and --item, in the same order */
    unsigned kinds;    /* a KIND_BIT for each kind that the layout needs and the run has */
    int32_t ranks;     /* of the job, missing ones included */
    guint index;       /* among the pages written */
    guint count;
    bool flat;  /* the flat profile was asked for; both are set if neither was */
    bool graph; /* the call graph was */
} LayoutPage;

static inline bool layout_page_has(const LayoutPage *page, Kind kind)
{
    return (page->kinds & KIND_BIT(kind)) != 0;
}

typedef struct {
    const char *name;
    /* The tool has one table for all peers: it gets one Peer with their sums or averages, threads folded,
     * unless the user asks for each peer. Otherwise each selected peer comes with its threads apart. */
    bool pools_peers;
    unsigned kinds; /* a KIND_BIT for each kind whose rows it needs */
    bool (*write)(const LayoutPage *page, GString *out, GError **error);
} Layout;

const Layout *const *layouts_all(void); /* NULL-terminated */
