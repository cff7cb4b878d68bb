/* Which of the names that perf prints are one event. */
#include "formats/read/perf/samples.h"

#include <string.h>

#define MODIFIER_LETTERS "ukhIGHpPSDWebR"
#define PRECISION_LETTERS "pP"

/* The counting units of the kinds of core in Intel's, Arm's and Apple's hybrid processors. */
static bool is_of_one_kind_of_core(const char *printed)
{
    static const char *const units[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/",
                                        "armv8_",    "armv9_",    "apple_"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(printed, units[i]))
            return true;
    }
    return false;
}

/* `cpu_core/cycles/uP` and `cpu_atom/cycles:u,period=9/` give `cycles:u`. The cores may differ in the
 * precision that they offer. NULL for any other event, or one given by its code, which depends on the core.
 */
static char *name_for_all_cores(const char *printed)
{
    const char *opening = strchr(printed, '/');
    const char *closing = strrchr(printed, '/');
    if (!is_of_one_kind_of_core(printed) || opening == closing)
        return NULL;
    const char *event = opening + 1;
    const size_t length = strcspn(event, ":,/=");
    if (event[length] == '=')
        return NULL;

    g_autoptr(GString) modifiers = g_string_new(closing + 1);
    if (event[length] == ':')
        g_string_prepend_len(modifiers, event + length + 1, (gssize)strcspn(event + length + 1, ",/"));
    for (const char *letter = PRECISION_LETTERS; *letter; letter++)
        g_string_replace(modifiers, (const char[]){*letter, '\0'}, "", 0);
    return g_strdup_printf("%.*s%s%s", (int)length, event, modifiers->len > 0 ? ":" : "", modifiers->str);
}

/* A tracepoint's name has a colon too, as in sched:sched_switch. */
static char *without_modifiers(const char *name)
{
    const char *colon = strrchr(name, ':');
    if (colon && strspn(colon + 1, MODIFIER_LETTERS) == strlen(colon + 1))
        return g_strndup(name, (size_t)(colon - name));
    return g_strdup(name);
}

PerfEvent *perf_samples_add_event(PerfSamples *samples, const char *printed)
{
    PerfEvent *event = g_hash_table_lookup(samples->events_by_name, printed);
    if (event)
        return event;
    g_autofree char *name = name_for_all_cores(printed);
    if (!name)
        name = g_strdup(printed);
    event = g_hash_table_lookup(samples->events_by_name, name);
    if (event)
        return event;
    event = g_new0(PerfEvent, 1);
    event->counted = without_modifiers(name);
    event->name = g_steal_pointer(&name);
    g_ptr_array_add(samples->events, event);
    g_hash_table_insert(samples->events_by_name, event->name, event);
    return event;
}
