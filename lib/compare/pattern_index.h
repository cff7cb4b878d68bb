/* Says which of many patterns may match a name, in time that follows the name and not their number.
 *
 * Most patterns start with plain text, as `^solve_.*` does with "solve", and can match only a name that holds
 * that text. One search finds all such texts in a name. The other patterns may match any name. */
#pragma once

#include <glib.h>

typedef struct PatternIndex PatternIndex;

PatternIndex *pattern_index_create(void);
void pattern_index_destroy(PatternIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PatternIndex, pattern_index_destroy)

/* `expression` is in PCRE2's syntax. Patterns are numbered from 0 in the order of adding. */
void pattern_index_add(PatternIndex *index, const char *expression);

/* The numbers (guint) of the patterns that may match one of the names, rising. A name may be NULL. */
GArray *pattern_index_candidates(const PatternIndex *index, const char *const *names, size_t count);
