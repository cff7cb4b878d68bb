#include "formats/stack.h"

#include "lib/util/limits.h"

#include <string.h>

typedef struct {
    ItemKey key;
    Id path;
    size_t name_end; /* in the stack's text */
} StackFrame;

void stack_init(Stack *stack, Reading *reading)
{
    *stack = (Stack){.reading = reading,
                     .frames = g_array_new(FALSE, TRUE, sizeof(StackFrame)),
                     .text = g_string_new(NULL),
                     .name = g_string_new(NULL)};
}

void stack_clear(Stack *stack)
{
    g_array_unref(stack->frames);
    g_string_free(stack->text, TRUE);
    g_string_free(stack->name, TRUE);
}

static StackFrame *frame_at(const Stack *stack, unsigned index)
{
    return &g_array_index(stack->frames, StackFrame, index);
}

static StackFrame *innermost_frame(const Stack *stack)
{
    return frame_at(stack, stack->depth - 1);
}

static bool is_same_call(const ItemKey *a, const ItemKey *b)
{
    return a->parent == b->parent && a->routine == b->routine && a->file == b->file && a->line == b->line;
}

bool stack_push_call(Stack *stack, Id routine, Id file, uint32_t line, GError **error)
{
    if (stack->depth == LIMIT_PATH_DEPTH)
        return reading_fail(stack->reading, error, "a stack may have %d frames at most", LIMIT_PATH_DEPTH);
    if (stack->depth == stack->frames->len)
        g_array_set_size(stack->frames, stack->depth + 1);
    const ItemKey key = {.parent = stack_path(stack), .routine = routine, .file = file, .line = line};
    StackFrame *frame = frame_at(stack, stack->depth);
    if (!is_same_call(&frame->key, &key)) {
        frame->key = key;
        frame->path = catalog_add_item(stack->reading->catalog, KIND_PATH, key);
    }
    stack->depth++;
    return true;
}

bool stack_push(Stack *stack, Id routine, GError **error)
{
    return stack_push_call(stack, routine, NO_ID, 0, error);
}

void stack_pop_to(Stack *stack, unsigned depth)
{
    g_assert(depth <= stack->depth);
    stack->depth = depth;
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] != '\0' && a[length] == b[length])
        length++;
    return length;
}

bool stack_set_text(Stack *stack, const char *text, const char *separator, FrameRoutine routine_of,
                    GError **error)
{
    /* A frame stays if its name and the separator after it are as they were. */
    const size_t separator_length = strlen(separator);
    const size_t shared = shared_length(text, stack->text->str);
    while (stack->depth > 0 && innermost_frame(stack)->name_end + separator_length > shared)
        stack->depth--;
    g_string_assign(stack->text, text);

    const char *start = text;
    if (stack->depth > 0)
        start += innermost_frame(stack)->name_end + separator_length;
    for (;;) {
        const char *next_separator = strstr(start, separator);
        const size_t length = next_separator ? (size_t)(next_separator - start) : strlen(start);
        g_string_set_size(stack->name, length);
        memcpy(stack->name->str, start, length);
        if (!stack_push(stack, routine_of(stack->reading, stack->name->str), error))
            return false;
        innermost_frame(stack)->name_end = (size_t)(start - text) + length;
        if (!next_separator)
            return true;
        start = next_separator + separator_length;
    }
}

Id stack_path(const Stack *stack)
{
    return stack->depth > 0 ? innermost_frame(stack)->path : NO_ID;
}

Id stack_routine(const Stack *stack)
{
    return stack->depth > 0 ? innermost_frame(stack)->key.routine : NO_ID;
}

Id stack_caller(const Stack *stack)
{
    return stack->depth > 1 ? frame_at(stack, stack->depth - 2)->key.routine : NO_ID;
}

Figure *stack_add_row(const Stack *stack, Peer *peer, uint32_t thread)
{
    return rows_add(&peer->rows[KIND_PATH], stack_path(stack), thread);
}
