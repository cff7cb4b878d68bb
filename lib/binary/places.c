/* Asking debug information about addresses. libbfd keeps all that it has parsed, some 3 KB a routine, until
 * its file is closed. So lines are read through a handle of their own, and every answer is copied. */
#include "lib/binary/binary_private.h"

#include <string.h>

/* libbfd 2.40 loses a file name for some optimised routines, which a leak check must not count against us. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable() ((void)0)
#define __lsan_enable() ((void)0)
#endif

enum { LOOKUPS_PER_HANDLE = 1 << 16 };

static const char *const section_names[DEBUG_SECTION_COUNT] = {[DEBUG_LINES] = ".debug_line",
                                                               [DEBUG_RANGES] = ".debug_rnglists",
                                                               [DEBUG_ADDRESSES] = ".debug_addr",
                                                               [DEBUG_UNITS] = ".debug_info"};

/* A repaired debug section, which is lent to each handle. */
typedef struct {
    bool tried;
    bfd_byte *bytes; /* NULL if the file's own will do */
    size_t size;
} Loan;

struct Places {
    bfd *file; /* NULL until needed */
    Loan loans[DEBUG_SECTION_COUNT];
    asymbol
        *no_symbols[1]; /* given any, libbfd searches all of them; given NULL, it does not inflate sections */
    GStringChunk *texts;
    GHashTable *paths; /* as libbfd spells it, to the canonical one */
    const char *last_spelling, *last_path;
    GArray *batch_addresses; /* rising; NULL without a batch */
    DebugPlace *batch;
    guint next_in_batch; /* where the next question most likely is */
    GHashTable *others;  /* address to DebugPlace */
};

