/* gcc -O1 -fno-builtin -pg. Right answer: the samples in the stub belong to abs@plt, not _init. */
#include <stdlib.h>
volatile int s;
void loop(void)
{
    for (int i = 0; i < 100000000; i++)
        s = abs(i);
}
int main(void)
{
    loop();
    return 0;
}
