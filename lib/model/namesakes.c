#include "lib/model/namesakes.h"

struct Namesakes {
    GHashTable *first_routines; /* by name */
    GHashTable *shared_names;
};

Namesakes *namesakes_create(void)
{
    Namesakes *namesakes = g_new(Namesakes, 1);
    *namesakes = (Namesakes){.first_routines = g_hash_table_new(g_str_hash, g_str_equal),
                             .shared_names = g_hash_table_new(g_str_hash, g_str_equal)};
    return namesakes;
}

void namesakes_destroy(Namesakes *namesakes)
{
    if (!namesakes)
        return;
    g_hash_table_unref(namesakes->first_routines);
    g_hash_table_unref(namesakes->shared_names);
    g_free(namesakes);
}

void namesakes_add(Namesakes *namesakes, const char *name, const Routine *routine)
{
    const Routine *first = g_hash_table_lookup(namesakes->first_routines, name);
    if (!first) {
        g_hash_table_insert(namesakes->first_routines, (gpointer)name, (gpointer)routine);
    } else if (first != routine) {
        g_hash_table_add(namesakes->shared_names, (gpointer)name);
    }
}

bool namesakes_share(const Namesakes *namesakes, const char *name)
{
    return g_hash_table_size(namesakes->shared_names) > 0 &&
           g_hash_table_contains(namesakes->shared_names, name);
}

static const char *distinguishing_mark(const Routine *routine)
{
    if (routine->scope)
        return routine->scope;
    return routine->file ? routine->file : routine->symbol;
}

char *namesake_label(const char *name, const Routine *routine)
{
    return g_strdup_printf("%s (%s)", name, distinguishing_mark(routine));
}
