#include "lib/binary/symbols.h"

#include "lib/binary/address_map.h"
#include "lib/binary/symbol_entries.h"
#include "lib/model/catalog.h"

#include <elf.h>
#include <string.h>

/* The code is cut into as many equal blocks as there are symbols, so a search has only a few to look at. */
struct SymbolIndex {
    SymbolEntries *entries;
    GArray *symbols;
    unsigned block_bits;     /* a block is 1 << block_bits bytes, and the first starts at the first symbol */
    uint32_t *first_symbols; /* by block: the first that ends after the block's start */
};

/* Of the names for one address, the one with the lowest sum of these is kept. */
enum {
    PENALTY_WEAK = 1,
    PENALTY_UNDERSCORE = 2, /* for each of the first two */
    PENALTY_OLD_VERSION = 8,
    PENALTY_LOCAL = 16,
    PENALTY_NOT_FUNCTION = 32,
    PENALTY_SYNTHETIC = 64,
    PENALTY_NAMELESS = 128,
};

typedef struct {
    Symbol symbol; /* `end` equals `address` while the size is unknown */
    unsigned penalty;
    bool label;
} Candidate;

static bool is_code_end(const char *name)
{
    while (*name == '_')
        name++;
    return strcmp(name, "etext") == 0;
}

static bool names_a_routine(const SymbolEntry *entry)
{
    if (entry->name[0] == '\0')
        return false;
    if (entry->type != ENTRY_LABEL)
        return entry->type == ENTRY_FUNCTION || entry->type == ENTRY_INDIRECT_FUNCTION;
    /* Assemblers mark the kind of code with $x, $t or $d. */
    return entry->name[0] != '$' && !g_str_has_prefix(entry->name, ".L") && !is_code_end(entry->name);
}

/* `version` is the name's "@OLD" or "@@CURRENT", or NULL. */
static unsigned penalty_of(const SymbolEntry *entry, const char *version)
{
    unsigned penalty = PENALTY_UNDERSCORE * (unsigned)MIN(strspn(entry->name, "_"), 2);
    if (entry->weak)
        penalty += PENALTY_WEAK;
    if (version && version[1] != '@')
        penalty += PENALTY_OLD_VERSION;
    if (entry->local)
        penalty += PENALTY_LOCAL;
    if (entry->type != ENTRY_FUNCTION)
        penalty += PENALTY_NOT_FUNCTION;
    return penalty;
}

static void add_functions(SymbolTable *table, const ObjectFile *file, GArray *candidates)
{
    const SymbolEntries *entries = table->index->entries;
    const GArray *listed = table->stripped ? entries->dynamic : entries->full;
    const uint64_t thumb_bit = object_file_elf_machine(file) == EM_ARM ? 1 : 0;
    const char *unit = NULL;
    for (guint i = 0; i < listed->len; i++) {
        const SymbolEntry *entry = &g_array_index(listed, SymbolEntry, i);
        if (entry->type == ENTRY_SOURCE_FILE) {
            /* A copy, since objects of one name share their entries' text. */
            unit = entry->name[0] ? g_string_chunk_insert(entries->names, entry->name) : NULL;
            continue;
        }
        if (entry->type != ENTRY_IMPORT && is_code_end(entry->name))
            table->code_end = entry->address;
        if (!names_a_routine(entry))
            continue;
        if (strcmp(entry->name, "main") == 0)
            table->has_main = true;

        const char *version = strchr(entry->name + 1, '@');
        const uint64_t address = entry->address & ~thumb_bit;
        Candidate candidate = {.symbol = {.address = address,
                                          .end = address + entry->size,
                                          .name = entry->name,
                                          .unit = entry->local ? unit : NULL,
                                          .local = entry->local},
                               .penalty = penalty_of(entry, version),
                               .label = entry->type == ENTRY_LABEL};
        if (version) {
            const gssize length = version - entry->name;
            candidate.symbol.name = g_string_chunk_insert_len(entries->names, entry->name, length);
        }
        g_array_append_val(candidates, candidate);
    }
}

static void add_unsized(GArray *candidates, uint64_t address, const char *name, bool stub, unsigned penalty)
{
    const Candidate candidate = {.symbol = {.address = address, .end = address, .name = name, .stub = stub},
                                 .penalty = penalty};
    g_array_append_val(candidates, candidate);
}

static void add_stubs(const SymbolEntries *entries, const ObjectFile *file, GArray *candidates)
{
    if (entries->full->len + entries->dynamic->len == 0)
        return;
    for (guint i = 0; i < entries->synthetic->len; i++) {
        const SymbolEntry *entry = &g_array_index(entries->synthetic, SymbolEntry, i);
        const bool stub = g_str_has_suffix(entry->name, "@plt");
        add_unsized(candidates, entry->address, entry->name, stub, PENALTY_SYNTHETIC);
    }
    /* The table's common part has no name, nor have the stubs of a machine that this libbfd does not know. */
    for (const asection *section = file->handle->sections; section; section = section->next) {
        if ((section->flags & SEC_CODE) && strstr(section->name, "plt"))
            add_unsized(candidates, section->vma, "<plt>", true, PENALTY_NAMELESS);
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->symbol.address != b->symbol.address)
        return COMPARE(a->symbol.address, b->symbol.address);
    if (a->penalty != b->penalty)
        return COMPARE(a->penalty, b->penalty);
    const size_t length_a = strlen(a->symbol.name);
    const size_t length_b = strlen(b->symbol.name);
    return length_a != length_b ? COMPARE(length_a, length_b) : strcmp(a->symbol.name, b->symbol.name);
}

