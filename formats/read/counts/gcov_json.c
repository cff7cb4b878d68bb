/* gcov --json-format, versions 1 and 2. With --stdout, one document follows another. */
#include "formats/read/counts/counts_file.h"

#include <jansson.h>
#include <string.h>

static Confidence probe(const Input *input)
{
    const size_t start = input_skip_space(input, 0);
    if (start == input->size || input->data[start] != '{' || !input_contains(input, "\"files\""))
        return CONFIDENCE_NONE;
    const bool has_key_of_gcov =
        input_contains(input, "\"gcc_version\"") || input_contains(input, "\"unexecuted_block\"");
    return confidence_if(has_key_of_gcov, CONFIDENCE_CERTAIN);
}

static bool get_count(Reading *reading, const json_t *object, const char *key, Count *count)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value)) {
        *count = count_of_signed(reading, json_integer_value(value));
        return true;
    }
    if (json_is_real(value)) {
        /* gcc 9 wrote large counts with six significant digits. */
        *count = count_of_real(reading, json_real_value(value));
        return true;
    }
    return false;
}

static bool fail_entry_lacks(const CountsFile *file, const char *array, size_t index, const char *keys,
                             GError **error)
{
    return reading_fail(file->reading, error, "entry %zu of the %s of %s lacks %s; run gcov again", index + 1,
                        array, file->section.path, keys);
}

static bool read_lines(CountsFile *file, const json_t *lines, GError **error)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const json_t *number = json_object_get(line, "line_number");
        Count count;
        if (!json_is_integer(number) || !get_count(file->reading, line, "count", &count))
            return fail_entry_lacks(file, "lines", i, "a number in `line_number` or `count`", error);
        if (!counts_add_line(file, json_integer_value(number), count, NULL, error))
            return false;
    }
    return true;
}

static bool read_functions(CountsFile *file, const json_t *functions, GError **error)
{
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        const char *name = json_string_value(json_object_get(function, "name"));
        Count calls;
        if (!name || !get_count(file->reading, function, "execution_count", &calls))
            return fail_entry_lacks(file, "functions", i, "`name` or `execution_count`", error);
        const int64_t line = json_integer_value(json_object_get(function, "start_line"));
        const int64_t end_line = json_integer_value(json_object_get(function, "end_line"));
        counts_add_routine(file, name, line, end_line, calls);
    }
    return true;
}

static bool read_source(CountsFile *file, const json_t *source, const char *folder, GError **error)
{
    const char *path = json_string_value(json_object_get(source, "file"));
    const json_t *lines = json_object_get(source, "lines");
    if (!path || !json_is_array(lines)) {
        return reading_fail(file->reading, error,
                            "an entry of `files` lacks `file` or `lines`; run gcov again");
    }
    counts_begin_section(file, path, folder);
    if (!read_lines(file, lines, error))
        return false;
    return read_functions(file, json_object_get(source, "functions"), error);
}

static bool read_document(CountsFile *file, const json_t *document, GError **error)
{
    const json_t *sources = json_object_get(document, "files");
    if (!json_is_array(sources))
        return reading_fail(file->reading, error, "there is no `files` array, so this is not gcov's JSON");
    const char *folder = json_string_value(json_object_get(document, "current_working_directory"));
    for (size_t i = 0; i < json_array_size(sources); i++) {
        if (!read_source(file, json_array_get(sources, i), folder, error))
            return false;
    }
    counts_end_section(file);
    return true;
}

static unsigned count_line_feeds(const Input *input, size_t start, size_t end)
{
    unsigned count = 0;
    for (size_t i = start; i < end; i++)
        count += input->data[i] == '\n';
    return count;
}

/* Jansson refuses an integer past 63 bits, such as a wrapped count. This spells those from `start` on as
 * reals. */
static Input *with_huge_integers_as_reals(const Input *input, size_t start)
{
    g_autoptr(GRegex) huge = g_regex_new("count\"\\s*:\\s*-?\\d{19,}(?=\\s*[,}])", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_strndup(input->data, input->size);
    char *mended = g_regex_replace(huge, text, -1, (gint)start, "\\0.0", 0, NULL);
    return input_from_bytes(input->path, g_bytes_new_take(mended, mended ? strlen(mended) : 0));
}

/* Messages name the line on which the document starts. */
static bool read_json(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    g_autoptr(Input) mended = NULL;
    g_auto(CountsFile) file = counts_file_start(reading, "gcov-json", REPEATS_ADD);
    reading->lines.number = 1;
    size_t previous_start = 0;
    size_t start = input_skip_space(input, 0);
    while (start < input->size) {
        reading->lines.number += count_line_feeds(input, previous_start, start);
        previous_start = start;
        const size_t size = MIN(input->size - start, (size_t)INT_MAX); /* Jansson's positions are ints */
        json_error_t outcome;
        json_auto_t *document = json_loadb(input->data + start, size, JSON_DISABLE_EOF_CHECK, &outcome);
        if (!document && !mended && json_error_code(&outcome) == json_error_numeric_overflow) {
            mended = with_huge_integers_as_reals(input, start);
            if (mended->size >= input->size)
                input = mended;
            continue;
        }
        if (!document) {
            if (outcome.line > 1)
                reading->lines.number += (unsigned)outcome.line - 1;
            return reading_fail(reading, error,
                                "the JSON is damaged or cut short at column %d (%s); run gcov again",
                                outcome.column, outcome.text);
        }
        if (!read_document(&file, document, error))
            return false;
        start = input_skip_space(input, start + (size_t)outcome.position);
    }
    counts_end_file(&file);
    return true;
}

const Format gcov_json_format = {
    .name = "gcov-json",
    .description = "gcov --json-format (x.gcov.json.gz)",
    .usual_name = "*.gcov.json*",
    .probe_opening = probe,
    .probe_whole = probe,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_json,
};
