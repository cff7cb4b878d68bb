/* The variables by which launchers tell a process its rank. `profkit record` reads them too. */
#pragma once

#include <stdlib.h>

typedef struct {
    const char *rank, *ranks;
    const char *job, *step; /* together, the same on every rank of one launch */
} Launcher;

/* The innermost launcher of this process, or NULL. */
static inline const Launcher *launcher_find(void)
{
    static const Launcher launchers[] = {
        {"PROFKIT_RANK", "PROFKIT_RANKS", NULL, NULL},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
        {"PALS_RANKID", "PMI_SIZE", "PALS_APID", NULL},
        {"PMI_RANK", "PMI_SIZE", "SLURM_JOB_ID", "SLURM_STEP_ID"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE", NULL},
    };
    static const Launcher srun = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (getenv(launchers[i].rank))
            return &launchers[i];
    /* A batch script has SLURM_PROCID too, but is no step. */
    return getenv(srun.rank) && getenv(srun.ranks) ? &srun : NULL;
}
