/* Each enumeration here gives the offsets of one record's fields. Arrays have the stride that the file
 * states, since a later minor version may add fields. */
#include "formats/read/hpctoolkit/meta.h"

enum { HEADER_GENERAL = 24, HEADER_ID_NAMES = 40, HEADER_METRICS = 56, HEADER_ENTRIES = 72 };
enum { GENERAL_TITLE = 0 };
enum { ID_NAMES_FIRST = 0, ID_NAMES_COUNT = 8 };
enum { METRICS_FIRST = 0, METRICS_COUNT = 8, METRICS_STRIDE = 12, METRICS_INSTANCE_STRIDE = 13 };
enum { METRIC_NAME = 0, METRIC_INSTANCES = 8, METRIC_INSTANCE_COUNT = 24 };
enum { INSTANCE_SCOPE = 0, INSTANCE_VALUE_ID = 8 };
enum { SCOPE_TYPE = 8 };
enum { ENTRIES_FIRST = 0, ENTRIES_COUNT = 8, ENTRIES_STRIDE = 10 };
/* An entry starts with the same three fields. */
enum {
    CONTEXT_CHILDREN_BYTES = 0,
    CONTEXT_CHILDREN = 8,
    CONTEXT_ID = 16,
    CONTEXT_FLAGS = 20,
    CONTEXT_RELATION = 21,
    CONTEXT_KIND = 22,
    CONTEXT_WORD_COUNT = 23,
    CONTEXT_WORDS = 32,
};
enum { FUNCTION_NAME = 0, FUNCTION_MODULE = 8, FUNCTION_OFFSET = 16, FUNCTION_FILE = 24, FUNCTION_LINE = 32 };
enum { FILE_PATH = 8 }; /* of a module too */

enum { WORD_BYTES = 8, SCOPE_IS_EXECUTION = 2 };
enum { HAS_FUNCTION = 1, HAS_SOURCE = 2, HAS_ADDRESS = 4 }; /* which words a context has, in their order */

static void read_id_names(HpcMeta *meta, DbFile *file)
{
    const uint64_t section = db_pointer(file, 0, HEADER_ID_NAMES);
    const DbArray names = db_array(file, db_pointer(file, section, ID_NAMES_FIRST),
                                   db_integer(file, section, ID_NAMES_COUNT, 1), WORD_BYTES);
    for (uint64_t i = 0; i < names.count; i++)
        g_ptr_array_add(meta->id_names, (gpointer)db_string(file, db_array_at(names, i), 0));
}

/* A metric has values in several scopes. That of execution has a context's cost with all that lies below it.
 */
static void read_metric(HpcMeta *meta, DbFile *file, uint64_t record, uint64_t instance_stride)
{
    const char *name = db_string(file, record, METRIC_NAME);
    const DbArray instances = db_array(file, db_pointer(file, record, METRIC_INSTANCES),
                                       db_integer(file, record, METRIC_INSTANCE_COUNT, 2), instance_stride);
    for (uint64_t i = 0; name && i < instances.count; i++) {
        const uint64_t instance = db_array_at(instances, i);
        const uint64_t scope = db_pointer(file, instance, INSTANCE_SCOPE);
        if (db_integer(file, scope, SCOPE_TYPE, 1) != SCOPE_IS_EXECUTION)
            continue;
        const HpcMetric metric = {.name = name,
                                  .value_id = (uint16_t)db_integer(file, instance, INSTANCE_VALUE_ID, 2)};
        g_array_append_val(meta->metrics, metric);
        return;
    }
}

static void read_metrics(HpcMeta *meta, DbFile *file)
{
    const uint64_t section = db_pointer(file, 0, HEADER_METRICS);
    const DbArray metrics =
        db_array(file, db_pointer(file, section, METRICS_FIRST), db_integer(file, section, METRICS_COUNT, 4),
                 db_integer(file, section, METRICS_STRIDE, 1));
    const uint64_t instance_stride = db_integer(file, section, METRICS_INSTANCE_STRIDE, 1);
    for (uint64_t i = 0; i < metrics.count && !file->damaged; i++)
        read_metric(meta, file, db_array_at(metrics, i), instance_stride);
}

static void read_function(DbFile *file, uint64_t function, HpcContext *context)
{
    if (function == 0)
        return;
    context->name = db_string(file, function, FUNCTION_NAME);
    context->module = db_string(file, db_pointer(file, function, FUNCTION_MODULE), FILE_PATH);
    context->offset = db_pointer(file, function, FUNCTION_OFFSET);
    context->file = db_string(file, db_pointer(file, function, FUNCTION_FILE), FILE_PATH);
    context->line = (uint32_t)db_integer(file, function, FUNCTION_LINE, 4);
}

