/* Chooses and loads the wrapper for the MPI that the program has loaded. */
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "lib/record/mpi/dispatch.h"

/* A process has one rank, so only one of its MPIs is recorded. */
static const Code *_Atomic chosen;
static void *_Atomic chosen_handle;
static void *_Atomic chosen_wrapper;

/* The names are those that name-abi gives. NULL for an MPI of neither family. */
static const char *family_of(const Code *library, void *handle)
{
    /* Either family can also be built with the standard's own interface, which is a third. */
    if (strstr(basename(library->path), "mpi_abi"))
        return NULL;
    if (dlsym(handle, "ompi_mpi_comm_world"))
        return "openmpi";
    if (dlsym(handle, "MPIR_Dup_fn"))
        return "mpich";
    return NULL;
}

/* Wrappers lie beside the dispatcher. */
static void *open_wrapper(const char *abi)
{
    Dl_info symbol;
    void *self = NULL;
    char folder[PATH_MAX];
    char path[2 * PATH_MAX];
    if (!abi || !dladdr1((void *)open_wrapper, &symbol, &self, RTLD_DL_LINKMAP))
        return NULL;
    if (dlinfo(self, RTLD_DI_ORIGIN, folder) != 0)
        return NULL;
    snprintf(path, sizeof path, "%s/libprofkit-mpi-%s.so", folder, abi);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void choose_warn(const Code *library, const char *why)
{
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        profkit_comm_warn("calls of %s are not recorded, because %s", library->path, why);
}

/* NULL if `library` is not to be recorded. Its handle stays open, since the wrapper points into it. */
static void *load_wrapper(const Code *library)
{
    void *handle = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    void *wrapper = open_wrapper(basename(library->path));
    if (!wrapper)
        wrapper = open_wrapper(family_of(library, handle));
    __typeof__(profkit_mpi_attach) *attach = wrapper ? dlsym(wrapper, "profkit_mpi_attach") : NULL;
    if (!attach) {
        choose_warn(library, "the recorder was built for another MPI; rebuild it with MPICC set to the "
                             "program's mpicc");
        dlclose(handle);
        return NULL;
    }
    const Code *first = NULL;
    if (!atomic_compare_exchange_strong(&chosen, &first, library) && first != library) {
        choose_warn(library, "the process has used another MPI before it");
        dlclose(handle);
        return NULL;
    }
    attach((MpiLibrary){.handle = handle, .call_site = route_call_site});
    chosen_handle = handle;
    chosen_wrapper = wrapper;
    return wrapper;
}

void *choose_wrapper(const Code *library, const char *name)
{
    void *wrapper = library == chosen ? chosen_wrapper : NULL;
    if (!wrapper)
        wrapper = load_wrapper(library);
    const char *without_p = name[0] == 'P' ? name + 1 : name;
    void *function = wrapper ? dlsym(wrapper, without_p) : NULL;
    dlerror(); /* the program has made no error */
    return function;
}

void *chosen_library(void)
{
    return chosen_handle;
}
