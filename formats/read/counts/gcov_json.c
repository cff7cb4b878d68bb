/* gcov --json-format, versions 1 and 2. With --stdout, one document follows another. */
#include "formats/read/counts/counts.h"

#include <jansson.h>
#include <string.h>

static size_t skip_space(const Input *input, size_t offset)
{
    while (offset < input->size && g_ascii_isspace(input->data[offset]))
        offset++;
    return offset;
}

static Confidence probe(const Input *input)
{
    const size_t start = skip_space(input, 0);
    return confidence_if(
        start < input->size && input->data[start] == '{' &&
            (input_contains(input, "\"gcc_version\"") || input_contains(input, "\"unexecuted_block\"")) &&
            input_contains(input, "\"files\""),
        CONFIDENCE_CERTAIN);
}

/* gcc 9 wrote large counts with six significant digits. */
static bool get_count(Reading *reading, const json_t *object, const char *key, Count *count)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value)) {
        *count = count_of_signed(reading, json_integer_value(value));
    } else if (json_is_real(value)) {
        *count = count_of_real(reading, json_real_value(value));
    }
    return json_is_number(value);
}

static int64_t get_line(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool lacks(const Section *section, const char *array, size_t index, const char *keys, GError **error)
{
    return reading_fail(section->reading, error, "entry %zu of the %s of %s lacks %s; run gcov again",
                        index + 1, array, section->path, keys);
}

static bool read_source(Section *section, const json_t *source, const char *folder, GError **error)
{
    const char *path = json_string_value(json_object_get(source, "file"));
    const json_t *lines = json_object_get(source, "lines"), *routines = json_object_get(source, "functions");
    if (!path || !json_is_array(lines)) {
        return reading_fail(section->reading, error,
                            "an entry of `files` lacks `file` or `lines`; run gcov again");
    }
    section_begin(section, path, folder);
    Count count;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        if (!json_is_integer(json_object_get(line, "line_number")) ||
            !get_count(section->reading, line, "count", &count))
            return lacks(section, "lines", i, "a number in `line_number` or `count`", error);
        if (!section_add_line(section, get_line(line, "line_number"), count, NULL, error))
            return false;
    }
    for (size_t i = 0; i < json_array_size(routines); i++) {
        const json_t *routine = json_array_get(routines, i);
        const char *name = json_string_value(json_object_get(routine, "name"));
        if (!name || !get_count(section->reading, routine, "execution_count", &count))
            return lacks(section, "functions", i, "`name` or `execution_count`", error);
        section_add_routine(section, name, get_line(routine, "start_line"), get_line(routine, "end_line"),
                            count);
    }
    return true;
}

static bool read_document(Section *section, const json_t *document, GError **error)
{
    const json_t *sources = json_object_get(document, "files");
    if (!json_is_array(sources))
        return reading_fail(section->reading, error, "there is no `files` array, so this is not gcov's JSON");
    const char *folder = json_string_value(json_object_get(document, "current_working_directory"));
    for (size_t i = 0; i < json_array_size(sources); i++) {
        if (!read_source(section, json_array_get(sources, i), folder, error))
            return false;
    }
    section_end(section);
    return true;
}

static bool read_json(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    g_auto(Section) section = section_make(reading, "gcov-json", REPEATS_ADD);
    reading->lines.number = 1;
    for (size_t counted = 0, offset = skip_space(input, 0); offset < input->size;) {
        for (; counted < offset; counted++)
            reading->lines.number += input->data[counted] == '\n';
        json_error_t fault;
        json_auto_t *document = json_loadb(input->data + offset, MIN(input->size - offset, (size_t)INT_MAX),
                                           JSON_DISABLE_EOF_CHECK, &fault);
        if (!document) {
            reading->lines.number += (unsigned)MAX(fault.line, 1) - 1;
            return reading_fail(reading, error,
                                "the JSON is damaged or cut short at column %d (%s); run gcov again",
                                fault.column, fault.text);
        }
        if (!read_document(&section, document, error))
            return false;
        offset = skip_space(input, offset + (size_t)fault.position);
    }
    section_end_file(&section);
    return true;
}

const Format gcov_json_format = {
    .name = "gcov-json",
    .description = "gcov --json-format (x.gcov.json.gz)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe,
    .probe_whole = probe,
    .read = read_json,
};
