/* Users' regular expressions, in PCRE2's syntax. The only user of PCRE2. */
#pragma once

#include "lib/util/error.h"

typedef struct Pattern Pattern;

Pattern *pattern_create(const char *expression, GError **error); /* ERROR_USAGE if it is wrong */
void pattern_destroy(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_destroy)

/* A match that passes LIMIT_PATTERN_STEPS gives false, as do all later ones; pattern_check then fails. */
bool pattern_matches(Pattern *pattern, const char *text);
bool pattern_check(const Pattern *pattern, GError **error); /* takes NULL */

/* As pattern_matches, on a routine's name: whole, short, or as a table spells it to tell it from others. */
bool pattern_matches_name(Pattern *pattern, const char *name);

const char *pattern_expression(const Pattern *pattern);
