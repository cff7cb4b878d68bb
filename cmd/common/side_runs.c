#include "cmd/common/side_runs.h"

#include "lib/util/plural.h"

/* The search ends after so many runs in a row that are of no use, whatever the size of the store. */
enum { RUNS_SEARCHED = 100 };

static void side_runs_destroy(gpointer pointer)
{
    SideRuns *group = pointer;
    g_free(group->benchmark);
    g_ptr_array_unref(group->runs);
    g_free(group);
}

SideChoice *side_choice_create(void)
{
    SideChoice *choice = g_new(SideChoice, 1);
    *choice = (SideChoice){.groups = g_ptr_array_new_with_free_func(side_runs_destroy),
                           .warnings = g_ptr_array_new_with_free_func(g_free)};
    return choice;
}

void side_choice_destroy(SideChoice *choice)
{
    if (!choice)
        return;
    g_ptr_array_unref(choice->groups);
    g_ptr_array_unref(choice->warnings);
    g_free(choice);
}

void side_choice_add(SideChoice *choice, const char *benchmark, Dataset *dataset)
{
    guint index = 0;
    while (index < choice->groups->len && g_strcmp0(side_choice_at(choice, index)->benchmark, benchmark) != 0)
        index++;
    if (index == choice->groups->len) {
        SideRuns *group = g_new(SideRuns, 1);
        *group = (SideRuns){.benchmark = g_strdup(benchmark),
                            .runs = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy)};
        g_ptr_array_add(choice->groups, group);
    }
    g_ptr_array_insert(side_choice_at(choice, index)->runs, 0, dataset);
}

static const Run *run_at(const SideRuns *group, guint index)
{
    const Dataset *dataset = group->runs->pdata[index];
    return dataset->run;
}

static const Run *newest_of(const SideRuns *group)
{
    return run_at(group, group->runs->len - 1);
}

const Run *side_choice_newest(const SideChoice *choice)
{
    return choice->groups->len > 0 ? newest_of(side_choice_at(choice, 0)) : NULL;
}

bool side_choice_holds(const SideChoice *choice, const Run *run)
{
    for (guint i = 0; run->uuid && i < choice->groups->len; i++) {
        const SideRuns *group = side_choice_at(choice, i);
        for (guint number = 0; number < group->runs->len; number++) {
            if (g_strcmp0(run_at(group, number)->uuid, run->uuid) == 0)
                return true;
        }
    }
    return false;
}

/* ---- Candidates: the runs of the newest one's commit, by benchmark ---- */

typedef struct {
    char *benchmark;
    GArray *ids; /* int64_t, newest first */
} Candidates;

static void candidates_clear(gpointer pointer)
{
    Candidates *candidates = pointer;
    g_free(candidates->benchmark);
    g_array_unref(candidates->ids);
}

static Candidates *candidates_for(GArray *all, const char *benchmark)
{
    for (guint i = 0; i < all->len; i++) {
        if (g_strcmp0(g_array_index(all, Candidates, i).benchmark, benchmark) == 0)
            return &g_array_index(all, Candidates, i);
    }
    const Candidates added = {.benchmark = g_strdup(benchmark),
                              .ids = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    g_array_append_val(all, added);
    return &g_array_index(all, Candidates, all->len - 1);
}

/* The ids (int64_t) that the excluded runs have in the store that is searched. */
static GHashTable *find_excluded(const RunSearch *search, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; search->excluded && i < search->excluded->groups->len; i++) {
        const SideRuns *group = side_choice_at(search->excluded, i);
        for (guint number = 0; number < group->runs->len; number++) {
            int64_t id = 0;
            if (!store_find_uuid(*search->store, run_at(group, number)->uuid, &id, error))
                return NULL;
            g_hash_table_add(ids, g_memdup2(&id, sizeof id));
        }
    }
    return g_steal_pointer(&ids);
}

/* Sets *exhausted if runs older than these might be of use. */
static GArray *sort_into_benchmarks(const RunSearch *search, const GArray *ids, bool *exhausted,
                                    GError **error)
{
    g_autoptr(GHashTable) excluded = find_excluded(search, error);
    if (!excluded)
        return NULL;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Candidates));
    g_array_set_clear_func(all, candidates_clear);
    g_autofree char *newest_commit = NULL;
    guint end = RUNS_SEARCHED;
    for (guint i = 0; i < MIN(end, ids->len); i++) {
        const int64_t id = g_array_index(ids, int64_t, i);
        g_autofree char *commit = NULL;
        if (!store_get_tag(*search->store, id, TAG_COMMIT, &commit, error))
            return NULL;
        if (g_hash_table_contains(excluded, &id) ||
            (commit && g_strcmp0(commit, search->excluded_commit) == 0)) {
            end = i + 1 + RUNS_SEARCHED;
            continue;
        }
        if (all->len == 0)
            newest_commit = g_strdup(commit);
        if (search->only_repeats && g_strcmp0(commit, newest_commit) != 0)
            continue;

        g_autofree char *benchmark = NULL;
        if (!store_get_benchmark(*search->store, id, &benchmark, error))
            return NULL;
        GArray *of_benchmark = candidates_for(all, benchmark)->ids;
        g_array_append_val(of_benchmark, id);
        if (of_benchmark->len <= search->most)
            end = i + 1 + RUNS_SEARCHED;
    }
    *exhausted = end > ids->len;
    return g_steal_pointer(&all);
}

