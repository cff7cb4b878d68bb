#include "lib/select/selection.h"

#include "lib/model/bare_name.h"
#include "lib/util/suggest.h"

#include <string.h>

void selection_clear(Selection *selection)
{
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
    combined.items = (ItemLimit){ITEMS_ALL, 0};
    combined.sort = NULL;
    if (combined.statistic == STATISTIC_PER_PEER)
        combined.statistic = STATISTIC_AVERAGE;
    if (combined.threads == THREAD_VIEW_SPLIT)
        combined.threads = 0;
    return combined;
}

bool selection_filters(const Selection *selection)
{
    return selection->routine_list || selection->file_list || selection->hidden_events || selection->match ||
           selection->exclude;
}

bool routine_matches(const Routine *routine, Pattern *pattern)
{
    return routine && (pattern_matches(pattern, routine->name) ||
                       (routine->symbol != routine->name && pattern_matches(pattern, routine->symbol)));
}

static bool list_holds(const char *list, const char *name, size_t length)
{
    const char *const end = list + strlen(list);
    for (const char *at = list + 1; at < end && length && (at = memmem(at, (size_t)(end - at), name, length));
         at++) {
        if ((at[-1] == ',' || (at[-1] == ' ' && at[-2] == ',')) && at[length] == ',')
            return true;
    }
    return false;
}

/* A name may be given bare, without its namespace or module, and without Fortran's underscore. */
static bool is_listed(const char *list, const Routine *routine)
{
    if (!routine)
        return false;
    if (list_holds(list, routine->name, strlen(routine->name)) ||
        list_holds(list, routine->symbol, strlen(routine->symbol)) ||
        list_holds(list, routine->name, strcspn(routine->name, "(")))
        return true;
    g_autofree char *made = strpbrk(routine->name, "(<") ? bare_name(routine->name) : NULL;
    for (const char *tail = made ? made : routine->name; tail;) {
        const size_t length = strlen(tail);
        if (list_holds(list, tail, length) ||
            (g_str_has_suffix(tail, "_") && list_holds(list, tail, length - 1)))
            return true;
        const char *scope_end = strstr(tail, "::");
        tail = scope_end ? scope_end + strlen("::") : NULL;
    }
    return false;
}

/* A file may be given by any tail of its path. */
static bool is_listed_file(char *const *list, const char *file)
{
    for (; file && *list; list++) {
        const size_t length = strlen(*list), whole = strlen(file);
        if (g_str_has_suffix(file, *list) && (length == whole || file[whole - length - 1] == '/'))
            return true;
    }
    return false;
}

/* An entry may also be a piece of a listed name that holds commas. */
static bool names_routine(const Selection *selection, const Catalog *catalog, const char *entry)
{
    g_autofree char *alone = g_strconcat(",", entry, ",", NULL);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        if (is_listed(alone, routine) || (strchr(routine->name, ',') && strstr(routine->name, entry) &&
                                          is_listed(selection->routine_list, routine)))
            return true;
    }
    return false;
}

static bool names_file(const Catalog *catalog, char *entry)
{
    char *const alone[] = {entry, NULL};
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (is_listed_file(alone, catalog_routine(catalog, id)->file))
            return true;
    }
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE_COUNT); id++) {
        if (is_listed_file(alone,
                           catalog_text(catalog, catalog_item(catalog, KIND_LINE_COUNT, id)->key.file)))
            return true;
    }
    return false;
}

char *selection_unmatched(const Selection *selection, const Catalog *catalog)
{
    g_auto(GStrv) routines = selection->routine_list ? g_strsplit(selection->routine_list, ",", -1) : NULL;
    for (char **entry = routines; entry && *entry; entry++) {
        if (*g_strstrip(*entry) && !names_routine(selection, catalog, *entry))
            return g_strdup_printf("'%s' in --routine-list", *entry);
    }
    for (char **entry = selection->file_list; entry && *entry; entry++) {
        if (**entry && !names_file(catalog, *entry))
            return g_strdup_printf("'%s' in --file-list", *entry);
    }
    return NULL;
}

static bool hides(const Selection *selection, EventType type)
{
    return selection->hidden_events >> type & 1;
}

