/* Caliper's json-split. A cell of a column that is not `is_value` is an index into `nodes`:
 *
 *     {"data": [[0, 0.5, 0], [0, 1.5, 1]], "columns": ["mpi.rank", "time", "path"],
 *      "column_metadata": [{"is_value": true}, {"is_value": true, "attribute.unit": "sec"},
 *                          {"is_value": false}],
 *      "nodes": [{"label": "main"}, {"label": "f", "parent": 0}], "mpi.world.size": "1"} */
#include "formats/json_document.h"
#include "formats/read/caliper/caliper.h"
#include "lib/util/limits.h"

#include <math.h>

typedef struct {
    Attribute *attribute;
    bool holds_nodes;
} Column;

typedef struct {
    Reading *reading;
    CaliperProfile *profile;
    const json_t *rows;
    const json_t *nodes;
    GArray *columns; /* Column */
    GArray *entries; /* Entry, of the current row */
} Parser;

static void parser_clear(Parser *parser)
{
    caliper_profile_destroy(parser->profile);
    g_array_unref(parser->columns);
    g_array_unref(parser->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

/* The data come first, so a long file shows its keys only as a whole. */
static Confidence probe_json_split(const Input *input)
{
    const size_t start = input_skip_space(input, 0);
    if (start == input->size || input->data[start] != '{')
        return CONFIDENCE_NONE;
    return confidence_if(input_contains(input, "\"column_metadata\"") &&
                             input_contains(input, "\"is_value\""),
                         CONFIDENCE_LIKELY);
}

static bool add_columns(Parser *parser, const json_t *root, GError **error)
{
    const json_t *names = json_object_get(root, "columns");
    const json_t *descriptions = json_object_get(root, "column_metadata");
    if (json_array_size(names) == 0 || json_array_size(names) != json_array_size(descriptions)) {
        return reading_fail(parser->reading, error,
                            "expected arrays of one length for columns and column_metadata");
    }
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *description = json_array_get(descriptions, i);
        const char *name = json_string_value(json_array_get(names, i));
        const json_t *is_value = json_object_get(description, "is_value");
        if (!name || !json_is_boolean(is_value)) {
            return reading_fail(parser->reading, error,
                                "column %zu needs a name, and is_value in its metadata", i);
        }
        const char *unit = json_string_value(json_object_get(description, "attribute.unit"));
        if (!unit)
            unit = json_string_value(json_object_get(description, "time.unit"));
        const Attribute attribute = {
            .name = (char *)name, .unit = (char *)unit, .nested = g_str_equal(name, "path")};
        const Column column = {.attribute = caliper_add_attribute(parser->profile, &attribute),
                               .holds_nodes = json_is_false(is_value)};
        g_array_append_val(parser->columns, column);
    }
    return true;
}

static Entry entry_of(Attribute *attribute, const json_t *value)
{
    Entry entry = {.attribute = attribute, .text = json_string_value(value), .number = NAN};
    if (json_is_number(value)) {
        entry.number = json_number_value(value);
    } else if (entry.text) {
        entry = caliper_entry_of_text(attribute, entry.text);
    }
    return entry;
}

static void reverse_from(GArray *entries, guint first)
{
    for (guint end = entries->len; first + 1 < end; first++, end--) {
        const Entry outer = g_array_index(entries, Entry, end - 1);
        g_array_index(entries, Entry, end - 1) = g_array_index(entries, Entry, first);
        g_array_index(entries, Entry, first) = outer;
    }
}

/* NULL if the index is none of the nodes'. */
static const json_t *node_at(const Parser *parser, const json_t *index)
{
    const double place = json_number_value(index);
    if (!json_is_number(index) || place < 0 || place >= (double)json_array_size(parser->nodes))
        return NULL;
    return json_array_get(parser->nodes, (size_t)place);
}

static bool add_entries_of_node(Parser *parser, Attribute *attribute, const json_t *index, size_t row,
                                GError **error)
{
    const guint first = parser->entries->len;
    while (index && !json_is_null(index)) {
        const json_t *node = node_at(parser, index);
        const json_t *label = json_object_get(node, "label");
        if (!label)
            return reading_fail(parser->reading, error, "data[%zu] leads to a node that the file lacks", row);
        if (parser->entries->len >= LIMIT_CALIPER_ENTRIES) {
            return reading_fail(
                parser->reading, error,
                "data[%zu] has over %d values, those of its regions included, or a node is its "
                "own ancestor",
                row, LIMIT_CALIPER_ENTRIES);
        }
        const Entry entry = entry_of(attribute, label);
        g_array_append_val(parser->entries, entry);
        index = json_object_get(node, "parent");
    }
    reverse_from(parser->entries, first);
    return true;
}

static bool find_entries(Parser *parser, size_t row, GError **error)
{
    const json_t *cells = json_array_get(parser->rows, row);
    if (json_array_size(cells) != parser->columns->len) {
        return reading_fail(parser->reading, error,
                            "data[%zu] has %zu cells for %u columns; it is damaged, or has decimal commas",
                            row, json_array_size(cells), parser->columns->len);
    }
    g_array_set_size(parser->entries, 0);
    for (guint i = 0; i < parser->columns->len; i++) {
        const Column *column = &g_array_index(parser->columns, Column, i);
        const json_t *cell = json_array_get(cells, i);
        if (json_is_null(cell))
            continue;
        if (!column->holds_nodes) {
            const Entry entry = entry_of(column->attribute, cell);
            g_array_append_val(parser->entries, entry);
        } else if (!add_entries_of_node(parser, column->attribute, cell, row, error)) {
            return false;
        }
    }
    return true;
}

static void add_globals(const Parser *parser, json_t *root)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (root, key, value) {
        if (json_is_string(value)) {
            caliper_add_global(parser->profile, key, json_string_value(value));
        } else if (json_is_number(value)) {
            char text[G_ASCII_DTOSTR_BUF_SIZE];
            caliper_add_global(parser->profile, key,
                               g_ascii_formatd(text, sizeof text, "%.15g", json_number_value(value)));
        }
    }
}

static bool read_rows(Parser *parser, GError **error)
{
    for (size_t row = 0; row < json_array_size(parser->rows); row++) {
        if (!find_entries(parser, row, error))
            return false;
        caliper_survey_row(parser->profile, parser->entries);
    }
    if (!caliper_finish_survey(parser->profile, error))
        return false;
    for (size_t row = 0; row < json_array_size(parser->rows); row++) {
        if (!find_entries(parser, row, error) || !caliper_add_row(parser->profile, parser->entries, error))
            return false;
    }
    return caliper_finish(parser->profile, error);
}

static bool read_json_split(Reading *reading, GError **error)
{
    json_auto_t *root = read_json_document(reading, error);
    if (!root)
        return false;
    g_auto(Parser) parser = {.reading = reading,
                             .profile = caliper_profile_create(reading),
                             .rows = json_object_get(root, "data"),
                             .nodes = json_object_get(root, "nodes"),
                             .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
                             .entries = g_array_new(FALSE, FALSE, sizeof(Entry))};
    if (json_array_size(parser.rows) == 0)
        return reading_fail(reading, error, "expected an object whose data is an array of one row or more");
    if (!add_columns(&parser, root, error))
        return false;
    add_globals(&parser, root);
    return read_rows(&parser, error);
}

const Format caliper_json_format = {
    .name = "caliper-json",
    .description = "Caliper's json-split",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_json_split,
    .probe_whole = probe_json_split,
    .needs_figures = true,
    .read = read_json_split,
};
