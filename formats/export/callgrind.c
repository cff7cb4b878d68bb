/* Callgrind's format, for KCachegrind and callgrind_annotate: self time by line, and the time of each call.
 *
 * A file or routine is written as "(number) name" the first time, and as "(number)" after that. Numbering
 * every name also keeps one that starts with "(1)" from being read as a number. */
#include "formats/export/export.h"

#include "lib/util/graph.h"
#include "lib/util/visible.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"
enum { UNKNOWN_LINE = 0 };

typedef struct {
    const Picture *picture;
    FILE *out;
    GHashTable *file_numbers; /* by path; from 1 */
    bool *named;              /* by routine, whose id is its number */
    guint next_line;          /* among the picture's, which are in the order of their routines */
} CallgrindWriter;

static void write_file(const CallgrindWriter *writer, const char *key, const char *file)
{
    const char *path = file ? file : UNKNOWN_FILE;
    gpointer known = g_hash_table_lookup(writer->file_numbers, path);
    if (known) {
        fprintf(writer->out, "%s=(%u)\n", key, GPOINTER_TO_UINT(known));
        return;
    }
    const guint number = g_hash_table_size(writer->file_numbers) + 1;
    g_hash_table_insert(writer->file_numbers, (gpointer)path, GUINT_TO_POINTER(number));
    g_autofree char *visible = visible_text(path);
    fprintf(writer->out, "%s=(%u) %s\n", key, number, visible);
}

static void write_name(const CallgrindWriter *writer, const char *key, Id routine)
{
    if (writer->named[routine]) {
        fprintf(writer->out, "%s=(%u)\n", key, routine);
        return;
    }
    writer->named[routine] = true;
    fprintf(writer->out, "%s=(%u) %s\n", key, routine, picture_routine(writer->picture, routine)->label);
}

static void write_cost(const CallgrindWriter *writer, uint32_t line, Figure cost)
{
    fprintf(writer->out, "%u %" PRId64 "\n", line, cost);
}

static void write_call(const CallgrindWriter *writer, const PictureArc *arc)
{
    const Routine *callee = catalog_routine(writer->picture->catalog, arc->callee);
    write_file(writer, "cfi", callee->file);
    write_name(writer, "cfn", arc->callee);
    /* The cost after `calls=0` would be read as the caller's own. */
    const Figure calls = MAX(1, divide_rounded(arc->calls, writer->picture->divisor));
    fprintf(writer->out, "calls=%" PRId64 " %u\n", calls, callee->line);
    write_cost(writer, UNKNOWN_LINE, figure_or_zero(arc->time));
}

static const PictureLine *line_at(const Picture *picture, guint index)
{
    return &g_array_index(picture->lines, PictureLine, index);
}

static void write_self_time(CallgrindWriter *writer, const Routine *routine)
{
    const Picture *picture = writer->picture;
    const guint first = writer->next_line;
    guint end = first;
    Figure without_line = figure_or_zero(picture_routine(picture, routine->id)->self);
    while (end < picture->lines->len && line_at(picture, end)->routine == routine->id) {
        without_line -= line_at(picture, end)->self;
        end++;
    }
    writer->next_line = end;
    if (without_line != 0 || end == first)
        write_cost(writer, UNKNOWN_LINE, without_line);

    const char *current_file = routine->file;
    for (guint i = first; i < end; i++) {
        const PictureLine *line = line_at(picture, i);
        const char *file = catalog_text(picture->catalog, line->file);
        if (g_strcmp0(file, current_file) != 0)
            write_file(writer, "fi", file);
        current_file = file;
        write_cost(writer, line->line, line->self);
    }
}

/* One word. */
static char *event_name(Unit unit)
{
    char *name = g_strdup(unit_is_time(unit) ? "Nanoseconds" : unit_name(unit));
    return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static void write_header(const Picture *picture, FILE *out)
{
    g_autofree char *program = visible_text(export_program(picture));
    fprintf(out, "# callgrind format\nversion: 1\ncreator: profkit " PROFKIT_VERSION "\ncmd: %s\n", program);
    g_autoptr(GPtrArray) captions = export_captions(picture);
    for (guint i = 0; i < captions->len; i++)
        fprintf(out, "desc: Note: %s\n", (const char *)captions->pdata[i]);
    if (picture->arcs->len > 0 && !figure_known(picture_arc(picture, 0)->calls))
        fputs("desc: Note: Calls were not counted, and the format needs a count: each is given as 1.\n", out);
    g_autofree char *event = event_name(picture->document->unit);
    fprintf(out, "positions: line\nevents: %s\nsummary: %" PRId64 "\n", event, picture_total(picture));
}

/* Its edges are numbered as the picture's arcs. */
static Graph *call_graph_of(const Picture *picture)
{
    g_autofree Edge *edges = g_new(Edge, picture->arcs->len + 1);
    for (guint i = 0; i < picture->arcs->len; i++) {
        const PictureArc *arc = picture_arc(picture, i);
        edges[i] = (Edge){.from = arc->caller, .to = arc->callee};
    }
    return graph_create(picture->routines->len, edges, picture->arcs->len);
}

static bool write_callgrind(const Export *export, GError **error)
{
    (void)error;
    const Picture *picture = export->picture;
    g_autoptr(Graph) calls = call_graph_of(picture);
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *named = g_new0(bool, picture->routines->len);
    CallgrindWriter writer = {
        .picture = picture, .out = export->out, .file_numbers = file_numbers, .named = named};

    write_header(picture, export->out);
    for (Id id = 1; id < picture->routines->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        fputc('\n', export->out);
        write_file(&writer, "fl", routine->file);
        write_name(&writer, "fn", id);
        EDGES_FROM (edge, calls, id)
            write_call(&writer, picture_arc(picture, edge));
        write_self_time(&writer, routine);
    }
    fprintf(export->out, "\ntotals: %" PRId64 "\n", picture_total(picture));
    return true;
}

const Exporter callgrind_exporter = {
    .name = "callgrind",
    .parts = PICTURE_ARCS | PICTURE_LINES,
    .write = write_callgrind,
};
