/* A command's --help, from its option tables. The manual words its options the same way. */
#pragma once

#include "cmd/common/options.h"

/* The caller frees these three. */
char *command_usage(const Command *command); /* "profkit sql [OPTION...] [QUERY | FILE | -]" */
char *option_form(const Option *option);     /* "-o, --output FILE" */
char *option_meaning(const Option *option);  /* its help, with its choices */

void print_help(const Command *command, FILE *out);
