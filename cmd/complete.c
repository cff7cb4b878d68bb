/* What the scripts in completions/ ask: given the command line up to the cursor, what may stand there.
 *
 * The answer's first line is a mode (words, files, folders or programs: what the shell should add itself), a
 * tab, and the word being completed without its quotes. Each further line is a candidate for that whole word,
 * and perhaps a tab and a description. */
#include "cmd/commands.h"
#include "cmd/common/open_run.h"
#include "lib/compare/measure.h"
#include "lib/select/event_list.h"
#include "lib/select/selection.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { RUNS_OFFERED = 200, PATIENCE_SECONDS = 2 };

typedef struct {
    const Command *command;
    GArray *options;       /* Option */
    GPtrArray *operands;   /* those before the cursor */
    const Option *pending; /* the option whose value is at the cursor */
    bool options_ended;
    const char *store;
    const char *word;
    size_t kept; /* how much of the word is not the candidate: "--name=", or a list so far */
    GHashTable *offered;
} Line;

/* The last word is the one at the cursor, and may be empty or inside an open quote. */
static GStrv split_line(const char *line)
{
    static const char *const endings[] = {"x", "x'", "x\""};
    GStrv words = NULL;
    for (size_t i = 0; !words && i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *ended = g_strconcat(line, endings[i], NULL);
        g_shell_parse_argv(ended, NULL, &words, NULL);
    }
    if (words) {
        char *last = words[g_strv_length(words) - 1];
        last[MAX(strlen(last), 1) - 1] = '\0';
    }
    return words;
}

static bool is_printable(const char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    while (*text && !g_unichar_iscntrl(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return !*text;
}

static void offer(Line *line, const char *candidate, const char *description)
{
    if (!g_str_has_prefix(candidate, line->word + line->kept) || !is_printable(candidate) ||
        !g_hash_table_add(line->offered, g_strdup(candidate)))
        return;
    printf("%.*s%s%s%s\n", (int)line->kept, line->word, candidate, description ? "\t" : "",
           description ? description : "");
}

static const Option *find_option(const Line *line, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (guint i = 0; word[0] == '-' && i < line->options->len; i++) {
        const Option *option = &g_array_index(line->options, Option, i);
        if (word[1] == '-' ? length == 2 + strlen(option->name) && g_str_has_prefix(word + 2, option->name)
                           : length == 2 && word[1] == option->letter)
            return option;
    }
    return NULL;
}

static void take_value(Line *line, const Option *option, const char *value)
{
    if (strcmp(option->name, "store") == 0)
        line->store = value;
}

static void take_word(Line *line, const char *word)
{
    const Option *pending = g_steal_pointer(&line->pending);
    if (pending && (!pending->value_optional || g_strv_contains(pending->choices, word))) {
        take_value(line, pending, word);
    } else if (line->options_ended || word[0] != '-' || !word[1]) {
        g_ptr_array_add(line->operands, (gpointer)word);
        line->options_ended |= line->command->stops_at_operand;
    } else if (strcmp(word, "--") == 0) {
        line->options_ended = true;
    } else {
        const Option *option = find_option(line, word);
        if (option && strchr(word, '=')) {
            take_value(line, option, strchr(word, '=') + 1);
        } else if (option && option->value) {
            line->pending = option;
        }
    }
}

static Store *open_store(const Line *line)
{
    g_autofree char *path = g_str_has_prefix(line->store, "~/")
                                ? g_build_filename(g_get_home_dir(), line->store + 2, NULL)
                                : g_strdup(line->store);
    return store_open(path, STORE_READ, NULL);
}

/* Ids, tags and steps back would drown the names, so they wait until their start is typed. */
static void offer_run(Line *line, const Run *run, guint steps_back)
{
    const char *typed = line->word + line->kept;
    offer(line, run->name, NULL);
    g_autofree char *other = g_ascii_isdigit(typed[0]) ? g_strdup_printf("%" G_GINT64_FORMAT, run->id)
                                                       : g_strdup_printf("latest~%u", steps_back);
    if (g_ascii_isdigit(typed[0]) || (steps_back && g_str_has_prefix(typed, "latest~")))
        offer(line, other, is_printable(run->name) ? run->name : NULL);
    DICTIONARY_EACH (node, run->tags) {
        g_autofree char *tag = g_strconcat("tag:", g_tree_node_key(node), "=", g_tree_node_value(node), NULL);
        if (g_str_has_prefix(typed, "tag"))
            offer(line, tag, NULL);
    }
}

static void offer_runs(Line *line)
{
    g_autoptr(Store) store = open_store(line);
    g_autoptr(GArray) ids = store ? store_find_runs(store, NULL, RUNS_OFFERED, NULL) : NULL;
    for (guint i = 0; ids && i < ids->len; i++) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, i), NULL);
        offer(line, "latest", NULL);
        if (dataset)
            offer_run(line, dataset->run, i);
    }
}

/* The routines or source files of the run that the line names, or else of the latest. */
static void offer_contents(Line *line, bool files, bool as_pattern)
{
    g_autoptr(Store) store = open_store(line);
    g_autoptr(Dataset) dataset = NULL;
    for (guint i = 0; store && !dataset && i <= line->operands->len; i++)
        dataset = load_newest(store, i < line->operands->len ? line->operands->pdata[i] : "latest", NULL);
    if (!dataset || !dataset_summary(dataset, KIND_ROUTINE, NULL))
        return;
    for (Id id = 1; id <= catalog_last_routine(dataset->catalog); id++) {
        const Routine *routine = catalog_routine(dataset->catalog, id);
        if (files ? !routine->file : !is_printable(routine->name))
            continue;
        g_autofree char *name = files        ? g_path_get_basename(routine->file)
                                : as_pattern ? g_regex_escape_string(routine->name, -1)
                                             : g_strdup(routine->name);
        offer(line, name, NULL);
    }
}

