/* What the scripts in completions/ ask: given the command line up to the cursor, what may stand there.
 *
 * The answer's first line is a mode (words, files, folders or programs: what the shell should add itself), a
 * tab, and the word being completed without its quotes. Each further line is a candidate for that whole word,
 * and perhaps a tab and a description. */
#include "cmd/commands.h"
#include "cmd/common/open_run.h"
#include "cmd/common/typed_line.h"
#include "lib/compare/measure.h"
#include "lib/compare/scaling/size.h"
#include "lib/select/event_list.h"
#include "lib/source/path.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { RUNS_OFFERED = 200, PATIENCE_SECONDS = 2 };

typedef struct {
    const TypedLine *line;   /* NULL while the command itself is being typed */
    const char *usual_store; /* unless the line names one */
    const char *word;        /* at the cursor */
    const char *stem;        /* the end of it that candidates complete: after "--name=", or a list so far */
    GHashTable *offered;
} Completion;

/* ---- The answer ---- */

static const char *shell_mode(Names names)
{
    switch (names) {
    case NAMES_FILE:
    case NAMES_RUN_OR_FILE:
        return "files";
    case NAMES_FOLDER:
        return "folders";
    case NAMES_PROGRAM:
        return "programs";
    default:
        return "words";
    }
}

static void begin_answer(const Completion *completion, Names names)
{
    printf("%s\t%s\n", shell_mode(names), completion->word);
}

static bool is_printable(const char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    }
    return true;
}

/* Prints the candidate, once, if it fits what is typed. `description` may be NULL. */
static void offer(const Completion *completion, const char *candidate, const char *description)
{
    if (!g_str_has_prefix(candidate, completion->stem) || !is_printable(candidate))
        return;
    if (g_hash_table_contains(completion->offered, candidate))
        return;
    g_hash_table_add(completion->offered, g_strdup(candidate));
    const int before_stem = (int)(completion->stem - completion->word);
    printf("%.*s%s", before_stem, completion->word, candidate);
    if (description)
        printf("\t%s", description);
    putchar('\n');
}

static void offer_all(const Completion *completion, const GPtrArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++)
        offer(completion, candidates->pdata[i], NULL);
}

/* ---- What the store holds. If it cannot be read, there is nothing to offer. ---- */

static Store *open_store(const Completion *completion)
{
    const char *path = completion->line->store ? completion->line->store : completion->usual_store;
    if (!g_str_has_prefix(path, "~/"))
        return store_open(path, STORE_READ, NULL);
    g_autofree char *expanded = g_build_filename(g_get_home_dir(), path + strlen("~/"), NULL);
    return store_open(expanded, STORE_READ, NULL);
}

/* Ids, tags and steps back would drown the names, so they wait until their start is typed. */
static void offer_run(const Completion *completion, const Run *run, guint steps_back)
{
    offer(completion, run->name, NULL);
    const char *description = is_printable(run->name) ? run->name : NULL;
    if (g_ascii_isdigit(completion->stem[0])) {
        g_autofree char *id = g_strdup_printf("%" PRId64, run->id);
        offer(completion, id, description);
    }
    if (steps_back > 0 && g_str_has_prefix(completion->stem, "latest~")) {
        g_autofree char *earlier = g_strdup_printf("latest~%u", steps_back);
        offer(completion, earlier, description);
    }
    if (g_str_has_prefix(completion->stem, "tag")) {
        DICTIONARY_EACH (node, run->tags) {
            g_autofree char *tag =
                g_strconcat("tag:", g_tree_node_key(node), "=", g_tree_node_value(node), NULL);
            offer(completion, tag, NULL);
        }
    }
}

static void offer_runs(const Completion *completion)
{
    g_autoptr(Store) store = open_store(completion);
    if (!store)
        return;
    g_autoptr(GArray) ids = store_find_runs(store, NULL, RUNS_OFFERED, NULL);
    if (!ids || ids->len == 0)
        return;
    offer(completion, "latest", NULL);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, i), NULL);
        if (dataset)
            offer_run(completion, dataset->run, i);
    }
}

/* The first run that an operand names, or else the latest. */
static Dataset *load_run_meant(const Completion *completion, Store *store)
{
    const GPtrArray *operands = completion->line->operands;
    for (guint i = 0; i < operands->len; i++) {
        Dataset *dataset = load_newest(store, operands->pdata[i], NULL);
        if (dataset)
            return dataset;
    }
    return load_newest(store, "latest", NULL);
}

