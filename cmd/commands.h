/* The subcommands. A new one is a file that defines NAME_command and a line in commands.c. */
#pragma once

#include "cmd/common/options.h"

const Command *const *commands_all(void); /* NULL-terminated */
const Command *command_named(const char *name);
