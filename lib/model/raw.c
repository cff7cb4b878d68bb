#include "lib/model/raw.h"

void raw_profile_destroy(RawProfile *raw)
{
    if (!raw)
        return;
    g_array_unref(raw->histograms);
    g_array_unref(raw->arcs);
    g_array_unref(raw->blocks);
    g_free(raw);
}
