/* A join searches its inner table once for each row of the outer one. SQLite does not index a virtual table,
 * and indexes a view only by copying the rows of every run, unless the query names one by a constant.
 *
 * A lookup table takes all the equalities that a query has on it as keys. Some narrow what the source must
 * read, such as `run`; their values name a *slice*. The first search of a slice goes to the source. The
 * second copies it into a temporary database, which has an index on the keys and spills to disk. So a single
 * scan copies nothing, and a join reads each row twice at most. */
#include "lib/store/lookup_table.h"

#include "lib/store/lookup_plan.h"

#include <string.h>

/* For the planner. */
#define ROWS_IN_STORE 1e6
#define ROWS_IN_RUN 1e4
#define ROWS_WITH_A_KEY 100.0
#define COST_OF_PEERS 10.0

typedef struct {
    Query *query;
    char *source;
    LookupSource type;
} Module;

typedef struct {
    sqlite3_vtab base;
    const Module *module;
    GPtrArray *columns; /* names */
    GPtrArray *plans;   /* LookupPlan */
} LookupTable;

/* A cursor may be given another plan with each search. */
typedef struct {
    sqlite3_vtab_cursor base;
    const LookupPlan *plan;
    Statement *search; /* the plan's */
    bool ended;
} Cursor;

/* ---- The table ---- */

/* Gives SQLite's code, and keeps the first cause for the user. */
static int outcome_of(Query *query, const GError *cause)
{
    if (cause && !query->failure)
        query->failure = g_error_copy(cause);
    return cause ? SQLITE_ERROR : SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **result,
                         char **message)
{
    (void)argc, (void)argv, (void)message;
    const Module *module = data;
    g_autofree char *sql = g_strconcat("SELECT * FROM ", module->source, NULL);
    g_auto(Statement) select = statement_prepare(module->query->store, sql);
    if (select.failure)
        return outcome_of(module->query, select.failure);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < sqlite3_column_count(select.handle); i++)
        g_ptr_array_add(columns, g_strdup(sqlite3_column_name(select.handle, i)));
    g_autofree char *declaration = declaration_of(columns);
    const int code = sqlite3_declare_vtab(db, declaration);
    if (code != SQLITE_OK)
        return code;
    LookupTable *table = g_new(LookupTable, 1);
    *table = (LookupTable){.module = module,
                           .columns = g_steal_pointer(&columns),
                           .plans = g_ptr_array_new_with_free_func((GDestroyNotify)lookup_plan_destroy)};
    *result = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base)
{
    LookupTable *table = (LookupTable *)base;
    g_ptr_array_unref(table->columns);
    g_ptr_array_unref(table->plans);
    g_free(table);
    return SQLITE_OK;
}

/* ---- Planning ---- */

/* The name of the column that the constraint says is equal to something; NULL if it says no such thing. */
static const char *equated_column(const LookupTable *table, sqlite3_index_info *info, int index)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
    const bool is_equality =
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ || constraint->op == SQLITE_INDEX_CONSTRAINT_IS;
    if (!constraint->usable || !is_equality)
        return NULL;
    return table->columns->pdata[constraint->iColumn];
}

static bool equates(const LookupTable *table, sqlite3_index_info *info, const char *column)
{
    for (int i = 0; i < info->nConstraint; i++) {
        if (g_strcmp0(equated_column(table, info, i), column) == 0)
            return true;
    }
    return false;
}

static bool names_slice(const char *column, bool has_run)
{
    if (strcmp(column, "peer") == 0)
        return has_run;
    return strcmp(column, "run") == 0 || strcmp(column, "counter") == 0 ||
           strcmp(column, "counter_number") == 0;
}

/* `name IN (...)` would be a search for each name, where one scan does. */
static bool is_list(sqlite3_index_info *info, int index)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    return sqlite3_vtab_in(info, index, -1);
#else
    (void)info, (void)index;
    return false;
#endif
}

/* SQLite still checks each row that the keys find. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const LookupTable *table = (const LookupTable *)base;
    const Module *module = table->module;
    const bool has_run = equates(table, info, "run");
    LookupPlan *plan =
        lookup_plan_create(module->query->store, module->source, table->columns, info->colUsed);
    int keys = 0;
    bool has_key_within_slice = false;
    for (int i = 0; i < info->nConstraint; i++) {
        const char *column = equated_column(table, info, i);
        if (!column)
            continue;
        const LookupKey key = {.column = column,
                               .relation = info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_IS ? "IS" : "=",
                               .collation = sqlite3_vtab_collation(info, i),
                               .names_slice = names_slice(column, has_run)};
        if (!key.names_slice && is_list(info, i))
            continue;
        lookup_plan_add_key(plan, &key);
        has_key_within_slice |= !key.names_slice;
        keys++;
        info->aConstraintUsage[i].argvIndex = keys;
    }

    /* Each further key must make a plan cheaper, or a constant would do in place of the join's. */
    double rows = has_run ? ROWS_IN_RUN : ROWS_IN_STORE;
    if (has_key_within_slice)
        rows = ROWS_WITH_A_KEY;
    rows /= keys + 1;
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->estimatedCost = module->type == SOURCE_PEERS ? COST_OF_PEERS * rows : rows;
    info->idxNum = (int)table->plans->len;
    g_ptr_array_add(table->plans, plan);
    return SQLITE_OK;
}

/* ---- The cursor ---- */

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = g_malloc0(sizeof(Cursor));
    return SQLITE_OK;
}

static void end_search(Cursor *cursor)
{
    if (cursor->search)
        sqlite3_reset(cursor->search->handle);
    cursor->search = NULL;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    end_search((Cursor *)base);
    g_free(base);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    cursor->ended = !statement_next(cursor->search);
    return outcome_of(((const LookupTable *)base->pVtab)->module->query, cursor->search->failure);
}

static int start_search(sqlite3_vtab_cursor *base, int plan_number, const char *unused, int key_count,
                        sqlite3_value **keys)
{
    (void)unused, (void)key_count;
    Cursor *cursor = (Cursor *)base;
    const LookupTable *table = (const LookupTable *)base->pVtab;
    LookupPlan *plan = table->plans->pdata[plan_number];
    g_autoptr(GError) cause = NULL;
    end_search(cursor);
    cursor->plan = plan;
    cursor->search = lookup_plan_search(plan, keys, &cause);
    if (!cursor->search)
        return outcome_of(table->module->query, cause);
    return next_row(base);
}

static int has_ended(sqlite3_vtab_cursor *base)
{
    return ((const Cursor *)base)->ended;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const Cursor *cursor = (const Cursor *)base;
    const int place = lookup_plan_place(cursor->plan, column);
    sqlite3_result_value(result, sqlite3_column_value(cursor->search->handle, place));
    return SQLITE_OK;
}

static void module_destroy(void *data)
{
    Module *module = data;
    g_free(module->source);
    g_free(module);
}

bool lookup_table_register(Query *query, const char *name, const char *source, LookupSource type,
                           GError **error)
{
    static const sqlite3_module methods = {.xConnect = connect_table,
                                           .xBestIndex = choose_plan,
                                           .xDisconnect = disconnect_table,
                                           .xOpen = open_cursor,
                                           .xClose = close_cursor,
                                           .xFilter = start_search,
                                           .xNext = next_row,
                                           .xEof = has_ended,
                                           .xColumn = give_column};
    Module *module = g_new(Module, 1);
    *module = (Module){.query = query, .source = g_strdup(source), .type = type};
    if (sqlite3_create_module_v2(query->store->db, name, &methods, module, module_destroy) != SQLITE_OK)
        return store_fail(query->store, error);
    return true;
}
