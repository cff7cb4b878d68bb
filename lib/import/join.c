#include "lib/import/join.h"

#include "lib/import/sources.h"
#include "lib/source/line_index.h"
#include "lib/source/path.h"

#include <string.h>

enum { SAME_PATH = 1000 };

/* What becomes of one file of the counts. */
typedef struct {
    const char *path;
    const char *target; /* the run's file that agrees with it best, or NULL */
    unsigned score;
    const char *rival; /* if not NULL: a file that makes the match ambiguous */
} Match;

typedef struct {
    Dataset *run;
    Dataset *counts;
    const SourcePlaces *places;
    Match *matches; /* by the counts' text id; `path` is NULL for other texts */
    Id last_text;
    bool same_tree; /* some whole path is on both sides, so whole paths that differ are different files */
} Join;

void joined_clear(Joined *joined)
{
    rows_clear(&joined->rows);
}

static bool contents_differ(const Join *join, const char *counted, const char *timed)
{
    g_autofree char *here = source_locate(join->places, join->counts->run, counted);
    g_autofree char *there = source_locate(join->places, join->run->run, timed);
    g_autoptr(SourceText) a = here && there ? source_text_read(here) : NULL;
    g_autoptr(SourceText) b = a ? source_text_read(there) : NULL;
    return b && strcmp(a->checksum, b->checksum) != 0;
}

/* 0 if they are different files. A path that is the end of the other beats one that shares as many parts. */
static unsigned score_of(const Join *join, const char *counted, const char *timed)
{
    g_autofree char *a = source_map_path(join->places, counted), *b = source_map_path(join->places, timed);
    if (strcmp(a, b) == 0 || strcmp(a, timed) == 0 || strcmp(counted, b) == 0)
        return SAME_PATH;
    const unsigned shared = MIN(source_paths_agree(a, b), SAME_PATH / 2 - 1);
    if (!shared || source_path_ends(a, b))
        return shared ? 2 * shared + 1 : 0;
    return join->same_tree || contents_differ(join, counted, timed) ? 0 : 2 * shared;
}

static void offer_namesakes(const Join *join, Match *match, GHashTable *by_stem, const char *path)
{
    g_autofree char *stem = source_stem(path);
    const GPtrArray *namesakes = g_hash_table_lookup(by_stem, stem);
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const unsigned score = score_of(join, match->path, namesakes->pdata[i]);
        if (score > match->score) {
            *match = (Match){match->path, namesakes->pdata[i], score, NULL};
        } else if (score && score == match->score && match->target != namesakes->pdata[i]) {
            match->rival = namesakes->pdata[i];
        }
    }
}

/* Of several counted files that want one of the run's, the best has it. */
static void settle_claims(const Join *join)
{
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (Match *match = join->matches; match <= join->matches + join->last_text; match++) {
        const Match *holder = match->target ? g_hash_table_lookup(best, match->target) : NULL;
        if (match->target && (!holder || match->score > holder->score))
            g_hash_table_insert(best, (gpointer)match->target, match);
    }
    for (Match *match = join->matches; match <= join->matches + join->last_text; match++) {
        Match *holder = match->target ? g_hash_table_lookup(best, match->target) : NULL;
        if (!holder || holder == match)
            continue;
        if (match->score < holder->score) {
            *match = (Match){.path = match->path};
        } else if (!match->rival) {
            match->rival = holder->path;
            holder->rival = holder->rival ? holder->rival : match->path;
        }
    }
}

static void match_files(Join *join)
{
    const Catalog *catalog = join->counts->catalog;
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_LINE_COUNT); id++) {
        const Id file = catalog_item(catalog, KIND_LINE_COUNT, id)->key.file;
        join->matches[file].path = catalog_text(catalog, file);
    }
    g_autoptr(GHashTable) by_stem = sources_by_stem(join->run, false);
    for (Match *match = join->matches; match <= join->matches + join->last_text; match++) {
        g_autofree char *stem =
            match->path && g_path_is_absolute(match->path) ? source_stem(match->path) : NULL;
        GPtrArray *namesakes = stem ? g_hash_table_lookup(by_stem, stem) : NULL;
        join->same_tree |= namesakes && !g_str_has_prefix(match->path, "/usr/") &&
                           g_ptr_array_find_with_equal_func(namesakes, match->path, g_str_equal, NULL);
    }
    for (Match *match = join->matches; match <= join->matches + join->last_text; match++) {
        if (!match->path)
            continue;
        g_autofree char *mapped = source_map_path(join->places, match->path);
        offer_namesakes(join, match, by_stem, mapped);
        offer_namesakes(join, match, by_stem, match->path);
    }
    settle_claims(join);
}

