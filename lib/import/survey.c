#include "lib/import/survey.h"

#include "formats/detect.h"
#include "formats/not_profiles.h"
#include "lib/resolve/resolve.h"
#include "lib/util/parallel.h"

#include <string.h>

enum { FILES_WORTH_A_THREAD = 64 };

static Detection detect(const Input *input, ProbeScope scope, const Format *forced)
{
    const Format *const only_forced[] = {forced, NULL};
    return detect_format(forced ? only_forced : formats_all(), input, scope);
}

static void set_format(InputFile *file, const Format *format, const Input *input)
{
    file->format = format;
    if (!format->identify)
        return;
    if (input->whole || !format->identify_needs_whole) {
        format->identify(input, &file->identity);
        return;
    }
    /* If it cannot be opened, its reading will say why. */
    g_autoptr(Input) whole = input_open(file->path, NULL);
    format->identify(whole ? whole : input, &file->identity);
}

static bool name_suits_format(const InputFile *file, const Format *format)
{
    if (!file->name_in_folder || !format->suffix_in_folders)
        return true;
    g_autofree char *gzipped_suffix = g_strconcat(format->suffix_in_folders, ".gz", NULL);
    return g_str_has_suffix(file->path, format->suffix_in_folders) ||
           g_str_has_suffix(file->path, gzipped_suffix);
}

static void set_detected_format(InputFile *file, const Detection *detection, const Input *input)
{
    if (!detection->format || !detection_check(detection, input, &file->failure))
        return;
    if (name_suits_format(file, detection->format))
        set_format(file, detection->format, input);
}

static void recognise_by_whole(InputFile *file, const Input *opening)
{
    g_autoptr(Input) reopened = NULL;
    const Input *whole = opening;
    if (!opening->whole) {
        reopened = input_open(file->path, &file->failure);
        if (!reopened)
            return;
        whole = reopened;
    }
    const Detection detection = detect(whole, PROBE_WHOLE, NULL);
    set_detected_format(file, &detection, whole);
}

static void recognise(InputFile *file, const Input *opening, const Format *forced)
{
    file->executable = looks_executable(opening);
    if (file->executable)
        return;
    const Detection detection = detect(opening, PROBE_OPENING, forced);
    /* A format may be built on a container that is otherwise refused, such as tar. */
    const char *objection = detection.confidence == CONFIDENCE_CERTAIN ? NULL : why_not_a_profile(opening);
    if (objection) {
        g_set_error(&file->failure, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", file->path, objection);
    } else if (forced) {
        set_format(file, forced, opening);
    } else if (detection.format) {
        set_detected_format(file, &detection, opening);
    } else {
        recognise_by_whole(file, opening);
    }
}

static bool can_be_read_twice(const InputFile *file)
{
    if (file->name_in_folder)
        return true; /* only regular files are listed */
    return strcmp(file->path, "-") != 0 && g_file_test(file->path, G_FILE_TEST_IS_REGULAR);
}

void survey_file(InputFile *file, const Format *forced)
{
    if (file->surveyed)
        return;
    file->surveyed = true;
    if (can_be_read_twice(file)) {
        g_autoptr(Input) opening = input_open_opening(file->path, &file->failure);
        if (opening)
            recognise(file, opening, forced);
    } else {
        file->kept = input_open(file->path, &file->failure);
        if (file->kept)
            recognise(file, file->kept, forced);
    }
}

typedef struct {
    const GPtrArray *files;
    const Format *forced;
    gint next_file; /* atomic */
} Survey;

static void survey_until_none_is_left(void *context, guint worker)
{
    (void)worker;
    Survey *survey = context;
    while (true) {
        const guint index = (guint)g_atomic_int_add(&survey->next_file, 1);
        if (index >= survey->files->len)
            return;
        survey_file(file_at(survey->files, index), survey->forced);
    }
}

void survey_files(const GPtrArray *files, const Format *forced)
{
    Survey survey = {.files = files, .forced = forced};
    parallel_run(parallel_width(files->len / FILES_WORTH_A_THREAD), survey_until_none_is_left, &survey);
}

bool survey_folder(GPtrArray *files, const char *path, const char *name_in_folder, const Format *forced)
{
    g_autoptr(Input) input = input_of_folder(path);
    const Detection detection = detect(input, PROBE_FOLDER, forced);
    if (!detection.format)
        return false;
    InputFile *file = input_files_add(files, path, name_in_folder);
    file->surveyed = true;
    set_detected_format(file, &detection, input);
    file->kept = g_steal_pointer(&input);
    return true;
}
