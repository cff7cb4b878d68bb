#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/report/run_list.h"
#include "lib/select/counter_list.h"
#include "lib/util/plural.h"
#include "lib/util/suggest.h"

#include <glib/gstdio.h>
#include <inttypes.h>

enum { ALL_RUNS = G_MAXINT };

static Store *open_store(const Arguments *arguments, StoreMode mode, GError **error)
{
    return store_open(store_path_from(arguments), mode, error);
}

/* ---- list and show ---- */

static bool row_limit_from(const Arguments *arguments, guint *limit, GError **error)
{
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    if (selection.items.rule == ITEMS_ALL) {
        *limit = G_MAXINT;
    } else if (selection.items.rule == ITEMS_FIRST) {
        *limit = (guint)MIN(selection.items.amount, G_MAXINT);
    } else {
        return fail(error, ERROR_USAGE, "here --item takes a number of rows, or all");
    }
    return true;
}

static bool verb_list(const Arguments *arguments, const char *const *operands, GError **error)
{
    guint limit = 0;
    if (!row_limit_from(arguments, &limit, error))
        return false;
    g_autoptr(Store) store = open_store(arguments, STORE_READ, error);
    if (!store)
        return false;
    /* One more than is shown tells whether any is left out. */
    g_autoptr(GArray) ids = find_runs(arguments, store, operands[0], limit + 1, error);
    if (!ids)
        return false;
    const bool cut = ids->len > limit;
    if (cut)
        g_array_set_size(ids, limit);

    g_autoptr(Document) document = document_create();
    if (!list_runs(store, ids, document, error))
        return false;
    if (cut) {
        Table *table = document->tables->pdata[0];
        table->left_out = g_strdup("Older runs are left out; --item all shows every one.");
    }
    g_clear_pointer(&store, store_close); /* a pager must not keep it locked */
    return print_document(arguments, document, error);
}

static bool verb_show(const Arguments *arguments, const char *const *operands, GError **error)
{
    guint limit = 0;
    if (!row_limit_from(arguments, &limit, error))
        return false;
    g_auto(OpenRun) run = {.store = open_store(arguments, STORE_READ, error)};
    if (!run.store)
        return false;
    g_autoptr(GArray) ids = find_runs(arguments, run.store, operands[0] ? operands[0] : "latest", 1, error);
    if (!ids)
        return false;
    run.dataset = store_load_run(run.store, g_array_index(ids, int64_t, 0), error);
    if (!run.dataset)
        return false;
    Dataset *dataset = counter_list_parse_one(run.dataset, value_of(arguments, "counter"), error);
    if (!dataset)
        return false;
    g_autoptr(Document) document = document_create();
    if (!show_run(dataset, limit, document, error))
        return false;
    release_store(&run);
    return print_document(arguments, document, error);
}

/* ---- tag ---- */

/* A tag with an empty value is removed. */
static bool set_tags(Store *store, int64_t id, Dictionary *tags, GError **error)
{
    DICTIONARY_EACH (node, tags) {
        const char *value = g_tree_node_value(node);
        if (!store_set_tag(store, id, g_tree_node_key(node), *value ? value : NULL, error))
            return false;
    }
    return true;
}

static bool verb_tag(const Arguments *arguments, const char *const *operands, GError **error)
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
    if (name && !check_run_name(name, error))
        return false;

    g_autoptr(Store) store = open_store(arguments, STORE_CHANGE, error);
    if (!store)
        return false;
    g_autoptr(GArray) newest = find_runs(arguments, store, operands[0], 1, error);
    if (!newest)
        return false;
    const int64_t id = g_array_index(newest, int64_t, 0);
    if (!set_tags(store, id, tags, error))
        return false;
    if (name && !store_rename_run(store, id, name, error))
        return false;
    return store_commit(store, error);
}

/* ---- delete ---- */

typedef struct {
    const Arguments *arguments;
    Store *store;
    bool keep_given; /* without --keep, a name or tag must be of one run */
    bool by_commit;  /* --keep counts commits */
    gint64 keep;
    GHashTable *chosen; /* ids, int64_t */
} Deletion;

/* Sets *is_kept for the next of some runs, newest first. `kept` has a key for each run or commit that is. */
static bool decide_on_run(const Deletion *deletion, int64_t id, GHashTable *kept, bool *is_kept,
                          GError **error)
{
    g_autofree char *commit = NULL;
    if (deletion->by_commit && !store_get_tag(deletion->store, id, TAG_COMMIT, &commit, error))
        return false;
    g_autofree char *key =
        commit ? g_strconcat("commit ", commit, NULL) : g_strdup_printf("run %" PRId64, id);
    *is_kept = g_hash_table_contains(kept, key) || g_hash_table_size(kept) < deletion->keep;
    if (*is_kept)
        g_hash_table_add(kept, g_steal_pointer(&key));
    return true;
}

/* `spec` is NULL for all runs. */
static bool choose_runs(const Deletion *deletion, const char *spec, GError **error)
{
    g_autoptr(GArray) ids = find_runs(deletion->arguments, deletion->store, spec, ALL_RUNS, error);
    if (!ids)
        return false;
    if (ids->len > 1 && !deletion->keep_given) {
        return fail(error, ERROR_USAGE,
                    "'%s' names %u runs; give an id, or --keep N to delete all but the newest N (0 for all)",
                    spec, ids->len);
    }
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ids->len; i++) {
        const int64_t id = g_array_index(ids, int64_t, i);
        bool is_kept = false;
        if (!decide_on_run(deletion, id, kept, &is_kept, error))
            return false;
        if (!is_kept)
            g_hash_table_add(deletion->chosen, g_memdup2(&id, sizeof id));
    }
    return true;
}

