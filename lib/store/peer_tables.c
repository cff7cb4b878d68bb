/* Each kind has two tables: thread_NAME has the rows as they are packed, and peer_NAME has a peer's threads
 * folded as a report folds them. A scan unpacks one peer at a time, and `run =` and `peer =` narrow it. */
#include "lib/store/peer_tables.h"

#include <inttypes.h>

typedef enum {
    FIELD_RUN,
    FIELD_PEER,
    FIELD_THREAD,
    FIELD_ID,
    FIELD_ROUTINE_ID,
    FIELD_NAME,
    FIELD_SYMBOL,
    FIELD_ROUTINE_FILE,
    FIELD_ROUTINE_LINE,
    FIELD_PARENT_ID,
    FIELD_PARENT_NAME,
    FIELD_PARENT_TEXT,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_LABEL,
    FIELD_ADDRESS,
    FIELD_REMOTE,
    FIELD_FIGURE, /* and one more for each further metric */
} Field;

typedef struct {
    const char *name;
    Field field;
} NamedField;

enum { MOST_KEYS = 6 };

/* The keys are named as in the view of the same name. */
// clang-format off
static const struct {
    const char *name;
    NamedField keys[MOST_KEYS];
} shapes[KIND_COUNT] = {
    [KIND_ROUTINE] = {"routines", {{"routine_id", FIELD_ROUTINE_ID}, {"name", FIELD_NAME}, {"symbol", FIELD_SYMBOL},
                                   {"file", FIELD_ROUTINE_FILE}, {"line", FIELD_ROUTINE_LINE}}},
    [KIND_ARC] = {"arcs", {{"caller_id", FIELD_PARENT_ID}, {"caller", FIELD_PARENT_NAME},
                           {"callee_id", FIELD_ROUTINE_ID}, {"callee", FIELD_NAME}}},
    [KIND_PATH] = {"paths", {{"parent", FIELD_PARENT_ID}, {"routine_id", FIELD_ROUTINE_ID}, {"name", FIELD_NAME},
                             {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_LINE] = {"lines", {{"file", FIELD_FILE}, {"line", FIELD_LINE}, {"routine_id", FIELD_ROUTINE_ID},
                             {"routine", FIELD_NAME}}},
    [KIND_LINE_COUNT] = {"line_counts", {{"file", FIELD_FILE}, {"line", FIELD_LINE}, {"routine", FIELD_NAME}}},
    [KIND_INLINE] = {"inlines", {{"host_id", FIELD_PARENT_ID}, {"host", FIELD_PARENT_NAME}, {"name", FIELD_NAME}}},
    [KIND_ADDRESS] = {"instructions", {{"module", FIELD_LABEL}, {"address", FIELD_ADDRESS},
                                       {"routine_id", FIELD_ROUTINE_ID}, {"routine", FIELD_NAME},
                                       {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_LOOP] = {"loops", {{"name", FIELD_NAME}, {"file", FIELD_ROUTINE_FILE}, {"line", FIELD_ROUTINE_LINE}}},
    [KIND_COMM_PEER] = {"comm_peers", {{"type", FIELD_LABEL}, {"remote_peer", FIELD_REMOTE}}},
    [KIND_COMM_SITE] = {"comm_statements", {{"type", FIELD_LABEL}, {"call", FIELD_PARENT_TEXT},
                                            {"routine", FIELD_NAME}, {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_COMM_VARIABLE] = {"comm_variables", {{"type", FIELD_LABEL}, {"sent", FIELD_FILE},
                                               {"received", FIELD_PARENT_TEXT}}},
    [KIND_PROCESS] = {"process_statistics", {{"name", FIELD_LABEL}}},
    [KIND_INLINED_LINE] = {"inlined_lines", {{"parent", FIELD_PARENT_ID}, {"routine_id", FIELD_ROUTINE_ID},
                                             {"routine", FIELD_NAME}, {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
};
// clang-format on

typedef struct {
    sqlite3_vtab base;
    Query *query;
    Kind kind;
    bool by_thread;
    Field fields[FIELD_ID + 1 + MOST_KEYS + MAX_SLOTS];
    int field_count;
} PeerTable;

typedef struct {
    sqlite3_vtab_cursor base;
    Statement peers;  /* run and rank of those still to come */
    Dataset *dataset; /* with `rank` and `rows`, kept between scans, which a join repeats */
    int32_t rank;
    Rows rows;
    size_t row;
    bool ended;
} Scan;

static void declare(PeerTable *table, GString *columns, const char *name, Field field)
{
    const bool whole = field <= FIELD_ROUTINE_ID || field == FIELD_PARENT_ID || field == FIELD_LINE ||
                       field == FIELD_ROUTINE_LINE || field == FIELD_REMOTE;
    g_string_append_printf(columns, "%s\"%s\"%s", columns->len ? ", " : "", name, whole ? " INTEGER" : "");
    table->fields[table->field_count++] = field;
}

/* `module` is a PeerTable with all but its fields set. */
static int connect_table(sqlite3 *db, void *module, int argc, const char *const *argv, sqlite3_vtab **result,
                         char **message)
{
    (void)argc, (void)argv, (void)message;
    g_autofree PeerTable *table = g_memdup2(module, sizeof *table);
    g_autoptr(GString) columns = g_string_new(NULL);
    declare(table, columns, "run", FIELD_RUN);
    declare(table, columns, "peer", FIELD_PEER);
    if (table->by_thread)
        declare(table, columns, "thread", FIELD_THREAD);
    declare(table, columns, "id", FIELD_ID);
    const NamedField *keys = shapes[table->kind].keys;
    for (size_t i = 0; i < MOST_KEYS && keys[i].name; i++)
        declare(table, columns, keys[i].name, keys[i].field);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (kind_info(table->kind)->slot_names[slot])
            declare(table, columns, kind_info(table->kind)->slot_names[slot], FIELD_FIGURE + slot);
    }
    g_autofree char *declaration =
        g_strdup_printf("CREATE TABLE t (%s, PRIMARY KEY (run, peer, id%s)) WITHOUT ROWID", columns->str,
                        table->by_thread ? ", thread" : "");
    const int code = sqlite3_declare_vtab(db, declaration);
    if (code == SQLITE_OK)
        *result = (sqlite3_vtab *)g_steal_pointer(&table);
    return code;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

/* The plan has a bit for each of FIELD_RUN and FIELD_PEER, which are also their columns' numbers. The costs
 * are high so that a join scans this table once and looks rows up in the other. */
static int choose_plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    int arguments = 0;
    info->estimatedCost = 1e7;
    for (int column = FIELD_RUN; column <= FIELD_PEER; column++) {
        for (int i = 0; i < info->nConstraint && !(info->idxNum & 1 << column); i++) {
            if (info->aConstraint[i].usable && info->aConstraint[i].iColumn == column &&
                info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ) {
                info->aConstraintUsage[i].argvIndex = ++arguments;
                info->idxNum |= 1 << column;
                info->estimatedCost /= 2;
            }
        }
    }
    return SQLITE_OK;
}

static int open_scan(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = g_malloc0(sizeof(Scan));
    return SQLITE_OK;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    Scan *scan = (Scan *)cursor;
    statement_clear(&scan->peers);
    dataset_destroy(scan->dataset);
    rows_clear(&scan->rows);
    g_free(scan);
    return SQLITE_OK;
}

static const PeerTable *table_of(const Scan *scan)
{
    return (const PeerTable *)scan->base.pVtab;
}

static bool load_peer(Scan *scan, int64_t id, int32_t rank, GError **error)
{
    const PeerTable *table = table_of(scan);
    if (!scan->dataset || scan->dataset->run->id != id) {
        dataset_destroy(scan->dataset);
        scan->dataset = store_load_run(table->query->store, id, error);
        if (!scan->dataset)
            return false;
    } else if (scan->rank == rank) {
        return true;
    }
    scan->rank = rank;
    scan->rows.count = 0;
    const Run *run = scan->dataset->run;
    if (run->flags & RUN_SUMMARY_ONLY) {
        document_warn(table->query->document,
                      "run %" PRId64 " was stored with --summary-only, so the per-peer tables lack it", id);
        return true;
    }
    return dataset_rows(scan->dataset, rank, table->kind, &scan->rows, error) &&
           (table->by_thread ||
            rows_fold_threads(&scan->rows, table->kind, counter_thread_rule(&scan->dataset->counter), error));
}

/* Moves on to the next peer that has rows, if this one has no more. */
static int settle(Scan *scan)
{
    GError **error = &table_of(scan)->query->failure;
    for (;; scan->row = 0) {
        if (scan->row < scan->rows.count)
            return SQLITE_OK;
        scan->ended = !statement_next(&scan->peers);
        if (scan->ended)
            return statement_finish(&scan->peers, error) ? SQLITE_OK : SQLITE_ERROR;
        if (!load_peer(scan, statement_integer(&scan->peers, 0),
                       (int32_t)statement_bounded(&scan->peers, 1, INT32_MAX), error))
            return SQLITE_ERROR;
    }
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan, const char *unused, int argc,
                      sqlite3_value **argv)
{
    (void)unused;
    Scan *scan = (Scan *)cursor;
    g_autofree char *sql = g_strdup_printf(
        "SELECT run, rank FROM stored_kind CROSS JOIN stored_peer USING (run) WHERE kind = %d%s%s",
        table_of(scan)->kind, plan & 1 << FIELD_RUN ? " AND run = ?" : "",
        plan & 1 << FIELD_PEER ? " AND rank = ?" : "");
    statement_clear(&scan->peers);
    scan->peers = statement_prepare(table_of(scan)->query->store, sql);
    for (int i = 0; i < argc && scan->peers.handle; i++)
        sqlite3_bind_value(scan->peers.handle, i + 1, argv[i]);
    scan->row = scan->rows.count;
    scan->ended = false;
    return settle(scan);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    ((Scan *)cursor)->row++;
    return settle((Scan *)cursor);
}

static int has_ended(sqlite3_vtab_cursor *cursor)
{
    return ((const Scan *)cursor)->ended;
}

static Cell figure_of(const Scan *scan, Slot slot)
{
    const Figure figure = scan->rows.rows[scan->row].figures[slot];
    if (!figure_known(figure) || !kind_info(table_of(scan)->kind)->is_time[slot])
        return figure_cell(figure, 1);
    return real_cell((double)figure / (double)unit_data_scale(scan->dataset->counter.unit));
}

static Cell id_cell(Id id)
{
    return id ? integer_cell(id) : UNKNOWN_CELL;
}

static Cell field_of(const Scan *scan, Field field)
{
    static const Routine none = {0};
    const Catalog *catalog = scan->dataset->catalog;
    const Row *row = &scan->rows.rows[scan->row];
    const ItemKey *key = &catalog_item(catalog, table_of(scan)->kind, row->item)->key;
    const Routine *routine = key->routine ? catalog_routine(catalog, key->routine) : &none;
    // clang-format off
    switch (field) {
    case FIELD_RUN: return integer_cell(scan->dataset->run->id);
    case FIELD_PEER: return integer_cell(scan->rank);
    case FIELD_THREAD: return integer_cell(row->thread);
    case FIELD_ID: return integer_cell(row->item);
    case FIELD_ROUTINE_ID: return id_cell(key->routine);
    case FIELD_NAME: return text_cell(routine->name);
    case FIELD_SYMBOL: return text_cell(routine->symbol);
    case FIELD_ROUTINE_FILE: return text_cell(routine->file);
    case FIELD_ROUTINE_LINE: return line_cell(routine->line);
    case FIELD_PARENT_ID: return id_cell(key->parent);
    case FIELD_PARENT_NAME: return text_cell(catalog_routine(catalog, key->parent)->name);
    case FIELD_PARENT_TEXT: return text_cell(catalog_text(catalog, key->parent));
    case FIELD_FILE: return text_cell(catalog_text(catalog, key->file));
    case FIELD_LINE: return line_cell(key->line);
    case FIELD_LABEL: return text_cell(catalog_text(catalog, key->label));
    case FIELD_ADDRESS: return integer_cell(key->number);
    case FIELD_REMOTE: return figure_cell(key->number, 1);
    default: return figure_of(scan, (Slot)(field - FIELD_FIGURE));
    }
    // clang-format on
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    const Scan *scan = (const Scan *)cursor;
    const Cell cell = field_of(scan, table_of(scan)->fields[column]);
    if (cell.type == CELL_INTEGER) {
        sqlite3_result_int64(result, cell.integer);
    } else if (cell.type == CELL_REAL) {
        sqlite3_result_double(result, cell.real);
    } else if (cell.type == CELL_TEXT) {
        sqlite3_result_text(result, cell.text, -1, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

bool peer_tables_register(Query *query, GError **error)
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
    for (unsigned i = 0; i < 2 * KIND_COUNT; i++) {
        PeerTable *module = g_new(PeerTable, 1);
        *module = (PeerTable){.query = query, .kind = i / 2, .by_thread = i % 2};
        g_autofree char *name =
            g_strconcat(module->by_thread ? "thread_" : "peer_", shapes[module->kind].name, NULL);
        if (sqlite3_create_module_v2(query->store->db, name, &methods, module, g_free) != SQLITE_OK)
            return store_fail(query->store, error);
    }
    return true;
}
