/* gcc -O2 -g -pg splits `guarded` into a head and guarded.part.0, and moves the call to `rare` to a .cold.
 * The program prints how often the body of `guarded` ran; nothing here is recursive. */
#include <stdio.h>

volatile long sink, bodies;

__attribute__((cold, noipa)) void rare(void)
{
    sink = 0;
}

#define STEP(n) sink += printf("%.0d", 0) + n;
void guarded(int wanted)
{
    if (__builtin_expect(!wanted, 1))
        return;
    bodies++;
    STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11) STEP(12)
}

void (*volatile through_pointer)(int) = guarded;

__attribute__((noipa)) void direct(int wanted)
{
    guarded(wanted);
    sink++;
}
__attribute__((noipa)) void indirect(int wanted)
{
    through_pointer(wanted);
    sink++;
}
__attribute__((noipa)) void mostly_hot(int odd)
{
    if (odd) {
        rare();
        sink += 2;
    }
    sink++;
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        direct(1);
    for (int i = 0; i < 4; i++)
        indirect(1);
    mostly_hot(1);
    printf("%ld\n", bodies);
    return 0;
}
