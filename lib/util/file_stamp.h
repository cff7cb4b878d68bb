/* Noticing that a file changed while it was being read. */
#pragma once

#include "lib/util/error.h"

#include <sys/stat.h>

#define FILE_CHANGED_WORDS "the file changed while it was being read; try again once nothing writes to it"

/* A zeroed one is of no regular file. */
typedef struct {
    bool regular;
    dev_t device;
    ino_t inode;
    off_t size;
    struct timespec modified;
} FileStamp;

FileStamp file_stamp_from(const struct stat *status);

/* "-" is standard input. */
FileStamp file_stamp_of(const char *path);

bool file_stamps_are_of_one_file(const FileStamp *a, const FileStamp *b);

/* Fails if the file has been written or replaced since the stamp. One that was only removed has not. */
bool file_stamp_check(const FileStamp *stamp, const char *path, GError **error);
