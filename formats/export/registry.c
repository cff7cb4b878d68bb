#include "formats/export/export.h"

#include "lib/util/visible.h"

extern const Exporter flamegraph_exporter, dot_exporter, folded_exporter, callgrind_exporter, pprof_exporter;

const Exporter *const *exporters_all(void)
{
    static const Exporter *const exporters[] = {&flamegraph_exporter, &dot_exporter,   &folded_exporter,
                                                &callgrind_exporter,  &pprof_exporter, NULL};
    return exporters;
}

GPtrArray *export_captions(const Picture *picture)
{
    GPtrArray *captions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < picture->document->header->len; i++)
        g_ptr_array_add(captions, visible_text(picture->document->header->pdata[i]));
    for (guint i = 0; i < picture->path_remarks->len; i++)
        g_ptr_array_add(captions, g_strdup(picture->path_remarks->pdata[i]));
    if (picture->arc_remark)
        g_ptr_array_add(captions, g_strdup(picture->arc_remark));
    return captions;
}
