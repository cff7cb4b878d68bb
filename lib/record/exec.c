/* A program that this one starts inherits the mask and the ignored signals that this one asked for, and not
 * those that the recorder has put in their place. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/record/recorder.h"

static void undo_inheritance(bool blocked)
{
    KEEP_ERRNO;
    pk_shared_signals_stand_in_again();
    if (blocked)
        pk_unblock_signal(RECORDER_SIGNAL);
}

#define STARTS_PROGRAM(function, parameters, arguments)         \
    EXPORT int function parameters                              \
    {                                                           \
        pk_shared_signals_ignore_for_heir();                    \
        const bool blocked = pk_mask_block_for_heir();          \
        const int result = next_##function()(UNPACK arguments); \
        undo_inheritance(blocked);                              \
        return result;                                          \
    }

/* Where posix_spawn has two versions, dlsym may find the older, which runs a shell on what is no program. */
static void *find_next_spawn(const char *name)
{
    void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
    if (newer)
        return newer;
    dlerror(); /* the program must not find our failure there */
    return dlsym(RTLD_NEXT, name);
}

FIND_NEXT(execv)
FIND_NEXT(execve)
FIND_NEXT(execvp)
FIND_NEXT(execvpe)
FIND_NEXT(fexecve)
FIND_NEXT_BY(posix_spawn, find_next_spawn("posix_spawn"))
FIND_NEXT_BY(posix_spawnp, find_next_spawn("posix_spawnp"))

#define SPAWN_PARAMETERS                                                       \
    (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions, \
     const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])

/* clang-format off */
STARTS_PROGRAM(execv, (const char *path, char *const argv[]), (path, argv))
STARTS_PROGRAM(execve, (const char *path, char *const argv[], char *const envp[]), (path, argv, envp))
STARTS_PROGRAM(execvp, (const char *name, char *const argv[]), (name, argv))
STARTS_PROGRAM(execvpe, (const char *name, char *const argv[], char *const envp[]), (name, argv, envp))
STARTS_PROGRAM(fexecve, (int file, char *const argv[], char *const envp[]), (file, argv, envp))
STARTS_PROGRAM(posix_spawn, SPAWN_PARAMETERS, (pid, name, actions, attributes, argv, envp))
STARTS_PROGRAM(posix_spawnp, SPAWN_PARAMETERS, (pid, name, actions, attributes, argv, envp))
/* clang-format on */

EXPORT FILE *popen(const char *command, const char *mode)
{
    pk_shared_signals_ignore_for_heir();
    const bool blocked = pk_mask_block_for_heir();
    FILE *pipe = NEXT(popen)(command, mode);
    undo_inheritance(blocked);
    return pipe;
}

static bool has_other_threads(void)
{
    for (const Thread *thread = pk_recorder->threads; thread; thread = thread->next) {
        if (thread != pk_thread && thread->on)
            return true;
    }
    return false;
}

/* This lasts as long as the command, and no thread is sampled while our signal is ignored. */
EXPORT int system(const char *command)
{
    if (!has_other_threads())
        pk_shared_signals_ignore_for_heir();
    const bool blocked = pk_mask_block_for_heir();
    const int status = NEXT(system)(command);
    undo_inheritance(blocked);
    return status;
}

typedef enum { EXEC_PATH, EXEC_SEARCH, EXEC_WITH_ENVIRONMENT } ExecForm;

static int exec_list(ExecForm form, const char *name, const char *first, va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **argv = __builtin_alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    if (form == EXEC_WITH_ENVIRONMENT)
        return execve(name, argv, va_arg(rest, char *const *));
    return form == EXEC_SEARCH ? execvp(name, argv) : execv(name, argv);
}

#define TAKES_LIST(function, form)                                \
    EXPORT int function(const char *name, const char *first, ...) \
    {                                                             \
        va_list rest;                                             \
        va_start(rest, first);                                    \
        const int result = exec_list(form, name, first, rest);    \
        va_end(rest);                                             \
        return result;                                            \
    }

TAKES_LIST(execl, EXEC_PATH)
TAKES_LIST(execlp, EXEC_SEARCH)
TAKES_LIST(execle, EXEC_WITH_ENVIRONMENT)
