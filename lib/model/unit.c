#include "lib/model/unit.h"

#include <glib.h>
#include <string.h>

bool unit_equal(Unit a, Unit b)
{
    return a.quantity == b.quantity && unit_data_scale(a) == unit_data_scale(b) &&
           strcmp(unit_name(a), unit_name(b)) == 0;
}

Figure unit_data_scale(Unit unit)
{
    return unit_is_time(unit) ? SECOND : MAX(unit.scale, 1);
}

const char *unit_name(Unit unit)
{
    if (unit.quantity == QUANTITY_TIME)
        return "seconds";
    if (unit.quantity == QUANTITY_BYTES)
        return "bytes";
    return unit.counted ? unit.counted : "";
}
