/* Callgrind's format, for KCachegrind and callgrind_annotate: self time by line, and the time of each call.
 */
#include "formats/export/export.h"

#include "lib/util/graph.h"
#include "lib/util/visible.h"

#include <inttypes.h>

typedef struct {
    const Picture *picture;
    FILE *out;
    GHashTable *files; /* a path to its number */
    bool *named;       /* by routine */
    guint next_spot;
} CallgrindWriter;

/* Numbering every name also keeps one that starts with "(1)" from being read as a number. */
static void write_file(const CallgrindWriter *listing, const char *key, const char *file)
{
    const char *path = file ? file : "???";
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(listing->files, path));
    if (known) {
        fprintf(listing->out, "%s=(%u)\n", key, known);
        return;
    }
    g_autofree char *visible = visible_text(path);
    g_hash_table_insert(listing->files, (gpointer)path,
                        GUINT_TO_POINTER(g_hash_table_size(listing->files) + 1));
    fprintf(listing->out, "%s=(%u) %s\n", key, g_hash_table_size(listing->files), visible);
}

static void write_routine(const CallgrindWriter *listing, const char *file_key, const char *key,
                          const Routine *routine)
{
    write_file(listing, file_key, routine->file);
    if (listing->named[routine->id]) {
        fprintf(listing->out, "%s=(%u)\n", key, routine->id);
    } else {
        fprintf(listing->out, "%s=(%u) %s\n", key, routine->id,
                picture_box(listing->picture, routine->id)->label);
    }
    listing->named[routine->id] = true;
}

/* Line 0 is the format's "unknown". The time after `calls=0` would be read as the caller's own. */
static void write_call(const CallgrindWriter *listing, const Arrow *arrow)
{
    const Routine *callee = catalog_routine(listing->picture->catalog, arrow->callee);
    const Figure calls = divide_next(&(Divider){listing->picture->divisor}, arrow->calls);
    write_routine(listing, "cfi", "cfn", callee);
    fprintf(listing->out, "calls=%" PRId64 " %u\n0 %" PRId64 "\n", MAX(1, calls), callee->line,
            figure_or_zero(arrow->time));
}

static void write_self(CallgrindWriter *listing, const Routine *routine)
{
    const GArray *spots = listing->picture->spots;
    Figure rest = figure_or_zero(picture_box(listing->picture, routine->id)->self);
    guint end = listing->next_spot;
    for (; end < spots->len && g_array_index(spots, Spot, end).routine == routine->id; end++)
        rest -= g_array_index(spots, Spot, end).self;
    if (rest || end == listing->next_spot)
        fprintf(listing->out, "0 %" PRId64 "\n", rest);
    for (const char *current = routine->file; listing->next_spot < end; listing->next_spot++) {
        const Spot *spot = &g_array_index(spots, Spot, listing->next_spot);
        const char *file = catalog_text(listing->picture->catalog, spot->file);
        if (g_strcmp0(file, current) != 0)
            write_file(listing, "fi", current = file);
        fprintf(listing->out, "%u %" PRId64 "\n", spot->line, spot->self);
    }
}

static void write_header(const Picture *picture, FILE *out)
{
    g_autoptr(GPtrArray) captions = export_captions(picture);
    g_autofree char *program =
        visible_text(picture->run->program ? picture->run->program : picture->run->name);
    fprintf(out, "# callgrind format\nversion: 1\ncreator: profkit " PROFKIT_VERSION "\ncmd: %s\n", program);
    for (guint i = 0; i < captions->len; i++)
        fprintf(out, "desc: Note: %s\n", (const char *)captions->pdata[i]);
    if (picture->arrows->len && g_array_index(picture->arrows, Arrow, 0).calls == FIGURE_UNKNOWN)
        fputs("desc: Note: Calls were not counted, and the format needs a count: each is given as 1.\n", out);
    g_autofree char *event =
        g_strdup(unit_is_time(picture->document->unit) ? "Nanoseconds" : unit_name(picture->document->unit));
    fprintf(out, "positions: line\nevents: %s\nsummary: %" PRId64 "\n",
            g_strcanon(event, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'), picture_total(picture));
}

static Graph *index_arrows(const Picture *picture)
{
    g_autofree Edge *edges = g_new(Edge, picture->arrows->len + 1);
    for (guint i = 0; i < picture->arrows->len; i++) {
        const Arrow *arrow = &g_array_index(picture->arrows, Arrow, i);
        edges[i] = (Edge){arrow->caller, arrow->callee};
    }
    return graph_create(picture->boxes->len, edges, picture->arrows->len);
}

static bool write_callgrind(const Picture *picture, Thresholds thresholds, FILE *out, GError **error)
{
    (void)thresholds;
    (void)error;
    g_autoptr(Graph) calls = index_arrows(picture);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *named = g_new0(bool, picture->boxes->len);
    CallgrindWriter listing = {picture, out, files, named};
    write_header(picture, out);
    for (Id id = 1; id < picture->boxes->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        fputc('\n', out);
        write_routine(&listing, "fl", "fn", routine);
        for (uint32_t at = calls->first_edge[id]; at < calls->first_edge[id + 1]; at++)
            write_call(&listing, &g_array_index(picture->arrows, Arrow, calls->edge_order[at]));
        write_self(&listing, routine);
    }
    fprintf(out, "\ntotals: %" PRId64 "\n", picture_total(picture));
    return true;
}

const Exporter callgrind_exporter = {"callgrind", PICTURE_ARROWS | PICTURE_SPOTS, .write = write_callgrind};
