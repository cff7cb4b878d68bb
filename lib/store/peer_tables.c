/* A scan unpacks one peer's rows of one counter at a time. Equalities on the run, the counter and the peer
 * narrow it. Users reach each table through a lookup table, which serves every other key. */
#include "lib/store/peer_tables.h"

#include "lib/store/lookup_plan.h"
#include "lib/store/lookup_table.h"
#include "lib/store/peer_columns.h"

#include <inttypes.h>

enum { MOST_IDLE_RUNS = 8 };

typedef struct {
    Query *query;
    PeerTableType type;
} Module;

typedef struct {
    sqlite3_vtab base;
    Query *query;
    PeerTableType type;
    GArray *columns; /* PeerColumn */
} PeerTable;

enum { PART_RUN, PART_COUNTER, PART_RANK };

typedef struct {
    sqlite3_vtab_cursor base;
    Statement parts;  /* the run, counter and rank of each that is still to come */
    Dataset *dataset; /* with `rank`, whose the rows are; NULL before the first */
    int32_t rank;
    Rows rows;
    size_t next; /* the row that it stands on */
    bool ended;
} Scan;

/* ---- The table ---- */

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **result,
                         char **message)
{
    (void)argc, (void)argv, (void)message;
    const Module *module = data;
    g_autoptr(GArray) columns = peer_table_columns(module->type);
    g_autoptr(GString) declaration = g_string_new("CREATE TABLE t (");
    for (guint i = 0; i < columns->len; i++) {
        const char *name = g_array_index(columns, PeerColumn, i).name;
        g_string_append_printf(declaration, "%s\"%s\"%s", i ? ", " : "", name, declared_type_of(name));
    }
    g_string_append_c(declaration, ')');
    const int code = sqlite3_declare_vtab(db, declaration->str);
    if (code != SQLITE_OK)
        return code;
    PeerTable *table = g_new(PeerTable, 1);
    *table = (PeerTable){.query = module->query, .type = module->type, .columns = g_steal_pointer(&columns)};
    *result = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_array_unref(((PeerTable *)table)->columns);
    g_free(table);
    return SQLITE_OK;
}

static bool narrows_scan(Field field)
{
    return field == FIELD_RUN || field == FIELD_COUNTER || field == FIELD_COUNTER_NUMBER ||
           field == FIELD_PEER;
}

/* The plan is a condition on the parts, with a parameter for each equality. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const PeerTable *table = (const PeerTable *)base;
    g_autoptr(GString) condition = g_string_new(table->type.all_counters ? "" : " AND counter_number = 0");
    int parameters = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        const bool is_equality =
            constraint->op == SQLITE_INDEX_CONSTRAINT_EQ || constraint->op == SQLITE_INDEX_CONSTRAINT_IS;
        if (!constraint->usable || !is_equality)
            continue;
        const PeerColumn *column = &g_array_index(table->columns, PeerColumn, constraint->iColumn);
        if (!narrows_scan(column->field))
            continue;
        g_string_append_printf(condition, " AND %s IS ? COLLATE %s", column->name,
                               sqlite3_vtab_collation(info, i));
        parameters++;
        info->aConstraintUsage[i].argvIndex = parameters;
    }
    info->idxStr = sqlite3_mprintf("%s", condition->str);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

/* ---- Loading ---- */

static const PeerTable *table_of(const Scan *scan)
{
    return (const PeerTable *)scan->base.pVtab;
}

/* A join scans a run once for each peer, and should load its names only once. */
static void put_run_aside(Scan *scan)
{
    GQueue *idle = &table_of(scan)->query->idle_runs;
    if (scan->dataset)
        g_queue_push_head(idle, g_steal_pointer(&scan->dataset));
    if (idle->length > MOST_IDLE_RUNS)
        dataset_destroy(g_queue_pop_tail(idle));
}

static Dataset *take_run(Query *query, int64_t id, GError **error)
{
    for (GList *link = query->idle_runs.head; link; link = link->next) {
        Dataset *dataset = link->data;
        if (dataset->run->id == id) {
            g_queue_delete_link(&query->idle_runs, link);
            return dataset;
        }
    }
    return store_load_run(query->store, id, error);
}

/* Of the part that the scan's statement stands on. */
static bool load_rows(Scan *scan, GError **error)
{
    const PeerTable *table = table_of(scan);
    const int64_t run = statement_integer(&scan->parts, PART_RUN);
    put_run_aside(scan);
    Dataset *any_counter = take_run(table->query, run, error);
    if (!any_counter)
        return false;
    const guint last_counter = dataset_counter_count(any_counter) - 1;
    scan->dataset = dataset_at(any_counter, statement_bounded(&scan->parts, PART_COUNTER, last_counter));
    scan->rank = (int32_t)statement_bounded(&scan->parts, PART_RANK, INT32_MAX);
    scan->rows.count = 0;
    scan->next = 0;
    if (scan->dataset->run->flags & RUN_SUMMARY_ONLY) {
        document_warn(table->query->document,
                      "run %" PRId64 " was stored with --summary-only, so the per-peer tables lack it", run);
        return true;
    }
    if (!dataset_rows(scan->dataset, scan->rank, table->type.kind, &scan->rows, error))
        return false;
    if (table->type.by_thread)
        return true;
    return rows_fold_threads(&scan->rows, table->type.kind, counter_thread_rule(&scan->dataset->counter),
                             error);
}

