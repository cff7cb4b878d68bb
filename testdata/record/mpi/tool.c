/* Another profiler, as a library that the program is linked with. It reports every MPI_Send. */
#include <mpi.h>
#include <stdio.h>

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    puts("the tool saw a send");
    return PMPI_Send(buffer, count, type, to, tag, comm);
}
