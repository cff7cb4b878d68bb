/* Preloaded, this makes any libgcc behave as one that was built against a glibc before 2.35: it looks for
 * unwind tables under a lock. The lock is held for long, so that a sample soon interrupts its holder. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const void *(*find_tables)(void *address, void *bases);

const void *_Unwind_Find_FDE(void *address, void *bases)
{
    pthread_mutex_lock(&lock);
    if (!find_tables)
        find_tables = dlsym(RTLD_NEXT, "_Unwind_Find_FDE");
    for (volatile int i = 0; i < 1000; i++) {
    }
    const void *tables = find_tables(address, bases);
    pthread_mutex_unlock(&lock);
    return tables;
}
