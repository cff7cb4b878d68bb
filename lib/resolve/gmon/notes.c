#include "lib/resolve/gmon/notes.h"

#include "lib/resolve/gmon/openers.h"
#include "lib/resolve/gmon/suspects.h"
#include "lib/source/path.h"

#include <inttypes.h>

#define SAMPLING_COMMAND "profkit record --method sampling -- PROGRAM"

enum { BIN_CAPACITY = 65536, NEARLY_FULL_BIN = BIN_CAPACITY / 4 * 3, WIDE_BIN_BYTES = 16 };

/* Over all items and peers. The summary may be NULL. */
static Figure sum_of(const Summary *summary, Slot slot)
{
    const Id last = summary ? summary_last_item(summary) : NO_ID;
    Figure sum = 0;
    for (Id id = 1; id <= last; id++) {
        const Tally *tally = summary_tally(summary, id);
        if (tally)
            figure_add(&sum, tally->sums[slot]);
    }
    return sum;
}

static void note_no_samples(const GmonProgram *program, Run *run)
{
    static const char *const sleeping[] = {"sleep",           "usleep",          "nanosleep",
                                           "clock_nanosleep", "_gfortran_sleep", NULL};
    if (program->finest_bins.bins == 0) {
        run_note(run, NOTE_SAMPLES, "The file has no histogram, so it gives counts but no times.");
    } else if (symbol_table_imports(program->module->binary->symbols, sleeping)) {
        run_note(run, NOTE_SAMPLES,
                 "No samples: -pg samples only CPU time, and this program sleeps. To see wall-clock time, "
                 "build with -finstrument-functions and run: profkit record --method interval -- PROGRAM");
    } else {
        run_note(run, NOTE_SAMPLES,
                 "No samples: -pg samples only CPU time in the executable's own code. The run was too short, "
                 "or spent its time waiting or in shared libraries. Run it for longer, or run: %s",
                 SAMPLING_COMMAND);
    }
}

static void note_wrap_around(const GmonProgram *program, Run *run)
{
    if (program->fullest_bin < NEARLY_FULL_BIN || program->fullest_bin >= BIN_CAPACITY)
        return;
    run_note(run, "wrap-around",
             "One histogram bin holds %" PRIu32 " samples. Bins wrap around to 0 at %d, so a hotter one may "
             "have lost time; profile a shorter run.",
             program->fullest_bin, BIN_CAPACITY);
}

static void note_bin_width(const BinLayout *layout, Run *run, Figure time)
{
    const WideFigure bytes = layout->high - layout->low;
    const uint64_t width = (uint64_t)((bytes + layout->bins / 2) / layout->bins);
    g_autofree char *text = g_strdup_printf("%" PRIu64, width);
    dictionary_set(run->facts, FACT_BIN_BYTES, text);
    if (time > 0 && width >= WIDE_BIN_BYTES) {
        run_note(run, NOTE_WIDE_BINS,
                 "Each histogram bin covers %s bytes, so lines and small routines are approximate.", text);
    }
}

static void note_calls(const SymbolTable *symbols, Run *run, Figure calls)
{
    static const char *const counting[] = {"mcount",     "_mcount",      "__mcount",
                                           "__fentry__", "__gnu_mcount", NULL};
    static const char *const threading[] = {"pthread_create",   "thrd_create",
                                            "GOMP_parallel",    "GOMP_teams",
                                            "__kmpc_fork_call", "_ZNSt6thread15_M_start_thread",
                                            "_ZN3tbb",          NULL};
    if (calls == 0 && !symbol_table_mentions(symbols, counting)) {
        run_note(run, NOTE_NO_CALLS,
                 "No calls were counted: the code was compiled without -pg. Give -pg when compiling as well "
                 "as when linking.");
    }
    if (calls > 0 && symbol_table_mentions(symbols, threading)) {
        run->flags |= RUN_LOSSY_CALLS;
        run_note(run, NOTE_LOSSY_CALLS,
                 "The program can start threads, and -pg loses calls that two threads make at once: call "
                 "counts may be too low. One thread gives exact counts.");
    }
}

/* Every counted call went through mcount, which the histogram does not cover if it is in the C library. */
static void note_mcount(const SymbolTable *symbols, Run *run, Figure calls, Figure time)
{
    enum { LEAST_NANOSECONDS = 5, MOST_NANOSECONDS = 20, WORTH_SAYING_DIVISOR = 10 };
    static const char *const counting[] = {"mcount", "_mcount", "__fentry__", NULL};
    const double least = (double)calls * LEAST_NANOSECONDS;
    if (time == 0 || least < (double)time / WORTH_SAYING_DIVISOR || !symbol_table_imports(symbols, counting))
        return;
    run_note(
        run, NOTE_MCOUNT,
        "The time of -pg's own mcount is missing from this profile: it counted %.3g million calls, which "
        "take an estimated %.2g to %.2g s, beside the %.2g s seen. Sampling a build without -pg avoids it.",
        (double)calls / 1e6, least / SECOND, (double)calls * MOST_NANOSECONDS / SECOND, figure_seconds(time));
}

static void note_newer_executable(const GmonProgram *program, Run *run)
{
    const double seconds_to_copy_both = 0.5;
    const Binary *binary = program->module->binary;
    if (program->first_written == 0 || binary->modified <= program->first_written + seconds_to_copy_both)
        return;
    run_note(run, "newer executable",
             "%s is newer than the profile. If it was rebuilt after the run, names and lines may be wrong.",
             source_name(binary->path));
}

static void note_missing_lines(const Module *module, Run *run, const Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (catalog_routine(catalog, id)->file)
            return;
    }
    if (source_map_root(module->sources))
        return;
    run_note(run, NOTE_DEBUG_INFORMATION, "%s has no debug information; compile with -g to see source lines.",
             source_name(module->binary->path));
}

static void note_shared_libraries(const SampledProgram *sampled, Run *run)
{
    g_autofree char *suspects = describe_suspects(sampled);
    if (!suspects)
        return;
    run_note(run, NOTE_SHARED_LIBRARIES,
             "Time in shared libraries is missing from this profile. Suspects, not measured: %s. To measure "
             "them, run: %s",
             suspects, SAMPLING_COMMAND);
}

void add_gmon_notes(const GmonProgram *program, Run *run, const Counter *counter, Catalog *catalog,
                    Summary *const summaries[KIND_COUNT])
{
    const Module *module = program->module;
    const bool has_histogram = program->finest_bins.bins > 0;
    const Figure time = sum_of(summaries[KIND_ROUTINE], SLOT_SELF);
    if (time == 0) {
        note_no_samples(program, run);
    } else {
        note_missing_lines(module, run, catalog);
    }
    note_wrap_around(program, run);
    const Figure calls = sum_of(summaries[KIND_ARC], SLOT_CALLS);
    note_calls(module->binary->symbols, run, calls);
    note_mcount(module->binary->symbols, run, calls, time);
    note_newer_executable(program, run);
    note_openers(module, run);
    if (has_histogram)
        note_bin_width(&program->finest_bins, run, time);
    if (has_histogram && summaries[KIND_ROUTINE]) {
        const SampledProgram sampled = {.module = module,
                                        .catalog = catalog,
                                        .routines = summaries[KIND_ROUTINE],
                                        .time = time,
                                        .sample_period = counter->sample_period};
        note_shared_libraries(&sampled, run);
    }
}
