/* Rank 0's calls fail: a receive from no rank, and a wait for two messages from rank 1, of which one is too
 * long. */
#include <mpi.h>

static int errors;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors++;
}

static int receive(void)
{
    char in[2][4];
    MPI_Errhandler handler;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Recv(in[0], 4, MPI_CHAR, 7, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Irecv(in[0], 4, MPI_CHAR, 1, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in[1], 4, MPI_CHAR, 1, 2, MPI_COMM_WORLD, &requests[1]);
    return MPI_Waitall(2, requests, statuses);
}

int main(void)
{
    const char out[8] = "";
    int rank;
    int status = 0;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        const int result = receive();
        status = errors != 1 || result == MPI_SUCCESS;
    } else {
        MPI_Send(out, 3, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
        MPI_Send(out, 8, MPI_CHAR, 0, 2, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return status;
}
