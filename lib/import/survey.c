#include "lib/import/survey.h"

#include "formats/detect.h"
#include "lib/util/parallel.h"

enum { FILES_WORTH_A_THREAD = 64 };

typedef struct {
    const GPtrArray *files;
    const Format *forced;
    gint next;
    guint end;
} Survey;

static const Format *detect(InputFile *file, const Input *input, ProbeScope scope)
{
    const Detection detection = detect_format(formats_all(), input, scope);
    return detection_check(&detection, input, &file->failure) ? detection.format : NULL;
}

static void recognise(InputFile *file, const Format *format, const Input *input)
{
    file->format = format;
    if (format && format->identify)
        format->identify(input, &file->identity);
}

/* ASCII characters with a zero byte after each (at 1) or before it (at 0). */
static bool looks_wide(const Input *input, size_t zero_at)
{
    enum { TELLING_BYTES = 16 };
    for (size_t i = 0; i < TELLING_BYTES; i++) {
        if (i >= input->size ||
            (i % 2 == zero_at ? input->data[i] != 0
                              : !g_ascii_isgraph(input->data[i]) && !g_ascii_isspace(input->data[i])))
            return false;
    }
    return true;
}

#define ARCHIVE_ADVICE "this is an archive; unpack it, and import the folder"
#define PACKED_ADVICE(tool) "only gzip is unpacked on import; run `" tool " -d` on this file first"

/* The text of its files shows through, and would be read as one file. */
static bool is_tar(const Input *input)
{
    enum { MAGIC_AT = 257, HEADER_BYTES = 512 };
    return input->size >= HEADER_BYTES && memcmp(input->data + MAGIC_AT, "ustar", strlen("ustar")) == 0 &&
           memchr(input->data, 0, HEADER_BYTES);
}

/* "12: " from srun --label, or "[1,12]<stdout>:" from mpirun --tag-output. */
static bool has_rank_label(const char *line)
{
    line += strspn(line, " ");
    const size_t digits = strspn(line, "0123456789");
    if (*line == '[')
        return g_str_has_prefix(line + 1 + strspn(line + 1, "0123456789,"), "]<std");
    return digits && line[digits] == ':' && (line[digits + 1] == ' ' || !line[digits + 1]);
}

static bool is_labelled_by_launcher(const Input *input)
{
    enum { TELLING_LINES = 5 };
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = lines_next(&lines)) && lines.ended;) {
        if (!has_rank_label(line))
            return false;
    }
    return lines.number >= TELLING_LINES;
}

/* Files that users pass by mistake, and what to do instead. */
static const char *why_no_profile(const Input *input)
{
    static const struct {
        const char *magic;
        const char *advice;
    } known[] = {
        {"SQLite format 3", "this is a database, not a profile; name a store with --store, or combine stores "
                            "with `profkit merge`"},
        {"PERFILE2", "this is perf's own file; import its text: perf script -i FILE | profkit import -"},
        {"# To display the perf.data header",
         "this is what `perf report` prints; import the samples: perf script | profkit import -"},
        {"PK\3\4", ARCHIVE_ADVICE},
        {"\xfd"
         "7zXZ",
         PACKED_ADVICE("xz")},
        {"\x28\xb5\x2f\xfd", PACKED_ADVICE("zstd")},
        {"BZh9", PACKED_ADVICE("bzip2")},
        {"adcg", "this is gcov's own counter file; run `gcov` on it, and import what that writes"},
        {"oncg", "this is gcov's own notes file; run `gcov` on it, and import what that writes"},
    };
    if (input->size == 0) {
        return "the file is empty; the program may have been killed before it wrote its profile, or the disk "
               "was full";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (input->size >= strlen(known[i].magic) &&
            memcmp(input->data, known[i].magic, strlen(known[i].magic)) == 0)
            return known[i].advice;
    }
    if (is_labelled_by_launcher(input)) {
        return "each line starts with a rank's label, as from `srun --label` or `mpirun --tag-output`; take "
               "one "
               "rank's lines without it, as in: sed -n 's/^ *0: //p' FILE | profkit import -";
    }
    if (is_tar(input))
        return ARCHIVE_ADVICE;
    if (looks_wide(input, 1)) {
        return "this is UTF-16 without a byte-order mark; convert it: iconv -f UTF-16LE -t UTF-8 FILE | "
               "profkit import -";
    }
    if (looks_wide(input, 0)) {
        return "this is UTF-16 without a byte-order mark; convert it: iconv -f UTF-16BE -t UTF-8 FILE | "
               "profkit import -";
    }
    return NULL;
}

/* Any table of two integers looks like Sun's .d file, so in a folder the name must agree. */
static bool is_named_as_required(const InputFile *file)
{
    return strcmp(file->format->name, "tcov-d") != 0 || g_str_has_suffix(file->path, ".d") ||
           g_str_has_suffix(file->path, ".d.gz");
}

static void survey_file(InputFile *file, const Format *forced)
{
    file->surveyed = true;
    const bool rereadable = strcmp(file->path, "-") != 0 &&
                            (file->name_offset || g_file_test(file->path, G_FILE_TEST_IS_REGULAR));
    g_autoptr(Input) input = (rereadable ? input_open_opening : input_open)(file->path, &file->failure);
    if (!input)
        return;
    file->executable = looks_executable(input);
    const char *advice = why_no_profile(input);
    if (advice) {
        g_set_error(&file->failure, PROFKIT_ERROR, input->size ? ERROR_NO_DATA : ERROR_INPUT, "%s: %s",
                    file->path, advice);
    }
    if (file->executable || advice)
        return;

    recognise(file, forced ? forced : detect(file, input, PROBE_OPENING), input);
    if (!file->format && !file->failure) {
        if (!input->whole) {
            input_destroy(input);
            input = input_open(file->path, &file->failure);
        }
        if (input)
            recognise(file, detect(file, input, PROBE_WHOLE), input);
    }
    if (file->format && !forced && file->name_offset && !is_named_as_required(file))
        file->format = NULL;
    if (!rereadable)
        file->kept = g_steal_pointer(&input);
}

static void survey_some(void *context, guint worker)
{
    (void)worker;
    Survey *survey = context;
    for (guint index; (index = (guint)g_atomic_int_add(&survey->next, 1)) < survey->end;) {
        if (!file_at(survey->files, index)->surveyed)
            survey_file(file_at(survey->files, index), survey->forced);
    }
}

void survey_files(const GPtrArray *files, guint first, guint end, const Format *forced)
{
    Survey survey = {files, forced, (gint)first, end};
    parallel_run(parallel_width((end - first) / FILES_WORTH_A_THREAD), survey_some, &survey);
}
