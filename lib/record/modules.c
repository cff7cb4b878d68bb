/* Which file an address belongs to, noted while that file is still loaded.
 *
 * A library that is loaded after the start is noted when one of its addresses is first met. dlopen is left
 * alone, because where it searches depends on who calls it. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/record/mappings.h"
#include "lib/record/recorder.h"

/* Only from glibc 2.35 on can the loader be asked without its lock. The tests build both ways. */
#ifndef HAVE_FIND_OBJECT
#define HAVE_FIND_OBJECT __GLIBC_PREREQ(2, 35)
#endif

/* A module as the loader has laid it out. */
typedef struct {
    const char *name; /* the loader's: empty for the executable, and maybe relative */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t count;
} Image;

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
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            module->build_id = notes + value;
            module->build_id_size = note->n_descsz;
        }
    }
}

/* The result still points into the image. */
static Module describe(const Image *image)
{
    Module module = {.name = image->name, .bias = image->bias, .start = UINTPTR_MAX, .loaded = true};
    for (size_t i = 0; i < image->count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t start = image->bias + segment->p_vaddr;
        const uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_NOTE) {
            find_build_id(&module, (const unsigned char *)start, segment->p_memsz);
        } else if (segment->p_type == PT_GNU_EH_FRAME && segment->p_memsz >= sizeof module.index_opening) {
            module.unwind_index = (const void *)start;
            memcpy(module.index_opening, module.unwind_index, sizeof module.index_opening);
        } else if (segment->p_type == PT_LOAD) {
            module.start = start < module.start ? start : module.start;
            module.end = end > module.end ? end : module.end;
        }
    }
    return module;
}

static bool same_image(const Module *a, const Module *b)
{
    if (a->start != b->start || a->end != b->end || a->build_id_size != b->build_id_size)
        return false;
    if (a->build_id && b->build_id && memcmp(a->build_id, b->build_id, a->build_id_size) != 0)
        return false;
    return memcmp(a->index_opening, b->index_opening, sizeof a->index_opening) == 0 &&
           strcmp(a->name, b->name) == 0;
}

static uint64_t modification_date(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? timespec_nanoseconds(status.st_mtim) : 0;
}

static Module *add_module(const Module *found)
{
    Module *module = pk_allocate(sizeof *module);
    if (!module)
        return NULL;
    *module = *found;
    module->name = pk_copy_text(found->name, strlen(found->name));
    module->path = pk_copy_text(found->path, strlen(found->path));
    if (found->build_id)
        module->build_id = (unsigned char *)pk_copy_text((const char *)found->build_id, found->build_id_size);
    if (!module->name || !module->path)
        return NULL;
    module->next = pk_recorder->modules;
    while (!atomic_compare_exchange_weak(&pk_recorder->modules, &module->next, module)) {
    }
    return module;
}

/* A library that is loaded and unloaded in a loop keeps one entry. */
static Module *revive_or_add(const Module *found)
{
    for (Module *known = pk_recorder->modules; known; known = known->next) {
        if (same_image(known, found) && strcmp(known->path, found->path) == 0 &&
            known->modified == found->modified) {
            known->loaded = true;
            return known;
        }
    }
    return add_module(found);
}

static Module *note_image(const Image *image)
{
    Module found = describe(image);
    for (Module *known = pk_recorder->modules; known; known = known->next) {
        if (known->loaded && same_image(known, &found))
            return known;
    }
    const bool is_vdso = found.start == getauxval(AT_SYSINFO_EHDR);
    MappedFile *file = image->name[0] == '/' || is_vdso ? NULL : pk_mapped_file_find(found.start);
    if (file) {
        found.path = file->path;
    } else {
        found.path = *image->name ? image->name : program_invocation_name;
    }
    if (!found.build_id)
        found.modified = modification_date(found.path);
    Module *module = revive_or_add(&found);
    pk_mapped_file_release(file);
    return module;
}

static void mark_unloaded(Module *module)
{
    if (atomic_exchange(&module->loaded, false))
        pk_forget_code(module);
}

static int note_listed_module(struct dl_phdr_info *info, size_t size, void *scan)
{
    (void)size;
    Module *module =
        note_image(&(Image){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum});
    /* The loader lets in one thread at a time, but not in the order of their scans. */
    const unsigned number = *(const unsigned *)scan;
    if (module && module->last_scan < number)
        module->last_scan = number;
    return 0;
}

