/* Elements that are not named here are passed over.
 *
 *     <cube version="4.4"> <attr key="Creator" value="Score-P 8.4"/>
 *       <metric id="1" type="INCLUSIVE"> <uniq_name>time</uniq_name> <dtype>DOUBLE</dtype> <uom>sec</uom>
 *       <region id="7" mod="flux.f90" begin="12" end="80"> <name>flux</name> <paradigm>compiler</paradigm>
 *       <cnode id="0" calleeId="2"> <cnode id="1" calleeId="7">
 *       <systemtreenode> <name>node a</name> <class>node</class>
 *         <locationgroup> <rank>0</rank> <type>process</type> <location Id="0"> <rank>0</rank>
 */
#include "formats/read/cube/anchor.h"

#include "lib/util/limits.h"

#include <string.h>

typedef enum {
    ELEMENT_OTHER,
    ELEMENT_CUBE,
    ELEMENT_METRIC,
    ELEMENT_REGION,
    ELEMENT_NODE,
    ELEMENT_HARDWARE, /* a machine, rack or node */
    ELEMENT_GROUP,
    ELEMENT_LOCATION,
} ElementKind;

typedef struct {
    ElementKind kind;
    guint place;        /* of its record, in the anchor's array for its kind */
    const char *name;   /* of hardware */
    bool is_whole_host; /* likewise */
} Element;

typedef struct {
    CubeAnchor *anchor;
    GArray *open; /* Element, outermost first; the first stands for the document */
    GString *text;
    GHashTable *region_places; /* by id */
    guint node_depth;
} Parser;

typedef struct {
    const char *element;
    const char **names;
    const char **values;
} Attributes;

static ElementKind kind_of_element(const char *name)
{
    static const struct {
        const char *name;
        ElementKind kind;
    } kinds[] = {
        {"cube", ELEMENT_CUBE},
        {"metric", ELEMENT_METRIC},
        {"region", ELEMENT_REGION},
        {"cnode", ELEMENT_NODE},
        {"systemtreenode", ELEMENT_HARDWARE},
        {"locationgroup", ELEMENT_GROUP},
        {"location", ELEMENT_LOCATION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(name, kinds[i].name))
            return kinds[i].kind;
    }
    return ELEMENT_OTHER;
}

static Element *open_element(const Parser *parser, guint levels_up)
{
    return &g_array_index(parser->open, Element, parser->open->len - 1 - levels_up);
}

static const char *keep(const Parser *parser, const char *text)
{
    return g_string_chunk_insert_const(parser->anchor->texts, text);
}

/* "" if there is none. The system's elements spell `id` as `Id`. */
static const char *attribute(const Attributes *attributes, const char *name)
{
    for (size_t i = 0; attributes->names[i]; i++) {
        if (g_ascii_strcasecmp(attributes->names[i], name) == 0)
            return attributes->values[i];
    }
    return "";
}

static bool parse_number(const char *text, uint32_t most, uint32_t *number)
{
    guint64 parsed = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, most, &parsed, NULL))
        return false;
    *number = (uint32_t)parsed;
    return true;
}

static bool take_id(const Attributes *attributes, const char *name, uint32_t *id, GError **error)
{
    if (parse_number(attribute(attributes, name), UINT32_MAX, id))
        return true;
    return fail(error, ERROR_INPUT, "a <%s> has no number as its %s", attributes->element, name);
}

/* Cube writes -1 for an unknown line. */
static uint32_t line_attribute(const Attributes *attributes, const char *name)
{
    uint32_t line = 0;
    parse_number(attribute(attributes, name), INT32_MAX, &line);
    return line;
}

static guint append(GArray *array, const void *record)
{
    g_array_append_vals(array, record, 1);
    return array->len - 1;
}

static bool start_cube(const Attributes *attributes, GError **error)
{
    const char *version = attribute(attributes, "version");
    if (g_str_has_prefix(version, "4."))
        return true;
    return fail(error, ERROR_INPUT, "it is of Cube version \"%s\", and only version 4 is read", version);
}

