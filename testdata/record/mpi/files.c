/* Two ranks write a file and read it back, in every style of call. Each call has a size of its own. Rank 1 is
 * late for the first, so rank 0 waits in it. */
#include <mpi.h>
#include <unistd.h>

enum { SHARE = 100, FILE_SIZE = 2 * SHARE };

static char state[SHARE];

static void checkpoint(int rank)
{
    MPI_File file;
    MPI_Request request;
    if (rank == 1)
        usleep(300000);
    MPI_File_open(MPI_COMM_WORLD, "state.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank * SHARE, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, state, SHARE / 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write(file, state, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 8, state, 2, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_all_begin(file, state, 4, MPI_CHAR);
    MPI_File_write_all_end(file, state, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Returns the bytes that MPI reports for the read that runs past the end. */
static int restart(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_Status status;
    int bytes = 0;
    MPI_File_open(MPI_COMM_WORLD, "state.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_read_all(file, state, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_iread(file, state, 16, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 0, state, 32, MPI_CHAR);
    MPI_File_read_at_all_end(file, state, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, FILE_SIZE - 64, state, SHARE, MPI_CHAR, &status);
    MPI_Get_count(&status, MPI_CHAR, &bytes);
    MPI_File_close(&file);
    return bytes;
}

int main(void)
{
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    checkpoint(rank);
    const int bytes = restart();
    MPI_Finalize();
    return bytes != 64;
}
