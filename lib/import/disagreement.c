#include "lib/import/disagreement.h"

#include "lib/source/path.h"

#include <string.h>

/* The ranks of a job are all alive at some moment, so the times that their files state overlap. In seconds:
 */
enum {
    CLOCK_SKEW = 2,           /* between nodes */
    LONGEST_LAUNCH = 10 * 60, /* allowed to a file that states only its start or its end */
};

static void add_to_job(InputFile *file, const char *words)
{
    char *job = file->identity.job;
    file->identity.job = job ? g_strconcat(job, ", ", words, NULL) : g_strdup(words);
    g_free(job);
}

/* By name alone, since each node may run its own copy. */
static bool differ_in_program(const GPtrArray *files)
{
    const char *first = NULL;
    for (guint i = 0; i < files->len; i++) {
        const char *program = file_at(files, i)->identity.program;
        if (!program)
            continue;
        if (!first)
            first = source_name(program);
        if (strcmp(source_name(program), first) != 0)
            return true;
    }
    return false;
}

static void mark_programs(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        InputFile *file = file_at(files, i);
        if (file->identity.program)
            add_to_job(file, source_name(file->identity.program));
    }
}

static int64_t earliest_start(const InputFile *file)
{
    const Lifetime *lifetime = &file->identity.lifetime;
    return lifetime->start ? lifetime->start : lifetime->end - LONGEST_LAUNCH;
}

static int64_t latest_end(const InputFile *file)
{
    const Lifetime *lifetime = &file->identity.lifetime;
    return lifetime->end ? MAX(lifetime->start, lifetime->end) : lifetime->start + LONGEST_LAUNCH;
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
    return COMPARE(earliest_start(*(InputFile *const *)left), earliest_start(*(InputFile *const *)right));
}

/* Those that state a time, by their start. */
static GPtrArray *dated_files(const GPtrArray *files)
{
    GPtrArray *dated = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        const Lifetime *lifetime = &file_at(files, i)->identity.lifetime;
        if (lifetime->start || lifetime->end)
            g_ptr_array_add(dated, file_at(files, i));
    }
    g_ptr_array_sort(dated, compare_starts);
    return dated;
}

/* The index past the files that overlap with the one at `first`, directly or through others. */
static guint end_of_overlap(const GPtrArray *dated, guint first)
{
    int64_t end = latest_end(file_at(dated, first));
    guint next = first + 1;
    while (next < dated->len && earliest_start(file_at(dated, next)) <= end + CLOCK_SKEW) {
        end = MAX(end, latest_end(file_at(dated, next)));
        next++;
    }
    return next;
}

static char *describe_time(const InputFile *file)
{
    const Lifetime *lifetime = &file->identity.lifetime;
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(lifetime->start ? lifetime->start : lifetime->end);
    return time ? g_date_time_format(time, "run on %F at %T") : g_strdup("run at an impossible time");
}

static void mark_times(const GPtrArray *dated)
{
    guint first = 0;
    while (first < dated->len) {
        const guint end = end_of_overlap(dated, first);
        g_autofree char *words = describe_time(file_at(dated, first));
        for (guint i = first; i < end; i++)
            add_to_job(file_at(dated, i), words);
        first = end;
    }
}

void mark_disagreements(const GPtrArray *files)
{
    if (differ_in_program(files))
        mark_programs(files);
    g_autoptr(GPtrArray) dated = dated_files(files);
    if (dated->len > 0 && end_of_overlap(dated, 0) < dated->len)
        mark_times(dated);
}
