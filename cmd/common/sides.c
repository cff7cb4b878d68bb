#include "cmd/common/sides.h"

#include "cmd/common/output.h"
#include "lib/util/limits.h"
#include "lib/util/plural.h"

/* Repeats are looked for among so many of the newest runs, whatever the size of the store. */
enum { MOST_REPEATS = 10, RUNS_SEARCHED = 100 };

const Option side_options[] = {
    {"last", "N",
     "pool the newest N runs of each side whatever their code, instead of up to 10 of one commit"},
    WHERE_OPTION,
    {"baseline-store", "FILE", "read the baseline from this store, such as a CI artefact",
     .names = NAMES_FILE},
    STORE_OPTION,
    {0},
};

/* Where and how the runs of a side are looked for. */
typedef struct {
    const Arguments *arguments;
    const char *store_path;
    Store **store;             /* opened on first use */
    bool only_repeats;         /* of the newest run found; else the newest runs, whatever their code */
    guint most;                /* runs */
    const GPtrArray *excluded; /* Dataset: runs to pass over, or NULL */
} Search;

static GPtrArray *datasets_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
}

static const Run *run_at(const GPtrArray *datasets, guint index)
{
    const Dataset *dataset = datasets->pdata[index];
    return dataset->run;
}

/* A run that came straight from files has no uuid, and is the same as no other. */
static bool holds_run(const GPtrArray *datasets, const Run *run)
{
    if (!datasets || !run->uuid)
        return false;
    for (guint i = 0; i < datasets->len; i++) {
        if (g_strcmp0(run_at(datasets, i)->uuid, run->uuid) == 0)
            return true;
    }
    return false;
}

/* Newest first. */
static GArray *find_ids(const Search *search, const char *spec, GError **error)
{
    if (!*search->store)
        *search->store = store_open(search->store_path, STORE_READ, error);
    if (!*search->store)
        return NULL;
    guint searched = search->only_repeats ? RUNS_SEARCHED : search->most;
    if (search->excluded)
        searched += search->excluded->len;
    return find_runs(search->arguments, *search->store, spec, searched, error);
}

/* `newest` is the run of ids[first]. */
static bool keep_repeats(const Search *search, const char *spec, const Run *newest, GArray *ids, guint first,
                         GError **error)
{
    const bool has_older_runs = first + 1 < ids->len;
    const bool code_is_known = newest->build_id || dictionary_get(newest->tags, TAG_COMMIT);
    const bool is_second_search = search->excluded != NULL;
    if (has_older_runs && !code_is_known && !is_second_search) {
        say("only the newest run of '%s' is used, as it has no commit tag or build id; to pool repeats, "
            "import them with --tag commit=ID, or say --last N",
            spec);
    }
    return store_keep_repeats(*search->store, ids, first, error);
}

/* Fills `runs`, which is empty, with the oldest first. */
static bool load_runs(const Search *search, const char *spec, GPtrArray *runs, GError **error)
{
    g_autoptr(GArray) ids = find_ids(search, spec, error);
    if (!ids)
        return false;
    for (guint i = 0; i < ids->len && runs->len < search->most; i++) {
        g_autoptr(Dataset) dataset = store_load_run(*search->store, g_array_index(ids, int64_t, i), error);
        if (!dataset)
            return false;
        if (holds_run(search->excluded, dataset->run))
            continue;
        const bool sets_the_code = search->only_repeats && runs->len == 0;
        if (sets_the_code && !keep_repeats(search, spec, dataset->run, ids, i, error))
            return false;
        g_ptr_array_insert(runs, 0, g_steal_pointer(&dataset));
    }
    return true;
}

static bool read_files(const Arguments *arguments, const char *path, GPtrArray *runs, GError **error)
{
    Dataset *dataset = import_one_of_several(arguments, path, NULL, error);
    if (!dataset)
        return false;
    g_ptr_array_add(runs, dataset);
    return true;
}

