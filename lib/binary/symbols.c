/* A binary's symbol table, as ranges of addresses that do not overlap. */
#include "lib/binary/binary_private.h"
#include "lib/model/catalog.h"

#include <string.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/* How libbfd's ELF symbols begin. The full type is in a header that is not installed, and no public call
 * gives a symbol's size. */
typedef struct {
    asymbol symbol;
    bfd_vma value;
    bfd_vma size;
} ElfSymbol;

typedef struct {
    Symbol symbol;     /* `end` equals `address` while the size is unknown */
    unsigned demerits; /* among names for one address, the fewest win */

    bool label; /* not declared to be a function */
} Candidate;

static uint64_t symbol_size(const asymbol *symbol)
{
    if (bfd_get_flavour(bfd_asymbol_bfd(symbol)) != bfd_target_elf_flavour || (symbol->flags & BSF_SYNTHETIC))
        return 0;
    const ElfSymbol *elf = (const ElfSymbol *)symbol;
    return (elf->value | 1) == (bfd_asymbol_value(symbol) | 1) ? elf->size : 0;
}

static long append_table(GPtrArray *table, bfd *file, bool dynamic)
{
    const long bytes = dynamic ? bfd_get_dynamic_symtab_upper_bound(file) : bfd_get_symtab_upper_bound(file);
    if (bytes <= 0 || bytes > G_MAXINT)
        return 0;
    const guint start = table->len;
    g_ptr_array_set_size(table, (int)(start + (size_t)bytes / sizeof(asymbol *)));
    asymbol **symbols = (asymbol **)table->pdata + start;
    long count =
        dynamic ? bfd_canonicalize_dynamic_symtab(file, symbols) : bfd_canonicalize_symtab(file, symbols);
    count = MAX(count, 0);
    g_ptr_array_set_size(table, (int)(start + count));
    return count;
}

char *find_debug_file(bfd *file)
{
    char *path = bfd_follow_build_id_debuglink(file, DEBUG_FOLDER);
    return path ? path : bfd_follow_gnu_debuglink(file, DEBUG_FOLDER);
}

static bool is_code_end(const char *name)
{
    return strcmp(name + strspn(name, "_"), "etext") == 0;
}

/* Assemblers mark the kind of code with $x, $t or $d. */
static bool is_marker(const char *name)
{
    return !*name || *name == '$' || g_str_has_prefix(name, ".L") || is_code_end(name);
}

/* Function before label, global before local, current version before old, then the plainest name. */
static unsigned demerits_of(const asymbol *symbol)
{
    const char *version = strchr(symbol->name, '@');
    return (symbol->flags & BSF_FUNCTION ? 0U : 32U) + (symbol->flags & BSF_LOCAL ? 16U : 0U) +
           (version && version[1] != '@' ? 8U : 0U) + 2 * (unsigned)MIN(strspn(symbol->name, "_"), 2) +
           (symbol->flags & BSF_WEAK ? 1U : 0U);
}

static void add_candidate(GArray *candidates, Symbol symbol, unsigned demerits, bool label)
{
    const Candidate candidate = {symbol, demerits, label};
    g_array_append_val(candidates, candidate);
}

/* A library's own symbol table spells some routines `name@GLIBC_2.34`. */
static const char *without_version(Binary *binary, const char *name)
{
    const char *at = *name ? strchr(name + 1, '@') : NULL;
    return at ? g_string_chunk_insert_len(binary->texts, name, at - name) : name;
}

static void add_functions(Binary *binary, GArray *candidates, guint count)
{
    const char *unit = NULL;
    for (guint i = 0; i < count; i++) {
        const asymbol *symbol = binary->table->pdata[i];
        const uint64_t address = bfd_asymbol_value(symbol) & ~(uint64_t)binary->thumb;
        if (symbol->flags & BSF_FILE) {
            unit = *symbol->name ? g_string_chunk_insert(binary->texts, symbol->name) : NULL;
        } else if (is_code_end(symbol->name) && !bfd_is_und_section(symbol->section)) {
            binary->info.code_end = bfd_asymbol_value(symbol);
        }
        if ((symbol->flags & (BSF_FILE | BSF_SECTION_SYM | BSF_OBJECT | BSF_DEBUGGING)) ||
            !(symbol->section->flags & SEC_CODE))
            continue;
        binary->info.has_main |= strcmp(symbol->name, "main") == 0;
        const bool local = symbol->flags & BSF_LOCAL;
        const bool label = !(symbol->flags & (BSF_FUNCTION | BSF_GNU_INDIRECT_FUNCTION));
        if (label ? !is_marker(symbol->name) : *symbol->name != '\0') {
            add_candidate(candidates,
                          (Symbol){address, address + symbol_size(symbol),
                                   without_version(binary, symbol->name), local ? unit : NULL, local, false},
                          demerits_of(symbol), label);
        }
    }
}

