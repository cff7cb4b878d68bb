#include "lib/select/routine_words.h"

#include "lib/model/contained.h"
#include "lib/model/short_name.h"

char *selection_short_name(const Selection *selection, const Routine *routine)
{
    if (!selection->for_people)
        return g_strdup(routine->name);
    g_autofree char *with_host = contained_name(routine);
    const char *name = with_host ? with_host : routine->name;
    return selection->full_names ? g_strdup(name) : short_name(name);
}