/* A spec that could be a run or a folder is the run. */
static bool open_side(const Search *search, const char *spec, GPtrArray *runs, GError **error)
{
    if (is_surely_a_file(spec))
        return read_files(search->arguments, spec, runs, error);
    g_autoptr(GError) cause = NULL;
    if (load_runs(search, spec, runs, &cause))
        return true;
    if (g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_RUN) && g_file_test(spec, G_FILE_TEST_EXISTS))
        return read_files(search->arguments, spec, runs, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool open_base(const Search *search, const char *spec, Sides *sides, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (open_side(search, spec, sides->base, &cause))
        return true;
    if (g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_RUN)) {
        sides->missing_base = g_steal_pointer(&cause);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* The latest run brings the repeats that share its name. If the baseline goes by that name too, only a commit
 * tag can say where one side ends. */
static bool open_latest(const Search *search, Sides *sides, GError **error)
{
    Search for_one = *search;
    for_one.only_repeats = false;
    for_one.most = 1;
    g_autoptr(GPtrArray) found = datasets_create();
    if (!load_runs(&for_one, "latest", found, error))
        return false;

    const Run *latest = run_at(found, 0);
    const bool base_has_name =
        sides->base->len > 0 && strcmp(run_at(sides->base, 0)->name, latest->name) == 0;
    const bool base_is_its_commit =
        holds_run(sides->base, latest) && dictionary_get(latest->tags, TAG_COMMIT);
    const bool stands_alone = base_has_name && !base_is_its_commit;
    return load_runs(search, stands_alone ? "latest" : latest->name, sides->new, error);
}

static bool sides_overlap(const Sides *sides)
{
    for (guint i = 0; i < sides->base->len; i++) {
        if (holds_run(sides->new, run_at(sides->base, i)))
            return true;
    }
    return false;
}

/* A run on both sides would hide a change, so the baseline makes do with what is left of it. */
static bool separate_sides(const Search *search, const char *base, const char *new, Sides *sides,
                           GError **error)
{
    Search without_new = *search;
    without_new.excluded = sides->new;
    g_autoptr(GPtrArray) rest = datasets_create();
    if (!load_runs(&without_new, base, rest, error))
        return false;

    /* Comparing a run with itself must be asked for: a gate takes it only if both sides are spelt alike. */
    const bool is_gate = given(search->arguments, "baseline");
    const bool spelt_alike = g_strcmp0(base, new) == 0;
    const bool names_same_runs = new && rest->len == 0;
    if (spelt_alike || (names_same_runs && !is_gate)) {
        say("both sides are the same run%s", plural(sides->base->len));
        return true;
    }
    g_ptr_array_unref(sides->base);
    sides->base = g_steal_pointer(&rest);
    if (sides->base->len == 0) {
        g_set_error(&sides->missing_base, PROFKIT_ERROR, ERROR_NO_RUN,
                    "'%s' is the %s run itself, and there is no earlier one to compare it with", base,
                    new ? "new" : "latest");
    }
    return true;
}

bool open_sides(const Arguments *arguments, const char *base, const char *new, Sides *sides, GError **error)
{
    *sides = (Sides){.base = datasets_create(), .new = datasets_create()};
    gint64 most = MOST_REPEATS;
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &most, error))
        return false;
    const Search for_new = {.arguments = arguments,
                            .store_path = store_path_from(arguments),
                            .store = &sides->store,
                            .only_repeats = !given(arguments, "last"),
                            .most = (guint)most};
    Search for_base = for_new;
    if (given(arguments, "baseline-store")) {
        for_base.store_path = value_of(arguments, "baseline-store");
        for_base.store = &sides->baseline_store;
    }

    if (!open_base(&for_base, base, sides, error))
        return false;
    const bool opened =
        new ? open_side(&for_new, new, sides->new, error) : open_latest(&for_new, sides, error);
    if (!opened)
        return false;
    if (sides_overlap(sides))
        return separate_sides(&for_base, base, new, sides, error);
    return true;
}

void sides_release(Sides *sides)
{
    g_clear_pointer(&sides->store, store_close);
    g_clear_pointer(&sides->baseline_store, store_close);
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->base, g_ptr_array_unref);
    g_clear_pointer(&sides->new, g_ptr_array_unref);
    g_clear_error(&sides->missing_base);
    sides_release(sides);
}
