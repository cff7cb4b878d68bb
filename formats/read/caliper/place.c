/* The rank, thread and call path of a row. */
#include "formats/read/caliper/profile.h"
#include "lib/model/no_symbol.h"
#include "lib/model/runtime.h"
#include "lib/util/limits.h"

#include <math.h>
#include <string.h>

#define UNKNOWN_SYMBOL "UNKNOWN"

/* The innermost entry of each use; NULL where the row has none. */
typedef struct {
    const Entry *of_use[USE_REGION_END + 1];
} Innermost;

static const char *text_of(const Innermost *innermost, AttributeUse use)
{
    return innermost->of_use[use] ? innermost->of_use[use]->text : NULL;
}

static Innermost take_entries(const CaliperProfile *profile, const GArray *entries)
{
    Innermost innermost = {0};
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        entry->attribute->row = profile->row;
        entry->attribute->value = entry->number;
        innermost.of_use[entry->attribute->use] = entry;
    }
    return innermost;
}

static bool is_whole_below(double number, int limit)
{
    return number >= 0 && number < limit && number == floor(number);
}

static uint32_t thread_of_handle(CaliperProfile *profile, int32_t rank, const Entry *handle)
{
    g_autofree char *key = handle->text ? g_strdup_printf("%d %s", rank, handle->text)
                                        : g_strdup_printf("%d %.0f", rank, handle->number);
    gpointer thread = NULL;
    if (!g_hash_table_lookup_extended(profile->thread_of_handle, key, NULL, &thread)) {
        thread = g_hash_table_lookup(profile->handles_of_rank, GINT_TO_POINTER(rank));
        const guint handles = GPOINTER_TO_UINT(thread) + 1;
        g_hash_table_insert(profile->handles_of_rank, GINT_TO_POINTER(rank), GUINT_TO_POINTER(handles));
        g_hash_table_insert(profile->thread_of_handle, g_steal_pointer(&key), thread);
    }
    return GPOINTER_TO_UINT(thread);
}

static bool find_rank_and_thread(CaliperProfile *profile, const Innermost *innermost, RowPlace *place,
                                 GError **error)
{
    const Entry *rank = innermost->of_use[USE_RANK];
    const Entry *number = innermost->of_use[USE_THREAD_NUMBER];
    const Entry *handle = innermost->of_use[USE_THREAD_HANDLE];
    if (rank && !is_whole_below(rank->number, LIMIT_PEERS))
        return reading_fail(profile->reading, error, "mpi.rank must be a whole number below %d", LIMIT_PEERS);
    if (number && !is_whole_below(number->number, LIMIT_THREADS)) {
        return reading_fail(profile->reading, error, "omp.thread.id must be a whole number below %d",
                            LIMIT_THREADS);
    }
    place->rank = rank ? (int32_t)rank->number : profile->rank;
    if (number) {
        place->thread = (uint32_t)number->number;
    } else if (handle) {
        place->thread = thread_of_handle(profile, place->rank, handle);
    }
    return true;
}

static Id region_routine(Reading *reading, const Entry *entry)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *name = entry->text;
    if (!name && !isnan(entry->number))
        name = g_ascii_dtostr(number, sizeof number, entry->number);
    const Routine region = {.symbol = name && *name ? name : "<unnamed>", .type = EVENT_REGION};
    return catalog_add_routine(reading->catalog, &region);
}

/* `module` is NULL except for the frame in which the sample fell. */
static Id sampled_routine(Reading *reading, const char *symbol, const char *module)
{
    if (g_strcmp0(module, UNKNOWN_SYMBOL) == 0)
        module = NULL;
    const bool is_named = symbol && *symbol && !g_str_equal(symbol, UNKNOWN_SYMBOL);
    const Id routine = is_named ? reading->resolver->routine(reading->resolver, symbol)
                                : catalog_add_no_symbol(reading->catalog, module);
    if (module)
        routine_note_module(catalog_routine(reading->catalog, routine), module);
    return routine;
}

/* A stack of calls, where the row has one, stands for its regions. */
static bool push_frames(CaliperProfile *profile, const GArray *entries, const Innermost *innermost,
                        GError **error)
{
    Reading *reading = profile->reading;
    const Entry *last_frame = innermost->of_use[USE_STACK_FRAME];
    const char *module = text_of(innermost, USE_SAMPLED_MODULE);
    stack_pop_to(&profile->stack, 0);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->attribute->use != (last_frame ? USE_STACK_FRAME : USE_REGION))
            continue;
        const Id routine = last_frame
                               ? sampled_routine(reading, entry->text, entry == last_frame ? module : NULL)
                               : region_routine(reading, entry);
        if (!stack_push(&profile->stack, routine, error))
            return false;
    }
    const char *sampled = text_of(innermost, USE_SAMPLED_ROUTINE);
    const bool is_stray_sample = profile->metrics.sampled && profile->stack.depth == 0;
    if (last_frame || !(sampled || is_stray_sample))
        return true;
    return stack_push(&profile->stack, sampled_routine(reading, sampled, module), error);
}

static bool ends_innermost_region(const Innermost *innermost)
{
    const Entry *end = innermost->of_use[USE_REGION_END];
    const Entry *region = innermost->of_use[USE_REGION];
    if (!end || !region || innermost->of_use[USE_STACK_FRAME])
        return false;
    if (g_str_equal(strchr(end->attribute->name, '#') + 1, region->attribute->name))
        return true;
    /* json-split has one column for the regions of all attributes. */
    return region->text && g_strcmp0(end->text, region->text) == 0;
}

bool caliper_place_row(CaliperProfile *profile, const GArray *entries, RowPlace *place, GError **error)
{
    const Innermost innermost = take_entries(profile, entries);
    const char *channel = text_of(&innermost, USE_CHANNEL);
    *place = (RowPlace){.repeats_others = channel && !g_str_equal(channel, "regionprofile"),
                        .ends_region = ends_innermost_region(&innermost),
                        .has_end = innermost.of_use[USE_REGION_END] != NULL,
                        .line = text_of(&innermost, USE_SAMPLED_LINE)};
    if (place->repeats_others)
        return true;
    if (!find_rank_and_thread(profile, &innermost, place, error))
        return false;
    if (!push_frames(profile, entries, &innermost, error))
        return false;
    place->path = stack_path(&profile->stack);
    return true;
}
