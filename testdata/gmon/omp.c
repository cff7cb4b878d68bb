/* gcc -O2 -g -pg -fopenmp, OMP_NUM_THREADS=2. Right answer: time in solve._omp_fn.0 and leaf; leaf called
 * 3000000 times, from solve._omp_fn.0. */
__attribute__((noipa)) double leaf(long i)
{
    return i * .5;
}
__attribute__((noipa)) double solve(void)
{
    double s = 0;
#pragma omp parallel for reduction(+ : s)
    for (long i = 0; i < 3000000; i++) {
        double t = leaf(i);
        for (int k = 0; k < 20; k++)
            t = t / 1.0001 + 1;
        s += t;
    }
    return s;
}
int main(void)
{
    return solve() < 0;
}
