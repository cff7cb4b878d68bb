#include "lib/binary/origins.h"

#include <string.h>

struct Origins {
    const SymbolTable *symbols;
    DebugInfo *debug_info;
    bool keep_clones;
    Origin *by_symbol;     /* each filled when first asked for */
    GHashTable *namesakes; /* stem to its first Origin; NULL until needed */
    GHashTable *hosts;     /* file to a GPtrArray of the Origins that could be hosts; NULL until needed */
    GStringChunk *stems;
};

Origins *origins_create(const SymbolTable *symbols, DebugInfo *debug_info, bool keep_clones)
{
    Origins *origins = g_new(Origins, 1);
    *origins = (Origins){.symbols = symbols,
                         .debug_info = debug_info,
                         .keep_clones = keep_clones,
                         .by_symbol = g_new0(Origin, symbols->count),
                         .stems = g_string_chunk_new(4096)};
    return origins;
}

void origins_destroy(Origins *origins)
{
    if (!origins)
        return;
    g_clear_pointer(&origins->namesakes, g_hash_table_unref);
    g_clear_pointer(&origins->hosts, g_hash_table_unref);
    g_string_chunk_free(origins->stems);
    g_free(origins->by_symbol);
    g_free(origins);
}

Origin *origins_of(Origins *origins, const Symbol *symbol)
{
    Origin *origin = &origins->by_symbol[symbol_table_position(origins->symbols, symbol)];
    if (origin->symbol)
        return origin;
    origin->symbol = symbol;
    origin->parts = symbol_parts(symbol->name);
    origin->stem = symbol->name;
    if (symbol->name[origin->parts.length] != '\0')
        origin->stem = g_string_chunk_insert_len(origins->stems, symbol->name, (gssize)origin->parts.length);
    return origin;
}

static Origin *origin_at(Origins *origins, uint32_t position)
{
    return origins_of(origins, &origins->symbols->symbols[position]);
}

const char *origins_place(Origins *origins, Origin *origin)
{
    if (origin->placed || origin->symbol->stub)
        return origin->file;
    const DebugPlace place = debug_info_place(origins->debug_info, origin->symbol->address);
    origin->file = place.file;
    origin->line = place.line;
    /* If the routine starts with inlined code, its own line is that of the outermost call. */
    for (const InlinedCall *call = place.inlined; call; call = call->outer) {
        origin->file = call->call_file;
        origin->line = call->call_line;
    }
    origin->placed = true;
    return origin->file;
}

static void index_namesakes(Origins *origins)
{
    origins->namesakes = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t position = origins->symbols->count; position > 0; position--) {
        Origin *origin = origin_at(origins, position - 1);
        origin->next_namesake = g_hash_table_lookup(origins->namesakes, origin->stem);
        g_hash_table_insert(origins->namesakes, (char *)origin->stem, origin);
    }
}

Origin *origins_first_namesake(Origins *origins, const char *stem)
{
    if (!origins->namesakes)
        index_namesakes(origins);
    return g_hash_table_lookup(origins->namesakes, stem);
}

/* Could the clone have been made from the routine that the other symbol belongs to? */
static bool may_share_source(Origins *origins, Origin *clone, Origin *other)
{
    if (clone->parts.nested != other->parts.nested)
        return false;
    if (symbol_is_unique(clone->stem))
        return true;
    if (clone->symbol->unit && other->symbol->unit)
        return clone->symbol->unit == other->symbol->unit;
    if (!origins_place(origins, clone) || !origins_place(origins, other))
        return true;
    return clone->file == other->file;
}

/* Nearer to the routine's entry is better. Then, a static routine of the clone's own object hides a global
 * one. */
static bool is_better_principal(const Origin *clone, const Origin *other, const Origin *best)
{
    if (other->parts.clone != best->parts.clone)
        return other->parts.clone < best->parts.clone;
    const char *unit = clone->symbol->unit;
    return other->symbol->unit == unit && best->symbol->unit != unit && !symbol_is_unique(clone->stem);
}

