#include "formats/read/cube/archive.h"

#include "lib/util/byte_cursor.h"
#include "lib/util/file_name.h"
#include "lib/util/limits.h"

#define ZLIB_CONST
#include <zlib.h>

#define TAR_MAGIC "ustar"
#define GZIP_MAGIC "\x1f\x8b"
#define CUT_SHORT "the file is cut short; copy it again"
#define HUGE_MEMBER \
    "a member of 8 GiB or more is not read; measure with a filter, so that there are fewer call paths"

enum { BLOCK_BYTES = 512, NAME_BYTES = 100, SIZE_AT = 124, SIZE_BYTES = 12, TYPE_AT = 156, MAGIC_AT = 257 };
enum { TYPE_EXTENDED_HEADER = 'x', SIZE_IS_BINARY = 0x80 };

static bool is_header(const uint8_t *block)
{
    return memcmp(block + MAGIC_AT, TAR_MAGIC, strlen(TAR_MAGIC)) == 0;
}

static char *name_in_header(const uint8_t *header)
{
    g_autofree char *path = g_strndup((const char *)header, NAME_BYTES);
    return g_strdup(source_name(path));
}

bool cube_archive_probe(const Input *opening)
{
    const uint8_t *bytes = (const uint8_t *)opening->data;
    if (opening->size < BLOCK_BYTES || !is_header(bytes))
        return false;
    if (strstr(input_name(opening), ".cubex"))
        return true;
    g_autofree char *first = name_in_header(bytes);
    if (g_str_equal(first, "anchor.xml") || g_str_equal(first, "remapping.spec"))
        return true;
    const bool named_as_values = g_str_has_suffix(first, ".data") || g_str_has_suffix(first, ".index");
    return named_as_values && input_contains(opening, "CUBEX.");
}

static bool size_in_header(const uint8_t *header, guint64 *size)
{
    g_autofree char *octal = g_strndup((const char *)header + SIZE_AT, SIZE_BYTES);
    return g_ascii_string_to_unsigned(g_strstrip(octal), 8, 0, G_MAXUINT64, size, NULL);
}

/* POSIX's way to give the next member a size that its header cannot hold. */
static bool announces_huge_member(const uint8_t *header, const CubeMember *member)
{
    return header[TYPE_AT] == TYPE_EXTENDED_HEADER &&
           memmem(member->data, member->size, " size=", strlen(" size="));
}

static bool take_member(ByteCursor *cursor, const uint8_t *header, CubeMember *member, GError **error)
{
    if (is_header(header) && header[SIZE_AT] & SIZE_IS_BINARY)
        return fail(error, ERROR_INPUT, HUGE_MEMBER);
    guint64 size = 0;
    if (!is_header(header) || !size_in_header(header, &size)) {
        return fail(error, ERROR_INPUT, "expected a tar header at byte %zu; the file is damaged or no .cubex",
                    cursor->value_offset);
    }
    member->data = (const char *)byte_cursor_take_bytes(cursor, size);
    member->size = size;
    if (!member->data)
        return fail(error, ERROR_INPUT, CUT_SHORT);
    if (announces_huge_member(header, member))
        return fail(error, ERROR_INPUT, HUGE_MEMBER);
    const size_t padding = (BLOCK_BYTES - size % BLOCK_BYTES) % BLOCK_BYTES;
    byte_cursor_take_bytes(cursor, MIN(padding, cursor->size - cursor->offset));
    return true;
}

static bool add_members(GHashTable *members, const Input *input, GError **error)
{
    ByteCursor cursor = byte_cursor_start(input->data, input->size, false);
    while (byte_cursor_has_more(&cursor) && input->data[cursor.offset] != '\0') {
        const uint8_t *header = byte_cursor_take_bytes(&cursor, BLOCK_BYTES);
        if (!header)
            return fail(error, ERROR_INPUT, CUT_SHORT);
        CubeMember member;
        if (!take_member(&cursor, header, &member, error))
            return false;
        g_hash_table_insert(members, name_in_header(header), g_memdup2(&member, sizeof member));
    }
    return true;
}

GHashTable *cube_archive_list(const Input *input, GError **error)
{
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return add_members(members, input, error) ? g_steal_pointer(&members) : NULL;
}

GBytes *cube_member_inflate(const CubeMember *member, GError **error)
{
    enum { GZIP_ONLY = MAX_WBITS + 16, STEP_BYTES = 64 * 1024 };
    if (member->size < strlen(GZIP_MAGIC) || memcmp(member->data, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0)
        return g_bytes_new_static(member->data, member->size);

    z_stream stream = {.next_in = (const Bytef *)member->data,
                       .avail_in = (uInt)MIN(member->size, G_MAXUINT)};
    g_autoptr(GByteArray) text = g_byte_array_new();
    int status = inflateInit2(&stream, GZIP_ONLY);
    while (status == Z_OK && text->len <= LIMIT_INFLATED_BYTES) {
        g_byte_array_set_size(text, text->len + STEP_BYTES);
        stream.next_out = text->data + stream.total_out;
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        g_byte_array_set_size(text, (guint)stream.total_out);
    }
    inflateEnd(&stream);
    if (status == Z_STREAM_END)
        return g_byte_array_free_to_bytes(g_steal_pointer(&text));
    if (status == Z_OK) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "it may hold %ld MiB at most once inflated",
                    LIMIT_INFLATED_BYTES / MEBIBYTE);
    } else {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "its gzip data is damaged; copy the file again");
    }
    return NULL;
}
