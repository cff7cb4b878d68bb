/* The command reference and the man pages, from the same tables as --help. */
#include "cmd/commands.h"
#include "cmd/common/help.h"
#include "cmd/common/markup.h"

#include <string.h>

#define MAIN_PAGE "profkit"
#define COMMAND_PAGE_PREFIX "profkit-"

typedef struct {
    const char *term; /* NULL ends a list */
    const char *meaning;
} Definition;

static const Definition statuses[] = {
    {"0", "success"},
    {"1", "a regression was found"},
    {"2", "bad usage"},
    {"3", "bad input or store"},
    {"4", "the comparison was inconclusive, under --strict"},
    {0},
};

static const Definition variables[] = {
    {"PROFKIT_STORE", "the store, unless --store names one; ./profkit.db by default"},
    {"PROFKIT_DIR", "where the recorder writes its files, and where import looks for them"},
    {"PROFKIT_TIME_UNIT", "second, msecond or usecond, unless --time-unit is given"},
    {"PROFKIT_SPACE_FILLER", "what tables show for an unknown value; -- by default"},
    {"PROFKIT_CALL_FORWARD_SYMBOL", "what joins the routines of a forward call trace"},
    {"PROFKIT_CALL_BACKWARD_SYMBOL", "what joins those of a backward one"},
    {"PROFKIT_TIMER",
     "real or virtual: the recorder's clock. Its page in the manual has its other variables"},
    {"NO_COLOR", "if set, tables have no colour"},
    {"COLUMNS", "the width that names are cut to fit; the terminal's by default"},
    {0},
};

static const Example first_examples[] = {
    {"profkit import gmon.out", "store the profile of a program built with -pg -g"},
    {"profkit report", "show its heaviest routines"},
    {0},
};

/* ---- What both forms have ---- */

static void put_usage(const Markup *markup, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    markup->verbatim(usage);
}

static void put_more_help(const Markup *markup, const Command *command)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    command->print_more_help(out);
    fclose(out);
    markup->verbatim(g_strstrip(text));
}

static void put_options(const Markup *markup, const OptionGroup *group)
{
    g_autoptr(GArray) options = group_options(group);
    for (guint i = 0; i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        g_autofree char *form = option_form(option);
        g_autofree char *meaning = option_meaning(option);
        markup->entry(form, meaning);
    }
}

static void put_options_and_examples(const Markup *markup, const Command *command)
{
    for (const OptionGroup *group = command->groups; group && group->title; group++) {
        const bool only_group = command->groups[1].title == NULL;
        markup->begin_options(group->title, only_group);
        put_options(markup, group);
    }
    if (command->print_more_help)
        put_more_help(markup, command);
    markup->examples(command->examples);
}

static void put_definitions(const Markup *markup, const char *heading, const Definition *definitions)
{
    markup->begin_list(heading, "Meaning");
    for (const Definition *definition = definitions; definition->term; definition++)
        markup->entry(definition->term, definition->meaning);
}

/* ---- The reference ---- */

static void print_reference(void)
{
    puts("# Commands\n\n<!-- Made from the option tables in cmd/ by `make reference`. -->\n\n"
         "`profkit COMMAND --help` and `man profkit-COMMAND` say the same. "
         "Results go to standard output, and\n"
         "warnings to standard error.");
    markdown_markup.begin_list("Command", "Purpose");
    for (const Command *const *command = commands_listed(); *command; command++)
        printf("| [`%s`](#%s) | %s |\n", (*command)->name, (*command)->name, (*command)->summary);
    for (const Command *const *command = commands_listed(); *command; command++) {
        printf("\n## %s\n", (*command)->name);
        put_usage(&markdown_markup, *command);
        markdown_markup.text((*command)->description);
        put_options_and_examples(&markdown_markup, *command);
    }
    puts("\n## Exit status");
    put_definitions(&markdown_markup, "Status", statuses);
    puts("\n## Environment");
    put_definitions(&markdown_markup, "Variable", variables);
    puts("\n## Completion\n\n"
         "`make install` puts scripts for bash, zsh and fish under `PREFIX/share`. "
         "They complete commands, options\n"
         "and their values, and the runs, routines and source files in the store. "
         "If your shell does not look there:\n\n"
         "| Shell | Line for its start-up file |\n|---|---|\n"
         "| bash | `source PREFIX/share/bash-completion/completions/profkit` |\n"
         "| zsh | `fpath+=(PREFIX/share/zsh/site-functions)`, before `compinit` |\n"
         "| fish | `source PREFIX/share/fish/vendor_completions.d/profkit.fish` |");
}

