#include "lib/binary/symbol_entries.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>

/* libbfd's symbols, in an array that ends in NULL. */
typedef struct {
    asymbol **symbols;
    long count;
} BfdSymbols;

static BfdSymbols read_bfd_symbols(bfd *handle, bool dynamic)
{
    const long bytes =
        dynamic ? bfd_get_dynamic_symtab_upper_bound(handle) : bfd_get_symtab_upper_bound(handle);
    if (bytes <= 0 || bytes > G_MAXINT)
        return (BfdSymbols){0};
    asymbol **symbols = g_malloc((size_t)bytes);
    const long count =
        dynamic ? bfd_canonicalize_dynamic_symtab(handle, symbols) : bfd_canonicalize_symtab(handle, symbols);
    return (BfdSymbols){.symbols = symbols, .count = MAX(count, 0)};
}

static SymbolEntryType type_of_bfd_symbol(const asymbol *symbol)
{
    if (symbol->flags & BSF_FILE)
        return ENTRY_SOURCE_FILE;
    if (bfd_is_und_section(symbol->section))
        return ENTRY_IMPORT;
    if ((symbol->flags & (BSF_SECTION_SYM | BSF_OBJECT | BSF_DEBUGGING)) ||
        !(symbol->section->flags & SEC_CODE))
        return ENTRY_OTHER;
    if (symbol->flags & BSF_FUNCTION)
        return ENTRY_FUNCTION;
    return symbol->flags & BSF_GNU_INDIRECT_FUNCTION ? ENTRY_INDIRECT_FUNCTION : ENTRY_LABEL;
}

static Elf_Data *find_elf_table(Elf *elf, GElf_Word type)
{
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* No call of libbfd gives a symbol's size. It lists an ELF table in order, without the empty first entry. */
static void add_elf_sizes(GArray *entries, const ObjectFile *file, bool dynamic)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(g_mapped_file_get_contents(file->mapping), g_mapped_file_get_length(file->mapping));
    Elf_Data *table = find_elf_table(elf, dynamic ? SHT_DYNSYM : SHT_SYMTAB);
    for (guint i = 0; table && i < entries->len; i++) {
        SymbolEntry *entry = &g_array_index(entries, SymbolEntry, i);
        GElf_Sym symbol;
        /* ARM marks Thumb code in the lowest bit. */
        if (gelf_getsym(table, (int)i + 1, &symbol) && (symbol.st_value | 1) == (entry->address | 1))
            entry->size = symbol.st_size;
    }
    elf_end(elf);
}

static GArray *entries_from_bfd(const ObjectFile *file, BfdSymbols table, bool dynamic)
{
    /* 32-bit Windows and macOS put an underscore before every name. */
    const char prefix = bfd_get_symbol_leading_char(file->handle);
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(SymbolEntry), (guint)table.count);
    for (long i = 0; i < table.count; i++) {
        const asymbol *symbol = table.symbols[i];
        SymbolEntry entry = {.name = symbol->name,
                             .address = bfd_asymbol_value(symbol),
                             .type = type_of_bfd_symbol(symbol),
                             .local = symbol->flags & BSF_LOCAL,
                             .weak = symbol->flags & BSF_WEAK};
        if (prefix && entry.name[0] == prefix && entry.type != ENTRY_SOURCE_FILE)
            entry.name++;
        g_array_append_val(entries, entry);
    }
    if (object_file_is_elf(file))
        add_elf_sizes(entries, file, dynamic);
    return entries;
}

static void add_synthetic(SymbolEntries *entries, const ObjectFile *file, BfdSymbols full, BfdSymbols dynamic)
{
    if (full.count + dynamic.count == 0)
        return;
    asymbol *symbols = NULL;
    const long count = bfd_get_synthetic_symtab(file->handle, full.count, full.symbols, dynamic.count,
                                                dynamic.symbols, &symbols);
    for (long i = 0; i < count; i++) {
        const SymbolEntry entry = {.name = g_string_chunk_insert(entries->names, symbols[i].name),
                                   .address = bfd_asymbol_value(&symbols[i]),
                                   .type = ENTRY_SYNTHETIC};
        g_array_append_val(entries->synthetic, entry);
    }
    free(symbols);
}

static SymbolEntryType type_of_elf_symbol(const GElf_Sym *symbol)
{
    if (GELF_ST_TYPE(symbol->st_info) == STT_FILE)
        return ENTRY_SOURCE_FILE;
    if (symbol->st_shndx == SHN_UNDEF)
        return ENTRY_IMPORT;
    switch (GELF_ST_TYPE(symbol->st_info)) {
    case STT_FUNC:
        return ENTRY_FUNCTION;
    case STT_GNU_IFUNC:
        return ENTRY_INDIRECT_FUNCTION;
    case STT_NOTYPE:
        return ENTRY_LABEL;
    default:
        return ENTRY_OTHER;
    }
}

/* In place of libdwfl's own search, which would ask a debuginfod server. */
static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **user_data G_GNUC_UNUSED,
                              const char *module_name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

/* MiniDebugInfo is a compressed ELF file within a stripped one, with the symbols that are not exported.
 * libdwfl unpacks it, and lists them together with those that are. */
static void add_mini_debug_info(SymbolEntries *entries, const ObjectFile *file)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, file->path, file->path, -1, 0, true);
    const int count = dwfl_module_getsymtab(module);
    const bool only_dynamic = count <= (int)entries->dynamic->len + 1;
    for (int i = 1; !only_dynamic && i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name)
            continue;
        const SymbolEntry entry = {.name = g_string_chunk_insert(entries->names, name),
                                   .address = address,
                                   .size = symbol.st_size,
                                   .type = type_of_elf_symbol(&symbol),
                                   .local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                                   .weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK};
        g_array_append_val(entries->full, entry);
    }
    dwfl_end(session);
}

SymbolEntries *symbol_entries_read(const ObjectFile *file, const ObjectFile *debug_file)
{
    const ObjectFile *holder = debug_file ? debug_file : file;
    const BfdSymbols full = read_bfd_symbols(holder->handle, false);
    const BfdSymbols dynamic = read_bfd_symbols(file->handle, true);

    SymbolEntries *entries = g_new(SymbolEntries, 1);
    *entries = (SymbolEntries){.full = entries_from_bfd(holder, full, false),
                               .dynamic = entries_from_bfd(file, dynamic, true),
                               .synthetic = g_array_new(FALSE, FALSE, sizeof(SymbolEntry)),
                               .names = g_string_chunk_new(4096)};
    add_synthetic(entries, file, debug_file ? (BfdSymbols){0} : full, dynamic);
    if (full.count == 0 && object_file_has_section(file, ".gnu_debugdata"))
        add_mini_debug_info(entries, file);
    g_free(full.symbols);
    g_free(dynamic.symbols);
    return entries;
}

void symbol_entries_destroy(SymbolEntries *entries)
{
    if (!entries)
        return;
    g_array_unref(entries->full);
    g_array_unref(entries->dynamic);
    g_array_unref(entries->synthetic);
    g_string_chunk_free(entries->names);
    g_free(entries);
}
