/* Caliper's .cali files. A line is a record: fields between commas, each a key and its values between equals
 * signs.
 *
 *     __rec=node,id=20,attr=10,data=276,parent=3       properties
 *     __rec=node,id=21,attr=8,data=region,parent=20    an attribute, which its ancestors describe
 *     __rec=node,id=30,attr=21,data=main               a value of that attribute
 *     __rec=ctx,ref=30,attr=23,data=1.5                a row: nodes with their ancestors, and further values
 *     __rec=globals,ref=40                             the same, of the run */
#include "formats/read/caliper/caliper.h"
#include "formats/scan.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

#define RECORD_START "__rec="

/* Nodes that are not written, except by the oldest versions. */
enum { NODE_NAME = 8, NODE_TYPE = 9, NODE_PROPERTIES = 10, BUILT_IN_NODES = 12 };
enum { PROPERTY_HIDDEN = 128, PROPERTY_NESTED = 256 };

typedef struct Node Node;
struct Node {
    uint64_t id;
    uint64_t attribute_id;
    Entry entry;        /* its attribute is NULL if that is a built-in one */
    const Node *parent; /* or NULL */
    unsigned depth;
    Attribute *defined; /* the attribute that it stands for, or NULL */
};

typedef enum { KEY_RECORD, KEY_ID, KEY_ATTRIBUTE, KEY_DATA, KEY_PARENT, KEY_REFERENCE, KEY_COUNT } Key;

typedef struct {
    Reading *reading;
    CaliperProfile *profile;
    GHashTable *nodes; /* id to Node */
    GStringChunk *texts;
    GPtrArray *values[KEY_COUNT]; /* of the current record; they point into its line */
    GArray *entries;              /* Entry, of the current row */
    bool has_rows;
    bool has_globals;
} Parser;

static void parser_init(Parser *parser, Reading *reading)
{
    *parser = (Parser){.reading = reading,
                       .profile = caliper_profile_create(reading),
                       .nodes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                       .texts = g_string_chunk_new(4096),
                       .entries = g_array_new(FALSE, FALSE, sizeof(Entry))};
    for (Key key = 0; key < KEY_COUNT; key++)
        parser->values[key] = g_ptr_array_new();
    for (uint64_t id = 0; id < BUILT_IN_NODES; id++) {
        Node *node = g_new(Node, 1);
        *node = (Node){.id = id, .attribute_id = NODE_TYPE};
        g_hash_table_insert(parser->nodes, &node->id, node);
    }
}

