/* The SQLite file that holds runs. docs/store.md describes its tables and views. */
#pragma once

#include "lib/model/dataset.h"

typedef struct Store Store;

/* Only saves time. It acts on the whole process, and must come before any store is opened. */
void store_tune_sqlite(void);

typedef enum {
    STORE_READ,   /* sees one state of the store until it is closed, and holds writers off: close it soon */
    STORE_CHANGE, /* an existing store */
    STORE_CREATE,
} StoreMode;

/* A missing file is ERROR_NO_RUN unless it is to be created. A file that is not a store is left untouched.
 * The changing modes open one transaction, which only store_commit makes lasting. While it is open, SIGINT,
 * SIGTERM and SIGHUP roll it back before they end the process. */
Store *store_open(const char *path, StoreMode mode, GError **error);
bool store_commit(Store *store, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Rewrites the store without the space that deleted runs took. It keeps its version. */
bool store_compact(const char *path, GError **error);

/* Fails if the file exists and a run could not be added to it: worth knowing before a long import. */
bool store_check_writable(const char *path, GError **error);

const char *store_path(const Store *store);

/* Sets run->id, and run->uuid and run->imported unless it has them. A run that has an id keeps it. */
bool store_add_run(Store *store, Dataset *dataset, GError **error);
/* Given its primary counter, writes back a loaded run's tags, notes, facts, sources, names and lines.
 * `counts`, unless NULL, become the line counts of its lowest peer, and the other peers have none. */
bool store_update_lines(Store *store, Dataset *dataset, const Rows *counts, GError **error);

bool store_delete_run(Store *store, int64_t id, GError **error);
bool store_set_tag(Store *store, int64_t id, const char *key, const char *value,
                   GError **error); /* NULL removes */
bool store_rename_run(Store *store, int64_t id, const char *name, GError **error);

/* The ids (int64_t) of the runs that an id, a name, `latest`, `latest~N` or `tag:K=V` names, newest first and
 * at most `most`. NULL names all runs, and may give none; otherwise finding none is ERROR_NO_RUN. */
GArray *store_find_runs(Store *store, const char *spec, guint most, GError **error);

/* The same among the runs whose tags meet the conditions: "KEY=VALUE" texts, NULL-terminated, or NULL for
 * none. Every key must have one of the values given for it, and an empty value stands for a missing tag. */
GArray *store_find_runs_where(Store *store, const char *spec, char *const *conditions, guint most,
                              GError **error);

/* Sets *value to a copy of the run's tag, or to NULL. */
bool store_get_tag(Store *store, int64_t id, const char *key, char **value, GError **error);

/* The same for TAG_BENCHMARK or, failing that, TAG_BENCH. */
bool store_get_benchmark(Store *store, int64_t id, char **benchmark, GError **error);

/* Newest first. */
GArray *store_find_runs_with_fact(Store *store, const char *fact, GError **error);

/* Of the ids, which are of one benchmark, keeps the first and its repeats: the runs of the same code (the
 * same commit tag, or else build id) that were measured in the same way and ran to their end. */
bool store_keep_repeats(Store *store, GArray *ids, GError **error);

/* Sets *id to that of the run with the uuid, or to 0. */
bool store_find_uuid(Store *store, const char *uuid, int64_t *id, GError **error);

/* Gives the primary counter. Cheap: figures are fetched when they are asked for, so the store must stay open
 * while they are. */
Dataset *store_load_run(Store *store, int64_t id, GError **error);

/* Whether a name could be mistaken for another way of naming runs. */
bool run_name_is_reserved(const char *name);
