/* Turning a stack of frames into path items, for readers. A reader either pushes and pops frames, outermost
 * first, or gives whole stacks as text. Frames that a stack shares with the one before are not looked up
 * again. */
#pragma once

#include "formats/format.h"

typedef struct {
    Reading *reading;
    unsigned depth;
    GArray *frames; /* those past `depth` are left from a deeper stack */
    GString *text;  /* the last that stack_set_text was given */
    GString *name;  /* of the frame being read, which the reader may change */
} Stack;

void stack_init(Stack *stack, Reading *reading);
void stack_clear(Stack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stack, stack_clear)

/* Adds a frame inside the others. Fails, naming the line last read, past LIMIT_PATH_DEPTH frames. */
bool stack_push(Stack *stack, Id routine, GError **error);

/* The same, for a source that tells calls apart by the caller's file (a text) and line. */
bool stack_push_call(Stack *stack, Id routine, Id file, uint32_t line, GError **error);

/* Keeps the outermost `depth` frames, which are at most all of them. */
void stack_pop_to(Stack *stack, unsigned depth);

/* The routine that a frame's name stands for. It may change the name, which is empty between two
 * separators. */
typedef Id (*FrameRoutine)(Reading *reading, char *name);

/* Makes the stack that of names joined by a separator, outermost first, such as "main;solve;dot". Not to be
 * mixed with pushes on one Stack. */
bool stack_set_text(Stack *stack, const char *text, const char *separator, FrameRoutine routine_of,
                    GError **error);

/* The path that ends at the innermost frame; NO_ID for an empty stack. */
Id stack_path(const Stack *stack);

/* The routine of the innermost frame, and of the one outside it; NO_ID if there is no such frame. */
Id stack_routine(const Stack *stack);
Id stack_caller(const Stack *stack);

/* peer_add for the stack's path. The stack is not empty. */
Figure *stack_add_row(const Stack *stack, Peer *peer, uint32_t thread);
