/* main calls outer once, outer calls middle 5 times, and middle calls leaf 10 times, for 200 ms in all. */
#include <time.h>

#define KEPT __attribute__((noinline))

static volatile double sum;

KEPT void leaf(void)
{
    const clock_t start = clock();
    while (clock() - start < CLOCKS_PER_SEC / 250) {
        for (int i = 0; i < 20000; i++)
            sum += i;
    }
}

KEPT void middle(void)
{
    for (int i = 0; i < 10; i++)
        leaf();
    sum++;
}

KEPT void outer(void)
{
    for (int i = 0; i < 5; i++)
        middle();
    sum++;
}

int main(void)
{
    outer();
    return sum < 0;
}
