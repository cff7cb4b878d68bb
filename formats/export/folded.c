/* Folded stacks: whole microseconds, or the figures of any other counter. The format has no comments. */
#include "formats/export/export.h"

#include <inttypes.h>

/* Nothing can be escaped, and a name that ends in a blank and a number would be read as a second weight. */
static void append_name(GString *stack, const char *label)
{
    const size_t start = stack->len;
    g_string_append(stack, label);
    char *name = stack->str + start;
    g_strdelimit(name, ";", ':');
    char *blank = strrchr(name, ' ');
    if (blank && strspn(blank + 1, G_CSET_DIGITS ".") == strlen(blank + 1))
        *blank = '_';
}

static bool write_folded(const Export *export, GError **error)
{
    (void)error;
    const Picture *picture = export->picture;
    Divider divider = {.divisor = unit_is_time(picture->document->unit) ? MICROSECOND : 1};
    /* In preorder, a frame's stack starts with its parent's, which is still in the string. */
    g_autoptr(GString) stack = g_string_new(NULL);
    g_autofree size_t *stack_lengths = g_new0(size_t, picture->frames->len);
    for (Id id = tree_next(picture->tree, TREE_ROOT); id != NO_NODE; id = tree_next(picture->tree, id)) {
        const Frame *frame = picture_frame(picture, id);
        g_string_truncate(stack, stack_lengths[frame->parent]);
        if (frame->parent != TREE_ROOT)
            g_string_append_c(stack, ';');
        append_name(stack, picture_routine(picture, frame->routine)->label);
        stack_lengths[id] = stack->len;

        const Figure weight = divide_next(&divider, frame->self[SIDE_NEW]);
        if (weight > 0)
            fprintf(export->out, "%s %" PRId64 "\n", stack->str, weight);
        if (ferror(export->out))
            break;
    }
    return true;
}

const Exporter folded_exporter = {
    .name = "folded", .parts = PICTURE_STACKS, .whole_numbers = true, .write = write_folded};
