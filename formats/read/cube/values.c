/* N.index: "CUBEX.INDEX", the u32 1 (which shows the byte order), a u16 version, and a u8 layout. In the
 * sparse layout a u32 count of rows follows, and each row's node number as a u32. N.data:  "CUBEX.DATA" and
 * the rows; or "ZCUBEX.DATA", a u64 count of rows, three u64 for each (its plain offset, compressed offset
 * and compressed size), and the rows, each a zlib stream of its own.
 *
 * A node number is no cnode's id. It is a position in a walk of the tree that depends on the metric's type.
 * For A(B(D(F)), C(E)), an exclusive metric has A B D F C E, and an inclusive one A B C D F E. */
#include "formats/read/cube/values.h"

#include "formats/real_figure.h"
#include "lib/util/byte_cursor.h"
#include "lib/util/limits.h"

#include <zlib.h>

enum { LAYOUT_SPARSE = 1, LAYOUT_DENSE = 3 };
enum { COMPRESSED_OFFSET_AT = 8, COMPRESSED_SIZE_AT = 16, ROW_ENTRY_BYTES = 24 };

typedef struct {
    const char *name;
    CubeValueKind kind;
    unsigned width;
} ValueType;

/* UINT64 is taken as signed, since a counter's slightly negative difference is stored so. */
static const ValueType value_types[] = {
    {"DOUBLE", VALUE_REAL, 8},     {"FLOAT", VALUE_REAL, 8},     {"UINT64", VALUE_SIGNED, 8},
    {"INT64", VALUE_SIGNED, 8},    {"INTEGER", VALUE_SIGNED, 8}, {"INT32", VALUE_SIGNED, 4},
    {"INT16", VALUE_SIGNED, 2},    {"INT8", VALUE_SIGNED, 1},    {"UINT32", VALUE_UNSIGNED, 4},
    {"UINT16", VALUE_UNSIGNED, 2}, {"UINT8", VALUE_UNSIGNED, 1},
};

static const ValueType *type_of(const CubeMetric *metric)
{
    for (size_t i = 0; i < G_N_ELEMENTS(value_types); i++) {
        if (g_str_equal(metric->value_type, value_types[i].name))
            return &value_types[i];
    }
    return NULL;
}

bool cube_metric_adds_up(const CubeMetric *metric)
{
    static const char *const stored_types[] = {"INCLUSIVE", "EXCLUSIVE", "", NULL};
    return g_strv_contains(stored_types, metric->type) && type_of(metric);
}

/* TreeNode, by node number. */
static GArray *number_nodes(const CubeAnchor *anchor, bool inclusive)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(TreeNode));
    for (TreeNode node = 1; node < anchor->nodes->len; node++) {
        if (!inclusive || cube_node(anchor, node)->parent == TREE_ROOT)
            g_array_append_val(nodes, node);
        if (!inclusive)
            continue;
        TreeNode child = tree_links(anchor->tree, node)->first_child;
        for (; child != NO_NODE; child = tree_links(anchor->tree, child)->next_sibling)
            g_array_append_val(nodes, child);
    }
    return nodes;
}

static bool take_magic(ByteCursor *cursor, const char *magic)
{
    const size_t length = strlen(magic);
    if (cursor->size < length || memcmp(cursor->bytes, magic, length) != 0)
        return false;
    byte_cursor_take_bytes(cursor, length);
    return true;
}

static bool fail_damaged(const CubeValues *values, const char *member, const char *fault, GError **error)
{
    return fail(error, ERROR_INPUT, "%u.%s, of the metric %s, is damaged: %s", values->metric->id, member,
                values->metric->name, fault);
}

