/* The call graph for Graphviz: the routines and calls above the thresholds, darker for more time. */
#include "formats/export/export.h"

#include <math.h>

enum { WIDEST_NAME = 60, WIDEST_CAPTION = 200, LONGEST_TOOLTIP = 1000, MOST_NODES = 500 };

/* Within a quoted label, Graphviz reads backslash sequences and HTML entities. */
static void write_text(FILE *out, const char *visible, glong most)
{
    const bool cut = g_utf8_strlen(visible, -1) > most;
    g_autofree char *head = g_utf8_substring(visible, 0, cut ? most - 1 : -1);
    g_autoptr(GString) text = g_string_new(head);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "&", "&amp;", 0);
    fprintf(out, "%s%s", text->str, cut ? "…" : "");
}

static double share_of(Figure time, Figure whole)
{
    return whole > 0 ? (double)figure_or_zero(time) / (double)whole : 0;
}

/* From pale yellow to dark red, as hue, saturation and value. */
static void write_heat(FILE *out, const char *attribute, double share)
{
    const double heat = sqrt(fmin(share, 1));
    fprintf(out, ", %s=\"%.3f %.3f %.3f\"", attribute, 0.14 * (1 - heat), 0.08 + 0.8 * heat,
            1 - 0.3 * heat * heat);
}

static void write_time(FILE *out, const Picture *picture, const char *what, Figure time)
{
    if (figure_known(time)) {
        fprintf(out, "\\n %s%s (%.1f%%) ", what, picture_words(picture, time).text,
                100 * share_of(time, picture->whole));
    }
}

static void write_calls(FILE *out, const Picture *picture, Figure calls)
{
    if (figure_known(calls)) {
        fprintf(out, "\\n %s call%s ", picture_calls(picture, calls).text,
                calls == picture->divisor ? "" : "s");
    }
}

static void write_node(FILE *out, const Picture *picture, Id id)
{
    const Box *box = picture_box(picture, id);
    const double heat = share_of(figure_known(box->self) ? box->self : box->total, picture_total(picture));
    fprintf(out, "  n%u [label=\"", id);
    write_text(out, box->label, WIDEST_NAME);
    write_time(out, picture, "self ", box->self);
    write_time(out, picture, "total ", box->total);
    write_calls(out, picture, box->calls);
    fputs("\", tooltip=\"", out);
    write_text(out, box->label, LONGEST_TOOLTIP);
    fputc('"', out);
    write_heat(out, "fillcolor", heat);
    fputs(heat > 0.65 ? ", fontcolor=white];\n" : "];\n", out);
}

static void write_edge(FILE *out, const Picture *picture, const Arrow *arrow)
{
    const double share = fmin(1, share_of(arrow->time, picture_total(picture)));
    fprintf(out, "  n%u -> n%u [label=\"", arrow->caller, arrow->callee);
    write_time(out, picture, "", arrow->time);
    write_calls(out, picture, arrow->calls);
    fprintf(out, "\", penwidth=%.2f%s];\n", 0.7 + 4 * share,
            figure_known(arrow->time) ? "" : ", style=dashed");
}

static bool passes(const Picture *picture, Figure time, double percent)
{
    return !figure_known(time) || (double)time * 100 >= percent * (double)picture_total(picture);
}

static void write_caption(FILE *out, const Picture *picture, const char *pruned)
{
    g_autoptr(GPtrArray) captions = export_captions(picture);
    fputs("  label=\"", out);
    for (guint i = 0; i < captions->len; i++) {
        write_text(out, captions->pdata[i], WIDEST_CAPTION);
        fputs("\\l", out);
    }
    fprintf(out, "%s\\l\";\n", pruned);
}

typedef struct {
    bool drawn;
    bool reached;       /* by a call that is drawn */
    const Arrow *entry; /* its heaviest call from another routine */
} Node;

static bool is_drawn(const Picture *picture, const Node *nodes, const Arrow *arrow, Thresholds thresholds)
{
    return nodes[arrow->caller].drawn && nodes[arrow->callee].drawn &&
           (passes(picture, arrow->time, thresholds.edge) ||
            (arrow == nodes[arrow->callee].entry && !nodes[arrow->callee].reached));
}

/* A routine that only passes calls on within a cycle has no time of its own, and would leave the rest of the
 * cycle adrift. So one that no drawn call reaches keeps its heaviest caller, whatever the thresholds. */
static Node *choose_nodes(const Picture *picture, const GArray *order, Thresholds thresholds)
{
    Node *nodes = g_new0(Node, picture->boxes->len);
    for (guint i = 0; i < order->len && (i < MOST_NODES || thresholds.node == 0); i++) {
        const Id id = g_array_index(order, Id, i);
        nodes[id].drawn = passes(picture, box_weight(picture_box(picture, id)), thresholds.node);
    }
    for (guint i = 0; i < picture->arrows->len; i++) {
        const Arrow *arrow = &g_array_index(picture->arrows, Arrow, i);
        Node *callee = &nodes[arrow->callee];
        if (arrow->caller == arrow->callee)
            continue;
        callee->drawn |=
            figure_known(arrow->time) && i < MOST_NODES && passes(picture, arrow->time, thresholds.node);
        callee->entry = callee->entry ? callee->entry : arrow;
        callee->reached |=
            callee->drawn && nodes[arrow->caller].drawn && passes(picture, arrow->time, thresholds.edge);
    }
    for (Id id = 1; id < picture->boxes->len; id++) {
        for (Node *node = &nodes[id];
             node->drawn && !node->reached && node->entry && !nodes[node->entry->caller].drawn;) {
            node = &nodes[node->entry->caller];
            node->drawn = true;
        }
    }
    return nodes;
}

static bool write_dot(const Picture *picture, Thresholds thresholds, FILE *out, GError **error)
{
    (void)error;
    fputs("digraph profile {\n"
          "  graph [fontname=Helvetica, fontsize=11, labelloc=t, labeljust=l, ranksep=0.3];\n"
          "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\", color=gray55];\n"
          "  edge [fontname=Helvetica, fontsize=9, color=gray40, arrowsize=0.7];\n",
          out);
    g_autoptr(GArray) order = picture_heaviest(picture);
    g_autofree Node *nodes = choose_nodes(picture, order, thresholds);
    guint routines = 0, calls = 0;
    for (guint i = 0; i < order->len; i++) {
        if (nodes[g_array_index(order, Id, i)].drawn) {
            write_node(out, picture, g_array_index(order, Id, i));
            routines++;
        }
    }
    for (guint i = 0; i < picture->arrows->len; i++) {
        if (is_drawn(picture, nodes, &g_array_index(picture->arrows, Arrow, i), thresholds)) {
            write_edge(out, picture, &g_array_index(picture->arrows, Arrow, i));
            calls++;
        }
    }
    g_autofree char *pruned =
        g_strdup_printf("Drawn: %u of %u routines (threshold %g%%) and %u of %u calls (%g%%). "
                        "Colour is self time.",
                        routines, order->len, thresholds.node, calls, picture->arrows->len, thresholds.edge);
    write_caption(out, picture, pruned);
    fputs("}\n", out);
    return true;
}

const Exporter dot_exporter = {"dot", PICTURE_ARROWS, .write = write_dot};
