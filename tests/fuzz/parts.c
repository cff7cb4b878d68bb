#include "tests/fuzz/parts.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <string.h>

#define SEPARATOR "\n==NEXT==\n"

typedef struct {
    const char *data;
    size_t size;
} Part;

/* An array of Part. */
static GArray *split(GBytes *bytes, const char *const *names)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    size_t left = 0;
    const char *start = g_bytes_get_data(bytes, &left);
    while (left > 0 && names[parts->len]) {
        const char *separator = memmem(start, left, SEPARATOR, strlen(SEPARATOR));
        const Part part = {.data = start, .size = separator ? (size_t)(separator - start) : left};
        g_array_append_val(parts, part);
        const size_t taken = separator ? part.size + strlen(SEPARATOR) : left;
        start += taken;
        left -= taken;
    }
    return parts;
}

GBytes *parts_as_tar(GBytes *bytes, const char *const *names)
{
    enum { BLOCK_BYTES = 512, SIZE_AT = 124, SIZE_BYTES = 12, MAGIC_AT = 257 };
    static const char zeros[BLOCK_BYTES] = {0};
    g_autoptr(GArray) parts = split(bytes, names);
    g_autoptr(GString) tar = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        char header[BLOCK_BYTES] = {0};
        g_strlcpy(header, names[i], SIZE_AT);
        g_snprintf(header + SIZE_AT, SIZE_BYTES, "%011zo", part->size);
        g_strlcpy(header + MAGIC_AT, "ustar", BLOCK_BYTES - MAGIC_AT);
        g_string_append_len(tar, zeros, (gssize)((BLOCK_BYTES - tar->len % BLOCK_BYTES) % BLOCK_BYTES));
        g_string_append_len(tar, header, BLOCK_BYTES);
        g_string_append_len(tar, part->data, (gssize)part->size);
    }
    /* A copy that ends with the last part, so that a read past it is caught. */
    return g_bytes_new(tar->str, tar->len);
}

char *parts_as_folder(GBytes *bytes, const char *const *names)
{
    g_autoptr(GArray) parts = split(bytes, names);
    char *folder = g_dir_make_tmp("profkit-fuzz-XXXXXX", NULL);
    g_assert_nonnull(folder);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        const bool written = g_file_set_contents_full(path, part->data, (gssize)part->size,
                                                      G_FILE_SET_CONTENTS_NONE, S_IRUSR | S_IWUSR, NULL);
        g_assert_true(written);
    }
    return folder;
}

void remove_folder_of_parts(const char *folder, const char *const *names)
{
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}
