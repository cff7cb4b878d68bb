/* One process of a job. Each argument is a step: solve, post, fork (a child does the steps that follow), or
 * exec (a child runs this program again with them). */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void solve(void)
{
    sink++;
}

__attribute__((noinline)) void post(void)
{
    sink--;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "solve") == 0) {
            solve();
        } else if (strcmp(argv[i], "post") == 0) {
            post();
        } else if (fork() != 0) {
            return wait(NULL) < 0;
        } else if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            execv(argv[0], argv + i);
        }
    }
    return 0;
}