static bool check_matches(const Join *join, Joined *joined, GError **error)
{
    const Match *ambiguous = NULL, *any = NULL;
    unsigned left_out = 0;
    for (const Match *match = join->matches; match <= join->matches + join->last_text; match++) {
        any = any || !match->path ? any : match;
        ambiguous = ambiguous || !match->rival ? ambiguous : match;
        left_out += match->rival != NULL;
        joined->files += match->path && !match->rival;
        joined->matched_files += match->target && !match->rival;
    }
    g_autofree char *doubt =
        ambiguous
            ? g_strdup_printf("matching %s to %s is ambiguous, as %s fits as well; say which is which with "
                              "--path-map OLD=NEW",
                              ambiguous->path, ambiguous->target, ambiguous->rival)
            : NULL;
    if (!joined->matched_files && doubt)
        return fail(error, ERROR_INPUT, "%s", doubt);
    if (!joined->matched_files) {
        return fail(
            error, ERROR_INPUT,
            "none of the counted sources (such as %s) is a source of the run. If they are the same under "
            "other names, give --path-map OLD=NEW; the profiled program must be built with -g",
            any ? any->path : "");
    }
    g_tree_remove(join->run->run->notes, "ambiguous counts");
    if (doubt) {
        run_note(join->run->run, "ambiguous counts", "The counts of %u source%s were left out: %s.", left_out,
                 left_out == 1 ? "" : "s", doubt);
    }
    return true;
}

/* The run's routine of that symbol if it has one, so that a routine is not known twice. */
static Id carry_routine(Catalog *catalog, GHashTable *by_symbol, const Routine *routine, const char *file)
{
    if (!routine)
        return NO_ID;
    g_autofree char *key = g_strconcat(routine->symbol, "\n", file, NULL);
    Routine *known = g_hash_table_lookup(by_symbol, key);
    if (known) {
        known->end_line = known->end_line ? known->end_line : routine->end_line;
        return known->id;
    }
    Routine copy = *routine;
    copy.file = file;
    const Routine *namesake = catalog_routine(catalog, catalog_find_routine(catalog, &copy));
    if (namesake && namesake->file)
        copy.scope = file;
    return catalog_add_routine(catalog, &copy);
}

static GHashTable *index_routines(const Catalog *catalog)
{
    GHashTable *by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        Routine *routine = catalog_routine(catalog, id);
        if (routine->file)
            g_hash_table_insert(by_symbol, g_strconcat(routine->symbol, "\n", routine->file, NULL), routine);
    }
    return by_symbol;
}

/* Adds the new rows, and the files that they are of to `brought`. */
static void carry_counts(const Join *join, Joined *joined, GHashTable *brought)
{
    const Catalog *from = join->counts->catalog;
    Catalog *to = join->run->catalog;
    g_autoptr(GHashTable) by_symbol = index_routines(to);
    ItemKey previous = {0}, key = {0};
    for (Id id = 1; id <= catalog_last_item(from, KIND_LINE_COUNT); id++) {
        const Item *item = catalog_item(from, KIND_LINE_COUNT, id);
        const Tally *tally = summary_tally(join->counts->summaries[KIND_LINE_COUNT], id);
        const Match *match = &join->matches[item->key.file];
        if (!tally || match->rival)
            continue;
        if (item->key.file != previous.file || item->key.routine != previous.routine) {
            key.file = catalog_add_text(to, match->target ? match->target : match->path);
            key.routine = carry_routine(to, by_symbol, catalog_routine(from, item->key.routine),
                                        catalog_text(to, key.file));
            g_hash_table_add(brought, GUINT_TO_POINTER(key.file));
        }
        previous = item->key;
        key.line = item->key.line;
        key.label = catalog_add_text(to, catalog_text(from, item->key.label));
        Item *carried = catalog_item(to, KIND_LINE_COUNT, catalog_add_item(to, KIND_LINE_COUNT, key));
        carried->flags = item->flags;
        carried->text = item->text ? catalog_keep(to, item->text) : carried->text;
        rows_add(&joined->rows, carried->id, 0)[SLOT_CALLS] = tally->sums[SLOT_CALLS];
        joined->lines++;
    }
}

