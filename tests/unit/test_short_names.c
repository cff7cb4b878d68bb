#include "lib/document/cut.h"
#include "lib/model/short_name.h"

#include <string.h>

static void test_alone(void)
{
    static const char *const pairs[][2] = {
        {"void std::vector<int, std::allocator<int> >::_M_realloc_insert<int const&>(int*, int const&)",
         "std::vector::_M_realloc_insert"},
        {"std::__cxx11::basic_string<char>::append(char const*, unsigned long)", "std::basic_string::append"},
        {"app::make[abi:cxx11](int)", "app::make"},
        {"(anonymous namespace)::helper(int) const", "helper"},
        {"bool mesh::operator< <int>(mesh::Cell<int> const&, mesh::Cell<int> const&)", "mesh::operator<"},
        {"Grid::operator()(int, int)", "Grid::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"Energy(double*, int) [omp hydro.cc:21]", "Energy [omp hydro.cc:21]"},
        {"solver::step", "solver::step"},
        {"<no symbol in libm.so.6>", "<no symbol in libm.so.6>"},
        {"time step (outer)", "time step (outer)"},
        {"broken<int(", "broken<int("},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = short_name(pairs[i][0]);
        g_assert_cmpstr(name, ==, pairs[i][1]);
    }
}

static void test_told_apart(void)
{
    static const char *const whole[] = {"scale(float)", "scale(double)", "Stack<int>::push(int)",
                                        "Stack<long>::push(long)", "solve(int, int)"};
    static const char *const shown[] = {"scale(float)", "scale(double)", "Stack<int>::push",
                                        "Stack<long>::push", "solve"};
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++)
        g_ptr_array_add(list, (gpointer)whole[i]);
    g_autoptr(ShortNames) names = short_names_create(list);
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++) {
        g_assert_cmpstr(short_names_find(names, whole[i]), ==, shown[i]);
        g_assert_true(short_name_fits(shown[i], whole[i]));
    }
    g_assert_false(short_name_fits("scale(float)", "scale(double)"));
}

static void test_own_name_is_cut_last(void)
{
    const char *name = "outer::inner::Container<unsigned long>::insert_sorted [omp container.h:210]";
    for (size_t width = strlen("insert_sorted"); width <= strlen(name); width++) {
        g_autoptr(GString) cut = g_string_new(NULL);
        const size_t taken = append_cut_name(cut, name, width);
        g_assert_cmpuint(taken, ==, cut->len);
        g_assert_cmpuint(taken, <=, width);
        g_assert_nonnull(strstr(cut->str, "insert_sorted"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/short-names/alone", test_alone);
    g_test_add_func("/short-names/told-apart", test_told_apart);
    g_test_add_func("/short-names/own-name-is-cut-last", test_own_name_is_cut_last);
    return g_test_run();
}
