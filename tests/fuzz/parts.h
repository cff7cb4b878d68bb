/* One fuzzed input as several files: its parts, with a line "==NEXT==" between them. A mutation may then
 * change a file's length, which a container around it would not survive. */
#pragma once

#include <glib.h>

/* Each of these takes a NULL-terminated list of names, one for each part. Further parts are dropped. */

GBytes *parts_as_tar(GBytes *bytes, const char *const *names);

/* Gives the path of a new folder, for remove_folder_of_parts. */
char *parts_as_folder(GBytes *bytes, const char *const *names);
void remove_folder_of_parts(const char *folder, const char *const *names);
