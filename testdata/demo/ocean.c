/* A toy ocean in strips, one for each rank, of which ranks 3 and 4 lie under an ice shelf. docs/report.png is
 * its page, 1,360 pixels wide, with `diffuse` chosen, down to the heat map:
 *
 *   mpicc -O1 -g -fno-inline -o ocean ocean.c -lm
 *   mpirun -n 8 profkit record --rate 1000 -- ./ocean
 *   profkit import ocean --name shelf
 *   profkit report --routines --format html -o ocean.html
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { WIDTH = 512, ROWS = 128, CELLS = WIDTH * (ROWS + 2), STEPS = 50, SUBSTEPS = 4, ITERATIONS = 3 };

static double heat[CELLS], flow[CELLS], height[CELLS], density[CELLS], change[CELLS];
static int rank, ranks;

static void exchange_halo(double *field)
{
    const int north = (rank + 1) % ranks, south = (rank + ranks - 1) % ranks;
    MPI_Sendrecv(field + WIDTH * ROWS, WIDTH, MPI_DOUBLE, north, 0, field, WIDTH, MPI_DOUBLE, south, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(field + WIDTH, WIDTH, MPI_DOUBLE, south, 1, field + WIDTH * (ROWS + 1), WIDTH, MPI_DOUBLE,
                 north, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void laplacian(const double *field)
{
    for (int sweep = 0; sweep < SUBSTEPS; sweep++) {
        for (int i = WIDTH; i < CELLS - WIDTH; i++)
            change[i] =
                (field[i - 1] + field[i + 1] + field[i - WIDTH] + field[i + WIDTH] - 4 * field[i]) / 9;
    }
}

static void add_change(double *field, double weight)
{
    for (int i = WIDTH; i < CELLS - WIDTH; i++)
        field[i] += weight * change[i];
}

static double limit_flux(double left, double right)
{
    return (left * fabs(right) + right * fabs(left)) / (fabs(left) + fabs(right) + 1e-9);
}

static void advect(double *field)
{
    for (int i = WIDTH; i < CELLS - WIDTH; i++)
        change[i] = flow[i] * limit_flux(field[i] - field[i - 1], field[i + 1] - field[i]);
    add_change(field, -0.01);
}

static void diffuse(double *field)
{
    laplacian(field);
    add_change(field, 0.1);
}

static void equation_of_state(void)
{
    for (int i = 0; i < CELLS; i++)
        density[i] = 1028 / (1 + heat[i] * (5e-5 + heat[i] * 6e-6));
}

static void tracers(void)
{
    for (int step = 0; step < SUBSTEPS; step++) {
        advect(heat);
        diffuse(heat);
        equation_of_state();
    }
}

static void momentum(void)
{
    for (int step = 0; step < SUBSTEPS; step++)
        advect(flow);
    diffuse(flow);
}

static double dot(const double *left, const double *right)
{
    double sum = 0;
    for (int i = WIDTH; i < CELLS - WIDTH; i++)
        sum += left[i] * right[i];
    return sum;
}

static double free_surface(void)
{
    for (int iteration = 0; iteration < ITERATIONS; iteration++)
        diffuse(height);
    double residual = dot(change, change);
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return residual;
}

static void melt_rate(int layers)
{
    for (int layer = 0; layer < layers; layer++) {
        for (int i = WIDTH; i < CELLS - WIDTH; i++)
            heat[i] -= 1e-3 * heat[i] / (density[i] + heat[i - 1]);
    }
}

static void ice_shelf(void)
{
    melt_rate(rank == 3 || rank == 4 ? 8 : 1);
}

static double time_step(void)
{
    exchange_halo(heat);
    tracers();
    momentum();
    ice_shelf();
    return free_surface();
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < CELLS; i++) {
        heat[i] = 4 + i % 7;
        flow[i] = 0.1 * (i % 5);
        height[i] = i % 3;
    }
    double residual = 0;
    for (int step = 0; step < STEPS; step++)
        residual = time_step();
    if (rank == 0)
        printf("residual %g\n", residual);
    MPI_Finalize();
    return 0;
}