static void add_stubs(Binary *binary, GArray *candidates, long static_count, long dynamic_count)
{
    asymbol **table = (asymbol **)binary->table->pdata;
    const long count = bfd_get_synthetic_symtab(binary->file, binary->debug_file ? 0 : static_count, table,
                                                dynamic_count, table + static_count, &binary->stubs);
    for (long i = 0; i < count; i++) {
        const asymbol *stub = &binary->stubs[i];
        const uint64_t address = bfd_asymbol_value(stub);
        add_candidate(candidates,
                      (Symbol){address, address, stub->name, .stub = g_str_has_suffix(stub->name, "@plt")},
                      64, false);
    }
    /* The table's common part has no name, nor have the stubs of a machine that this libbfd does not know. */
    for (const asection *section = binary->file->sections; section; section = section->next) {
        if ((section->flags & SEC_CODE) && strstr(section->name, "plt")) {
            add_candidate(candidates, (Symbol){section->vma, section->vma, "<plt>", .stub = true}, 128,
                          false);
        }
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    if (a->symbol.address != b->symbol.address)
        return COMPARE(a->symbol.address, b->symbol.address);
    if (a->demerits != b->demerits)
        return COMPARE(a->demerits, b->demerits);
    const size_t length_a = strlen(a->symbol.name), length_b = strlen(b->symbol.name);
    return length_a != length_b ? COMPARE(length_a, length_b) : strcmp(a->symbol.name, b->symbol.name);
}

/* A symbol of unknown size reaches to the next one. So does one that starts inside another. */
static void keep_disjoint(Binary *binary, GArray *candidates)
{
    g_array_sort(candidates, compare_candidates);
    uint64_t covered = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        Symbol symbol = candidate->symbol;
        const CodeSection *section = code_section_at(binary, symbol.address);
        const guint kept = binary->symbols->len;
        Symbol *previous = kept ? &g_array_index(binary->symbols, Symbol, kept - 1) : NULL;
        if (!section || (previous && previous->address == symbol.address) ||
            (candidate->label && symbol.address < covered))
            continue;
        if (previous)
            previous->end = MIN(previous->end, symbol.address);
        if (symbol.end > symbol.address) {
            symbol.end = covered = MIN(MAX(covered, symbol.end), section->end);
        } else {
            symbol.end = symbol.address < covered ? covered : section->end;
        }
        g_array_append_val(binary->symbols, symbol);
    }
}

/* With as many stretches as symbols, a search takes a step or two. */
static void plant_signposts(Binary *binary)
{
    const Symbol *symbols = binary->info.symbols;
    const uint32_t count = binary->info.symbol_count;
    if (count == 0)
        return;
    const uint64_t base = symbols[0].address;
    while (binary->stretch_bits < 63 && (symbols[count - 1].end - base) >> binary->stretch_bits >= count)
        binary->stretch_bits++;
    binary->signposts = g_new(uint32_t, (size_t)count + 1);
    for (uint32_t stretch = 0, index = 0; stretch <= count; stretch++) {
        while (index < count && (symbols[index].end - 1 - base) >> binary->stretch_bits < stretch)
            index++;
        binary->signposts[stretch] = index;
    }
}

void binary_load_symbols(Binary *binary)
{
    if (binary->symbols)
        return;
    binary->table = g_ptr_array_new();
    long static_count = append_table(binary->table, binary->file, false);
    if (static_count == 0) {
        char *path = find_debug_file(binary->file);
        binary->debug_file = path ? open_object(path) : NULL;
        free(path);
        static_count = binary->debug_file ? append_table(binary->table, binary->debug_file, false) : 0;
    }
    const long dynamic_count = append_table(binary->table, binary->file, true);
    binary->info.stripped = static_count == 0;

    g_autoptr(GArray) candidates = g_array_sized_new(FALSE, FALSE, sizeof(Candidate), binary->table->len);
    add_functions(binary, candidates, (guint)(static_count ? static_count : dynamic_count));
    if (binary->table->len > 0)
        add_stubs(binary, candidates, static_count, dynamic_count);
    binary->symbols = g_array_sized_new(FALSE, FALSE, sizeof(Symbol), candidates->len + 1);
    keep_disjoint(binary, candidates);
    binary->info.symbols = &g_array_index(binary->symbols, Symbol, 0);
    binary->info.symbol_count = binary->symbols->len;
    plant_signposts(binary);
}

uint32_t binary_symbol_from(const Binary *binary, uint64_t address)
{
    const Symbol *symbols = binary->info.symbols;
    const uint32_t count = binary->info.symbol_count;
    if (count == 0 || address < symbols[0].address)
        return 0;
    const uint64_t stretch = (address - symbols[0].address) >> binary->stretch_bits;
    if (stretch >= count)
        return count;
    uint32_t first = binary->signposts[stretch], last = binary->signposts[stretch + 1];
    while (first < last) {
        const uint32_t middle = first + (last - first) / 2;
        if (symbols[middle].end > address) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return first;
}

const Symbol *binary_symbol_at(const Binary *binary, uint64_t address)
{
    const uint32_t index = binary_symbol_from(binary, address);
    const Symbol *symbol = &binary->info.symbols[index];
    return index < binary->info.symbol_count && symbol->address <= address ? symbol : NULL;
}

static bool has_symbol(const Binary *binary, const char *const *prefixes, bool only_imports)
{
    for (guint i = 0; i < binary->table->len; i++) {
        const asymbol *symbol = binary->table->pdata[i];
        for (const char *const *prefix = prefixes; *prefix; prefix++) {
            if (*symbol->name == **prefix && g_str_has_prefix(symbol->name, *prefix) &&
                (bfd_is_und_section(symbol->section) ? !(symbol->flags & BSF_WEAK) : !only_imports))
                return true;
        }
    }
    return false;
}

bool binary_mentions(const Binary *binary, const char *const *prefixes)
{
    return has_symbol(binary, prefixes, false);
}

bool binary_imports(const Binary *binary, const char *const *prefixes)
{
    return has_symbol(binary, prefixes, true);
}
