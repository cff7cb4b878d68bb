#include "lib/model/routine.h"

#include <glib.h>
#include <string.h>

const char *event_type_name(EventType type)
{
    static const char *const names[EVENT_TYPE_COUNT] = {
        "routine",        "region",  "do_loop",   "forall",     "array_assignment",
        "send",           "receive", "broadcast", "collective", "socket_send",
        "socket_receive", "wait",    "one_sided", "file",
    };
    return names[type];
}

bool event_is_statement(EventType type)
{
    return type == EVENT_DO_LOOP || type == EVENT_FORALL || type == EVENT_ARRAY_ASSIGNMENT;
}

EventType event_of_comm_type(const char *type)
{
    for (EventType event = EVENT_SEND; type && event_is_communication(event); event++) {
        if (g_str_has_prefix(type, event_type_name(event)))
            return event;
    }
    return EVENT_COLLECTIVE;
}

bool routine_is_stub(const Routine *routine)
{
    return g_str_has_suffix(routine->symbol, "@plt");
}

int routine_compare(const Routine *a, const Routine *b)
{
    if (a == b || !a || !b)
        return COMPARE(a != NULL, b != NULL);
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = strcmp(a->symbol, b->symbol);
    if (order == 0)
        order = g_strcmp0(a->scope, b->scope);
    if (order == 0)
        order = COMPARE(a->type, b->type);
    return order;
}
