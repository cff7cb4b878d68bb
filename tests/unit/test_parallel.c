#include "lib/util/parallel.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 2, PROCESSES = 1000, LONGEST_SPIN = 200000 };

typedef struct {
    gint arrived;
    gint parsed;
} Start;

static void parse_together(void *context, G_GNUC_UNUSED guint index)
{
    Start *start = context;
    g_atomic_int_inc(&start->arrived);
    for (int spin = 0; spin < LONGEST_SPIN && g_atomic_int_get(&start->arrived) < THREADS; spin++)
        continue;
    if (g_ascii_string_to_unsigned("11f0", 16, 0, G_MAXINT64, NULL, NULL))
        g_atomic_int_inc(&start->parsed);
}

static void test_none_failed(gconstpointer failures)
{
    g_assert_cmpint(GPOINTER_TO_INT(failures), ==, 0);
}

typedef struct {
    int key;
    int first_place;
} Element;

static int compare_keys(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return ((const Element *)a)->key - ((const Element *)b)->key;
}

/* GLib's sort, which is stable, is the reference. */
static void test_sort_keeps_ties_in_order(void)
{
    static const int counts[] = {0, 1, 4095, 4096, 10001};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const size_t bytes = (size_t)counts[i] * sizeof(Element);
        g_autofree Element *elements = g_malloc(bytes + 1);
        for (int place = 0; place < counts[i]; place++)
            elements[place] = (Element){.key = g_rand_int_range(random, 0, 100), .first_place = place};
        g_autofree Element *expected = g_memdup2(elements, bytes + 1);
        g_qsort_with_data(expected, counts[i], sizeof(Element), compare_keys, NULL);
        parallel_sort(elements, (size_t)counts[i], sizeof(Element), compare_keys, NULL);
        g_assert_cmpint(memcmp(elements, expected, bytes), ==, 0);
    }
}

static void count_steps(void *counts, guint first, guint end)
{
    for (guint step = first; step < end; step++)
        g_atomic_int_inc((gint *)counts + step);
}

enum { MOST_STEPS = 20000, OUTER_WIDTH = 5 };

static void take_steps(void *context G_GNUC_UNUSED, guint index)
{
    static const guint totals[OUTER_WIDTH] = {0, 1, 4096, 4097, MOST_STEPS};
    g_autofree gint *counts = g_new0(gint, MOST_STEPS + 1);
    parallel_ranges(totals[index], count_steps, counts);
    for (guint step = 0; step <= MOST_STEPS; step++)
        g_assert_cmpint(counts[step], ==, step < totals[index]);
}

/* Helpers come late to short jobs, and then meet the next ones. */
static void test_jobs_within_jobs_take_each_step_once(void)
{
    for (int round = 0; round < 200; round++)
        parallel_run(OUTER_WIDTH, take_steps, NULL);
}

/* Only a process's first number can fail, and about one in 150 would. So this one must not parse any itself.
 */
int main(int argc, char **argv)
{
    int failures = 0;
    for (int process = 0; process < PROCESSES; process++) {
        if (fork() == 0) {
            Start start = {0};
            parallel_run(THREADS, parse_together, &start);
            _exit(start.parsed != THREADS);
        }
        int status = 0;
        wait(&status);
        failures += status != 0;
    }
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/parallel/threads-parse-their-first-numbers", GINT_TO_POINTER(failures),
                         test_none_failed);
    g_test_add_func("/parallel/sort-keeps-ties-in-order", test_sort_keeps_ties_in_order);
    g_test_add_func("/parallel/jobs-within-jobs-take-each-step-once",
                    test_jobs_within_jobs_take_each_step_once);
    return g_test_run();
}