static bool start_metric(Parser *parser, const Attributes *attributes, guint *place, GError **error)
{
    GArray *metrics = parser->anchor->metrics;
    const Element *parent = open_element(parser, 0);
    CubeMetric metric = {
        .name = "", .type = keep(parser, attribute(attributes, "type")), .value_type = "", .unit = ""};
    const bool is_nested = parent->kind == ELEMENT_METRIC;
    if (is_nested && g_str_equal(g_array_index(metrics, CubeMetric, parent->place).name, "time")) {
        return fail(error, ERROR_INPUT,
                    "this is a post-processed report, such as Scalasca's summary.cubex or trace.cubex, which "
                    "is not read; import the profile.cubex that it was made from");
    }
    if (!take_id(attributes, "id", &metric.id, error))
        return false;
    *place = append(metrics, &metric);
    return true;
}

static bool start_region(Parser *parser, const Attributes *attributes, guint *place, GError **error)
{
    uint32_t id = 0;
    if (!take_id(attributes, "id", &id, error))
        return false;
    const CubeRegion region = {.name = "",
                               .mangled_name = "",
                               .module = keep(parser, attribute(attributes, "mod")),
                               .line = line_attribute(attributes, "begin"),
                               .end_line = line_attribute(attributes, "end"),
                               .paradigm = "",
                               .role = ""};
    *place = append(parser->anchor->regions, &region);
    if (!g_hash_table_insert(parser->region_places, GUINT_TO_POINTER(id), GUINT_TO_POINTER(*place)))
        return fail(error, ERROR_INPUT, "two regions have the id %u", id);
    return true;
}

static bool start_node(Parser *parser, const Attributes *attributes, guint *place, GError **error)
{
    uint32_t region_id = 0;
    if (!take_id(attributes, "calleeId", &region_id, error))
        return false;
    gpointer region = NULL;
    if (!g_hash_table_lookup_extended(parser->region_places, GUINT_TO_POINTER(region_id), NULL, &region))
        return fail(error, ERROR_INPUT, "a call path ends in region %u, which is not defined", region_id);
    if (parser->node_depth == LIMIT_PATH_DEPTH)
        return fail(error, ERROR_INPUT, "a stack may have %d frames at most", LIMIT_PATH_DEPTH);
    parser->node_depth++;
    const Element *parent = open_element(parser, 0);
    const CubeNode node = {.region = GPOINTER_TO_UINT(region),
                           .parent = parent->kind == ELEMENT_NODE ? parent->place : TREE_ROOT};
    *place = append(parser->anchor->nodes, &node);
    return true;
}

/* Of the hardware that is open. Where no level is called a node, as on a Blue Gene, only all levels together
 * tell one host from another. */
static const char *open_host(const Parser *parser)
{
    enum { MOST_LEVELS = 8 };
    g_autoptr(GString) levels = g_string_new(NULL);
    for (guint up = 0; up < MOST_LEVELS && open_element(parser, up)->kind == ELEMENT_HARDWARE; up++) {
        const Element *hardware = open_element(parser, up);
        if (hardware->is_whole_host)
            return hardware->name + (g_str_has_prefix(hardware->name, "node ") ? strlen("node ") : 0);
        if (up > 0)
            g_string_prepend(levels, ", ");
        g_string_prepend(levels, hardware->name);
    }
    return keep(parser, levels->str);
}

static void start_group(Parser *parser, guint *place)
{
    const CubeGroup group = {.name = "", .type = "process", .host = open_host(parser), .creator = ""};
    *place = append(parser->anchor->groups, &group);
}

static bool start_location(Parser *parser, const Attributes *attributes, guint *place, GError **error)
{
    const Element *parent = open_element(parser, 0);
    if (parent->kind != ELEMENT_GROUP)
        return fail(error, ERROR_INPUT, "a <location> is outside any <locationgroup>");
    CubeLocation location = {.name = "", .type = "", .group = parent->place};
    if (!take_id(attributes, "Id", &location.column, error))
        return false;
    *place = append(parser->anchor->locations, &location);
    return true;
}

static bool read_attr(Parser *parser, const Attributes *attributes, GError **error)
{
    const Element *owner = open_element(parser, 0);
    const char *key = attribute(attributes, "key");
    const char *value = attribute(attributes, "value");
    if (owner->kind == ELEMENT_GROUP && g_str_equal(key, "Creating location group"))
        g_array_index(parser->anchor->groups, CubeGroup, owner->place).creator = keep(parser, value);
    if (owner->kind != ELEMENT_CUBE)
        return true;
    if (g_str_equal(key, "Creator"))
        parser->anchor->creator = keep(parser, value);
    if (g_str_equal(key, "CLUSTERING") && g_str_equal(value, "ON")) {
        return fail(error, ERROR_INPUT,
                    "its iterations are clustered, which is not read; measure with "
                    "SCOREP_PROFILING_ENABLE_CLUSTERING=false");
    }
    return true;
}

