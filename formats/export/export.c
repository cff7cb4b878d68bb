#include "formats/export/export.h"

#include "lib/util/visible.h"

#include <inttypes.h>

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

char *export_scale_remark(const Counter *counter)
{
    if (counter->unit.scale <= 1)
        return NULL;
    g_autofree char *name = visible_text(counter->name);
    return g_strdup_printf("The format has no fractions, so %s is multiplied by %" PRId64 ".", name,
                           counter->unit.scale);
}

const char *export_program(const Picture *picture)
{
    return picture->run->program ? picture->run->program : picture->run->name;
}

char *export_shorten(const char *text, glong most)
{
    if (g_utf8_strlen(text, -1) <= most)
        return g_strdup(text);
    g_autofree char *head = g_utf8_substring(text, 0, most - 1);
    return g_strconcat(head, "…", NULL);
}
