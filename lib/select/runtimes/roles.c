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

static Id add_library_call(Catalog *catalog, const Routine *routine)
{
    g_autofree char *symbol = routine_is_stub(routine)
                                  ? g_strndup(routine->symbol, strcspn(routine->symbol, "@"))
                                  : library_call_name(routine);
    if (strcmp(symbol, routine->symbol) == 0)
        return routine->id;
    g_autofree char *name =
        routine_is_stub(routine) ? g_strndup(routine->name, strcspn(routine->name, "@")) : NULL;
    return catalog_add_routine(catalog, &(Routine){.symbol = symbol, .name = name, .flags = routine->flags});
}

static Id row_of(Catalog *catalog, const Routine *routine, const RoutineRole *role, unsigned merging)
{
    if (role->role == ROLE_MPI_CALL && merging & MERGE_MPI)
        return add_mpi_call(catalog, routine);
    if (role->role == ROLE_MPI_INNER && merging & MERGE_MPI)
        return add_placeholder(catalog, MPI_LIBRARY_NAME);
    if (role->role == ROLE_OPENMP && merging & MERGE_OPENMP) {
        return add_placeholder(catalog, role->runtime == RUNTIME_OPENMP_IDLE ? OPENMP_IDLE_NAME
                                                                             : OPENMP_OVERHEAD_NAME);
    }
    if (role->is_standard && merging & MERGE_LIBRARIES)
        return add_library_call(catalog, routine);
    return routine->id;
}

void roles_init(Roles *roles, Catalog *catalog, const Run *run, unsigned merging)
{
    *roles = (Roles){.catalog = catalog, .of_routine = g_array_new(FALSE, TRUE, sizeof(RoutineRole))};
    g_array_set_size(roles->of_routine, 1);
    g_autoptr(Openers) openers = openers_create(catalog, run);
    /* The catalog grows meanwhile, by routines that are their own rows. */
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        Routine *routine = catalog_routine(catalog, id);
        RoutineRole role = {.role = routine_role(routine),
                            .runtime = routine_runtime(routine),
                            .is_standard = routine_module_flags(routine) & ROUTINE_STANDARD_LIBRARY ||
                                           routine_is_stub(routine)};
        role.row = row_of(catalog, routine, &role, merging);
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
