/* From the files that a user names to one run. Nothing here touches a store. */
#pragma once

#include "lib/import/shard.h"
#include "lib/resolve/resolve.h"
#include "lib/source/text.h"

typedef struct {
    const char *const *paths; /* files, folders, "-", the executable; NULL-terminated */
    const char *name;         /* of the run; NULL: after its program, or else its first file */
    const Format *format;     /* NULL: by content */
    ResolveOptions resolve;
    SourcePlaces places;
    const char *raw_folder; /* where a program's recorded files are; NULL: the working folder */
    char raw_method;        /* 'i' or 's' to choose between them; 0 if not given */
    bool skip_bad;
    bool counts_only; /* profiles found in a folder, other than line counts, are passed over */
    bool summary_only;
    Shard shard;
    bool paths_are_files; /* so that a long list need not be searched for folders */
    const char *scratch_folder;
    GPtrArray *remarks;                          /* gains what is worth saying once, such as files skipped */
    void (*progress)(size_t done, size_t total); /* may be NULL; called by one thread at a time */
} ImportOptions;

Dataset *import_files(const ImportOptions *options, GError **error);

#define NOTE_MISSING_PEERS "missing peers"
#define NOTE_BAD_FILES "bad files"

/* Sets or clears the notes that depend on all peers: missing and partial ones, too few samples. */
void note_whole_run(Dataset *dataset);
