#include "lib/import/plan.h"

#include "lib/util/plural.h"

enum { NAMES_LISTED = 3, GROUPS_LISTED = 12 };

void plan_destroy(Plan *plan)
{
    if (!plan)
        return;
    g_clear_pointer(&plan->found, g_ptr_array_unref);
    g_ptr_array_unref(plan->files);
    g_array_unref(plan->units);
    g_ptr_array_unref(plan->bad);
    g_free(plan->whole_list);
    g_free(plan);
}

static guint shard_start(const ImportOptions *options, uint32_t shard, guint count)
{
    return (guint)((uint64_t)count * shard / MAX(options->shard.count, 1));
}

static const Format *first_format(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        if (file_at(files, i)->format && !file_at(files, i)->format->declined)
            return file_at(files, i)->format;
    }
    return NULL;
}

/* Whether a shard can read its part of the list without knowing what the other files are. */
static bool stands_alone(const Format *format)
{
    return format->role == FILES_ARE_PEERS && !format->unranked;
}

/* Every shard must decide alike, so they all go by the first profile in the list. NULL if there is none. */
static const InputFile *survey_first_profile(const ImportOptions *options, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        survey_files(files, i, i + 1, options->format);
        if (file_at(files, i)->format && !file_at(files, i)->format->declined)
            return file_at(files, i);
    }
    return NULL;
}

