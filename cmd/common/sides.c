#include "cmd/common/sides.h"

#include "cmd/common/controls.h"
#include "cmd/common/output.h"
#include "lib/util/limits.h"
#include "lib/util/plural.h"

/* Repeats are looked for among so many of the newest runs, whatever the size of the store. */
enum { MOST_REPEATS = 10, RUNS_SEARCHED = 100 };

const Option side_options[] = {
    {"last", "N",
     "pool the newest N runs of each side whatever their code, instead of up to 10 of one commit"},
    {"baseline-store", "FILE", "read the baseline from this store, such as a CI artefact",
     .names = NAMES_FILE},
    STORE_OPTION,
    {0},
};

const Option threshold_options[] = {
    {"max-regression", "PERCENT", "a change of up to this much never counts; 10% by default"},
    {"min-time", "TIME", "nor does one of up to this time (50ms) or share of the run; 1% by default"},
    {"min-count", "N", "nor does one of up to this many calls or executions; 0 by default"},
    {"same-machine", NULL, "both sides ran on one steady machine: take times as they are"},
    {0},
};

bool settings_from(const Arguments *arguments, Settings *settings, GError **error)
{
    for (Setting setting = 0; setting <= SETTING_MIN_COUNT; setting++) {
        if (!given(arguments, setting_names[setting]))
            continue;
        g_autofree char *text = setting == SETTING_METRIC
                                    ? joined_values(arguments, "metric", ",")
                                    : g_strdup(value_of(arguments, setting_names[setting]));
        if (!settings_parse(settings, setting, text, error)) {
            g_prefix_error(error, "--");
            return false;
        }
    }
    return true;
}

static GPtrArray *datasets_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
}

Sides sides_start(void)
{
    return (Sides){.base = datasets_create(), .new = datasets_create()};
}

typedef struct {
    const Arguments *arguments;
    const char *store_path;
    Store **store;
    guint last;             /* --last, or 0 */
    const GPtrArray *taken; /* runs to pass over, or NULL */
} Search;

static bool holds_run(const GPtrArray *datasets, const Run *run)
{
    for (guint i = 0; datasets && run->uuid && i < datasets->len; i++) {
        if (g_strcmp0(((const Dataset *)datasets->pdata[i])->run->uuid, run->uuid) == 0)
            return true;
    }
    return false;
}

static bool find_runs(const Search *search, const char *spec, GPtrArray *runs, GError **error)
{
    if (!*search->store && !(*search->store = store_open(search->store_path, STORE_READ, error)))
        return false;
    const guint most = search->last ? search->last : MOST_REPEATS;
    const guint searched =
        (search->last ? search->last : RUNS_SEARCHED) + (search->taken ? search->taken->len : 0);
    g_autoptr(GArray) ids = store_find_runs(*search->store, spec, searched, error);
    for (guint i = 0; ids && i < ids->len && runs->len < most; i++) {
        g_autoptr(Dataset) dataset = store_load_run(*search->store, g_array_index(ids, int64_t, i), error);
        if (!dataset)
            return false;
        if (holds_run(search->taken, dataset->run))
            continue;
        g_ptr_array_insert(runs, 0, g_steal_pointer(&dataset));
        if (runs->len > 1 || search->last)
            continue;
        const Run *newest = ((const Dataset *)runs->pdata[0])->run;
        if (i + 1 < ids->len && !search->taken && !newest->build_id &&
            !dictionary_get(newest->tags, TAG_COMMIT)) {
            say("only the newest run of '%s' is used, as it has no commit tag or build id; to pool repeats, "
                "import them with --tag commit=ID, or say --last N",
                spec);
        }
        if (!store_keep_repeats(*search->store, ids, i, error))
            return false;
    }
    return ids != NULL;
}

static bool open_side(const Search *search, const char *spec, GPtrArray *runs, GError **error)
{
    if (!is_surely_a_file(spec)) {
        g_autoptr(GError) cause = NULL;
        if (find_runs(search, spec, runs, &cause))
            return true;
        if (cause->code != ERROR_NO_RUN || !g_file_test(spec, G_FILE_TEST_EXISTS)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    Dataset *dataset =
        import_paths(search->arguments, (const char *const[]){spec, NULL}, (ImportOptions){0}, error);
    if (!dataset)
        return false;
    g_free(dataset->run->name);
    dataset->run->name = g_strdup(spec);
    g_ptr_array_add(runs, dataset);
    return true;
}

/* The latest run brings the repeats that share its name. If the baseline goes by that name too, only a commit
 * tag can say where one side ends. */
static bool open_latest(Search search, const GPtrArray *base, GPtrArray *runs, GError **error)
{
    const guint last = search.last;
    g_autoptr(GPtrArray) latest = datasets_create();
    search.last = 1;
    if (!find_runs(&search, "latest", latest, error))
        return false;
    const Run *run = ((const Dataset *)latest->pdata[0])->run;
    const char *name = run->name;
    const bool same_name = base->len && strcmp(((const Dataset *)base->pdata[0])->run->name, name) == 0;
    search.last = last;
    const bool whole_commit = holds_run(base, run) && dictionary_get(run->tags, TAG_COMMIT);
    return find_runs(&search, same_name && !whole_commit ? "latest" : name, runs, error);
}

static bool overlap(const Sides *sides)
{
    for (guint i = 0; i < sides->base->len; i++) {
        if (holds_run(sides->new, ((const Dataset *)sides->base->pdata[i])->run))
            return true;
    }
    return false;
}

/* A run on both sides would hide a change, so the baseline makes do with what is left of it. */
static bool separate(Search search, const char *base, const char *new, Sides *sides, GError **error)
{
    g_autoptr(GPtrArray) rest = datasets_create();
    search.taken = sides->new;
    if (!find_runs(&search, base, rest, error))
        return false;
    if (new && (strcmp(base, new) == 0 || (!rest->len && !given(search.arguments, "baseline")))) {
        say("both sides are the same run%s", plural(sides->base->len));
        return true;
    }
    g_ptr_array_set_size(sides->base, 0);
    g_ptr_array_extend_and_steal(sides->base, g_steal_pointer(&rest));
    return sides->base->len ||
           fail(error, ERROR_NO_RUN,
                "'%s' is the %s run itself, and there is no earlier one to compare it with", base,
                new ? "new" : "latest");
}

bool open_sides(const Arguments *arguments, const char *base, const char *new, Sides *sides, GError **error)
{
    *sides = sides_start();
    gint64 last = 0;
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &last, error))
        return false;
    const Search own = {arguments, store_path_from(arguments), &sides->store, (guint)last};
    const Search other = {arguments, value_of(arguments, "baseline-store"), &sides->baseline_store,
                          (guint)last};
    const Search *baseline = other.store_path ? &other : &own;
    g_autoptr(GError) missing = NULL;
    if (!open_side(baseline, base, sides->base, &missing) && missing->code != ERROR_NO_RUN) {
        g_propagate_error(error, g_steal_pointer(&missing));
        return false;
    }
    if (!(new ? open_side(&own, new, sides->new, error) : open_latest(own, sides->base, sides->new, error))) {
        g_ptr_array_set_size(sides->new, 0);
        return false;
    }
    if (missing) {
        g_propagate_error(error, g_steal_pointer(&missing));
        return false;
    }

    return !overlap(sides) || separate(*baseline, base, new, sides, error);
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
    sides_release(sides);
}
