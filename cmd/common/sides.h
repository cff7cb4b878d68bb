/* Choosing the runs on the two sides of `diff` and `check`. */
#pragma once

#include "cmd/common/open_run.h"

extern const Option side_options[]; /* --last and the stores */

typedef struct {
    Store *store; /* either is NULL if no run came from it */
    Store *baseline_store;
    GPtrArray *base; /* Dataset, oldest first */
    GPtrArray *new;
    GError *missing_base; /* ERROR_NO_RUN, saying why `base` is empty; else NULL */
} Sides;

/* A spec names runs or profile files; `new` may be NULL for the latest run. A baseline that is not there is
 * no failure, but sets sides->missing_base. */
bool open_sides(const Arguments *arguments, const char *base, const char *new, Sides *sides, GError **error);

/* Lets writers at the stores again; see release_store. */
void sides_release(Sides *sides);

void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)