static void offer_all(Line *line, const GPtrArray *choices)
{
    for (guint i = 0; i < choices->len; i++)
        offer(line, choices->pdata[i], NULL);
}

static void begin_answer(const Line *line, Names names)
{
    const char *mode = names == NAMES_FILE || names == NAMES_RUN_OR_FILE ? "files"
                       : names == NAMES_FOLDER                           ? "folders"
                       : names == NAMES_PROGRAM                          ? "programs"
                                                                         : "words";
    printf("%s\t%s\n", mode, line->word);
}

static void offer_names(Line *line, Names names, bool as_pattern)
{
    begin_answer(line, names);
    if (names == NAMES_RUN || names == NAMES_RUN_OR_FILE)
        offer_runs(line);
    if (names == NAMES_ROUTINE || names == NAMES_SOURCE)
        offer_contents(line, names == NAMES_SOURCE, as_pattern);
    for (unsigned measure = 0; names == NAMES_MEASURE && measure < NAMED_MEASURES; measure++)
        offer(line, measure_name(measure), NULL);
    if (names == NAMES_EVENT) {
        g_autoptr(GPtrArray) events = event_list_names();
        offer_all(line, events);
    }
}

static void offer_values(Line *line, const Option *option)
{
    const char *comma = strrchr(line->word + line->kept, ',');
    if (comma && strchr(option->value, ','))
        line->kept = (size_t)(comma + 1 - line->word);
    offer_names(line, option->names, g_str_has_prefix(option->value, "RE"));
    g_autoptr(GPtrArray) choices = option_choices(option);
    offer_all(line, choices);
}

static void offer_options(Line *line)
{
    begin_answer(line, NAMES_NOTHING);
    for (guint i = 0; i < line->options->len; i++) {
        const Option *option = &g_array_index(line->options, Option, i);
        g_autofree char *spelt = g_strconcat("--", option->name, NULL);
        offer(line, spelt, option->help);
    }
}

static void offer_operands(Line *line)
{
    const Command *command = line->command;
    if (command->verbs && line->operands->len == 0) {
        begin_answer(line, NAMES_NOTHING);
        for (const char *const *verb = command->verbs; *verb; verb++)
            offer(line, *verb, NULL);
        return;
    }
    offer_names(line, command->names == NAMES_PROGRAM && line->operands->len ? NAMES_FILE : command->names,
                false);
    if (command->names == NAMES_ROUTINE && strstr(command->operands, "FILE"))
        offer_contents(line, true, false);
    if (command->names == NAMES_ROUTINE && strstr(command->operands, "RUN") && line->operands->len == 0)
        offer_runs(line);
}

static void offer_arguments(Line *line, char **words)
{
    g_autoptr(GArray) options = line->options = command_options(line->command);
    g_autoptr(GPtrArray) operands = line->operands = g_ptr_array_new();
    (void)options, (void)operands;
    for (; words[1]; words++)
        take_word(line, *words);
    const bool dashed = line->word[0] == '-' && !line->options_ended;
    const Option *joined = dashed && strchr(line->word, '=') ? find_option(line, line->word) : NULL;
    if (line->pending && !(line->pending->value_optional && dashed)) {
        offer_values(line, line->pending);
    } else if (joined && joined->value) {
        line->kept = strcspn(line->word, "=") + 1;
        offer_values(line, joined);
    } else if (dashed) {
        offer_options(line);
    } else {
        offer_operands(line);
    }
}

static void offer_commands(Line *line)
{
    begin_answer(line, NAMES_NOTHING);
    for (const Command *const *command = commands_all(); *command; command++) {
        if ((*command)->summary)
            offer(line, (*command)->name, (*command)->summary);
    }
    if (line->word[0] == '-') {
        offer(line, "--help", "list the commands");
        offer(line, "--version", "print the version");
    }
}

static void give_up(int signal)
{
    (void)signal;
    _exit(STATUS_OK);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    (void)error;
    signal(SIGALRM, give_up); /* an import may hold the store for longer than anyone waits for a key */
    alarm(PATIENCE_SECONDS);
    g_auto(GStrv) words = arguments->operand_count ? split_line(arguments->operands[0]) : NULL;
    const guint count = words ? g_strv_length(words) : 0;
    if (count < 2)
        return STATUS_OK;
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Line line = {.command = command_named(words[1]),
                 .store = store_path_from(arguments),
                 .word = words[count - 1],
                 .offered = offered};
    if (count == 2 || (count == 3 && strcmp(words[1], "help") == 0)) {
        offer_commands(&line);
    } else if (line.command) {
        offer_arguments(&line, words + 2);
    }
    return STATUS_OK;
}

const Command complete_command = {
    .name = "complete",
    .operands = "-- LINE",
    .description = "Lists what may complete a command line, for the shells' completion scripts.",
    .examples =
        (const char *const[]){"profkit complete -- 'profkit report --f'", "the options that start so", NULL},
    .run = run,
};
