/* Reading an input line by line. */
#pragma once

#include "formats/input.h"

typedef struct {
    const Input *input;
    size_t offset;   /* of the next line; assign it, with `number`, to go back */
    unsigned number; /* of the line last given, from 1 */
    size_t length;   /* of that line */
    bool ended;      /* that line had its LF; a last line without one may have been cut short */
    bool too_long;   /* reading stopped at a line past LIMIT_LINE_BYTES */
    GString *buffer;
} Lines;

Lines lines_start(const Input *input);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* The next line without its LF or CRLF, in a buffer that the caller may change; NULL at the end. */
char *lines_next(Lines *lines);

/* The next line that is not blank, without its trailing white space. */
char *lines_next_filled(Lines *lines);
