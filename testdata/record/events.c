/* Every call of the recorder's interface, with known counts. */
#include <profkit.h>
#include <stdio.h>
#include <unistd.h>

void step(void)
{
    profkit_loop_begin("cells");
    profkit_forall_begin("faces");
    profkit_forall_end("faces");
    profkit_array_assignment_begin("copy");
    profkit_array_assignment_end("copy");
    profkit_loop_end("cells", 100, 4);
}

int main(void)
{
    char name[32];
    for (int i = 0; i < 6; i++) {
        snprintf(name, sizeof name, "phase %d%%", i % 2);
        profkit_region_begin(name);
        step();
        profkit_region_end(name);
    }
    profkit_loop_add("kernel", 1.5, 1000, 0);
    profkit_loop_add("kernel", 0.25, 24, 0);
    profkit_region_add("transfer", 0.5);

    profkit_set_level(0);
    step();
    usleep(500000);
    profkit_set_level(2);
    step();
    return profkit_level() == 2 ? 0 : 1;
}
