/* Opening a binary and finding its code. */
#include "lib/binary/binary_private.h"
#include "lib/util/bytes.h"

#include <elf.h>
#include <errno.h>
#include <glib/gstdio.h>

/* libbfd would print its doubts about debug information; a missing line says as much. */
static void ignore_complaint(const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED)
{
}

bfd *open_object(const char *path)
{
    bfd *file = bfd_openr(path, NULL);
    if (!file)
        return NULL;
    file->flags |= BFD_DECOMPRESS;
    if (bfd_check_format(file, bfd_object))
        return file;
    bfd_close(file);
    return NULL;
}

/* libbfd reads any ELF file, but names the machine only if it was built for it. */
static void identify_machine(Binary *binary)
{
    BinaryInfo *info = &binary->info;
    info->big_endian = bfd_big_endian(binary->file);
    info->word_bytes = bfd_get_arch_size(binary->file) == 64 ? 8 : 4;
    if (bfd_get_flavour(binary->file) != bfd_target_elf_flavour) {
        info->machine = bfd_get_arch(binary->file) == bfd_arch_i386 ? MACHINE_X86 : MACHINE_OTHER;
        info->relocatable = true;
        return;
    }
    const char *header = g_mapped_file_get_contents(binary->mapping);
    const uint64_t machine = bytes_to_integer(header + offsetof(Elf32_Ehdr, e_machine), 2, info->big_endian);
    info->relocatable = binary->file->flags & DYNAMIC;
    binary->thumb = machine == EM_ARM;
    if (machine == EM_386 || machine == EM_X86_64) {
        info->machine = MACHINE_X86;
    } else if (machine == EM_AARCH64) {
        info->machine = MACHINE_AARCH64;
    } else if (machine == EM_PPC || machine == EM_PPC64) {
        info->machine = MACHINE_POWERPC;
    } else if (machine == EM_S390) {
        info->machine = MACHINE_S390;
    }
}

static void find_code(Binary *binary)
{
    const uint64_t file_size = g_mapped_file_get_length(binary->mapping);
    const uint8_t *contents = (const uint8_t *)g_mapped_file_get_contents(binary->mapping);
    for (asection *section = binary->file->sections; section; section = section->next) {
        if (!(section->flags & SEC_CODE) || !(section->flags & SEC_ALLOC) || section->size == 0)
            continue;
        CodeSection code = {section->vma, section->vma + section->size, NULL};
        const uint64_t offset = (uint64_t)section->filepos;
        if ((section->flags & SEC_HAS_CONTENTS) && offset <= file_size && section->size <= file_size - offset)
            code.bytes = contents + offset;
        binary->info.has_code |= code.bytes != NULL;
        binary->info.code_end = MAX(binary->info.code_end, code.end);
        /* The largest goes first, where most searches end. */
        const CodeSection *first =
            binary->sections->len ? &g_array_index(binary->sections, CodeSection, 0) : NULL;
        g_array_insert_val(binary->sections,
                           first && first->end - first->address < section->size ? 0 : binary->sections->len,
                           code);
    }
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

Binary *binary_open(const char *path, GError **error)
{
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    binary->info.path = g_strdup(path);
    binary->sections = g_array_new(FALSE, FALSE, sizeof(CodeSection));
    binary->texts = g_string_chunk_new(4096);

    GStatBuf status;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    binary->info.modified = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
    if (bfd_init() != BFD_INIT_MAGIC) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT,
                    "%s: the installed libbfd is not the one that profkit was built for; rebuild profkit",
                    path);
        return NULL;
    }
    bfd_set_error_handler(ignore_complaint);
    if (S_ISREG(status.st_mode) && (binary->mapping = g_mapped_file_new(path, FALSE, NULL)))
        binary->file = open_object(path);
    if (!binary->file || !(binary->file->flags & (EXEC_P | DYNAMIC))) {
        g_set_error(
            error, PROFKIT_ERROR, ERROR_INPUT,
            "%s: this is not a linked program, or it is damaged; if a script starts the program, name "
            "the program itself",
            path);
        return NULL;
    }
    binary->info.build_id = build_id_text(binary->file->build_id);
    identify_machine(binary);
    find_code(binary);
    return g_steal_pointer(&binary);
}

void binary_destroy(Binary *binary)
{
    if (!binary)
        return;
    if (binary->debug_file)
        bfd_close(binary->debug_file);
    if (binary->file)
        bfd_close(binary->file);
    g_clear_pointer(&binary->mapping, g_mapped_file_unref);
    g_clear_pointer(&binary->symbols, g_array_unref);
    g_clear_pointer(&binary->table, g_ptr_array_unref);
    g_array_unref(binary->sections);
    places_destroy(binary->places);
    g_free(binary->signposts);
    g_string_chunk_free(binary->texts);
    free(binary->stubs);
    g_free(binary->info.path);
    g_free(binary->info.build_id);
    g_free(binary);
}

const BinaryInfo *binary_info(const Binary *binary)
{
    return &binary->info;
}

bool binary_same_program(const Binary *a, const Binary *b)
{
    if (a->info.build_id || b->info.build_id)
        return g_strcmp0(a->info.build_id, b->info.build_id) == 0;
    const size_t size = g_mapped_file_get_length(a->mapping);
    return size == g_mapped_file_get_length(b->mapping) &&
           memcmp(g_mapped_file_get_contents(a->mapping), g_mapped_file_get_contents(b->mapping), size) == 0;
}

const CodeSection *code_section_at(const Binary *binary, uint64_t address)
{
    for (guint i = 0; i < binary->sections->len; i++) {
        const CodeSection *section = &g_array_index(binary->sections, CodeSection, i);
        if (address >= section->address && address < section->end)
            return section;
    }
    return NULL;
}

const uint8_t *binary_code(const Binary *binary, uint64_t address, uint64_t size)
{
    const CodeSection *section = code_section_at(binary, address);
    if (!section || !section->bytes || size > section->end - address)
        return NULL;
    return section->bytes + (address - section->address);
}
