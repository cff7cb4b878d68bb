/* One rank, whose calls fail: a receive from no rank, and a wait for two messages of which one is too long.
 */
#include <mpi.h>

static int errors;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors++;
}

int main(void)
{
    char out[8] = "", in[2][4];
    MPI_Errhandler handler;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Init(0, 0);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Recv(in[0], 4, MPI_CHAR, 7, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Irecv(in[0], 4, MPI_CHAR, 0, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in[1], 4, MPI_CHAR, 0, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(out, 3, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    MPI_Send(out, 8, MPI_CHAR, 0, 2, MPI_COMM_WORLD);
    const int result = MPI_Waitall(2, requests, statuses);
    MPI_Finalize();
    return errors != 1 || result == MPI_SUCCESS;
}
