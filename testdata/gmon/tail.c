/* gcc -O2 -pg. Right answer: main -> wrapper -> work, once each. */
volatile long s;
__attribute__((noipa)) void work(void)
{
    for (long i = 0; i < 1000; i++)
        s++;
}
__attribute__((noipa)) void wrapper(void)
{
    s++;
    work();
}
int main(void)
{
    wrapper();
    return 0;
}
