/* Finding, tagging and deleting runs. Runs are ordered by when they were imported, in whichever store. */
#include "lib/store/statement.h"
#include "lib/util/suggest.h"

#include <string.h>

#define NEWEST_FIRST " ORDER BY imported DESC, id DESC"

enum { NAMES_OFFERED = 2000 };

static bool parse_number(const char *text, int64_t *number)
{
    return g_ascii_isdigit(text[0]) && g_ascii_string_to_signed(text, 10, 0, INT64_MAX, number, NULL);
}

static bool parse_latest(const char *spec, int64_t *steps_back)
{
    *steps_back = 0;
    if (strcmp(spec, "latest") == 0)
        return true;
    return g_str_has_prefix(spec, "latest~") && parse_number(spec + strlen("latest~"), steps_back);
}

bool run_name_is_reserved(const char *name)
{
    int64_t number = 0;
    return !*name || parse_number(name, &number) || parse_latest(name, &number) ||
           g_str_has_prefix(name, "tag:");
}

static Statement start_select(Store *store, const char *sql, SqlParameters parameters)
{
    Statement select = statement_prepare(store, sql);
    statement_start(&select, parameters);
    return select;
}

/* Rows are made as they are asked for, so a caller that stops early does not pay for the rest. */
static Statement select_runs(Store *store, const char *spec)
{
    int64_t number = 0;
    if (!spec || parse_latest(spec, &number))
        return start_select(store, "SELECT id FROM stored_run" NEWEST_FIRST, NO_PARAMETERS);
    if (parse_number(spec, &number))
        return start_select(store, "SELECT id FROM stored_run WHERE id = ?", PARAMETERS(sql_integer(number)));
    if (g_str_has_prefix(spec, "tag:")) {
        return start_select(store,
                            "SELECT run AS id FROM stored_tag WHERE key = substr(?1, 1, instr(?1, '=') - 1) "
                            "AND value = substr(?1, instr(?1, '=') + 1)" NEWEST_FIRST,
                            PARAMETERS(sql_text(spec + strlen("tag:"))));
    }
    return start_select(store, "SELECT id FROM stored_run WHERE name = ?" NEWEST_FIRST,
                        PARAMETERS(sql_text(spec)));
}

bool store_get_tag(Store *store, int64_t id, const char *key, char **value, GError **error)
{
    g_auto(Statement) select = start_select(store, "SELECT value FROM stored_tag WHERE run = ? AND key = ?",
                                            PARAMETERS(sql_integer(id), sql_text(key)));
    *value = statement_next(&select) ? g_strdup(statement_text(&select, 0)) : NULL;
    return statement_finish(&select, error);
}

bool store_get_benchmark(Store *store, int64_t id, char **benchmark, GError **error)
{
    if (!store_get_tag(store, id, TAG_BENCHMARK, benchmark, error))
        return false;
    return *benchmark || store_get_tag(store, id, TAG_BENCH, benchmark, error);
}

static bool meets_conditions(Store *store, int64_t id, char *const *conditions, bool *met, GError **error)
{
    *met = true;
    for (char *const *condition = conditions; condition && *condition && *met; condition++) {
        g_autofree char *key = g_strndup(*condition, strcspn(*condition, "="));
        g_autofree char *value = NULL;
        const bool found = strcmp(key, TAG_BENCHMARK) == 0 ? store_get_benchmark(store, id, &value, error)
                                                           : store_get_tag(store, id, key, &value, error);
        if (!found)
            return false;
        g_autofree char *tag = g_strconcat(key, "=", value, NULL);
        *met = g_strv_contains((const char *const *)conditions, tag);
    }
    return true;
}

static void fail_no_run(Store *store, const char *spec, GError **error)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    Suggestion suggestion = {.typed = spec};
    g_auto(Statement) select = statement_prepare(
        store, "WITH recent AS (SELECT id, name FROM stored_run" NEWEST_FIRST
               " LIMIT ?) SELECT name FROM recent UNION ALL "
               "SELECT 'tag:' || key || '=' || value FROM recent JOIN stored_tag ON run = id");
    statement_start(&select, PARAMETERS(sql_integer(NAMES_OFFERED)));
    bool has_runs = false;
    while (statement_next(&select)) {
        has_runs = true;
        if (statement_text(&select, 0))
            suggestion_offer(&suggestion, g_string_chunk_insert_const(names, statement_text(&select, 0)));
    }
    if (!run_name_is_reserved(spec))
        suggestion_offer(&suggestion, "latest");
    g_autofree char *advice = suggestion_words(&suggestion, "", "; `profkit runs` lists them");
    if (has_runs) {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_RUN, "%s has no run '%s'%s", store->path, spec, advice);
    } else {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_RUN, "%s holds no runs; `profkit import FILE` adds one",
                    store->path);
    }
}

static GArray *collect_ids(Statement *select, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (statement_next(select)) {
        const int64_t id = statement_integer(select, 0);
        g_array_append_val(ids, id);
    }
    return statement_finish(select, error) ? g_steal_pointer(&ids) : NULL;
}

