/* The C library's printf is the reference. */
#include "lib/util/digits.h"

#include <inttypes.h>

static void check(uint64_t number)
{
    uint64_t divisor = 1;
    for (int decimals = 0; decimals < LONGEST_DIGITS; decimals++) {
        g_autofree char *expected =
            decimals == 0
                ? g_strdup_printf("%" PRIu64, number)
                : g_strdup_printf("%" PRIu64 ".%0*" PRIu64, number / divisor, decimals, number % divisor);
        char text[LONGEST_DIGITS + sizeof "0."];
        *put_decimal(text, number, decimals) = '\0';
        g_assert_cmpstr(text, ==, expected);
        divisor *= 10;
    }
}

static void test_both_sides_of_each_power(void)
{
    uint64_t power_of_ten = 1;
    for (int digits = 0; digits < LONGEST_DIGITS; digits++) {
        check(power_of_ten - 1);
        check(power_of_ten);
        power_of_ten *= 10;
    }
    for (uint64_t power_of_two = 1; power_of_two != 0; power_of_two *= 2) {
        check(power_of_two - 1);
        check(power_of_two);
    }
    check(UINT64_MAX);
}

static void test_each_pair_of_digits(void)
{
    for (uint64_t number = 0; number < 1000; number++)
        check(number);
}

/* put_digits works on four digits at a time, each four in a place of its own. */
static void test_each_four_digits_in_each_place(void)
{
    for (uint64_t four = 0; four < 10000; four++) {
        for (uint64_t place = 1; place <= 1000000000000; place *= 10000) {
            check(four * place);
            check(four * place + place - 1);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/digits/both-sides-of-each-power", test_both_sides_of_each_power);
    g_test_add_func("/digits/each-pair-of-digits", test_each_pair_of_digits);
    g_test_add_func("/digits/each-four-digits-in-each-place", test_each_four_digits_in_each_place);
    return g_test_run();
}
