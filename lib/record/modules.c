/* Which file an address belongs to, noted while that file is still loaded. */
#include <string.h>
#include <unistd.h>

#include "lib/record/recorder.h"

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void find_build_id(Module *module, const unsigned char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        const size_t value = at + sizeof *note + padded(note->n_namesz);
        at = value + padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            !memcmp(note + 1, "GNU", 4)) {
            module->build_id = notes + value;
            module->build_id_size = note->n_descsz;
        }
    }
}

/* The executable has no name in the loader's list, and a library may have a relative one. */
static const char *copy_path(const char *name)
{
    if (*name == '/' || (*name && !strchr(name, '/')))
        return pk_copy_text(name, strlen(name));
    char *path = pk_allocate(PATH_MAX + strlen(name) + 2);
    if (!path)
        return NULL;
    if (!*name)
        return readlink("/proc/self/exe", path, PATH_MAX) > 0 ? path : program_invocation_name;
    if (getcwd(path, PATH_MAX))
        path[strlen(path)] = '/';
    memcpy(path + strlen(path), name, strlen(name) + 1);
    return path;
}

static bool same_module(const Module *known, const Module *found, const char *name)
{
    const size_t path_length = strlen(known->path), name_length = strlen(name);
    return known->start == found->start && known->end == found->end &&
           known->build_id_size == found->build_id_size &&
           (!found->build_id || memcmp(known->build_id, found->build_id, found->build_id_size) == 0) &&
           name_length <= path_length && strcmp(known->path + path_length - name_length, name) == 0;
}

static Module *note_module(const char *name, uintptr_t bias, const ElfW(Phdr) * segments, size_t count)
{
    Module found = {.bias = bias, .start = UINTPTR_MAX, .loaded = true};
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        const uintptr_t start = bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_NOTE)
            find_build_id(&found, (const unsigned char *)start, segment->p_memsz);
        if (segment->p_type == PT_LOAD) {
            found.start = start < found.start ? start : found.start;
            found.end = end > found.end ? end : found.end;
        }
    }
    for (Module *known = pk_recorder->modules; known; known = known->next)
        if (same_module(known, &found, name)) {
            known->loaded = true;
            return known;
        }
    Module *module = pk_allocate(sizeof *module);
    if (!module || !(found.path = copy_path(name)))
        return NULL;
    if (found.build_id &&
        !(found.build_id = (unsigned char *)pk_copy_text((const char *)found.build_id, found.build_id_size)))
        return NULL;
    *module = found;
    module->next = pk_recorder->modules;
    while (!atomic_compare_exchange_weak(&pk_recorder->modules, &module->next, module)) {
    }
    return module;
}

static int note_listed_module(struct dl_phdr_info *info, size_t size, void *scan)
{
    (void)size;
    Module *module = note_module(info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
    if (module)
        module->last_scan = *(const unsigned *)scan;
    return 0;
}

void pk_modules_scan(void)
{
    static atomic_uint scans;
    unsigned scan = ++scans;
    dl_iterate_phdr(note_listed_module, &scan);
    for (Module *module = pk_recorder->modules; module; module = module->next)
        if (module->last_scan < scan && atomic_exchange(&module->loaded, false))
            pk_forget_code(module);
}

Module *pk_module_known(uintptr_t address)
{
    Module *module = pk_recorder->modules;
    while (module && (address < module->start || address >= module->end || !module->loaded))
        module = module->next;
    return module;
}

/* Finds a library that was loaded after the start. Only the newer call takes no lock. */
static Module *discover(uintptr_t address)
{
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    const struct link_map *map = object.dlfo_link_map;
    const ElfW(Ehdr) *header = object.dlfo_map_start;
#else
    Dl_info object;
    struct link_map *map;
    if (!dladdr1((void *)address, &object, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    const ElfW(Ehdr) *header = object.dli_fbase;
#endif
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    return note_module(map->l_name, map->l_addr, (const void *)((const char *)header + header->e_phoff),
                       header->e_phnum);
}

Location pk_locate(uintptr_t address)
{
    if (!address)
        return (Location){0};
    Module *module = pk_module_known(address);
    if (module)
        return (Location){module, address};
    KEEP_ERRNO;
    return (Location){discover(address), address};
}
