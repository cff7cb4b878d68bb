/* Parsing a command line by a command's option tables, and asking what it said. */
#include "cmd/common/options.h"

#include "lib/util/suggest.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

/* What getopt_long gives, besides an option's letter. */
enum {
    CODE_END = -1,
    CODE_OPERAND = 1,
    CODE_VALUE_MISSING = ':',
    CODE_UNKNOWN = '?',
    CODE_FIRST_LONG = 256, /* plus the option's index */
};

/* The start of its string of letters. The colon keeps it from printing errors. */
#define STOP_AT_OPERAND "+:"
#define GIVE_OPERANDS_IN_ORDER "-:"

typedef struct {
    const Option *option;
    const char *value;
} OptionUse;

static const Option *option_at(const Arguments *arguments, guint index)
{
    return &g_array_index(arguments->options, Option, index);
}

/* ---- Parsing ---- */

static bool check_choice(const Option *option, const char *value, GError **error)
{
    g_autoptr(GPtrArray) choices = option_choices(option);
    if (!value || choices->len == 0 || option_find_choice(option, value) != NO_CHOICE)
        return true;
    Suggestion suggestion = {.typed = value};
    for (guint i = 0; i < choices->len; i++)
        suggestion_offer(&suggestion, choices->pdata[i]);
    g_autofree char *listed = option_choices_words(option);
    g_autofree char *advice = suggestion_words(&suggestion, "", "");
    return fail(error, ERROR_USAGE, "--%s takes one of %s, not '%s'%s", option->name, listed, value, advice);
}

static bool fail_unknown(const Arguments *arguments, const char *word, GError **error)
{
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    if (g_str_has_prefix(typed, "--") && options_find(arguments->options, typed))
        return fail(error, ERROR_USAGE, "%s takes no value", typed);
    Suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (guint i = 0; i < arguments->options->len; i++)
        suggestion_offer(&suggestion, option_at(arguments, i)->name);
    g_autofree char *otherwise = g_strdup_printf("; see `profkit %s --help`", arguments->command->name);
    g_autofree char *advice = suggestion_words(&suggestion, "--", otherwise);
    return fail(error, ERROR_USAGE, "%s has no option '%s'%s", arguments->command->name, typed, advice);
}

/* getopt_long began at `word`, and gave `code`. */
static bool take_option(Arguments *arguments, int code, const char *word, char **argv, GError **error)
{
    if (code == CODE_VALUE_MISSING)
        return fail(error, ERROR_USAGE, "%s needs a value", word);
    /* getopt_long takes more than we do: an abbreviation would stop working when an option is added, and
     * "-oops" is no way to say "-o ops". */
    const Option *option = options_find(arguments->options, word);
    const bool letter_runs_on = code < CODE_FIRST_LONG && strlen(word) > strlen("-o");
    if (code == CODE_UNKNOWN || !option || letter_runs_on)
        return fail_unknown(arguments, word, error);

    OptionUse use = {.option = option, .value = optarg};
    if (option->value_optional && !use.value && option_find_choice(option, argv[optind]) != NO_CHOICE) {
        use.value = argv[optind];
        optind++;
    }
    g_array_append_val(arguments->uses, use);
    return check_choice(option, use.value, error);
}

static void take_operand(Arguments *arguments, const char *word)
{
    arguments->operands[arguments->operand_count++] = word;
}

static int value_rule(const Option *option)
{
    if (option->value_optional)
        return optional_argument;
    return option->value ? required_argument : no_argument;
}

static struct option *getopt_table(const Arguments *arguments)
{
    struct option *table = g_new0(struct option, arguments->options->len + 1);
    for (guint i = 0; i < arguments->options->len; i++) {
        const Option *option = option_at(arguments, i);
        table[i] = (struct option){
            .name = option->name, .has_arg = value_rule(option), .val = CODE_FIRST_LONG + (int)i};
    }
    return table;
}

static char *getopt_letters(const Arguments *arguments)
{
    GString *letters =
        g_string_new(arguments->command->stops_at_operand ? STOP_AT_OPERAND : GIVE_OPERANDS_IN_ORDER);
    for (guint i = 0; i < arguments->options->len; i++) {
        const Option *option = option_at(arguments, i);
        if (option->letter)
            g_string_append_printf(letters, option->value ? "%c:" : "%c", option->letter);
    }
    return g_string_free(letters, FALSE);
}

