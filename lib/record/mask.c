/* Keeps the recorder's signal unblocked, while the program sees the mask that it set.
 *
 * Worker threads commonly block every signal, and must still be sampled. So a block of ours is only noted,
 * unless the program has a handler for it. The block is made real for a thread or program that inherits the
 * mask, and when a signal arrives that is the program's own. */
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/record/recorder.h"

/* siglongjmp and the return from a handler change the mask unseen. So the note holds only while the signals
 * that were blocked along with ours still are. */
static THREAD_LOCAL struct {
    bool noted;
    uint32_t along_with;
} block;

/* The standard signals, but for ours and the two that cannot be blocked. */
static uint32_t other_signals(const sigset_t *set)
{
    uint32_t bits = 0;
    for (int number = 1; number < 32; number++) {
        if (number != RECORDER_SIGNAL && number != SIGKILL && number != SIGSTOP && sigismember(set, number))
            bits |= UINT32_C(1) << number;
    }
    return bits;
}

static bool is_blocked_by_note(const sigset_t *real)
{
    return block.noted && !sigismember(real, RECORDER_SIGNAL) &&
           (other_signals(real) & block.along_with) == block.along_with;
}

static sigset_t real_mask(void)
{
    sigset_t real;
    sigemptyset(&real);
    pk_sigmask(SIG_BLOCK, NULL, &real);
    return real;
}

void pk_mask_let_samples_in(void)
{
    const sigset_t real = real_mask();
    if (!sigismember(&real, RECORDER_SIGNAL) || pk_program_handles(RECORDER_SIGNAL))
        return;
    block.noted = true;
    block.along_with = other_signals(&real);
    pk_unblock_signal(RECORDER_SIGNAL);
}

bool pk_mask_block_for_heir(void)
{
    sigset_t real = real_mask();
    if (!is_blocked_by_note(&real))
        return false;
    sigaddset(&real, RECORDER_SIGNAL);
    pk_sigmask(SIG_SETMASK, &real, NULL);
    return true;
}

static uint32_t blocked_after(int how, uint32_t before, uint32_t named)
{
    if (how == SIG_BLOCK)
        return before | named;
    return how == SIG_UNBLOCK ? before & ~named : named;
}

int pk_mask_change(MaskChanger *change, int how, const sigset_t *set, sigset_t *old)
{
    const bool valid = !set || how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK;
    const bool names_ours = set && sigismember(set, RECORDER_SIGNAL);
    if (!pk_recorder->sampling || !valid || (!names_ours && !block.noted))
        return change(how, set, old);

    sigset_t before = real_mask();
    const bool was_noted = is_blocked_by_note(&before);
    if (set) {
        const bool to_note = names_ours && how != SIG_UNBLOCK && !pk_program_handles(RECORDER_SIGNAL);
        sigset_t real_set = *set;
        if (to_note)
            sigdelset(&real_set, RECORDER_SIGNAL);
        /* First, since the change may let a signal in at once. */
        block.noted = to_note || (was_noted && !names_ours && how != SIG_SETMASK);
        block.along_with = blocked_after(how, other_signals(&before), other_signals(&real_set));
        change(how, &real_set, NULL);
    }
    if (was_noted)
        sigaddset(&before, RECORDER_SIGNAL);
    if (old)
        *old = before;
    return 0;
}

static void send_again(siginfo_t *info)
{
    if (info->si_code == SI_TKILL) {
        syscall(SYS_rt_tgsigqueueinfo, getpid(), pk_thread_id(), RECORDER_SIGNAL, info);
    } else if (syscall(SYS_rt_sigqueueinfo, getpid(), RECORDER_SIGNAL, info) != 0) {
        kill(getpid(), RECORDER_SIGNAL); /* only the first thread may pass on the sender's details */
    }
}

bool pk_mask_defer(siginfo_t *info, ucontext_t *interrupted)
{
    if (!is_blocked_by_note(&interrupted->uc_sigmask))
        return false;
    KEEP_ERRNO;
    sigaddset(&interrupted->uc_sigmask, RECORDER_SIGNAL);
    send_again(info);
    return true;
}

void pk_mask_drop_pending_samples(void)
{
    if (!pk_recorder->sampling || !pk_program_handles(RECORDER_SIGNAL))
        return;
    KEEP_ERRNO;
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, RECORDER_SIGNAL);
    siginfo_t info;
    while (syscall(SYS_rt_sigtimedwait, &ours, &info, &(struct timespec){0}, NSIG / 8) > 0) {
        if (!pk_is_sample(&info)) {
            send_again(&info);
            return;
        }
    }
}
