/* A format whose input is a folder needs nothing but its Format. This one holds two files: `ranks`, with a
 * routine's name on each line, and `notes`, which is no profile. */
#include "lib/import/import.h"

#include <glib/gstdio.h>

static char *path_of_ranks(const Input *folder)
{
    return g_build_filename(folder->path, "ranks", NULL);
}

static Confidence probe_folder(const Input *folder)
{
    g_autofree char *path = path_of_ranks(folder);
    return confidence_if(g_file_test(path, G_FILE_TEST_IS_REGULAR), CONFIDENCE_LIKELY);
}

static bool read_folder(Reading *reading, GError **error)
{
    g_autofree char *path = path_of_ranks(reading->input);
    g_autoptr(Input) ranks = input_open(path, error);
    if (!ranks)
        return false;
    g_auto(Lines) lines = lines_start(ranks);
    for (const char *name; (name = lines_next(&lines));) {
        Peer *peer = reading_peer(reading, (int32_t)lines.number - 1);
        const Id routine = catalog_add_routine(reading->catalog, &(Routine){.symbol = name});
        peer_add(peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_CALLS] = 1;
    }
    return true;
}

static const Format folder_format = {.name = "folder", .probe_folder = probe_folder, .read = read_folder};

static void check_import(const char *path)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const char *const paths[] = {path, NULL};
    const ImportOptions options = {.paths = paths, .format = &folder_format, .remarks = remarks};
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset = import_files(&options, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(dataset->run->peers, ==, 3);
    g_assert_cmpstr(g_array_index(dataset->peers, PeerInfo, 0).label, ==, "database");
    g_assert_cmpuint(remarks->len, ==, 0); /* nothing was skipped */
}

static void test_a_folder_is_one_input(void)
{
    g_autofree char *job = g_dir_make_tmp(NULL, NULL);
    g_autofree char *database = g_build_filename(job, "database/", NULL);
    g_autofree char *ranks = g_build_filename(database, "ranks", NULL);
    g_autofree char *notes = g_build_filename(database, "notes", NULL);
    g_assert_cmpint(g_mkdir(database, S_IRWXU), ==, 0);
    g_assert_true(g_file_set_contents(ranks, "solve\nsolve\nwait\n", -1, NULL));
    g_assert_true(g_file_set_contents(notes, "not a profile\n", -1, NULL));

    check_import(database);
    check_import(job); /* it is found below a folder too */

    g_unlink(ranks);
    g_unlink(notes);
    g_rmdir(database);
    g_rmdir(job);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/folder-format/one-input", test_a_folder_is_one_input);
    return g_test_run();
}