static bool take_words(Arguments *arguments, int argc, char **argv, GError **error)
{
    g_autofree struct option *table = getopt_table(arguments);
    g_autofree char *letters = getopt_letters(arguments);
    optind = 0; /* makes getopt_long start afresh, at argv[1] */
    while (true) {
        const char *word = argv[MAX(optind, 1)];
        const int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == CODE_END)
            break;
        const bool is_sql_comment = code == CODE_UNKNOWN && g_str_has_prefix(word, "-- ");
        if (code == CODE_OPERAND || is_sql_comment) {
            take_operand(arguments, word);
        } else if (!take_option(arguments, code, word, argv, error)) {
            return false;
        }
    }
    for (int i = optind; i < argc; i++)
        take_operand(arguments, argv[i]);
    return true;
}

Arguments *arguments_parse(const Command *command, int argc, char **argv, GError **error)
{
    g_autoptr(Arguments) arguments = g_new(Arguments, 1);
    *arguments = (Arguments){
        .command = command,
        .options = command_options(command),
        .uses = g_array_new(FALSE, FALSE, sizeof(OptionUse)),
        .operands = g_new0(const char *, (size_t)argc + 1),
    };
    if (!take_words(arguments, argc, argv, error))
        return NULL;
    return g_steal_pointer(&arguments);
}

void arguments_destroy(Arguments *arguments)
{
    if (!arguments)
        return;
    g_array_unref(arguments->options);
    g_array_unref(arguments->uses);
    g_free(arguments->operands);
    g_free(arguments);
}

/* ---- Asking ---- */

static const OptionUse *use_at(const Arguments *arguments, guint index)
{
    return &g_array_index(arguments->uses, OptionUse, index);
}

static const OptionUse *last_use(const Arguments *arguments, const char *name)
{
    const OptionUse *last = NULL;
    for (guint i = 0; i < arguments->uses->len; i++) {
        if (strcmp(use_at(arguments, i)->option->name, name) == 0)
            last = use_at(arguments, i);
    }
    return last;
}

bool given(const Arguments *arguments, const char *name)
{
    return last_use(arguments, name) != NULL;
}

const char *value_of(const Arguments *arguments, const char *name)
{
    const OptionUse *use = last_use(arguments, name);
    return use ? use->value : NULL;
}

GPtrArray *values_of(const Arguments *arguments, const char *name)
{
    GPtrArray *values = g_ptr_array_new();
    for (guint i = 0; i < arguments->uses->len; i++) {
        const OptionUse *use = use_at(arguments, i);
        if (strcmp(use->option->name, name) == 0)
            g_ptr_array_add(values, (gpointer)use->value);
    }
    return values;
}

int choice_of(const Arguments *arguments, const char *name)
{
    const OptionUse *use = last_use(arguments, name);
    return use ? option_find_choice(use->option, use->value) : NO_CHOICE;
}

bool switch_of(const Arguments *arguments, const char *name, bool otherwise)
{
    g_autofree char *negated = g_strconcat("no-", name, NULL);
    bool on = otherwise;
    for (guint i = 0; i < arguments->uses->len; i++) {
        const char *used = use_at(arguments, i)->option->name;
        if (strcmp(used, name) == 0) {
            on = true;
        } else if (strcmp(used, negated) == 0) {
            on = false;
        }
    }
    return on;
}

bool number_of(const Arguments *arguments, const char *name, gint64 least, gint64 most, gint64 *number,
               GError **error)
{
    const char *value = value_of(arguments, name);
    if (!value || g_ascii_string_to_signed(value, 10, least, most, number, NULL))
        return true;
    return fail(error, ERROR_USAGE, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                name, least, most, value);
}

char *options_in_force(const Arguments *arguments, const Option *options)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const Option *option = options; option->name; option++) {
        const OptionUse *use = last_use(arguments, option->name);
        if (!use)
            continue;
        if (words->len > 0)
            g_string_append_c(words, ' ');
        g_string_append_printf(words, "--%s", option->name);
        if (use->value)
            g_string_append_printf(words, " %s", use->value);
    }
    return words->len > 0 ? g_strdup(words->str) : NULL;
}
