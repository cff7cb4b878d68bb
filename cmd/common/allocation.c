/* Every allocation of the process passes through here, and one that fails ends it. Left to themselves, GLib
 * would abort, libdw would exit with the status of a regression, and libbfd and Jansson would go on with
 * parts missing. The real functions are looked up, so that a preloaded allocator still serves. */
#include "cmd/common/fatal.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The sanitizer has an allocator of its own, which reports failures. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED_ALLOCATOR
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED_ALLOCATOR
#endif
#endif

#ifndef SANITIZED_ALLOCATOR

/* Set by the first allocation, which comes before any second thread. */
static struct {
    bool sought;
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*mmap64)(void *address, size_t size, int protection, int flags, int descriptor, off64_t offset);
} real;

/* False within itself: an older dlsym calls calloc, and does without if that fails. */
static bool find_real_functions(void)
{
    if (real.sought)
        return false;
    real.sought = true;
    real.malloc = dlsym(RTLD_NEXT, "malloc");
    real.calloc = dlsym(RTLD_NEXT, "calloc");
    real.realloc = dlsym(RTLD_NEXT, "realloc");
    real.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    real.mmap64 = dlsym(RTLD_NEXT, "mmap64");
    return true;
}

void *malloc(size_t size)
{
    if (!real.malloc && !find_real_functions())
        return NULL;
    void *block = real.malloc(size);
    if (!block)
        fatal_out_of_memory();
    return block;
}

void *calloc(size_t count, size_t size)
{
    if (!real.calloc && !find_real_functions())
        return NULL;
    void *block = real.calloc(count, size);
    if (!block)
        fatal_out_of_memory();
    return block;
}

void *realloc(void *block, size_t size)
{
    if (!real.realloc && !find_real_functions())
        return NULL;
    void *moved = real.realloc(block, size);
    if (!moved && size > 0)
        fatal_out_of_memory();
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!real.posix_memalign && !find_real_functions())
        return ENOMEM;
    const int failure = real.posix_memalign(block, alignment, size);
    if (failure == ENOMEM)
        fatal_out_of_memory();
    return failure;
}

/* GLib maps files with this. A program that finds no room must not pass for one without symbols. */
void *mmap64(void *address, size_t size, int protection, int flags, int descriptor, off64_t offset)
{
    if (!real.mmap64 && !find_real_functions())
        return MAP_FAILED;
    void *mapping = real.mmap64(address, size, protection, flags, descriptor, offset);
    if (mapping == MAP_FAILED && errno == ENOMEM && !(flags & MAP_ANONYMOUS))
        fatal_out_of_memory();
    return mapping;
}

#endif
