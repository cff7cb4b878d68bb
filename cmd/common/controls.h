/* The options that choose rows, peers and threads, shared by the commands that show a run. */
#pragma once

#include "cmd/common/options.h"
#include "lib/document/table.h"
#include "lib/select/selection.h"

extern const Option filter_options[]; /* by name, file, event, peer and thread */
extern const Option order_options[];  /* --item, --sort, --depth, --statistics, --time-base */

/* Every use of a repeatable option, joined. NULL if there is none. */
char *joined_values(const Arguments *arguments, const char *name, const char *separator);

/* Reads whichever of them the command has. */
bool selection_from(const Arguments *arguments, Selection *selection, GError **error);

/* Adds a line to the header with those that were given. */
void say_options(const Arguments *arguments, Document *document);
