#include "lib/model/no_symbol.h"

#include <string.h>

#define NO_SYMBOL_IN "<no symbol in "

Id catalog_add_no_symbol(Catalog *catalog, const char *file_name)
{
    const bool file_known = file_name && *file_name;
    g_autofree char *symbol =
        file_known ? g_strdup_printf(NO_SYMBOL_IN "%s>", file_name) : g_strdup("<no symbol>");
    return catalog_add_routine(catalog, &(Routine){.symbol = symbol, .flags = ROUTINE_PLACEHOLDER});
}

const char *no_symbol_file_name(const Routine *routine)
{
    return g_str_has_prefix(routine->symbol, NO_SYMBOL_IN) ? routine->symbol + strlen(NO_SYMBOL_IN) : NULL;
}
