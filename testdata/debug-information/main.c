#include "mix.h"

volatile unsigned long state;

static __attribute__((noinline)) void finish(void)
{
    stir(state);
}

int main(int argc, char **argv)
{
    solve(argc + 4);
    finish();
    finish();
    return argv == 0;
}
