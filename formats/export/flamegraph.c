/* A flame graph as plain SVG, outermost routine on top. It has no script, so it also shows as an image in a
 * pull request or a slide; the HTML page has the one that zooms. */
#include "formats/export/export.h"
#include "lib/document/cut.h"

enum { DEEPEST = 300, FEWEST_LETTERS = 3 };

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 10, ROW_HEIGHT = 18, BASELINE = 12, PADDING = 3, GAP = 1 };
#define NARROWEST 0.25
#define LETTER_WIDTH 6.7

#define GREY "#d9dce1"
#define HASH_MIXER 2654435761U /* 2^32 over the golden ratio: similar names get unlike colours */

typedef struct {
    const Picture *picture;
    const ShortNames *names;
    GString *svg;
    double scale;   /* pixels to a unit of time */
    guint top;      /* of the first row */
    Figure *starts; /* by frame: the time to its left */
    guint rows;     /* so far */
    bool pruned;
} Canvas;

typedef struct {
    const char *label;
    const Routine *routine; /* NULL for the root and for OTHER_PATHS */
    uint32_t depth;
    Figure start;
    Figure total;
} Box;

static void draw_label(const Canvas *canvas, const char *label, double x, guint y, double width)
{
    const glong letters = (glong)((width - 2 * PADDING) / LETTER_WIDTH);
    if (letters < FEWEST_LETTERS)
        return;
    const char *name = name_within(short_names_find(canvas->names, label), (size_t)letters);
    g_autofree char *shortened = export_shorten(name, letters);
    g_autofree char *markup = g_markup_escape_text(shortened, -1);
    g_string_append_printf(canvas->svg, "<text x=\"%.1f\" y=\"%u\">%s</text>", x + PADDING, y + BASELINE,
                           markup);
}

/* Blue for communication, orange for the rest. A routine keeps its shade from picture to picture. */
static void append_fill(GString *svg, const Routine *routine)
{
    if (!routine) {
        g_string_append(svg, GREY);
        return;
    }
    const guint hash = (g_str_hash(routine->name) * HASH_MIXER) >> 16;
    if (routine->flags & ROUTINE_COMMUNICATION) {
        const guint red = 130 + hash % 40;
        const guint green = 185 + hash % 30;
        g_string_append_printf(svg, "#%02x%02xf0", red, green);
    } else {
        const guint green = 150 + hash % 70;
        const guint blue = 95 + hash / 70 % 40;
        g_string_append_printf(svg, "#f7%02x%02x", green, blue);
    }
}

static void draw_tooltip(const Canvas *canvas, const Box *box)
{
    g_autofree char *markup = g_markup_escape_text(box->label, -1);
    const double percent = 100 * (double)box->total / (double)picture_total(canvas->picture);
    g_string_append_printf(canvas->svg, "<title>%s: %s (%s)</title>", markup,
                           picture_words(canvas->picture, box->total).text, percent_words(percent, 2).text);
}

static void draw_box(Canvas *canvas, const Box *box)
{
    const double x = MARGIN + (double)box->start * canvas->scale;
    const guint y = canvas->top + box->depth * ROW_HEIGHT;
    const double width = (double)box->total * canvas->scale;
    const double filled_width = width > 2 * PADDING ? width - GAP : width;

    g_string_append(canvas->svg, "<g>");
    draw_tooltip(canvas, box);
    g_string_append_printf(canvas->svg, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"", x,
                           y, filled_width, ROW_HEIGHT - GAP);
    append_fill(canvas->svg, box->routine);
    g_string_append(canvas->svg, "\"/>");
    draw_label(canvas, box->label, x, y, width);
    g_string_append(canvas->svg, "</g>\n");
    canvas->rows = MAX(canvas->rows, box->depth + 1);
}

static bool is_wide_enough(const Canvas *canvas, Figure time)
{
    return (double)time * canvas->scale >= NARROWEST;
}

static bool is_drawn(const Canvas *canvas, const Frame *frame)
{
    return frame->depth < DEEPEST && is_wide_enough(canvas, frame->total[SIDE_NEW]);
}

