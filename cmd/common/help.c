#include "cmd/common/help.h"

#include <string.h>

enum { PAGE_WIDTH = 100, MEANING_COLUMN = 30, LEAST_GAP = 2 };

char *command_usage(const Command *command)
{
    return g_strdup_printf("profkit %s [OPTION...] %s", command->name, command->operands);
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
    g_autofree char *choices = option_choices_words(option);
    if (*choices == '\0')
        return g_strdup(option->help);
    return g_strdup_printf("%s [%s]", option->help, choices);
}

/* Breaks it at blanks. The output is at column `indent`, where further lines start too. */
static void print_wrapped_line(FILE *out, const char *line, int indent)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    int column = indent;
    for (size_t i = 0; words[i]; i++) {
        const int length = (int)strlen(words[i]);
        if (i > 0 && column + 1 + length > PAGE_WIDTH) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        } else if (i > 0) {
            fputc(' ', out);
            column++;
        }
        fputs(words[i], out);
        column += length;
    }
    fputc('\n', out);
}

static void print_description(FILE *out, const char *description)
{
    g_auto(GStrv) lines = g_strsplit(description, "\n", -1);
    for (char **line = lines; *line; line++)
        print_wrapped_line(out, *line, 0);
}

static void print_option(FILE *out, const Option *option)
{
    g_autofree char *form = option_form(option);
    g_autofree char *meaning = option_meaning(option);
    const int column = fprintf(out, "  %s", form);
    if (column + LEAST_GAP > MEANING_COLUMN) {
        fprintf(out, "\n%*s", MEANING_COLUMN, "");
    } else {
        fprintf(out, "%*s", MEANING_COLUMN - column, "");
    }
    print_wrapped_line(out, meaning, MEANING_COLUMN);
}

void print_help(const Command *command, FILE *out)
{
    g_autofree char *usage = command_usage(command);
    fprintf(out, "usage: %s\n\n", usage);
    print_description(out, command->description);
    for (const OptionGroup *group = command->groups; group && group->title; group++) {
        fprintf(out, "\n%s:\n", group->title);
        g_autoptr(GArray) options = group_options(group);
        for (guint i = 0; i < options->len; i++)
            print_option(out, &g_array_index(options, Option, i));
    }
    if (command->print_more_help)
        command->print_more_help(out);
    fputs("\nExamples:\n", out);
    for (const Example *example = command->examples; example->line; example++)
        fprintf(out, "  %s\n      %s\n", example->line, example->purpose);
}