/* An array of Candidates. */
static GArray *find_candidates(const RunSearch *search, const char *spec, GError **error)
{
    for (guint most = 2 * RUNS_SEARCHED;; most *= 4) {
        g_autoptr(GArray) ids = find_runs(search->arguments, *search->store, spec, most, error);
        if (!ids)
            return NULL;
        bool exhausted = false;
        g_autoptr(GArray) all = sort_into_benchmarks(search, ids, &exhausted, error);
        if (!all || !exhausted || ids->len < most)
            return g_steal_pointer(&all);
    }
}

/* ---- What is said ---- */

typedef struct {
    guint unlike;  /* runs that are no repeats of their benchmark's newest */
    guint surplus; /* repeats beyond the most that are pooled */
} LeftOut;

static void warn_of_left_out(SideChoice *choice, const char *spec, LeftOut left_out, guint most)
{
    const Run *newest = side_choice_newest(choice);
    if (left_out.unlike > 0 && !newest->build_id && !dictionary_get(newest->tags, TAG_COMMIT)) {
        g_ptr_array_add(
            choice->warnings,
            g_strdup_printf("only the newest run of '%s' is used, as it has no commit tag or build id; "
                            "to pool repeats, import them with --tag commit=ID, or say --last N",
                            spec));
    } else if (left_out.unlike > 0) {
        g_ptr_array_add(
            choice->warnings,
            g_strdup_printf("left out of '%s': %u run%s of another program or build, with other peers, "
                            "threads or method, or ended early. `import --benchmark` has each kind checked",
                            spec, left_out.unlike, plural(left_out.unlike)));
    }
    if (left_out.surplus > 0) {
        g_ptr_array_add(
            choice->warnings,
            g_strdup_printf("left out of '%s': %u repeat%s older than the newest %u; --last N pools more",
                            spec, left_out.surplus, plural(left_out.surplus), most));
    }
}

static void note_differing_tags(const Run *run, const Run *other, Dictionary *keys)
{
    DICTIONARY_EACH (tag, run->tags) {
        if (g_strcmp0(g_tree_node_value(tag), dictionary_get(other->tags, g_tree_node_key(tag))) != 0)
            dictionary_set(keys, g_tree_node_key(tag), "");
    }
}

static void warn_of_differing_tags(SideChoice *choice, const char *spec)
{
    g_autoptr(GTree) keys = dictionary_create();
    for (guint i = 0; i < choice->groups->len; i++) {
        const SideRuns *group = side_choice_at(choice, i);
        for (guint number = 0; number < group->runs->len; number++) {
            note_differing_tags(run_at(group, number), newest_of(group), keys);
            note_differing_tags(newest_of(group), run_at(group, number), keys);
        }
    }
    DICTIONARY_EACH (node, keys) {
        const char *key = g_tree_node_key(node);
        g_ptr_array_add(
            choice->warnings,
            g_strdup_printf("runs of '%s' are pooled although they differ in the tag %s; --where %s=VALUE "
                            "picks some",
                            spec, key, key));
    }
}

static bool load_benchmark(const RunSearch *search, const Candidates *candidates, SideChoice *choice,
                           LeftOut *left_out, GError **error)
{
    GArray *ids = candidates->ids;
    if (search->only_repeats) {
        const guint found = ids->len;
        if (!store_keep_repeats(*search->store, ids, error))
            return false;
        left_out->unlike += found - ids->len;
        left_out->surplus += ids->len - MIN(ids->len, search->most);
    }
    for (guint i = 0; i < MIN(ids->len, search->most); i++) {
        Dataset *dataset = store_load_run(*search->store, g_array_index(ids, int64_t, i), error);
        if (!dataset)
            return false;
        side_choice_add(choice, candidates->benchmark, dataset);
    }
    return true;
}

SideChoice *choose_side(const RunSearch *search, const char *spec, GError **error)
{
    if (!*search->store)
        *search->store = store_open(search->store_path, STORE_READ, error);
    if (!*search->store)
        return NULL;
    g_autoptr(GArray) all = find_candidates(search, spec, error);
    if (!all)
        return NULL;

    g_autoptr(SideChoice) choice = side_choice_create();
    LeftOut left_out = {0};
    for (guint i = 0; i < all->len; i++) {
        if (!load_benchmark(search, &g_array_index(all, Candidates, i), choice, &left_out, error))
            return NULL;
    }
    warn_of_left_out(choice, spec, left_out, search->most);
    warn_of_differing_tags(choice, spec);
    return g_steal_pointer(&choice);
}
