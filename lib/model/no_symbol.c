#include "lib/model/no_symbol.h"

Id catalog_add_no_symbol(Catalog *catalog, const char *file_name)
{
    const bool file_known = file_name && *file_name;
    g_autofree char *symbol =
        file_known ? g_strdup_printf("<no symbol in %s>", file_name) : g_strdup("<no symbol>");
    return catalog_add_routine(catalog, &(Routine){.symbol = symbol, .flags = ROUTINE_PLACEHOLDER});
}