static bool start_record(Parser *parser, const Attributes *attributes, Element *element, GError **error)
{
    switch (element->kind) {
    case ELEMENT_CUBE:
        return start_cube(attributes, error);
    case ELEMENT_METRIC:
        return start_metric(parser, attributes, &element->place, error);
    case ELEMENT_REGION:
        return start_region(parser, attributes, &element->place, error);
    case ELEMENT_NODE:
        return start_node(parser, attributes, &element->place, error);
    case ELEMENT_GROUP:
        start_group(parser, &element->place);
        return true;
    case ELEMENT_LOCATION:
        return start_location(parser, attributes, &element->place, error);
    case ELEMENT_HARDWARE:
    case ELEMENT_OTHER:
        break;
    }
    return !g_str_equal(attributes->element, "attr") || read_attr(parser, attributes, error);
}

static void on_start(G_GNUC_UNUSED GMarkupParseContext *context, const char *name, const char **names,
                     const char **values, gpointer data, GError **error)
{
    Parser *parser = data;
    const Attributes attributes = {.element = name, .names = names, .values = values};
    Element element = {.kind = kind_of_element(name), .name = ""};
    if (!start_record(parser, &attributes, &element, error))
        return;
    g_array_append_val(parser->open, element);
    g_string_truncate(parser->text, 0);
}

static void on_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    G_GNUC_UNUSED GError **error)
{
    const Parser *parser = data;
    g_string_append_len(parser->text, text, (gssize)length);
}

/* Where the owner's record keeps the text of a child of that name; NULL if it does not. */
static const char **text_field(const CubeAnchor *anchor, Element *owner, const char *name)
{
    if (owner->kind == ELEMENT_METRIC) {
        CubeMetric *metric = &g_array_index(anchor->metrics, CubeMetric, owner->place);
        if (g_str_equal(name, "uniq_name"))
            return &metric->name;
        if (g_str_equal(name, "dtype"))
            return &metric->value_type;
        if (g_str_equal(name, "uom"))
            return &metric->unit;
    } else if (owner->kind == ELEMENT_REGION) {
        CubeRegion *region = &g_array_index(anchor->regions, CubeRegion, owner->place);
        if (g_str_equal(name, "name"))
            return &region->name;
        if (g_str_equal(name, "mangled_name"))
            return &region->mangled_name;
        if (g_str_equal(name, "paradigm"))
            return &region->paradigm;
        if (g_str_equal(name, "role"))
            return &region->role;
    } else if (owner->kind == ELEMENT_GROUP) {
        CubeGroup *group = &g_array_index(anchor->groups, CubeGroup, owner->place);
        if (g_str_equal(name, "name"))
            return &group->name;
        if (g_str_equal(name, "type"))
            return &group->type;
    } else if (owner->kind == ELEMENT_LOCATION) {
        CubeLocation *location = &g_array_index(anchor->locations, CubeLocation, owner->place);
        if (g_str_equal(name, "name"))
            return &location->name;
        if (g_str_equal(name, "type"))
            return &location->type;
    } else if (owner->kind == ELEMENT_HARDWARE && g_str_equal(name, "name")) {
        return &owner->name;
    }
    return NULL;
}

static bool set_rank(const CubeAnchor *anchor, const Element *owner, const char *text, GError **error)
{
    if (owner->kind != ELEMENT_GROUP && owner->kind != ELEMENT_LOCATION)
        return true;
    const bool is_group = owner->kind == ELEMENT_GROUP;
    uint32_t number = 0;
    if (!parse_number(text, is_group ? LIMIT_PEERS - 1 : LIMIT_THREADS - 1, &number)) {
        return fail(error, ERROR_INPUT, "ranks must be numbers below %d, and threads below %d", LIMIT_PEERS,
                    LIMIT_THREADS);
    }
    if (is_group) {
        g_array_index(anchor->groups, CubeGroup, owner->place).rank = number;
    } else {
        g_array_index(anchor->locations, CubeLocation, owner->place).thread = number;
    }
    return true;
}