/* Of all the names, and of one profile's contents, so that shards of a rerun are not mixed with these. */
static char *digest_list(const GPtrArray *files, const InputFile *first, const char *run_name)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    if (run_name)
        g_checksum_update(digest, (const guchar *)run_name, -1);
    for (guint i = 0; i < files->len; i++) {
        const char *slash = strrchr(file_at(files, i)->path, '/');
        const char *name = slash ? slash + 1 : file_at(files, i)->path;
        g_checksum_update(digest, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    g_autoptr(Input) input = first && !first->kept ? input_open(first->path, NULL) : NULL;
    if (input)
        g_checksum_update(digest, (const guchar *)input->data, (gssize)input->size);
    return g_strdup(g_checksum_get_string(digest));
}

/* Where the format allows, a shard opens only its own part of a long list. True if the list was cut to it. */
static bool cut_to_own_part(Plan *plan, const ImportOptions *options)
{
    GPtrArray *files = plan->found;
    const InputFile *first = survey_first_profile(options, files);
    g_free(plan->whole_list);
    plan->whole_list = digest_list(files, first, options->name);
    if (!first || !stands_alone(first->format) || first->identity.rank == NO_RANK || first->identity.started)
        return false;
    const guint start = shard_start(options, options->shard.index, files->len);
    const guint end = shard_start(options, options->shard.index + 1, files->len);
    g_ptr_array_remove_range(files, end, files->len - end);
    g_ptr_array_remove_range(files, 0, start);
    return true;
}

static bool has_folder(const char *const *paths)
{
    while (*paths && !g_file_test(*paths, G_FILE_TEST_IS_DIR))
        paths++;
    return *paths != NULL;
}

/* Takes the list, if there is one. Sets *sharded if it was cut down to this shard's part. */
static bool adopt(Plan *plan, const ImportOptions *options, GPtrArray *files, bool *sharded)
{
    if (!files)
        return false;
    g_clear_pointer(&plan->found, g_ptr_array_unref);
    plan->found = files;
    *sharded = options->shard.count && cut_to_own_part(plan, options);
    survey_files(files, 0, files->len, options->format);
    for (guint i = 0; options->counts_only && i < files->len; i++) {
        InputFile *file = file_at(files, i);
        if (file->name_offset && file->format && file->format->role != FILES_ARE_PARTS)
            file->format = NULL;
    }
    return true;
}

static bool find_by_program(Plan *plan, const ImportOptions *options, bool *sharded, GError **error)
{
    const char *program = options->paths[0];
    const bool exists = file_at(plan->found, 0)->executable;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) files = list_files_of_program(program, options, &cause);
    if (!files && (exists || cause->code == ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (files && files->len) {
        plan->executable = exists ? program : NULL;
        return adopt(plan, options, g_steal_pointer(&files), sharded);
    }
    if (!exists)
        return true; /* the missing file is reported as such */
    return fail(error, ERROR_INPUT,
                "%s is a program, and there is no gmon.out or recorded file of it here; build it "
                "with -pg and run it, "
                "or run `profkit record --method sampling -- %s`",
                program, program);
}

static bool find_files(Plan *plan, const ImportOptions *options, bool *sharded, GError **error)
{
    if (!adopt(plan, options,
               list_files(options->paths, options->paths_are_files ? SEARCH_NOTHING : SEARCH_FOLDERS, error),
               sharded))
        return false;
    const Format *format = first_format(plan->found);
    if (*sharded)
        return true;
    if ((!format || format->role == FILES_ARE_PARTS) && !options->paths_are_files &&
        has_folder(options->paths))
        return adopt(plan, options, list_files(options->paths, SEARCH_DEEP, error), sharded);
    if (plan->found->len == 1 && !options->paths[1] && strcmp(options->paths[0], "-") != 0 &&
        (file_at(plan->found, 0)->executable || !g_file_test(options->paths[0], G_FILE_TEST_EXISTS)))
        return find_by_program(plan, options, sharded, error);
    return true;
}

/* A file's name below its folder with each number as '#': the files of one run share it. */
static char *name_pattern(const InputFile *file)
{
    GString *pattern = g_string_new(NULL);
    for (const char *at = file->path + file->name_offset; *at; at++) {
        if (!g_ascii_isdigit(*at)) {
            g_string_append_c(pattern, *at);
        } else if (!g_ascii_isdigit(at[1])) {
            g_string_append_c(pattern, '#');
        }
    }
    if (g_str_has_suffix(pattern->str, ".gz"))
        g_string_truncate(pattern, pattern->len - strlen(".gz"));
    /* The recorder puts a pid where a process has no rank. */
    g_string_replace(pattern, "_p#-#.out", "_#.out", 1);
    g_string_replace(pattern, "_p#.out", "_#.out", 1);
    return g_string_free(pattern, FALSE);
}

static char *list_names(const GPtrArray *files)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, NAMES_LISTED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", file_at(files, i)->path);
    if (files->len > NAMES_LISTED)
        g_string_append_printf(names, " and %u more", files->len - NAMES_LISTED);
    return g_string_free(names, FALSE);
}

static bool refuse(Plan *plan, const ImportOptions *options, const InputFile *file, GError **error)
{
    g_autofree char *cause =
        file->failure ? g_strdup(file->failure->message)
                      : g_strdup_printf("%s: this is not a profile in any format that profkit reads "
                                        "(`profkit import --help` lists them)",
                                        file->path);
    if (!options->skip_bad) {
        return fail(error, ERROR_INPUT, "%s%s", cause,
                    plan->found->len > 1 ? " (--skip-bad imports the other files)" : "");
    }
    g_ptr_array_add(plan->bad, g_steal_pointer(&cause));
    return true;
}

/* A stranger in a folder is skipped, unless it is named like the profiles there: then it is a damaged one. */
static bool set_strangers_aside(Plan *plan, const ImportOptions *options, GError **error)
{
    const bool any_usable = first_format(plan->found) != NULL;
    g_autoptr(GHashTable) patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < plan->found->len; i++) {
        InputFile *file = file_at(plan->found, i);
        const bool usable = file->format && !(file->format->declined && any_usable);
        g_ptr_array_add(usable ? plan->files : others, file);
        if (usable && file->name_offset)
            g_hash_table_add(patterns, name_pattern(file));
    }

    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    for (guint i = 0; i < others->len; i++) {
        InputFile *file = file_at(others, i);
        g_autofree char *pattern = name_pattern(file);
        if (file->executable && !file->name_offset && !plan->executable) {
            plan->executable = file->path;
        } else if (file->format || (file->name_offset && !g_hash_table_contains(patterns, pattern))) {
            g_ptr_array_add(skipped, file);
        } else if (!refuse(plan, options, file, error)) {
            return false;
        }
    }
    if (skipped->len) {
        g_autofree char *names = list_names(skipped);
        g_ptr_array_add(options->remarks, g_strdup_printf("skipped %u other file%s: %s", skipped->len,
                                                          plural(skipped->len), names));
    }
    return true;
}

/* A rerun on fewer ranks leaves the higher ranks' files of the run before. */
static void drop_stale_files(Plan *plan, const ImportOptions *options)
{
    g_autoptr(GHashTable) newest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->files->len; i++) {
        InputFile *file = file_at(plan->files, i);
        if (!file->identity.started)
            return;
        char *pattern = name_pattern(file);
        InputFile *rival = g_hash_table_lookup(newest, pattern);
        g_hash_table_insert(newest, pattern,
                            rival && rival->identity.started >= file->identity.started ? rival : file);
    }
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    g_autoptr(GPtrArray) all = g_steal_pointer(&plan->files);
    plan->files = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *pattern = name_pattern(file_at(all, i));
        const InputFile *latest = g_hash_table_lookup(newest, pattern);
        g_ptr_array_add(g_strcmp0(latest->identity.job, file_at(all, i)->identity.job) == 0 ? plan->files
                                                                                            : stale,
                        file_at(all, i));
    }
    if (stale->len) {
        g_autofree char *names = list_names(stale);
        g_ptr_array_add(options->remarks, g_strdup_printf("skipped %u file%s left by an earlier run: %s",
                                                          stale->len, plural(stale->len), names));
    }
}

