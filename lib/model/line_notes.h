/* A run's warnings about single lines of its files. Thousands of lines may earn one, so the run keeps the
 * first few by file and line, whatever the order of reading, and says that there are more. */
#pragma once

#include "lib/model/run.h"

/* Notes "FILE:LINE: message", or "FILE: message" for line 0. */
void run_note_line(Run *run, const char *file, unsigned line, const char *message);

/* Drops all but the first few. For a run that has gained another's notes. */
void run_trim_line_notes(Run *run);

bool run_has_line_notes(const Run *run);
