/* Says which calls dlsym finds, and which MPI libraries are in the process. If there is an MPI, it starts and
 * ends it through what it found. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static int print_if_mpi(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size, (void)data;
    if (strstr(file->dlpi_name, "/libmpi"))
        puts(file->dlpi_name);
    return 0;
}

int main(void)
{
    const char *const names[] = {"MPI_Init", "PMPI_Send", "MPI_Session_init", "MPI_Send_c"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf("%s %s\n", names[i], dlsym(RTLD_DEFAULT, names[i]) ? "found" : "missing");
    dl_iterate_phdr(print_if_mpi, NULL);
    int (*init)(int *, char ***) = dlsym(RTLD_DEFAULT, "MPI_Init");
    int (*finalize)(void) = dlsym(RTLD_DEFAULT, "MPI_Finalize");
    return init && (init(0, 0) != 0 || finalize() != 0);
}