static bool keeps_name(const Selection *selection, const Routine *routine, const char *file)
{
    return (!selection->routine_list || is_listed(selection->routine_list, routine)) &&
           (!selection->file_list ||
            is_listed_file(selection->file_list, file || !routine ? file : routine->file)) &&
           (!selection->match || routine_matches(routine, selection->match)) &&
           !(selection->exclude && routine_matches(routine, selection->exclude));
}

bool selection_keeps(const Selection *selection, const Routine *routine, const char *file)
{
    return !(routine && hides(selection, routine->type)) && keeps_name(selection, routine, file);
}

/* A loop or a message also goes by the name of the routine that it is in. */
static bool keeps_as_part(const Selection *selection, const Catalog *catalog, Id path, const Routine *event)
{
    const Routine *host = path_host(catalog, path);
    return host && host != event && !hides(selection, event->type) && keeps_name(selection, host, NULL) &&
           !(selection->exclude && routine_matches(event, selection->exclude));
}

bool selection_keeps_item(const Selection *selection, const Catalog *catalog, Kind kind, Id item)
{
    if (kind == KIND_PROCESS)
        return true;
    const ItemKey *key = &catalog_item(catalog, kind, item)->key;
    const Routine *routine = catalog_routine(catalog, key->routine);
    if (kind == KIND_COMM_PEER || kind == KIND_COMM_SITE || kind == KIND_COMM_VARIABLE) {
        return !hides(selection, event_of_comm_type(catalog_text(catalog, key->label))) &&
               (kind != KIND_COMM_SITE || keeps_name(selection, routine, catalog_text(catalog, key->file)));
    }
    if (kind == KIND_PATH && keeps_as_part(selection, catalog, item, routine))
        return true;
    if (kind == KIND_ARC) {
        return selection_keeps(selection, routine, NULL) ||
               selection_keeps(selection, catalog_routine(catalog, key->parent), NULL);
    }
    const bool at_call_site = kind == KIND_PATH && routine->file;
    return selection_keeps(selection, routine, at_call_site ? NULL : catalog_text(catalog, key->file));
}

bool selection_check(const Selection *selection, GError **error)
{
    return pattern_check(selection->match, error) && pattern_check(selection->exclude, error) &&
           pattern_check(selection->focus, error);
}

#define EVENTS_FROM(first, last) ((2U << (last)) - (1U << (first)))

static const struct {
    const char *name;
    uint32_t events;
} groups[] = {
    {"all", EVENTS_FROM(0, EVENT_TYPE_COUNT - 1)},
    {"hpf", EVENTS_FROM(EVENT_ROUTINE, EVENT_ARRAY_ASSIGNMENT)},
    {"message_comm", EVENTS_FROM(EVENT_SEND, EVENT_COLLECTIVE) | 1U << EVENT_WAIT},
    {"socket_comm", EVENTS_FROM(EVENT_SOCKET_SEND, EVENT_SOCKET_RECEIVE)},
    {"comm_type", EVENTS_FROM(EVENT_SEND, EVENT_WAIT)},
};

GPtrArray *selection_event_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++)
        g_ptr_array_add(names, (gpointer)event_type_name(type));
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        g_ptr_array_add(names, (gpointer)groups[i].name);
    return names;
}

static uint32_t events_named(const char *name, Suggestion *suggestion)
{
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++) {
        if (g_ascii_strcasecmp(name, event_type_name(type)) == 0)
            return 1U << type;
        suggestion_offer(suggestion, event_type_name(type));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if (g_ascii_strcasecmp(name, groups[i].name) == 0)
            return groups[i].events;
        suggestion_offer(suggestion, groups[i].name);
    }
    return 0;
}

bool selection_set_events(Selection *selection, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    uint32_t shown = 0;
    for (char **name = names; *name; name++) {
        Suggestion suggestion = {.typed = g_strstrip(*name)};
        const uint32_t events = events_named(*name, &suggestion);
        if (!events) {
            g_autofree char *advice = suggestion_words(&suggestion, "", "; --help lists the types");
            return fail(error, ERROR_USAGE, "--event-list: there is no event type '%s'%s", *name, advice);
        }
        shown |= events;
    }
    selection->hidden_events = EVENTS_FROM(0, EVENT_TYPE_COUNT - 1) & ~shown;
    return true;
}
