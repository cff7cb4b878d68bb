/* What a user should know before trusting a gmon profile. Each note needs a reason in the data. */
#include "lib/resolve/resolve_private.h"

#include <inttypes.h>

enum { BIN_CAPACITY = 65536, NEARLY_FULL_BIN = BIN_CAPACITY / 4 * 3, WIDE_BIN_BYTES = 16 };

static Figure sum_of(const GmonRun *gmon, Kind kind, Slot slot)
{
    const Summary *summary = gmon->summaries[kind];
    Figure sum = 0;
    for (Id id = 1; summary && id <= summary_last_item(summary); id++) {
        const Tally *tally = summary_tally(summary, id);
        if (tally)
            figure_add(&sum, tally->sums[slot]);
    }
    return sum;
}

static void note_no_samples(const GmonRun *gmon)
{
    static const char *const sleeping[] = {"sleep",           "usleep",          "nanosleep",
                                           "clock_nanosleep", "_gfortran_sleep", NULL};
    if (gmon->findings->layout.bins == 0) {
        run_note(gmon->run, "samples", "The file has no histogram, so it gives counts but no times.");
    } else if (binary_imports(gmon->program->binary, sleeping)) {
        run_note(gmon->run, "samples",
                 "No samples: -pg samples only CPU time, and this program sleeps. To see wall-clock time, "
                 "build with "
                 "-finstrument-functions and run: profkit record --method interval -- PROGRAM");
    } else {
        run_note(gmon->run, "samples",
                 "No samples: -pg samples only CPU time in the executable's own code. The run was too short, "
                 "or spent "
                 "its time waiting or in shared libraries. Run it for longer, or run: " SAMPLING_COMMAND);
    }
}

static void note_samples(const GmonRun *gmon)
{
    Run *run = gmon->run;
    const GmonFindings *findings = gmon->findings;

    if (gmon->time == 0)
        note_no_samples(gmon);

    if (findings->fullest_bin >= NEARLY_FULL_BIN && findings->fullest_bin < BIN_CAPACITY) {
        run_note(run, "wrap-around",
                 "One histogram bin holds %" PRIu32
                 " samples. Bins wrap around to 0 at %d, so a hotter one may have "
                 "lost time; profile a shorter run.",
                 findings->fullest_bin, BIN_CAPACITY);
    }
    const uint64_t bins = findings->layout.bins;
    const uint64_t width =
        bins ? (uint64_t)(((WideFigure)(findings->layout.high - findings->layout.low) + bins / 2) / bins) : 0;
    g_autofree char *width_text = g_strdup_printf("%" PRIu64, width);
    if (bins > 0)
        dictionary_set(run->facts, FACT_BIN_BYTES, width_text);
    if (gmon->time > 0 && width >= WIDE_BIN_BYTES) {
        run_note(run, "wide bins",
                 "Each histogram bin covers %" PRIu64 " bytes, so lines and small routines are approximate.",
                 width);
    }
}

static void note_calls(const GmonRun *gmon)
{
    static const char *const counting[] = {"mcount",     "_mcount",      "__mcount",
                                           "__fentry__", "__gnu_mcount", NULL};
    static const char *const threading[] = {"pthread_create",   "thrd_create",
                                            "GOMP_parallel",    "GOMP_teams",
                                            "__kmpc_fork_call", "_ZNSt6thread15_M_start_thread",
                                            "_ZN3tbb",          NULL};
    const Binary *binary = gmon->program->binary;
    const bool has_calls = sum_of(gmon, KIND_ARC, SLOT_CALLS) > 0;
    if (!has_calls && !binary_mentions(binary, counting)) {
        run_note(gmon->run, "calls",
                 "No calls were counted: the code was compiled without -pg. Give -pg when compiling as well "
                 "as when "
                 "linking.");
    }
    if (has_calls && binary_mentions(binary, threading)) {
        gmon->run->flags |= RUN_LOSSY_CALLS;
        run_note(gmon->run, "threads",
                 "The program can start threads, and -pg loses calls that two threads make at once: call "
                 "counts may be "
                 "too low. One thread gives exact counts.");
    }
}

static void note_executable(const GmonRun *gmon)
{
    const double copying_time = 0.5;
    const BinaryInfo *info = binary_info(gmon->program->binary);
    g_autofree char *name = g_path_get_basename(info->path);
    if (gmon->findings->oldest != 0 && info->modified > gmon->findings->oldest + copying_time) {
        run_note(
            gmon->run, "newer executable",
            "%s is newer than the profile. If it was rebuilt after the run, names and lines may be wrong.",
            name);
    }
    bool has_lines = false;
    for (Id id = 1; !has_lines && id <= catalog_last_routine(gmon->catalog); id++)
        has_lines = catalog_routine(gmon->catalog, id)->file != NULL;
    if (!has_lines && gmon->time > 0 && !source_map_root(gmon->program->sources)) {
        run_note(gmon->run, "debug information",
                 "%s has no debug information; compile with -g to see source lines.", name);
    }
}

void note_gmon_run(GmonRun *gmon)
{
    gmon->time = sum_of(gmon, KIND_ROUTINE, SLOT_SELF);
    note_samples(gmon);
    note_calls(gmon);
    note_executable(gmon);
    if (gmon->findings->layout.bins > 0)
        note_suspects(gmon);
}