static bool take_row_list(CubeValues *values, ByteCursor *cursor, const GArray *numbered, GError **error)
{
    const uint64_t count = byte_cursor_take_integer(cursor, 4);
    if (cursor->failed || count * 4 != cursor->size - cursor->offset)
        return fail_damaged(values, "index", "its size does not fit its number of rows", error);
    uint64_t least = 0;
    while (byte_cursor_has_more(cursor)) {
        const uint64_t number = byte_cursor_take_integer(cursor, 4);
        if (number < least || number >= numbered->len) {
            return fail_damaged(values, "index", "it lists a call path out of order, or an unknown one",
                                error);
        }
        g_array_append_val(values->nodes, g_array_index(numbered, TreeNode, number));
        least = number + 1;
    }
    return true;
}

static bool read_index(CubeValues *values, const CubeAnchor *anchor, const CubeMember *index, GError **error)
{
    ByteCursor cursor = byte_cursor_start(index->data, index->size, false);
    if (!take_magic(&cursor, "CUBEX.INDEX"))
        return fail_damaged(values, "index", "it does not start with CUBEX.INDEX", error);
    const uint64_t one = byte_cursor_take_integer(&cursor, 4);
    values->big_endian = one == GUINT32_SWAP_LE_BE(1);
    cursor.big_endian = values->big_endian;
    const uint64_t version = byte_cursor_take_integer(&cursor, 2);
    const uint64_t layout = byte_cursor_take_integer(&cursor, 1);
    if ((one != 1 && !values->big_endian) || version != 0 ||
        (layout != LAYOUT_SPARSE && layout != LAYOUT_DENSE))
        return fail_damaged(values, "index", "its byte order, version or layout is unknown", error);

    g_autoptr(GArray) numbered = number_nodes(anchor, values->inclusive);
    if (layout == LAYOUT_SPARSE)
        return take_row_list(values, &cursor, numbered, error);
    g_array_append_vals(values->nodes, numbered->data, numbered->len);
    return true;
}

static bool locate_rows(CubeValues *values, const CubeMember *data, GError **error)
{
    const uint64_t rows = values->nodes->len;
    ByteCursor cursor = byte_cursor_start(data->data, data->size, values->big_endian);
    bool fits = false;
    if (take_magic(&cursor, "CUBEX.DATA")) {
        fits = cursor.size - cursor.offset == rows * values->row_bytes;
    } else if (take_magic(&cursor, "ZCUBEX.DATA")) {
        const uint64_t stated_rows = byte_cursor_take_integer(&cursor, 8);
        values->row_table = byte_cursor_take_bytes(&cursor, rows * ROW_ENTRY_BYTES);
        fits = values->row_table && stated_rows == rows;
    } else {
        return fail_damaged(values, "data", "it does not start with CUBEX.DATA", error);
    }
    if (!fits)
        return fail_damaged(values, "data", "its size does not fit the call paths and locations", error);
    values->rows = cursor.bytes + cursor.offset;
    values->rows_size = cursor.size - cursor.offset;
    return true;
}

CubeValues *cube_values_open(const Input *input, const CubeAnchor *anchor, const CubeMetric *metric,
                             const CubeMember *index, const CubeMember *data, GError **error)
{
    const ValueType *type = type_of(metric);
    g_autoptr(CubeValues) values = g_new(CubeValues, 1);
    *values = (CubeValues){.metric = metric,
                           .inclusive = g_str_equal(metric->type, "INCLUSIVE"),
                           .nodes = g_array_new(FALSE, FALSE, sizeof(TreeNode)),
                           .scale = 1,
                           .kind = type->kind,
                           .width = type->width,
                           .input = input,
                           .row_bytes = (size_t)anchor->locations->len * type->width};
    if (!read_index(values, anchor, index, error) || !locate_rows(values, data, error))
        return NULL;
    if (values->row_table)
        values->inflated = g_malloc(values->row_bytes);
    return g_steal_pointer(&values);
}

void cube_values_destroy(CubeValues *values)
{
    if (!values)
        return;
    g_array_unref(values->nodes);
    g_free(values->inflated);
    g_free(values->loaded);
    g_free(values);
}

static void release_pages_before(CubeValues *values, const uint8_t *place)
{
    enum { KEPT_BYTES = 8 * MEBIBYTE };
    const size_t offset = (size_t)((const char *)place - values->input->data);
    if (offset < values->released + KEPT_BYTES)
        return;
    input_release_before(values->input, offset);
    values->released = offset;
}

