#include "lib/select/name_list.h"

#include "lib/model/bare_name.h"
#include "lib/model/contained.h"
#include "lib/model/runtime.h"
#include "lib/model/short_name.h"

#include <string.h>

/* ---- Routines ---- */

char *routine_list_create(const char *typed)
{
    return g_strconcat(",", typed, ",", NULL);
}

/* Whether the first `length` bytes of `name` stand between commas, perhaps after one blank. */
static bool holds_entry(const char *list, const char *name, size_t length)
{
    if (length == 0)
        return false;
    const char *const end = list + strlen(list);
    for (const char *from = list + 1; from < end;) {
        const char *found = memmem(from, (size_t)(end - from), name, length);
        if (!found)
            return false;
        const char *before = found[-1] == ' ' ? found - 2 : found - 1;
        if (*before == ',' && found[length] == ',')
            return true;
        from = found + 1;
    }
    return false;
}

/* Tries the name with ever fewer of its scopes, and each form without Fortran's underscore. */
static bool holds_unqualified(const char *list, const char *name)
{
    for (;;) {
        const size_t length = strlen(name);
        if (holds_entry(list, name, length))
            return true;
        if (g_str_has_suffix(name, "_") && holds_entry(list, name, length - 1))
            return true;
        const char *scope_end = strstr(name, "::");
        if (!scope_end)
            return false;
        name = scope_end + strlen("::");
    }
}

static bool holds_name(const char *list, const char *name)
{
    if (holds_entry(list, name, strlen(name)))
        return true;
    const size_t before_parameters = strcspn(name, "(");
    if (holds_entry(list, name, before_parameters))
        return true;
    if (!strpbrk(name, "(<"))
        return holds_unqualified(list, name);
    g_autofree char *bare = bare_name(name);
    g_autofree char *brief = short_name(name);
    return holds_unqualified(list, bare) || holds_unqualified(list, brief);
}

char *routine_alias(const Routine *routine)
{
    char *recorded = parallel_body_recorded_name(routine);
    return recorded ? recorded : contained_name(routine);
}

bool routine_list_holds(const char *list, const Routine *routine)
{
    if (!routine)
        return false;
    if (holds_name(list, routine->name) || holds_entry(list, routine->symbol, strlen(routine->symbol)))
        return true;
    g_autofree char *owner = parallel_body_owner(routine);
    g_autofree char *alias = routine_alias(routine);
    return (owner && holds_name(list, owner)) || (alias && holds_name(list, alias));
}

/* An entry may also be a piece of a listed name that holds commas. */
static bool entry_names_routine(const char *list, const char *entry, const Catalog *catalog)
{
    g_autofree char *entry_alone = routine_list_create(entry);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        if (routine_list_holds(entry_alone, routine))
            return true;
        const bool may_be_piece = strchr(routine->name, ',') && strstr(routine->name, entry);
        if (may_be_piece && routine_list_holds(list, routine))
            return true;
    }
    return false;
}

char *routine_list_unmatched(const char *list, const Catalog *catalog)
{
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (size_t i = 0; entries[i]; i++) {
        const char *entry = g_strstrip(entries[i]);
        if (*entry && !entry_names_routine(list, entry, catalog))
            return g_strdup(entry);
    }
    return NULL;
}

/* ---- Files ---- */

static bool is_tail_of(const char *tail, const char *path)
{
    if (!path || !g_str_has_suffix(path, tail))
        return false;
    const size_t start = strlen(path) - strlen(tail);
    return start == 0 || path[start - 1] == '/';
}

bool file_list_holds(char *const *list, const char *file)
{
    for (size_t i = 0; list[i]; i++) {
        if (is_tail_of(list[i], file))
            return true;
    }
    return false;
}

static bool entry_names_file(const char *entry, const Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (is_tail_of(entry, catalog_routine(catalog, id)->file))
            return true;
    }
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE_COUNT); id++) {
        const Item *line = catalog_item(catalog, KIND_LINE_COUNT, id);
        if (is_tail_of(entry, catalog_text(catalog, line->key.file)))
            return true;
    }
    return false;
}

char *file_list_unmatched(char *const *list, const Catalog *catalog)
{
    for (size_t i = 0; list[i]; i++) {
        const char *entry = list[i];
        if (*entry && !entry_names_file(entry, catalog))
            return g_strdup(entry);
    }
    return NULL;
}
