/* Deciding which of the files found make the run, and which peer each one is. */
#pragma once

#include "lib/import/survey.h"

/* Files that are read together, by one worker: files[first .. first + count) of the plan. */
typedef struct {
    guint first;
    guint count;
    int32_t rank;
} ImportUnit;

typedef struct {
    GPtrArray *found; /* owns the InputFiles */
    GPtrArray *files; /* those to read */
    GArray *units;
    const char *executable; /* one that was among the paths, or NULL */
    char *whole_list;       /* a digest of every path found, the same in each shard of a run */
    GPtrArray *bad;         /* why each file that --skip-bad dropped could not be read */
} Plan;

Plan *plan_create(const ImportOptions *options, GError **error);
void plan_destroy(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)
