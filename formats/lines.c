#include "formats/lines.h"

#include "lib/util/limits.h"

#include <string.h>

Lines lines_start(const Input *input)
{
    enum { USUAL_LINE_BYTES = 256 };
    return (Lines){.input = input, .buffer = g_string_sized_new(USUAL_LINE_BYTES)};
}

void lines_clear(Lines *lines)
{
    if (lines->buffer)
        g_string_free(g_steal_pointer(&lines->buffer), TRUE);
}

char *lines_next(Lines *lines)
{
    if (lines->offset >= lines->input->size || lines->too_long)
        return NULL;
    const char *start = lines->input->data + lines->offset;
    const size_t bytes_left = lines->input->size - lines->offset;
    const char *line_feed = memchr(start, '\n', MIN(bytes_left, (size_t)LIMIT_LINE_BYTES + 1));
    size_t length = line_feed ? (size_t)(line_feed - start) : bytes_left;
    lines->number++;
    if (length > LIMIT_LINE_BYTES) {
        lines->too_long = true;
        return NULL;
    }
    lines->ended = line_feed != NULL;
    lines->offset += lines->ended ? length + 1 : length;
    if (length > 0 && start[length - 1] == '\r')
        length--;
    lines->length = length;

    /* The buffer serves only as room, which saves a call into GLib for nearly every line. */
    if (length >= lines->buffer->allocated_len)
        g_string_set_size(lines->buffer, length);
    char *line = lines->buffer->str;
    memcpy(line, start, length);
    line[length] = '\0';
    return line;
}

char *lines_next_filled(Lines *lines)
{
    for (char *line; (line = lines_next(lines));) {
        while (lines->length > 0 && g_ascii_isspace(line[lines->length - 1]))
            lines->length--;
        line[lines->length] = '\0';
        if (lines->length > 0)
            return line;
    }
    return NULL;
}
