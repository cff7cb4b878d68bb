/* Finding, tagging and deleting runs. Runs are ordered by when they were imported, in whichever store. */
#include "lib/store/statement.h"
#include "lib/util/suggest.h"

#include <string.h>

#define NEWEST_FIRST " ORDER BY imported DESC, id DESC LIMIT ?1"

enum { NAMES_OFFERED = 2000, NO_LIMIT = -1 };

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

static Statement select_runs(Store *store, const char *spec, int64_t most)
{
    int64_t steps_back = 0;
    int64_t id = 0;
    if (!spec)
        return start_select(store, "SELECT id FROM stored_run" NEWEST_FIRST, PARAMETERS(sql_integer(most)));
    if (parse_latest(spec, &steps_back)) {
        return start_select(store, "SELECT id FROM stored_run" NEWEST_FIRST " OFFSET ?2",
                            PARAMETERS(sql_integer(1), sql_integer(steps_back)));
    }
    if (parse_number(spec, &id))
        return start_select(store, "SELECT id FROM stored_run WHERE id = ?", PARAMETERS(sql_integer(id)));
    if (g_str_has_prefix(spec, "tag:")) {
        return start_select(store,
                            "SELECT run AS id FROM stored_tag WHERE key = substr(?2, 1, instr(?2, '=') - 1) "
                            "AND value = substr(?2, instr(?2, '=') + 1)" NEWEST_FIRST,
                            PARAMETERS(sql_integer(most), sql_text(spec + strlen("tag:"))));
    }
    return start_select(store, "SELECT id FROM stored_run WHERE name = ?2" NEWEST_FIRST,
                        PARAMETERS(sql_integer(most), sql_text(spec)));
}

static void fail_no_run(Store *store, const char *spec, GError **error)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    Suggestion suggestion = {.typed = spec};
    g_auto(Statement) select = statement_prepare(
        store,
        "WITH recent AS (SELECT id, name FROM stored_run" NEWEST_FIRST ") SELECT name FROM recent UNION ALL "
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
                                 "'fact' AND key = ?2" NEWEST_FIRST);
    statement_start(&select, PARAMETERS(sql_integer(NO_LIMIT), sql_text(fact)));
    return collect_ids(&select, error);
}

GArray *store_find_runs(Store *store, const char *spec, guint most, GError **error)
{
    g_auto(Statement) select = select_runs(store, spec, most);
    g_autoptr(GArray) ids = collect_ids(&select, error);
    if (ids && spec && ids->len == 0) {
        fail_no_run(store, spec, error);
        return NULL;
    }
    return g_steal_pointer(&ids);
}

bool store_keep_repeats(Store *store, GArray *ids, guint first, GError **error)
{
    g_auto(Statement) select = statement_prepare(
        store, "SELECT 1 FROM stored_run a JOIN stored_run b USING (format, method, clock, peers, threads) "
               "LEFT JOIN stored_tag x ON x.run = a.id AND x.key = ?3 "
               "LEFT JOIN stored_tag y ON y.run = b.id AND y.key = ?3 "
               "WHERE a.id = ?1 AND b.id = ?2 AND a.program IS b.program AND NOT b.flags & ?4 "
               "AND CASE WHEN coalesce(x.value, y.value) IS NULL THEN a.build_id = b.build_id "
               "ELSE x.value = y.value END");
    const int64_t first_id = g_array_index(ids, int64_t, first);
    guint kept = first + 1;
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
