/* Finding items by key, against a plain table of the ids that were given out. */
#include "tests/unit/fixture.h"

enum { ROUTINES = 40, STEPS = 20000 };

/* Routine r may have r items, so some stay in short lists and others outgrow them. 0 is no routine. */
static ItemKey key_of(Kind kind, Id routine, Id number)
{
    if (kind == KIND_ARC)
        return (ItemKey){.parent = routine, .routine = number};
    return (ItemKey){.routine = routine, .file = number % 2, .line = number / 2};
}

static void test_each_key_has_one_item(gconstpointer kind_pointer)
{
    const Kind kind = (Kind)GPOINTER_TO_UINT(kind_pointer);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Catalog) catalog = catalog_create();
    Id given[ROUTINES][ROUTINES] = {0};
    Id last = NO_ID;
    for (int step = 0; step < STEPS; step++) {
        const Id routine = (Id)g_rand_int_range(random, 0, ROUTINES);
        const Id number = (Id)g_rand_int_range(random, 0, routine ? (int)routine : ROUTINES);
        const ItemKey key = key_of(kind, routine, number);
        Id *expected = &given[routine][number];
        g_assert_cmpuint(catalog_find_item(catalog, kind, key), ==, *expected);
        const bool is_new = *expected == NO_ID;
        if (is_new)
            *expected = ++last;
        const Id item = is_new && g_rand_boolean(random) ? catalog_append_item(catalog, kind, key)
                                                         : catalog_add_item(catalog, kind, key);
        g_assert_cmpuint(item, ==, *expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/catalog/each-line-has-one-item", GUINT_TO_POINTER(KIND_LINE),
                         test_each_key_has_one_item);
    g_test_add_data_func("/catalog/each-arc-has-one-item", GUINT_TO_POINTER(KIND_ARC),
                         test_each_key_has_one_item);
    g_test_add_data_func("/catalog/each-address-has-one-item", GUINT_TO_POINTER(KIND_ADDRESS),
                         test_each_key_has_one_item);
    return g_test_run();
}