/* Sets the starts of the children that are drawn, and gives the time that they take. */
static Figure place_children(Canvas *canvas, Id parent)
{
    const Tree *tree = canvas->picture->tree;
    Figure taken = 0;
    for (Id id = tree_links(tree, parent)->first_child; id != NO_NODE;
         id = tree_links(tree, id)->next_sibling) {
        const Frame *child = picture_frame(canvas->picture, id);
        if (is_drawn(canvas, child)) {
            canvas->starts[id] = canvas->starts[parent] + taken;
            taken += child->total[SIDE_NEW];
        } else if (child->total[SIDE_NEW] > 0) {
            canvas->pruned = true;
        }
    }
    return taken;
}

static void draw_frame(Canvas *canvas, Id id)
{
    const Picture *picture = canvas->picture;
    const Frame *frame = picture_frame(picture, id);
    const Box own = {
        .label = id == TREE_ROOT ? "all" : picture_routine(picture, frame->routine)->shown_name,
        .routine = catalog_routine(picture->catalog, frame->routine),
        .depth = frame->depth,
        .start = canvas->starts[id],
        .total = frame->total[SIDE_NEW],
    };
    draw_box(canvas, &own);

    /* Children that are not drawn share a box, since a gap would read as the frame's self time. */
    const Figure taken = place_children(canvas, id);
    const Box others = {
        .label = OTHER_PATHS,
        .depth = own.depth + 1,
        .start = own.start + taken,
        .total = own.total - frame->self[SIDE_NEW] - taken,
    };
    if (is_wide_enough(canvas, others.total))
        draw_box(canvas, &others);
}

static void draw_frames(Canvas *canvas)
{
    const Picture *picture = canvas->picture;
    Id id = TREE_ROOT;
    do {
        if (is_drawn(canvas, picture_frame(picture, id))) {
            draw_frame(canvas, id);
            id = tree_next(picture->tree, id);
        } else {
            id = tree_next_outside(picture->tree, id);
        }
    } while (id != NO_NODE);
}

static void write_opening(FILE *out, guint height)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
            "font-family=\"sans-serif\" font-size=\"12\" fill=\"#1c2128\">\n",
            WIDTH, height, WIDTH, height);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
}

static void write_captions(FILE *out, const GPtrArray *captions)
{
    for (guint i = 0; i < captions->len; i++) {
        g_autofree char *markup = g_markup_escape_text(captions->pdata[i], -1);
        const char *font = i == 0 ? " font-size=\"15\" font-weight=\"bold\"" : "";
        const guint y = (i + 1) * ROW_HEIGHT + PADDING;
        fprintf(out, "<text x=\"%d\" y=\"%u\"%s>%s</text>\n", MARGIN, y, font, markup);
    }
}

/* The boxes are drawn first, since the opening states the height. */
static bool write_flamegraph(const Export *export, GError **error)
{
    (void)error;
    const Picture *picture = export->picture;
    g_autoptr(GPtrArray) captions = export_captions(picture);
    g_autoptr(GString) boxes = g_string_new(NULL);
    g_autofree Figure *starts = g_new0(Figure, picture->frames->len);
    Canvas canvas = {
        .picture = picture,
        .names = export->names,
        .svg = boxes,
        .scale = (WIDTH - 2 * MARGIN) / (double)MAX(1, picture_total(picture)),
        .top = 2 * MARGIN + captions->len * ROW_HEIGHT,
        .starts = starts,
    };
    draw_frames(&canvas);

    const guint footer_rows = canvas.pruned ? 1 : 0;
    const guint height = canvas.top + (canvas.rows + footer_rows) * ROW_HEIGHT + MARGIN;
    write_opening(export->out, height);
    write_captions(export->out, captions);
    fprintf(export->out, "<g font-family=\"monospace\" font-size=\"11\">\n%s</g>\n", boxes->str);
    if (canvas.pruned) {
        fprintf(export->out,
                "<text x=\"%d\" y=\"%u\">Paths narrower than %g pixel or deeper than %d are drawn together "
                "in grey.</text>\n",
                MARGIN, height - MARGIN, NARROWEST, DEEPEST);
    }
    fputs("</svg>\n", export->out);
    return true;
}

const Exporter flamegraph_exporter = {
    .name = "flamegraph", .is_drawing = true, .parts = PICTURE_TREE, .write = write_flamegraph};
