#include "lib/binary/elf_debug.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct ElfDebug {
    int descriptor;      /* libdw finds the file's folder by it */
    Elf *elf;            /* a private mapping: changes do not reach the file */
    GMutex lock;         /* guards `elf` */
    GPtrArray *inflated; /* the bytes of sections that libelf could not inflate */
};

/* libelf knows zstd only from version 0.189; libbfd knows whatever the linker of its release writes. */
static void inflate_with_bfd(ElfDebug *debug, const ObjectFile *file, Elf_Scn *section, const char *name)
{
    asection *same = bfd_get_section_by_name(file->handle, name);
    Elf_Data *data = elf_getdata(section, NULL);
    bfd_byte *bytes = NULL;
    GElf_Shdr header;
    if (!same || !data || !gelf_getshdr(section, &header) ||
        !bfd_malloc_and_get_section(file->handle, same, &bytes))
        return;
    g_ptr_array_add(debug->inflated, bytes);
    data->d_buf = bytes;
    data->d_size = same->size;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

/* The linker leaves the lines of code that it discarded at address 0, from where they can reach over the
 * first routines of a position-independent program. libdw sorts all of a unit's lines together, after which
 * nothing tells the two apart. So each instruction "set the address to 0" gets an address far above any code.
 * No other run of instructions has those bytes, since an instruction cannot start with two zeros. */
static void move_discarded_lines(Elf_Data *lines, const ObjectFile *file)
{
    enum { OPCODE_BYTES = 3, TOP_BYTE_ABOVE_CODE = 0xf0 };
    if (!lines || !lines->d_buf || object_file_code_at(file, 0))
        return;
    const uint8_t width = bfd_get_arch_size(file->handle) == 64 ? 8 : 4;
    const uint8_t instruction[OPCODE_BYTES + sizeof(uint64_t)] = {0, width + 1, DW_LNE_set_address};
    const size_t length = OPCODE_BYTES + width;
    const size_t top_byte = bfd_big_endian(file->handle) ? OPCODE_BYTES : length - 1;
    const uint8_t *end = (uint8_t *)lines->d_buf + lines->d_size;
    uint8_t *found = memmem(lines->d_buf, lines->d_size, instruction, length);
    while (found) {
        found[top_byte] = TOP_BYTE_ABOVE_CODE;
        found += length;
        found = memmem(found, (size_t)(end - found), instruction, length);
    }
}

/* False if there are no lines. */
static bool prepare_sections(ElfDebug *debug, const ObjectFile *file)
{
    size_t names = 0;
    if (elf_getshdrstrndx(debug->elf, &names) != 0)
        return false;
    bool has_lines = false;
    for (Elf_Scn *section = elf_nextscn(debug->elf, NULL); section;
         section = elf_nextscn(debug->elf, section)) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(debug->elf, names, header.sh_name) : NULL;
        if (!name)
            continue;
        GElf_Chdr compression;
        if (gelf_getchdr(section, &compression) && compression.ch_type != ELFCOMPRESS_ZLIB)
            inflate_with_bfd(debug, file, section, name);
        if (strcmp(name, ".debug_line") == 0) {
            elf_compress(section, 0, 0); /* inflates it, unless it is plain */
        } else if (strcmp(name, ".zdebug_line") == 0) {
            elf_compress_gnu(section, 0, 0);
        } else {
            continue;
        }
        move_discarded_lines(elf_getdata(section, NULL), file);
        has_lines = true;
    }
    return has_lines;
}

ElfDebug *elf_debug_open(const ObjectFile *file)
{
    const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    ElfDebug *debug = g_new(ElfDebug, 1);
    *debug = (ElfDebug){.descriptor = descriptor,
                        .elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL),
                        .inflated = g_ptr_array_new_with_free_func(free)};
    g_mutex_init(&debug->lock);
    if (!prepare_sections(debug, file)) {
        elf_debug_destroy(debug);
        return NULL;
    }
    return debug;
}

void elf_debug_destroy(ElfDebug *debug)
{
    if (!debug)
        return;
    elf_end(debug->elf);
    close(debug->descriptor);
    g_ptr_array_unref(debug->inflated);
    g_mutex_clear(&debug->lock);
    g_free(debug);
}

Dwarf *elf_debug_begin(ElfDebug *debug)
{
    g_mutex_lock(&debug->lock);
    Dwarf *handle = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
    g_mutex_unlock(&debug->lock);
    return handle;
}
