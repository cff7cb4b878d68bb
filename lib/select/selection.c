#include "lib/select/selection.h"

#include "lib/model/runtime.h"
#include "lib/select/name_list.h"

void selection_clear(Selection *selection)
{
    g_free(selection->run_words);
    g_clear_pointer(&selection->counters, g_free);
    g_clear_pointer(&selection->peers, g_array_unref);
    g_clear_pointer(&selection->routine_list, g_free);
    g_clear_pointer(&selection->file_list, g_strfreev);
    g_clear_pointer(&selection->match, pattern_destroy);
    g_clear_pointer(&selection->exclude, pattern_destroy);
    g_clear_pointer(&selection->focus, pattern_destroy);
}

Selection selection_combined(const Selection *selection)
{
    Selection combined = *selection;
    combined.items = ALL_ITEMS;
    combined.sort = NULL;
    if (combined.statistic == STATISTIC_PER_PEER)
        combined.statistic = STATISTIC_AVERAGE;
    if (combined.threads == THREAD_VIEW_SPLIT)
        combined.threads = THREAD_VIEW_DEFAULT;
    return combined;
}

bool selection_filters(const Selection *selection)
{
    return selection->routine_list || selection->file_list || selection->hidden_events || selection->match ||
           selection->exclude;
}

bool routine_matches(const Routine *routine, Pattern *pattern)
{
    if (!routine)
        return false;
    if (pattern_matches_name(pattern, routine->name))
        return true;
    g_autofree char *owner = parallel_body_owner(routine);
    if (owner && pattern_matches_name(pattern, owner))
        return true;
    g_autofree char *alias = routine_alias(routine);
    if (alias && pattern_matches(pattern, alias))
        return true;
    return routine->symbol != routine->name && pattern_matches(pattern, routine->symbol);
}

char *selection_unmatched(const Selection *selection, const Catalog *catalog)
{
    if (selection->routine_list) {
        g_autofree char *entry = routine_list_unmatched(selection->routine_list, catalog);
        if (entry)
            return g_strdup_printf("'%s' in --routine-list", entry);
    }
    if (selection->file_list) {
        g_autofree char *entry = file_list_unmatched(selection->file_list, catalog);
        if (entry)
            return g_strdup_printf("'%s' in --file-list", entry);
    }
    return NULL;
}

static bool hides_event(const Selection *selection, EventType type)
{
    return selection->hidden_events & (1U << type);
}

static bool excludes(const Selection *selection, const Routine *routine)
{
    return selection->exclude && routine_matches(routine, selection->exclude);
}

static bool keeps_name(const Selection *selection, const Routine *routine, const char *file)
{
    if (!file && routine)
        file = routine->file;
    if (selection->routine_list && !routine_list_holds(selection->routine_list, routine))
        return false;
    if (selection->file_list && !file_list_holds(selection->file_list, file))
        return false;
    if (selection->match && !routine_matches(routine, selection->match))
        return false;
    return !excludes(selection, routine);
}

bool selection_keeps(const Selection *selection, const Routine *routine, const char *file)
{
    if (routine && hides_event(selection, routine->type))
        return false;
    return keeps_name(selection, routine, file);
}

static bool keeps_path(const Selection *selection, const Catalog *catalog, const Item *path)
{
    const Routine *event = catalog_routine(catalog, path->key.routine);
    if (hides_event(selection, event->type))
        return false;
    /* A loop or a message also goes by the name of the routine that it is in. */
    const Routine *host = path_host(catalog, path->id);
    if (host && host != event && keeps_name(selection, host, NULL) && !excludes(selection, event))
        return true;
    /* The key's file is the call site, which counts only for an event that has no file of its own. */
    return keeps_name(selection, event, event->file ? event->file : catalog_text(catalog, path->key.file));
}

static bool hides_message(const Selection *selection, const Catalog *catalog, const ItemKey *key)
{
    return hides_event(selection, event_of_comm_type(catalog_text(catalog, key->label)));
}

bool selection_keeps_item(const Selection *selection, const Catalog *catalog, Kind kind, Id item)
{
    const ItemKey *key = &catalog_item(catalog, kind, item)->key;
    const Routine *routine = catalog_routine(catalog, key->routine);
    switch (kind) {
    case KIND_PROCESS:
        return true;
    case KIND_COMM_PEER:
    case KIND_COMM_VARIABLE:
        return !hides_message(selection, catalog, key);
    case KIND_COMM_SITE:
        return !hides_message(selection, catalog, key) &&
               keeps_name(selection, routine, catalog_text(catalog, key->file));
    case KIND_PATH:
        return keeps_path(selection, catalog, catalog_item(catalog, kind, item));
    case KIND_ARC:
        return selection_keeps(selection, routine, NULL) ||
               selection_keeps(selection, catalog_routine(catalog, key->parent), NULL);
    default:
        return selection_keeps(selection, routine, catalog_text(catalog, key->file));
    }
}

bool selection_check(const Selection *selection, GError **error)
{
    const Pattern *patterns[] = {selection->match, selection->exclude, selection->focus};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (!pattern_check(patterns[i], error))
            return false;
    }
    return true;
}
