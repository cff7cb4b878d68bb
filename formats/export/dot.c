/* The call graph for Graphviz: the routines and calls above the thresholds, darker for more time. */
#include "formats/export/export.h"
#include "lib/document/cut.h"

#include <math.h>

enum { WIDEST_NAME = 60, WIDEST_CAPTION = 200, LONGEST_TOOLTIP = 1000, MOST_NODES = 500 };

#define SHARE_FOR_WHITE_TEXT 0.65
#define THINNEST_EDGE 0.7     /* points */
#define EDGE_FOR_ALL_TIME 4.0 /* points more */

/* ---- Choosing what is drawn ---- */

typedef struct {
    bool drawn;
    bool reached;                    /* by a call that is drawn */
    const PictureArc *heaviest_call; /* from another routine; NULL if there is none */
} Node;

/* An unknown time passes any threshold. */
static bool passes(const Picture *picture, Figure time, double threshold)
{
    return !figure_known(time) || (double)time * 100 >= threshold * (double)picture_total(picture);
}

static void choose_heavy_routines(const Export *export, const GArray *heaviest, Node *nodes)
{
    const Picture *picture = export->picture;
    const bool wants_all = export->thresholds.node == 0;
    const guint count = wants_all ? heaviest->len : MIN(heaviest->len, MOST_NODES);
    for (guint i = 0; i < count; i++) {
        const Id id = g_array_index(heaviest, Id, i);
        const Figure weight = picture_routine_weight(picture_routine(picture, id));
        nodes[id].drawn = passes(picture, weight, export->thresholds.node);
    }
}

/* A heavy call into a cycle may lead to a routine that has little time itself. */
static void follow_calls(const Export *export, Node *nodes)
{
    const Picture *picture = export->picture;
    for (guint i = 0; i < picture->arcs->len; i++) {
        const PictureArc *arc = picture_arc(picture, i);
        if (arc->caller == arc->callee)
            continue;
        Node *callee = &nodes[arc->callee];
        if (!callee->heaviest_call)
            callee->heaviest_call = arc;
        if (i < MOST_NODES && figure_known(arc->time) && passes(picture, arc->time, export->thresholds.node))
            callee->drawn = true;
        if (callee->drawn && nodes[arc->caller].drawn && passes(picture, arc->time, export->thresholds.edge))
            callee->reached = true;
    }
}

/* A routine that only passes calls on within a cycle has no time of its own, and would leave the rest of the
 * cycle adrift. So one that no drawn call reaches keeps its heaviest caller, whatever the thresholds. */
static void choose_callers_of(Node *nodes, Id routine)
{
    const Node *node = &nodes[routine];
    while (!node->reached && node->heaviest_call) {
        Node *caller = &nodes[node->heaviest_call->caller];
        if (caller->drawn)
            return;
        caller->drawn = true;
        node = caller;
    }
}

/* By routine. */
static Node *choose_nodes(const Export *export, const GArray *heaviest)
{
    const guint count = export->picture->routines->len;
    Node *nodes = g_new0(Node, count);
    choose_heavy_routines(export, heaviest, nodes);
    follow_calls(export, nodes);
    for (Id id = 1; id < count; id++) {
        if (nodes[id].drawn)
            choose_callers_of(nodes, id);
    }
    return nodes;
}

static bool arc_is_drawn(const Export *export, const Node *nodes, const PictureArc *arc)
{
    const Node *callee = &nodes[arc->callee];
    if (!nodes[arc->caller].drawn || !callee->drawn)
        return false;
    if (!callee->reached && arc == callee->heaviest_call)
        return true;
    return passes(export->picture, arc->time, export->thresholds.edge);
}

/* ---- Writing it ---- */

/* Within a quoted label, Graphviz reads backslash sequences and HTML entities. */
static void write_text(FILE *out, const char *visible, glong most)
{
    g_autofree char *shortened = export_shorten(visible, most);
    g_autoptr(GString) text = g_string_new(shortened);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "&", "&amp;", 0);
    fputs(text->str, out);
}

static double share_of(Figure time, Figure whole)
{
    return whole > 0 ? (double)figure_or_zero(time) / (double)whole : 0;
}

/* From pale yellow to dark red. The root spreads the small shares, which most routines have. */
static void write_fill(FILE *out, double share)
{
    const double heat = sqrt(fmin(share, 1));
    const double hue = 0.14 * (1 - heat);
    const double saturation = 0.08 + 0.8 * heat;
    const double brightness = 1 - 0.3 * heat * heat;
    fprintf(out, ", fillcolor=\"%.3f %.3f %.3f\"", hue, saturation, brightness);
    if (share > SHARE_FOR_WHITE_TEXT)
        fputs(", fontcolor=white", out);
}

