/* The options that choose rows, peers and threads, shared by the commands that show a run. */
#pragma once

#include "cmd/common/options.h"
#include "lib/document/table.h"
#include "lib/select/selection.h"

extern const Option filter_options[]; /* by name, file, event, peer and thread */
extern const Option order_options[];  /* --item, --sort, --depth, --statistics, --time-base */

#define COUNTER_OPTION                                                                                     \
    {                                                                                                      \
        "counter", "NAME",                                                                                 \
            "what to measure, such as cycles; by default time, else instructions. `runs show` lists them", \
            .names = NAMES_COUNTER                                                                         \
    }
#define COUNTERS_OPTION                                                                                     \
    {                                                                                                       \
        "counter", "A,B,C/D",                                                                               \
            "what to measure; by default time, else instructions. Further counters and ratios are further " \
            "columns",                                                                                      \
            .names = NAMES_COUNTER                                                                          \
    }

/* Every use of a repeatable option, joined. NULL if there is none. */
char *joined_values(const Arguments *arguments, const char *name, const char *separator);

/* Reads whichever of them the command has. */
bool folds_runtimes(const Arguments *arguments, bool by_default);

bool selection_from(const Arguments *arguments, Selection *selection, GError **error);

/* Adds a line to the header with those that were given. */
void say_options(const Arguments *arguments, Document *document);
