#include "lib/util/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NAME = 200, MOST_EDITS = 4, SHORTEST_PREFIX = 3 };

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    size_t rows[3][LONGEST_NAME + 1]; /* the last three of the table, in rotation */
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            const size_t changed = above[j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            const size_t inserted = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(changed, inserted);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static size_t edits_allowed(size_t length)
{
    return length == 2 ? 1 : MIN(length / 3, MOST_EDITS);
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    const size_t length = strlen(suggestion->typed);
    const size_t allowed = edits_allowed(length);
    if (length > LONGEST_NAME || strlen(candidate) > LONGEST_NAME)
        return;
    size_t distance = edit_distance(suggestion->typed, candidate);
    if (length >= SHORTEST_PREFIX && g_str_has_prefix(candidate, suggestion->typed))
        distance = MIN(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

char *suggestion_words(const Suggestion *suggestion, const char *prefix, const char *otherwise)
{
    return suggestion->best ? g_strdup_printf("; did you mean '%s%s'?", prefix, suggestion->best)
                            : g_strdup(otherwise);
}

char *alternatives_words(const GPtrArray *names)
{
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        if (i > 0)
            g_string_append(words, i + 1 < names->len ? ", " : " or ");
        g_string_append(words, names->pdata[i]);
    }
    return g_string_free(words, FALSE);
}
