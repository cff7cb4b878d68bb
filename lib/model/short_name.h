/* C++ names as people read them: "std::vector::push_back", without return type, arguments, qualifiers, inline
 * namespaces or ABI tags. A note after the signature stays, and so does any text that is no C++ name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* False, and quickly, for most names that are no C++ signatures. */
bool name_may_be_shortened(const char *name);

/* By itself, as for a sentence. The caller frees it. */
char *short_name(const char *name);

/* Whether `typed` is the name's short form, alone or as ShortNames could spell it beside others. */
bool short_name_fits(const char *typed, const char *name);

/* The names that are shown together. Those whose short forms would be alike keep the arguments in which they
 * first differ: "std::map<.., int, ..>::find", "scale(float)". */
typedef struct ShortNames ShortNames;

/* Copies what it needs of the names, which may repeat. The result does not depend on their order. */
ShortNames *short_names_create(const GPtrArray *names);
void short_names_destroy(ShortNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShortNames, short_names_destroy)

/* Gives `name` itself if it was not among them, or if `names` is NULL. Safe on any thread. */
const char *short_names_find(const ShortNames *names, const char *name);
