/* The names of the recorder's files: PROGRAM_M_PEER.out. M is `i` for the interval method and `s` for
 * sampling. PEER is the rank or, for a process that has none, pPID or pPID-N. These are hooks of
 * native_format. */
#pragma once

#include "lib/model/run.h"

bool native_is_recording_of(const char *file_name, const char *program_name, Method *method);
void native_unify_name_pattern(GString *pattern);