static void write_time(FILE *out, const Picture *picture, const char *prefix, Figure time)
{
    if (!figure_known(time))
        return;
    const double percent = 100 * share_of(time, picture->whole);
    fprintf(out, "\\n %s%s (%s) ", prefix, picture_words(picture, time).text, percent_words(percent, 1).text);
}

static void write_calls(FILE *out, const Picture *picture, Figure calls)
{
    if (!figure_known(calls))
        return;
    const bool one_on_average = calls == picture->divisor;
    fprintf(out, "\\n %s %s ", picture_calls(picture, calls).text, one_on_average ? "call" : "calls");
}

static void write_node(const Export *export, Id id)
{
    FILE *out = export->out;
    const Picture *picture = export->picture;
    const PictureRoutine *routine = picture_routine(picture, id);
    fprintf(out, "  n%u [label=\"", id);
    const char *name = short_names_find(export->names, routine->shown_name);
    write_text(out, name_within(name, WIDEST_NAME), WIDEST_NAME);
    write_time(out, picture, "self ", routine->self);
    write_time(out, picture, "total ", routine->total);
    write_calls(out, picture, routine->calls);
    fputs("\", tooltip=\"", out);
    write_text(out, routine->label, LONGEST_TOOLTIP);
    fputc('"', out);
    const Figure time = figure_known(routine->self) ? routine->self : routine->total;
    write_fill(out, share_of(time, picture_total(picture)));
    fputs("];\n", out);
}

static void write_edge(FILE *out, const Picture *picture, const PictureArc *arc)
{
    fprintf(out, "  n%u -> n%u [label=\"", arc->caller, arc->callee);
    write_time(out, picture, "", arc->time);
    write_calls(out, picture, arc->calls);
    const double share = fmin(1, share_of(arc->time, picture_total(picture)));
    fprintf(out, "\", penwidth=%.2f", THINNEST_EDGE + EDGE_FOR_ALL_TIME * share);
    if (!figure_known(arc->time))
        fputs(", style=dashed", out);
    fputs("];\n", out);
}

/* These two give how many they drew. */
static guint write_nodes(const Export *export, const Node *nodes, const GArray *heaviest)
{
    guint drawn = 0;
    for (guint i = 0; i < heaviest->len; i++) {
        const Id id = g_array_index(heaviest, Id, i);
        if (nodes[id].drawn) {
            write_node(export, id);
            drawn++;
        }
    }
    return drawn;
}

static guint write_edges(const Export *export, const Node *nodes)
{
    guint drawn = 0;
    for (guint i = 0; i < export->picture->arcs->len; i++) {
        const PictureArc *arc = picture_arc(export->picture, i);
        if (arc_is_drawn(export, nodes, arc)) {
            write_edge(export->out, export->picture, arc);
            drawn++;
        }
    }
    return drawn;
}

static void write_caption(FILE *out, const Picture *picture, const char *last_line)
{
    g_autoptr(GPtrArray) captions = export_captions(picture);
    fputs("  label=\"", out);
    for (guint i = 0; i < captions->len; i++) {
        write_text(out, captions->pdata[i], WIDEST_CAPTION);
        fputs("\\l", out);
    }
    fprintf(out, "%s\\l\";\n", last_line);
}

static bool write_dot(const Export *export, GError **error)
{
    (void)error;
    const Picture *picture = export->picture;
    g_autoptr(GArray) heaviest = picture_heaviest(picture);
    g_autofree Node *nodes = choose_nodes(export, heaviest);

    fputs("digraph profile {\n"
          "  graph [fontname=Helvetica, fontsize=11, labelloc=t, labeljust=l, ranksep=0.3];\n"
          "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\", color=gray55];\n"
          "  edge [fontname=Helvetica, fontsize=9, color=gray40, arrowsize=0.7];\n",
          export->out);
    const guint routines = write_nodes(export, nodes, heaviest);
    const guint calls = write_edges(export, nodes);
    g_autofree char *drawn = g_strdup_printf(
        "Drawn: %u of %u routines (threshold %g%%) and %u of %u calls (%g%%). Colour is self %s.", routines,
        heaviest->len, export->thresholds.node, calls, picture->arcs->len, export->thresholds.edge,
        picture_noun(picture));
    write_caption(export->out, picture, drawn);
    fputs("}\n", export->out);
    return true;
}

const Exporter dot_exporter = {
    .name = "dot", .parts = PICTURE_ARCS, .has_thresholds = true, .is_drawing = true, .write = write_dot};
