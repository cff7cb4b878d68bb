/* A flame graph as plain SVG, outermost routine on top. It has no script, so it also shows as an image in a
 * pull request or a slide; the HTML page has the one that zooms. */
#include "formats/export/export.h"

enum { WIDTH = 1200, MARGIN = 10, ROW = 18, PADDING = 3, DEEPEST = 300, FEWEST_LETTERS = 3 };
#define NARROWEST 0.25
#define LETTER_WIDTH 6.7

typedef struct {
    const Picture *picture;
    GString *svg;
    double scale; /* pixels to a unit of time */
    guint top;
    guint rows;
    bool pruned;
} Canvas;

static void draw_label(const Canvas *canvas, const char *label, double x, guint y, double width)
{
    const glong room = (glong)((width - 2 * PADDING) / LETTER_WIDTH);
    if (room < FEWEST_LETTERS)
        return;
    const bool cut = g_utf8_strlen(label, -1) > room;
    g_autofree char *head = g_utf8_substring(label, 0, cut ? room - 1 : -1);
    g_autofree char *markup = g_markup_escape_text(head, -1);
    g_string_append_printf(canvas->svg, "<text x=\"%.1f\" y=\"%u\">%s%s</text>", x + PADDING, y + ROW - 6,
                           markup, cut ? "…" : "");
}

/* A routine keeps its colour from picture to picture. */
static void append_fill(GString *svg, const Routine *routine)
{
    const guint hash = routine ? g_str_hash(routine->name) * 2654435761U >> 16 : 0;
    if (!routine) {
        g_string_append(svg, "#d9dce1");
    } else if (routine->flags & ROUTINE_COMMUNICATION) {
        g_string_append_printf(svg, "#%02x%02xf0", 130 + hash % 40, 185 + hash % 30);
    } else {
        g_string_append_printf(svg, "#f7%02x%02x", 150 + hash % 70, 95 + hash / 70 % 40);
    }
}

/* `routine` is NO_ID for the root and for OTHER_PATHS. */
static void draw_box(Canvas *canvas, Id routine, uint32_t depth, Figure start, Figure total)
{
    const Picture *picture = canvas->picture;
    const char *label = routine ? picture_box(picture, routine)->label : depth ? OTHER_PATHS : "all";
    const double x = MARGIN + (double)start * canvas->scale, width = (double)total * canvas->scale;
    const guint y = canvas->top + depth * ROW;
    g_autofree char *markup = g_markup_escape_text(label, -1);
    g_string_append_printf(
        canvas->svg,
        "<g><title>%s: %s (%.2f%%)</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"",
        markup, picture_words(picture, total).text, 100 * (double)total / (double)picture_total(picture), x,
        y, width > 2 * PADDING ? width - 1 : width, ROW - 1);
    append_fill(canvas->svg, catalog_routine(picture->catalog, routine));
    g_string_append(canvas->svg, "\"/>");
    draw_label(canvas, label, x, y, width);
    g_string_append(canvas->svg, "</g>\n");
    canvas->rows = MAX(canvas->rows, depth + 1);
}

static bool fits(const Canvas *canvas, uint32_t depth, Figure total)
{
    return depth < DEEPEST && (double)total * canvas->scale >= NARROWEST;
}

/* Children that are not drawn share a box, since a gap would read as the frame's self time. */
static void place_children(Canvas *canvas, Id id, Figure *starts)
{
    const Frame *frame = picture_frame(canvas->picture, id);
    Figure taken = 0;
    for (Id child = frame->first_child; child; child = picture_frame(canvas->picture, child)->next_sibling) {
        const Figure total = picture_frame(canvas->picture, child)->total[SIDE_NEW];
        starts[child] = starts[id] + taken;
        if (fits(canvas, frame->depth + 1, total)) {
            taken += total;
        } else {
            canvas->pruned |= total > 0;
        }
    }
    const Figure rest = frame->total[SIDE_NEW] - frame->self[SIDE_NEW] - taken;
    if (fits(canvas, 0, rest))
        draw_box(canvas, NO_ID, frame->depth + 1, starts[id] + taken, rest);
}

static void draw_frames(Canvas *canvas)
{
    g_autofree Figure *starts = g_new0(Figure, canvas->picture->frames->len);
    Id id = 0;
    do {
        const Frame *frame = picture_frame(canvas->picture, id);
        const bool drawn = fits(canvas, frame->depth, frame->total[SIDE_NEW]);
        if (drawn) {
            draw_box(canvas, frame->routine, frame->depth, starts[id], frame->total[SIDE_NEW]);
            place_children(canvas, id, starts);
        }
        id = picture_next_frame(canvas->picture, id, drawn);
    } while (id);
}

static bool write_flamegraph(const Picture *picture, Thresholds thresholds, FILE *out, GError **error)
{
    (void)thresholds;
    (void)error;
    g_autoptr(GPtrArray) captions = export_captions(picture);
    g_autoptr(GString) boxes = g_string_new(NULL);
    Canvas canvas = {picture, boxes, (WIDTH - 2 * MARGIN) / (double)MAX(1, picture_total(picture)),
                     2 * MARGIN + captions->len * ROW};
    draw_frames(&canvas);
    const guint height = canvas.top + (canvas.rows + canvas.pruned) * ROW + MARGIN;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
            "font-family=\"sans-serif\" font-size=\"12\" fill=\"#1c2128\">\n<rect width=\"100%%\" "
            "height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height);
    for (guint i = 0; i < captions->len; i++) {
        g_autofree char *markup = g_markup_escape_text(captions->pdata[i], -1);
        fprintf(out, "<text x=\"%d\" y=\"%u\"%s>%s</text>\n", MARGIN, (i + 1) * ROW + PADDING,
                i ? "" : " font-size=\"15\" font-weight=\"bold\"", markup);
    }
    fprintf(out, "<g font-family=\"monospace\" font-size=\"11\">\n%s</g>\n", boxes->str);
    if (canvas.pruned) {
        fprintf(out,
                "<text x=\"%d\" y=\"%u\">Paths narrower than %g pixel or deeper than %d are drawn together "
                "in grey.</text>\n",
                MARGIN, height - MARGIN, NARROWEST, DEEPEST);
    }
    fputs("</svg>\n", out);
    return true;
}

const Exporter flamegraph_exporter = {"flamegraph", PICTURE_TREE, .write = write_flamegraph};
