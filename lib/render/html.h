/* One page that needs no other file. Its markup, style and script are in lib/render/page/. */
#pragma once

#include "lib/document/chart.h"
#include "lib/document/grid.h"
#include "lib/document/picture.h"
#include "lib/render/render.h"

/* What a page shows besides its document's tables. Any may be NULL. */
typedef struct {
    Picture *picture; /* with PICTURE_TREE and PICTURE_ARCS */
    Grid *heat_map;
    Grid *messages;
    GPtrArray *charts;   /* Chart */
    GPtrArray *sources;  /* Table: a file's annotated lines, titled with its path; the hottest file first */
    guint other_sources; /* files with figures that have no table */
    GArray *counters;    /* CounterPage, in the run's order */
} Illustrations;

/* What the page shows once a counter is chosen. */
typedef struct {
    const char *name;
    const Document *document; /* borrowed; NULL for the counter that the page opens with */
    Illustrations illustrations;
} CounterPage;

void illustrations_clear(Illustrations *illustrations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Illustrations, illustrations_clear)

/* Prunes what would take the page past 5 MB, or 8 MB with further counters, and says so in the page. */
void render_page(const Document *document, const Illustrations *illustrations, const Style *style, FILE *out);
