#include "lib/binary/object_file.h"

#include "lib/util/bytes.h"

#include <elf.h>
#include <errno.h>
#include <glib/gstdio.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/* libbfd would print its doubts about a file; a missing name or line says as much. */
static void ignore_complaint(const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED)
{
}

static bool open_handle(ObjectFile *file)
{
    file->stamp = file_stamp_of(file->path);
    if (!file->stamp.regular)
        return false;
    file->mapping = g_mapped_file_new(file->path, FALSE, NULL);
    file->handle = bfd_openr(file->path, NULL);
    if (!file->mapping || !file->handle)
        return false;
    file->handle->flags |= BFD_DECOMPRESS;
    return bfd_check_format(file->handle, bfd_object) && (file->handle->flags & (EXEC_P | DYNAMIC));
}

static const uint8_t *section_bytes(const ObjectFile *file, const asection *section)
{
    const uint64_t file_size = g_mapped_file_get_length(file->mapping);
    const uint64_t offset = (uint64_t)section->filepos;
    if (!(section->flags & SEC_HAS_CONTENTS) || offset > file_size || section->size > file_size - offset)
        return NULL;
    return (const uint8_t *)g_mapped_file_get_contents(file->mapping) + offset;
}

static void find_code(ObjectFile *file)
{
    uint64_t largest = 0;
    for (const asection *section = file->handle->sections; section; section = section->next) {
        if (!(section->flags & SEC_CODE) || !(section->flags & SEC_ALLOC) || section->size == 0)
            continue;
        const CodeSection code = {.address = section->vma,
                                  .end = section->vma + section->size,
                                  .bytes = section_bytes(file, section)};
        if (section->size > largest) {
            largest = section->size;
            g_array_prepend_val(file->code, code);
        } else {
            g_array_append_val(file->code, code);
        }
    }
}

ObjectFile *object_file_open(const char *path, GError **error)
{
    if (g_access(path, R_OK) != 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (bfd_init() != BFD_INIT_MAGIC) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT,
                    "%s: the installed libbfd is not the one that profkit was built for; rebuild profkit",
                    path);
        return NULL;
    }
    bfd_set_error_handler(ignore_complaint);

    g_autoptr(ObjectFile) file = g_new0(ObjectFile, 1);
    file->path = g_strdup(path);
    file->code = g_array_new(FALSE, FALSE, sizeof(CodeSection));
    if (!open_handle(file)) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT,
                    "%s: this is not a linked program, or it is damaged; if a script starts the program, "
                    "name the program itself",
                    path);
        return NULL;
    }
    find_code(file);
    return g_steal_pointer(&file);
}

void object_file_destroy(ObjectFile *file)
{
    if (!file)
        return;
    if (file->handle)
        bfd_close(file->handle);
    g_clear_pointer(&file->mapping, g_mapped_file_unref);
    g_array_unref(file->code);
    g_free(file->path);
    g_free(file);
}

ObjectFile *object_file_open_debug(const ObjectFile *file)
{
    char *path = bfd_follow_build_id_debuglink(file->handle, DEBUG_FOLDER);
    if (!path)
        path = bfd_follow_gnu_debuglink(file->handle, DEBUG_FOLDER);
    ObjectFile *debug = path ? object_file_open(path, NULL) : NULL;
    free(path);
    return debug;
}

bool object_file_is_elf(const ObjectFile *file)
{
    return bfd_get_flavour(file->handle) == bfd_target_elf_flavour;
}

bool object_file_has_section(const ObjectFile *file, const char *name)
{
    return bfd_get_section_by_name(file->handle, name) != NULL;
}

const CodeSection *object_file_code_at(const ObjectFile *file, uint64_t address)
{
    for (guint i = 0; i < file->code->len; i++) {
        const CodeSection *section = &g_array_index(file->code, CodeSection, i);
        if (address >= section->address && address < section->end)
            return section;
    }
    return NULL;
}

unsigned object_file_elf_machine(const ObjectFile *file)
{
    if (!object_file_is_elf(file))
        return EM_NONE;
    const char *field = g_mapped_file_get_contents(file->mapping) + offsetof(Elf32_Ehdr, e_machine);
    return (unsigned)bytes_to_integer(field, sizeof(Elf32_Half), bfd_big_endian(file->handle));
}
