/* Calls step() 1000 times, inside a region if it is built with -DWITH_REGION. */
#ifdef WITH_REGION
#include <profkit.h>
#endif

static volatile int sum;

static void step(int i)
{
    sum += i;
}

int main(void)
{
#ifdef WITH_REGION
    profkit_region_begin("all steps");
#endif
    for (int i = 0; i < 1000; i++)
        step(i);
#ifdef WITH_REGION
    profkit_region_end("all steps");
#endif
    return 0;
}