/* Sets *bytes to the record's size. */
static HpcContext read_context(DbFile *file, uint64_t record, uint64_t *bytes)
{
    HpcContext context = {.relation = (HpcRelation)db_integer(file, record, CONTEXT_RELATION, 1),
                          .kind = (HpcContextKind)db_integer(file, record, CONTEXT_KIND, 1)};
    const uint64_t flags = db_integer(file, record, CONTEXT_FLAGS, 1);
    unsigned word = CONTEXT_WORDS;
    if (flags & HAS_FUNCTION) {
        read_function(file, db_pointer(file, record, word), &context);
        word += WORD_BYTES;
    }
    if (flags & HAS_SOURCE) {
        context.file = db_string(file, db_pointer(file, record, word), FILE_PATH);
        context.line = (uint32_t)db_integer(file, record, word + WORD_BYTES, 4);
        word += 2 * WORD_BYTES;
    }
    if (flags & HAS_ADDRESS) {
        context.module = db_string(file, db_pointer(file, record, word), FILE_PATH);
        context.offset = db_pointer(file, record, word + WORD_BYTES);
        word += 2 * WORD_BYTES;
    }
    *bytes = CONTEXT_WORDS + WORD_BYTES * db_integer(file, record, CONTEXT_WORD_COUNT, 1);
    if (word > *bytes)
        file->damaged = true;
    return context;
}

/* `records` has each node's offset. An id that comes twice shows, among other damage, a tree with a cycle. */
static void add_context(HpcMeta *meta, DbFile *file, GArray *records, uint64_t record,
                        const HpcContext *context)
{
    const TreeNode node = meta->contexts->len;
    const guint id = (guint)db_integer(file, record, CONTEXT_ID, 4);
    if (!g_hash_table_insert(meta->nodes, GUINT_TO_POINTER(id), GUINT_TO_POINTER(node)))
        file->damaged = true;
    g_array_append_vals(meta->contexts, context, 1);
    g_array_append_val(records, record);
    tree_prepend_child(meta->tree, context->parent, node);
}

/* They lie end to end. */
static void add_children(HpcMeta *meta, DbFile *file, GArray *records, TreeNode parent)
{
    const uint64_t record = g_array_index(records, uint64_t, parent);
    const DbArray children = db_array(file, db_pointer(file, record, CONTEXT_CHILDREN),
                                      db_pointer(file, record, CONTEXT_CHILDREN_BYTES), 1);
    uint64_t done = 0;
    while (done < children.count && !file->damaged) {
        uint64_t bytes = 0;
        HpcContext child = read_context(file, children.first + done, &bytes);
        child.parent = parent;
        add_context(meta, file, records, children.first + done, &child);
        done += bytes;
    }
    if (done != children.count)
        file->damaged = true;
}

static void read_contexts(HpcMeta *meta, DbFile *file)
{
    const uint64_t section = db_pointer(file, 0, HEADER_ENTRIES);
    const DbArray entries =
        db_array(file, db_pointer(file, section, ENTRIES_FIRST), db_integer(file, section, ENTRIES_COUNT, 2),
                 db_integer(file, section, ENTRIES_STRIDE, 1));
    g_autoptr(GArray) records = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    g_array_set_size(records, 1);
    g_array_set_size(meta->contexts, 1);
    for (uint64_t i = 0; i < entries.count; i++)
        add_context(meta, file, records, db_array_at(entries, i), &(HpcContext){.kind = CONTEXT_ENTRY});
    for (TreeNode node = 1; node < records->len && !file->damaged; node++)
        add_children(meta, file, records, node);
}

HpcMeta *hpc_meta_read(DbFile *file, GError **error)
{
    g_autoptr(HpcMeta) meta = g_new(HpcMeta, 1);
    *meta = (HpcMeta){.title = db_string(file, db_pointer(file, 0, HEADER_GENERAL), GENERAL_TITLE),
                      .id_names = g_ptr_array_new(),
                      .metrics = g_array_new(FALSE, FALSE, sizeof(HpcMetric)),
                      .contexts = g_array_new(FALSE, TRUE, sizeof(HpcContext)),
                      .tree = tree_create(),
                      .nodes = g_hash_table_new(NULL, NULL)};
    read_id_names(meta, file);
    read_metrics(meta, file);
    read_contexts(meta, file);
    return db_file_check(file, error) ? g_steal_pointer(&meta) : NULL;
}

void hpc_meta_destroy(HpcMeta *meta)
{
    if (!meta)
        return;
    g_ptr_array_unref(meta->id_names);
    g_array_unref(meta->metrics);
    g_array_unref(meta->contexts);
    tree_destroy(meta->tree);
    g_hash_table_unref(meta->nodes);
    g_free(meta);
}
