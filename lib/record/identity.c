/* The process's rank and job. Both are found without a message, so that recording only some ranks is safe. */
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/record/launcher.h"
#include "lib/record/output.h"

static const char *text_variable(const char *name)
{
    const char *text = name ? getenv(name) : NULL;
    return text ? text : "";
}

/* -1 unless the variable holds a number. */
static int number_variable(const char *name)
{
    const char *text = text_variable(name);
    char *end;
    const long value = strtol(text, &end, 10);
    return *text && !*end && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

/* The launcher's agent on this host, which may have started us through a script. */
static pid_t launcher_process(void)
{
    struct ucred agent;
    socklen_t size = sizeof agent;
    const int channel = number_variable("PMI_FD");
    if (channel >= 0 && getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &agent, &size) == 0 && agent.pid > 0)
        return agent.pid;
    return getppid();
}

/* MPICH's mpirun puts no job id in the environment, but gives the agent on every host the same address. */
static bool name_hydra_job(Recorder *recorder)
{
    char path[64], command[1024];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)recorder->launcher);
    const size_t size = pk_read_file(path, command, sizeof command);
    static const char option[] = "--control-port";
    const char *found = memmem(command, size, option, sizeof option);
    if (found)
        snprintf(recorder->job, sizeof recorder->job, "mpirun-%.200s", found + sizeof option);
    return found != NULL;
}

static void name_job(Recorder *recorder, const Launcher *launcher)
{
    const char *given = text_variable("PROFKIT_JOB");
    if (!*given && !launcher)
        given = text_variable("PROFKIT_RECORD_JOB");
    if (*given)
        snprintf(recorder->job, sizeof recorder->job, "%s", given);
    else if (!launcher)
        snprintf(recorder->job, sizeof recorder->job, "%s-%d-%jd", recorder->host, (int)recorder->pid,
                 (intmax_t)time(NULL));
    else if (!name_hydra_job(recorder))
        snprintf(recorder->job, sizeof recorder->job, "launch-%.100s.%.100s",
                 *text_variable(launcher->job) ? text_variable(launcher->job) : program_invocation_short_name,
                 text_variable(launcher->step));
}

void pk_identify(Recorder *recorder)
{
    const Launcher *launcher = launcher_find();
    gethostname(recorder->host, sizeof recorder->host - 1);
    recorder->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    recorder->pid = getpid();
    recorder->rank = launcher ? number_variable(launcher->rank) : -1;
    const int ranks = launcher ? number_variable(launcher->ranks) : 0;
    recorder->ranks = recorder->rank >= 0 && ranks > recorder->rank ? ranks : 0;
    recorder->launcher = launcher ? launcher_process() : 0;
    name_job(recorder, launcher);
}

void profkit_comm_set_rank(int rank, int ranks)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_start();
    if (recorder->stage != STAGE_RECORDING)
        return;
    /* Under a launcher that we do not know, only the number of ranks tells one job from another. */
    if (recorder->rank < 0 && ranks > 1 && !*text_variable("PROFKIT_JOB"))
        snprintf(recorder->job, sizeof recorder->job, "launch-%.200s", program_invocation_short_name);
    recorder->rank = rank;
    recorder->ranks = ranks;
    recorder->always_write = true;
    pk_share_signal(RECORDER_SIGNAL);
}

static pid_t parent_of(pid_t pid)
{
    char path[64], status[1024];
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    pk_read_file(path, status, sizeof status);
    const int64_t parent = pk_labelled_number(status, "\nPPid");
    return parent > 0 ? (pid_t)parent : 0;
}

static bool is_sibling_rank(pid_t pid)
{
    enum { MOST_WRAPPERS = 4 };
    for (int i = 0; i <= MOST_WRAPPERS && pid > 1; i++)
        if ((pid = parent_of(pid)) == pk_recorder->launcher)
            return true;
    return false;
}

/* mpirun answers MPI_Abort with SIGKILL, which would leave the other ranks no chance to write. */
static bool notify_sibling_ranks(void)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool notified = false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != pk_recorder->pid && is_sibling_rank(pid))
            notified |= sigqueue(pid, RECORDER_SIGNAL, (union sigval){.sival_int = VALUE_ABORT}) == 0;
    }
    closedir(processes);
    return notified;
}

void profkit_comm_abort(void)
{
    KEEP_ERRNO;
    const Recorder *recorder = pk_recorder;
    if (recorder->stage == STAGE_DISABLED)
        return;
    pk_finish("MPI_Abort");
    /* With a rank set by hand, the parent is no launcher, and its other children are not of this job. */
    if (recorder->ranks > 1 && recorder->launcher > 1 && !getenv("PROFKIT_RANK") && notify_sibling_ranks())
        pk_sleep(GRACE_MILLISECONDS);
}
