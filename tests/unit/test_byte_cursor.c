#include "lib/util/byte_cursor.h"

static void test_byte_orders(void)
{
    static const uint8_t bytes[] = {1, 2, 3, 4, 5};
    ByteCursor little = byte_cursor_start(bytes, sizeof bytes, false);
    g_assert_cmphex(byte_cursor_take_integer(&little, 2), ==, 0x0201);
    g_assert_cmphex(byte_cursor_take_integer(&little, 3), ==, 0x050403);
    g_assert_cmpuint(little.value_offset, ==, 2);
    g_assert_false(little.failed);
    g_assert_false(byte_cursor_has_more(&little));

    ByteCursor big = byte_cursor_start(bytes, sizeof bytes, true);
    g_assert_cmphex(byte_cursor_take_integer(&big, 4), ==, 0x01020304);
    g_assert_true(byte_cursor_has_more(&big));
}

static void test_a_failure_lasts_and_keeps_its_place(void)
{
    static const uint8_t bytes[] = {1, 2, 3};
    ByteCursor cursor = byte_cursor_start(bytes, sizeof bytes, false);
    byte_cursor_take_integer(&cursor, 1);
    g_assert_null(byte_cursor_take_bytes(&cursor, UINT64_MAX));
    g_assert_cmpuint(byte_cursor_take_integer(&cursor, 1), ==, 0);
    g_assert_cmpuint(byte_cursor_take_varint(&cursor), ==, 0);
    g_assert_true(cursor.failed);
    g_assert_false(byte_cursor_has_more(&cursor));
    g_assert_cmpuint(cursor.value_offset, ==, 1);
}

static void test_strings(void)
{
    static const char bytes[] = {'a', 'b', '\0', 'c'};
    ByteCursor cursor = byte_cursor_start(bytes, sizeof bytes, false);
    g_assert_cmpstr(byte_cursor_take_string(&cursor), ==, "ab");
    g_assert_null(byte_cursor_take_string(&cursor));
    g_assert_true(cursor.failed);
    g_assert_cmpuint(cursor.value_offset, ==, 3);
}

static void test_varints(void)
{
    static const struct {
        const char *bytes;
        bool sound;
        uint64_t value;
    } cases[] = {
        {"\x7f", true, 127},
        {"\x80\x01", true, 128},
        {"\xb9\x64", true, 57 + 100 * 128},
        {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", true, UINT64_MAX},
        {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", false, 0},
        {"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", false, 0},
        {"\x80", false, 0},
        {"", false, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ByteCursor cursor = byte_cursor_start(cases[i].bytes, strlen(cases[i].bytes), false);
        g_assert_cmpuint(byte_cursor_take_varint(&cursor), ==, cases[i].value);
        g_assert_true(cursor.failed != cases[i].sound);
        g_assert_false(byte_cursor_has_more(&cursor));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/byte-cursor/byte-orders", test_byte_orders);
    g_test_add_func("/byte-cursor/failure", test_a_failure_lasts_and_keeps_its_place);
    g_test_add_func("/byte-cursor/strings", test_strings);
    g_test_add_func("/byte-cursor/varints", test_varints);
    return g_test_run();
}