/* A symbol of unknown size reaches to the next one. So does one that starts inside another. */
static GArray *choose_disjoint(GArray *candidates, const ObjectFile *file)
{
    g_array_sort(candidates, compare_candidates);
    GArray *symbols = g_array_sized_new(FALSE, FALSE, sizeof(Symbol), candidates->len + 1);
    uint64_t sized_end = 0; /* how far the symbols of known size reach */
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        Symbol symbol = candidate->symbol;
        const CodeSection *section = object_file_code_at(file, symbol.address);
        const bool inside_another = symbol.address < sized_end;
        if (!section || (candidate->label && inside_another))
            continue;
        if (symbols->len > 0) {
            Symbol *previous = &g_array_index(symbols, Symbol, symbols->len - 1);
            if (previous->address == symbol.address)
                continue;
            previous->end = MIN(previous->end, symbol.address);
        }
        symbol.part = strstr(symbol.name, ".part") != NULL;
        if (symbol.end > symbol.address) {
            sized_end = MIN(MAX(sized_end, symbol.end), section->end);
            symbol.end = sized_end;
        } else {
            symbol.end = inside_another ? sized_end : section->end;
        }
        g_array_append_val(symbols, symbol);
    }
    return symbols;
}

static uint64_t block_of(const SymbolTable *table, uint64_t address)
{
    return (address - table->symbols[0].address) >> table->index->block_bits;
}

static void index_blocks(SymbolTable *table)
{
    enum { MOST_BLOCK_BITS = 63 };
    SymbolIndex *index = table->index;
    const uint64_t end = table->symbols[table->count - 1].end;
    while (index->block_bits < MOST_BLOCK_BITS && block_of(table, end) >= table->count)
        index->block_bits++;
    index->first_symbols = g_new(uint32_t, (size_t)table->count + 1);
    uint32_t first = 0;
    for (uint32_t block = 0; block <= table->count; block++) {
        while (first < table->count && block_of(table, table->symbols[first].end - 1) < block)
            first++;
        index->first_symbols[block] = first;
    }
}

SymbolTable *symbol_table_read(const ObjectFile *file, const ObjectFile *debug_file)
{
    SymbolEntries *entries = symbol_entries_read(file, debug_file);
    SymbolTable *table = g_new0(SymbolTable, 1);
    table->index = g_new0(SymbolIndex, 1);
    table->index->entries = entries;
    table->stripped = entries->full->len == 0;
    for (guint i = 0; i < file->code->len; i++)
        table->code_end = MAX(table->code_end, g_array_index(file->code, CodeSection, i).end);

    g_autoptr(GArray) candidates = g_array_sized_new(FALSE, FALSE, sizeof(Candidate), entries->full->len);
    add_functions(table, file, candidates);
    add_stubs(entries, file, candidates);
    table->index->symbols = choose_disjoint(candidates, file);
    table->symbols = &g_array_index(table->index->symbols, Symbol, 0);
    table->count = table->index->symbols->len;
    if (table->count > 0)
        index_blocks(table);
    return table;
}

void symbol_table_destroy(SymbolTable *table)
{
    if (!table)
        return;
    symbol_entries_destroy(table->index->entries);
    g_array_unref(table->index->symbols);
    g_free(table->index->first_symbols);
    g_free(table->index);
    g_free(table);
}

uint32_t symbol_table_first_from(const SymbolTable *table, uint64_t address)
{
    if (table->count == 0 || address < table->symbols[0].address)
        return 0;
    const uint64_t block = block_of(table, address);
    if (block >= table->count)
        return table->count;
    const uint32_t first = table->index->first_symbols[block];
    const uint32_t count = table->index->first_symbols[block + 1] - first;
    const Symbol *before = last_starting_by(address, &table->symbols[first], count, sizeof(Symbol));
    if (!before)
        return first;
    const uint32_t position = symbol_table_position(table, before);
    return before->end > address ? position : position + 1;
}

const Symbol *symbol_table_at(const SymbolTable *table, uint64_t address)
{
    const uint32_t position = symbol_table_first_from(table, address);
    if (position == table->count || table->symbols[position].address > address)
        return NULL;
    return &table->symbols[position];
}

/* A weak import need not be there when the program runs, so it shows nothing. */
static bool lists_prefix(const GArray *entries, const char *const *prefixes, bool only_imports)
{
    for (guint i = 0; i < entries->len; i++) {
        const SymbolEntry *entry = &g_array_index(entries, SymbolEntry, i);
        const bool counts = entry->type == ENTRY_IMPORT ? !entry->weak : !only_imports;
        for (const char *const *prefix = prefixes; counts && *prefix; prefix++) {
            if (entry->name[0] == **prefix && g_str_has_prefix(entry->name, *prefix))
                return true;
        }
    }
    return false;
}

bool symbol_table_mentions(const SymbolTable *table, const char *const *prefixes)
{
    const SymbolEntries *entries = table->index->entries;
    return lists_prefix(entries->full, prefixes, false) || lists_prefix(entries->dynamic, prefixes, false);
}

bool symbol_table_imports(const SymbolTable *table, const char *const *prefixes)
{
    const SymbolEntries *entries = table->index->entries;
    return lists_prefix(entries->full, prefixes, true) || lists_prefix(entries->dynamic, prefixes, true);
}
