#include "cmd/commands.h"

#include <string.h>

// clang-format off
#define LISTED_COMMANDS(X) \
    X(import) \
    X(report) \
    X(annotate) \
    X(diff) \
    X(check) \
    X(history) \
    X(scaling) \
    X(runs) \
    X(export) \
    X(merge) \
    X(record) \
    X(sql) \
    /* end of the list */

/* For the shells' scripts and the build. */
#define HIDDEN_COMMANDS(X) \
    X(complete) \
    X(manual) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const Command name##_command;
#define LIST(name) &name##_command,

LISTED_COMMANDS(DECLARE)
HIDDEN_COMMANDS(DECLARE)

const Command *const *commands_listed(void)
{
    static const Command *const commands[] = {LISTED_COMMANDS(LIST) NULL};
    return commands;
}

const Command *command_named(const char *name)
{
    static const Command *const commands[] = {LISTED_COMMANDS(LIST) HIDDEN_COMMANDS(LIST)};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    return NULL;
}
