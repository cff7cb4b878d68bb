/* gcc -O0 -pg. Right answer: hard ~100% inclusive, easy ~0%. With -DSWAP the same program in another order
 * (stale executable test). */
#ifdef SWAP
void unrelated(int n)
{
    volatile int i = 0;
    while (i++ < n)
        ;
}
#endif
void work(int n)
{
    volatile int i = 0;
    while (i++ < n)
        ;
}
void easy(void)
{
    work(1000);
}
void hard(void)
{
    work(100000000);
}
int main(void)
{
    for (int i = 0; i < 9; i++)
        easy();
    hard();
    return 0;
}
