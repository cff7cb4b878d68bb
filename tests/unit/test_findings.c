/* Replays testdata/fuzz/TARGET/NAME through that target. A name starts with "good" if the input must be
 * accepted, and with "bad" if it must be refused. */
#include "tests/fuzz/targets.h"

#define FOLDER "testdata/fuzz"

static void replay(gconstpointer path)
{
    g_auto(GStrv) parts = g_strsplit((const char *)path + sizeof FOLDER, "/", 2);
    char *data = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &data, &size, NULL));
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_realloc(data, size), size); /* no NUL to hide an overrun */
    g_assert_true(g_str_has_prefix(parts[1], "good") || g_str_has_prefix(parts[1], "bad"));
    g_assert_cmpint(fuzz_target_run(parts[0], bytes), ==, g_str_has_prefix(parts[1], "good"));
}

static void add_findings(const char *target)
{
    g_autofree char *folder = g_build_filename(FOLDER, target, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *test = g_strdup_printf("/findings/%s/%s", target, name);
        g_test_add_data_func_full(test, g_build_filename(folder, name, NULL), replay, g_free);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_true(g_file_test(FOLDER, G_FILE_TEST_IS_DIR));
    g_autoptr(GPtrArray) targets = fuzz_target_names();
    for (guint i = 0; i < targets->len; i++)
        add_findings(targets->pdata[i]);
    return g_test_run();
}
