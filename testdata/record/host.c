/* Loads the library that its first argument names, moves to the folder of its second, and only then calls it.
 */
#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library || chdir(argv[2]) != 0)
        return 99;
    void (*work)(long) = (void (*)(long))dlsym(library, "plugin_work");
    const clock_t start = clock();
    while (clock() - start < CLOCKS_PER_SEC / 8)
        work(500000);
    return 0;
}
