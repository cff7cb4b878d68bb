/* Names the finished file, so that it replaces none of the same job.
 *
 * A rank's file is PROGRAM_M_RANK.out, which replaces that of an earlier job. A process without a rank, or
 * one that finds that name taken by its own job, has PROGRAM_M_pPID.out. Only the writer comes here, once. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/record/output.h"

static const char *method_letter(void)
{
    return pk_recorder->sampling ? "s" : "i";
}

static void name_by_rank(char name[FILE_PATH_BYTES])
{
    pk_format(name, FILE_PATH_BYTES, "%s/%s_%s_%d.out", pk_recorder->directory, pk_recorder->program,
              method_letter(), pk_recorder->rank);
}

static void name_by_process(char name[FILE_PATH_BYTES], int attempt)
{
    char suffix[16] = "";
    if (attempt > 1)
        pk_format(suffix, sizeof suffix, "-%d", attempt);
    pk_format(name, FILE_PATH_BYTES, "%s/%s_%s_p%d%s.out", pk_recorder->directory, pk_recorder->program,
              method_letter(), (int)pk_recorder->pid, suffix);
}

/* Empty if there is no such file. It is valid until the next call. */
static const char *header_of(const char *path)
{
    static char header[4096];
    pk_read_file(path, header, sizeof header);
    return header;
}

static bool names_our_job(const char *header)
{
    static Output line; /* too short ever to be flushed */
    line.used = 0;
    pk_put(&line, "\n");
    pk_put_line(&line, "job", pk_recorder->job);
    return memmem(header, strlen(header), line.buffer, line.used) != NULL;
}

/* Where every run has the same job name, an earlier run is one that had ended when ours was launched. */
static bool ended_before_our_launch(const char *header)
{
    uint64_t start;
    uint64_t elapsed;
    if (!pk_labelled_number(header, "\nstart ", &start))
        return true;
    if (!pk_labelled_number(header, "\nstat elapsed_time ", &elapsed))
        return true;
    return start + elapsed < pk_recorder->launched;
}

static bool is_of_our_job(const char *path)
{
    const char *header = header_of(path);
    if (!names_our_job(header))
        return false;
    return pk_recorder->job_is_unique || !ended_before_our_launch(header);
}

static bool create_new(const char *path)
{
    const int descriptor = pk_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return false;
    pk_close(descriptor);
    return true;
}

/* A lock is held for an instant, so an old one is what a killed process left. */
static bool take_lock(const char *path)
{
    enum { ABANDONED_AFTER_SECONDS = 60 };
    if (create_new(path))
        return true;
    struct stat lock;
    if (stat(path, &lock) != 0 || lock.st_mtime + ABANDONED_AFTER_SECONDS > time(NULL))
        return false;
    unlink(path);
    return create_new(path);
}

/* Whoever holds the lock is another live process with our rank, so there is no need to wait for it. */
static bool take_name_of_rank(const char *temporary)
{
    static char name[FILE_PATH_BYTES];
    static char lock[FILE_PATH_BYTES];
    const Recorder *recorder = pk_recorder;
    name_by_rank(name);
    pk_format(lock, sizeof lock, "%s/.%s_%s_%d.lock", recorder->directory, recorder->program, method_letter(),
              recorder->rank);
    if (!take_lock(lock))
        return false;
    const bool taken = !is_of_our_job(name) && rename(temporary, name) == 0;
    unlink(lock);
    return taken;
}

/* A pid can recur, on another host or later, so the name is reserved first. */
static int take_name_of_process(const char *temporary)
{
    static char name[FILE_PATH_BYTES];
    for (int attempt = 1;; attempt++) {
        name_by_process(name, attempt);
        if (create_new(name))
            return rename(temporary, name) == 0 ? 0 : errno;
        if (errno != EEXIST)
            return errno;
    }
}

bool pk_process_has_file(void)
{
    static char name[FILE_PATH_BYTES];
    if (pk_recorder->rank == NO_PEER) {
        name_by_process(name, 1);
    } else {
        name_by_rank(name);
    }
    const char *header = header_of(name);
    uint64_t pid;
    if (!pk_labelled_number(header, "\npid ", &pid) || pid != (uint64_t)pk_recorder->pid)
        return false;
    return names_our_job(header) && !ended_before_our_launch(header);
}

int pk_name_file(const char *temporary)
{
    if (pk_recorder->rank != NO_PEER && take_name_of_rank(temporary))
        return 0;
    return take_name_of_process(temporary);
}
