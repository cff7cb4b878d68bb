#include "lib/store/lookup_plan.h"

enum { COPY_KIBIBYTES_IN_MEMORY = 64 * 1024, COLUMNS_IN_MASK = 63 };

/* In the statements on a copy, parameter 1 is the number of the slice. */
enum { FIRST_KEY = 2, FIRST_VALUE = 2 };

typedef struct {
    sqlite3_int64 number; /* in the copy */
    bool searched;
    bool copied;
} Slice;

struct LookupPlan {
    Store *store;
    const char *source;
    int *places;      /* of each column of the table among those that are read */
    int column_count; /* of those */
    int key_count;
    GArray *slice_keys; /* int: these two are places among the keys */
    GArray *other_keys;
    GString *columns;         /* those that are read: "run", "id" */
    GString *declarations;    /* the same with their types */
    GString *slice_condition; /* these three may be empty: ` AND "run" = ?1` */
    GString *key_condition;
    GString *key_columns;    /* `, "name"` */
    GHashTable *slices;      /* Slice, by the values of its keys */
    Store copy;              /* not open until a slice is copied */
    Statement search_source; /* these four are prepared when first needed */
    Statement read_slice;
    Statement insert_row;
    Statement search_copy;
};

/* ---- Columns ---- */

/* Those of them that a table has tell its rows apart, and are never NULL. */
static const char *const identifying_columns[] = {"run",       "counter_number", "peer", "thread", "id",
                                                  "view_name", "figure",         "key",  "topic",  NULL};

const char *declared_type_of(const char *column)
{
    static const char *const integers[] = {"run",     "counter_number", "peer",  "thread",  "id",
                                           "parent",  "line",           "peers", "threads", "partial",
                                           "address", "first_absent",   NULL};
    static const char *const texts[] = {"counter", "name",  "symbol", "scope",    "routine", "caller",
                                        "callee",  "host",  "file",   "source",   "module",  "instruction",
                                        "type",    "call",  "sent",   "received", "label",   "key",
                                        "value",   "topic", "note",   NULL};
    if (g_strv_contains(integers, column) || g_str_has_suffix(column, "_id") ||
        g_str_has_suffix(column, "_peer"))
        return " INTEGER";
    return g_strv_contains(texts, column) ? " TEXT" : "";
}

static void append_column(GString *list, const char *column, const char *suffix)
{
    g_string_append_printf(list, "%s\"%s\"%s", list->len ? ", " : "", column, suffix);
}

char *declaration_of(const GPtrArray *columns)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    g_autoptr(GString) identity = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        const char *column = columns->pdata[i];
        append_column(declarations, column, declared_type_of(column));
        if (g_strv_contains(identifying_columns, column))
            append_column(identity, column, "");
    }
    return g_strdup_printf("CREATE TABLE t (%s, PRIMARY KEY (%s)) WITHOUT ROWID", declarations->str,
                           identity->str);
}

/* ---- The plan ---- */

LookupPlan *lookup_plan_create(Store *store, const char *source, const GPtrArray *columns, uint64_t used)
{
    LookupPlan *plan = g_new(LookupPlan, 1);
    *plan = (LookupPlan){.store = store,
                         .source = source,
                         .slice_keys = g_array_new(FALSE, FALSE, sizeof(int)),
                         .other_keys = g_array_new(FALSE, FALSE, sizeof(int)),
                         .places = g_new0(int, columns->len),
                         .columns = g_string_new(NULL),
                         .declarations = g_string_new(NULL),
                         .slice_condition = g_string_new(NULL),
                         .key_condition = g_string_new(NULL),
                         .key_columns = g_string_new(NULL),
                         .slices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .copy.path = "the temporary copy of a joined table"};
    g_assert(columns->len <= COLUMNS_IN_MASK);
    for (guint i = 0; i < columns->len; i++) {
        const char *column = columns->pdata[i];
        if (!(used >> i & 1) && !g_strv_contains(identifying_columns, column))
            continue;
        plan->places[i] = plan->column_count++;
        append_column(plan->columns, column, "");
        append_column(plan->declarations, column, declared_type_of(column));
    }
    return plan;
}

void lookup_plan_destroy(LookupPlan *plan)
{
    g_array_unref(plan->slice_keys);
    g_array_unref(plan->other_keys);
    g_free(plan->places);
    g_string_free(plan->columns, TRUE);
    g_string_free(plan->declarations, TRUE);
    g_string_free(plan->slice_condition, TRUE);
    g_string_free(plan->key_condition, TRUE);
    g_string_free(plan->key_columns, TRUE);
    g_hash_table_unref(plan->slices);
    statement_clear(&plan->search_source);
    statement_clear(&plan->read_slice);
    statement_clear(&plan->insert_row);
    statement_clear(&plan->search_copy);
    sqlite3_close_v2(plan->copy.db);
    g_free(plan);
}

