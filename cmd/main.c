/* Dispatches to a subcommand, and turns its outcome into a message and an exit status. */
#include "cmd/commands.h"
#include "cmd/common/fatal.h"
#include "cmd/common/help.h"
#include "cmd/common/say.h"
#include "lib/store/store.h"
#include "lib/util/limits.h"
#include "lib/util/suggest.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>

static void print_overview(FILE *out)
{
    fputs("usage: profkit COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Imports the profiles of C, C++ and Fortran programs, shows where the time goes, and finds "
          "regressions.\n\n"
          "Commands:\n",
          out);
    for (const Command *const *command = commands_listed(); *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nTo begin, build a program with -pg -g and run it; then:\n"
          "  profkit import gmon.out\n"
          "  profkit report\n\n"
          "`profkit COMMAND --help` has options and examples; `profkit --version` gives the version.\n"
          "Exit status: 0 success, 1 regression found, 2 bad usage, 3 bad input or store, 4 inconclusive.\n",
          out);
}

/* For a word that is like no command's name. */
static char *guess_intent(const char *word)
{
    if (word[0] == '-')
        return g_strdup("; options come after the command");
    if (g_file_test(word, G_FILE_TEST_EXISTS))
        return g_strdup_printf("; to see that profile, run `profkit report %s`", word);
    return g_strdup("; `profkit --help` lists them");
}

static const Command *find_command(const char *name, GError **error)
{
    const Command *found = command_named(name);
    if (found)
        return found;
    Suggestion suggestion = {.typed = name};
    for (const Command *const *command = commands_listed(); *command; command++)
        suggestion_offer(&suggestion, (*command)->name);
    g_autofree char *otherwise = guess_intent(name);
    g_autofree char *advice = suggestion_words(&suggestion, "", otherwise);
    g_set_error(error, PROFKIT_ERROR, ERROR_USAGE, "there is no command '%s'%s", name, advice);
    return NULL;
}

/* The locale says only whether the terminal takes UTF-8. For any other character set GLib would want
 * converters, which a static program does not have. */
static void choose_locale(void)
{
    setlocale(LC_CTYPE, "");
    if (!g_get_charset(NULL))
        setlocale(LC_CTYPE, "C");
}

static void tune_process(void)
{
    /* An import frees and allocates the same few megabytes for every peer; keep them from going back to the
     * kernel. */
    mallopt(M_MMAP_THRESHOLD, 4 * MEBIBYTE);
    mallopt(M_TRIM_THRESHOLD, 64 * MEBIBYTE);
    store_tune_sqlite();
    /* A file-size limit is then a failed write, which is rolled back. */
    signal(SIGXFSZ, SIG_IGN);
    fatal_catch_shrinking_files();
}

/* `name` is NULL for the overview. */
static ExitStatus show_help(const char *name, GError **error)
{
    if (!name) {
        print_overview(stdout);
        return STATUS_OK;
    }
    const Command *command = find_command(name, error);
    if (!command)
        return STATUS_USAGE;
    print_help(command, stdout);
    return STATUS_OK;
}

/* argv[0] is the command's name. */
static ExitStatus run_command(int argc, char **argv, GError **error)
{
    const Command *command = find_command(argv[0], error);
    if (!command)
        return STATUS_USAGE;
    g_autoptr(Arguments) arguments = arguments_parse(command, argc, argv, error);
    if (!arguments)
        return STATUS_USAGE;
    if (given(arguments, "help")) {
        print_help(command, stdout);
        return STATUS_OK;
    }
    if (!command->becomes_program)
        tune_process();
    return command->run(arguments, error);
}

static ExitStatus dispatch(int argc, char **argv, GError **error)
{
    static const char *const help_words[] = {"help", "--help", "-h", NULL};
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    if (g_strv_contains(help_words, argv[1]))
        return show_help(argv[2], error);
    if (strcmp(argv[1], "--version") == 0) {
        puts("profkit " PROFKIT_VERSION);
        return STATUS_OK;
    }
    return run_command(argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
    choose_locale();
    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(argc, argv, &error);
    if (error) {
        say("%s", error->message);
        status = g_error_matches(error, PROFKIT_ERROR, ERROR_USAGE) ? STATUS_USAGE : STATUS_INPUT;
    }
    /* A reader that has seen enough, as `head` does, is no failure. */
    const bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (!written && errno != EPIPE) {
        say("cannot write the output: %s", g_strerror(errno));
        status = STATUS_INPUT;
    }
    return (int)status;
}
