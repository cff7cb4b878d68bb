#include "lib/report/query.h"

#include "lib/select/pattern.h"

#include <math.h>

enum { PATTERNS_KEPT = 100, DIGITS_FOR_PEOPLE = 6 };

/* `patterns` holds the compiled ones by expression, since a query asks again for each row. */
static bool match(void *patterns, const char *expression, const char *text, bool *matches, GError **error)
{
    Pattern *pattern = g_hash_table_lookup(patterns, expression);
    if (!pattern) {
        pattern = pattern_create(expression, error);
        if (!pattern)
            return false;
        if (g_hash_table_size(patterns) == PATTERNS_KEPT)
            g_hash_table_remove_all(patterns);
        g_hash_table_insert(patterns, (gpointer)pattern_expression(pattern), pattern);
    }
    *matches = pattern_matches(pattern, text);
    return pattern_check(pattern, error);
}

/* Digits before the point all stay. */
static double rounded(double value)
{
    if (fabs(value) >= pow(10, DIGITS_FOR_PEOPLE))
        return rint(value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(digits, sizeof digits, "%.*g", DIGITS_FOR_PEOPLE, value);
    return g_ascii_strtod(digits, NULL);
}

static void make_readable(Table *table)
{
    for (guint i = 0; i < table->cells->len; i++) {
        Cell *cell = &g_array_index(table->cells, Cell, i);
        if (cell->type == CELL_REAL) {
            cell->real = rounded(cell->real);
        } else if (cell->type == CELL_UNKNOWN) {
            *cell = text_cell("NULL");
        }
    }
}

bool run_query(Store *store, const char *sql, bool for_people, Document *document, GError **error)
{
    g_autoptr(GHashTable) patterns =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pattern_destroy);
    const Matcher matcher = {.match = match, .context = patterns};
    if (!store_query(store, sql, &matcher, document, error))
        return false;
    if (for_people)
        make_readable(document->tables->pdata[document->tables->len - 1]);
    return true;
}
