#include "cmd/common/page.h"

#include "cmd/common/open_run.h"
#include "lib/report/depict.h"

bool illustrate_run(const Arguments *arguments, View *view, Illustrations *illustrations, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return false;
    illustrations->picture = depict(view, PICTURE_TREE | PICTURE_ARCS, error);
    if (!illustrations->picture)
        return false;
    illustrations->sources = depict_sources(view, &places, &illustrations->other_sources, error);
    if (!illustrations->sources)
        return false;
    if (!depict_heat_map(view, &illustrations->heat_map, error))
        return false;
    return depict_messages(view, &illustrations->messages, error);
}
