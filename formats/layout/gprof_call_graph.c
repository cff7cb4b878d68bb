/* gprof's call graph and its index. A routine's entry has its callers above its own line, and its callees
 * below; a cycle's has its members below. */
#include "formats/layout/gprof_profile.h"

#include "lib/util/visible.h"

#include <inttypes.h>

enum { USUAL_BIN_BYTES = 4, INDEX_COLUMNS = 3, INDEX_NAME_WIDTH = 21 };

static void write_blanks(GString *out, int count)
{
    g_string_append_printf(out, "%*s", count, "");
}

/* ---- Entries ---- */

/* An index in parentheses is of an entry that the filters leave out. */
static void end_line_with_name(GString *out, const GprofNode *node)
{
    if (gprof_is_cycle(node)) {
        g_string_append_printf(out, "<cycle %u as a whole>", node->cycle_number);
    } else {
        append_visible(out, node->routine->name);
    }
    if (node->cycle)
        g_string_append_printf(out, " <cycle %u>", node->cycle->cycle_number);
    g_string_append_printf(out, node->shown ? " [%u]\n" : " (%u)\n", node->index);
}

static void write_times(GString *out, const GprofProfile *profile, Figure self, Figure children)
{
    g_string_append_printf(out, " %7.2f %7.2f", gprof_seconds(profile, (double)self),
                           gprof_seconds(profile, (double)children));
}

static void write_figures(GString *out, const GprofProfile *profile, const GprofNode *node)
{
    write_times(out, profile, node->self, node->children);
    if (node->inner_calls > 0) {
        g_string_append_printf(out, " %7" PRId64 "+%-7" PRId64, node->calls, node->inner_calls);
    } else if (node->calls > 0) {
        g_string_append_printf(out, " %7" PRId64 "%8s", node->calls, "");
    } else {
        write_blanks(out, 16);
    }
}

/* In the order in which callers are listed. Only the last kind carries time. */
typedef enum { ARC_TO_ITSELF, ARC_WITHIN_CYCLE, ARC_ORDINARY } ArcKind;

static ArcKind arc_kind(const GprofArc *arc)
{
    if (arc->caller == arc->callee)
        return ARC_TO_ITSELF;
    return gprof_within_cycle(arc) ? ARC_WITHIN_CYCLE : ARC_ORDINARY;
}

static double arc_time(const GprofArc *arc)
{
    return (double)arc->self + (double)arc->children;
}

/* Callees are listed in reverse, so their names are compared in reverse. */
static int compare_lightest_first(const void *left, const void *right)
{
    const GprofArc *a = *(GprofArc *const *)left;
    const GprofArc *b = *(GprofArc *const *)right;
    if (arc_kind(a) != arc_kind(b))
        return COMPARE(arc_kind(a), arc_kind(b));
    if (arc_kind(a) == ARC_ORDINARY && arc_time(a) != arc_time(b))
        return COMPARE(arc_time(a), arc_time(b));
    if (a->calls != b->calls)
        return COMPARE(a->calls, b->calls);
    if (a->caller != b->caller)
        return gprof_compare_names(a->caller, b->caller);
    return gprof_compare_names(b->callee, a->callee);
}

/* `direction` is the profile's graph of callers or of callees. */
static GPtrArray *arcs_lightest_first(const GprofProfile *profile, const Graph *direction,
                                      const GprofNode *node)
{
    GPtrArray *arcs = g_ptr_array_new();
    EDGES_FROM (edge, direction, node->routine->id)
        g_ptr_array_add(arcs, &profile->arcs[edge]);
    g_ptr_array_sort(arcs, compare_lightest_first);
    return arcs;
}

static void write_arc(GString *out, const GprofProfile *profile, const GprofArc *arc, const GprofNode *named)
{
    if (arc_kind(arc) == ARC_ORDINARY) {
        const GprofNode *entered = arc->callee->cycle ? arc->callee->cycle : arc->callee;
        write_blanks(out, 12);
        write_times(out, profile, arc->self, arc->children);
        g_string_append_printf(out, " %7" PRId64 "/%-7" PRId64 "     ", arc->calls, entered->calls);
    } else {
        g_string_append_printf(out, "%29s%7" PRId64 "%13s", "", arc->calls, "");
    }
    end_line_with_name(out, named);
}

static void write_callers(GString *out, const GprofProfile *profile, const GprofNode *node)
{
    g_autoptr(GPtrArray) arcs = arcs_lightest_first(profile, profile->callers, node);
    if (arcs->len == 0)
        g_string_append_printf(out, "%49s<spontaneous>\n", "");
    for (guint i = 0; i < arcs->len; i++) {
        const GprofArc *arc = arcs->pdata[i];
        write_arc(out, profile, arc, arc->caller);
    }
}

