#include "lib/util/file_stamp.h"

#include <string.h>
#include <unistd.h>

FileStamp file_stamp_from(const struct stat *status)
{
    return (FileStamp){.regular = S_ISREG(status->st_mode),
                       .device = status->st_dev,
                       .inode = status->st_ino,
                       .size = status->st_size,
                       .modified = status->st_mtim};
}

FileStamp file_stamp_of(const char *path)
{
    struct stat status;
    const int outcome = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return outcome == 0 ? file_stamp_from(&status) : (FileStamp){0};
}

bool file_stamps_are_of_one_file(const FileStamp *a, const FileStamp *b)
{
    return a->regular && b->regular && a->device == b->device && a->inode == b->inode;
}

bool file_stamp_check(const FileStamp *stamp, const char *path, GError **error)
{
    if (!stamp->regular)
        return true;
    const FileStamp now = file_stamp_of(path);
    if (!now.regular)
        return true;
    const bool same_date =
        now.modified.tv_sec == stamp->modified.tv_sec && now.modified.tv_nsec == stamp->modified.tv_nsec;
    if (file_stamps_are_of_one_file(stamp, &now) && now.size == stamp->size && same_date)
        return true;
    return fail(error, ERROR_INPUT, "%s: " FILE_CHANGED_WORDS, path);
}