void lookup_plan_add_key(LookupPlan *plan, const LookupKey *key)
{
    GString *condition = key->names_slice ? plan->slice_condition : plan->key_condition;
    g_string_append_printf(condition, " AND \"%s\" %s ?%d COLLATE %s", key->column, key->relation,
                           FIRST_KEY + plan->key_count, key->collation);
    g_array_append_val(key->names_slice ? plan->slice_keys : plan->other_keys, plan->key_count);
    plan->key_count++;
    if (!key->names_slice)
        g_string_append_printf(plan->key_columns, ", \"%s\" COLLATE %s", key->column, key->collation);
}

int lookup_plan_place(const LookupPlan *plan, int column)
{
    return plan->places[column];
}

/* ---- Searching ---- */

static void bind_keys(Statement *statement, const GArray *keys, sqlite3_value **values)
{
    for (guint i = 0; i < keys->len; i++) {
        const int key = g_array_index(keys, int, i);
        statement_bind_value(statement, FIRST_KEY + key, values[key]);
    }
}

static Statement select_from_source(const LookupPlan *plan, const char *further_condition)
{
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s WHERE 1%s%s", plan->columns->str, plan->source,
                                           plan->slice_condition->str, further_condition);
    return statement_prepare(plan->store, sql);
}

static bool open_copy(LookupPlan *plan, GError **error)
{
    if (sqlite3_open_v2("", &plan->copy.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return store_fail(&plan->copy, error);
    g_autofree char *create =
        g_strdup_printf("PRAGMA journal_mode = OFF; PRAGMA cache_size = -%d; BEGIN; "
                        "CREATE TABLE copy (slice INTEGER, %s); "
                        "CREATE INDEX by_keys ON copy (slice%s)",
                        COPY_KIBIBYTES_IN_MEMORY, plan->declarations->str, plan->key_columns->str);
    if (!store_execute_script(&plan->copy, create, error))
        return false;
    g_autoptr(GString) insert = g_string_new("INSERT INTO copy VALUES (?");
    for (int i = 0; i < plan->column_count; i++)
        g_string_append(insert, ", ?");
    g_string_append_c(insert, ')');
    g_autofree char *search = g_strdup_printf("SELECT %s FROM copy WHERE slice = ?1%s", plan->columns->str,
                                              plan->key_condition->str);
    plan->insert_row = statement_prepare(&plan->copy, insert->str);
    plan->search_copy = statement_prepare(&plan->copy, search);
    plan->read_slice = select_from_source(plan, "");
    return true;
}

static bool copy_slice(LookupPlan *plan, const Slice *slice, sqlite3_value **values, GError **error)
{
    statement_start(&plan->read_slice, NO_PARAMETERS);
    bind_keys(&plan->read_slice, plan->slice_keys, values);
    while (!plan->insert_row.failure && statement_next(&plan->read_slice)) {
        statement_start(&plan->insert_row, PARAMETERS(sql_integer(slice->number)));
        for (int i = 0; i < plan->column_count; i++) {
            statement_bind_value(&plan->insert_row, FIRST_VALUE + i,
                                 sqlite3_column_value(plan->read_slice.handle, i));
        }
        statement_next(&plan->insert_row);
    }
    if (!statement_finish(&plan->read_slice, error))
        return false;
    return statement_finish(&plan->insert_row, error);
}

/* Finds or adds. */
static Slice *slice_of(LookupPlan *plan, sqlite3_value **values)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < plan->slice_keys->len; i++) {
        const char *value = (const char *)sqlite3_value_text(values[g_array_index(plan->slice_keys, int, i)]);
        g_string_append(name, value ? value : "");
        g_string_append_c(name, '\n');
    }
    Slice *slice = g_hash_table_lookup(plan->slices, name->str);
    if (!slice) {
        slice = g_new(Slice, 1);
        *slice = (Slice){.number = g_hash_table_size(plan->slices)};
        g_hash_table_insert(plan->slices, g_strdup(name->str), slice);
    }
    return slice;
}

Statement *lookup_plan_search(LookupPlan *plan, sqlite3_value **values, GError **error)
{
    Slice *slice = slice_of(plan, values);
    if (!slice->searched) {
        slice->searched = true;
        if (!plan->search_source.store)
            plan->search_source = select_from_source(plan, plan->key_condition->str);
        statement_start(&plan->search_source, NO_PARAMETERS);
        bind_keys(&plan->search_source, plan->slice_keys, values);
        bind_keys(&plan->search_source, plan->other_keys, values);
        return &plan->search_source;
    }
    if (!plan->copy.db && !open_copy(plan, error))
        return NULL;
    if (!slice->copied && !copy_slice(plan, slice, values, error))
        return NULL;
    slice->copied = true;
    statement_start(&plan->search_copy, PARAMETERS(sql_integer(slice->number)));
    bind_keys(&plan->search_copy, plan->other_keys, values);
    return &plan->search_copy;
}
