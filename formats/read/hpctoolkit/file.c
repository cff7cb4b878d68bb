/* A file starts with HPCTOOLKIT, four letters of its kind, and a byte each for its major and minor version.
 * It ends with "_", those letters and ".db". */
#include "formats/read/hpctoolkit/file.h"

#include "lib/util/bytes.h"

enum { VERSION_AT = 14, KNOWN_VERSION = 4, POINTER_BYTES = 8 };

static bool ends_with(const Input *input, const char *text)
{
    const size_t length = strlen(text);
    return input->size >= length && memcmp(input->data + input->size - length, text, length) == 0;
}

bool db_file_open(DbFile *file, const Input *folder, const char *kind, GError **error)
{
    g_autofree char *name = g_strconcat(kind, ".db", NULL);
    *file = (DbFile){.input = input_open_in_folder(folder, name, error)};
    if (!file->input)
        return false;
    const char *path = file->input->path;
    g_autofree char *opening = g_strdup_printf("HPCTOOLKIT%.4s", kind);
    g_autofree char *closing = g_strdup_printf("_%.4s.db", kind);
    if (!input_starts_with(file->input, opening))
        return fail(error, ERROR_INPUT, "%s: it does not start with %s; run hpcprof again", path, opening);
    const unsigned version = (unsigned)db_integer(file, 0, VERSION_AT, 1);
    if (!file->damaged && version != KNOWN_VERSION) {
        return fail(error, ERROR_INPUT, "%s: it is of version %u, and only version %d is read", path, version,
                    KNOWN_VERSION);
    }
    if (!ends_with(file->input, closing)) {
        return fail(error, ERROR_INPUT, "%s: the file is cut short; copy it again, or run hpcprof again",
                    path);
    }
    return true;
}

void db_file_clear(DbFile *file)
{
    input_destroy(file->input);
}

bool db_file_check(const DbFile *file, GError **error)
{
    const Input *input = file->input;
    if (!file_stamp_check(&input->stamp, input->path, error))
        return false;
    if (!file->damaged)
        return true;
    return fail(
        error, ERROR_INPUT,
        "%s: it is damaged: its records overlap or point outside it; copy it again, or run hpcprof again",
        input->path);
}

static const char *field_at(DbFile *file, uint64_t record, unsigned field, unsigned width)
{
    const size_t size = file->input->size;
    if (record <= size && field + width <= size - record)
        return file->input->data + record + field;
    file->damaged = true;
    return NULL;
}

uint64_t db_integer(DbFile *file, uint64_t record, unsigned field, unsigned width)
{
    const char *bytes = field_at(file, record, field, width);
    return bytes ? bytes_to_integer(bytes, width, false) : 0;
}

uint64_t db_pointer(DbFile *file, uint64_t record, unsigned field)
{
    return db_integer(file, record, field, POINTER_BYTES);
}

double db_real(DbFile *file, uint64_t record, unsigned field)
{
    const char *bytes = field_at(file, record, field, sizeof(double));
    return bytes ? bytes_to_real(bytes, false) : 0;
}

const char *db_string(DbFile *file, uint64_t record, unsigned field)
{
    const uint64_t start = record ? db_pointer(file, record, field) : 0;
    if (start == 0)
        return NULL;
    const char *text = field_at(file, start, 0, 1);
    if (text && memchr(text, '\0', file->input->size - start))
        return text;
    file->damaged = true;
    return NULL;
}

DbArray db_array(DbFile *file, uint64_t first, uint64_t count, uint64_t stride)
{
    const size_t size = file->input->size;
    if (count == 0)
        return (DbArray){0};
    if (stride > 0 && first <= size && count <= (size - first) / stride)
        return (DbArray){.first = first, .count = count, .stride = stride};
    file->damaged = true;
    return (DbArray){0};
}
