#include "cmd/common/sides.h"

#include "cmd/common/output.h"
#include "cmd/common/side_runs.h"
#include "lib/util/limits.h"

enum { MOST_REPEATS = 10 };

const Option side_options[] = {
    {"last", "N",
     "pool the newest N runs of each side whatever their code, instead of up to 10 of one commit"},
    WHERE_OPTION,
    {"baseline-store", "FILE", "read the baseline from this store, such as a CI artefact",
     .names = NAMES_FILE},
    STORE_OPTION,
    {0},
};

static SideChoice *read_files(const Arguments *arguments, const char *path, GError **error)
{
    Dataset *dataset = import_one_of_several(arguments, path, NULL, error);
    if (!dataset)
        return NULL;
    SideChoice *choice = side_choice_create();
    side_choice_add(choice, NULL, dataset);
    return choice;
}

/* A spec that could be a run or a folder is the run. */
static SideChoice *open_side(const RunSearch *search, const char *spec, GError **error)
{
    if (is_surely_a_file(spec))
        return read_files(search->arguments, spec, error);
    g_autoptr(GError) cause = NULL;
    SideChoice *choice = choose_side(search, spec, &cause);
    if (choice)
        return choice;
    if (g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_RUN) && g_file_test(spec, G_FILE_TEST_EXISTS))
        return read_files(search->arguments, spec, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

/* Empty if there is no such run. */
static SideChoice *open_base(const RunSearch *search, const char *spec, Sides *sides, GError **error)
{
    g_autoptr(GError) cause = NULL;
    SideChoice *choice = open_side(search, spec, &cause);
    if (choice)
        return choice;
    if (g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_RUN)) {
        sides->missing_base = g_steal_pointer(&cause);
        return side_choice_create();
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

/* The latest run brings the repeats that share its name. If the baseline goes by that name too, only a commit
 * tag can say where one side ends; *whole_commit is then set to it. */
static SideChoice *open_latest(const RunSearch *search, const SideChoice *base, char **whole_commit,
                               GError **error)
{
    g_autoptr(SideChoice) alone = choose_side(search, "latest", error);
    if (!alone)
        return NULL;
    const Run *latest = side_choice_newest(alone);
    const Run *of_base = side_choice_newest(base);
    if (of_base && strcmp(of_base->name, latest->name) == 0) {
        const char *commit = dictionary_get(latest->tags, TAG_COMMIT);
        if (!commit || !side_choice_holds(base, latest))
            return g_steal_pointer(&alone);
        *whole_commit = search->only_repeats ? g_strdup(commit) : NULL;
    }
    return choose_side(search, latest->name, error);
}

static bool sides_overlap(const SideChoice *base, const SideChoice *new)
{
    for (guint i = 0; i < base->groups->len; i++) {
        const GPtrArray *runs = side_choice_at(base, i)->runs;
        for (guint number = 0; number < runs->len; number++) {
            const Dataset *dataset = runs->pdata[number];
            if (side_choice_holds(new, dataset->run))
                return true;
        }
    }
    return false;
}

/* A run on both sides would hide a change, so the baseline makes do with what `without_new` finds. */
static bool separate_sides(const RunSearch *without_new, const char *base_spec, const char *new_spec,
                           SideChoice **base, Sides *sides, GError **error)
{
    g_autoptr(SideChoice) rest = choose_side(without_new, base_spec, error);
    if (!rest)
        return false;

    /* Comparing a run with itself must be asked for: a gate takes it only if both sides are spelt alike. */
    const bool is_gate = given(without_new->arguments, "baseline");
    const bool spelt_alike = g_strcmp0(base_spec, new_spec) == 0;
    const bool nothing_is_left = rest->groups->len == 0;
    if (spelt_alike || (new_spec && nothing_is_left && !is_gate)) {
        say("both sides are the same run%s", side_choice_at(*base, 0)->runs->len > 1 ? "s" : "");
        return true;
    }
    side_choice_destroy(*base);
    *base = g_steal_pointer(&rest);
    if (nothing_is_left) {
        g_set_error(&sides->missing_base, PROFKIT_ERROR, ERROR_NO_RUN,
                    "'%s' is the %s run itself, and there is no earlier one to compare it with", base_spec,
                    new_spec ? "new" : "latest");
    }
    return true;
}

/* ---- Pairing by benchmark ---- */

static Benchmark *find_or_add_benchmark(GPtrArray *benchmarks, const char *name)
{
    for (guint i = 0; i < benchmarks->len; i++) {
        Benchmark *benchmark = benchmarks->pdata[i];
        if (g_strcmp0(benchmark->name, name) == 0)
            return benchmark;
    }
    Benchmark *added = benchmark_create(name);
    g_ptr_array_add(benchmarks, added);
    return added;
}

/* With one benchmark a side, one that has no name, as a file has none, is taken for the other. `diff`
 * compares whichever two it is given. */
static void match_lone_benchmarks(const Arguments *arguments, const SideChoice *base, const SideChoice *new,
                                  Document *document)
{
    if (base->groups->len != 1 || new->groups->len != 1)
        return;
    SideRuns *of_base = side_choice_at(base, 0);
    SideRuns *of_new = side_choice_at(new, 0);
    if (of_base->benchmark && of_new->benchmark && strcmp(of_base->benchmark, of_new->benchmark) != 0) {
        if (given(arguments, "baseline"))
            return;
        document_warn(document, "the runs differ in benchmark: %s in the base, %s in the new side",
                      of_base->benchmark, of_new->benchmark);
    }
    g_free(of_base->benchmark);
    of_base->benchmark = g_strdup(of_new->benchmark);
}

static void take_runs(const SideChoice *choice, Side side, Sides *sides, Document *document)
{
    for (guint i = 0; i < choice->groups->len; i++) {
        const SideRuns *group = side_choice_at(choice, i);
        GPtrArray *runs = find_or_add_benchmark(sides->benchmarks, group->benchmark)->runs[side];
        while (group->runs->len > 0)
            g_ptr_array_add(runs, g_ptr_array_steal_index(group->runs, 0));
    }
    for (guint i = 0; i < choice->warnings->len; i++)
        document_warn(document, "%s", (const char *)choice->warnings->pdata[i]);
}

static void pair_benchmarks(const SideChoice *base, const SideChoice *new, Sides *sides, Document *document)
{
    take_runs(new, SIDE_NEW, sides, document);
    take_runs(base, SIDE_BASE, sides, document);
    const bool none_is_shared = sides->benchmarks->len == base->groups->len + new->groups->len;
    if (none_is_shared && !sides->missing_base) {
        g_set_error(&sides->missing_base, PROFKIT_ERROR, ERROR_NO_RUN,
                    "the sides share no benchmark: the baseline has %s, and the new side %s",
                    benchmark_words(side_choice_at(base, 0)->benchmark),
                    benchmark_words(side_choice_at(new, 0)->benchmark));
    }
}

bool open_sides(const Arguments *arguments, const char *base_spec, const char *new_spec, Document *document,
                Sides *sides, GError **error)
{
    *sides = (Sides){.benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)benchmark_destroy)};
    gint64 most = MOST_REPEATS;
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &most, error))
        return false;
    const RunSearch for_new = {.arguments = arguments,
                               .store_path = store_path_from(arguments),
                               .store = &sides->store,
                               .only_repeats = !given(arguments, "last"),
                               .most = (guint)most};
    RunSearch for_base = for_new;
    if (given(arguments, "baseline-store")) {
        for_base.store_path = value_of(arguments, "baseline-store");
        for_base.store = &sides->baseline_store;
    }

    g_autoptr(SideChoice) base = open_base(&for_base, base_spec, sides, error);
    if (!base)
        return false;
    g_autofree char *new_commit = NULL;
    g_autoptr(SideChoice) new =
        new_spec ? open_side(&for_new, new_spec, error) : open_latest(&for_new, base, &new_commit, error);
    if (!new)
        return false;
    for_base.excluded = new;
    for_base.excluded_commit = new_commit;
    if (sides_overlap(base, new) && !separate_sides(&for_base, base_spec, new_spec, &base, sides, error))
        return false;
    match_lone_benchmarks(arguments, base, new, document);
    pair_benchmarks(base, new, sides, document);
    return true;
}

void sides_release(Sides *sides)
{
    g_clear_pointer(&sides->store, store_close);
    g_clear_pointer(&sides->baseline_store, store_close);
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->benchmarks, g_ptr_array_unref);
    g_clear_error(&sides->missing_base);
    sides_release(sides);
}
