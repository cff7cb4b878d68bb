#include "lib/binary/bfd_places.h"

struct BfdPlaces {
    const ObjectFile *file;
    DebugTexts *texts;
    asymbol
        *no_symbols[1]; /* given any, libbfd searches them all; given NULL, it does not inflate sections */
    GHashTable *found;  /* address to DebugPlace */
    GPtrArray *calls;   /* owns each InlinedCall */
};

BfdPlaces *bfd_places_create(const ObjectFile *file, DebugTexts *texts)
{
    BfdPlaces *places = g_new(BfdPlaces, 1);
    *places = (BfdPlaces){.file = file,
                          .texts = texts,
                          .found = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .calls = g_ptr_array_new_with_free_func(g_free)};
    return places;
}

void bfd_places_destroy(BfdPlaces *places)
{
    if (!places)
        return;
    g_hash_table_unref(places->found);
    g_ptr_array_unref(places->calls);
    g_free(places);
}

static asection *code_section_at(bfd *handle, uint64_t address)
{
    for (asection *section = handle->sections; section; section = section->next) {
        if ((section->flags & SEC_CODE) && address - section->vma < section->size)
            return section;
    }
    return NULL;
}

/* Goes on outward from the last search, which found `routine`. */
static const InlinedCall *read_inlined_calls(BfdPlaces *places, const char *routine)
{
    const InlinedCall *innermost = NULL;
    const InlinedCall **link = &innermost;
    const char *file = NULL;
    const char *caller = NULL;
    unsigned line = 0;
    while (bfd_find_inliner_info(places->file->handle, &file, &caller, &line)) {
        InlinedCall *call = g_new(InlinedCall, 1);
        *call = (InlinedCall){.routine = {.name = debug_texts_keep(places->texts, routine)},
                              .call_file = debug_texts_keep_path(places->texts, file),
                              .call_line = line};
        g_ptr_array_add(places->calls, call);
        *link = call;
        link = &call->outer;
        routine = caller;
    }
    return innermost;
}

static DebugPlace look_up(BfdPlaces *places, uint64_t address)
{
    bfd *handle = places->file->handle;
    asection *section = code_section_at(handle, address);
    const char *file = NULL;
    const char *routine = NULL;
    unsigned line = 0;
    if (!section || !bfd_find_nearest_line(handle, section, places->no_symbols, address - section->vma, &file,
                                           &routine, &line))
        return (DebugPlace){0};
    const char *path = line ? debug_texts_keep_path(places->texts, file) : NULL;
    return (DebugPlace){
        .file = path, .line = path ? line : 0, .inlined = read_inlined_calls(places, routine)};
}

DebugPlace bfd_places_find(BfdPlaces *places, uint64_t address)
{
    const DebugPlace *known = g_hash_table_lookup(places->found, GSIZE_TO_POINTER(address));
    if (known)
        return *known;
    const DebugPlace place = look_up(places, address);
    g_hash_table_insert(places->found, GSIZE_TO_POINTER(address), g_memdup2(&place, sizeof place));
    return place;
}
