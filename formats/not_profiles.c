#include "formats/not_profiles.h"

#include "formats/format.h"
#include "formats/stray_characters.h"
#include "lib/util/limits.h"

#include <string.h>

#define PERF_DATA_ADVICE \
    "this is perf's own file; import its text: perf script -i FILE -F +pid | profkit import -"
#define ANNOTATE_RULE "--------------------------------------------------------------------------------\n"
#define ARCHIVE_ADVICE "this is an archive; unpack it, and import the folder"
#define PACKED_ADVICE(tool) "only gzip is unpacked on import; run `" tool " -d` on this file first"
#define UTF16_ADVICE(encoding)                                                                     \
    "this is UTF-16 without a byte-order mark; convert it: iconv -f " encoding " -t UTF-8 FILE | " \
    "profkit import -"

static const struct {
    const char *magic;
    const char *advice;
} known_openings[] = {
    {"SQLite format 3",
     "this is a database, not a profile; name a store with --store, or combine stores with `profkit merge`"},
    {"PERFILE2", PERF_DATA_ADVICE},
    {"2ELIFREP", PERF_DATA_ADVICE}, /* from a big-endian machine */
    {"# To display the perf.data header",
     "this is what `perf report` prints; import the samples: perf script | profkit import -"},
    {ANNOTATE_RULE "Profile data file '",
     "this is what callgrind_annotate prints; import the file that its second line names"},
    {"PK\3\4", ARCHIVE_ADVICE},
    {"\3757zXZ", PACKED_ADVICE("xz")},
    {"\x28\xb5\x2f\xfd", PACKED_ADVICE("zstd")},
    {"BZh9", PACKED_ADVICE("bzip2")},
    {"adcg", "this is gcov's own counter file; run `gcov` on it, and import what that writes"},
    {"oncg", "this is gcov's own notes file; run `gcov` on it, and import what that writes"},
};

/* Whether it starts with ASCII characters in two bytes each. */
static bool is_utf16(const Input *input, bool big_endian)
{
    enum { TELLING_BYTES = 16 };
    if (input->size < TELLING_BYTES)
        return false;
    for (size_t i = 0; i < TELLING_BYTES; i += 2) {
        const char high = input->data[big_endian ? i : i + 1];
        const char low = input->data[big_endian ? i + 1 : i];
        if (high != 0 || !(g_ascii_isgraph(low) || g_ascii_isspace(low)))
            return false;
    }
    return true;
}

/* The text of its files shows through, and would be read as one file. */
static bool is_tar(const Input *input)
{
    enum { MAGIC_OFFSET = 257, HEADER_BYTES = 512 };
    if (input->size < HEADER_BYTES || memcmp(input->data + MAGIC_OFFSET, "ustar", strlen("ustar")) != 0)
        return false;
    return memchr(input->data, '\0', HEADER_BYTES) != NULL;
}

/* "12: " from srun --label, or "[1,12]<stdout>:" from mpirun --tag-output. */
static bool has_rank_label(const char *line)
{
    const char *label = line + strspn(line, " ");
    if (*label == '[') {
        const char *numbers = label + 1;
        return g_str_has_prefix(numbers + strspn(numbers, "0123456789,"), "]<std");
    }
    const char *after_rank = label + strspn(label, "0123456789");
    return after_rank > label && (g_str_has_prefix(after_rank, ": ") || strcmp(after_rank, ":") == 0);
}

static bool is_labelled_by_launcher(const Input *input)
{
    enum { TELLING_LINES = 5 };
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = lines_next(&lines));) {
        /* The opening may stop inside a label. */
        if (lines.ended && !has_rank_label(line))
            return false;
    }
    return lines.number >= TELLING_LINES;
}

static bool has_first_thread_beside(const Input *input)
{
    g_autofree char *path = g_strconcat(input->path, "-01", NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

const char *why_not_a_profile(const Input *opening)
{
    if (opening->size == 0 && has_first_thread_beside(opening)) {
        return "the file is empty, as Callgrind leaves it with --separate-threads=yes; import the threads' "
               "files beside it: FILE-*";
    }
    if (opening->size == 0) {
        return "the file is empty; the program may have been killed before it wrote its profile, or the disk "
               "was full";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known_openings); i++) {
        if (input_starts_with(opening, known_openings[i].magic))
            return known_openings[i].advice;
    }
    if (is_labelled_by_launcher(opening)) {
        return "each line starts with a rank's label, as from `srun --label` or `mpirun --tag-output`; take "
               "one rank's lines without it, as in: sed -n 's/^ *0: //p' FILE | profkit import -";
    }
    if (is_tar(opening))
        return ARCHIVE_ADVICE;
    if (is_utf16(opening, false))
        return UTF16_ADVICE("UTF-16LE");
    if (is_utf16(opening, true))
        return UTF16_ADVICE("UTF-16BE");
    return NULL;
}

/* The number of an early line that stops the probes; 0 if there is none. JSON and XML are not read by lines.
 */
static unsigned find_too_long_line(const Input *input)
{
    enum { PROBED_LINES = 2000 };
    if (input->size <= LIMIT_LINE_BYTES || memchr(input->data, '\0', INPUT_OPENING_BYTES))
        return 0;
    if (input_starts_with(input, "{") || input_starts_with(input, "<"))
        return 0;
    g_auto(Lines) lines = lines_start(input);
    while (lines.number < PROBED_LINES && lines_next(&lines))
        continue;
    return lines.too_long ? lines.number : 0;
}

static const Format *format_by_usual_name(const Input *input)
{
    for (const Format *const *format = formats_all(); *format; format++) {
        if ((*format)->usual_name && g_pattern_match_simple((*format)->usual_name, input_name(input)))
            return *format;
    }
    return NULL;
}

char *why_unrecognised(const Input *whole)
{
    const unsigned long_line = find_too_long_line(whole);
    if (long_line > 0) {
        return g_strdup_printf("%s:%u: the line is longer than %ld MiB", whole->path, long_line,
                               LIMIT_LINE_BYTES / MEBIBYTE);
    }
    const char *advice = stray_characters_advice(whole->data, whole->size);
    if (*advice) {
        return g_strdup_printf("%s: as it is, this is not a profile in any format that profkit reads%s",
                               whole->path, advice);
    }
    const Format *format = format_by_usual_name(whole);
    if (!format)
        return NULL;
    return g_strdup_printf("%s: it is named as a %s file, but is damaged, cut short or something else; "
                           "`--input-format %s` says what is wrong with it",
                           whole->path, format->name, format->name);
}