static void offer_name(const Completion *completion, const Routine *routine)
{
    offer(completion, routine->name, NULL);
}

static void offer_pattern(const Completion *completion, const Routine *routine)
{
    if (!is_printable(routine->name)) /* escaping needs valid UTF-8 */
        return;
    g_autofree char *pattern = g_regex_escape_string(routine->name, -1);
    offer(completion, pattern, NULL);
}

static void offer_source(const Completion *completion, const Routine *routine)
{
    if (routine->file)
        offer(completion, source_name(routine->file), NULL);
}

static void offer_for_each_routine(const Completion *completion,
                                   void (*offer_one)(const Completion *completion, const Routine *routine))
{
    g_autoptr(Store) store = open_store(completion);
    if (!store)
        return;
    g_autoptr(Dataset) dataset = load_run_meant(completion, store);
    /* Fetching the summary fills the catalog. */
    if (!dataset || !dataset_summary(dataset, KIND_ROUTINE, NULL))
        return;
    for (Id id = 1; id <= catalog_last_routine(dataset->catalog); id++)
        offer_one(completion, catalog_routine(dataset->catalog, id));
}

static void offer_counters(const Completion *completion)
{
    g_autoptr(Store) store = open_store(completion);
    if (!store)
        return;
    g_autoptr(Dataset) dataset = load_run_meant(completion, store);
    if (!dataset)
        return;
    /* After a counter and a slash, the divisor of a ratio is being typed. */
    Completion after_slash = *completion;
    const char *slash = strrchr(completion->stem, '/');
    if (slash)
        after_slash.stem = slash + 1;
    g_autofree char *dividend = g_strndup(completion->stem, slash ? (size_t)(slash - completion->stem) : 0);
    if (dataset_find_counter(dataset, dividend))
        completion = &after_slash;

    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        const Counter *counter = &dataset_at(dataset, number)->counter;
        if (!counter_is_measured(counter))
            continue;
        offer(completion, counter->name, NULL);
        offer(completion, counter_general_name(counter), NULL);
    }
}

/* ---- What may stand at the cursor ---- */

static void offer_events(const Completion *completion)
{
    g_autoptr(GPtrArray) events = event_list_names();
    offer_all(completion, events);
}

static void offer_measures(const Completion *completion)
{
    for (unsigned measure = 0; measure < NAMED_MEASURES; measure++)
        offer(completion, measure_name(measure), NULL);
}

static void offer_numeric_keys(const Completion *completion, Dictionary *dictionary)
{
    DICTIONARY_EACH (node, dictionary) {
        g_autofree char *candidate = g_strconcat("tag:", g_tree_node_key(node), NULL);
        double size = 0;
        if (size_parse(g_tree_node_value(node), &size))
            offer(completion, candidate, NULL);
    }
}

static void offer_sizes(const Completion *completion)
{
    for (AxisKind kind = AXIS_RANKS; kind < AXIS_TAG; kind++)
        offer(completion, axis_name((Axis){.kind = kind}), NULL);
    g_autoptr(Store) store = open_store(completion);
    g_autoptr(Dataset) dataset = store ? load_run_meant(completion, store) : NULL;
    if (!dataset)
        return;
    offer_numeric_keys(completion, dataset->run->tags);
    offer_numeric_keys(completion, dataset->run->facts);
}

static void offer_names(const Completion *completion, Names names)
{
    begin_answer(completion, names);
    switch (names) {
    case NAMES_RUN:
    case NAMES_RUN_OR_FILE:
        offer_runs(completion);
        break;
    case NAMES_ROUTINE:
        offer_for_each_routine(completion, offer_name);
        break;
    case NAMES_ROUTINE_PATTERN:
        offer_for_each_routine(completion, offer_pattern);
        break;
    case NAMES_SOURCE:
        offer_for_each_routine(completion, offer_source);
        break;
    case NAMES_CODE_OF_RUN:
        offer_for_each_routine(completion, offer_name);
        offer_for_each_routine(completion, offer_source);
        if (completion->line->operands->len == 0)
            offer_runs(completion);
        break;
    case NAMES_COUNTER:
        offer_counters(completion);
        break;
    case NAMES_EVENT:
        offer_events(completion);
        break;
    case NAMES_MEASURE:
        offer_measures(completion);
        break;
    case NAMES_SIZE:
        offer_sizes(completion);
        break;
    case NAMES_NOTHING:
    case NAMES_FILE:
    case NAMES_FOLDER:
    case NAMES_PROGRAM:
        break;
    }
}

