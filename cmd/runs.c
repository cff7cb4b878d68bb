#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/report/run_list.h"
#include "lib/util/plural.h"
#include "lib/util/suggest.h"

#include <inttypes.h>

static bool row_limit(const Arguments *arguments, guint *limit, GError **error)
{
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    *limit = selection.items.rule == ITEMS_FIRST ? (guint)MIN(selection.items.amount, G_MAXINT) : G_MAXINT;
    return selection.items.rule <= ITEMS_FIRST ||
           fail(error, ERROR_USAGE, "here --item takes a number of rows, or all");
}

static bool list(const Arguments *arguments, const char *const *operands, GError **error)
{
    guint limit = 0;
    g_autoptr(Store) store = row_limit(arguments, &limit, error)
                                 ? store_open(store_path_from(arguments), STORE_READ, error)
                                 : NULL;
    g_autoptr(GArray) ids = store ? store_find_runs(store, operands[0], limit + 1, error) : NULL;
    if (!ids)
        return false;
    const bool cut = ids->len > limit;
    g_autoptr(Document) document = document_create();
    if (!list_runs(store, g_array_set_size(ids, MIN(ids->len, limit)), document, error))
        return false;
    if (cut) {
        ((Table *)document->tables->pdata[0])->left_out =
            g_strdup("Older runs are left out; --item all shows every one.");
    }
    g_clear_pointer(&store, store_close);
    return print_document(arguments, document, error);
}

static bool show(const Arguments *arguments, const char *const *operands, GError **error)
{
    guint limit = 0;
    g_auto(OpenRun) run = {0};
    run.store = row_limit(arguments, &limit, error)
                    ? store_open(store_path_from(arguments), STORE_READ, error)
                    : NULL;
    run.dataset = run.store ? load_newest(run.store, operands[0] ? operands[0] : "latest", error) : NULL;
    g_autoptr(Document) document = document_create();
    if (!run.dataset || !show_run(run.dataset, limit, document, error))
        return false;
    release_store(&run);
    return print_document(arguments, document, error);
}

static bool tag(const Arguments *arguments, const char *const *operands, GError **error)
{
    const char *name = value_of(arguments, "name");
    if (!operands[0] || (!operands[1] && !name)) {
        return fail(error, ERROR_USAGE,
                    "runs tag needs a run and a tag, as in `profkit runs tag latest commit=4f2a91c`");
    }
    g_autoptr(GTree) tags = dictionary_create();
    for (const char *const *assignment = operands + 1; *assignment; assignment++) {
        if (!add_tag(tags, *assignment, error))
            return false;
    }
    g_autoptr(Store) store = !name || check_run_name(name, error)
                                 ? store_open(store_path_from(arguments), STORE_CHANGE, error)
                                 : NULL;
    g_autoptr(GArray) ids = store ? store_find_runs(store, operands[0], 1, error) : NULL;
    if (!ids)
        return false;
    const int64_t id = g_array_index(ids, int64_t, 0);
    DICTIONARY_EACH (node, tags) {
        const char *value = g_tree_node_value(node);
        if (!store_set_tag(store, id, g_tree_node_key(node), *value ? value : NULL, error))
            return false;
    }
    return (!name || store_rename_run(store, id, name, error)) && store_commit(store, error);
}

/* All are chosen before any is deleted, since `latest~1` would move. */
static bool choose_doomed(Store *store, const char *spec, gint64 keep, GHashTable *doomed, GError **error)
{
    g_autoptr(GArray) ids = store_find_runs(store, spec, G_MAXINT, error);
    if (!ids)
        return false;
    if (keep < 0 && ids->len > 1) {
        return fail(error, ERROR_USAGE,
                    "'%s' names %u runs; give an id, or --keep N to delete all but the newest N (0 for all)",
                    spec, ids->len);
    }
    for (gint64 i = MAX(keep, 0); i < ids->len; i++)
        g_hash_table_add(doomed, g_memdup2(&g_array_index(ids, int64_t, i), sizeof(int64_t)));
    return true;
}

static bool delete_runs(const Arguments *arguments, const char *const *operands, GError **error)
{
    gint64 keep = -1;
    if (!number_of(arguments, "keep", 0, G_MAXINT, &keep, error))
        return false;
    if (!operands[0] && keep < 0)
        return fail(error, ERROR_USAGE, "runs delete needs the runs to delete, or --keep N");
    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_CHANGE, error);
    g_autoptr(GHashTable) doomed = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (!store || (!operands[0] && !choose_doomed(store, NULL, keep, doomed, error)))
        return false;
    for (; *operands; operands++) {
        if (!choose_doomed(store, *operands, keep, doomed, error))
            return false;
    }
    g_autoptr(GList) ids = g_hash_table_get_keys(doomed);
    for (const GList *id = ids; id; id = id->next) {
        if (!store_delete_run(store, *(const int64_t *)id->data, error))
            return false;
    }
    if (!store_commit(store, error))
        return false;
    printf("Deleted %u run%s\n", g_hash_table_size(doomed), plural(g_hash_table_size(doomed)));
    return true;
}

static const char *const verbs[] = {"list", "show", "tag", "delete", NULL};

static bool runs(const Arguments *arguments, GError **error)
{
    static bool (*const actions[])(const Arguments *, const char *const *, GError **) = {list, show, tag,
                                                                                         delete_runs};
    const char *verb = arguments->operand_count ? arguments->operands[0] : "list";
    Suggestion suggestion = {.typed = verb};
    for (size_t i = 0; verbs[i]; i++) {
        suggestion_offer(&suggestion, verbs[i]);
        if (strcmp(verb, verbs[i]) != 0)
            continue;
        if ((actions[i] == list || actions[i] == show) && arguments->operand_count > 2)
            return fail(error, ERROR_USAGE, "runs %s takes one run at most", verb);
        return actions[i](arguments, arguments->operands + MIN(1, arguments->operand_count), error);
    }
    g_autofree char *advice = suggestion_words(&suggestion, "", "");
    return fail(error, ERROR_USAGE, "runs takes list, show, tag or delete, not '%s'%s", verb, advice);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return runs(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option options[] = {
    STORE_OPTION,
    {"keep", "N", "with delete: spare the newest N of the runs named, or of all runs"},
    {"name", "NAME", "with tag: also give the run this name"},
    {"item", "N", "with list and show: the number of rows, or all; tables show 20"},
    FORMAT_OPTION(),
    OUTPUT_OPTION,
    {0},
};

const Command runs_command = {
    .name = "runs",
    .operands = "[list [RUN] | show [RUN] | tag RUN KEY=VALUE... | delete RUN...]",
    .summary = "list, show, tag or delete the runs in the store",
    .description = "Looks after the runs in the store. RUN is an id, a name, latest, latest~N or "
                   "tag:KEY=VALUE. Where several runs "
                   "share a name or tag, show and tag take the newest, and delete asks for --keep. A tag "
                   "with no value is removed.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = (const char *const[]){"profkit runs", "the newest runs", "profkit runs show latest~1",
                                      "the run before the last, with its peers",
                                      "profkit runs tag latest machine=cluster-a", "add or change a tag",
                                      "profkit runs delete main --keep 50",
                                      "all but the newest 50 runs named main", NULL},
    .names = NAMES_RUN,
    .verbs = verbs,
    .run = run,
};
