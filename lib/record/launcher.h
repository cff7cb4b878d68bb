/* The variables by which launchers tell a process its rank. `profkit record` reads them too. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rank, *ranks;
    const char *job, *step; /* together, the same on every rank of one launch; either may be NULL */
    const char *also;       /* must be set as well as `rank`, unless it is NULL */
} Launcher;

/* Slurm runs a user's shell as a step of one task, and everything that is typed there inherits its variables.
 * The step of `salloc` has one of the numbers that are kept for those which no `srun` started. */
static inline bool launcher_is_slurm_shell(void)
{
    const unsigned long first_special_step = 0xfffffff0;
    const char *step = getenv("SLURM_STEP_ID");
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (step && strtoul(step, NULL, 10) >= first_special_step)
        return true;
    return getenv("SLURM_PTY_PORT") && tasks && strcmp(tasks, "1") == 0;
}

/* The innermost launcher of this process, or NULL. */
static inline const Launcher *launcher_find(void)
{
    static const Launcher launchers[] = {
        {"PROFKIT_RANK", "PROFKIT_RANKS"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
        {"PALS_RANKID", "PMI_SIZE", "PALS_APID"},
        {"PMI_RANK", "PMI_SIZE", "FLUX_JOB_ID", .also = "FLUX_JOB_ID"},
        {"PMI_RANK", "PMI_SIZE", "SLURM_JOB_ID", "SLURM_STEP_ID"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE"},
    };
    /* A batch script has SLURM_PROCID too, but is no step. */
    static const Launcher srun = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const Launcher *launcher = &launchers[i];
        if (getenv(launcher->rank) && (!launcher->also || getenv(launcher->also)))
            return launcher;
    }
    return getenv(srun.rank) && getenv(srun.ranks) && !launcher_is_slurm_shell() ? &srun : NULL;
}
