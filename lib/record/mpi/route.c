/* Decides where a call goes: to a wrapper, or straight to the definition that ours hides. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "lib/record/mpi/dispatch.h"

static _Thread_local uintptr_t entering_from;

/* The last caller for which the loader would have found an MPI. */
static Code *_Atomic latest_caller;

/* False while the loader relocates the program, when it cannot be asked anything. */
static bool started;

__attribute__((constructor)) static void start(void)
{
    started = true;
}

/* The library that holds `name` as `caller` sees it, or NULL. */
static const Code *holder_of(const Code *caller, const char *name)
{
    const void *found = code_find(caller, name);
    return found ? code_at((uintptr_t)found) : NULL;
}

/* MPI's library proper, by a name that tools have no reason to take. NULL for a stand-in without PMPI_ names.
 */
static const Code *mpi_of(const Code *caller)
{
    return holder_of(caller, "PMPI_Get_version");
}

/* True of Open MPI's components, and of the library proper unless it holds the Fortran binding too. */
static bool is_part_of_mpi(const Code *code)
{
    if (strncmp(basename(code->path), "mca_", strlen("mca_")) == 0)
        return true;
    return mpi_of(code) == code && holder_of(code, "mpi_init_") != code;
}

static bool reaches_mpi(Code *code, const char *name)
{
    if (code->reach == REACH_UNKNOWN) {
        code->is_internal = is_part_of_mpi(code);
        code->reach = code_find(code, name) || code_find(code, "MPI_Init") ? REACH_MPI : REACH_NOTHING;
    }
    return code->reach == REACH_MPI;
}

/* The code whose routes a call follows. A plugin that ends by calling MPI seems to call from its host, which
 * may have no MPI in reach; the call then belongs with those before it, or with the newest library that has.
 */
static Code *owner_of_call(Code *caller, const char *name)
{
    Code *latest = latest_caller;
    if (reaches_mpi(caller, name)) {
        if (latest != caller)
            latest_caller = caller;
        return caller;
    }
    if (latest && latest->loaded)
        return latest;
    for (Code *code = code_list(); code; code = code->next) {
        if (code->loaded && reaches_mpi(code, name)) {
            latest_caller = code;
            return code;
        }
    }
    return caller;
}

static bool takes_both_names(const Code *tool, const char *name)
{
    char other_name[64];
    snprintf(other_name, sizeof other_name, "P%s", name);
    return name[0] == 'P' || holder_of(tool, other_name) == tool;
}

static void find_route(Route *route, const Code *owner, const char *name)
{
    void *next = code_find(owner, name);
    if (!next)
        return;
    const Code *holder = code_at((uintptr_t)next);
    const Code *mpi = mpi_of(owner);
    /* Another tool's MPI_x keeps its call, which is recorded when the tool passes it on to PMPI_x. */
    if (!mpi || holder == mpi) {
        route->wrapper = choose_wrapper(holder, name);
    } else if (takes_both_names(holder, name)) {
        choose_warn(holder, "it passes them to MPI itself; name it in LD_PRELOAD");
    }
    route->next = next;
}

static int refuse_call(void)
{
    enum { SOME_ERROR_OF_EVERY_MPI = 16 };
    return SOME_ERROR_OF_EVERY_MPI;
}

/* Only a weak reference gets this far without a definition. */
static void warn_of_missing(const char *name)
{
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true)) {
        profkit_comm_warn("the program calls %s, which none of its libraries has, so the call fails; record "
                          "it with --no-mpi",
                          name);
    }
}

void *route_call(EntryNumber number, const char *name, uintptr_t site)
{
    Code *caller = code_at(site);
    Code *owner = owner_of_call(caller, name);
    Route *route = &owner->routes[number];
    if (!route->next)
        find_route(route, owner, name);
    if (!route->next) {
        warn_of_missing(name);
        return refuse_call;
    }
    if (!route->wrapper || caller->is_internal)
        return route->next;
    entering_from = site;
    return route->wrapper;
}

static bool is_in_binding(uintptr_t address)
{
    return code_at(address)->is_binding;
}

uintptr_t route_call_site(void)
{
    return profkit_comm_caller(entering_from, is_in_binding);
}

bool route_exists(const char *name)
{
    if (!started)
        return true;
    /* The asker may have an MPI of its own, loaded with RTLD_LOCAL. The last failure is left for its dlerror.
     */
    void *chosen = chosen_library();
    const bool is_only_local = !dlsym(RTLD_NEXT, "MPI_Init");
    if (is_only_local && chosen)
        return dlsym(chosen, name) != NULL;
    if (is_only_local && code_has_mpi()) {
        dlerror();
        return true;
    }
    return dlsym(RTLD_NEXT, name) != NULL;
}
