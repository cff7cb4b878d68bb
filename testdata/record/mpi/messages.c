/* Three ranks. Each way of sending goes once round the ring, to rank + 1, with a size of its own:
 * 10 messages and 1023 bytes in all. With an argument, rank 1 aborts or the ranks hang instead. */
#include <mpi.h>
#include <profkit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char outbox[512], inbox[512];
static int rank, next, previous;

static void non_blocking(void)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Irecv(inbox, 512, MPI_CHAR, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outbox + 7, 1, MPI_CHAR, next, 1, MPI_COMM_WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);

    int which, flag = 0;
    MPI_Irecv(inbox, 512, MPI_CHAR, previous, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Issend(outbox, 2, MPI_CHAR, next, 2, MPI_COMM_WORLD, &requests[2]);
    MPI_Waitany(3, requests, &which, MPI_STATUS_IGNORE);
    MPI_Waitany(3, requests, &which, MPI_STATUS_IGNORE);

    MPI_Irecv(inbox, 512, MPI_CHAR, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(outbox, 1, MPI_INT, next, 3, MPI_COMM_WORLD);
    while (!flag)
        MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);

    MPI_Recv_init(inbox, 512, MPI_CHAR, previous, 4, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(outbox, 12, MPI_CHAR, next, 4, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* inactive: no message */
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void blocking(void)
{
    MPI_Sendrecv(outbox, 32, MPI_CHAR, next, 5, inbox, 512, MPI_CHAR, previous, 5, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);

    MPI_Message message;
    MPI_Send(outbox, 64, MPI_CHAR, next, 6, MPI_COMM_WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(inbox, 512, MPI_CHAR, &message, MPI_STATUS_IGNORE);

    char *halo = calloc(128, 1);
    profkit_name_variable(halo, 128, "halo");
    MPI_Sendrecv_replace(halo, 128, MPI_CHAR, next, 7, previous, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    profkit_name_variable(halo, 128, NULL);
    free(halo);

    /* Rank 0 is late, so rank 1 waits. */
    if (rank == 0)
        usleep(300000);
    MPI_Send(outbox, 256, MPI_CHAR, next, 8, MPI_COMM_WORLD);
    MPI_Recv(inbox, 512, MPI_CHAR, previous, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The ranks are numbered backwards, and the communicator is gone before the receive completes. */
static void renumbered(void)
{
    MPI_Comm backwards;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Irecv(inbox, 512, MPI_CHAR, MPI_ANY_SOURCE, 9, backwards, &request);
    MPI_Send(outbox, 512, MPI_CHAR, 2 - next, 9, backwards);
    MPI_Comm_free(&backwards);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void no_messages(void)
{
    MPI_Request request;
    MPI_Send(outbox, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(inbox, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(inbox, 8, MPI_CHAR, previous, 99, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int collectives(void)
{
    static int sum, parts[3];
    MPI_Request request;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Ibcast(outbox, 100, MPI_CHAR, 2, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Gather(&rank, 1, MPI_INT, parts, 1, rank == 1 ? MPI_INT : MPI_DATATYPE_NULL, 1, MPI_COMM_WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, inbox, 5, MPI_CHAR, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % 3;
    previous = (rank + 2) % 3;
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1) {
        if (rank == 1 && strcmp(argv[1], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 5);
        if (rank == 0)
            fclose(fopen("hanging", "w"));
        sleep(60);
    }
    non_blocking();
    blocking();
    renumbered();
    no_messages();
    const int sum = collectives();
    MPI_Finalize();
    return sum == 3 ? 0 : 1;
}
