#include "lib/util/parallel.h"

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
    return g_test_run();
}