/* What tells the file's run from another's, in words. */
static char *describe_run_of(const InputFile *file)
{
    if (file->format->role == FILES_ARE_PARTS)
        return g_strdup("line counts");
    g_autofree char *pattern = file->name_offset ? name_pattern(file) : NULL;
    const char *job = file->identity.job;
    return g_strdup_printf("%s%s%s%s%s", file->format->name, pattern ? " named " : "", pattern ? pattern : "",
                           job ? ", " : "", job ? job : "");
}

static bool check_one_run(const Plan *plan, GError **error)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < plan->files->len; i++) {
        g_autofree char *run = describe_run_of(file_at(plan->files, i));
        GPtrArray *group = g_hash_table_lookup(groups, run);
        if (!group) {
            g_ptr_array_add(order, run);
            g_hash_table_insert(groups, g_steal_pointer(&run), group = g_ptr_array_new());
        }
        g_ptr_array_add(group, file_at(plan->files, i));
    }
    if (order->len <= 1)
        return true;
    g_autoptr(GString) listing = g_string_new(NULL);
    for (guint i = 0; i < MIN(order->len, GROUPS_LISTED); i++) {
        g_autofree char *names = list_names(g_hash_table_lookup(groups, order->pdata[i]));
        g_string_append_printf(listing, "\n  %s: %s", (const char *)order->pdata[i], names);
    }
    return fail(error, ERROR_INPUT,
                "these are %u different runs or kinds of file; name the files of one (`import --into` joins "
                "line counts to a run):%s%s",
                order->len, listing->str, order->len > GROUPS_LISTED ? "\n  ..." : "");
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(InputFile *const *)a)->identity.rank, (*(InputFile *const *)b)->identity.rank);
}

static void form_units(Plan *plan)
{
    const FileRole role = file_at(plan->files, 0)->format->role;
    if (role == FILES_ARE_THREADS)
        g_ptr_array_sort(plan->files, compare_ranks);
    /* Peers without a rank, such as a rank's forked children, are numbered after those with one. */
    int32_t next_free = 0;
    for (guint i = 0; i < plan->files->len; i++)
        next_free = MAX(next_free, file_at(plan->files, i)->identity.rank + 1);
    for (guint i = 0; i < plan->files->len; i++) {
        const int32_t rank = file_at(plan->files, i)->identity.rank;
        const bool joins =
            i > 0 && (role == FILES_ARE_PARTS || (role == FILES_ARE_THREADS && rank != NO_RANK &&
                                                  rank == file_at(plan->files, i - 1)->identity.rank));
        const ImportUnit unit = {i, 1, rank == NO_RANK && !joins ? next_free++ : rank};
        if (joins) {
            g_array_index(plan->units, ImportUnit, plan->units->len - 1).count++;
        } else {
            g_array_append_val(plan->units, unit);
        }
    }
}

static void keep_own_units(Plan *plan, const ImportOptions *options)
{
    const guint end = shard_start(options, options->shard.index + 1, plan->units->len);
    const guint start = shard_start(options, options->shard.index, plan->units->len);
    g_array_set_size(plan->units, end);
    if (start)
        g_array_remove_range(plan->units, 0, start);
}

static bool check_not_empty(const Plan *plan, const ImportOptions *options, GError **error)
{
    if (plan->files->len)
        return true;
    if (plan->bad->len) {
        return fail(error, ERROR_INPUT, "no file could be read; the first: %s",
                    (const char *)plan->bad->pdata[0]);
    }
    for (guint i = 0; i < plan->found->len; i++) {
        if (file_at(plan->found, i)->failure) {
            return fail(error, ERROR_INPUT, "%s%s: no profile was found there. %s", options->paths[0],
                        options->paths[1] ? " ..." : "", file_at(plan->found, i)->failure->message);
        }
    }
    return fail(error, ERROR_INPUT,
                "%s%s: no profile was found there (`profkit import --help` lists the formats)",
                options->paths[0], options->paths[1] ? " ..." : "");
}

Plan *plan_create(const ImportOptions *options, GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){.files = g_ptr_array_new(),
                   .units = g_array_new(FALSE, FALSE, sizeof(ImportUnit)),
                   .bad = g_ptr_array_new_with_free_func(g_free)};
    bool sharded = false;
    if (!find_files(plan, options, &sharded, error) || !set_strangers_aside(plan, options, error))
        return NULL;
    drop_stale_files(plan, options);
    if ((!sharded && !check_not_empty(plan, options, error)) || !check_one_run(plan, error))
        return NULL;
    if (plan->files->len)
        form_units(plan);
    if (options->shard.count && !sharded)
        keep_own_units(plan, options);
    return g_steal_pointer(&plan);
}
