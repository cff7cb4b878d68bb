#include "lib/binary/names.h"

static void test_demangling(void)
{
    static const char *const pairs[][2] = {
        {"__bem_mod_MOD_rradwbem", "bem_mod::rradwbem"},
        {"__bem_mod_MOD_solve._omp_fn.1", "bem_mod::solve._omp_fn.1"},
        {"gckpp_function_mp_fun_", "gckpp_function::fun"},
        {"solve_IP_step_", "solve::step"},
        {"_QMgridPrefine", "grid::refine"},
        {"_QMgridFrefinePsplit", "grid::refine::split"},
        {"_QPdaxpy", "daxpy"},
        {"_ZN4mesh4Cell6volumeEi", "mesh::Cell::volume(int)"},
        {"_Z5solvev._omp_fn.0", "solve()._omp_fn.0"},
        {"_Znwm@plt", "operator new(unsigned long)@plt"},
        {"gmp_mp_init", NULL},
        {"dgemm_", NULL},
        {"_QQmain", NULL},
        {"_Zebra", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = symbol_demangle(pairs[i][0]);
        g_assert_cmpstr(name, ==, pairs[i][1]);
    }
}

static void test_clone_suffixes(void)
{
    static const struct {
        const char *symbol, *stem;
        CloneKind clone;
        long nested;
    } cases[] = {
        {"f.constprop.0.isra.0", "f", CLONE_WHOLE, -1},
        {"f.part.0.cold", "f", CLONE_COLD, -1},
        {"f.lto_priv.3", "f", CLONE_NONE, -1},
        {"kernel.2.isra.0", "kernel", CLONE_WHOLE, 2},
        {"f._omp_fn.0.cold", "f._omp_fn.0", CLONE_COLD, -1},
        {"f.partial", "f.partial", CLONE_NONE, -1},
        {".omp_outlined..1", ".omp_outlined..1", CLONE_NONE, -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const SymbolParts parts = symbol_parts(cases[i].symbol);
        g_autofree char *stem = g_strndup(cases[i].symbol, parts.length);
        g_assert_cmpstr(stem, ==, cases[i].stem);
        g_assert_cmpint(parts.clone, ==, cases[i].clone);
        g_assert_cmpint(parts.nested, ==, cases[i].nested);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/demangling", test_demangling);
    g_test_add_func("/names/clone-suffixes", test_clone_suffixes);
    return g_test_run();
}
