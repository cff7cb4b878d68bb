/* `import --into`: joining line counts to a stored run. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/source/text.h"

typedef struct {
    uint32_t lines;          /* counted lines brought */
    uint32_t files;          /* their sources */
    uint32_t matched_files;  /* those that the run knew */
    uint32_t replaced_files; /* those that it had counts for already */
    Rows rows;               /* all of the run's line counts, old and new; they belong to its lowest peer */
} JoinedCounts;

void joined_counts_clear(JoinedCounts *joined);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JoinedCounts, joined_counts_clear)

/* Adds the counts to the timed run's catalog and summaries, under its own names for their files. Counts that
 * it has for one of these files are replaced. A file that could be several of the run's is left out with a
 * note; if no file is joined, it fails. `joined` starts as {0}. */
bool join_counts(Dataset *timed, Dataset *counts, const SourcePlaces *places, JoinedCounts *joined,
                 GError **error);
