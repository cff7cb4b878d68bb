/* The flat profile and call graph as `gprof -b` prints them. */
#include "formats/layout/gprof_profile.h"

#include <inttypes.h>

#define PAGE_BREAK "\f\n"

static bool write_gprof(const LayoutPage *page, GString *out, GError **error)
{
    const bool has_arcs = layout_page_has(page, KIND_ARC);
    if (!page->flat && !has_arcs) {
        return fail(error, ERROR_NO_DATA, "the run has no call graph; it comes from %s",
                    kind_info(KIND_ARC)->provided_by);
    }
    if (page->index > 0)
        g_string_append(out, PAGE_BREAK);
    if (page->count > 1)
        g_string_append_printf(out, "Peer %" PRId32 "\n\n", page->whole->rank);

    g_autoptr(GprofProfile) profile = gprof_profile_create(page);
    if (page->flat)
        gprof_write_flat_profile(out, profile);
    if (page->graph && has_arcs) {
        if (page->flat)
            g_string_append(out, PAGE_BREAK);
        gprof_write_call_graph(out, profile);
    }
    return true;
}

const Layout gprof_layout = {
    .name = "gprof",
    .pools_peers = true,
    .kinds = KIND_BIT(KIND_ROUTINE) | KIND_BIT(KIND_ARC),
    .write = write_gprof,
};