static void on_end(G_GNUC_UNUSED GMarkupParseContext *context, const char *name, gpointer data,
                   GError **error)
{
    Parser *parser = data;
    if (open_element(parser, 0)->kind == ELEMENT_NODE)
        parser->node_depth--;
    g_array_set_size(parser->open, parser->open->len - 1);

    Element *owner = open_element(parser, 0);
    const char *text = g_strstrip(parser->text->str);
    if (g_str_equal(name, "rank")) {
        set_rank(parser->anchor, owner, text, error);
    } else if (g_str_equal(name, "class")) {
        owner->is_whole_host = g_str_equal(text, "node");
    } else {
        const char **field = text_field(parser->anchor, owner, name);
        if (field)
            *field = keep(parser, text);
    }
    g_string_truncate(parser->text, 0);
}

static bool parse_document(CubeAnchor *anchor, const char *xml, size_t size, GError **error)
{
    static const GMarkupParser callbacks = {
        .start_element = on_start, .end_element = on_end, .text = on_text};
    g_autoptr(GArray) open = g_array_new(FALSE, TRUE, sizeof(Element));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) region_places = g_hash_table_new(NULL, NULL);
    g_array_set_size(open, 1);
    Parser parser = {.anchor = anchor, .open = open, .text = text, .region_places = region_places};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &parser, NULL);

    g_autoptr(GError) cause = NULL;
    if (g_markup_parse_context_parse(context, xml, (gssize)size, &cause) &&
        g_markup_parse_context_end_parse(context, &cause))
        return true;
    if (cause->domain == PROFKIT_ERROR)
        return fail(error, ERROR_INPUT, "%s", cause->message);
    return fail(error, ERROR_INPUT, "its XML is damaged: %s", cause->message);
}

static bool check_locations(const CubeAnchor *anchor, GError **error)
{
    const guint count = anchor->locations->len;
    if (count == 0) {
        return fail(error, ERROR_INPUT,
                    "it defines no <location>, and profiles from before Cube 4.2 are not read");
    }
    if ((uint64_t)count * (anchor->nodes->len - 1) > LIMIT_CUBE_CELLS)
        return fail(error, ERROR_INPUT, "call paths times threads may come to %ld at most", LIMIT_CUBE_CELLS);
    g_autofree bool *taken = g_new0(bool, count);
    for (guint i = 0; i < count; i++) {
        const uint32_t column = g_array_index(anchor->locations, CubeLocation, i).column;
        if (column >= count || taken[column]) {
            return fail(error, ERROR_INPUT, "its %u locations are not numbered from 0 to %u", count,
                        count - 1);
        }
        taken[column] = true;
    }
    return true;
}

static CubeAnchor *cube_anchor_create(void)
{
    enum { TEXT_BLOCK_BYTES = 16 * 1024 };
    CubeAnchor *anchor = g_new(CubeAnchor, 1);
    *anchor = (CubeAnchor){.creator = "",
                           .metrics = g_array_new(FALSE, FALSE, sizeof(CubeMetric)),
                           .regions = g_array_new(FALSE, FALSE, sizeof(CubeRegion)),
                           .nodes = g_array_new(FALSE, TRUE, sizeof(CubeNode)),
                           .tree = tree_create(),
                           .groups = g_array_new(FALSE, FALSE, sizeof(CubeGroup)),
                           .locations = g_array_new(FALSE, FALSE, sizeof(CubeLocation)),
                           .texts = g_string_chunk_new(TEXT_BLOCK_BYTES)};
    g_array_set_size(anchor->nodes, 1);
    return anchor;
}

void cube_anchor_destroy(CubeAnchor *anchor)
{
    if (!anchor)
        return;
    g_array_unref(anchor->metrics);
    g_array_unref(anchor->regions);
    g_array_unref(anchor->nodes);
    tree_destroy(anchor->tree);
    g_array_unref(anchor->groups);
    g_array_unref(anchor->locations);
    g_string_chunk_free(anchor->texts);
    g_free(anchor);
}

CubeAnchor *cube_anchor_parse(GBytes *xml, GError **error)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(xml, &size);
    /* Cube copies the bytes of names and paths as they are, but GMarkup takes only UTF-8. */
    g_autofree char *valid = g_utf8_make_valid(size > 0 ? text : "", (gssize)size);
    g_autoptr(CubeAnchor) anchor = cube_anchor_create();
    if (!parse_document(anchor, valid, strlen(valid), error) || !check_locations(anchor, error))
        return NULL;
    for (TreeNode node = anchor->nodes->len - 1; node > TREE_ROOT; node--)
        tree_prepend_child(anchor->tree, cube_node(anchor, node)->parent, node);
    return g_steal_pointer(&anchor);
}
