#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/report/query.h"

#include <string.h>
#include <unistd.h>

#define STANDARD_INPUT "-"

static char *read_query(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;
    if (memchr(input->data, '\0', input->size)) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: this is not text; --store names the store", path);
        return NULL;
    }
    return g_strndup(input->data, input->size);
}

/* A mistyped "trend.sql" should be a missing file, and not a syntax error. */
static bool names_a_file(const char *operand)
{
    if (strcmp(operand, STANDARD_INPUT) == 0 || g_file_test(operand, G_FILE_TEST_EXISTS))
        return true;
    return g_str_has_suffix(operand, ".sql") && !strchr(operand, ' ');
}

static char *query_from(const Arguments *arguments, GError **error)
{
    guint queries = arguments->operand_count;
    if (given(arguments, "file"))
        queries++;
    if (given(arguments, "tables"))
        queries++;
    if (queries > 1 || (queries == 0 && isatty(STDIN_FILENO))) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "sql takes one query, in quotes, as in: profkit sql 'SELECT * FROM runs'");
        return NULL;
    }
    if (queries == 0)
        return read_query(STANDARD_INPUT, error);
    if (given(arguments, "tables"))
        return g_strdup(store_tables_query);
    if (given(arguments, "file"))
        return read_query(value_of(arguments, "file"), error);
    const char *operand = arguments->operands[0];
    return names_a_file(operand) ? read_query(operand, error) : g_strdup(operand);
}

static bool sql(const Arguments *arguments, GError **error)
{
    g_autofree char *query = query_from(arguments, error);
    if (!query)
        return false;
    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_READ, error);
    if (!store)
        return false;
    g_autoptr(Document) document = document_create();
    if (!run_query(store, query, format_is_for_people(arguments), document, error))
        return false;
    g_clear_pointer(&store, store_close); /* a pager must not keep it locked */
    return print_document(arguments, document, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return sql(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option options[] = {
    {"file", "FILE", "read the query from FILE", .names = NAMES_FILE, .letter = 'f'},
    {"tables", NULL, "list the views and per-peer tables, with their columns"},
    STORE_OPTION,
    FORMAT_OPTION(),
    OUTPUT_OPTION,
    {0},
};

static const Example examples[] = {
    {"profkit sql --tables", "what there is to query"},
    {"profkit sql \"SELECT name, self FROM routines WHERE run = "
     "run_id('latest') ORDER BY self DESC LIMIT 5\"",
     "the five heaviest routines"},
    {"profkit sql \"SELECT peer, sum(self) FROM peer_routines WHERE run = 1 "
     "AND name REGEXP '^MPI_' GROUP BY peer\"",
     "each rank's time in MPI"},
    {"profkit sql --file trend.sql --format csv", "a saved query, for a spreadsheet"},
    {0},
};

const Command sql_command = {
    .name = "sql",
    .operands = "[QUERY | FILE | -]",
    .summary = "run a read-only SQL query on the store",
    .description =
        "Runs one read-only SQLite query, given as an argument, in a file or on standard input. "
        "Views such as runs, routines and arcs hold figures over all peers; tables such as peer_routines and "
        "thread_routines hold those of each. Times are seconds. REGEXP takes PCRE2 patterns, and "
        "run_id('RUN') gives the id of latest, a name or a tag.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .names = NAMES_FILE,
    .run = run,
};
