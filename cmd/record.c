/* Runs a program with the recorder's libraries loaded into it. */
#include "cmd/common/output.h"
#include "lib/record/launcher.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* As in a shell. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NO_SUCH_PROGRAM = 127 };

/* The names of the libraries that a program needs come early in its file. */
enum { LIBRARY_NAMES_WITHIN = 4 << 20, HIGHEST_RATE = 10000 };

typedef struct {
    bool compiled; /* not a script */
    bool dynamic;
    bool uses_mpi;
    bool starts_ranks;
} Program;

/* Such as mpirun.openmpi, too. */
static bool is_launcher(const char *name)
{
    static const char *const launchers[] = {"mpirun", "mpiexec", "srun", NULL};
    g_autofree char *base = g_path_get_basename(name);
    base[strcspn(base, ".")] = '\0';
    return g_strv_contains(launchers, base);
}

static bool names_a_loader(const char *elf, size_t size)
{
    const ElfW(Ehdr) *header = (const void *)elf;
    size_t offset = header->e_phoff;
    for (size_t i = 0; i < header->e_phnum && offset <= size - sizeof(ElfW(Phdr)); i++) {
        ElfW(Phdr) segment;
        memcpy(&segment, elf + offset, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return true;
        offset += sizeof segment;
    }
    return false;
}

static Program examine(const char *name)
{
    Program program = {.starts_ranks = is_launcher(name)};
    g_autofree char *path = g_find_program_in_path(name);
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file)
        return program;
    const char *bytes = g_mapped_file_get_contents(file);
    const size_t size = g_mapped_file_get_length(file);
    if (size < sizeof(ElfW(Ehdr)) || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return program;
    program.compiled = true;
    program.dynamic = names_a_loader(bytes, size);
    program.uses_mpi = memmem(bytes, MIN(size, LIBRARY_NAMES_WITHIN), "libmpi", strlen("libmpi")) != NULL;
    return program;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Where the recorder may be, in order: beside the executable in a build, in ../lib once installed, and where
 * a user without root or an environment module puts one for a static profkit. */
static GPtrArray *list_library_folders(const char *self)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    char *beside = g_path_get_dirname(self);
    g_ptr_array_add(folders, beside);
    g_ptr_array_add(folders, g_canonicalize_filename("../lib", beside));
    const char *library_path = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) listed = g_strsplit(library_path ? library_path : "", ":", 0);
    for (char **folder = listed; *folder; folder++) {
        if (g_path_is_absolute(*folder))
            g_ptr_array_add(folders, g_strdup(*folder));
    }
    const char *home = g_getenv("HOME"); /* a batch job may have none */
    if (home && g_path_is_absolute(home))
        g_ptr_array_add(folders, g_build_filename(home, ".local/lib", NULL));
    return folders;
}

static char *find_libraries(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autoptr(GPtrArray) folders = list_library_folders(self);
    for (guint i = 0; i < folders->len; i++) {
        if (has_file(folders->pdata[i], "libprofkit.so"))
            return g_strdup(folders->pdata[i]);
    }
    g_set_error(
        error, PROFKIT_ERROR, ERROR_INPUT,
        "the recorder, libprofkit.so, is not in %s, %s, $LD_LIBRARY_PATH or ~/.local/lib. Build it on this "
        "machine, in profkit's sources: make recorder install-recorder PREFIX=~/.local",
        (const char *)folders->pdata[0], (const char *)folders->pdata[1]);
    return NULL;
}

static void append_to_variable(const char *name, const char *item)
{
    const char *old = g_getenv(name);
    g_autofree char *value = old && *old ? g_strconcat(old, ":", item, NULL) : g_strdup(item);
    g_setenv(name, value, TRUE);
}

/* The loader splits LD_PRELOAD at blanks, but not LD_LIBRARY_PATH. */
static void preload(const char *folder, const char *library)
{
    g_autofree char *path = g_build_filename(folder, library, NULL);
    append_to_variable("LD_PRELOAD", strchr(folder, ' ') ? library : path);
}

/* A rank may load its MPI later, or through a script. The dispatcher does nothing until MPI is called. */
static void load_mpi_dispatcher(const Arguments *arguments, Program program, const char *folder)
{
    const bool may_use_mpi = program.uses_mpi || program.starts_ranks || launcher_find();
    if (!has_file(folder, "libprofkit-mpi.so")) {
        if (switch_of(arguments, "mpi", program.uses_mpi))
            say("warning: communication is not recorded, because the recorder was built without mpicc");
    } else if (switch_of(arguments, "mpi", may_use_mpi)) {
        preload(folder, "libprofkit-mpi.so");
    }
}

