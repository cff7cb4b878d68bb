/* The process's rank and job. Both are found without a message, so that recording only some ranks is safe. */
#include <dirent.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/record/launcher.h"
#include "lib/record/recorder.h"

static const char *text_variable(const char *name)
{
    const char *text = name ? getenv(name) : NULL;
    return text ? text : "";
}

static int number_variable(const char *name, int otherwise)
{
    const char *text = text_variable(name);
    char *end;
    const long value = strtol(text, &end, 10);
    return *text && !*end && value >= 0 && value <= INT_MAX ? (int)value : otherwise;
}

/* The launcher's agent on this host, which may have started us through a script. */
static pid_t launcher_process(void)
{
    struct ucred agent;
    socklen_t size = sizeof agent;
    const int channel = number_variable("PMI_FD", -1);
    if (channel >= 0 && getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &agent, &size) == 0 && agent.pid > 0)
        return agent.pid;
    return getppid();
}

/* MPICH's mpirun puts no job id in the environment, but gives the agent on every host the same address. */
static bool name_hydra_job(Recorder *recorder)
{
    static const char option[] = "--control-port";
    char path[64];
    char command[1024];
    pk_format(path, sizeof path, "/proc/%d/cmdline", (int)recorder->launcher);
    const size_t size = pk_read_file(path, command, sizeof command);
    const char *found = memmem(command, size, option, sizeof option);
    if (found)
        pk_format(recorder->job, sizeof recorder->job, "mpirun-%s", found + sizeof option);
    return found != NULL;
}

static void name_launched_job(Recorder *recorder, const Launcher *launcher)
{
    if (name_hydra_job(recorder))
        return;
    const char *job = text_variable(launcher->job);
    const char *step = text_variable(launcher->step);
    pk_format(recorder->job, sizeof recorder->job, "launch-%s.%s", *job ? job : program_invocation_short_name,
              step);
    /* One Slurm allocation, or one shell in it, may see many launches by something other than srun. */
    const bool lacks_step = launcher->step && (!*step || launcher_is_slurm_shell());
    recorder->job_is_unique = *job && !lacks_step;
}

static void name_job(Recorder *recorder, const Launcher *launcher)
{
    const char *given = text_variable("PROFKIT_JOB");
    if (!*given && !launcher)
        given = text_variable("PROFKIT_RECORD_JOB");
    recorder->job_is_unique = true;
    if (*given) {
        pk_format(recorder->job, sizeof recorder->job, "%s", given);
    } else if (launcher) {
        name_launched_job(recorder, launcher);
    } else {
        pk_format(recorder->job, sizeof recorder->job, "%s-%d-%ju", recorder->host, (int)recorder->pid,
                  (uintmax_t)time(NULL));
    }
}

void pk_identify(Recorder *recorder)
{
    gethostname(recorder->host, sizeof recorder->host - 1);
    recorder->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    recorder->pid = getpid();
    recorder->rank = NO_PEER;
    const Launcher *launcher = launcher_find();
    if (launcher) {
        recorder->rank = number_variable(launcher->rank, NO_PEER);
        recorder->has_launcher = recorder->rank != NO_PEER;
        const int ranks = number_variable(launcher->ranks, 0);
        recorder->ranks = recorder->has_launcher && ranks > recorder->rank ? ranks : 0;
        recorder->launcher = launcher_process();
    }
    name_job(recorder, launcher);
}

void profkit_comm_set_rank(int rank, int ranks)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_start();
    if (recorder->stage != STAGE_RECORDING)
        return;
    /* Under a launcher that we do not know, only the number of ranks tells one job from another. */
    if (!recorder->has_launcher && ranks > 1 && !*text_variable("PROFKIT_JOB")) {
        pk_format(recorder->job, sizeof recorder->job, "launch-%s", recorder->program);
        recorder->job_is_unique = false;
    }
    recorder->rank = rank;
    recorder->ranks = ranks;
    recorder->always_write = true;
    pk_share_signal(RECORDER_SIGNAL);
}

/* 0 if it is not known. */
static pid_t parent_of(pid_t pid)
{
    char path[64];
    char status[1024];
    uint64_t parent;
    pk_format(path, sizeof path, "/proc/%d/status", (int)pid);
    pk_read_file(path, status, sizeof status);
    return pk_labelled_number(status, "\nPPid", &parent) ? (pid_t)parent : 0;
}

static bool is_sibling_rank(pid_t pid)
{
    enum { MOST_WRAPPERS = 4 };
    for (int i = 0; i <= MOST_WRAPPERS && pid > 1; i++) {
        pid = parent_of(pid);
        if (pid == pk_recorder->launcher)
            return true;
    }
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
    if (recorder->ranks <= 1 || recorder->launcher <= 1 || getenv("PROFKIT_RANK"))
        return;
    if (notify_sibling_ranks())
        pk_sleep(GRACE_MILLISECONDS);
}
