/* Adding up the sections of all files, source by source, into the rows of the unit's one peer.
 *
 * A line is known by its file and number alone, so that every format gives the same lines. Its key also names
 * the routine around it, where the file says. Where a Sun file has several blocks on a line, its label lists
 * their counts. */
#pragma once

#include "formats/read/counts/section.h"

/* May change the section: its path, and the order of its lines. Gives false, with a note, if it is left out
 * because its source has counts in another format. */
bool add_counted_source(Reading *reading, Section *section, const char *format, Repeats repeats);

/* The path of an earlier file of the unit whose counts had this fingerprint. If there is none, gives NULL and
 * remembers the current file. */
const char *earlier_file_with_counts(Reading *reading, uint64_t fingerprint);
