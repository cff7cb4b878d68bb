/* A sample may interrupt code that has little stack left, so the sampler works on a stack of its own. */
#pragma once

/* Calls `routine` on the stack that ends at `top`, which is aligned to 16 bytes. An unwinder finds its way
 * back to the caller's stack, which it does not from makecontext. On a processor that other_stack.c does not
 * know, the stack stays the same. */
void pk_call_on_stack(void *data, void (*routine)(void *data), void *top);
