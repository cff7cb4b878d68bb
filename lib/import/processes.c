#include "lib/import/processes.h"

#include <glib/gstdio.h>
#include <string.h>

/* Numbers that leave out more than this many ranks, and most of them, are pids, versions or dates. */
enum { MOST_MISSING_RANKS = 16 };

typedef struct {
    int32_t place; /* in the order of the files */
    int32_t guessed_rank;
} Process;

static guint process_hash(gconstpointer key)
{
    const Identity *identity = key;
    return g_str_hash(identity->process);
}

static gboolean process_equal(gconstpointer left, gconstpointer right)
{
    const Identity *a = left;
    const Identity *b = right;
    return a->pid == b->pid && g_str_equal(a->process, b->process);
}

static bool could_be_ranks(GHashTable *processes)
{
    const guint count = g_hash_table_size(processes);
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) all = g_hash_table_get_values(processes);
    for (const GList *link = all; link; link = link->next) {
        const int32_t rank = ((const Process *)link->data)->guessed_rank;
        if (rank == NO_RANK || (guint)rank >= 2 * count + MOST_MISSING_RANKS)
            return false;
        g_hash_table_add(ranks, GINT_TO_POINTER(rank));
    }
    return count > 1 && g_hash_table_size(ranks) == count;
}

void rank_processes(const GPtrArray *files, GPtrArray *remarks)
{
    g_autoptr(GHashTable) processes = g_hash_table_new_full(process_hash, process_equal, NULL, g_free);
    for (guint i = 0; i < files->len; i++) {
        Identity *identity = &file_at(files, i)->identity;
        if (!identity->process)
            return;
        if (g_hash_table_contains(processes, identity))
            continue;
        const Process process = {.place = (int32_t)g_hash_table_size(processes),
                                 .guessed_rank = identity->rank};
        g_hash_table_insert(processes, identity, g_memdup2(&process, sizeof process));
    }
    const bool guesses_stand = could_be_ranks(processes);
    for (guint i = 0; i < files->len; i++) {
        Identity *identity = &file_at(files, i)->identity;
        const Process *process = g_hash_table_lookup(processes, identity);
        identity->rank = guesses_stand ? process->guessed_rank : process->place;
    }
    const guint count = g_hash_table_size(processes);
    if (!guesses_stand && count > 1) {
        g_autofree char *paths = input_files_words(files);
        g_ptr_array_add(remarks,
                        g_strdup_printf("took %u processes for the ranks of one run, as their files state "
                                        "neither rank nor date; if they are several runs, name the files "
                                        "of one: %s",
                                        count, paths));
    }
}

static bool is_empty_file(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && status.st_size == 0;
}

void drop_unwritten_process_files(GPtrArray *others, const GPtrArray *profiles)
{
    if (others->len == 0)
        return;
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < profiles->len; i++) {
        const Identity *identity = &file_at(profiles, i)->identity;
        if (identity->process && identity->of_one_thread)
            g_hash_table_add(paths, identity->process);
    }
    for (guint i = others->len; i-- > 0;) {
        const char *path = file_at(others, i)->path;
        if (g_hash_table_contains(paths, path) && is_empty_file(path))
            g_ptr_array_remove_index(others, i);
    }
}

void remove_closing_numbers(char *pattern)
{
    size_t length = strlen(pattern);
    while (length > 2 && pattern[length - 1] == '#' && strchr(".-", pattern[length - 2]))
        length -= 2;
    pattern[length] = '\0';
}
