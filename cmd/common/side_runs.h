/* The stored runs that a name or tag brings to one side of a comparison, benchmark by benchmark. */
#pragma once

#include "cmd/common/open_run.h"
#include "lib/compare/benchmark.h"

/* One benchmark's runs on one side. */
typedef struct {
    char *benchmark; /* may be NULL */
    GPtrArray *runs; /* Dataset, oldest first; never empty */
} SideRuns;

typedef struct {
    GPtrArray *groups;   /* SideRuns; that of the newest run is first */
    GPtrArray *warnings; /* of runs that were left out, or pooled although they differ */
} SideChoice;

SideChoice *side_choice_create(void);
void side_choice_destroy(SideChoice *choice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideChoice, side_choice_destroy)

static inline SideRuns *side_choice_at(const SideChoice *choice, guint index)
{
    return choice->groups->pdata[index];
}

/* Takes the dataset, which must be older than those of its benchmark that the choice has. */
void side_choice_add(SideChoice *choice, const char *benchmark, Dataset *dataset);

/* NULL if it has no run. */
const Run *side_choice_newest(const SideChoice *choice);

/* A run that came straight from files has no uuid, and is the same as no other. */
bool side_choice_holds(const SideChoice *choice, const Run *run);

/* Where and how runs are looked for. */
typedef struct {
    const Arguments *arguments;
    const char *store_path;
    Store **store;               /* opened on first use */
    bool only_repeats;           /* of the newest run found; else the newest runs, whatever their code */
    guint most;                  /* runs of each benchmark */
    const SideChoice *excluded;  /* runs to pass over, or NULL */
    const char *excluded_commit; /* likewise */
} RunSearch;

/* ERROR_NO_RUN if the spec names none; the choice is empty if all are excluded. */
SideChoice *choose_side(const RunSearch *search, const char *spec, GError **error);
