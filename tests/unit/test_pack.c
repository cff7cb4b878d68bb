/* Packed rows are a stored format: the bytes here are worked out by hand from docs/store.md. */
#include "lib/model/pack.h"

enum { CHECKSUM_BYTES = 4 };

static void assert_bytes(const GByteArray *packed, const uint8_t *expected, size_t size)
{
    g_assert_cmpuint(packed->len, ==, size + CHECKSUM_BYTES);
    g_assert_true(memcmp(packed->data, expected, size) == 0);
}

static void test_whole_row(void)
{
    g_auto(Rows) rows = {0};
    Figure *figures = rows_add(&rows, 1, 0);
    figures[SLOT_SELF] = 7 * MILLISECOND;
    figures[SLOT_CALLS] = 3;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    rows_pack(&rows, NULL, packed);
    static const uint8_t expected[] = {0x05, 0x45, 0x07, 0x03};
    assert_bytes(packed, expected, sizeof expected);
}

static void test_column(void)
{
    g_auto(Rows) rows = {0};
    rows_add(&rows, 1, 0)[SLOT_SELF] = 30;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    rows_pack_column(&rows, NULL, (PackedColumn){.slot = SLOT_SELF, .unit = 10}, packed);
    static const uint8_t expected[] = {0x00, 0x00, 0x28, 0x25};
    assert_bytes(packed, expected, sizeof expected);
}

static void assert_column_is_exact(uint32_t unit)
{
    static const Figure figures[] = {0, 1, 9, 10, 11, UINT32_MAX, (Figure)1 << 57, INT64_MAX};
    enum { ITEM_STEP = 1000, LAST_ITEM = ITEM_STEP * G_N_ELEMENTS(figures) };
    g_auto(Rows) rows = {0};
    for (Id i = 0; i < G_N_ELEMENTS(figures); i++)
        rows_add(&rows, ITEM_STEP * (i + 1), 0)[SLOT_CALLS] = figures[i];
    g_autoptr(GByteArray) packed = g_byte_array_new();
    rows_pack_column(&rows, NULL, (PackedColumn){.slot = SLOT_CALLS, .unit = unit}, packed);

    g_auto(Rows) back = {0};
    g_assert_true(rows_unpack(packed->data, packed->len, LAST_ITEM, &back));
    g_assert_cmpuint(back.count, ==, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        g_assert_cmpuint(back.rows[i].item, ==, rows.rows[i].item);
        g_assert_cmpint(back.rows[i].figures[SLOT_CALLS], ==, figures[i]);
        g_assert_false(figure_known(back.rows[i].figures[SLOT_SELF]));
    }
    g_assert_false(rows_unpack(packed->data, packed->len, LAST_ITEM - 1, &back));
    g_assert_false(rows_unpack(packed->data, packed->len - 1, LAST_ITEM, &back));
}

static void test_column_is_exact(void)
{
    assert_column_is_exact(1);
    assert_column_is_exact(10);
    assert_column_is_exact(UINT32_MAX);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pack/whole-row", test_whole_row);
    g_test_add_func("/pack/column", test_column);
    g_test_add_func("/pack/column-is-exact-whatever-its-unit", test_column_is_exact);
    return g_test_run();
}
