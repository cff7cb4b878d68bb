/* From the files that a user names to one run. Nothing here touches a store.
 *
 * The steps, each a file of this folder: `find` lists the files and surveys their formats; `choose` keeps
 * those of one run; `plan` groups them into units; a `worker` on each core reads units into summaries, and
 * packed peers wait in the `spool`. */
#pragma once

#include "formats/format.h"
#include "lib/import/shard.h"
#include "lib/resolve/resolve.h"
#include "lib/source/text.h"

typedef struct {
    const char *const *paths; /* files, folders, "-", the executable; NULL-terminated */
    bool paths_are_files;     /* so that a long list need not be searched for folders */
    const char *name;         /* of the run; NULL: after its program, or else its first file */
    const Format *format;     /* NULL: by content */
    ResolveOptions resolve;
    SourcePlaces places;
    const char *recordings_folder; /* where a program's recorded files are; NULL: the working folder */
    const char *method;            /* one of method_names, to choose between them; NULL if not given */
    const char *output;            /* NULL, or a file that the command will write, which must be no input */
    Figure time_unit;              /* of files that state none; 0 leaves it to their reader */
    bool skip_bad;
    bool joins_stored_run; /* so profiles in a folder whose format cannot do that are passed over */
    bool summary_only;
    Shard shard;
    const char *scratch_folder;                  /* for the spool; NULL: the temporary folder */
    GPtrArray *remarks;                          /* gains what is worth saying once, such as files skipped */
    void (*progress)(size_t done, size_t total); /* may be NULL; called by one thread at a time */
} ImportOptions;

/* Gives the run's primary counter. */
Dataset *import_files(const ImportOptions *options, GError **error);
