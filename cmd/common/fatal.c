#include "cmd/common/fatal.h"

#include "cmd/common/options.h"
#include "cmd/common/say.h"
#include "lib/util/file_stamp.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *_Atomic half_written_file;
static _Atomic pid_t ending_thread;

void fatal_remove_file(const char *path)
{
    half_written_file = path;
}

/* Several workers may fail at once. All but the first wait here for the end. */
static void become_ending_thread(void)
{
    const pid_t self = (pid_t)syscall(SYS_gettid);
    pid_t first = 0;
    if (atomic_compare_exchange_strong(&ending_thread, &first, self) || first == self)
        return;
    while (true)
        pause();
}

static _Noreturn void end_process(void)
{
    const char *path = half_written_file;
    if (path)
        unlink(path);
    _exit(STATUS_INPUT);
}

void fatal_out_of_memory(void)
{
    static const char message[] = "profkit: out of memory; raise the limit (`ulimit -v`, or the job's), or "
                                  "import fewer ranks at a time with --shard\n";
    become_ending_thread();
    const ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, sizeof message - 1);
    end_process();
}

/* The file that is mapped there; NULL if that is not known. The caller frees it. */
static char *file_mapped_at(uintptr_t address)
{
    g_autofree char *maps = NULL;
    if (!g_file_get_contents("/proc/self/maps", &maps, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        char *dash = NULL;
        const guint64 start = g_ascii_strtoull(lines[i], &dash, 16);
        if (*dash == '-' && address >= start && address < g_ascii_strtoull(dash + 1, NULL, 16))
            return g_strdup(strchr(lines[i], '/'));
    }
    return NULL;
}

/* The fault comes from reading a file's bytes, and so never from within malloc: this may allocate. */
static void on_bus_error(int number, siginfo_t *fault, G_GNUC_UNUSED void *context)
{
    const char *path = fault->si_code == BUS_ADRERR ? file_mapped_at((uintptr_t)fault->si_addr) : NULL;
    if (!path) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    become_ending_thread();
    say("%s: " FILE_CHANGED_WORDS, path);
    end_process();
}

void fatal_catch_shrinking_files(void)
{
    const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}
