#include "formats/input.h"

#include "lib/util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MAP_FROM_BYTES = 8 * MEBIBYTE, CHUNK_BYTES = 64 * 1024 };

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
static GBytes *read_stream(int descriptor, const char *path, size_t expected, size_t wanted, GError **error)
{
    gzFile stream = gzdopen(descriptor, "rb");
    gzbuffer(stream, INPUT_OPENING_BYTES / 2);
    g_autofree char *data = NULL;
    size_t size = 0, capacity = 0;
    while (size == capacity && size < wanted) {
        capacity = MIN(wanted, MAX(capacity * 2, expected + 1));
        data = g_realloc(data, capacity);
        size += gzfread(data + size, 1, capacity - size, stream);
    }
    const bool sound = check_stream(stream, path, size, error);
    gzclose(stream);
    return sound ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

static GBytes *map_file(int descriptor, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, &cause);
    close(descriptor);
    if (file)
        return g_mapped_file_get_bytes(file);
    g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, cause->message);
    return NULL;
}

static bool is_gzipped(int descriptor)
{
    char magic[2];
    return pread(descriptor, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "\x1f\x8b", 2) == 0;
}

bool input_starts_with(const Input *input, const char *text)
{
    return input->size >= strlen(text) && memcmp(input->data, text, strlen(text)) == 0;
}

/* One LF may end such a file, as editors add it. JSON has no lines, and binary files have NULs. */
static bool has_bare_returns(const Input *input)
{
    const size_t size = input->size < 2 ? 0 : input->size - 2; /* without the last line's end */
    return input->whole && !memchr(input->data, '\n', size) && !memchr(input->data, 0, size) &&
           memchr(input->data, '\r', size) && input->data[0] != '{';
}

static bool decode(Input *input, GError **error)
{
    if (input_starts_with(input, "\xef\xbb\xbf")) {
        input->data += 3;
        input->size -= 3;
    } else if (input_starts_with(input, "\xff\xfe") || input_starts_with(input, "\xfe\xff")) {
        size_t used = 0;
        char *text =
            g_convert(input->data, (gssize)input->size, "UTF-8", "UTF-16", &used, &input->size, NULL);
        if (!text) {
            return fail(error, ERROR_INPUT, "%s: it starts as UTF-16 text but is not valid UTF-16",
                        input->path);
        }
        g_bytes_unref(input->bytes);
        input->bytes = g_bytes_new_take(text, input->size);
        input->data = text;
    }
    return !has_bare_returns(input) ||
           fail(error, ERROR_INPUT, "%s: its lines end in a bare CR; convert them: tr '\\r' '\\n' <FILE >NEW",
                input->path);
}

static Input *open_up_to(const char *path, size_t wanted, GError **error)
{
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    const size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : CHUNK_BYTES;
    const bool mapped = expected >= MAP_FROM_BYTES && !is_gzipped(descriptor);
    GBytes *bytes =
        mapped ? map_file(descriptor, path, error) : read_stream(descriptor, path, expected, wanted, error);
    if (!bytes)
        return NULL;
    g_autoptr(Input) input = input_from_bytes(path, bytes);
    input->whole = input->size < wanted || (mapped && wanted > INPUT_OPENING_BYTES);
    if (!input->whole)
        input->size = wanted;
    return decode(input, error) ? g_steal_pointer(&input) : NULL;
}

Input *input_open(const char *path, GError **error)
{
    return open_up_to(path, LIMIT_INFLATED_BYTES + 1, error);
}

Input *input_open_opening(const char *path, GError **error)
{
    return open_up_to(path, INPUT_OPENING_BYTES, error);
}

bool input_contains(const Input *input, const char *text)
{
    return memmem(input->data, input->size, text, strlen(text)) != NULL;
}

const char *input_name(const Input *input)
{
    const char *slash = strrchr(input->path, '/');
    return slash ? slash + 1 : input->path;
}

Lines lines_start(const Input *input)
{
    return (Lines){.input = input, .buffer = g_string_sized_new(256)};
}

void lines_clear(Lines *lines)
{
    if (lines->buffer)
        g_string_free(g_steal_pointer(&lines->buffer), TRUE);
}

char *lines_next(Lines *lines)
{
    if (lines->offset >= lines->input->size || lines->too_long)
        return NULL;
    const char *start = lines->input->data + lines->offset;
    const size_t left = lines->input->size - lines->offset;
    const char *end = memchr(start, '\n', MIN(left, (size_t)LIMIT_LINE_BYTES + 1));
    size_t length = end ? (size_t)(end - start) : left;
    lines->number++;
    lines->too_long = length > LIMIT_LINE_BYTES;
    if (lines->too_long)
        return NULL;
    lines->ended = end != NULL;
    lines->offset += length + lines->ended;
    lines->length = length - (length > 0 && start[length - 1] == '\r');
    if (lines->length >= lines->buffer->allocated_len)
        g_string_set_size(lines->buffer, lines->length);
    memcpy(lines->buffer->str, start, lines->length);
    lines->buffer->str[lines->length] = '\0';
    return lines->buffer->str;
}

char *lines_next_filled(Lines *lines)
{
    for (char *line; (line = lines_next(lines));) {
        while (lines->length && g_ascii_isspace(line[lines->length - 1]))
            line[--lines->length] = '\0';
        if (lines->length)
            return line;
    }
    return NULL;
}
