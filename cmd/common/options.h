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
    NAMES_ROUTINE_PATTERN, /* a regular expression */
    NAMES_SOURCE,          /* a source file of the run */
    NAMES_CODE_OF_RUN,     /* a routine or a source file, perhaps after a run */
    NAMES_COUNTER,
    NAMES_EVENT,
    NAMES_MEASURE,
    NAMES_SIZE, /* what the size of a run is */
    NAMES_PROGRAM
} Names;

/* Options are listed one to a line, as {name, value, help} and then any other field by its name. */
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

typedef struct {
    const char *line; /* as it is typed; NULL ends a list */
    const char *purpose;
} Example;

typedef struct Arguments Arguments;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;  /* a hidden command has none */
    const char *description;
    const OptionGroup *groups;
    const Example *examples;
    Names names;                          /* of the operands */
    void (*list_verbs)(GPtrArray *verbs); /* the words that may come first; may be NULL */
    bool stops_at_operand;                /* what follows the first operand is not ours to parse */
    bool becomes_program;                 /* it ends in exec, so signals must stay as they were given */
    void (*print_more_help)(FILE *out);
    /* On failure sets *error, which decides the exit status. */
    ExitStatus (*run)(const Arguments *arguments, GError **error);
} Command;

struct Arguments {
    const Command *command;
    GArray *options;       /* the command's, Option */
    GArray *uses;          /* private */
    const char **operands; /* NULL-terminated */
    guint operand_count;
};

GArray *group_options(const OptionGroup *group);
GArray *command_options(const Command *command);  /* of all its groups, and --help */
GPtrArray *option_choices(const Option *option);  /* empty if it takes anything */
char *option_choices_words(const Option *option); /* "a, b, c"; the caller frees it */

/* The option that a word spells in full, as "--name", "--name=value" or "-n"; NULL if there is none. */
const Option *options_find(const GArray *options, const char *word);

/* The value's place among the option's choices. */
enum { NO_CHOICE = -1 };
int option_find_choice(const Option *option, const char *value);

/* argv[0] is the command's name. Failures are ERROR_USAGE. */
Arguments *arguments_parse(const Command *command, int argc, char **argv, GError **error);
void arguments_destroy(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_destroy)

/* An option that the command does not have is never given. The last use of an option counts. */
bool given(const Arguments *arguments, const char *name);
const char *value_of(const Arguments *arguments, const char *name);           /* NULL if not given */
GPtrArray *values_of(const Arguments *arguments, const char *name);           /* every use, in order */
int choice_of(const Arguments *arguments, const char *name);                  /* NO_CHOICE if not given */
bool switch_of(const Arguments *arguments, const char *name, bool otherwise); /* --NAME or --no-NAME */

/* Leaves *number alone if the option is not given. */
bool number_of(const Arguments *arguments, const char *name, gint64 least, gint64 most, gint64 *number,
               GError **error);

/* The options of the group that were given, as they would be typed; NULL if none. */
char *options_in_force(const Arguments *arguments, const Option *options);
