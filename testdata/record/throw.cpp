// Built with clang, an exception skips the exit hooks of the routines that it leaves.
#include <profkit.h>
#include <stdexcept>

static volatile int sink;

__attribute__((noinline)) void thrower() { throw std::runtime_error("planted"); }
__attribute__((noinline)) void middle() { thrower(); sink = 1; }
__attribute__((noinline)) void after() { sink = 2; }

int main(int argc, char **)
{
    const int rounds = argc > 1 ? 50000 : 100;
    int caught = 0;
    for (int i = 0; i < rounds; i++) {
        try {
            middle();
        } catch (const std::runtime_error &) {
            caught++;
        }
        profkit_region_begin("recovery");
        after();
        profkit_region_end("recovery");
    }
    return caught == rounds ? 0 : 1;
}
