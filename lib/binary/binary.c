#include "lib/binary/binary.h"

#include "lib/binary/object_file.h"
#include "lib/util/byte_cursor.h"

#include <elf.h>
#include <glib/gstdio.h>

enum { MAGIC_BYTES = 4, PE_OFFSET_FIELD = 0x3c };

/* A DOS header, which gives the offset of the PE one. */
static bool opens_like_pe(const void *bytes, size_t size)
{
    ByteCursor cursor = byte_cursor_start(bytes, size, false);
    byte_cursor_take_bytes(&cursor, PE_OFFSET_FIELD);
    const uint64_t offset = byte_cursor_take_integer(&cursor, sizeof(uint32_t));
    cursor = byte_cursor_start(bytes, size, false);
    byte_cursor_take_bytes(&cursor, offset);
    const uint8_t *magic = byte_cursor_take_bytes(&cursor, MAGIC_BYTES);
    return magic && memcmp(magic, "PE\0\0", MAGIC_BYTES) == 0;
}

static bool opens_like_mach_o(const char *bytes, bool big_endian)
{
    const uint64_t magic_32 = 0xfeedface;
    const uint64_t magic_64 = 0xfeedfacf;
    const uint64_t magic = bytes_to_integer(bytes, MAGIC_BYTES, big_endian);
    return magic == magic_32 || magic == magic_64;
}

bool opens_like_binary(const void *bytes, size_t size)
{
    if (size < PE_OFFSET_FIELD + sizeof(uint32_t))
        return false;
    if (memcmp(bytes, "MZ", 2) == 0)
        return opens_like_pe(bytes, size);
    return memcmp(bytes, ELFMAG, SELFMAG) == 0 || opens_like_mach_o(bytes, true) ||
           opens_like_mach_o(bytes, false);
}

static Machine machine_of(const ObjectFile *file)
{
    switch (object_file_elf_machine(file)) {
    case EM_386:
    case EM_X86_64:
        return MACHINE_X86;
    case EM_AARCH64:
        return MACHINE_AARCH64;
    case EM_PPC:
    case EM_PPC64:
        return MACHINE_POWERPC;
    case EM_S390:
        return MACHINE_S390;
    default:
        return bfd_get_arch(file->handle) == bfd_arch_i386 ? MACHINE_X86 : MACHINE_OTHER;
    }
}

static bool holds_code(const ObjectFile *file)
{
    for (guint i = 0; i < file->code->len; i++) {
        if (g_array_index(file->code, CodeSection, i).bytes)
            return true;
    }
    return false;
}

static char *build_id_text(const struct bfd_build_id *id)
{
    if (!id)
        return NULL;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < id->size; i++)
        g_string_append_printf(text, "%02x", id->data[i]);
    return g_string_free(text, FALSE);
}

double file_modified(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
}

Binary *binary_open(const char *path, GError **error)
{
    ObjectFile *file = object_file_open(path, error);
    if (!file)
        return NULL;
    Binary *binary = g_new(Binary, 1);
    *binary = (Binary){.path = file->path,
                       .build_id = build_id_text(file->handle->build_id),
                       .modified = file_modified(path),
                       .machine = machine_of(file),
                       .word_bytes = bfd_get_arch_size(file->handle) == 64 ? 8 : 4,
                       .big_endian = bfd_big_endian(file->handle),
                       .relocatable = !object_file_is_elf(file) || (file->handle->flags & DYNAMIC),
                       .has_code = holds_code(file),
                       .file = file};
    return binary;
}

void binary_destroy(Binary *binary)
{
    if (!binary)
        return;
    symbol_table_destroy(binary->symbols);
    object_file_destroy(binary->debug_file);
    object_file_destroy(binary->file);
    g_free(binary->build_id);
    g_free(binary);
}

const ObjectFile *binary_debug_file(Binary *binary)
{
    if (!binary->debug_file_sought)
        binary->debug_file = object_file_open_debug(binary->file);
    binary->debug_file_sought = true;
    return binary->debug_file;
}

bool binary_check_unchanged(const Binary *binary, GError **error)
{
    if (!file_stamp_check(&binary->file->stamp, binary->file->path, error))
        return false;
    return !binary->debug_file ||
           file_stamp_check(&binary->debug_file->stamp, binary->debug_file->path, error);
}

void binary_load_symbols(Binary *binary)
{
    if (binary->symbols)
        return;
    /* The room that libbfd asks for includes a closing NULL. */
    const bool has_table = bfd_get_symtab_upper_bound(binary->file->handle) > (long)sizeof(asymbol *);
    binary->symbols = symbol_table_read(binary->file, has_table ? NULL : binary_debug_file(binary));
}

bool binary_same_program(const Binary *a, const Binary *b)
{
    if (a->build_id || b->build_id)
        return g_strcmp0(a->build_id, b->build_id) == 0;
    g_autoptr(GBytes) bytes_a = g_mapped_file_get_bytes(a->file->mapping);
    g_autoptr(GBytes) bytes_b = g_mapped_file_get_bytes(b->file->mapping);
    return g_bytes_equal(bytes_a, bytes_b);
}

const uint8_t *binary_code(const Binary *binary, uint64_t address, uint64_t size)
{
    const CodeSection *section = object_file_code_at(binary->file, address);
    if (!section || !section->bytes || size > section->end - address)
        return NULL;
    return section->bytes + (address - section->address);
}
