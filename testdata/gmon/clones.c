/* gcc -O2 -g -pg. Right answer: hot (emitted as hot.isra.0) has ~100% and 10 calls; never_called has nothing.
 */
volatile long sink;
struct s {
    long a, b;
};
__attribute__((noinline)) static void never_called(void)
{
    sink = 1;
}
__attribute__((noinline)) static void hot(struct s *p)
{
    long n = p->a;
    for (long i = 0; i < n; i++)
        sink += i;
}
int main(int c, char **v)
{
    struct s x = {10000000L * c, 0};
    if (c > 5)
        never_called();
    for (int i = 0; i < 10; i++) {
        x.a += sink & 1;
        hot(&x);
    }
    return 0;
}
