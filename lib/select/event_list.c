#include "lib/select/event_list.h"

#include "lib/util/suggest.h"

#define EVENT_BIT(type) (1U << (type))
#define EVENT_RANGE(first, last) (EVENT_BIT((last) + 1) - EVENT_BIT(first))
#define ALL_EVENTS EVENT_RANGE(0, EVENT_TYPE_COUNT - 1)

static const struct {
    const char *name;
    uint32_t events;
} groups[] = {
    {"all", ALL_EVENTS},
    {"hpf", EVENT_RANGE(EVENT_ROUTINE, EVENT_ARRAY_ASSIGNMENT)},
    {"message_comm", EVENT_RANGE(EVENT_SEND, EVENT_COLLECTIVE) | EVENT_RANGE(EVENT_WAIT, EVENT_FILE)},
    {"socket_comm", EVENT_RANGE(EVENT_SOCKET_SEND, EVENT_SOCKET_RECEIVE)},
    {"comm_type", EVENT_RANGE(EVENT_SEND, EVENT_FILE)},
};

GPtrArray *event_list_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++)
        g_ptr_array_add(names, (gpointer)event_type_name(type));
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        g_ptr_array_add(names, (gpointer)groups[i].name);
    return names;
}

/* No bits if the name is unknown. */
static uint32_t events_named(const char *name)
{
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++) {
        if (g_ascii_strcasecmp(name, event_type_name(type)) == 0)
            return EVENT_BIT(type);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if (g_ascii_strcasecmp(name, groups[i].name) == 0)
            return groups[i].events;
    }
    return 0;
}

static bool fail_unknown_event(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = event_list_names();
    Suggestion suggestion = {.typed = name};
    for (guint i = 0; i < names->len; i++)
        suggestion_offer(&suggestion, names->pdata[i]);
    g_autofree char *advice = suggestion_words(&suggestion, "", "; --help lists the types");
    return fail(error, ERROR_USAGE, "--event-list: there is no event type '%s'%s", name, advice);
}

bool event_list_parse(const char *list, uint32_t *hidden_events, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    uint32_t shown = 0;
    for (char **name = names; *name; name++) {
        g_strstrip(*name);
        const uint32_t events = events_named(*name);
        if (!events)
            return fail_unknown_event(*name, error);
        shown |= events;
    }
    *hidden_events = ALL_EVENTS & ~shown;
    return true;
}
