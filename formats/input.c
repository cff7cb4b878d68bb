#include "formats/input.h"

#include "lib/util/bytes.h"
#include "lib/util/file_name.h"
#include "lib/util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define GZIP_MAGIC "\x1f\x8b"
#define UTF8_MARK "\xef\xbb\xbf"
#define UTF16_LITTLE_ENDIAN_MARK "\xff\xfe"
#define UTF16_BIG_ENDIAN_MARK "\xfe\xff"

enum { SMALLEST_MAPPED_BYTES = 8 * MEBIBYTE, GUESSED_PIPE_BYTES = 64 * 1024 };

Input *input_from_bytes(const char *path, GBytes *bytes)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.path = g_strdup(path), .whole = true, .bytes = bytes};
    input->data = g_bytes_get_data(bytes, &input->size);
    if (!input->data)
        input->data = "";
    return input;
}

Input *input_of_folder(const char *path)
{
    Input *input = input_from_bytes(path, g_bytes_new(NULL, 0));
    input->is_folder = true;
    /* Without the slashes at its end, so that it has a name. */
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        input->path[length - 1] = '\0';
    return input;
}

void input_destroy(Input *input)
{
    if (!input)
        return;
    g_bytes_unref(input->bytes);
    g_free(input->path);
    g_free(input);
}

void input_release_before(const Input *input, size_t offset)
{
    if (!input->mapped)
        return;
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)g_bytes_get_data(input->bytes, NULL), offset - offset % page_bytes, MADV_DONTNEED);
}

void input_drop_data(Input *input)
{
    g_bytes_unref(input->bytes);
    input->bytes = g_bytes_new(NULL, 0);
    input->data = "";
    input->size = 0;
    input->mapped = false;
}

const char *input_name(const Input *input)
{
    return source_name(input->path);
}

bool input_starts_with(const Input *input, const char *text)
{
    const size_t length = strlen(text);
    return input->size >= length && memcmp(input->data, text, length) == 0;
}

bool input_contains(const Input *input, const char *text)
{
    return memmem(input->data, input->size, text, strlen(text)) != NULL;
}

size_t input_skip_space(const Input *input, size_t offset)
{
    while (offset < input->size && g_ascii_isspace(input->data[offset]))
        offset++;
    return offset;
}

