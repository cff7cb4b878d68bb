/* For formats whose processes write several files and no rank: see Identity.process. */
#pragma once

#include "lib/import/input_file.h"

/* Gives the files of each process one rank: the guessed one, or else its place among the processes. The
 * latter gets a remark, since the processes may as well be runs that piled up. */
void rank_processes(const GPtrArray *files, GPtrArray *remarks);

/* A process that writes a file for each thread leaves the one after which they are named empty. This takes
 * such files out of `others`. */
void drop_unwritten_process_files(GPtrArray *others, const GPtrArray *profiles);

/* Cuts the numbers of processes, parts and threads off the end of a name pattern. */
void remove_closing_numbers(char *pattern);
