/* Callgrind's format, for KCachegrind and callgrind_annotate: self costs by line, and those of each call.
 *
 * A file or routine is written as "(number) name" the first time, and as "(number)" after that. Numbering
 * every name also keeps one that starts with "(1)" from being read as a number. */
#include "formats/export/export.h"

#include "lib/util/visible.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"
enum { UNKNOWN_LINE = 0 };

typedef struct {
    const Picture *picture;
    FILE *out;
    GHashTable *file_numbers; /* by path; from 1 */
    bool *named;              /* by routine, whose id is its number */
    const GArray *layers;
    CostTable lines; /* keyed by parent (the routine), file and line; those two are 0 for the rest of it */
    CostTable arcs;  /* by parent (the caller) and routine */
    GArray *calls;   /* Figure, by row of `arcs`: the most that any layer counted */
} CallgrindWriter;

/* ---- Gathering the layers ---- */

static void add_line_cost(CallgrindWriter *writer, guint index, ItemKey key, Figure cost)
{
    const Id row = cost_table_add(&writer->lines, key);
    cost_table_figures(&writer->lines, row)[index] += cost;
}

static void add_self_costs(CallgrindWriter *writer, guint index)
{
    const Layer *layer = layer_at(writer->layers, index);
    const Picture *picture = layer->picture;
    for (Id id = 1; id < picture->routines->len; id++) {
        const ItemKey rest = {.parent = layer->routines[id]};
        add_line_cost(writer, index, rest, figure_or_zero(picture_routine(picture, id)->self));
    }
    for (guint i = 0; i < picture->lines->len; i++) {
        const PictureLine *line = &g_array_index(picture->lines, PictureLine, i);
        const ItemKey rest = {.parent = layer->routines[line->routine]};
        const ItemKey key = {
            .parent = rest.parent, .file = layer_file(writer->layers, index, line), .line = line->line};
        add_line_cost(writer, index, key, line->self);
        add_line_cost(writer, index, rest, -line->self);
    }
}

static void add_calls(CallgrindWriter *writer, guint index)
{
    const Layer *layer = layer_at(writer->layers, index);
    for (guint i = 0; i < layer->picture->arcs->len; i++) {
        const PictureArc *arc = picture_arc(layer->picture, i);
        const ItemKey key = {.parent = layer->routines[arc->caller], .routine = layer->routines[arc->callee]};
        const Id row = cost_table_add(&writer->arcs, key);
        cost_table_figures(&writer->arcs, row)[index] += figure_or_zero(arc->time);
        g_array_set_size(writer->calls, cost_table_last(&writer->arcs) + 1);
        Figure *calls = &g_array_index(writer->calls, Figure, row);
        *calls = MAX(*calls, divide_rounded(arc->calls, layer->picture->divisor));
    }
}

/* ---- Writing ---- */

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

static void write_costs(const CallgrindWriter *writer, uint32_t line, const Figure *costs)
{
    fprintf(writer->out, "%u", line);
    for (guint i = 0; i < writer->layers->len; i++)
        fprintf(writer->out, " %" PRId64, costs[i]);
    fputc('\n', writer->out);
}

static void write_call(const CallgrindWriter *writer, Id row)
{
    const Routine *callee =
        catalog_routine(writer->picture->catalog, cost_table_key(&writer->arcs, row)->routine);
    write_file(writer, "cfi", callee->file);
    write_name(writer, "cfn", callee->id);
    /* The cost after `calls=0` would be read as the caller's own. */
    const Figure calls = MAX(1, g_array_index(writer->calls, Figure, row));
    fprintf(writer->out, "calls=%" PRId64 " %u\n", calls, callee->line);
    write_costs(writer, UNKNOWN_LINE, cost_table_figures(&writer->arcs, row));
}

static bool any_cost(const CallgrindWriter *writer, const Figure *costs)
{
    for (guint i = 0; i < writer->layers->len; i++) {
        if (costs[i] != 0)
            return true;
    }
    return false;
}

/* A routine's first row is the rest of it, which is written even if it is 0 where there is no other. */
static void write_self_costs(const CallgrindWriter *writer, const Graph *lines, const Routine *routine)
{
    const bool has_lines = lines->first_edge[routine->id + 1] - lines->first_edge[routine->id] > 1;
    const char *current_file = routine->file;
    EDGES_FROM (edge, lines, routine->id) {
        const ItemKey *key = cost_table_key(&writer->lines, edge + 1);
        const Figure *costs = cost_table_figures(&writer->lines, edge + 1);
        const char *file = key->file ? catalog_text(writer->picture->catalog, key->file) : routine->file;
        if (g_strcmp0(file, current_file) != 0)
            write_file(writer, "fi", file);
        current_file = file;
        if (!has_lines || any_cost(writer, costs))
            write_costs(writer, key->line, costs);
    }
}