GArray *store_find_runs_with_fact(Store *store, const char *fact, GError **error)
{
    g_auto(Statement) select =
        statement_prepare(store, "SELECT id FROM stored_run JOIN stored_entry ON run = id AND section = "
                                 "'fact' AND key = ?" NEWEST_FIRST);
    statement_start(&select, PARAMETERS(sql_text(fact)));
    return collect_ids(&select, error);
}

static void fail_none_tagged(Store *store, const char *spec, char *const *conditions, GError **error)
{
    g_autofree char *tags = g_strjoinv(", ", (char **)conditions);
    g_autofree char *named = spec ? g_strdup_printf(" '%s'", spec) : g_strdup("");
    g_set_error(error, PROFKIT_ERROR, ERROR_NO_RUN, "%s has no run%s where %s; `profkit runs` shows the tags",
                store->path, named, tags);
}

GArray *store_find_runs_where(Store *store, const char *spec, char *const *conditions, guint most,
                              GError **error)
{
    int64_t to_skip = 0;
    if (spec && parse_latest(spec, &to_skip))
        most = 1;
    g_auto(Statement) select = select_runs(store, spec);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    bool some_unmet = false;
    while (ids->len < most && statement_next(&select)) {
        const int64_t id = statement_integer(&select, 0);
        bool met = false;
        if (!meets_conditions(store, id, conditions, &met, error))
            return NULL;
        if (!met) {
            some_unmet = true;
        } else if (to_skip > 0) {
            to_skip--;
        } else {
            g_array_append_val(ids, id);
        }
    }
    if (!statement_finish(&select, error))
        return NULL;

    if (ids->len == 0 && some_unmet) {
        fail_none_tagged(store, spec, conditions, error);
        return NULL;
    }
    if (ids->len == 0 && spec) {
        fail_no_run(store, spec, error);
        return NULL;
    }
    return g_steal_pointer(&ids);
}

GArray *store_find_runs(Store *store, const char *spec, guint most, GError **error)
{
    return store_find_runs_where(store, spec, NULL, most, error);
}

bool store_keep_repeats(Store *store, GArray *ids, GError **error)
{
    g_auto(Statement) select = statement_prepare(
        store, "SELECT 1 FROM stored_run a JOIN stored_run b USING (format, method, clock, peers, threads) "
               "LEFT JOIN stored_tag x ON x.run = a.id AND x.key = ?3 "
               "LEFT JOIN stored_tag y ON y.run = b.id AND y.key = ?3 "
               "WHERE a.id = ?1 AND b.id = ?2 AND a.program IS b.program AND NOT b.flags & ?4 "
               "AND CASE WHEN coalesce(x.value, y.value) IS NULL THEN a.build_id = b.build_id "
               "ELSE x.value = y.value END");
    const int64_t first_id = g_array_index(ids, int64_t, 0);
    guint kept = 1;
    for (guint i = kept; i < ids->len; i++) {
        const int64_t id = g_array_index(ids, int64_t, i);
        statement_start(&select, PARAMETERS(sql_integer(first_id), sql_integer(id), sql_text(TAG_COMMIT),
                                            sql_integer(RUN_PARTIAL)));
        if (statement_next(&select)) {
            g_array_index(ids, int64_t, kept) = id;
            kept++;
        }
    }
    g_array_set_size(ids, kept);
    return statement_finish(&select, error);
}

bool store_find_uuid(Store *store, const char *uuid, int64_t *id, GError **error)
{
    return store_query_integer(store, "SELECT id FROM stored_run WHERE uuid = ?", PARAMETERS(sql_text(uuid)),
                               id, error);
}

bool store_set_tag(Store *store, int64_t id, const char *key, const char *value, GError **error)
{
    if (!value) {
        return store_execute(store, "DELETE FROM stored_tag WHERE run = ? AND key = ?",
                             PARAMETERS(sql_integer(id), sql_text(key)), error);
    }
    return store_execute(store,
                         "REPLACE INTO stored_tag SELECT id, ?2, ?3, imported FROM stored_run WHERE id = ?1",
                         PARAMETERS(sql_integer(id), sql_text(key), sql_text(value)), error);
}

bool store_rename_run(Store *store, int64_t id, const char *name, GError **error)
{
    return store_execute(store, "UPDATE stored_run SET name = ? WHERE id = ?",
                         PARAMETERS(sql_text(name), sql_integer(id)), error);
}

bool store_delete_run(Store *store, int64_t id, GError **error)
{
    static const char *const tables[] = {
        "stored_tag",    "stored_entry",   "stored_peer",           "stored_text",    "stored_routine",
        "stored_kind",   "stored_item",    "stored_spread",         "stored_stretch", "stored_heaviest",
        "stored_detail", "stored_counter", "stored_counter_absence"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run = ?", tables[i]);
        if (!store_execute(store, sql, PARAMETERS(sql_integer(id)), error))
            return false;
    }
    return store_execute(store, "DELETE FROM stored_run WHERE id = ?", PARAMETERS(sql_integer(id)), error);
}