static void release_all_pages(CubeValues *values)
{
    input_release_before(values->input, values->input->size);
    values->released = 0;
}

/* Stops once it has the wanted bytes, so only a whole row's checksum is verified. */
static bool inflate_row(CubeValues *values, guint row, size_t wanted_bytes)
{
    const uint8_t *entry = values->row_table + (size_t)row * ROW_ENTRY_BYTES;
    const uint64_t offset = bytes_to_integer(entry + COMPRESSED_OFFSET_AT, 8, values->big_endian);
    const uint64_t size = bytes_to_integer(entry + COMPRESSED_SIZE_AT, 8, values->big_endian);
    if (size == 0) {
        memset(values->inflated, 0, wanted_bytes);
        return true;
    }
    if (offset > values->rows_size || size > values->rows_size - offset)
        return false;
    release_pages_before(values, values->rows + offset);
    uLongf inflated_bytes = wanted_bytes;
    const int status = uncompress(values->inflated, &inflated_bytes, values->rows + offset, size);
    const int expected_status = wanted_bytes < values->row_bytes ? Z_BUF_ERROR : Z_OK;
    return status == expected_status && inflated_bytes == wanted_bytes;
}

/* At least the row's first `wanted_bytes`, which last until the next call; NULL if it is damaged. */
static const uint8_t *take_row(CubeValues *values, guint row, size_t wanted_bytes, GError **error)
{
    if (!values->row_table) {
        const uint8_t *bytes = values->rows + row * values->row_bytes;
        release_pages_before(values, bytes);
        return bytes;
    }
    if (inflate_row(values, row, wanted_bytes))
        return values->inflated;
    fail_damaged(values, "data", "a compressed row does not inflate to a value for each location", error);
    return NULL;
}

static Figure figure_at(CubeValues *values, const uint8_t *cell)
{
    if (values->kind == VALUE_REAL)
        return figure_of_real(bytes_to_real(cell, values->big_endian), values->scale, &values->oddity);
    const uint64_t bits = bytes_to_integer(cell, values->width, values->big_endian);
    if (values->kind == VALUE_SIGNED && bits >> (8 * values->width - 1)) {
        values->oddity = ODD_BELOW_ZERO;
        return 0;
    }
    Figure figure = 0;
    if (!__builtin_mul_overflow(bits, values->scale, &figure) && figure < ODD_FROM)
        return figure;
    values->oddity = ODD_WRAPPED;
    return 0;
}

bool cube_values_find_scale(CubeValues *values, Figure *scale, GError **error)
{
    ScaleSurvey survey = {0};
    for (guint row = 0; values->kind == VALUE_REAL && row < values->nodes->len; row++) {
        const uint8_t *bytes = take_row(values, row, values->row_bytes, error);
        if (!bytes)
            return false;
        for (size_t offset = 0; offset < values->row_bytes; offset += values->width)
            scale_survey_add(&survey, bytes_to_real(bytes + offset, values->big_endian));
    }
    release_all_pages(values);
    *scale = scale_survey_result(&survey);
    return true;
}

bool cube_values_load(CubeValues *values, const CubeThread *threads, guint count, GError **error)
{
    const guint rows = values->nodes->len;
    uint32_t last_column = 0;
    for (guint i = 0; i < count; i++)
        last_column = MAX(last_column, threads[i].column);
    const size_t wanted_bytes = ((size_t)last_column + 1) * values->width;

    values->loaded = g_renew(Figure, values->loaded, (size_t)count * rows);
    for (guint row = 0; row < rows; row++) {
        const uint8_t *bytes = take_row(values, row, wanted_bytes, error);
        if (!bytes)
            return false;
        for (size_t i = 0; i < count; i++) {
            values->loaded[i * rows + row] =
                figure_at(values, bytes + (size_t)threads[i].column * values->width);
        }
    }
    release_all_pages(values);
    return true;
}
