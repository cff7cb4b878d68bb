/* Running a reader, with the checks that hold for every format. */
#include "formats/format.h"

#include "formats/scan.h"
#include "formats/stray_characters.h"
#include "lib/model/line_notes.h"
#include "lib/util/limits.h"

#include <string.h>

static bool has_too_deep_path_after(const Catalog *catalog, Id last_checked)
{
    const Id last = catalog_last_item(catalog, KIND_PATH);
    /* Each frame of a path is a path too, so a small catalog cannot hold a deep one. */
    if (last <= LIMIT_PATH_DEPTH || last == last_checked)
        return false;
    g_autofree uint32_t *depths = g_new0(uint32_t, (size_t)last + 1);
    for (Id path = 1; path <= last; path++) {
        const Id parent = catalog_item(catalog, KIND_PATH, path)->key.parent;
        depths[path] = depths[parent] + 1;
        if (path > last_checked && depths[path] > LIMIT_PATH_DEPTH)
            return true;
    }
    return false;
}

/* As the file has it: the reader may have changed the copy that it was given. */
static char *last_line_read(const Lines *lines)
{
    const char *data = lines->input->data;
    size_t end = lines->offset;
    if (end > 0 && data[end - 1] == '\n')
        end--;
    const char *previous_end = memrchr(data, '\n', end);
    const char *start = previous_end ? previous_end + 1 : data;
    return g_strndup(start, (size_t)(data + end - start));
}

/* A profiler that follows its program's locale writes 0,25 for 0.25. But 1,250 may as well be 1250. */
static void explain_commas(const Lines *lines, GError **error)
{
    g_autofree char *line = last_line_read(lines);
    if (g_regex_match_simple("\\s\\d++,\\d++(\\s|:|[Ee]|$)", line, G_REGEX_RAW, 0)) {
        error_append(error, ". A number there has a comma; if it is a decimal comma, profile under "
                            "LC_ALL=C, or convert with: sed -E 's/([0-9]),([0-9])/\\1.\\2/g'");
    }
}

/* A failure before the first line or after the last is of the file as a whole. */
static void explain_stray_characters(const Lines *lines, GError **error)
{
    const Input *input = lines->input;
    if (lines->offset == 0 || lines->offset >= input->size) {
        error_append(error, stray_characters_advice(input->data, input->size));
        return;
    }
    g_autofree char *line = last_line_read(lines);
    error_append(error, stray_characters_advice(line, strlen(line)));
}

static void explain_faulty_lines(const Reading *reading)
{
    if (!run_has_line_notes(reading->run))
        return;
    const char *advice = stray_characters_advice(reading->input->data, reading->input->size);
    if (*advice) {
        run_note(reading->run, "stray characters", "%s has faulty lines%s", input_name(reading->input),
                 advice);
    }
}

static bool read_and_check(const Format *format, Reading *reading, GError **error)
{
    const Id last_checked_path = catalog_last_item(reading->catalog, KIND_PATH);
    const bool read = format->read(reading, error);
    if (reading->lines.too_long) {
        /* To the reader, the file ended there. */
        g_clear_error(error);
        return reading_fail(reading, error, "the line is longer than %ld MiB", LIMIT_LINE_BYTES / MEBIBYTE);
    }
    if (!read) {
        explain_commas(&reading->lines, error);
        explain_stray_characters(&reading->lines, error);
        return false;
    }
    explain_faulty_lines(reading);
    if (has_too_deep_path_after(reading->catalog, last_checked_path)) {
        return fail(error, ERROR_INPUT, "%s: a stack may have %d frames at most", reading->input->path,
                    LIMIT_PATH_DEPTH);
    }
    return true;
}

bool format_read(const Format *format, Reading *reading, const Input *input, GError **error)
{
    reading->input = input;
    reading->lines = lines_start(input);
    const bool read = read_and_check(format, reading, error);
    lines_clear(&reading->lines);
    return read;
}

bool format_finish(const Format *format, Reading *reading, GError **error)
{
    if (!format->finish || reading->peers->len == 0)
        return true;
    return format->finish(reading, error);
}

int32_t rank_in_name(const Input *input)
{
    static const char *const endings[] = {".gz", ".json", ".txt", ".out"};
    g_autofree char *name = g_strdup(input_name(input));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    }
    const char *digits = name + strlen(name);
    while (digits > name && g_ascii_isdigit(digits[-1]))
        digits--;
    Figure rank = 0;
    if (!scan_count(&digits, &rank) || rank >= LIMIT_PEERS)
        return NO_RANK;
    return (int32_t)rank;
}
