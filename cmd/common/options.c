#include "cmd/common/options.h"

#include <string.h>

GArray *group_options(const OptionGroup *group)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(Option));
    if (group->list_options)
        group->list_options(options);
    for (const Option *option = group->options; option && option->name; option++)
        g_array_append_vals(options, option, 1);
    return options;
}

GArray *command_options(const Command *command)
{
    static const Option help = {"help", NULL, "show the options and examples", .letter = 'h'};
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Option));
    g_array_append_val(all, help);
    for (const OptionGroup *group = command->groups; group && group->title; group++) {
        g_autoptr(GArray) options = group_options(group);
        g_array_append_vals(all, options->data, options->len);
    }
    return all;
}

static bool is_spelt(const Option *option, const char *spelling)
{
    if (g_str_has_prefix(spelling, "--"))
        return strcmp(spelling + strlen("--"), option->name) == 0;
    const char short_spelling[] = {'-', option->letter, '\0'};
    return option->letter && strcmp(spelling, short_spelling) == 0;
}

const Option *options_find(const GArray *options, const char *word)
{
    g_autofree char *spelling = g_strndup(word, strcspn(word, "="));
    for (guint i = 0; i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        if (is_spelt(option, spelling))
            return option;
    }
    return NULL;
}

GPtrArray *option_choices(const Option *option)
{
    GPtrArray *choices = g_ptr_array_new();
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        g_ptr_array_add(choices, (gpointer)*choice);
    if (option->list_choices)
        option->list_choices(choices);
    return choices;
}

char *option_choices_words(const Option *option)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    g_ptr_array_add(choices, NULL);
    return g_strjoinv(", ", (char **)choices->pdata);
}

int option_find_choice(const Option *option, const char *value)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    guint place = 0;
    if (value && g_ptr_array_find_with_equal_func(choices, value, g_str_equal, &place))
        return (int)place;
    return NO_CHOICE;
}
