/* Where a result goes: standard output, or the file that -o names. */
#pragma once

#include "cmd/common/options.h"

#define OUTPUT_OPTION                                                                                       \
    {                                                                                                       \
        "output", "FILE", "write to FILE, replacing it only on success", .names = NAMES_FILE, .letter = 'o' \
    }

bool output_is_terminal(const Arguments *arguments);

/* A writer need not check `out` for errors. */
typedef bool (*Writer)(FILE *out, void *context, GError **error);

/* Calls `write` with standard output, or with a new file that replaces -o only if all goes well. Refuses to
 * replace a database, or a file that the command line names. The import guards those that it finds. */
bool write_output(const Arguments *arguments, Writer write, void *context, GError **error);

bool write_text(FILE *out, void *text, GError **error); /* a Writer of a GString */
