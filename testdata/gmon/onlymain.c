/* gcc -O2 -pg. work is inlined. Right answer: time in work (inlined into main); no arcs is not an error. */
volatile long s;
static void work(void)
{
    for (long i = 0; i < 400000000; i++)
        s++;
}
int main(void)
{
    work();
    return 0;
}