static bool load_libraries(const Arguments *arguments, Program program, GError **error)
{
    g_autofree char *folder = find_libraries(error);
    if (!folder)
        return false;
    if (strchr(folder, ':')) {
        return fail(error, ERROR_INPUT,
                    "%s: the loader cannot take libraries from a path with a colon; move profkit", folder);
    }
    if (strchr(folder, ' '))
        append_to_variable("LD_LIBRARY_PATH", folder);
    preload(folder, "libprofkit.so");
    if (given(arguments, "sockets"))
        preload(folder, "libprofkit-sockets.so");
    load_mpi_dispatcher(arguments, program, folder);
    /* AddressSanitizer otherwise refuses to start behind a preloaded library. */
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

/* Before the run, which may be a long one. */
static bool check_folder(const char *given_folder, GError **error)
{
    const char *folder = given_folder ? given_folder : ".";
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0) {
        return fail(error, ERROR_INPUT, "%s: %s; set PROFKIT_DIR to a folder that can take the profile",
                    folder, g_strerror(errno));
    }
    /* The same folder for every process, wherever it starts. */
    g_autofree char *absolute = realpath(folder, NULL);
    if (absolute)
        g_setenv("PROFKIT_DIR", absolute, TRUE);
    return true;
}

static bool is_sampling(const Arguments *arguments)
{
    return g_strcmp0(value_of(arguments, "method"), "interval") != 0;
}

static bool check_usage(const Arguments *arguments, GError **error)
{
    if (!arguments->operand_count)
        return fail(error, ERROR_USAGE, "name the program to run: profkit record -- PROGRAM [ARGUMENT...]");
    if (!is_sampling(arguments) && (given(arguments, "rate") || given(arguments, "no-stacks")))
        return fail(error, ERROR_USAGE, "--rate and --no-stacks are for --method sampling");
    gint64 rate = 0;
    return number_of(arguments, "rate", 1, HIGHEST_RATE, &rate, error);
}

static void pass_options(const Arguments *arguments)
{
    g_setenv("PROFKIT_METHOD", is_sampling(arguments) ? "sampling" : "interval", TRUE);
    if (given(arguments, "rate"))
        g_setenv("PROFKIT_RATE", value_of(arguments, "rate"), TRUE);
    if (given(arguments, "no-stacks"))
        g_setenv("PROFKIT_STACKS", "0", TRUE);
}

/* What tells the processes that come from this command from those of any other. */
static void name_this_launch(Program program)
{
    const gint64 microseconds = g_get_real_time();
    g_autofree char *pid = g_strdup_printf("%d", (int)getpid());
    g_autofree char *start = g_strdup_printf("%" G_GINT64_FORMAT, microseconds * 1000);
    g_autofree char *job =
        g_strdup_printf("%s-%s-%" G_GINT64_FORMAT, g_get_host_name(), pid, microseconds / G_USEC_PER_SEC);
    g_setenv("PROFKIT_RECORD_JOB", job, TRUE);
    g_setenv("PROFKIT_RECORD_START", start, TRUE);
    /* This process writes a file even if it has nothing to say. */
    if (program.compiled && !program.starts_ranks)
        g_setenv("PROFKIT_RECORD_PID", pid, TRUE);
}

static bool prepare(const Arguments *arguments, GError **error)
{
    if (!check_usage(arguments, error))
        return false;
    const char *folder = g_getenv("PROFKIT_DIR");
    if (folder && !*folder)
        return true;

    const Program program = examine(arguments->operands[0]);
    if (program.compiled && !program.dynamic) {
        say("warning: %s is linked statically, so it records only intervals, and only if linked with "
            "libprofkit.a",
            arguments->operands[0]);
    }
    if (!check_folder(folder, error))
        return false;
    pass_options(arguments);
    name_this_launch(program);
    return load_libraries(arguments, program, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    if (!prepare(arguments, error))
        return STATUS_INPUT;
    const char *name = arguments->operands[0];
    execvp(name, (char *const *)arguments->operands);
    const int cause = errno;
    const bool is_here =
        cause == ENOENT && !strchr(name, '/') && g_file_test(name, G_FILE_TEST_IS_EXECUTABLE);
    say("cannot run %s: %s%s", name, g_strerror(cause),
        is_here ? "; put ./ before a program in this folder" : "");
    return (ExitStatus)(cause == ENOENT ? STATUS_NO_SUCH_PROGRAM : STATUS_CANNOT_RUN);
}

static const Option options[] = {
    {"method", "METHOD",
     "sample any program's stacks (the default), or time every call of an instrumented one",
     CHOICES("sampling", "interval")},
    {"rate", "HZ", "samples a second of each thread's CPU time; 200 by default"},
    {"no-stacks", NULL, "sample only the innermost routine"},
    {"sockets", NULL, "also record TCP and UDP sends and receives"},
    {"mpi", NULL, "record MPI calls; the default for a program that links MPI or is given a rank"},
    {"no-mpi", NULL, "do not record MPI calls"},
    {0},
};

static const Example examples[] = {
    {"profkit record -- ./app input.dat", "sample a program; then `profkit import app`"},
    {"mpirun -n 4 profkit record --method interval -- ./lu", "time every call and message on four ranks"},
    {0},
};

const Command record_command = {
    .name = "record",
    .operands = "[--] PROGRAM [ARGUMENT...]",
    .summary = "run a program and write its profile",
    .description =
        "Runs a program, and writes PROGRAM_s_PEER.out (sampling) or PROGRAM_i_PEER.out (interval) for each "
        "of its processes, in $PROFKIT_DIR or the working folder. Sampling needs no rebuild, and sees shared "
        "libraries and all threads. "
        "The interval method needs -finstrument-functions or the calls of profkit.h. The exit status is the "
        "program's.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .names = NAMES_PROGRAM,
    .stops_at_operand = true,
    .becomes_program = true,
    .run = run,
};
