#include "formats/symbol_places.h"

#include "lib/util/file_name.h"

struct SymbolPlaces {
    GHashTable *latest_path; /* by symbol */
    GHashTable *shared;      /* a set of symbols */
};

SymbolPlaces *symbol_places_create(void)
{
    SymbolPlaces *places = g_new(SymbolPlaces, 1);
    *places = (SymbolPlaces){.latest_path = g_hash_table_new(g_str_hash, g_str_equal),
                             .shared = g_hash_table_new(g_str_hash, g_str_equal)};
    return places;
}

void symbol_places_destroy(SymbolPlaces *places)
{
    if (!places)
        return;
    g_hash_table_unref(places->latest_path);
    g_hash_table_unref(places->shared);
    g_free(places);
}

void symbol_places_add(SymbolPlaces *places, const char *symbol, const char *path)
{
    if (!path)
        return;
    const char *earlier = g_hash_table_lookup(places->latest_path, symbol);
    if (earlier && !g_str_equal(earlier, path))
        g_hash_table_add(places->shared, (gpointer)symbol);
    g_hash_table_insert(places->latest_path, (gpointer)symbol, (gpointer)path);
}

const char *symbol_places_scope(const SymbolPlaces *places, const char *symbol, const char *path)
{
    return path && g_hash_table_contains(places->shared, symbol) ? source_name(path) : NULL;
}