/* ---- Man pages ---- */

static void begin_man_page(const char *name, const char *summary)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    printf(".TH %s 1 \"\" \"profkit " PROFKIT_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n",
           title, name, summary);
}

static void print_main_page(void)
{
    begin_man_page(MAIN_PAGE, "show where a program's time goes, and find regressions");
    roff_markup.verbatim("profkit COMMAND [OPTION...] [ARGUMENT...]\nprofkit --help | --version");
    puts(".SH DESCRIPTION");
    roff_markup.text(
        "profkit imports the profiles of C, C++ and Fortran programs into an SQLite store, shows where the "
        "time goes, and compares runs. Results go to standard output, and warnings to standard error.");
    puts(".SH COMMANDS");
    for (const Command *const *command = commands_listed(); *command; command++) {
        g_autofree char *page = g_strdup_printf(COMMAND_PAGE_PREFIX "%s(1)", (*command)->name);
        roff_markup.entry(page, (*command)->summary);
    }
    roff_markup.examples(first_examples);
    puts(".SH \"EXIT STATUS\"");
    put_definitions(&roff_markup, "Status", statuses);
    puts(".SH ENVIRONMENT");
    put_definitions(&roff_markup, "Variable", variables);
    puts(".SH \"SEE ALSO\"");
    roff_markup.text("The manual in share/doc/profkit, under the prefix where profkit is installed.");
}

static void print_command_page(const Command *command)
{
    g_autofree char *name = g_strconcat(COMMAND_PAGE_PREFIX, command->name, NULL);
    begin_man_page(name, command->summary);
    put_usage(&roff_markup, command);
    puts(".SH DESCRIPTION");
    roff_markup.text(command->description);
    puts(".SH OPTIONS");
    put_options_and_examples(&roff_markup, command);
    puts(".SH \"SEE ALSO\"\n.BR profkit (1)");
}

static bool print_man_page(const char *page, GError **error)
{
    if (strcmp(page, MAIN_PAGE) == 0) {
        print_main_page();
        return true;
    }
    for (const Command *const *command = commands_listed(); *command; command++) {
        g_autofree char *name = g_strconcat(COMMAND_PAGE_PREFIX, (*command)->name, NULL);
        if (strcmp(page, name) == 0) {
            print_command_page(*command);
            return true;
        }
    }
    return fail(error, ERROR_USAGE, "there is no page '%s'; --list names them", page);
}

static void list_man_pages(void)
{
    puts(MAIN_PAGE);
    for (const Command *const *command = commands_listed(); *command; command++)
        printf(COMMAND_PAGE_PREFIX "%s\n", (*command)->name);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count > 0)
        return print_man_page(arguments->operands[0], error) ? STATUS_OK : STATUS_USAGE;
    if (given(arguments, "list")) {
        list_man_pages();
    } else {
        print_reference();
    }
    return STATUS_OK;
}

static const Option options[] = {
    {"list", NULL, "name the man pages"},
    {0},
};

static const Example examples[] = {
    {"profkit manual profkit-report | man -l -", "read a page without installing it"},
    {0},
};

const Command manual_command = {
    .name = "manual",
    .operands = "[PAGE]",
    .description = "Prints a man page, or else the command reference as Markdown, for the build.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .run = run,
};
