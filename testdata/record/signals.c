/* Programs that use signals, or that a signal handler could harm. The first argument names the case. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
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

/* Its table names a register that the unwinder does not have. */
#ifdef __x86_64__
void odd_table(void);
__asm__(".pushsection .text\n"
        ".type odd_table, @function\n"
        "odd_table: .cfi_startproc\n"
        ".cfi_def_cfa 40, 8\n"
        "mov $1000000, %ecx\n"
        "1: dec %ecx\n"
        "jnz 1b\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size odd_table, . - odd_table\n"
        ".popsection");
#else
KEPT void odd_table(void)
{
    spin();
}
#endif

static int follow_odd_table(void)
{
    while (!has_run(150))
        odd_table();
    return 0;
}

/* What the kernel needs for a signal, and a kilobyte more. */
static size_t signal_room(void)
{
    const size_t stated = getauxval(AT_MINSIGSTKSZ);
    return (stated ? stated : 4096) + 1024;
}

/* Whatever passes its end faults. */
static stack_t guarded_stack(size_t size)
{
    char *pages = mmap(NULL, SIGNAL_STACK + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, SIGNAL_STACK, PROT_NONE);
    return (stack_t){.ss_sp = pages + SIGNAL_STACK, .ss_size = size};
}

/* `size` is that of the thread's stack. Less than 6 KB of it holds the thread's own data. */
static void *fill_stack(void *size)
{
    volatile char *filling = __builtin_alloca((size_t)size - 6 * 1024);
    filling[0] = 0;
    spin();
    return (void *)(intptr_t)filling[0];
}

static int small_thread(void)
{
    const size_t size = (size_t)PTHREAD_STACK_MIN;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    return pthread_create(&thread, &attributes, fill_stack, (void *)size) || pthread_join(thread, NULL);
}

static int small_coroutine(void)
{
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = guarded_stack(signal_room());
    coroutine.uc_link = &caller;
    makecontext(&coroutine, spin, 0);
    return swapcontext(&caller, &coroutine);
}

static void spin_in_handler(int number)
{
    spin();
    caught = number;
}

static int handle_on_stack(size_t size)
{
    const stack_t stack = guarded_stack(size);
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = spin_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    return raise(SIGUSR1);
}

static int small_signal_stack(void)
{
    return handle_on_stack(2 * signal_room());
}

KEPT int large_signal_stack(void)
{
    return handle_on_stack(SIGNAL_STACK) || caught != SIGUSR1;
}

/* An event loop that lets its signals in only while it waits. A sample in the instant before a call can still
 * end that one. */
static int wait_for_urgent(void)
{
    const struct timespec instant = {.tv_nsec = 1000};
    const int events = epoll_create(1);
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    signal(SIGURG, count);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int woken = 0;
    for (int round = 0; round < 12; round++) {
        while (!has_run(12 * (round + 1)))
            sink++;
        if (round % 4 == 0)
            woken += ppoll(NULL, 0, &instant, &none) < 0;
        if (round % 4 == 1)
            woken += pselect(0, NULL, NULL, NULL, &instant, &none) < 0;
        if (round % 4 == 2)
            woken += epoll_pwait(events, &(struct epoll_event){0}, 1, 1, &none) < 0;
        if (round % 4 == 3)
            woken += sigtimedwait(&all, NULL, &instant) > 0;
    }
    kill(getpid(), SIGURG);
    while (!caught)
        sigsuspend(&none);
    return woken > 1 || caught != 1;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"wrong-frame", wrong_frame},
        {"odd-table", follow_odd_table},
        {"small-thread", small_thread},
        {"small-coroutine", small_coroutine},
        {"small-signal-stack", small_signal_stack},
        {"large-signal-stack", large_signal_stack},
        {"wait-for-urgent", wait_for_urgent},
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
