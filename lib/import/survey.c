#include "lib/import/survey.h"

#include "formats/detect.h"
#include "formats/not_profiles.h"
#include "lib/resolve/resolve.h"
#include "lib/util/parallel.h"

#include <string.h>

enum { FILES_WORTH_A_THREAD = 64, FILES_TRIED_AS_EXAMPLE = 8 };

typedef struct {
    const GPtrArray *files;
    const Format *forced;
    /* The format and name pattern of a profile near the start of the list, or NULL. */
    const Format *example_format;
    char *example_pattern;
    gint next_file; /* atomic */
} Survey;

/* Asks one format, or all if that is NULL. */
static Detection detect(const Input *input, ProbeScope scope, const Format *format)
{
    const Format *const only_one[] = {format, NULL};
    return detect_format(format ? only_one : formats_all(), input, scope);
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
    if (detection.format)
        return;
    g_autofree char *cause = why_unrecognised(whole);
    if (cause)
        g_set_error_literal(&file->failure, PROFKIT_ERROR, ERROR_INPUT, cause);
}

static bool is_named_like_example(const Survey *survey, const InputFile *file)
{
    if (!survey->example_pattern)
        return false;
    g_autofree char *pattern = input_file_name_pattern(file);
    return strcmp(pattern, survey->example_pattern) == 0;
}

/* Asking every probe can cost more than reading a small file, and a run has thousands. So a file that is
 * named like the example, and that the example's format claims, is shown to no other. */
static Detection detect_by_opening(const Survey *survey, const InputFile *file, const Input *opening)
{
    if (is_named_like_example(survey, file)) {
        const Detection detection = detect(opening, PROBE_OPENING, survey->example_format);
        if (detection.confidence >= CONFIDENCE_LIKELY)
            return detection;
    }
    return detect(opening, PROBE_OPENING, survey->forced);
}

static void recognise(const Survey *survey, InputFile *file, const Input *opening)
{
    file->stamp = opening->stamp;
    file->executable = looks_executable(opening);
    if (file->executable)
        return;
    const Detection detection = detect_by_opening(survey, file, opening);
    /* A format may be built on a container that is otherwise refused, such as tar. */
    const char *objection = detection.confidence == CONFIDENCE_CERTAIN ? NULL : why_not_a_profile(opening);
    if (objection) {
        g_set_error(&file->failure, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", file->path, objection);
    } else if (survey->forced) {
        set_format(file, survey->forced, opening);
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

static void survey_one(const Survey *survey, InputFile *file)
{
    if (file->surveyed)
        return;
    file->surveyed = true;
    if (can_be_read_twice(file)) {
        g_autoptr(Input) opening = input_open_opening(file->path, &file->failure);
        if (opening)
            recognise(survey, file, opening);
    } else {
        file->kept = input_open(file->path, &file->failure);
        if (file->kept)
            recognise(survey, file, file->kept);
    }
}

void survey_file(InputFile *file, const Format *forced)
{
    const Survey survey = {.forced = forced};
    survey_one(&survey, file);
}

static void find_example(Survey *survey)
{
    for (guint i = 0; i < MIN(survey->files->len, FILES_TRIED_AS_EXAMPLE); i++) {
        InputFile *file = file_at(survey->files, i);
        survey_one(survey, file);
        if (input_file_is_profile(file)) {
            survey->example_format = file->format;
            survey->example_pattern = input_file_name_pattern(file);
            return;
        }
    }
}

static void survey_until_none_is_left(void *context, guint worker)
{
    (void)worker;
    Survey *survey = context;
    while (true) {
        const guint index = (guint)g_atomic_int_add(&survey->next_file, 1);
        if (index >= survey->files->len)
            return;
        survey_one(survey, file_at(survey->files, index));
    }
}

void survey_files(const GPtrArray *files, const Format *forced)
{
    Survey survey = {.files = files, .forced = forced};
    find_example(&survey);
    parallel_run(parallel_width(files->len / FILES_WORTH_A_THREAD), survey_until_none_is_left, &survey);
    g_free(survey.example_pattern);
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

typedef struct {
    const GPtrArray *files;
    const Preview *preview;
    void *result;
    gint next_file; /* atomic */
} PreviewJob;

static void preview_until_none_is_left(void *context, guint worker)
{
    (void)worker;
    PreviewJob *job = context;
    while (true) {
        const guint index = (guint)g_atomic_int_add(&job->next_file, 1);
        if (index >= job->files->len)
            return;
        const InputFile *file = file_at(job->files, index);
        /* If it cannot be opened, its reading will say why. */
        g_autoptr(Input) opened = file->kept ? NULL : input_open(file->path, NULL);
        const Input *input = opened ? opened : file->kept;
        if (input)
            job->preview->add_file(job->result, input);
    }
}

void *preview_files(const GPtrArray *files, const Preview *preview)
{
    PreviewJob job = {.files = files, .preview = preview, .result = preview->create()};
    parallel_run(parallel_width(files->len), preview_until_none_is_left, &job);
    return job.result;
}
