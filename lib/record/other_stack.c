/* Each version keeps the caller's stack pointer in the frame register, and tells the unwinder so. */
#include "lib/record/other_stack.h"

#define DEFINE_CALL_ON_STACK(instructions)                   \
    __asm__(".pushsection .text\n"                           \
            ".p2align 4\n"                                   \
            ".globl pk_call_on_stack\n"                      \
            ".hidden pk_call_on_stack\n"                     \
            ".type pk_call_on_stack, %function\n"            \
            "pk_call_on_stack:\n"                            \
            ".cfi_startproc\n" instructions ".cfi_endproc\n" \
            ".size pk_call_on_stack, . - pk_call_on_stack\n" \
            ".popsection")

#if defined(__x86_64__)

DEFINE_CALL_ON_STACK("push %rbp\n"
                     ".cfi_def_cfa_offset 16\n"
                     ".cfi_offset %rbp, -16\n"
                     "mov %rsp, %rbp\n"
                     ".cfi_def_cfa_register %rbp\n"
                     "mov %rdx, %rsp\n"
                     "call *%rsi\n"
                     "leave\n"
                     ".cfi_def_cfa %rsp, 8\n"
                     "ret\n");

#elif defined(__aarch64__)

DEFINE_CALL_ON_STACK("stp x29, x30, [sp, -16]!\n"
                     ".cfi_def_cfa_offset 16\n"
                     ".cfi_offset x29, -16\n"
                     ".cfi_offset x30, -8\n"
                     "mov x29, sp\n"
                     ".cfi_def_cfa_register x29\n"
                     "mov sp, x2\n"
                     "blr x1\n"
                     "mov sp, x29\n"
                     "ldp x29, x30, [sp], 16\n"
                     ".cfi_def_cfa sp, 0\n"
                     ".cfi_restore x29\n"
                     ".cfi_restore x30\n"
                     "ret\n");

#elif defined(__powerpc64__) && _CALL_ELF == 2

/* The routine is in this library, so the table of contents in r2 stays as it is. 65 is the link register. */
DEFINE_CALL_ON_STACK("mflr 0\n"
                     "std 0, 16(1)\n"
                     "std 31, -8(1)\n"
                     ".cfi_offset 65, 16\n"
                     ".cfi_offset 31, -8\n"
                     "mr 31, 1\n"
                     ".cfi_def_cfa_register 31\n"
                     "stdu 31, -32(5)\n"
                     "mr 1, 5\n"
                     "mr 12, 4\n"
                     "mtctr 12\n"
                     "bctrl\n"
                     "mr 1, 31\n"
                     ".cfi_def_cfa_register 1\n"
                     "ld 31, -8(1)\n"
                     "ld 0, 16(1)\n"
                     "mtlr 0\n"
                     "blr\n");

#else

void pk_call_on_stack(void *data, void (*routine)(void *data), void *top)
{
    (void)top;
    routine(data);
}

#endif
