/* Folded stacks: whole microseconds, or the weights of a run that has no time. The format has no comments. */
#include "formats/export/export.h"

#include <inttypes.h>

/* Nothing can be escaped, and a name that ends in a blank and a number would be read as a second weight. */
static void append_name(GString *stack, const char *label)
{
    const size_t start = stack->len;
    char *name = g_strdelimit(g_string_append(stack, label)->str + start, ";", ':');
    char *blank = strrchr(name, ' ');
    if (blank && blank[1 + strspn(blank + 1, "0123456789.")] == '\0')
        *blank = '_';
}

static bool write_folded(const Picture *picture, Thresholds thresholds, FILE *out, GError **error)
{
    (void)thresholds;
    (void)error;
    g_autoptr(GString) stack = g_string_new(NULL);
    g_autofree size_t *lengths = g_new0(size_t, picture->frames->len); /* of each frame's stack */
    Divider divider = {unit_is_time(picture->document->unit) ? MICROSECOND : 1};
    for (Id id = 0; (id = picture_next_frame(picture, id, true)) && !ferror(out);) {
        const Frame *frame = picture_frame(picture, id);
        g_string_append(g_string_truncate(stack, lengths[frame->parent]), frame->parent ? ";" : "");
        append_name(stack, picture_box(picture, frame->routine)->label);
        lengths[id] = stack->len;
        const Figure weight = divide_next(&divider, frame->self[SIDE_NEW]);
        if (weight)
            fprintf(out, "%s %" PRId64 "\n", stack->str, weight);
    }
    return true;
}

const Exporter folded_exporter = {"folded", PICTURE_STACKS, .write = write_folded};
