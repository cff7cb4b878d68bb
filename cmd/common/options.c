#include "cmd/common/options.h"

#include "lib/util/suggest.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

typedef struct {
    const Option *option;
    const char *value;
} Given;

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

GPtrArray *option_choices(const Option *option)
{
    GPtrArray *choices = g_ptr_array_new();
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        g_ptr_array_add(choices, (gpointer)*choice);
    if (option->list_choices)
        option->list_choices(choices);
    return choices;
}

static int place_among_choices(const Option *option, const char *value)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    guint place = 0;
    return value && g_ptr_array_find_with_equal_func(choices, value, g_str_equal, &place) ? (int)place : -1;
}

static bool check_choice(const Option *option, const char *value, GError **error)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    if (!value || (!option->choices && !option->list_choices) || place_among_choices(option, value) >= 0)
        return true;
    Suggestion suggestion = {.typed = value};
    for (guint i = 0; i < choices->len; i++)
        suggestion_offer(&suggestion, choices->pdata[i]);
    g_ptr_array_add(choices, NULL);
    g_autofree char *listed = g_strjoinv(", ", (char **)choices->pdata);
    g_autofree char *advice = suggestion_words(&suggestion, "", "");
    return fail(error, ERROR_USAGE, "--%s takes one of %s, not '%s'%s", option->name, listed, value, advice);
}

static const Option *option_at(const Arguments *arguments, guint index)
{
    return &g_array_index(arguments->options, Option, index);
}

static bool fail_unknown(const Arguments *arguments, const char *word, GError **error)
{
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    Suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (guint i = 0; i < arguments->options->len; i++) {
        if (g_str_has_prefix(word, "--") && strcmp(typed + 2, option_at(arguments, i)->name) == 0)
            return fail(error, ERROR_USAGE, "%s takes no value", typed);
        suggestion_offer(&suggestion, option_at(arguments, i)->name);
    }
    g_autofree char *otherwise = g_strdup_printf("; see `profkit %s --help`", arguments->command->name);
    g_autofree char *advice = suggestion_words(&suggestion, "--", otherwise);
    return fail(error, ERROR_USAGE, "%s has no option '%s'%s", arguments->command->name, typed, advice);
}

static const Option *option_of_code(const Arguments *arguments, int code)
{
    if (code >= FIRST_LONG_OPTION)
        return option_at(arguments, (guint)(code - FIRST_LONG_OPTION));
    for (guint i = 0; i < arguments->options->len; i++) {
        if (option_at(arguments, i)->letter == code)
            return option_at(arguments, i);
    }
    return NULL;
}

/* `word` is the argument at which getopt_long began. */
static bool take_option(Arguments *arguments, int code, const char *word, char **argv, GError **error)
{
    if (code == ':')
        return fail(error, ERROR_USAGE, "%s needs a value", word);
    Given use = {code == '?' ? NULL : option_of_code(arguments, code), optarg};
    /* An abbreviation would stop working when an option is added, and "-oops" is no way to say "-o ops". */
    if (!use.option ||
        (code >= FIRST_LONG_OPTION ? strcspn(word + 2, "=") != strlen(use.option->name) : strlen(word) > 2))
        return fail_unknown(arguments, word, error);
    if (use.option->value_optional && !use.value && place_among_choices(use.option, argv[optind]) >= 0)
        use.value = argv[optind++];
    g_array_append_val(arguments->given, use);
    return check_choice(use.option, use.value, error);
}

static bool scan_words(Arguments *arguments, int argc, char **argv, GError **error)
{
    g_autofree struct option *table = g_new0(struct option, arguments->options->len + 1);
    g_autoptr(GString) letters = g_string_new(arguments->command->stops_at_operand ? "+:" : "-:");
    for (guint i = 0; i < arguments->options->len; i++) {
        const Option *option = option_at(arguments, i);
        const int takes = option->value_optional ? optional_argument
                          : option->value        ? required_argument
                                                 : no_argument;
        table[i] = (struct option){option->name, takes, NULL, FIRST_LONG_OPTION + (int)i};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    optind = 0;
    for (int code, at = 1; (code = getopt_long(argc, argv, letters->str, table, NULL)) != -1; at = optind) {
        if (code == OPERAND) {
            arguments->operands[arguments->operand_count++] = optarg;
        } else if (code == '?' && g_str_has_prefix(argv[at], "-- ")) { /* a query that opens with a comment */
            arguments->operands[arguments->operand_count++] = argv[at];
        } else if (!take_option(arguments, code, argv[at], argv, error)) {
            return false;
        }
    }
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    return true;
}

Arguments *arguments_parse(const Command *command, int argc, char **argv, GError **error)
{
    g_autoptr(Arguments) arguments = g_new(Arguments, 1);
    *arguments = (Arguments){command, command_options(command), g_array_new(FALSE, FALSE, sizeof(Given)),
                             g_new0(const char *, (size_t)argc + 1), 0};
    return scan_words(arguments, argc, argv, error) ? g_steal_pointer(&arguments) : NULL;
}

void arguments_destroy(Arguments *arguments)
{
    if (!arguments)
        return;
    g_array_unref(arguments->options);
    g_array_unref(arguments->given);
    g_free(arguments->operands);
    g_free(arguments);
}

static const Given *last_use(const Arguments *arguments, const char *name)
{
    for (guint i = arguments->given->len; i-- > 0;) {
        if (strcmp(g_array_index(arguments->given, Given, i).option->name, name) == 0)
            return &g_array_index(arguments->given, Given, i);
    }
    return NULL;
}

bool given(const Arguments *arguments, const char *name)
{
    return last_use(arguments, name) != NULL;
}

const char *value_of(const Arguments *arguments, const char *name)
{
    const Given *use = last_use(arguments, name);
    return use ? use->value : NULL;
}

GPtrArray *values_of(const Arguments *arguments, const char *name)
{
    GPtrArray *values = g_ptr_array_new();
    for (guint i = 0; i < arguments->given->len; i++) {
        if (strcmp(g_array_index(arguments->given, Given, i).option->name, name) == 0)
            g_ptr_array_add(values, (gpointer)g_array_index(arguments->given, Given, i).value);
    }
    return values;
}

int choice_of(const Arguments *arguments, const char *name)
{
    const Given *use = last_use(arguments, name);
    return use ? place_among_choices(use->option, use->value) : -1;
}

bool switch_of(const Arguments *arguments, const char *name, bool otherwise)
{
    g_autofree char *negated = g_strconcat("no-", name, NULL);
    const Given *on = last_use(arguments, name), *off = last_use(arguments, negated);
    return on && off ? on > off : on || (otherwise && !off);
}

bool number_of(const Arguments *arguments, const char *name, gint64 least, gint64 most, gint64 *number,
               GError **error)
{
    const char *value = value_of(arguments, name);
    return !value || g_ascii_string_to_signed(value, 10, least, most, number, NULL) ||
           fail(error, ERROR_USAGE, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                name, least, most, value);
}

char *options_in_force(const Arguments *arguments, const Option *options)
{
    GString *words = g_string_new(NULL);
    for (; options->name; options++) {
        const Given *use = last_use(arguments, options->name);
        if (use) {
            g_string_append_printf(words, "%s--%s%s%s", words->len ? " " : "", options->name,
                                   use->value ? " " : "", use->value ? use->value : "");
        }
    }
    return g_string_free(words, words->len == 0);
}
