/* gprof's flat profile. */
#include "formats/layout/gprof_profile.h"

#include "lib/util/visible.h"

#include <inttypes.h>

enum { CALL_COLUMNS_WIDTH = 29 };

/* Of the times per call: 'm' and 1000 for milliseconds. */
typedef struct {
    char letter;
    double in_a_second;
} Prefix;

/* The one that brings the largest time per call between 1 and 1000; with no time at all, gprof has 'T'. */
static Prefix choose_prefix(const GprofProfile *profile)
{
    double largest = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        const GprofNode *node = profile->entries->pdata[i];
        if (!gprof_is_cycle(node) && node->calls > 0)
            largest = MAX(largest, gprof_seconds(profile, gprof_total(node)) / (double)node->calls);
    }
    Prefix prefix = {.letter = 'T', .in_a_second = 1e-12};
    if (largest == 0)
        return prefix;
    for (const char *smaller = "GMK munpfa"; *smaller && largest * prefix.in_a_second < 1; smaller++) {
        prefix.letter = *smaller;
        prefix.in_a_second *= 1000;
    }
    return prefix;
}

static void write_headings(GString *out, const GprofProfile *profile, Prefix prefix)
{
    const char *unit = unit_is_time(profile->unit) ? "seconds" : "samples";
    const double period = gprof_seconds(profile, (double)MAX(profile->counter->sample_period, 1));
    g_string_append_printf(out, "Flat profile:\n\nEach sample counts as %g %s.\n", period, unit);
    if (profile->time == 0)
        g_string_append(out, " no time accumulated\n\n");
    g_string_append(out, "  %   cumulative   self              self     total           \n");
    g_string_append_printf(out, " time   %s   %s    calls  %cs/call  %cs/call  name    \n", unit, unit,
                           prefix.letter, prefix.letter);
}

static void write_row(GString *out, const GprofProfile *profile, const GprofNode *node, Figure cumulative,
                      Prefix prefix)
{
    const double self = (double)node->self;
    g_string_append_printf(out, "%6.2f %9.2f %8.2f", gprof_percent(profile, self),
                           gprof_seconds(profile, (double)cumulative), gprof_seconds(profile, self));
    if (node->calls > 0) {
        const double per_call = gprof_seconds(profile, prefix.in_a_second) / (double)node->calls;
        g_string_append_printf(out, " %8" PRId64 " %8.2f %8.2f  ", node->calls, self * per_call,
                               gprof_total(node) * per_call);
    } else {
        g_string_append_printf(out, "%*s", CALL_COLUMNS_WIDTH, "");
    }
    append_visible(out, node->routine->name);
    g_string_append_c(out, '\n');
}

static int compare_rows(const void *left, const void *right)
{
    const GprofNode *a = *(GprofNode *const *)left;
    const GprofNode *b = *(GprofNode *const *)right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    if (a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    return gprof_compare_names(a, b);
}

void gprof_write_flat_profile(GString *out, const GprofProfile *profile)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < profile->entries->len; i++) {
        GprofNode *node = profile->entries->pdata[i];
        if (node->shown && !gprof_is_cycle(node) && gprof_was_seen(node))
            g_ptr_array_add(rows, node);
    }
    g_ptr_array_sort(rows, compare_rows);

    const Prefix prefix = choose_prefix(profile);
    write_headings(out, profile, prefix);
    Figure cumulative = 0;
    for (guint i = 0; i < rows->len; i++) {
        const GprofNode *node = rows->pdata[i];
        figure_add(&cumulative, node->self);
        write_row(out, profile, node, cumulative, prefix);
    }
}
