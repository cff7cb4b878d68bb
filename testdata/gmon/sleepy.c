/* gcc -O0 -pg. Asleep, no CPU. Right answer: say that only CPU time is sampled. */
#include <unistd.h>
void nap(void)
{
    usleep(100000);
}
int main(void)
{
    nap();
    return 0;
}
