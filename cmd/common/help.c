/* A command's --help, from its option tables. */
#include "cmd/common/options.h"

#include <string.h>

enum { PAGE_WIDTH = 100, HELP_COLUMN = 30 };

/* Continues a line that is `column` wide, breaking at blanks. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    if (column + 2 > indent && column > 0) {
        fputc('\n', out);
        column = 0;
    }
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column +=
            fprintf(out, "%*s%.*s", column < indent ? indent - column : column > indent, "", length, text);
        for (text += length; *text == '\n'; text++, column = 0)
            fputc('\n', out);
        text += *text == ' ';
    }
    fputc('\n', out);
}

char *option_form(const Option *option)
{
    GString *form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    g_string_append_printf(form, "--%s", option->name);
    if (option->value)
        g_string_append_printf(form, option->value_optional ? " [%s]" : " %s", option->value);
    return g_string_free(form, FALSE);
}

char *option_meaning(const Option *option)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    GString *help = g_string_new(option->help);
    for (guint i = 0; i < choices->len; i++) {
        g_string_append_printf(help, "%s%s%s", i ? ", " : " [", (const char *)choices->pdata[i],
                               i + 1 == choices->len ? "]" : "");
    }
    return g_string_free(help, FALSE);
}

static void print_option(const Option *option, FILE *out)
{
    g_autofree char *form = option_form(option), *meaning = option_meaning(option);
    print_wrapped(out, meaning, fprintf(out, "  %s", form), HELP_COLUMN);
}

void print_help(const Command *command, FILE *out)
{
    fprintf(out, "usage: profkit %s [OPTION...] %s\n\n", command->name, command->operands);
    print_wrapped(out, command->description, 0, 0);
    for (const OptionGroup *group = command->groups; group && group->title; group++) {
        g_autoptr(GArray) options = group_options(group);
        fprintf(out, "\n%s:\n", group->title);
        for (guint i = 0; i < options->len; i++)
            print_option(&g_array_index(options, Option, i), out);
    }
    if (command->print_more_help)
        command->print_more_help(out);
    fputs("\nExamples:\n", out);
    for (const char *const *example = command->examples; *example; example += 2)
        fprintf(out, "  %s\n      %s\n", example[0], example[1]);
}
