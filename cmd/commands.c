#include "cmd/commands.h"

#include <string.h>

// clang-format off
#define COMMANDS(X) \
    X(import) \
    X(report) \
    X(annotate) \
    X(diff) \
    X(check) \
    X(history) \
    X(runs) \
    X(export) \
    X(merge) \
    X(record) \
    X(sql) \
    X(complete) \
    X(manual) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const Command name##_command;
#define LIST(name) &name##_command,

COMMANDS(DECLARE)

const Command *const *commands_all(void)
{
    static const Command *const commands[] = {COMMANDS(LIST) NULL};
    return commands;
}

const Command *command_named(const char *name)
{
    const Command *const *command = commands_all();
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
