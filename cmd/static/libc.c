/* Only in the static program, whose linker sends each call of NAME to __wrap_NAME: see STATIC_WRAPS in the
 * Makefile. This takes the place of cmd/common/allocation.c, which says why allocations are checked. */
#include "cmd/common/fatal.h"

#include <errno.h>
#include <glib.h>
#include <pwd.h>
#include <sys/mman.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
void *__real_mmap64(void *address, size_t size, int protection, int flags, int descriptor, off64_t offset);

static void *checked(void *block)
{
    if (!block)
        fatal_out_of_memory();
    return block;
}

void *__wrap_malloc(size_t size)
{
    return checked(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return checked(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    void *moved = __real_realloc(block, size);
    return size > 0 ? checked(moved) : moved;
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    const int failure = __real_posix_memalign(block, alignment, size);
    if (failure == ENOMEM)
        fatal_out_of_memory();
    return failure;
}

void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int descriptor, off64_t offset)
{
    void *mapping = __real_mmap64(address, size, protection, flags, descriptor, offset);
    if (mapping == MAP_FAILED && errno == ENOMEM && !(flags & MAP_ANONYMOUS))
        fatal_out_of_memory();
    return mapping;
}

/* The rest would load shared libraries of the machine that it runs on, which need another glibc than the one
 * linked in. profkit needs no plugin, and no user's record beyond $HOME. */

void *__wrap_dlopen(const char *path G_GNUC_UNUSED, int flags G_GNUC_UNUSED)
{
    return NULL;
}

struct passwd *__wrap_getpwuid(uid_t user G_GNUC_UNUSED)
{
    return NULL;
}

int __wrap_getpwuid_r(uid_t user G_GNUC_UNUSED, struct passwd *record G_GNUC_UNUSED, char *room G_GNUC_UNUSED,
                      size_t size G_GNUC_UNUSED, struct passwd **found)
{
    *found = NULL;
    return 0;
}

int __wrap_getpwnam_r(const char *name G_GNUC_UNUSED, struct passwd *record G_GNUC_UNUSED,
                      char *room G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, struct passwd **found)
{
    *found = NULL;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
