/* The index of patterns against PCRE2 itself: it must offer every pattern that matches. */
#include "lib/compare/pattern_index.h"
#include "lib/select/pattern.h"

static bool is_candidate(const PatternIndex *index, guint number, const char *name)
{
    g_autoptr(GArray) candidates = pattern_index_candidates(index, &name, 1);
    for (guint i = 0; i < candidates->len; i++) {
        if (g_array_index(candidates, guint, i) == number)
            return true;
    }
    return false;
}

static char *join_at_random(GRand *chance, const char *const *pieces, int kinds, int most)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(chance, 1, most + 1); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(chance, 0, kinds)]);
    return g_string_free(text, FALSE);
}

static void test_no_match_is_missed(void)
{
    enum { EXPRESSIONS = 20000, NAMES_EACH = 20, MOST_PIECES = 5 };
    static const char *const syntax[] = {"a",   "a",   "b",   "ab",   "^",     "$", ".",    "\\.",
                                         "?",   "*",   "+",   "{0}",  "|",     "(", ")",    "[ab]",
                                         "\\b", "\\Q", "\\E", "(?i)", "(?#x)", " ", "(?x)", "é"};
    static const char *const letters[] = {"a", "b", "A", ".", " ", "é", "\n"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int matches = 0;
    for (int i = 0; i < EXPRESSIONS; i++) {
        g_autofree char *expression = join_at_random(chance, syntax, G_N_ELEMENTS(syntax), MOST_PIECES);
        g_autoptr(Pattern) pattern = pattern_create(expression, NULL);
        if (!pattern)
            continue;
        g_autoptr(PatternIndex) index = pattern_index_create();
        pattern_index_add(index, expression);
        for (int j = 0; j < NAMES_EACH; j++) {
            g_autofree char *name = join_at_random(chance, letters, G_N_ELEMENTS(letters), MOST_PIECES);
            if (!pattern_matches(pattern, name))
                continue;
            matches++;
            if (!is_candidate(index, 0, name))
                g_error("'%s' matches '%s', but is not offered", expression, name);
        }
    }
    g_assert_cmpint(matches, >, EXPRESSIONS);
}

static void test_candidates_are_few_and_in_order(void)
{
    static const char *const expressions[] = {"^step$", "solve", "^log_.*", "a|b", "^pre", "mesh\\.c$"};
    g_autoptr(PatternIndex) index = pattern_index_create();
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++)
        pattern_index_add(index, expressions[i]);

    const char *const names[] = {"presolve_solve_steps", NULL, "src/mesh.c"};
    g_autoptr(GArray) candidates = pattern_index_candidates(index, names, G_N_ELEMENTS(names));
    const guint expected[] = {1, 3, 4, 5};
    g_assert_cmpuint(candidates->len, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < candidates->len; i++)
        g_assert_cmpuint(g_array_index(candidates, guint, i), ==, expected[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pattern-index/no-match-is-missed", test_no_match_is_missed);
    g_test_add_func("/pattern-index/few-and-in-order", test_candidates_are_few_and_in_order);
    return g_test_run();
}
