#include "lib/model/routine.h"

#include "lib/util/file_name.h"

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

/* MPI_x or PMPI_x, in any case, as Fortran has them. */
static bool is_mpi_call(const char *symbol)
{
    if (g_ascii_tolower(symbol[0]) == 'p')
        symbol++;
    return g_ascii_strncasecmp(symbol, "mpi_", strlen("mpi_")) == 0;
}

bool routine_is_communication(const Routine *routine)
{
    return is_mpi_call(routine->symbol) ||
           (event_is_communication(routine->type) && routine->type != EVENT_WAIT);
}

static bool is_mpi_library(const char *file_name)
{
    static const char *const prefixes[] = {
        "libmpi.", "libmpi_",    "libmpich", "libmpifort", "libopen-pal.", "libucp.",   "libuct",
        "libucs.", "libfabric.", "libpsm2.", "mca_btl_",   "mca_pml_",     "mca_coll_", "libprofkit-mpi"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (file_name[0] == prefixes[i][0] && g_str_has_prefix(file_name, prefixes[i]))
            return true;
    }
    return false;
}

void routine_note_module(Routine *routine, const char *module_path)
{
    /* A stub has the name of every other module's stub for the same routine. */
    if (is_mpi_library(source_name(module_path)) && !g_str_has_suffix(routine->symbol, "@plt"))
        routine->flags |= ROUTINE_COMMUNICATION;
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