static bool check_stream(gzFile stream, const char *path, size_t size, GError **error)
{
    int code = Z_OK;
    gzerror(stream, &code);
    if (code == Z_ERRNO)
        return fail(error, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
    if (code != Z_OK) {
        return fail(error, ERROR_INPUT, "%s: the gzip data is %s; copy the file again", path,
                    code == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    if (size > LIMIT_INFLATED_BYTES) {
        return fail(
            error, ERROR_INPUT,
            "%s: a gzipped or piped file may hold %ld MiB at most; save it as a plain file and import that",
            path, LIMIT_INFLATED_BYTES / MEBIBYTE);
    }
    return true;
}

/* zlib passes plain data through. Closes the descriptor. */
static GBytes *read_stream(int descriptor, const char *path, size_t expected_bytes, size_t most_bytes,
                           GError **error)
{
    gzFile stream = gzdopen(descriptor, "rb");
    /* zlib reads twice this at a time, and a survey wants no more than the opening. */
    gzbuffer(stream, INPUT_OPENING_BYTES / 2);
    g_autofree char *data = NULL;
    size_t size = 0;
    size_t capacity = 0;
    /* A read that leaves room has met the end, so the first asks for a byte more than is expected. */
    while (size == capacity && size < most_bytes) {
        capacity = MAX(capacity * 2, expected_bytes + 1);
        capacity = MIN(capacity, most_bytes);
        data = g_realloc(data, capacity);
        size += gzfread(data + size, 1, capacity - size, stream);
    }
    const bool sound = check_stream(stream, path, size, error);
    gzclose(stream);
    return sound ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

/* Closes the descriptor. */
static GBytes *map_file(int descriptor, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, &cause);
    close(descriptor);
    if (!file) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, cause->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(file);
}

static bool is_gzipped(int descriptor)
{
    char magic[sizeof GZIP_MAGIC - 1];
    if (pread(descriptor, magic, sizeof magic, 0) != sizeof magic)
        return false;
    return memcmp(magic, GZIP_MAGIC, sizeof magic) == 0;
}

/* Not by iconv, whose converters a static program does not have. */
static bool convert_from_utf16(Input *input, GError **error)
{
    const bool big_endian = input_starts_with(input, UTF16_BIG_ENDIAN_MARK);
    const uint8_t *after_mark = (const uint8_t *)input->data + sizeof(gunichar2);
    const size_t count = input->size / sizeof(gunichar2) - 1;
    g_autofree gunichar2 *units = g_new(gunichar2, count + 1);
    for (size_t i = 0; i < count; i++)
        units[i] = (gunichar2)bytes_to_integer(after_mark + i * sizeof *units, sizeof *units, big_endian);

    glong converted = 0; /* asking for it lets an opening end inside a character */
    glong length = 0;
    g_autofree char *text = g_utf16_to_utf8(units, (glong)count, &converted, &length, NULL);
    const bool stopped_at_nul = (size_t)converted < count && units[converted] == 0;
    if (!text || stopped_at_nul)
        return fail(error, ERROR_INPUT, "%s: it starts as UTF-16 text but is not valid UTF-16", input->path);
    g_bytes_unref(input->bytes);
    input->mapped = false;
    input->data = text;
    input->size = (size_t)length;
    input->bytes = g_bytes_new_take(g_steal_pointer(&text), input->size);
    return true;
}

static bool lines_end_in_bare_returns(const Input *input)
{
    enum { LAST_LINE_END_BYTES = 2 }; /* not looked at, since editors add an LF or a CRLF there */
    if (!input->whole || input->size <= LAST_LINE_END_BYTES)
        return false;
    const size_t size = input->size - LAST_LINE_END_BYTES;
    if (memchr(input->data, '\n', size) || !memchr(input->data, '\r', size))
        return false;
    const bool is_json = input->data[0] == '{';
    const bool is_binary = memchr(input->data, '\0', size) != NULL;
    return !is_json && !is_binary;
}

static bool decode(Input *input, GError **error)
{
    if (input_starts_with(input, UTF8_MARK)) {
        input->data += strlen(UTF8_MARK);
        input->size -= strlen(UTF8_MARK);
    } else if (input_starts_with(input, UTF16_LITTLE_ENDIAN_MARK) ||
               input_starts_with(input, UTF16_BIG_ENDIAN_MARK)) {
        if (!convert_from_utf16(input, error))
            return false;
    }
    if (lines_end_in_bare_returns(input)) {
        return fail(error, ERROR_INPUT,
                    "%s: its lines end in a bare CR; convert them: tr '\\r' '\\n' <FILE >NEW", input->path);
    }
    return true;
}

/* A large plain file is mapped, and so comes whole whatever `most_bytes` is. */
static Input *load(const char *path, size_t most_bytes, GError **error)
{
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    const size_t expected_bytes = S_ISREG(status.st_mode) ? (size_t)status.st_size : GUESSED_PIPE_BYTES;
    const bool mapped = expected_bytes >= SMALLEST_MAPPED_BYTES && !is_gzipped(descriptor);
    GBytes *bytes = mapped ? map_file(descriptor, path, error)
                           : read_stream(descriptor, path, expected_bytes, most_bytes, error);
    if (!bytes)
        return NULL;
    Input *input = input_from_bytes(path, bytes);
    input->mapped = mapped;
    input->stamp = file_stamp_from(&status);
    return input;
}

Input *input_open(const char *path, GError **error)
{
    g_autoptr(Input) input = load(path, LIMIT_INFLATED_BYTES + 1, error);
    if (!input)
        return NULL;
    if (!decode(input, error))
        return NULL;
    return g_steal_pointer(&input);
}

Input *input_open_opening(const char *path, GError **error)
{
    g_autoptr(Input) input = load(path, INPUT_OPENING_BYTES, error);
    if (!input)
        return NULL;
    input->whole = input->size < INPUT_OPENING_BYTES;
    input->size = MIN(input->size, INPUT_OPENING_BYTES);
    if (!decode(input, error))
        return NULL;
    return g_steal_pointer(&input);
}

bool input_folder_has(const Input *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

Input *input_open_in_folder(const Input *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return input_open(path, error);
}