static void write_callees(GString *out, const GprofProfile *profile, const GprofNode *node)
{
    g_autoptr(GPtrArray) arcs = arcs_lightest_first(profile, profile->callees, node);
    for (guint end = arcs->len; end > 0; end--) {
        const GprofArc *arc = arcs->pdata[end - 1];
        write_arc(out, profile, arc, arc->callee);
    }
}

static void write_members(GString *out, const GprofProfile *profile, const GprofNode *cycle)
{
    for (guint i = 0; i < cycle->members->len; i++) {
        const GprofNode *member = cycle->members->pdata[i];
        write_blanks(out, 12);
        write_figures(out, profile, member);
        write_blanks(out, 5);
        end_line_with_name(out, member);
    }
}

static void write_own_line(GString *out, const GprofProfile *profile, const GprofNode *node)
{
    g_autofree char *index = g_strdup_printf("[%u]", node->index);
    g_string_append_printf(out, "%-6s %5.1f", index, gprof_percent(profile, gprof_total(node)));
    write_figures(out, profile, node);
    write_blanks(out, 1);
    end_line_with_name(out, node);
}

static void write_entry(GString *out, const GprofProfile *profile, const GprofNode *node)
{
    if (gprof_is_cycle(node)) {
        write_own_line(out, profile, node);
        write_members(out, profile, node);
    } else {
        write_callers(out, profile, node);
        write_own_line(out, profile, node);
        write_callees(out, profile, node);
    }
    g_string_append(out, "-----------------------------------------------\n");
}

/* ---- The index ---- */

/* Routines by name, and then cycles by number. */
static int compare_in_index(const void *left, const void *right)
{
    const GprofNode *a = *(GprofNode *const *)left;
    const GprofNode *b = *(GprofNode *const *)right;
    if (a->cycle_number != b->cycle_number)
        return COMPARE(a->cycle_number, b->cycle_number);
    return gprof_compare_names(a, b);
}

static void write_index_item(GString *out, const GprofNode *node, bool ends_row)
{
    g_autofree char *index = g_strdup_printf("[%u]", node->index);
    g_string_append_printf(out, "%6s ", index);
    const size_t start = out->len;
    if (gprof_is_cycle(node)) {
        g_string_append_printf(out, "<cycle %u>", node->cycle_number);
    } else {
        append_visible(out, node->routine->name);
    }
    const int name_length = (int)(out->len - start);
    if (ends_row) {
        g_string_append_c(out, '\n');
    } else {
        write_blanks(out, MAX(1, INDEX_NAME_WIDTH - name_length));
    }
}

/* It reads down the columns. */
static void write_index(GString *out, const GprofProfile *profile)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < profile->entries->len; i++) {
        GprofNode *node = profile->entries->pdata[i];
        if (node->shown && (gprof_is_cycle(node) || gprof_was_seen(node)))
            g_ptr_array_add(listed, node);
    }
    g_ptr_array_sort(listed, compare_in_index);

    g_string_append(out, "\f\nIndex by function name\n\n");
    const guint rows = (listed->len + INDEX_COLUMNS - 1) / INDEX_COLUMNS;
    for (guint row = 0; row < rows; row++) {
        for (guint i = row; i < listed->len; i += rows) {
            const bool ends_row = i + rows >= listed->len;
            write_index_item(out, listed->pdata[i], ends_row);
        }
    }
}

/* ---- The whole ---- */

/* Scripts expect this line, so a run without bins gives the usual width. */
static void write_granularity(GString *out, const GprofProfile *profile)
{
    const char *stated = dictionary_get(profile->run->facts, FACT_BIN_BYTES);
    const guint64 bin_bytes = stated ? g_ascii_strtoull(stated, NULL, 10) : USUAL_BIN_BYTES;
    g_string_append_printf(out, "granularity: each sample hit covers %" G_GUINT64_FORMAT " byte(s) ",
                           bin_bytes);
    if (profile->time == 0) {
        g_string_append(out, "no time propagated\n\n");
        return;
    }
    g_string_append_printf(out, "for %.2f%% of %.2f seconds\n\n",
                           gprof_percent(profile, (double)profile->counter->sample_period),
                           gprof_seconds(profile, (double)profile->time));
}

void gprof_write_call_graph(GString *out, const GprofProfile *profile)
{
    g_string_append(out, "\t\t\tCall graph\n\n\n");
    write_granularity(out, profile);
    g_string_append(out, "index % time    self  children    called     name\n");
    for (guint i = 0; i < profile->entries->len; i++) {
        const GprofNode *node = profile->entries->pdata[i];
        if (node->shown)
            write_entry(out, profile, node);
    }
    write_index(out, profile);
}
