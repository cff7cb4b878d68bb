/* Rank 0 sends 4 bytes to the last rank, which may be itself. As a plugin for host.c, or with -DPROGRAM on
 * its own. When optimised, `start` and `run` end by jumping to MPI, which then seems to be called from the
 * host. */
#include <mpi.h>

int start(void)
{
    return MPI_Init(0, 0);
}

int run(void)
{
    static int rank, ranks, sent = 7, received = 7;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == ranks - 1) {
        received = 0;
        MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    }
    if (rank == 0)
        MPI_Send(&sent, 1, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return received == sent ? MPI_Finalize() : 1;
}

#ifdef PROGRAM
int main(void)
{
    return start() || run();
}
#endif
