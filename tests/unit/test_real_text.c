/* The C library's printf is the reference. */
#include "lib/util/real_text.h"

#include <math.h>
#include <stdio.h>

static void check(double real)
{
    char expected[64];
    g_assert_cmpint(snprintf(expected, sizeof expected, "%.15g", real), >, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    append_real(text, real);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_edges(void)
{
    static const double reals[] = {
        0, -0.0, -1.5, 0.5, 2.675, 1e300, 5e-324, 123456789012345.5, 123456789012344.5};
    for (size_t i = 0; i < G_N_ELEMENTS(reals); i++)
        check(reals[i]);
    for (int exponent = -10; exponent <= 17; exponent++) {
        double below = pow(10, exponent);
        double above = below;
        for (int step = 0; step < 100; step++) {
            check(below);
            check(above);
            below = nextafter(below, 0);
            above = nextafter(above, INFINITY);
        }
    }
}

static void test_random(void)
{
    for (int i = 0; i < 100000; i++) {
        check(pow(10, g_test_rand_double_range(-10, 17)));
        check(g_test_rand_int_range(0, G_MAXINT32) / 1e9);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/real-text/edges", test_edges);
    g_test_add_func("/real-text/random", test_random);
    return g_test_run();
}
