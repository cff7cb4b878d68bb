/* Preloaded into profkit, to make things go wrong at a chosen moment.
 *
 *     FAIL_ALLOCATION=N   the Nth allocation fails, and all after it
 *     FAIL_MAPPING=1      no file can be mapped
 *     FAIL_EARLY_SYNC=1   any thread but the main one fails to sync, and writes are slow enough for it to try
 *     RESIZE=FILE SIZE=N  the file is given that size as soon as it is mapped
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's own. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");

static bool fails(void)
{
    static atomic_long allocations;
    const char *first = getenv("FAIL_ALLOCATION");
    if (!first || ++allocations < strtol(first, NULL, 10))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return size > 0 && fails() ? NULL : libc_realloc(block, size);
}

static void resize_if_chosen(int descriptor)
{
    const char *path = getenv("RESIZE");
    const char *size = getenv("SIZE");
    struct stat chosen;
    struct stat mapped;
    if (!path || !size || stat(path, &chosen) != 0 || fstat(descriptor, &mapped) != 0)
        return;
    if (chosen.st_ino == mapped.st_ino && truncate(path, strtol(size, NULL, 10)) != 0)
        abort();
}

void *mmap64(void *address, size_t size, int protection, int flags, int descriptor, off64_t offset)
{
    if (getenv("FAIL_MAPPING")) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    __typeof__(mmap64) *real = dlsym(RTLD_NEXT, "mmap64");
    void *mapping = real(address, size, protection, flags, descriptor, offset);
    resize_if_chosen(descriptor);
    return mapping;
}

int fdatasync(int descriptor)
{
    if (!getenv("FAIL_EARLY_SYNC") || syscall(SYS_gettid) == getpid())
        return (int)syscall(SYS_fdatasync, descriptor);
    errno = EIO;
    return -1;
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset)
{
    enum { SLOW_WRITE_MICROSECONDS = 5000 };
    if (getenv("FAIL_EARLY_SYNC"))
        usleep(SLOW_WRITE_MICROSECONDS);
    __typeof__(pwrite64) *real = dlsym(RTLD_NEXT, "pwrite64");
    return real(descriptor, bytes, count, offset);
}
