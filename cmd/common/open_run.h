/* Getting at a run: from the store, or straight from profile files. */
#pragma once

#include "cmd/common/read_profiles.h"
#include "lib/store/store.h"

#define STORE_OPTION                                                                              \
    {                                                                                             \
        "store", "FILE", "the store; else $PROFKIT_STORE, else ./profkit.db", .names = NAMES_FILE \
    }

#define WHERE_OPTION                                                                                 \
    {                                                                                                \
        "where", "KEY=VALUE", "only the runs with this tag, such as benchmark=sort; may be repeated" \
    }

const char *store_path_from(const Arguments *arguments);

/* A run is named after its program or folder by default, so those do not prove that files are meant. */
bool is_surely_a_file(const char *operand);

typedef struct {
    Store *store; /* NULL if the run came from files */
    Dataset *dataset;
} OpenRun;

/* `operands` (NULL-terminated) is empty for the latest run, or names one run, or profile files. A name that
 * could be either is the run, unless it is a plain file. */
bool open_run(const Arguments *arguments, const char *const *operands, ResolveDepth depth, OpenRun *run,
              GError **error);

/* Lets writers at the store again. Do it before printing, which may wait on a pager. What is loaded stays. */
void release_store(OpenRun *run);

void open_run_clear(OpenRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenRun, open_run_clear)

/* Like store_find_runs, among the runs that --where keeps. */
GArray *find_runs(const Arguments *arguments, Store *store, const char *spec, guint most, GError **error);

/* The newest run that the spec names. */
Dataset *load_newest(Store *store, const char *spec, GError **error);

/* Splits "KEY=VALUE" into the dictionary. */
bool add_tag(Dictionary *tags, const char *assignment, GError **error);

bool check_run_name(const char *name, GError **error);

/* The operands and options that would open the same run again, for a command that a report suggests. */
char *words_for_run(const Arguments *arguments);
