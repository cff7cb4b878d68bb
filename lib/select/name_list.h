/* --routine-list and --file-list: the routines and files that a list of names takes in. */
#pragma once

#include "lib/model/catalog.h"

/* A C++ name may itself hold commas, so a list of routines is not split, but searched as one text: ",a,b,".
 * This makes that text from what the user typed. The caller frees it. */
char *routine_list_create(const char *typed);

/* A further name that the user may type: a folded body's as recorded, or a contained procedure's with its
 * host. NULL if it has none. The caller frees it. */
char *routine_alias(const Routine *routine);

/* A name may be listed bare, without its namespace or module, and without Fortran's underscore. False for
 * NULL. */
bool routine_list_holds(const char *list, const Routine *routine);

/* A file may be listed by any tail of its path. False for NULL. */
bool file_list_holds(char *const *list, const char *file);

/* The first entry that names nothing in the catalog, or NULL. The caller frees it. */
char *routine_list_unmatched(const char *list, const Catalog *catalog);
char *file_list_unmatched(char *const *list, const Catalog *catalog);
