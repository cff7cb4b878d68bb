/* Recognising call instructions from their bytes, for the machines that binary.h names. Safe on any thread.
 * On x86 the bytes may also be the tail of another instruction, so a call found is likely, not certain. */
#pragma once

#include "lib/binary/binary.h"

typedef struct {
    bool found;
    const Symbol *target; /* NULL for a call through a register or memory */
} Call;

bool binary_knows_calls(const Binary *binary);

/* The call whose return address this is. */
Call binary_call_before(const Binary *binary, uint64_t address);

/* True if a call that names the callee returns to an address in [start, end). */
bool binary_calls_within(const Binary *binary, uint64_t start, uint64_t end, const Symbol *callee);

/* Looks in [start, end) of the symbol for what seems to be an x86 branch back to a loop's head, with room for
 * another instruction to start after it. */
bool binary_find_loop_branch(const Binary *binary, const Symbol *symbol, uint64_t start, uint64_t end,
                             uint64_t *branch);

/* Adds to `targets` each symbol whose address the symbol's x86-64 code seems to pass as a first argument. */
void binary_routines_passed(const Binary *binary, const Symbol *symbol, GPtrArray *targets);

/* Adds to `stubs` each stub that the symbol's code calls or jumps to, once. */
void binary_stubs_called(const Binary *binary, const Symbol *symbol, GPtrArray *stubs);
