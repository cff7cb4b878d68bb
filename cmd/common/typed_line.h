/* A command line that is still being typed, for completion. Unlike the parser, this takes any mistake. */
#pragma once

#include "cmd/common/options.h"

/* Splits it as a shell would; NULL if it cannot be. The last word is the one at the cursor, and may be empty
 * or inside an open quote. */
GStrv typed_line_split(const char *line);

/* What a command's words before the cursor have said. It borrows them. */
typedef struct {
    const Command *command;
    GArray *options; /* the command's, Option */
    GPtrArray *operands;
    const Option *awaiting; /* the option whose value may come next, or NULL */
    bool options_ended;
    const char *store; /* the value of --store, or NULL */
} TypedLine;

void typed_line_init(TypedLine *line, const Command *command);
void typed_line_clear(TypedLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypedLine, typed_line_clear)

void typed_line_add_word(TypedLine *line, const char *word);
