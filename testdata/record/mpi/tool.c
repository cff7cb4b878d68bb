/* Another profiler, as a library that the program is linked with. It reports every MPI_Send. With
 * -DBOTH_NAMES it takes PMPI_Send too, as tools do that want to see Fortran's calls. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    puts("the tool saw a send");
#ifdef BOTH_NAMES
    __typeof__(PMPI_Send) *send = dlsym(RTLD_NEXT, "PMPI_Send");
#else
    __typeof__(PMPI_Send) *send = PMPI_Send;
#endif
    return send(buffer, count, type, to, tag, comm);
}

#ifdef BOTH_NAMES
__typeof__(PMPI_Send) PMPI_Send __attribute__((alias("MPI_Send")));
#endif
