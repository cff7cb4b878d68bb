/* Options are data: one table drives parsing, --help, the manual and the completions. */
#pragma once

#include "lib/util/error.h"

#include <stdio.h>

/* What an option's value or a command's operand names, for completion. */
typedef enum {
    NAMES_NOTHING,
    NAMES_FILE,
    NAMES_FOLDER,
    NAMES_RUN,
    NAMES_RUN_OR_FILE,
    NAMES_ROUTINE,
    NAMES_SOURCE, /* a source file of the run */
    NAMES_EVENT,
    NAMES_MEASURE,
    NAMES_PROGRAM
} Names;

typedef struct {
    const char *name;  /* without its dashes; NULL ends a table */
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
    const char *const *choices;               /* NULL-terminated; checked by the parser */
    void (*list_choices)(GPtrArray *choices); /* instead, for those that come from a registry */
    Names names;
    char letter;
    bool value_optional; /* the next word is taken only if it is one of the choices */
} Option;

#define CHOICES(...)                 \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

typedef struct {
    const char *title; /* NULL ends a list of groups */
    const Option *options;
    void (*list_options)(GArray *options); /* appends more Options, before those above; may be NULL */
} OptionGroup;

typedef enum { STATUS_OK, STATUS_REGRESSION, STATUS_USAGE, STATUS_INPUT, STATUS_INCONCLUSIVE } ExitStatus;

typedef struct Arguments Arguments;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;  /* NULL hides the command */
    const char *description;
    const OptionGroup *groups;
    const char *const *examples; /* pairs of a command and what it does; NULL-terminated */
    Names names;                 /* of the operands */
    const char *const *verbs;    /* the words that may come first, or NULL */
    bool stops_at_operand;       /* what follows the first operand is not ours to parse */
    bool becomes_program;        /* it ends in exec, so signals must stay as they were given */
    void (*print_more_help)(FILE *out);
    /* On failure sets *error, which decides the exit status. */
    ExitStatus (*run)(const Arguments *arguments, GError **error);
} Command;

struct Arguments {
    const Command *command;
    GArray *options;       /* the command's, Option */
    GArray *given;         /* private */
    const char **operands; /* NULL-terminated */
    guint operand_count;
};

GArray *group_options(const OptionGroup *group);
GArray *command_options(const Command *command); /* of all its groups, and --help */
GPtrArray *option_choices(const Option *option); /* empty if it takes anything */

/* argv[0] is the command's name. Failures are ERROR_USAGE. */
Arguments *arguments_parse(const Command *command, int argc, char **argv, GError **error);
void arguments_destroy(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_destroy)

/* An option that the command does not have is never given. The last use of an option counts. */
bool given(const Arguments *arguments, const char *name);
const char *value_of(const Arguments *arguments, const char *name); /* NULL if not given */
GPtrArray *values_of(const Arguments *arguments, const char *name); /* every use, in order */
int choice_of(const Arguments *arguments,
              const char *name); /* its place among the choices; -1 if not given */
bool switch_of(const Arguments *arguments, const char *name, bool otherwise); /* --NAME or --no-NAME */

/* Leaves *number alone if the option is not given. */
bool number_of(const Arguments *arguments, const char *name, gint64 least, gint64 most, gint64 *number,
               GError **error);

/* The options of the group that were given, as they would be typed; NULL if none. */
char *options_in_force(const Arguments *arguments, const Option *options);

char *option_form(const Option *option);    /* "-o, --output FILE" */
char *option_meaning(const Option *option); /* its help, with its choices */
void print_help(const Command *command, FILE *out);
