/* The command reference and the man pages, from the same tables as --help. */
#include "cmd/commands.h"

#include <string.h>

#define EACH_COMMAND(command)                                                       \
    for (const Command *const *(command) = commands_all(); *(command); (command)++) \
        if ((*(command))->summary)

static const char *const statuses[] = {"0", "success",
                                       "1", "a regression was found",
                                       "2", "bad usage",
                                       "3", "bad input or store",
                                       "4", "the comparison was inconclusive, under --strict",
                                       NULL};

static const char *const settings[] = {
    "PROFKIT_STORE",
    "the store, unless --store names one; ./profkit.db by default",
    "PROFKIT_DIR",
    "where the recorder writes its files, and where import looks for them",
    "PROFKIT_TIME_UNIT",
    "second, msecond or usecond, unless --time-unit is given",
    "PROFKIT_SPACE_FILLER",
    "what tables show for an unknown value; -- by default",
    "PROFKIT_CALL_FORWARD_SYMBOL",
    "what joins the routines of a forward call trace",
    "PROFKIT_CALL_BACKWARD_SYMBOL",
    "what joins those of a backward one",
    "PROFKIT_TIMER",
    "real or virtual: the recorder's clock. Its page in the manual has its other variables",
    "NO_COLOR",
    "if set, tables have no colour",
    "COLUMNS",
    "the width that names are cut to fit; the terminal's by default",
    NULL};

/* How one markup language writes the parts of a page. */
typedef struct {
    void (*text)(const char *text);
    void (*verbatim)(const char *text);
    void (*list)(const char *title, const char *term, const char *meaning); /* with its columns' headings */
    void (*entry)(const char *term, const char *meaning);
    void (*examples)(const char *const *pairs);
} Markup;

static void put_replaced(const char *text, const char *const *replacements)
{
    g_autoptr(GString) out = g_string_new(text);
    for (; *replacements; replacements += 2)
        g_string_replace(out, replacements[0], replacements[1], 0);
    fputs(out->str, stdout);
}

static void put_markdown(const char *text)
{
    put_replaced(text, (const char *const[]){"\\", "\\\\", "|", "\\|", "<", "&lt;", "*", "\\*", "~", "\\~",
                                             "$", "\\$", NULL});
}

static void markdown_text(const char *text)
{
    putchar('\n');
    put_markdown(text);
    putchar('\n');
}

static void markdown_verbatim(const char *text)
{
    printf("\n```\n%s\n```\n", text);
}

static void markdown_list(const char *title, const char *term, const char *meaning)
{
    printf("\n| %s | %s |\n|---|---|\n", title ? title : term, meaning);
}

static void markdown_entry(const char *term, const char *meaning)
{
    fputs("| `", stdout);
    put_replaced(term, (const char *const[]){"|", "\\|", NULL});
    fputs("` | ", stdout);
    put_markdown(meaning);
    puts(" |");
}

static void markdown_examples(const char *const *pairs)
{
    puts("\n```sh");
    for (; *pairs; pairs += 2)
        printf("# %s\n%s\n", pairs[1], pairs[0]);
    puts("```");
}

static const Markup markdown = {markdown_text, markdown_verbatim, markdown_list, markdown_entry,
                                markdown_examples};

/* Dashes and quotes stay the ASCII ones, so that examples can be pasted. */
static void put_roff(const char *text)
{
    fputs("\\&", stdout);
    put_replaced(text, (const char *const[]){"\\", "\\e", "-", "\\-", "'", "\\(aq", "`", "\\(ga", "~",
                                             "\\(ti", "^", "\\(ha", "\n", "\n\\&", NULL});
}

static void roff_text(const char *text)
{
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        puts(".PP");
        put_roff(*paragraph);
        putchar('\n');
    }
}

static void roff_verbatim(const char *text)
{
    puts(".PP\n.nf");
    put_roff(text);
    puts("\n.fi");
}

static void roff_list(const char *title, const char *term, const char *meaning)
{
    (void)term, (void)meaning;
    if (title)
        printf(".SS \"%s\"\n", title);
}

static void roff_entry(const char *term, const char *meaning)
{
    fputs(".TP\n\\fB", stdout);
    put_roff(term);
    puts("\\fR");
    put_roff(meaning);
    putchar('\n');
}

static void roff_examples(const char *const *pairs)
{
    puts(".SH EXAMPLES");
    for (; *pairs; pairs += 2)
        roff_entry(pairs[0], pairs[1]);
}

static const Markup roff = {roff_text, roff_verbatim, roff_list, roff_entry, roff_examples};