void pk_modules_scan(void)
{
    static atomic_uint scans;
    unsigned scan = ++scans;
    dl_iterate_phdr(note_listed_module, &scan);
    for (Module *module = pk_recorder->modules; module; module = module->next) {
        if (module->last_scan < scan) {
            mark_unloaded(module);
        } else if (scan == 1) {
            module->from_start = true;
        }
    }
}

static bool holds(const Module *module, uintptr_t address)
{
    return address >= module->start && address < module->end && module->loaded;
}

Module *pk_module_known(uintptr_t address)
{
    /* An MPI program has a hundred libraries, and neighbouring frames are mostly in the same one. */
    static THREAD_LOCAL Module *recent;
    Module *module = recent;
    if (module && holds(module, address))
        return module;
    for (module = pk_recorder->modules; module; module = module->next) {
        if (holds(module, address)) {
            recent = module;
            return module;
        }
    }
    return NULL;
}

/* False if no ELF file starts at `start`. */
static bool read_image(uintptr_t start, Image *image)
{
    const ElfW(Ehdr) *header = (const void *)start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    image->segments = (const void *)(start + header->e_phoff);
    image->count = header->e_phnum;
    for (size_t i = 0; i < image->count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD) {
            image->bias = start - (segment->p_vaddr - segment->p_offset);
            return true;
        }
    }
    return false;
}

#if HAVE_FIND_OBJECT

static Module *discover(uintptr_t address)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    Image image = {.name = object.dlfo_link_map->l_name};
    return read_image((uintptr_t)object.dlfo_map_start, &image) ? note_image(&image) : NULL;
}

const void *pk_unwind_index(uintptr_t address)
{
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_eh_frame : NULL;
}

#else

static Module *search_mappings(uintptr_t address)
{
    MappedFile *file = pk_mapped_file_find(address);
    Image image = {.name = file ? file->path : NULL};
    Module *module = file && file->executable && read_image(file->start, &image) ? note_image(&image) : NULL;
    pk_mapped_file_release(file);
    return module;
}

/* Every sample in generated code, or past a wrong unwind table, would search in vain. So the last such
 * address is left alone for a second, and after the first few, vain searches get a hundredth of the thread's
 * time. */
static Module *discover(uintptr_t address)
{
    enum { FREE_SEARCHES = 16, PAUSE_PER_SEARCH = 100, PAGE = 4096 };
    static THREAD_LOCAL struct {
        uint64_t count, last_time, pause_until;
        uintptr_t last_page;
    } vain;
    if (!pk_recorder->sampling)
        return search_mappings(address);
    const uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    const bool just_tried = address / PAGE == vain.last_page && now < vain.last_time + NANOSECONDS;
    const bool clock_restarted = now < vain.last_time; /* in a forked child */
    if (!clock_restarted && (just_tried || now < vain.pause_until))
        return NULL;
    Module *module = search_mappings(address);
    if (module)
        return module;
    vain.count++;
    vain.last_page = address / PAGE;
    vain.last_time = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    vain.pause_until = vain.count > FREE_SEARCHES ? now + PAUSE_PER_SEARCH * excess(vain.last_time, now) : 0;
    return NULL;
}

/* The kernel reads the set before it finds that there is no such operation. */
static bool is_readable(const void *eight_bytes)
{
    KEEP_ERRNO;
    return syscall(SYS_rt_sigprocmask, -1, eight_bytes, NULL, NSIG / 8) != 0 && errno == EINVAL;
}

/* A library can go unseen: the C library unloads some itself, and the static recorder sees no dlclose. */
static bool index_is_still_there(const Module *module)
{
    const char *index = module->unwind_index;
    return is_readable(index) && is_readable(index + sizeof module->index_opening - 8) &&
           memcmp(index, module->index_opening, sizeof module->index_opening) == 0;
}

const void *pk_unwind_index(uintptr_t address)
{
    Module *module = pk_locate(address).module;
    if (module && module->unwind_index && !module->from_start && !index_is_still_there(module)) {
        mark_unloaded(module);
        module = pk_locate(address).module;
    }
    return module ? module->unwind_index : NULL;
}

#endif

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
