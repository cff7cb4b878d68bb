/* Known amounts of CPU time for two threads. In `relax` thread 0 works for 0.2 s and thread 1 for 0.6 s; then
 * `gather` works alone for 0.4 s. With -DWITH_MPI there are no threads, and ranks 0 and 1 have those parts.
 */
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#else
#include <omp.h>
#endif

enum { STEPS = 4 };

static volatile double sink;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline __attribute__((always_inline)) void spend(double seconds)
{
    const double end = thread_seconds() + seconds;
    while (thread_seconds() < end) {
        double sum = 0;
        for (int i = 0; i < 500000; i++)
            sum += sum * 1e-9 + i;
        sink = sum;
    }
}

__attribute__((noinline)) void relax(int rank)
{
#ifdef WITH_MPI
    spend((rank == 1 ? 0.6 : 0.2) / STEPS);
    MPI_Barrier(MPI_COMM_WORLD);
#else
#pragma omp parallel num_threads(2)
    spend((omp_get_thread_num() == 1 ? 0.6 : 0.2) / STEPS);
#endif
    sink = rank;
}

__attribute__((noinline)) void gather(int rank)
{
    if (rank == 0)
        spend(0.4 / STEPS);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    sink = rank;
}

int main(void)
{
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (int step = 0; step < STEPS; step++) {
        relax(rank);
        gather(rank);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
