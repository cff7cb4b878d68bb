/* The loaded files that call MPI, and what the loader would find for each. The recorder's own list of modules
 * will not do, because calls must find their way even when nothing is being recorded. */
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lib/record/mpi/dispatch.h"

static Code *_Atomic known;
static Code in_no_file = {.path = "", .loaded = true};

typedef struct {
    uintptr_t start, end;
} Extent;

static Extent extent_of(const struct dl_phdr_info *file)
{
    Extent extent = {.start = UINTPTR_MAX};
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        const uintptr_t start = file->dlpi_addr + segment->p_vaddr;
        if (start < extent.start)
            extent.start = start;
        if (start + segment->p_memsz > extent.end)
            extent.end = start + segment->p_memsz;
    }
    return extent;
}

static bool has_name_of_mpi(const char *path)
{
    static const char *const prefixes[] = {"libmpi.", "libmpi_", "libmpich", "libmpifort", "libmpicxx"};
    const char *name = basename(path);
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

static Code *known_at(uintptr_t address)
{
    for (Code *code = known; code; code = code->next) {
        if (address >= code->start && address < code->end && code->loaded)
            return code;
    }
    return NULL;
}

/* The loader calls this for one thread at a time. It notes the file that holds `*address`, or with NULL all.
 */
static int note_file(struct dl_phdr_info *file, size_t size, void *address)
{
    (void)size;
    const Extent extent = extent_of(file);
    const uintptr_t *wanted = address;
    if (wanted && (*wanted < extent.start || *wanted >= extent.end))
        return 0;
    if (known_at(extent.start))
        return 0;
    Code *code = calloc(1, sizeof *code);
    char *path = strdup(file->dlpi_name);
    if (!code || !path) {
        free(code);
        free(path);
        return 0;
    }
    code->path = path;
    code->start = extent.start;
    code->end = extent.end;
    code->loaded = true;
    code->is_binding = has_name_of_mpi(path);
    code->next = known;
    known = code;
    return 0;
}

Code *code_at(uintptr_t address)
{
    Code *code = known_at(address);
    if (code)
        return code;
    dl_iterate_phdr(note_file, &address);
    code = known_at(address);
    return code ? code : &in_no_file;
}

Code *code_list(void)
{
    dl_iterate_phdr(note_file, NULL);
    return known;
}

static int is_same_file(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size;
    const Code *code = data;
    return extent_of(file).start == code->start && strcmp(file->dlpi_name, code->path) == 0;
}

/* Another library, with another MPI, may come to lie where this one was. */
EXPORT int dlclose(void *library)
{
    const int result = NEXT(dlclose)(library);
    for (Code *code = known; code; code = code->next) {
        if (code->loaded && !dl_iterate_phdr(is_same_file, code))
            code->loaded = false;
    }
    return result;
}

/* In the file itself, and the libraries that it needs. */
static void *find_from(const Code *code, const char *name)
{
    void *handle = *code->path ? dlopen(code->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *found = dlsym(handle, name);
    NEXT(dlclose)(handle);
    return found;
}

static bool is_ours(const void *function)
{
    return code_at((uintptr_t)function) == code_at((uintptr_t)is_ours);
}

void *code_find(const Code *code, const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = find_from(code, name);
    if (found && is_ours(found)) {
        /* The file is linked with us as well. A name that we leave alone leads to its MPI. */
        const void *in_mpi = find_from(code, "PMPI_Comm_rank");
        found = in_mpi ? find_from(code_at((uintptr_t)in_mpi), name) : NULL;
    }
    dlerror(); /* the program has made no error */
    return found;
}

static int is_mpi_file(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size, (void)data;
    return has_name_of_mpi(file->dlpi_name);
}

bool code_has_mpi(void)
{
    return dl_iterate_phdr(is_mpi_file, NULL) != 0;
}
