/* The expected texts are worked out in decimal from the rules in amount.h. */
#include "lib/document/amount.h"

typedef struct {
    double amount;
    const char *words;
} Example;

static void check_examples(Unit unit, const Example *examples)
{
    for (const Example *example = examples; example->words; example++) {
        const Words words = amount_words(example->amount, unit);
        g_assert_cmpstr(words.text, ==, example->words);
    }
}

#define assert_words(call, expected)               \
    do {                                           \
        const Words words = (call);                \
        g_assert_cmpstr(words.text, ==, expected); \
    } while (0)

static void test_times(void)
{
    static const Example examples[] = {
        {0, "0 s"},         {0.25, "0.25 ns"},    {7, "7.00 ns"},         {999, "999 ns"},
        {999.5, "1.00 us"}, {9994, "9.99 us"},    {9995, "10.0 us"},      {99949, "99.9 us"},
        {99950, "100 us"},  {999499, "999 us"},   {999500, "1.00 ms"},    {12345678, "12.3 ms"},
        {801e9, "801 s"},   {86400e9, "86400 s"}, {-1500000, "-1.50 ms"}, {0x1p63, "9223372037 s"},
        {.words = NULL},
    };
    check_examples(UNIT_TIME, examples);
}

static void test_bytes(void)
{
    static const Example examples[] = {
        {0, "0 B"},           {8, "8 B"},          {999, "999 B"},      {1024, "1.02 kB"},
        {1 << 30, "1.07 GB"}, {2.5e13, "25.0 TB"}, {0x1p63, "9223 PB"}, {.words = NULL},
    };
    check_examples(UNIT_SIZE, examples);
}

static void test_counts(void)
{
    static const Example examples[] = {
        {0, "0"},
        {1234567, "1234567"},
        {1234.5, "1234.5"},
        {19.99, "20.0"},
        {2.5, "2.5"},
        {4.0 / 3, "1.33"},
        {0.5, "0.5"},
        {1.0 / 256, "0.0039"},
        {-3, "-3"},
        {0.999, "1.0"},
        {0x1p63, "9223372036854775808"},
        {.words = NULL},
    };
    check_examples(UNIT_NUMBER, examples);
    assert_words(amount_words(4000, unit_counting("cycles")), "4000 cycles");
    assert_words(amount_words(-123456.5, unit_counting("cycles")), "-123,456.5 cycles");
    assert_words(ratio_words(0), "0");
    assert_words(ratio_words(1.0 / 4096), "0.000244");
    assert_words(ratio_words(1.25), "1.25");
    assert_words(ratio_words(2.4e9), "2,400,000,000");
}

/* Integer arithmetic says what every time from 1 ms to 10 ms should be, alone and in a column. */
static void test_halfway_goes_to_even(void)
{
    const Scale milliseconds = {.name = "ms", .divisor = 1e6, .decimals = 2};
    for (int microseconds = 1000; microseconds < 9995; microseconds++) {
        int hundredths = microseconds / 10;
        const int rest = microseconds % 10;
        if (rest > 5 || (rest == 5 && hundredths % 2 == 1))
            hundredths++;
        g_autofree char *number = g_strdup_printf("%d.%02d", hundredths / 100, hundredths % 100);
        g_autofree char *with_unit = g_strconcat(number, " ms", NULL);
        assert_words(scaled_words(microseconds * 1e3, milliseconds), number);
        assert_words(amount_words(microseconds * 1e3, UNIT_TIME), with_unit);
    }
}

static void test_signs(void)
{
    assert_words(percent_words(-0.04, 1), "0.0%");
    assert_words(percent_words(-0.06, 1), "-0.1%");
    g_autoptr(GString) out = g_string_new(NULL);
    append_signed_number(out, 0.04, 1);
    append_signed_number(out, 1.5, 1);
    append_signed_number(out, -2, 1);
    g_assert_cmpstr(out->str, ==, "0.0+1.5-2.0");
}

static void test_scales(void)
{
    const AmountRange exact = {.largest = 12e9};
    const AmountRange sampled = {.largest = 12e9, .resolution = 1e7};
    const AmountRange small = {.largest = 12e3};
    const AmountRange averaged = {.largest = 12e9, .fractional = true};
    const Unit cycles = unit_counting("cycles");
    assert_words(scaled_words(1234567890, scale_for_range(UNIT_TIME, TIME_UNIT_NOT_CHOSEN, exact)), "1.235");
    assert_words(scaled_words(1234567890, scale_for_range(UNIT_TIME, TIME_UNIT_SECOND, sampled)), "1.23");
    assert_words(scaled_words(1234567890, scale_for_range(UNIT_TIME, TIME_UNIT_MILLISECOND, exact)),
                 "1234.6");
    assert_words(scaled_words(1234567890, scale_for_range(UNIT_TIME, TIME_UNIT_MILLISECOND, sampled)),
                 "1235");
    assert_words(scaled_words(12e3, scale_for_range(UNIT_TIME, TIME_UNIT_SECOND, small)), "0.00001200");
    assert_words(scaled_words(1234567890, scale_for_range(cycles, TIME_UNIT_MILLISECOND, exact)),
                 "1,234,567,890");
    assert_words(scaled_words(7, scale_for_range(cycles, TIME_UNIT_SECOND, averaged)), "7.0");
    assert_words(scaled_words(1234567890, scale_for_resolution(UNIT_TIME, TIME_UNIT_SECOND, 0)), "1.234568");
    assert_words(scaled_words(1234567890, scale_for_resolution(UNIT_TIME, TIME_UNIT_SECOND, 1e7)), "1.23");
    assert_words(scaled_words(7, scale_for_resolution(cycles, TIME_UNIT_SECOND, 0)), "7");
    g_assert_cmpstr(scale_for_range(UNIT_TIME, TIME_UNIT_MICROSECOND, exact).name, ==, "us");
    g_assert_cmpstr(scale_for_range(cycles, TIME_UNIT_MICROSECOND, exact).name, ==, "cycles");
}

static void test_counts_in_a_column(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_whole_count(out, INT64_MAX, true);
    g_assert_cmpstr(out->str, ==, "9223372036854775807.0");
    g_string_truncate(out, 0);
    append_whole_count(out, -INT64_MAX, false);
    g_assert_cmpstr(out->str, ==, "-9223372036854775807");
    g_string_truncate(out, 0);
    append_average_count(out, 1.0 / 20, true);
    g_assert_cmpstr(out->str, ==, "<0.1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/amount/times", test_times);
    g_test_add_func("/amount/bytes", test_bytes);
    g_test_add_func("/amount/counts", test_counts);
    g_test_add_func("/amount/halfway-goes-to-even", test_halfway_goes_to_even);
    g_test_add_func("/amount/signs", test_signs);
    g_test_add_func("/amount/scales", test_scales);
    g_test_add_func("/amount/counts-in-a-column", test_counts_in_a_column);
    return g_test_run();
}
