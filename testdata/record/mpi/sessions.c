/* Two ranks that never call MPI_Init. Their communicator numbers them backwards, and a session that began
 * after theirs ends before they use it. World rank 1 sends 4 bytes to world rank 0, which broadcasts 8. */
#include <mpi.h>

int main(void)
{
    MPI_Session session;
    MPI_Session of_library;
    MPI_Group world;
    MPI_Group backwards;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &of_library);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_incl(world, 2, (int[]){1, 0}, &backwards);
    MPI_Comm_create_from_group(backwards, "backwards", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Session_finalize(&of_library);

    int rank;
    int numbers[2] = {0};
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        MPI_Send(numbers, 1, MPI_INT, 1, 0, comm);
    else
        MPI_Recv(numbers, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    MPI_Bcast(numbers, 2, MPI_INT, 1, comm);

    MPI_Comm_free(&comm);
    MPI_Group_free(&backwards);
    MPI_Group_free(&world);
    return MPI_Session_finalize(&session);
}
