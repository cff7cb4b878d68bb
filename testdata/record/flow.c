/* Control flow that a recorder must survive. The first argument names the case. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

static volatile int sink;
static jmp_buf landing;

KEPT void leaf(void)
{
    sink++;
}

KEPT void nap(void)
{
    usleep(50000);
}

/* 100 ms of this thread's CPU time. */
KEPT void spin(void)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 100000; i++)
            sink++;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < 100000000L);
}

KEPT void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        nap();
    sink++;
}

void pong(int turns);

KEPT void ping(int turns)
{
    if (turns > 0)
        pong(turns - 1);
    else
        nap();
}

KEPT void pong(int turns)
{
    ping(turns);
}

KEPT void jump(void)
{
    longjmp(landing, 1);
}

KEPT void before_jump(void)
{
    jump();
}

/* Its frame is larger than those that the jump abandons, so its stack pointer alone does not expose them. */
KEPT void after_jump(void)
{
    volatile char room[4096];
    room[sink % 4096] = 1;
    leaf();
}

KEPT void leave(int depth)
{
    if (depth == 0) {
        nap();
        exit(7);
    }
    leave(depth - 1);
}

KEPT void *worker(void *busy)
{
    for (int i = 0; i < 1000; i++)
        leaf();
    if (busy)
        spin();
    pthread_exit(NULL);
}

KEPT void *forever(void *unused)
{
    for (;;)
        leaf();
    return unused;
}

UNSEEN static void run_threads(int count, void *busy)
{
    pthread_t threads[3];
    for (int done = 0; done < count; done += 3) {
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, worker, busy);
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    }
}

UNSEEN static void run_children(void)
{
    leaf();
    for (int child = 1; child <= 2; child++)
        if (fork() == 0) {
            for (int i = 0; i < 10 * child; i++)
                leaf();
            (child == 1 ? exit : _exit)(0);
        }
    while (wait(NULL) > 0) {
    }
}

UNSEEN static void run_plugin(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}

UNSEEN static void die_by_default(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

UNSEEN static void carry_on(int number)
{
    sink = number;
}

#define CASE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    if (argc < 2 || errno != 0 || dlerror())
        return 99;
    CASE("errno")
    {
        errno = EDOM;
        leaf();
        return errno == EDOM && signal(SIGTERM, SIG_DFL) == SIG_DFL ? 0 : 1;
    }
    CASE("recursion")
    {
        descend(20000);
        ping(3);
    }
    CASE("longjmp")
    {
        for (volatile int i = 0; i < 100; i++) {
            if (!setjmp(landing))
                before_jump();
            if (i % 2)
                after_jump();
        }
    }
    CASE("exit")
    leave(50);
    CASE("threads")
    run_threads(3, NULL);
    CASE("busy-threads")
    run_threads(3, argv);
    CASE("many-threads")
    run_threads(600, NULL);
    CASE("running-thread")
    {
        pthread_create(&(pthread_t){0}, NULL, forever, NULL);
        nap();
    }
    CASE("fork")
    run_children();
    CASE("dlopen")
    {
        for (int i = 0; i < 3; i++) {
            run_plugin("./first.so", "first");
            run_plugin("./other.so", "other");
        }
    }
    CASE("sigterm")
    {
        leaf();
        raise(SIGTERM);
    }
    CASE("sigterm-raised-again")
    {
        signal(SIGTERM, die_by_default);
        leaf();
        raise(SIGTERM);
    }
    CASE("sigterm-handled")
    {
        signal(SIGTERM, carry_on);
        raise(SIGTERM);
        leaf();
    }
    CASE("timer")
    {
        nap();
        spin();
    }
    CASE("chdir")
    {
        leaf();
        return chdir("/");
    }
    return 0;
}
