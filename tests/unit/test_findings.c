/* Replays testdata/fuzz/TARGET/NAME through that target. A name starts with "good" if the input must be
 * accepted, and with "bad" if it must be refused. */
#include "tests/fuzz/targets.h"

#define FOLDER "testdata/fuzz"

typedef struct {
    char *target;
    char *name;
} Finding;

static void finding_destroy(gpointer data)
{
    Finding *finding = data;
    g_free(finding->target);
    g_free(finding->name);
    g_free(finding);
}

static void replay(gconstpointer data)
{
    const Finding *finding = data;
    g_autofree char *path = g_build_filename(FOLDER, finding->target, finding->name, NULL);
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    g_autoptr(GBytes) bytes = g_bytes_new(contents, size); /* a copy, with no NUL to hide an overrun */
    const bool good = g_str_has_prefix(finding->name, "good");
    g_assert_true(good || g_str_has_prefix(finding->name, "bad"));
    g_assert_cmpint(fuzz_target_run(finding->target, bytes), ==, good);
}

static void add_findings(const char *target)
{
    g_autofree char *folder = g_build_filename(FOLDER, target, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(files);
    const char *name;
    while ((name = g_dir_read_name(files))) {
        g_autofree char *test = g_strdup_printf("/findings/%s/%s", target, name);
        Finding *finding = g_new(Finding, 1);
        *finding = (Finding){g_strdup(target), g_strdup(name)};
        g_test_add_data_func_full(test, finding, replay, finding_destroy);
    }
}

/* The folders say which targets run, so the findings of a renamed target fail instead of lying unused. */
int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GDir) targets = g_dir_open(FOLDER, 0, NULL);
    g_assert_nonnull(targets);
    const char *target;
    while ((target = g_dir_read_name(targets)))
        add_findings(target);
    return g_test_run();
}
