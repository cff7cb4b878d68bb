/* The subcommands. A new one is a file that defines NAME_command and a line in commands.c. */
#pragma once

#include "cmd/common/options.h"

/* Those that the help, the manual and the completions show. NULL-terminated. */
const Command *const *commands_listed(void);

/* Listed or not; NULL if there is none. */
const Command *command_named(const char *name);
