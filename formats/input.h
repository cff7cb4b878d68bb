/* A file's bytes, however they were saved. */
#pragma once

#include "lib/util/file_stamp.h"

#include <stddef.h>

typedef struct {
    char *path;       /* as the user gave it; "-" is standard input */
    const char *data; /* inflated, without a byte-order mark, UTF-16 turned into UTF-8; not NUL-terminated */
    size_t size;
    bool whole; /* false if only the opening was read */
    bool is_folder;
    bool mapped;     /* the data is the file's own pages */
    GBytes *bytes;   /* holds the data */
    FileStamp stamp; /* as it was opened; the import checks those of the files that it opens for a reader */
} Input;

enum { INPUT_OPENING_BYTES = 4096 };

Input *input_open(const char *path, GError **error);
Input *input_open_opening(const char *path, GError **error); /* its first INPUT_OPENING_BYTES */
Input *input_from_bytes(const char *path, GBytes *bytes);    /* takes the reference; decodes nothing */
Input *input_of_folder(const char *path);                    /* it has no bytes */

/* For a format whose input is a folder. Once a file of it is read, check its stamp. */
bool input_folder_has(const Input *folder, const char *name);
Input *input_open_in_folder(const Input *folder, const char *name, GError **error);

void input_destroy(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_destroy)

/* Says that the data before the offset is unlikely to be read again, so that a mapped file's pages need not
 * stay in the process's memory. The data remains readable. */
void input_release_before(const Input *input, size_t offset);

/* Frees the data, and keeps what names the file. */
void input_drop_data(Input *input);

const char *input_name(const Input *input); /* the last part of its path */
bool input_starts_with(const Input *input, const char *text);
bool input_contains(const Input *input, const char *text);

/* The offset of the first byte from `offset` on that is not white space; the size, if there is none. */
size_t input_skip_space(const Input *input, size_t offset);
