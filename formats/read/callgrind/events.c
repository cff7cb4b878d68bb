/* What events measure. Valgrind's are all counts; other tools write "Nanoseconds", "Time_(10ns)", "cpu(ms)"
 * or "Memory_(bytes)". */
#include "formats/read/callgrind/costs.h"
#include "formats/scan.h"

#include <string.h>

Figure callgrind_event_nanoseconds(const char *event)
{
    static const struct {
        const char *name;
        Figure nanoseconds;
    } units[] = {{"ns", 1},
                 {"nanoseconds", 1},
                 {"us", MICROSECOND},
                 {"µs", MICROSECOND},
                 {"microseconds", MICROSECOND},
                 {"ms", MILLISECOND},
                 {"milliseconds", MILLISECOND}};
    enum { LARGEST_MULTIPLE = 1000 };
    const char *opening = strchr(event, '(');
    const char *unit = opening ? opening + 1 : event;
    Figure multiple = 1;
    if (g_ascii_isdigit(*unit) && (!scan_count(&unit, &multiple) || multiple > LARGEST_MULTIPLE))
        return 0;
    g_autofree char *name = g_ascii_strdown(unit, (gssize)strcspn(unit, ")"));
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(name, units[i].name))
            return multiple * units[i].nanoseconds;
    }
    return 0;
}

Counter callgrind_event_counter(const char *event)
{
    if (callgrind_event_nanoseconds(event) > 0) {
        Counter time = counter_of_time(event);
        time.clock = RUN_CLOCK_UNKNOWN;
        return time;
    }
    const bool is_size = g_ascii_strcasecmp(event, "bytes") == 0 || g_str_has_suffix(event, "(bytes)");
    Counter counter = is_size ? counter_of_bytes(event) : counter_of_events(event);
    counter.clock = RUN_CLOCK_CPU;
    return counter;
}
