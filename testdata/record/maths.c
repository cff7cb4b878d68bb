/* Nearly all of the time is inside the maths library, called from one line. */
#include <math.h>

static volatile double input = 1e22, output;

int main(void)
{
    for (int i = 0; i < 3000000; i++)
        output = tgamma(fmod(input, 7.3) + 1.5);
    return 0;
}
