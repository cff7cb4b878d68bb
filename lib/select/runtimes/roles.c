#include "lib/select/runtimes/roles.h"

#include "lib/select/runtimes/bodies.h"

static Id add_placeholder(Catalog *catalog, const char *name)
{
    return catalog_add_routine(catalog, &(Routine){.symbol = name, .flags = ROUTINE_PLACEHOLDER});
}

static Id add_mpi_call(Catalog *catalog, const Routine *routine)
{
    g_autofree char *name = mpi_call_name(routine);
    const Id call = catalog_add_routine(catalog, &(Routine){.symbol = name, .flags = ROUTINE_LIBRARY});
    /* Any place is that of a wrapper, which is only one of the routines in the row. */
    catalog_routine(catalog, call)->file = NULL;
    catalog_routine(catalog, call)->line = 0;
    return call;
}

static Id row_of(Catalog *catalog, const Routine *routine, const RoutineRole *role)
{
    switch (role->role) {
    case ROLE_MPI_CALL:
        return add_mpi_call(catalog, routine);
    case ROLE_MPI_INNER:
        return add_placeholder(catalog, MPI_LIBRARY_NAME);
    case ROLE_OPENMP:
        return add_placeholder(catalog, role->runtime == RUNTIME_OPENMP_IDLE ? OPENMP_IDLE_NAME
                                                                             : OPENMP_OVERHEAD_NAME);
    default:
        return routine->id;
    }
}

void roles_init(Roles *roles, Catalog *catalog, const Run *run, unsigned kept)
{
    *roles = (Roles){.catalog = catalog, .of_routine = g_array_new(FALSE, TRUE, sizeof(RoutineRole))};
    g_array_set_size(roles->of_routine, 1);
    g_autoptr(Openers) openers = openers_create(catalog, run);
    /* The catalog grows meanwhile, by routines that are their own rows. */
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        Routine *routine = catalog_routine(catalog, id);
        RoutineRole role = {.role = routine_role(routine), .runtime = routine_runtime(routine), .row = id};
        if (!(kept & 1U << role.role))
            role.row = row_of(catalog, routine, &role);
        if (role.role == ROLE_BODY) {
            role.opener = openers_find(openers, routine);
            name_body(catalog, routine, role.opener);
        }
        g_array_append_val(roles->of_routine, role);
    }
}

void roles_clear(Roles *roles)
{
    g_array_unref(roles->of_routine);
}
