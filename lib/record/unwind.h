/* Walking the calling thread's stack. Both functions take no lock and allocate nothing, so they may interrupt
 * anything, themselves included. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t next;    /* the instruction that runs next there: in a caller, the return address */
    uintptr_t routine; /* the start of its code; 0 if that has no unwind table, which ends the stack */
    uintptr_t stack;   /* its stack pointer */
    bool interrupted;  /* by a signal, and so not in a call */
} MachineFrame;

/* Returns false to end the walk. */
typedef bool FrameVisitor(const MachineFrame *frame, void *data);

/* Innermost frame first, starting in the recorder. The first walk of a process is not safe in a signal
 * handler. Wrong tables can make it fault. */
void pk_unwind(FrameVisitor *visit, void *data);

/* The start of the code that holds `address`, or 0. */
uintptr_t pk_routine_at(uintptr_t address);

/* Takes the place of abort in the unwinder. It ends the walk of a sample, and otherwise the program. */
_Noreturn void pk_unwinder_failed(void);
