/* The two failures that no function can return: memory runs out, or a mapped file shrinks. Either ends the
 * process with a message and STATUS_INPUT. A store that was being written is rolled back by its next user, as
 * after a kill. */
#pragma once

/* Running out of memory needs no call: see allocation.c. */
void fatal_catch_shrinking_files(void);

/* Names the one half-written file that such an end must remove; NULL for none. The path is borrowed. */
void fatal_remove_file(const char *path);

/* Allocates nothing. */
_Noreturn void fatal_out_of_memory(void);
