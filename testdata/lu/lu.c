/* LU decomposition of an N by N matrix whose columns are dealt out to the ranks in turn.
 * Rank 1 is slow on purpose: it pauses for 10 ms at each of the N - 1 steps.
 *
 *   mpicc -O2 -g -finstrument-functions lu.c $(pkg-config --cflags --libs profkit) -lm -o lu
 *   mpirun -n 4 profkit record --method interval -- ./lu */
#include <math.h>
#include <mpi.h>
#include <profkit.h>
#include <stdio.h>
#include <time.h>

enum { N = 32, SLOW_RANK = 1 };

static double matrix[N][N]; /* by column */
static double pivot_column[N];
static int rank, ranks;

static void fill_matrix(void)
{
    profkit_array_assignment_begin("fill");
    for (int column = 0; column < N; column++)
        for (int row = 0; row < N; row++)
            matrix[column][row] = row == column ? N + 1 : 1;
    profkit_array_assignment_end("fill");
}

static void dawdle(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

static void share_pivot(int step)
{
    if (step % ranks == rank)
        for (int row = step + 1; row < N; row++)
            pivot_column[row] = matrix[step][row] /= matrix[step][step];
    MPI_Bcast(&pivot_column[step + 1], N - step - 1, MPI_DOUBLE, step % ranks, MPI_COMM_WORLD);
}

static void update(int step)
{
    if (rank == SLOW_RANK)
        dawdle();
    profkit_forall_begin("eliminate");
    for (int column = step + 1; column < N; column++)
        if (column % ranks == rank)
            for (int row = step + 1; row < N; row++)
                matrix[column][row] -= pivot_column[row] * matrix[column][step];
    profkit_forall_end("eliminate");
}

static void decompose(void)
{
    profkit_loop_begin("steps");
    for (int step = 0; step < N - 1; step++) {
        share_pivot(step);
        update(step);
    }
    profkit_loop_end("steps", N - 1, 0);
}

static void collect(void)
{
    for (int column = 0; column < N; column++) {
        const int owner = column % ranks;
        if (owner != 0 && rank == owner)
            MPI_Send(matrix[column], N, MPI_DOUBLE, 0, column, MPI_COMM_WORLD);
        if (owner != 0 && rank == 0)
            MPI_Recv(matrix[column], N, MPI_DOUBLE, MPI_ANY_SOURCE, column, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

/* The determinant is 2 N^N, which is 2^161. */
static void print_determinant(void)
{
    double exponent = 0;
    for (int i = 0; i < N; i++)
        exponent += log2(matrix[i][i]);
    printf("determinant 2^%.6f\n", exponent);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    fill_matrix();
    decompose();
    collect();
    if (rank == 0)
        print_determinant();
    return MPI_Finalize();
}