/* One word, which holds the unit unless it is the counter's own. */
static char *event_name(const Counter *counter, bool alone)
{
    const bool is_time = unit_is_time(counter->unit);
    GString *name = g_string_new(alone ? unit_name(counter->unit) : counter->name);
    if (is_time && alone) {
        g_string_assign(name, "Nanoseconds");
    } else if (is_time) {
        g_string_append(name, "_ns");
    } else if (counter->unit.scale > 1) {
        g_string_append_printf(name, "_x%" PRId64, counter->unit.scale);
    }
    return g_strcanon(g_string_free(name, FALSE), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static void write_events(const CallgrindWriter *writer)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    fputs("events:", writer->out);
    for (guint i = 0; i < writer->layers->len; i++) {
        g_autofree char *word =
            event_name(layer_at(writer->layers, i)->picture->counter, layer_stands_alone(writer->layers, i));
        GString *name = g_string_new(word);
        while (g_hash_table_contains(taken, name->str))
            g_string_append_c(name, '_');
        fprintf(writer->out, " %s", name->str);
        g_hash_table_add(taken, g_string_free(name, FALSE));
    }
    fputc('\n', writer->out);
}

static void write_totals(const CallgrindWriter *writer, const char *key)
{
    fprintf(writer->out, "%s:", key);
    for (guint i = 0; i < writer->layers->len; i++)
        fprintf(writer->out, " %" PRId64, picture_total(layer_at(writer->layers, i)->picture));
    fputc('\n', writer->out);
}

static void write_header(const CallgrindWriter *writer)
{
    const Picture *picture = writer->picture;
    FILE *out = writer->out;
    g_autofree char *program = visible_text(export_program(picture));
    fprintf(out, "# callgrind format\nversion: 1\ncreator: profkit " PROFKIT_VERSION "\ncmd: %s\n", program);
    g_autoptr(GPtrArray) captions = export_captions(picture);
    for (guint i = 0; i < captions->len; i++)
        fprintf(out, "desc: Note: %s\n", (const char *)captions->pdata[i]);
    if (picture->arcs->len > 0 && !figure_known(picture_arc(picture, 0)->calls))
        fputs("desc: Note: Calls were not counted, and the format needs a count: each is given as 1.\n", out);
    fputs("positions: line\n", out);
    write_events(writer);
    write_totals(writer, "summary");
}

static void write_routines(const CallgrindWriter *writer)
{
    const Picture *picture = writer->picture;
    g_autoptr(Graph) calls = cost_table_by_parent(&writer->arcs, picture->routines->len);
    g_autoptr(Graph) lines = cost_table_by_parent(&writer->lines, picture->routines->len);
    for (Id id = 1; id < picture->routines->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        fputc('\n', writer->out);
        write_file(writer, "fl", routine->file);
        write_name(writer, "fn", id);
        EDGES_FROM (edge, calls, id)
            write_call(writer, edge + 1);
        write_self_costs(writer, lines, routine);
    }
}

static bool write_callgrind(const Export *export, GError **error)
{
    (void)error;
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *named = g_new0(bool, export->picture->routines->len);
    g_autoptr(GArray) calls = g_array_new(FALSE, TRUE, sizeof(Figure));
    CallgrindWriter writer = {.picture = export->picture,
                              .out = export->out,
                              .file_numbers = file_numbers,
                              .named = named,
                              .layers = export->layers,
                              .lines = cost_table_make(export->layers),
                              .arcs = cost_table_make(export->layers),
                              .calls = calls};
    for (guint index = 0; index < export->layers->len; index++) {
        add_self_costs(&writer, index);
        add_calls(&writer, index);
    }
    write_header(&writer);
    write_routines(&writer);
    fputc('\n', export->out);
    write_totals(&writer, "totals");
    cost_table_clear(&writer.lines);
    cost_table_clear(&writer.arcs);
    return true;
}

const Exporter callgrind_exporter = {
    .name = "callgrind",
    .parts = PICTURE_ARCS | PICTURE_LINES,
    .takes_all_counters = true,
    .whole_numbers = true,
    .write = write_callgrind,
};