static void parser_clear(Parser *parser)
{
    caliper_profile_destroy(parser->profile);
    g_hash_table_unref(parser->nodes);
    g_string_chunk_free(parser->texts);
    g_array_unref(parser->entries);
    for (Key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_unref(parser->values[key]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static Confidence probe_cali(const Input *input)
{
    if (input_starts_with(input, RECORD_START))
        return CONFIDENCE_CERTAIN;
    return confidence_if(input_contains(input, RECORD_START "node,id="), CONFIDENCE_LIKELY);
}

/* ---- Records ---- */

/* Unescapes the word at *cursor in place, and gives the separator that ended it. */
static char cut_word(char **cursor)
{
    char *from = *cursor;
    char *to = from;
    for (; *from != '\0' && *from != ',' && *from != '='; from++, to++) {
        if (*from == '\\' && from[1] != '\0') {
            from++;
            *to = (char)(*from == 'n' ? '\n' : *from);
        } else {
            *to = *from;
        }
    }
    const char separator = *from;
    *to = '\0';
    *cursor = separator ? from + 1 : from;
    return separator;
}

static GPtrArray *values_of_key(const Parser *parser, const char *name)
{
    static const char *const names[KEY_COUNT] = {
        [KEY_RECORD] = "__rec", [KEY_ID] = "id",         [KEY_ATTRIBUTE] = "attr",
        [KEY_DATA] = "data",    [KEY_PARENT] = "parent", [KEY_REFERENCE] = "ref"};
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (g_str_equal(name, names[key]))
            return parser->values[key];
    }
    return NULL;
}

static bool split_record(Parser *parser, char *line, GError **error)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_set_size(parser->values[key], 0);
    char separator = ',';
    while (separator == ',') {
        const char *name = line;
        separator = cut_word(&line);
        GPtrArray *values = values_of_key(parser, name);
        if (!values && g_ascii_isdigit(*name)) {
            return reading_fail(parser->reading, error,
                                "a number has a comma; if it is a decimal comma, profile under LC_ALL=C");
        }
        if (!values || separator != '=') {
            return reading_fail(parser->reading, error, "the record is damaged or cut short at '%.40s'",
                                name);
        }
        while (separator == '=') {
            g_ptr_array_add(values, line);
            separator = cut_word(&line);
        }
    }
    return true;
}

/* NULL if the record lacks the key. */
static const char *first_value(const Parser *parser, Key key)
{
    return parser->values[key]->len > 0 ? parser->values[key]->pdata[0] : NULL;
}

static bool parse_id(const char *text, uint64_t *id)
{
    if (!text || !g_ascii_isdigit(*text))
        return false;
    char *end = NULL;
    *id = g_ascii_strtoull(text, &end, 10);
    return *end == '\0';
}

static const Node *find_node(const Parser *parser, const char *text, GError **error)
{
    uint64_t id = 0;
    const Node *node = parse_id(text, &id) ? g_hash_table_lookup(parser->nodes, &id) : NULL;
    if (!node) {
        reading_set_error(parser->reading, error,
                          "no line above defines a node '%.40s'; the file is damaged or cut short", text);
    }
    return node;
}

/* ---- Nodes ---- */

static Attribute *define_attribute(const Parser *parser, const Node *name)
{
    Attribute attribute = {.name = (char *)name->entry.text};
    bool has_properties = false;
    for (const Node *node = name->parent; node; node = node->parent) {
        const Attribute *key = node->entry.attribute;
        uint64_t properties = 0;
        if (node->attribute_id == NODE_PROPERTIES && !has_properties &&
            parse_id(node->entry.text, &properties)) {
            has_properties = true;
            attribute.hidden = properties & PROPERTY_HIDDEN;
            attribute.nested = properties & PROPERTY_NESTED;
        }
        const bool is_unit =
            key && (g_str_equal(key->name, "attribute.unit") || g_str_equal(key->name, "time.unit"));
        if (is_unit && !attribute.unit)
            attribute.unit = (char *)node->entry.text;
    }
    return caliper_add_attribute(parser->profile, &attribute);
}

static bool fail_too_many_entries(const Parser *parser, GError **error)
{
    return reading_fail(parser->reading, error,
                        "a row may have %d values at most, those of its regions included",
                        LIMIT_CALIPER_ENTRIES);
}

/* A program that flushes twice writes its nodes again. */
static bool check_repeat(const Parser *parser, const Node *known, const Node *node, GError **error)
{
    const bool is_same = known->attribute_id == node->attribute_id && known->parent == node->parent &&
                         g_str_equal(known->entry.text, node->entry.text);
    if (is_same && !(parser->has_globals && parser->has_rows))
        return true;
    return reading_fail(parser->reading, error,
                        "node %" PRIu64 " is defined again; if two files were joined here, import them apart",
                        node->id);
}

static bool read_node(Parser *parser, GError **error)
{
    Node node = {.depth = 1};
    const char *attribute_id = first_value(parser, KEY_ATTRIBUTE);
    const char *parent_id = first_value(parser, KEY_PARENT);
    const char *data = first_value(parser, KEY_DATA);
    if (!parse_id(first_value(parser, KEY_ID), &node.id) || !parse_id(attribute_id, &node.attribute_id)) {
        return reading_fail(parser->reading, error,
                            "a node needs numbers for id and attr; it is damaged or cut short");
    }
    if (node.id < BUILT_IN_NODES || node.attribute_id == UINT64_MAX)
        return true;
    const Node *attribute = find_node(parser, attribute_id, error);
    if (!attribute)
        return false;
    if (parent_id) {
        node.parent = find_node(parser, parent_id, error);
        if (!node.parent)
            return false;
        node.depth += node.parent->depth;
    }
    if (node.depth > LIMIT_CALIPER_ENTRIES)
        return fail_too_many_entries(parser, error);
    node.entry =
        caliper_entry_of_text(attribute->defined, g_string_chunk_insert(parser->texts, data ? data : ""));
    const Node *known = g_hash_table_lookup(parser->nodes, &node.id);
    if (known)
        return check_repeat(parser, known, &node, error);
    if (node.attribute_id == NODE_NAME)
        node.defined = define_attribute(parser, &node);
    Node *kept = g_memdup2(&node, sizeof node);
    g_hash_table_insert(parser->nodes, &kept->id, kept);
    return true;
}

/* ---- Rows ---- */

static bool add_entries_of_node(Parser *parser, const Node *innermost, GError **error)
{
    guint count = 0;
    for (const Node *node = innermost; node; node = node->parent)
        count += node->entry.attribute != NULL;
    guint place = parser->entries->len + count;
    if (place > LIMIT_CALIPER_ENTRIES)
        return fail_too_many_entries(parser, error);
    g_array_set_size(parser->entries, place);
    for (const Node *node = innermost; node; node = node->parent) {
        if (node->entry.attribute)
            g_array_index(parser->entries, Entry, --place) = node->entry;
    }
    return true;
}

static bool find_entries(Parser *parser, GError **error)
{
    const GPtrArray *references = parser->values[KEY_REFERENCE];
    const GPtrArray *attributes = parser->values[KEY_ATTRIBUTE];
    const GPtrArray *data = parser->values[KEY_DATA];
    if (attributes->len != data->len) {
        return reading_fail(parser->reading, error,
                            "the row has %u attributes and %u values; it is damaged or cut short",
                            attributes->len, data->len);
    }
    if (references->len + attributes->len > LIMIT_CALIPER_ENTRIES)
        return fail_too_many_entries(parser, error);
    g_array_set_size(parser->entries, 0);
    for (guint i = 0; i < references->len; i++) {
        const Node *node = find_node(parser, references->pdata[i], error);
        if (!node || !add_entries_of_node(parser, node, error))
            return false;
    }
    for (guint i = 0; i < attributes->len; i++) {
        const Node *node = find_node(parser, attributes->pdata[i], error);
        if (!node)
            return false;
        if (!node->defined)
            return reading_fail(parser->reading, error, "node %" PRIu64 " is no attribute", node->id);
        const Entry entry = caliper_entry_of_text(node->defined, data->pdata[i]);
        g_array_append_val(parser->entries, entry);
    }
    return true;
}

/* ---- The two passes ---- */

static bool survey_record(Parser *parser, char *line, GError **error)
{
    if (!split_record(parser, line, error))
        return false;
    const char *kind = first_value(parser, KEY_RECORD);
    if (g_str_equal(kind, "node"))
        return read_node(parser, error);
    const bool is_row = g_str_equal(kind, "ctx");
    if (!is_row && !g_str_equal(kind, "globals")) {
        return reading_fail(parser->reading, error, "expected a record of node, ctx or globals, not '%.40s'",
                            kind);
    }
    if (!find_entries(parser, error))
        return false;
    if (is_row) {
        parser->has_rows = true;
        caliper_survey_row(parser->profile, parser->entries);
        return true;
    }
    parser->has_globals = true;
    for (guint i = 0; i < parser->entries->len; i++) {
        const Entry *entry = &g_array_index(parser->entries, Entry, i);
        caliper_add_global(parser->profile, entry->attribute->name, entry->text);
    }
    return true;
}

/* Records written to standard output stand among the program's own lines. */
static bool is_damaged_record(const char *line)
{
    return strstr(line, RECORD_START) || strstr(line, "attr=") || strstr(line, ",data=");
}

static bool survey(Parser *parser, GError **error)
{
    Lines *lines = &parser->reading->lines;
    for (char *line; (line = lines_next_filled(lines));) {
        char *record = writable_at(line, skip_blanks(line));
        const bool is_record = g_str_has_prefix(record, RECORD_START);
        if (strlen(line) < lines->length || (!is_record && is_damaged_record(line)))
            return reading_fail(parser->reading, error, "this record is damaged; mend or delete the line");
        if (is_record && !survey_record(parser, record, error))
            return false;
    }
    if (!parser->has_rows) {
        return reading_fail(
            parser->reading, error,
            "the file ends before any row of figures; check that the run finished and the file "
            "was copied whole");
    }
    return caliper_finish_survey(parser->profile, error);
}

/* The globals come last, except in the oldest files, which have none. */
static bool check_whole(const Parser *parser, GError **error)
{
    if (parser->has_globals)
        return true;
    if (caliper_is_reduced(parser->profile)) {
        return reading_fail(
            parser->reading, error,
            "the file lacks its closing __rec=globals line, so it is cut short; copy it again");
    }
    reading_warn(parser->reading,
                 "the file lacks its closing __rec=globals line; if it was cut short, figures "
                 "are missing");
    return true;
}

static bool add_rows(Parser *parser, GError **error)
{
    Lines *lines = &parser->reading->lines;
    lines->offset = 0;
    lines->number = 0;
    for (char *line; (line = lines_next_filled(lines));) {
        char *record = writable_at(line, skip_blanks(line));
        if (!g_str_has_prefix(record, RECORD_START "ctx"))
            continue;
        if (!split_record(parser, record, error) || !find_entries(parser, error))
            return false;
        if (!caliper_add_row(parser->profile, parser->entries, error))
            return false;
    }
    return caliper_finish(parser->profile, error);
}

static bool read_cali(Reading *reading, GError **error)
{
    g_auto(Parser) parser;
    parser_init(&parser, reading);
    if (!survey(&parser, error) || reading->lines.too_long)
        return false;
    if (!check_whole(&parser, error))
        return false;
    return add_rows(&parser, error);
}

const Format caliper_format = {
    .name = "caliper",
    .description = "Caliper's .cali files: profiles by rank, samples, traces and spot",
    .usual_name = "*.cali",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_cali,
    .probe_whole = probe_cali,
    .needs_figures = true,
    .read = read_cali,
};
