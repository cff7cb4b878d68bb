#include "lib/binary/debug_info.h"

#include "lib/binary/bfd_places.h"
#include "lib/binary/elf_places.h"

struct DebugInfo {
    Binary *binary;
    InlineDetail detail;
    DebugTexts *texts;
    bool opened;
    ElfPlaces *elf; /* once opened, at most one of these two is set */
    BfdPlaces *other;
};

DebugInfo *debug_info_create(Binary *binary, InlineDetail detail)
{
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){.binary = binary, .detail = detail, .texts = debug_texts_create()};
    return info;
}

void debug_info_destroy(DebugInfo *info)
{
    if (!info)
        return;
    elf_places_destroy(info->elf);
    bfd_places_destroy(info->other);
    debug_texts_destroy(info->texts);
    g_free(info);
}

static void open_places(DebugInfo *info)
{
    const ObjectFile *file = info->binary->file;
    if (!object_file_has_section(file, ".debug_line") && binary_debug_file(info->binary))
        file = binary_debug_file(info->binary);
    if (object_file_is_elf(file)) {
        info->elf = elf_places_open(file, info->texts, info->detail);
    } else {
        info->other = bfd_places_create(file, info->texts);
    }
    info->opened = true;
}

DebugPlace debug_info_place(DebugInfo *info, uint64_t address)
{
    if (!info->opened)
        open_places(info);
    if (info->elf)
        return elf_places_find(info->elf, address);
    return info->other ? bfd_places_find(info->other, address) : (DebugPlace){0};
}

void debug_info_prepare(DebugInfo *info, const GArray *addresses)
{
    if (addresses->len == 0)
        return;
    if (!info->opened)
        open_places(info);
    if (info->elf)
        elf_places_prepare(info->elf, addresses);
}