static bool delete_chosen(const Deletion *deletion, GError **error)
{
    g_autoptr(GList) ids = g_hash_table_get_keys(deletion->chosen);
    for (const GList *id = ids; id; id = id->next) {
        if (!store_delete_run(deletion->store, *(const int64_t *)id->data, error))
            return false;
    }
    return store_commit(deletion->store, error);
}

static bool verb_delete(const Arguments *arguments, const char *const *operands, GError **error)
{
    gint64 keep = 0;
    if (!number_of(arguments, "keep", 0, G_MAXINT, &keep, error))
        return false;
    if (given(arguments, "by") && !given(arguments, "keep"))
        return fail(error, ERROR_USAGE, "--by says what --keep counts, and needs it");
    if (!operands[0] && !given(arguments, "keep"))
        return fail(error, ERROR_USAGE, "runs delete needs the runs to delete, or --keep N");
    g_autoptr(Store) store = open_store(arguments, STORE_CHANGE, error);
    if (!store)
        return false;

    /* All are chosen before any is deleted, since `latest~1` would move. */
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const Deletion deletion = {.arguments = arguments,
                               .store = store,
                               .keep_given = given(arguments, "keep"),
                               .by_commit = g_strcmp0(value_of(arguments, "by"), "commit") == 0,
                               .keep = keep,
                               .chosen = chosen};
    if (!operands[0] && !choose_runs(&deletion, NULL, error))
        return false;
    for (const char *const *spec = operands; *spec; spec++) {
        if (!choose_runs(&deletion, *spec, error))
            return false;
    }
    if (!delete_chosen(&deletion, error))
        return false;
    const guint count = g_hash_table_size(chosen);
    printf("Deleted %u run%s\n", count, plural(count));
    return true;
}

/* ---- compact ---- */

static Words size_words(const char *path)
{
    GStatBuf status = {0};
    g_stat(path, &status);
    return amount_words((double)status.st_size, UNIT_SIZE);
}

static bool verb_compact(const Arguments *arguments, const char *const *operands, GError **error)
{
    if (operands[0])
        return fail(error, ERROR_USAGE, "runs compact takes no run; --store names the store");
    const char *path = store_path_from(arguments);
    const Words before = size_words(path);
    if (!store_compact(path, error))
        return false;
    printf("Compacted the store from %s to %s\n", before.text, size_words(path).text);
    return true;
}

/* ---- The command ---- */

typedef struct {
    const char *name;
    /* `operands` are those after the verb, NULL-terminated. */
    bool (*run)(const Arguments *arguments, const char *const *operands, GError **error);
    bool one_operand_at_most;
} Verb;

static const Verb verbs[] = {
    {.name = "list", .run = verb_list, .one_operand_at_most = true},
    {.name = "show", .run = verb_show, .one_operand_at_most = true},
    {.name = "tag", .run = verb_tag},
    {.name = "delete", .run = verb_delete},
    {.name = "compact", .run = verb_compact},
};

static void list_verbs(GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        g_ptr_array_add(names, (gpointer)verbs[i].name);
}

static const Verb *find_verb(const char *name, GError **error)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (strcmp(name, verbs[i].name) == 0)
            return &verbs[i];
        suggestion_offer(&suggestion, verbs[i].name);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    list_verbs(names);
    g_autofree char *listed = alternatives_words(names);
    g_autofree char *advice = suggestion_words(&suggestion, "", "");
    g_set_error(error, PROFKIT_ERROR, ERROR_USAGE, "runs takes %s, not '%s'%s", listed, name, advice);
    return NULL;
}

static bool runs(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count == 0)
        return verb_list(arguments, arguments->operands, error);
    const Verb *verb = find_verb(arguments->operands[0], error);
    if (!verb)
        return false;
    const char *const *operands = arguments->operands + 1;
    if (verb->one_operand_at_most && operands[0] && operands[1])
        return fail(error, ERROR_USAGE, "runs %s takes one run at most", verb->name);
    return verb->run(arguments, operands, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return runs(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option options[] = {
    STORE_OPTION,
    WHERE_OPTION,
    {"keep", "N", "with delete: spare the newest N of the runs named, or of all runs"},
    {"by", "UNIT", "with delete: what --keep counts; a run without a commit tag counts as a commit",
     CHOICES("run", "commit")},
    {"name", "NAME", "with tag: also give the run this name"},
    {"item", "N", "with list and show: the number of rows, or all; tables show 20"},
    {"counter", "NAME", "with show: the counter to describe; the primary one by default",
     .names = NAMES_COUNTER},
    FORMAT_OPTION(),
    OUTPUT_OPTION,
    {0},
};

static const Example examples[] = {
    {"profkit runs", "the newest runs"},
    {"profkit runs show latest~1", "the run before the last, with its peers"},
    {"profkit runs tag latest machine=cluster-a", "add or change a tag"},
    {"profkit runs delete main --keep 50", "all but the newest 50 runs named main"},
    {"profkit runs delete main --keep 50 --by commit", "all but the runs of its newest 50 commits"},
    {"profkit runs compact", "give the space of deleted runs back"},
    {0},
};

const Command runs_command = {
    .name = "runs",
    .operands = "[list [RUN] | show [RUN] | tag RUN KEY=VALUE... | delete RUN... | compact]",
    .summary = "list, show, tag or delete the runs in the store, or compact it",
    .description =
        "Looks after the runs in the store. RUN is an id, a name, latest, latest~N or tag:KEY=VALUE. "
        "Where several runs share a name or tag, show and tag take the newest, and delete asks for --keep. "
        "A tag with no value is removed.",
    .groups = (const OptionGroup[]){{"Options", options}, {0}},
    .examples = examples,
    .names = NAMES_RUN,
    .list_verbs = list_verbs,
    .run = run,
};