static void put_usage(const Markup *markup, const Command *command)
{
    g_autofree char *usage = g_strdup_printf("profkit %s [OPTION...] %s", command->name, command->operands);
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

static void put_options_and_examples(const Markup *markup, const Command *command)
{
    for (const OptionGroup *group = command->groups; group && group->title; group++) {
        g_autoptr(GArray) options = group_options(group);
        markup->list(markup == &roff && !command->groups[1].title ? NULL : group->title, NULL, "Meaning");
        for (guint i = 0; i < options->len; i++) {
            g_autofree char *form = option_form(&g_array_index(options, Option, i));
            g_autofree char *meaning = option_meaning(&g_array_index(options, Option, i));
            markup->entry(form, meaning);
        }
    }
    if (command->print_more_help)
        put_more_help(markup, command);
    markup->examples(command->examples);
}

static void put_pairs(const Markup *markup, const char *term, const char *const *pairs)
{
    markup->list(NULL, term, "Meaning");
    for (; *pairs; pairs += 2)
        markup->entry(pairs[0], pairs[1]);
}

static void print_reference(void)
{
    puts("# Commands\n\n<!-- Made from the option tables in cmd/ by `make reference`. -->\n\n"
         "`profkit COMMAND --help` and `man profkit-COMMAND` say the same. Results go to standard output, "
         "and\n"
         "warnings to standard error.");
    markdown_list(NULL, "Command", "Purpose");
    EACH_COMMAND (command)
        printf("| [`%s`](#%s) | %s |\n", (*command)->name, (*command)->name, (*command)->summary);
    EACH_COMMAND (command) {
        printf("\n## %s\n", (*command)->name);
        put_usage(&markdown, *command);
        markdown_text((*command)->description);
        put_options_and_examples(&markdown, *command);
    }
    puts("\n## Exit status");
    put_pairs(&markdown, "Status", statuses);
    puts("\n## Environment");
    put_pairs(&markdown, "Variable", settings);
    puts("\n## Completion\n\n"
         "`make install` puts scripts for bash, zsh and fish under `PREFIX/share`. They complete commands, "
         "options\n"
         "and their values, and the runs, routines and source files in the store. If your shell does not "
         "look there:\n\n"
         "| Shell | Line for its start-up file |\n|---|---|\n"
         "| bash | `source PREFIX/share/bash-completion/completions/profkit` |\n"
         "| zsh | `fpath+=(PREFIX/share/zsh/site-functions)`, before `compinit` |\n"
         "| fish | `source PREFIX/share/fish/vendor_completions.d/profkit.fish` |");
}

static void begin_man_page(const char *name, const char *summary)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    printf(".TH %s 1 \"\" \"profkit " PROFKIT_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n",
           title, name, summary);
}

static void print_main_page(void)
{
    begin_man_page("profkit", "show where a program's time goes, and find regressions");
    roff_verbatim("profkit COMMAND [OPTION...] [ARGUMENT...]\nprofkit --help | --version");
    puts(".SH DESCRIPTION");
    roff_text(
        "profkit imports the profiles of C, C++ and Fortran programs into an SQLite store, shows where the "
        "time goes, and compares runs. Results go to standard output, and warnings to standard error.");
    puts(".SH COMMANDS");
    EACH_COMMAND (command) {
        g_autofree char *page = g_strdup_printf("profkit-%s(1)", (*command)->name);
        roff_entry(page, (*command)->summary);
    }
    roff_examples((const char *const[]){"profkit import gmon.out",
                                        "store the profile of a program built with -pg -g", "profkit report",
                                        "show its heaviest routines", NULL});
    puts(".SH \"EXIT STATUS\"");
    put_pairs(&roff, NULL, statuses);
    puts(".SH ENVIRONMENT");
    put_pairs(&roff, NULL, settings);
    puts(".SH \"SEE ALSO\"");
    roff_text("The manual in share/doc/profkit, under the prefix where profkit is installed.");
}

static void print_command_page(const Command *command)
{
    g_autofree char *name = g_strconcat("profkit-", command->name, NULL);
    begin_man_page(name, command->summary);
    put_usage(&roff, command);
    puts(".SH DESCRIPTION");
    roff_text(command->description);
    puts(".SH OPTIONS");
    put_options_and_examples(&roff, command);
    puts(".SH \"SEE ALSO\"\n.BR profkit (1)");
}

static bool print_man_page(const char *page, GError **error)
{
    const Command *command =
        g_str_has_prefix(page, "profkit-") ? command_named(page + strlen("profkit-")) : NULL;
    if (command && command->summary) {
        print_command_page(command);
    } else if (strcmp(page, "profkit") == 0) {
        print_main_page();
    } else {
        return fail(error, ERROR_USAGE, "there is no page '%s'; --list names them", page);
    }
    return true;
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count)
        return print_man_page(arguments->operands[0], error) ? STATUS_OK : STATUS_USAGE;
    if (!given(arguments, "list")) {
        print_reference();
        return STATUS_OK;
    }
    puts("profkit");
    EACH_COMMAND (command)
        printf("profkit-%s\n", (*command)->name);
    return STATUS_OK;
}

const Command manual_command = {
    .name = "manual",
    .operands = "[PAGE]",
    .description = "Prints a man page, or else the command reference as Markdown, for the build.",
    .groups =
        (const OptionGroup[]){{"Options", (const Option[]){{"list", NULL, "name the man pages"}, {0}}}, {0}},
    .examples = (const char *const[]){"profkit manual profkit-report | man -l -",
                                      "read a page without installing it", NULL},
    .run = run,
};
