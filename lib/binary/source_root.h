/* The folder that a program's sources move with, so that paths from it are the same in every checkout. The
 * caller frees what these give. */
#pragma once

/* The git checkout that holds the file, else the file's folder. NULL if the path is NULL or relative. */
char *source_root_of(const char *main_source);

/* The path from the root, which may be NULL, for a file under or beside it. Other files, such as the system's
 * headers, keep their path. */
char *source_root_relative(const char *root, const char *file);