static Places *places_of(Binary *binary)
{
    if (!binary->places) {
        binary->places = g_new(Places, 1);
        *binary->places = (Places){.texts = g_string_chunk_new(4096),
                                   .paths = g_hash_table_new(g_str_hash, g_str_equal),
                                   .others = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    }
    return binary->places;
}

static void lend(bfd *file, DebugSection kind, Loan *loan)
{
    asection *section = bfd_get_section_by_name(file, section_names[kind]);
    if (section && !loan->tried && bfd_malloc_and_get_section(file, section, &loan->bytes) && loan->bytes &&
        !repair_debug_section(kind, loan->bytes, loan->size = section->size, bfd_big_endian(file)))
        free(g_steal_pointer(&loan->bytes));
    loan->tried = true;
    if (!section || !loan->bytes || section->size != loan->size)
        return;
    section->contents = loan->bytes;
    section->flags |= SEC_IN_MEMORY;
    section->compress_status = COMPRESS_SECTION_NONE;
}

static void take_back(bfd *file, DebugSection kind, const Loan *loan)
{
    asection *section = bfd_get_section_by_name(file, section_names[kind]);
    if (section && section->contents == loan->bytes)
        section->contents = NULL;
}

static void close_handle(Places *places)
{
    if (!places->file)
        return;
    for (DebugSection kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        take_back(places->file, kind, &places->loans[kind]);
    bfd_close(g_steal_pointer(&places->file));
}

static void open_handle(const Binary *binary, Places *places)
{
    char *separate =
        bfd_get_section_by_name(binary->file, ".debug_line") ? NULL : find_debug_file(binary->file);
    places->file = open_object(separate ? separate : binary->info.path);
    free(separate);
    if (!places->file)
        return;
    /* The units are large, and cannot be split ones without a table of addresses. */
    for (DebugSection kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        if (kind != DEBUG_UNITS || bfd_get_section_by_name(places->file, section_names[DEBUG_ADDRESSES]))
            lend(places->file, kind, &places->loans[kind]);
    }
}

void places_destroy(Places *places)
{
    if (!places)
        return;
    close_handle(places);
    g_string_chunk_free(places->texts);
    g_hash_table_unref(places->paths);
    g_hash_table_unref(places->others);
    g_clear_pointer(&places->batch_addresses, g_array_unref);
    g_free(places->batch);
    for (DebugSection kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        free(places->loans[kind].bytes);
    g_free(places);
}

/* Without "." and "..". A relative path, as -ffile-prefix-map leaves it, stays relative. */
static char *tidy_path(const char *path)
{
    if (g_path_is_absolute(path))
        return g_canonicalize_filename(path, NULL);
    while (g_str_has_prefix(path, "./"))
        path += 2;
    return g_strdup(path);
}

static const char *keep_path(Places *places, const char *spelling)
{
    if (!spelling || !*spelling)
        return NULL;
    if (places->last_spelling && strcmp(spelling, places->last_spelling) == 0)
        return places->last_path;
    void *known_spelling = NULL, *path = NULL;
    if (!g_hash_table_lookup_extended(places->paths, spelling, &known_spelling, &path)) {
        g_autofree char *tidy = tidy_path(spelling);
        known_spelling = g_string_chunk_insert(places->texts, spelling);
        path = g_string_chunk_insert_const(places->texts, tidy);
        g_hash_table_insert(places->paths, known_spelling, path);
    }
    places->last_spelling = known_spelling;
    return places->last_path = path;
}

static asection *debug_section_at(Binary *binary, uint64_t address)
{
    Places *places = binary->places;
    if (!places->file)
        open_handle(binary, places);
    for (asection *section = places->file ? places->file->sections : NULL; section; section = section->next) {
        if ((section->flags & SEC_CODE) && address - section->vma < section->size)
            return section;
    }
    return NULL;
}

static DebugPlace look_up(Binary *binary, uint64_t address)
{
    Places *places = binary->places;
    DebugPlace place = {0};
    asection *section = debug_section_at(binary, address);
    const char *file = NULL, *routine = NULL, *caller = NULL;
    unsigned line = 0;

    if (!section)
        return place;
    __lsan_disable();
    const bool found = bfd_find_nearest_line(places->file, section, places->no_symbols,
                                             address - section->vma, &file, &routine, &line);
    __lsan_enable();
    if (!found)
        return place;
    place.file = place.outer_file = line ? keep_path(places, file) : NULL;
    place.line = place.outer_line = place.file ? line : 0;
    bool inlined = false;
    while (bfd_find_inliner_info(places->file, &file, &caller, &line))
        inlined = true;
    if (inlined) {
        place.inlined = routine ? g_string_chunk_insert_const(places->texts, routine) : NULL;
        place.outer_file = keep_path(places, file);
        place.outer_line = line;
    }
    return place;
}

void binary_look_ahead(Binary *binary, GArray *addresses)
{
    Places *places = places_of(binary);
    if (places->batch)
        return;
    places->batch_addresses = g_array_ref(addresses);
    places->batch = g_new(DebugPlace, addresses->len + 1);
    for (guint i = 0; i < addresses->len; i++) {
        places->batch[i] = look_up(binary, g_array_index(addresses, uint64_t, i));
        if (i + 1 == addresses->len || (i + 1) % LOOKUPS_PER_HANDLE == 0)
            close_handle(places);
    }
}

static const DebugPlace *find_in_batch(Places *places, uint64_t address)
{
    enum { NEARBY = 4 };
    const uint64_t *addresses = &g_array_index(places->batch_addresses, uint64_t, 0);
    const guint count = places->batch_addresses->len, guess = places->next_in_batch;
    const bool near =
        guess + NEARBY < count && addresses[guess] <= address && address <= addresses[guess + NEARBY];
    guint first = near ? guess : 0, last = near ? guess + NEARBY : count;
    while (first < last) {
        const guint middle = first + (last - first) / 2;
        if (addresses[middle] < address) {
            first = middle + 1;
        } else {
            last = middle;
        }
    }
    places->next_in_batch = first;
    return first < count && addresses[first] == address ? &places->batch[first] : NULL;
}

DebugPlace binary_place(Binary *binary, uint64_t address)
{
    Places *places = places_of(binary);
    const DebugPlace *known = places->batch ? find_in_batch(places, address) : NULL;
    if (known || (known = g_hash_table_lookup(places->others, GSIZE_TO_POINTER(address))))
        return *known;
    const DebugPlace place = look_up(binary, address);
    g_hash_table_insert(places->others, GSIZE_TO_POINTER(address), g_memdup2(&place, sizeof place));
    return place;
}