static void offer_values(Completion *completion, const Option *option)
{
    const bool takes_list = strchr(option->value, ',') != NULL; /* the help calls its value "A,B" */
    const char *comma = strrchr(completion->stem, ',');
    if (takes_list && comma)
        completion->stem = comma + 1;
    offer_names(completion, option->names);
    g_autoptr(GPtrArray) choices = option_choices(option);
    offer_all(completion, choices);
}

static void offer_options(const Completion *completion)
{
    begin_answer(completion, NAMES_NOTHING);
    const GArray *options = completion->line->options;
    for (guint i = 0; i < options->len; i++) {
        const Option *option = &g_array_index(options, Option, i);
        g_autofree char *spelling = g_strconcat("--", option->name, NULL);
        offer(completion, spelling, option->help);
    }
}

static void offer_operands(const Completion *completion)
{
    const Command *command = completion->line->command;
    const bool is_first = completion->line->operands->len == 0;
    if (is_first && command->list_verbs) {
        g_autoptr(GPtrArray) verbs = g_ptr_array_new();
        command->list_verbs(verbs);
        begin_answer(completion, NAMES_NOTHING);
        offer_all(completion, verbs);
    } else if (!is_first && command->names == NAMES_PROGRAM) {
        offer_names(completion, NAMES_FILE); /* the program's own arguments */
    } else {
        offer_names(completion, command->names);
    }
}

static void offer_arguments(Completion *completion)
{
    const TypedLine *line = completion->line;
    const bool like_option = completion->word[0] == '-' && !line->options_ended;
    if (line->awaiting && !(line->awaiting->value_optional && like_option)) {
        offer_values(completion, line->awaiting);
        return;
    }
    if (!like_option) {
        offer_operands(completion);
        return;
    }
    const Option *option = options_find(line->options, completion->word);
    const char *equals = strchr(completion->word, '=');
    if (option && option->value && equals) {
        completion->stem = equals + 1;
        offer_values(completion, option);
    } else {
        offer_options(completion);
    }
}

static void offer_commands(const Completion *completion)
{
    begin_answer(completion, NAMES_NOTHING);
    for (const Command *const *command = commands_listed(); *command; command++)
        offer(completion, (*command)->name, (*command)->summary);
    if (completion->word[0] == '-') {
        offer(completion, "--help", "list the commands");
        offer(completion, "--version", "print the version");
    }
}

/* `words` are those after "profkit": one at least. */
static void complete_words(char **words, const char *usual_store)
{
    const guint cursor = g_strv_length(words) - 1;
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Completion completion = {
        .usual_store = usual_store,
        .word = words[cursor],
        .stem = words[cursor],
        .offered = offered,
    };
    if (cursor == 0 || (cursor == 1 && strcmp(words[0], "help") == 0)) {
        offer_commands(&completion);
        return;
    }
    const Command *command = command_named(words[0]);
    if (!command)
        return;
    g_auto(TypedLine) line;
    typed_line_init(&line, command);
    for (guint i = 1; i < cursor; i++)
        typed_line_add_word(&line, words[i]);
    completion.line = &line;
    offer_arguments(&completion);
}

static void give_up(int signal)
{
    (void)signal;
    _exit(STATUS_OK);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    (void)error;
    if (arguments->operand_count == 0)
        return STATUS_OK;
    signal(SIGALRM, give_up); /* an import may hold the store for longer than anyone waits for a key */
    alarm(PATIENCE_SECONDS);
    g_auto(GStrv) words = typed_line_split(arguments->operands[0]);
    if (words && words[1])
        complete_words(words + 1, store_path_from(arguments));
    return STATUS_OK;
}

static const Example examples[] = {
    {"profkit complete -- 'profkit report --f'", "the options that start so"},
    {0},
};

const Command complete_command = {
    .name = "complete",
    .operands = "-- LINE",
    .description = "Lists what may complete a command line, for the shells' completion scripts.",
    .examples = examples,
    .run = run,
};
