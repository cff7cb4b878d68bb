/* Telling formats by content. Run from the project's root. */
#include "formats/detect.h"

enum { ORDERS_TRIED = 4 };

static Detection detect(const Format *const *formats, const Input *input)
{
    Input opening = *input;
    opening.size = MIN(input->size, (size_t)INPUT_OPENING_BYTES);
    const Detection detection = detect_format(formats, &opening, PROBE_OPENING);
    return detection.format ? detection : detect_format(formats, input, PROBE_WHOLE);
}

/* Detects with the registry as it is, and checks that reversing or shuffling it changes nothing. */
static Detection detect_in_any_order(const Input *input)
{
    const Format *const *registry = formats_all();
    const Detection expected = detect(registry, input);
    int count = 0;
    while (registry[count])
        count++;
    g_autofree const Format **formats = g_new0(const Format *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        formats[i] = registry[count - 1 - i];
    for (int order = 0; order < ORDERS_TRIED; order++) {
        const Detection detection = detect(formats, input);
        g_assert_true(detection.format == expected.format);
        g_assert_true(detection.rival == expected.rival);
        for (int i = count - 1; i > 0; i--) {
            const int other = g_test_rand_int_range(0, i + 1);
            const Format *moved = formats[i];
            formats[i] = formats[other];
            formats[other] = moved;
        }
    }
    return expected;
}

/* Gives the number of profiles in and below the folder. */
static unsigned check_folder(const char *folder)
{
    unsigned profiles = 0;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(entries);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            profiles += check_folder(path);
            continue;
        }
        g_autoptr(Input) input = input_open(path, NULL);
        if (!input)
            continue;
        const Detection detection = detect_in_any_order(input);
        g_autoptr(GError) error = NULL;
        detection_check(&detection, input, &error);
        g_assert_no_error(error);
        profiles += detection.format != NULL;
    }
    return profiles;
}

static void test_no_file_of_ours_is_in_doubt(void)
{
    g_assert_cmpuint(check_folder("testdata"), >, 0);
}

static void test_no_sample_is_in_doubt(void)
{
    const char *samples = "../shared/samples";
    if (!g_file_test(samples, G_FILE_TEST_IS_DIR)) {
        g_test_skip("the samples are not here");
        return;
    }
    g_assert_cmpuint(check_folder(samples), >, 0);
}

static Input *input_of(const char *path, const char *text)
{
    return input_from_bytes(path, g_bytes_new_static(text, strlen(text)));
}

static void test_a_header_beats_a_quoted_key(void)
{
    g_autoptr(Input) input = input_of("dump.c.gcov", "        -:    0:Source:dump.c\n"
                                                     "        3:    1:write_key(\"AllLoops\");\n");
    const Detection detection = detect_in_any_order(input);
    g_assert_cmpstr(detection.format->name, ==, "gcov");
    g_assert_null(detection.rival);
}

static void test_a_tie_names_both_formats(void)
{
    g_autoptr(Input) input = input_of("job.log", "job 17\n"
                                                 "SF:a.c\nDA:1,3\nend_of_record\n"
                                                 "        -:    0:Source:a.c\n        3:    1:int a;\n");
    const Detection detection = detect_in_any_order(input);
    g_autoptr(GError) error = NULL;
    g_assert_false(detection_check(&detection, input, &error));
    g_assert_cmpstr(error->message, ==,
                    "job.log: it could be read as gcov or as lcov; choose with --input-format");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/detect/testdata", test_no_file_of_ours_is_in_doubt);
    g_test_add_func("/detect/samples", test_no_sample_is_in_doubt);
    g_test_add_func("/detect/header-beats-key", test_a_header_beats_a_quoted_key);
    g_test_add_func("/detect/tie", test_a_tie_names_both_formats);
    return g_test_run();
}
