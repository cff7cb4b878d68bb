#include "cmd/common/page.h"

#include "cmd/common/open_run.h"
#include "lib/report/depict.h"

bool illustrate_run(const Arguments *arguments, View *view, Illustrations *illustrations, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    return places_from(arguments, &places, error) &&
           (illustrations->picture = depict(view, PICTURE_TREE | PICTURE_ARROWS, error)) &&
           (illustrations->sources = depict_sources(view, &places, &illustrations->other_sources, error)) &&
           depict_heat_map(view, &illustrations->heat_map, error) &&
           depict_messages(view, &illustrations->messages, error);
}