Origin *origins_principal(Origins *origins, Origin *origin)
{
    if (origins->keep_clones || origin->parts.clone == CLONE_NONE)
        return origin;
    if (origin->principal)
        return origin->principal;
    Origin *best = NULL;
    for (Origin *other = origins_first_namesake(origins, origin->stem); other; other = other->next_namesake) {
        if ((!best || is_better_principal(origin, other, best)) && may_share_source(origins, origin, other))
            best = other;
    }
    origin->principal = best ? best : origin;
    return origin->principal;
}

bool origin_is_outlined(const Origin *origin)
{
    return g_str_has_prefix(origin->stem, ".omp_") || g_str_has_prefix(origin->stem, ".omp.");
}

static bool is_contained(const Origin *origin)
{
    return origin_is_outlined(origin) || (origin->parts.nested != NOT_NESTED && origin->stem[0] != '_');
}

static bool can_be_host(const Origin *origin)
{
    return !is_contained(origin) && origin->parts.clone != CLONE_COLD && !strstr(origin->stem, "._omp_");
}

/* Link-time optimisation can put a host in any unit, so all are read. */
static void index_hosts(Origins *origins)
{
    const SymbolTable *symbols = origins->symbols;
    g_autoptr(GArray) addresses = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), symbols->count);
    for (uint32_t position = 0; position < symbols->count; position++)
        g_array_append_val(addresses, symbols->symbols[position].address);
    debug_info_prepare(origins->debug_info, addresses);

    origins->hosts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t position = 0; position < symbols->count; position++) {
        Origin *origin = origin_at(origins, position);
        if (!can_be_host(origin) || !origins_place(origins, origin))
            continue;
        GPtrArray *hosts = g_hash_table_lookup(origins->hosts, origin->file);
        if (!hosts) {
            hosts = g_ptr_array_new();
            g_hash_table_insert(origins->hosts, (char *)origin->file, hosts);
        }
        g_ptr_array_add(hosts, origin);
    }
}

/* The host is taken to be the last routine that starts above it in its file. */
const Origin *origins_host(Origins *origins, Origin *origin)
{
    if (!is_contained(origin) || !origins_place(origins, origin))
        return NULL;
    if (!origins->hosts)
        index_hosts(origins);
    const GPtrArray *hosts = g_hash_table_lookup(origins->hosts, origin->file);
    const Origin *best = NULL;
    for (guint i = 0; hosts && i < hosts->len; i++) {
        const Origin *host = hosts->pdata[i];
        if (host->line <= origin->line && (!best || host->line > best->line))
            best = host;
    }
    return best;
}

static bool is_twin(Origins *origins, Origin *origin, Origin *other)
{
    if (!other->symbol->local || origins_principal(origins, other) != other)
        return false;
    if (origins_place(origins, other) != origin->file)
        return false;
    if (!origin->file)
        return g_strcmp0(other->symbol->unit, origin->symbol->unit) == 0;
    return other->line != origin->line && origins_host(origins, other) == origins_host(origins, origin);
}

unsigned origins_earlier_twins(Origins *origins, Origin *origin)
{
    if (origin->file && !is_contained(origin))
        return 0;
    unsigned twins = 0;
    Origin *first = origins_first_namesake(origins, origin->stem);
    for (Origin *other = first; other != origin; other = other->next_namesake) {
        if (is_twin(origins, origin, other))
            twins++;
    }
    return twins;
}

const char *origins_main_source(Origins *origins)
{
    const SymbolTable *symbols = origins->symbols;
    for (uint32_t position = 0; position < symbols->count; position++) {
        if (strcmp(symbols->symbols[position].name, "main") != 0)
            continue;
        const char *file = origins_place(origins, origin_at(origins, position));
        if (file)
            return file;
    }
    for (uint32_t position = 0; position < symbols->count; position++) {
        const char *file = origins_place(origins, origin_at(origins, position));
        if (file && !g_str_has_prefix(file, "/usr/"))
            return file;
    }
    return NULL;
}
