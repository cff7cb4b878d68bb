#include "cmd/common/typed_line.h"

#include <string.h>

/* A letter put at the cursor makes an empty word a word, and is taken off again. */
GStrv typed_line_split(const char *line)
{
    static const char *const closing_quotes[] = {"", "'", "\""};
    for (size_t i = 0; i < G_N_ELEMENTS(closing_quotes); i++) {
        g_autofree char *whole = g_strconcat(line, "x", closing_quotes[i], NULL);
        int count = 0;
        GStrv words = NULL;
        if (!g_shell_parse_argv(whole, &count, &words, NULL))
            continue;
        char *last = words[count - 1];
        if (*last)
            last[strlen(last) - 1] = '\0';
        return words;
    }
    return NULL;
}

void typed_line_init(TypedLine *line, const Command *command)
{
    *line =
        (TypedLine){.command = command, .options = command_options(command), .operands = g_ptr_array_new()};
}

void typed_line_clear(TypedLine *line)
{
    g_clear_pointer(&line->options, g_array_unref);
    g_clear_pointer(&line->operands, g_ptr_array_unref);
}

static void add_value(TypedLine *line, const Option *option, const char *value)
{
    if (strcmp(option->name, "store") == 0)
        line->store = value;
}

static void add_option(TypedLine *line, const char *word)
{
    const Option *option = options_find(line->options, word);
    if (!option)
        return;
    const char *equals = strchr(word, '=');
    if (equals) {
        add_value(line, option, equals + 1);
    } else if (option->value) {
        line->awaiting = option;
    }
}

static void add_operand(TypedLine *line, const char *word)
{
    g_ptr_array_add(line->operands, (gpointer)word);
    if (line->command->stops_at_operand)
        line->options_ended = true;
}

static bool is_value_of(const Option *option, const char *word)
{
    return !option->value_optional || option_find_choice(option, word) != NO_CHOICE;
}

void typed_line_add_word(TypedLine *line, const char *word)
{
    const Option *awaiting = line->awaiting;
    line->awaiting = NULL;
    const bool like_option = word[0] == '-' && word[1] != '\0';
    if (awaiting && is_value_of(awaiting, word)) {
        add_value(line, awaiting, word);
    } else if (line->options_ended || !like_option) {
        add_operand(line, word);
    } else if (strcmp(word, "--") == 0) {
        line->options_ended = true;
    } else {
        add_option(line, word);
    }
}