static void keep_other_counts(const Dataset *run, GHashTable *brought, Joined *joined)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
    const Summary *summary = run->summaries[KIND_LINE_COUNT];
    for (Id id = 1; id <= summary_last_item(summary); id++) {
        const Tally *tally = summary_tally(summary, id);
        gpointer file = GUINT_TO_POINTER(catalog_item(run->catalog, KIND_LINE_COUNT, id)->key.file);
        if (tally && g_hash_table_contains(brought, file)) {
            g_hash_table_add(replaced, file);
        } else if (tally) {
            rows_add(&joined->rows, id, 0)[SLOT_CALLS] = tally->sums[SLOT_CALLS];
        }
    }
    joined->replaced_files = g_hash_table_size(replaced);
}

static bool summarise(Dataset *run, const Rows *rows, GError **error)
{
    g_autoptr(Summary) summary = summary_create(KIND_LINE_COUNT);
    for (guint i = 0; i < run->peers->len; i++) {
        if (!summary_add_peer(summary, g_array_index(run->peers, PeerInfo, i).rank, i ? &(Rows){0} : rows,
                              error))
            return false;
    }
    summary_settle(summary);
    summary_destroy(run->summaries[KIND_LINE_COUNT]);
    run->summaries[KIND_LINE_COUNT] = g_steal_pointer(&summary);
    return summary_total(run->summaries[KIND_LINE_COUNT], &run->totals[KIND_LINE_COUNT], error);
}

/* A listing's text shows whether the counts are of the source that was profiled. */
static void compare_texts(Dataset *run, const Rows *rows)
{
    g_autoptr(LineIndex) timed = line_index_create(run->catalog, KIND_LINE, run->summaries[KIND_LINE]);
    g_tree_remove(run->run->notes, "counts of another version");
    for (size_t i = 0; i < rows->count; i++) {
        const Item *item = catalog_item(run->catalog, KIND_LINE_COUNT, rows->rows[i].item);
        const LineFigure *line = line_index_find(timed, item->key.file, item->key.line);
        if (!line || !source_lines_differ(line->item->text, item->text))
            continue;
        run_note(
            run->run, "counts of another version",
            "%s:%u reads differently in the counts and in the profile: they are of different versions of "
            "the source, and do not line up.",
            catalog_text(run->catalog, item->key.file), item->key.line);
        return;
    }
}

bool join_counts(Dataset *run, Dataset *counts, const SourcePlaces *places, Joined *joined, GError **error)
{
    if (!dataset_has(counts, KIND_LINE_COUNT) || counts->run->clock != RUN_CLOCK_NONE) {
        return fail(
            error, ERROR_INPUT,
            "--into adds line counts (gcov, lcov or tcov) to a run, and these files are %s; import them "
            "as a run of their own",
            counts->run->format);
    }
    if (!dataset_peers(run, error) || !dataset_summary(run, KIND_ROUTINE, error) ||
        !dataset_summary(run, KIND_LINE, error) || !dataset_summary(run, KIND_LINE_COUNT, error))
        return false;
    if (run->run->clock == RUN_CLOCK_NONE) {
        return fail(
            error, ERROR_INPUT,
            "--into joins counts to a run with times, and this one (%s) has only counts; to add counts "
            "up, name all their files in one import",
            run->run->format);
    }
    const Id last_text = catalog_last_text(counts->catalog);
    g_autofree Match *matches = g_new0(Match, (size_t)last_text + 1);
    Join join = {run, counts, places, matches, last_text, false};
    match_files(&join);
    if (!check_matches(&join, joined, error))
        return false;

    g_autoptr(GHashTable) brought = g_hash_table_new(NULL, NULL);
    carry_counts(&join, joined, brought);
    keep_other_counts(run, brought, joined);
    if (!rows_combine(&joined->rows, error) || !summarise(run, &joined->rows, error))
        return false;
    DICTIONARY_EACH (node, counts->run->notes)
        dictionary_set(run->run->notes, g_tree_node_key(node), g_tree_node_value(node));
    dictionary_set(run->run->facts, "line counts", counts->run->format);
    compare_texts(run, &joined->rows);
    DICTIONARY_EACH (node, counts->run->sources)
        if (!dictionary_get(run->run->sources, g_tree_node_key(node)))
            dictionary_set(run->run->sources, g_tree_node_key(node), g_tree_node_value(node));
    return true;
}
