#include "lib/select/runtimes/bodies.h"

#include "lib/model/runtime.h"
#include "lib/util/file_name.h"

struct Openers {
    Catalog *catalog;
    const Run *run;
    GHashTable *namesakes; /* a symbol or name to a GPtrArray of the routines that have it */
};

static void add_namesake(Openers *openers, const char *text, Routine *routine)
{
    GPtrArray *routines = g_hash_table_lookup(openers->namesakes, text);
    if (!routines) {
        routines = g_ptr_array_new();
        g_hash_table_insert(openers->namesakes, (gpointer)text, routines);
    }
    g_ptr_array_add(routines, routine);
}

Openers *openers_create(Catalog *catalog, const Run *run)
{
    Openers *openers = g_new(Openers, 1);
    *openers = (Openers){
        .catalog = catalog,
        .run = run,
        .namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        Routine *routine = catalog_routine(catalog, id);
        add_namesake(openers, routine->symbol, routine);
        if (strcmp(routine->name, routine->symbol) != 0)
            add_namesake(openers, routine->name, routine);
    }
    return openers;
}

void openers_destroy(Openers *openers)
{
    if (!openers)
        return;
    g_hash_table_unref(openers->namesakes);
    g_free(openers);
}

/* Local routines of several files may share the name. */
static Id find_named(const Openers *openers, const char *text, const Routine *body)
{
    const GPtrArray *routines = text ? g_hash_table_lookup(openers->namesakes, text) : NULL;
    for (guint i = 0; routines && i < routines->len; i++) {
        const Routine *routine = routines->pdata[i];
        if (routines->len == 1 || g_strcmp0(routine->file, body->file) == 0)
            return routine->id;
    }
    return NO_ID;
}

Id openers_find(const Openers *openers, const Routine *body)
{
    g_autofree char *fact = g_strconcat(FACT_OPENER_OF, body->symbol, NULL);
    g_autofree char *symbol = parallel_body_stem(body->symbol);
    g_autofree char *name = parallel_body_stem(body->name);
    const char *const candidates[] = {dictionary_get(openers->run->facts, fact), symbol, name};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        const Id opener = find_named(openers, candidates[i], body);
        if (opener && opener != body->id)
            return opener;
    }
    return NO_ID;
}

/* Its line; failing that, the compiler's number for it. */
static char *place_of(const Routine *body)
{
    if (body->file && body->line)
        return g_strdup_printf(" %s:%u", source_name(body->file), body->line);
    const char *suffix = parallel_body_suffix(body->symbol);
    const char *number = suffix + strcspn(suffix, "0123456789");
    return *number ? g_strdup_printf(" #%.*s", (int)strspn(number, "0123456789"), number) : g_strdup("");
}

void name_body(Catalog *catalog, Routine *body, Id opener)
{
    g_autofree char *stem = parallel_body_stem(body->name);
    const char *owner = stem;
    if (!*stem)
        owner = opener ? catalog_routine(catalog, opener)->name : "region";
    g_autofree char *place = place_of(body);
    g_autofree char *name = g_strconcat(owner, PARALLEL_BODY_MARK, place, "]", NULL);
    body->name = catalog_keep(catalog, name);
    body->flags |= ROUTINE_PARALLEL_BODY;
}