/* Moves on to the next part that has rows, if this one has no more. */
static int find_row(Scan *scan)
{
    GError **error = &table_of(scan)->query->failure;
    while (scan->next >= scan->rows.count) {
        scan->ended = !statement_next(&scan->parts);
        if (scan->ended)
            return statement_finish(&scan->parts, error) ? SQLITE_OK : SQLITE_ERROR;
        if (!load_rows(scan, error))
            return SQLITE_ERROR;
    }
    return SQLITE_OK;
}

/* ---- The cursor ---- */

static int open_scan(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = g_malloc0(sizeof(Scan));
    return SQLITE_OK;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    Scan *scan = (Scan *)cursor;
    statement_clear(&scan->parts);
    put_run_aside(scan);
    rows_clear(&scan->rows);
    g_free(scan);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int unused, const char *condition, int count,
                      sqlite3_value **values)
{
    (void)unused;
    Scan *scan = (Scan *)cursor;
    const PeerTable *table = table_of(scan);
    g_autofree char *sql =
        g_strdup_printf("SELECT run, counter_number, rank AS peer FROM stored_counter_kind k LEFT JOIN "
                        "stored_peer p USING (run) "
                        "WHERE kind = %d%s AND NOT EXISTS (SELECT 1 FROM stored_counter_absence a "
                        "WHERE a.run = k.run AND a.counter = k.counter_number AND a.rank = p.rank)",
                        table->type.kind, condition);
    statement_clear(&scan->parts);
    scan->parts = statement_prepare(table->query->store, sql);
    for (int i = 0; i < count; i++)
        statement_bind_value(&scan->parts, i + 1, values[i]);
    scan->rows.count = 0;
    return find_row(scan);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    Scan *scan = (Scan *)cursor;
    scan->next++;
    return find_row(scan);
}

static int has_ended(sqlite3_vtab_cursor *cursor)
{
    return ((const Scan *)cursor)->ended;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    const Scan *scan = (const Scan *)cursor;
    const PeerTable *table = table_of(scan);
    const PeerRow row = {.dataset = scan->dataset,
                         .kind = table->type.kind,
                         .rank = scan->rank,
                         .row = &scan->rows.rows[scan->next]};
    const Cell cell = peer_row_cell(&row, &g_array_index(table->columns, PeerColumn, column));
    if (cell.type == CELL_INTEGER) {
        sqlite3_result_int64(result, cell.integer);
    } else if (cell.type == CELL_REAL) {
        sqlite3_result_double(result, cell.real);
    } else if (cell.type == CELL_TEXT) {
        sqlite3_result_text(result, cell.text, -1, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

static bool register_table(Query *query, PeerTableType type, GError **error)
{
    static const sqlite3_module methods = {.xConnect = connect_table,
                                           .xBestIndex = choose_plan,
                                           .xDisconnect = disconnect_table,
                                           .xOpen = open_scan,
                                           .xClose = close_scan,
                                           .xFilter = start_scan,
                                           .xNext = next_row,
                                           .xEof = has_ended,
                                           .xColumn = give_column};
    g_autofree char *name = peer_table_name(type);
    g_autofree char *source = g_strconcat("stored_", name, NULL);
    Module *module = g_new(Module, 1);
    *module = (Module){.query = query, .type = type};
    if (sqlite3_create_module_v2(query->store->db, source, &methods, module, g_free) != SQLITE_OK)
        return store_fail(query->store, error);
    if (!store_execute(query->store, "INSERT INTO " PEER_TABLE_NAMES " VALUES (?)",
                       PARAMETERS(sql_text(name)), error))
        return false;
    return lookup_table_register(query, name, source, SOURCE_PEERS, error);
}

bool peer_tables_register(Query *query, GError **error)
{
    static const PeerTableType variants[] = {{.by_thread = false, .all_counters = false},
                                             {.by_thread = true, .all_counters = false},
                                             {.by_thread = false, .all_counters = true},
                                             {.by_thread = true, .all_counters = true}};
    if (!store_execute_script(query->store, "CREATE TEMP TABLE " PEER_TABLE_NAMES " (name)", error))
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            PeerTableType type = variants[i];
            type.kind = kind;
            if (!register_table(query, type, error))
                return false;
        }
    }
    return true;
}
