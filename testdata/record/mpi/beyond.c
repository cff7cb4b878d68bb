/* Three ranks use what lies beyond sends and plain collective calls. Each call has a size of its own. */
#include <mpi.h>
#include <unistd.h>

static char outbox[512], inbox[512];
static int rank;

/* Rank 0 matches 1 byte from rank 1 and 2 from rank 2 before it receives either. */
static void matched(void)
{
    if (rank > 0) {
        MPI_Send(outbox, rank, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Message messages[2];
    MPI_Request request;
    MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &messages[0], MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &messages[1], MPI_STATUS_IGNORE);
    MPI_Mrecv(inbox, 512, MPI_CHAR, &messages[0], MPI_STATUS_IGNORE);
    MPI_Imrecv(inbox, 512, MPI_CHAR, &messages[1], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 0 reaches into world rank 2, which is rank 0 of the window. Rank 1 is late to make the window. */
static void one_sided(void)
{
    MPI_Comm backwards;
    MPI_Win window;
    MPI_Request request;
    void *memory;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    if (rank == 1)
        usleep(300000);
    MPI_Win_allocate(512, 1, MPI_INFO_NULL, backwards, &memory, &window);
    if (rank == 0) {
        int one = 1;
        int old;
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Put(outbox, 16, MPI_CHAR, 0, 0, 16, MPI_CHAR, window);
        MPI_Put(outbox, 16, MPI_CHAR, MPI_PROC_NULL, 0, 16, MPI_CHAR, window);
        MPI_Rget(inbox, 32, MPI_CHAR, 0, 32, 32, MPI_CHAR, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Accumulate(outbox, 16, MPI_INT, 0, 64, 16, MPI_INT, MPI_SUM, window);
        MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 128, MPI_SUM, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
    MPI_Comm_free(&backwards);
}

/* On a line, each neighbour gets 10 bytes. Round a ring, the next rank gets 100. */
static void neighbors(void)
{
    MPI_Comm line;
    MPI_Comm ring;
    MPI_Request request;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(outbox, 10, MPI_CHAR, inbox, 10, MPI_CHAR, line);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, (int[]){(rank + 2) % 3}, (int[]){1}, 1,
                                   (int[]){(rank + 1) % 3}, (int[]){1}, MPI_INFO_NULL, 0, &ring);
    MPI_Ineighbor_alltoallv(outbox, (int[]){100}, (int[]){0}, MPI_CHAR, inbox, (int[]){100}, (int[]){0},
                            MPI_CHAR, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&ring);
    MPI_Comm_free(&line);
}

/* Every rank gives rank 0 a char, rank 1 an int and rank 2 a double. */
static void mixed_types(void)
{
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype mine[] = {types[rank], types[rank], types[rank]};
    const int ones[] = {1, 1, 1};
    const int offsets[] = {0, 8, 16};
    MPI_Alltoallw(outbox, ones, offsets, types, inbox, ones, offsets, mine, MPI_COMM_WORLD);
}

/* Rank 1 broadcasts 7 bytes twice. Before MPI 4 there are no persistent collective calls to do it with. */
static void repeated(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;
    MPI_Bcast_init_c(inbox, 7, MPI_CHAR, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
#else
    for (int i = 0; i < 2; i++)
        MPI_Bcast(inbox, 7, MPI_CHAR, 1, MPI_COMM_WORLD);
#endif
}

int main(void)
{
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    matched();
    one_sided();
    neighbors();
    mixed_types();
    repeated();
    return MPI_Finalize();
}
