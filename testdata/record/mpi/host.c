/* Knows nothing of MPI, and runs plugins that do, one after the other: host global|local PLUGIN... */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef int Step(void);

int main(int argc, char **argv)
{
    const int scope = strcmp(argv[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | scope);
        if (!plugin) {
            puts(dlerror());
            return 1;
        }
        Step *start = (Step *)dlsym(plugin, "start");
        Step *run = (Step *)dlsym(plugin, "run");
        if (start() != 0 || run() != 0)
            return 1;
        printf("ran %s\n", argv[i]);
        dlclose(plugin); /* the next may come to lie at the same address */
    }
    return 0;
}
