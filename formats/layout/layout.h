/* `report --layout`: a run's figures in another tool's own table. */
#pragma once

#include "lib/model/run.h"

typedef struct {
    const Run *run;
    const Peer *peer;  /* its routine and loop rows are those that pass the filters */
    const Peer *whole; /* the same before filters and --item, in the same order */
    unsigned kinds;    /* a bit for each Kind that the layout needs and the run has */
    int32_t ranks;     /* of the job, missing ones included */
    guint index;       /* among the peers written */
    guint count;
    bool flat;  /* the flat profile was asked for; both are set if neither was */
    bool graph; /* the call graph was */
    /* Appends a name so that it cannot steer a terminal or break a line. */
    size_t (*append_name)(GString *out, const char *name);
} LayoutPage;

typedef struct {
    const char *name;
    /* The tool has one table for all peers: it gets one Peer with their sums or averages, threads folded,
     * unless the user asks for each peer. Otherwise each selected peer comes with its threads apart. */
    bool pools_peers;
    unsigned kinds; /* a bit for each Kind whose rows it needs */
    bool (*write)(const LayoutPage *page, GString *out, GError **error);
} Layout;

const Layout *const *layouts_all(void); /* NULL-terminated */
