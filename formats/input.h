/* A file's bytes, and reading them line by line. */
#pragma once

#include "lib/util/error.h"

#include <stddef.h>

typedef struct {
    char *path;       /* as the user gave it; "-" is standard input */
    const char *data; /* inflated, without a byte-order mark, UTF-16 turned into UTF-8; not NUL-terminated */
    size_t size;
    bool whole; /* false if only the opening was read */
    GBytes *bytes;
} Input;

enum { INPUT_OPENING_BYTES = 4096 };

Input *input_open(const char *path, GError **error);
Input *input_open_opening(const char *path, GError **error); /* at least INPUT_OPENING_BYTES of it */
Input *input_from_bytes(const char *path, GBytes *bytes);    /* takes the reference; decodes nothing */
Input *input_of_folder(const char *path);                    /* it has no bytes */
void input_destroy(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_destroy)

bool input_starts_with(const Input *input, const char *text);
bool input_contains(const Input *input, const char *text);
const char *input_name(const Input *input); /* the last part of its path */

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
