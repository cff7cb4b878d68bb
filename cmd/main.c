/* Dispatches to a subcommand, and turns its outcome into a message and an exit status. */
#include "cmd/commands.h"
#include "cmd/common/output.h"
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
    for (const Command *const *command = commands_all(); *command; command++) {
        if ((*command)->summary)
            fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nTo begin, build a program with -pg -g and run it; then:\n"
          "  profkit import gmon.out\n"
          "  profkit report\n\n"
          "`profkit COMMAND --help` has options and examples; `profkit --version` gives the version.\n"
          "Exit status: 0 success, 1 regression found, 2 bad usage, 3 bad input or store, 4 inconclusive.\n",
          out);
}

static const Command *find_command(const char *name, GError **error)
{
    if (command_named(name))
        return command_named(name);
    Suggestion suggestion = {.typed = name};
    for (const Command *const *command = commands_all(); *command; command++) {
        if ((*command)->summary)
            suggestion_offer(&suggestion, (*command)->name);
    }
    g_autofree char *for_file = g_strdup_printf("; to see that profile, run `profkit report %s`", name);
    g_autofree char *advice =
        suggestion_words(&suggestion, "",
                         name[0] == '-'                          ? "; options come after the command"
                         : g_file_test(name, G_FILE_TEST_EXISTS) ? for_file
                                                                 : "; `profkit --help` lists them");
    g_set_error(error, PROFKIT_ERROR, ERROR_USAGE, "there is no command '%s'%s", name, advice);
    return NULL;
}

static ExitStatus dispatch(int argc, char **argv, GError **error)
{
    const bool wants_help =
        argc > 1 && g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, argv[1]);
    if (argc == 1 || (wants_help && argc == 2)) {
        print_overview(wants_help ? stdout : stderr);
        return wants_help ? STATUS_OK : STATUS_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("profkit " PROFKIT_VERSION);
        return STATUS_OK;
    }
    const Command *command = find_command(argv[1 + wants_help], error);
    g_autoptr(Arguments) arguments =
        command ? arguments_parse(command, wants_help ? 1 : argc - 1, argv + 1, error) : NULL;
    if (!arguments)
        return STATUS_USAGE;
    if (!command->becomes_program) {
        /* An import frees and allocates the same few megabytes for every peer; keep them from going back to
         * the kernel. */
        mallopt(M_MMAP_THRESHOLD, 4 * MEBIBYTE);
        mallopt(M_TRIM_THRESHOLD, 64 * MEBIBYTE);
        signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then a failed write, which is rolled back */
    }
    if (!wants_help && !given(arguments, "help"))
        return command->run(arguments, error);
    print_help(command, stdout);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* numbers and messages stay in the C locale */
    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(argc, argv, &error);
    if (error) {
        say("%s", error->message);
        status = g_error_matches(error, PROFKIT_ERROR, ERROR_USAGE) ? STATUS_USAGE : STATUS_INPUT;
    }
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        say("cannot write the output: %s", g_strerror(errno));
        status = STATUS_INPUT;
    }
    return (int)status;
}
