/* Programs that use signals, or that a signal handler could harm. The first argument names the case. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#define KEPT __attribute__((noinline))

enum { SIGNAL_STACK = 1 << 16 };

static volatile sig_atomic_t sink, caught;
static sigjmp_buf landing;

static int has_run(long milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 >= milliseconds;
}

KEPT void spin(void)
{
    while (!has_run(150))
        for (int i = 0; i < 100000; i++)
            sink++;
}

static void count(int number)
{
    (void)number;
    caught++;
}

static void jump_back(int number)
{
    siglongjmp(landing, number);
}

/* Like hand-written kernels, it moves the stack without telling the unwinder. */
static int wrong_frame(void)
{
#ifdef __x86_64__
    while (!has_run(150))
        __asm__ volatile(
            ".rept 64; push $8; .endr; mov $1000000, %%ecx; 1: dec %%ecx; jnz 1b; add $512, %%rsp"
            :
            :
            : "rcx", "cc", "memory");
#else
    spin();
#endif
    return 0;
}

/* As under gfortran, whose run-time library handles SIGSEGV. */
static int own_fault(void)
{
    struct sigaction seen;
    if (signal(SIGSEGV, jump_back) != SIG_DFL || sigaction(SIGSEGV, NULL, &seen) != 0 ||
        seen.sa_handler != jump_back)
        return 1;
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!sigsetjmp(landing, 1))
        return *page + 2;
    return sigsetjmp(landing, 1) ? 3 : wrong_frame();
}

static int crash(void)
{
    return *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The way that gfortran's handler ends. */
static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static int crash_handled(void)
{
    signal(SIGSEGV, raise_again);
    return crash();
}

static int crash_handled_once(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count, .sa_flags = SA_RESETHAND}, NULL);
    return crash();
}

static int handle_all(void)
{
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, count);
    spin();
    raise(SIGURG);
    return caught != 1;
}

static int reset_all(void)
{
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    spin();
    return 0;
}

static int block_all(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    spin();
    const int pending = sigtimedwait(&all, NULL, &(struct timespec){0});
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pending > 0;
}

/* Its own SIGURG stays pending while it is blocked, and arrives once when it is let in. */
static int block_urgent(void)
{
    sigset_t urgent, pending;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    spin();
    signal(SIGURG, count);
    raise(SIGURG);
    sigpending(&pending);
    if (caught != 0 || !sigismember(&pending, SIGURG))
        return 1;
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    return caught != 1;
}

static void *spin_until_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    spin();
    caught++;
    pthread_testcancel();
    return unused;
}

/* A cancellation must wait for the program's own cancellation point. */
static int cancel_pending(void)
{
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, spin_until_cancelled, NULL);
    pthread_join(thread, &result);
    return result != PTHREAD_CANCELED || caught != 1;
}

static int term_in_suspend(void)
{
    sigset_t term, before;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, &before);
    raise(SIGTERM);
    sigsuspend(&before);
    return 0;
}

static void *terminate(void *unused)
{
    raise(SIGTERM);
    return unused;
}

/* Run as one of several ranks, which linger. */
static int exit_while_dying(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, terminate, NULL);
    while (access("signals_s_0.out", F_OK) != 0)
        poll(NULL, 0, 5);
    return 0;
}

static int spin_thread(void *unused)
{
    spin();
    return unused != NULL;
}

static int c11_thread(void)
{
    thrd_t thread;
    int result = 1;
    return thrd_create(&thread, spin_thread, NULL) != thrd_success || thrd_join(thread, &result) || result;
}

static int leave_quickly(void)
{
    spin();
    quick_exit(0);
}

static _Unwind_Reason_Code go_on(struct _Unwind_Context *context, void *unused)
{
    (void)context, (void)unused;
    return _URC_NO_REASON;
}

/* Once a just-in-time compiler has described its code, the unwinder takes a lock. */
static int generated_code(void)
{
    void __register_frame(void *frames);
    static uint32_t one_empty_entry[] = {12, 0, 0x78010001, 16, 0};
    __register_frame(one_empty_entry);
    while (!has_run(300))
        _Unwind_Backtrace(go_on, NULL);
    return 0;
}

KEPT void leaf(void)
{
    sink++;
}

KEPT void time_out(int number)
{
    caught++;
    siglongjmp(landing, number);
}

KEPT void *work_until_timeouts(void *stack)
{
    sigset_t none;
    sigemptyset(&none);
    if (stack)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK}, NULL);
    if (sigsetjmp(landing, 0) && caught >= 200) {
        leaf();
        return NULL;
    }
    leaf();
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
    for (;;)
        leaf();
}

static int jump_from_handler(void *stack)
{
    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = time_out, .sa_flags = SA_ONSTACK}, NULL);
    return pthread_create(&thread, NULL, work_until_timeouts, stack) || pthread_join(thread, NULL);
}

static int timeouts(void)
{
    return jump_from_handler(NULL);
}

/* The main thread's stack lies above any other's. */
static int timeouts_on_high_stack(void)
{
    char stack[SIGNAL_STACK];
    return jump_from_handler(stack);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"wrong-frame", wrong_frame},
        {"own-fault", own_fault},
        {"crash", crash},
        {"crash-handled", crash_handled},
        {"crash-handled-once", crash_handled_once},
        {"handle-all", handle_all},
        {"reset-all", reset_all},
        {"block-all", block_all},
        {"block-urgent", block_urgent},
        {"cancel-pending", cancel_pending},
        {"term-in-suspend", term_in_suspend},
        {"exit-while-dying", exit_while_dying},
        {"c11-thread", c11_thread},
        {"quick-exit", leave_quickly},
        {"timeouts", timeouts},
        {"timeouts-on-high-stack", timeouts_on_high_stack},
        {"generated-code", generated_code},
    };
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 99;
}
