/* Prints the signal actions, mask and limits that it sees, and those that its threads and children inherit.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A flag of libc's own, which it adds to every action that it sets. */
#define LIBC_RESTORER 0x4000000u

static void *print_signals(void *who)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    printf("%s:", (const char *)who);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        const char *name = action.sa_handler == SIG_IGN ? "ignored" : "handled";
        printf(" %d=%s/%x/%d", number, action.sa_handler == SIG_DFL ? "default" : name,
               (unsigned)action.sa_flags & ~LIBC_RESTORER, sigismember(&mask, number));
    }
    printf("\n");
    fflush(stdout);
    return NULL;
}

static void print_all(char *self, char *who)
{
    print_signals(who);
    pthread_t thread;
    pthread_create(&thread, NULL, print_signals, "thread");
    pthread_join(thread, NULL);
    if (fork() == 0) {
        print_signals("fork");
        execl(self, self, "exec", (char *)NULL);
    }
    wait(NULL);
    /* With no environment, the child has no recorder. */
    posix_spawn(&(pid_t){0}, self, NULL, NULL, (char *[]){self, "spawn", NULL}, (char *[]){NULL});
    wait(NULL);
    setenv("SELF", self, 1);
    system("exec \"$SELF\" system");
    pclose(popen("exec \"$SELF\" popen", "w"));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return print_signals(argv[1]) != NULL;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit;
        getrlimit(resource, &limit);
        printf("limit %d: %lu %lu\n", resource, limit.rlim_cur, limit.rlim_max);
    }
    print_all(argv[0], "at the start");
    sigset_t set;
    sigset_t before;
    sigfillset(&set);
    sigprocmask(SIG_BLOCK, &set, &before);
    print_all(argv[0], "all blocked");
    sigprocmask(SIG_SETMASK, &before, NULL);
    print_all(argv[0], "restored");
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    sigprocmask(SIG_SETMASK, &set, NULL);
    print_all(argv[0], "one blocked");
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    print_all(argv[0], "none blocked");
    return 0;
}
