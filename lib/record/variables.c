/* Names for message buffers. A static buffer's symbol is looked up here and not at import, so that a million
 * offsets into one array make one row. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/record/recorder.h"

/* Ends of a variable that holds no address. */
enum { END_FORGOTTEN, END_BEING_RENAMED };

static Variable *add_variable(uintptr_t start, uintptr_t end, const char *name, size_t length,
                              bool from_symbol)
{
    Variable *variable = pk_allocate(sizeof *variable);
    if (!variable)
        return NULL;
    variable->name = length ? pk_copy_text(name, length) : NULL;
    variable->from_symbol = from_symbol;
    variable->number = ++pk_recorder->variable_count;
    variable->start = start;
    variable->end = end;
    variable->next = pk_recorder->variables;
    while (!atomic_compare_exchange_weak(&pk_recorder->variables, &variable->next, variable)) {
    }
    return variable;
}

void pk_variable_name(uintptr_t start, size_t bytes, const char *name, size_t length)
{
    if (pk_start()->stage != STAGE_RECORDING)
        return;
    const uintptr_t end = start + (bytes ? bytes : 1);
    for (Variable *variable = pk_recorder->variables; variable; variable = variable->next) {
        if (!variable->from_symbol && variable->start < end && start < variable->end)
            variable->end = END_FORGOTTEN;
    }
    if (length == 0)
        return;
    /* A buffer that is allocated and named again at every step keeps one entry. */
    for (Variable *variable = pk_recorder->variables; variable; variable = variable->next) {
        if (!variable->name || strncmp(variable->name, name, length) != 0 || variable->name[length])
            continue;
        uintptr_t forgotten = END_FORGOTTEN;
        if (atomic_compare_exchange_strong(&variable->end, &forgotten, END_BEING_RENAMED)) {
            variable->start = start;
            variable->end = end;
            return;
        }
    }
    add_variable(start, end, name, length, false);
}

/* The symbol around an address, or else the gap between symbols, in link-time addresses. */
typedef struct {
    uintptr_t address, start, end;
    const char *name;
    size_t length;
} Search;

static bool within(size_t offset, size_t bytes, size_t size)
{
    return offset <= size && bytes <= size - offset;
}

static void search_symbols(Search *search, const char *file, const ElfW(Shdr) * table,
                           const ElfW(Shdr) * names)
{
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols && !search->name; i++) {
        const uintptr_t start = symbols[i].st_value;
        const uintptr_t end = start + symbols[i].st_size;
        if (ELF64_ST_TYPE(symbols[i].st_info) != STT_OBJECT || symbols[i].st_name >= names->sh_size)
            continue;
        if (end <= search->address) {
            search->start = end > search->start ? end : search->start;
        } else if (start > search->address) {
            search->end = start < search->end ? start : search->end;
        } else {
            const char *name = file + names->sh_offset + symbols[i].st_name;
            *search = (Search){search->address, start, end, name,
                               strnlen(name, names->sh_size - symbols[i].st_name)};
        }
    }
}

static void search_file(Search *search, const char *file, size_t size)
{
    const ElfW(Ehdr) *header = (const void *)file;
    if (size < sizeof *header || !within(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size))
        return;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        const bool has_symbols = table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM;
        if (!has_symbols || table->sh_link >= header->e_shnum)
            continue;
        const ElfW(Shdr) *names = &sections[table->sh_link];
        if (within(table->sh_offset, table->sh_size, size) && within(names->sh_offset, names->sh_size, size))
            search_symbols(search, file, table, names);
    }
}

static const Variable *add_symbol(const Module *module, uintptr_t address)
{
    KEEP_ERRNO;
    const uintptr_t bias = module->bias;
    Search search = {.address = address - bias, .start = module->start - bias, .end = module->end - bias};
    struct stat status = {0};
    void *file = MAP_FAILED;
    const int descriptor = pk_open(module->path, O_RDONLY);
    if (descriptor >= 0) {
        if (fstat(descriptor, &status) == 0)
            file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        pk_close(descriptor);
    }
    if (file != MAP_FAILED)
        search_file(&search, file, (size_t)status.st_size);
    const Variable *variable =
        add_variable(search.start + bias, search.end + bias, search.name, search.length, true);
    if (file != MAP_FAILED)
        munmap(file, (size_t)status.st_size);
    return variable;
}

const Variable *profkit_comm_variable(const void *buffer)
{
    const uintptr_t address = (uintptr_t)buffer;
    const Variable *symbol = NULL;
    for (const Variable *variable = pk_recorder->variables; variable; variable = variable->next) {
        if (address < variable->start || address >= variable->end)
            continue;
        if (!variable->from_symbol)
            return variable;
        symbol = variable;
    }
    const Module *module = symbol ? NULL : pk_module_known(address);
    if (module)
        symbol = add_symbol(module, address);
    return symbol && symbol->name ? symbol : NULL;
}
