#include "lib/import/join_counts.h"

#include "lib/import/match_sources.h"
#include "lib/source/line_index.h"
#include "lib/util/plural.h"

#define NOTE_AMBIGUOUS "ambiguous counts"
#define NOTE_OTHER_VERSION "counts of another version"

void joined_counts_clear(JoinedCounts *joined)
{
    rows_clear(&joined->rows);
}

static bool check_can_join(const Dataset *timed, const Dataset *counts, GError **error)
{
    if (!dataset_has(counts, KIND_LINE_COUNT) || counter_is_measured(&counts->counter)) {
        return fail(error, ERROR_INPUT,
                    "--into adds line counts (gcov, lcov or tcov) to a run, and these files are %s; import "
                    "them as a run of their own",
                    counts->run->format);
    }
    if (!counter_is_measured(&timed->counter)) {
        return fail(
            error, ERROR_INPUT,
            "--into joins counts to a run with times, and this one (%s) has only counts; to add counts "
            "up, name all their files in one import",
            timed->run->format);
    }
    return true;
}

static bool load_what_is_joined(Dataset *timed, GError **error)
{
    static const Kind kinds[] = {KIND_ROUTINE, KIND_LINE, KIND_LINE_COUNT};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!dataset_summary(timed, kinds[i], error))
            return false;
    }
    return dataset_peers(timed, error) != NULL;
}

/* NULL if no match is ambiguous. */
static char *describe_first_ambiguity(const GArray *matches)
{
    for (guint i = 0; i < matches->len; i++) {
        const SourceMatch *match = &g_array_index(matches, SourceMatch, i);
        if (match->rival) {
            return g_strdup_printf("matching %s to %s is ambiguous, as %s fits as well; say which is which "
                                   "with --path-map OLD=NEW",
                                   match->path, match->target, match->rival);
        }
    }
    return NULL;
}

static void count_files(const GArray *matches, JoinedCounts *joined)
{
    for (guint i = 0; i < matches->len; i++) {
        const SourceMatch *match = &g_array_index(matches, SourceMatch, i);
        if (match->rival)
            continue;
        joined->files++;
        if (match->target)
            joined->matched_files++;
    }
}

static bool fail_nothing_matched(const GArray *matches, GError **error)
{
    g_autofree char *ambiguity = describe_first_ambiguity(matches);
    if (ambiguity)
        return fail(error, ERROR_INPUT, "%s", ambiguity);
    return fail(error, ERROR_INPUT,
                "none of the counted sources (such as %s) is a source of the run. If they are the same under "
                "other names, give --path-map OLD=NEW; the profiled program must be built with -g",
                g_array_index(matches, SourceMatch, 0).path);
}

static void note_files_left_out(Run *run, const GArray *matches, const JoinedCounts *joined)
{
    g_tree_remove(run->notes, NOTE_AMBIGUOUS);
    g_autofree char *ambiguity = describe_first_ambiguity(matches);
    if (!ambiguity)
        return;
    const guint left_out = matches->len - joined->files;
    run_note(run, NOTE_AMBIGUOUS, "The counts of %u source%s were left out: %s.", left_out, plural(left_out),
             ambiguity);
}

static char *routine_key(const char *symbol, const char *file)
{
    return g_strconcat(symbol, "\n", file, NULL);
}

/* From routine_key to Routine. */
static GHashTable *index_routines(const Catalog *catalog)
{
    GHashTable *routines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        Routine *routine = catalog_routine(catalog, id);
        if (routine->file)
            g_hash_table_insert(routines, routine_key(routine->symbol, routine->file), routine);
    }
    return routines;
}

/* The run's own routine of that symbol and file if it has one, so that a routine is not known twice. */
static Id copy_routine(Catalog *catalog, GHashTable *known_routines, const Routine *routine, const char *file)
{
    if (!routine)
        return NO_ID;
    g_autofree char *key = routine_key(routine->symbol, file);
    Routine *known = g_hash_table_lookup(known_routines, key);
    if (known) {
        if (!known->end_line)
            known->end_line = routine->end_line;
        return known->id;
    }
    Routine copy = *routine;
    copy.file = file;
    const Routine *namesake = catalog_routine(catalog, catalog_find_routine(catalog, &copy));
    if (namesake && namesake->file)
        copy.scope = file;
    return catalog_add_routine(catalog, &copy);
}

/* Adds rows for the new counts. Gives the set of their files, as ids of the run's catalog. */
static GHashTable *add_new_counts(Dataset *timed, const Dataset *counts, const GArray *matches,
                                  JoinedCounts *joined)
{
    const Catalog *from = counts->catalog;
    Catalog *to = timed->catalog;
    GHashTable *files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known_routines = index_routines(to);
    /* The lines of a routine follow one another, so its file and itself are looked up once for all. */
    ItemKey previous = {0};
    ItemKey key = {0};
    for (Id id = 1; id <= catalog_last_item(from, KIND_LINE_COUNT); id++) {
        const Item *item = catalog_item(from, KIND_LINE_COUNT, id);
        const Tally *tally = summary_tally(counts->summaries[KIND_LINE_COUNT], id);
        if (!tally)
            continue;
        if (item->key.file != previous.file || item->key.routine != previous.routine) {
            const SourceMatch *match = source_match_of(matches, item->key.file);
            if (match->rival)
                continue;
            const char *path = match->target ? match->target : match->path;
            key.file = catalog_add_text(to, path);
            key.routine = copy_routine(to, known_routines, catalog_routine(from, item->key.routine), path);
            g_hash_table_add(files, GUINT_TO_POINTER(key.file));
            previous = item->key;
        }
        key.line = item->key.line;
        key.label = catalog_add_text(to, catalog_text(from, item->key.label));
        Item *copy = catalog_item(to, KIND_LINE_COUNT, catalog_add_item(to, KIND_LINE_COUNT, key));
        copy->flags = item->flags;
        if (item->text)
            copy->text = catalog_keep(to, item->text);
        rows_add(&joined->rows, copy->id, 0)[SLOT_CALLS] = tally->sums[SLOT_CALLS];
        joined->lines++;
    }
    return files;
}

/* Adds rows for the counts that the run has of other files. */
static void keep_old_counts(const Dataset *timed, GHashTable *new_files, JoinedCounts *joined)
{
    g_autoptr(GHashTable) replaced_files = g_hash_table_new(NULL, NULL);
    const Summary *summary = timed->summaries[KIND_LINE_COUNT];
    for (Id id = 1; id <= summary_last_item(summary); id++) {
        const Tally *tally = summary_tally(summary, id);
        if (!tally)
            continue;
        const Id file = catalog_item(timed->catalog, KIND_LINE_COUNT, id)->key.file;
        if (g_hash_table_contains(new_files, GUINT_TO_POINTER(file))) {
            g_hash_table_add(replaced_files, GUINT_TO_POINTER(file));
        } else {
            rows_add(&joined->rows, id, 0)[SLOT_CALLS] = tally->sums[SLOT_CALLS];
        }
    }
    joined->replaced_files = g_hash_table_size(replaced_files);
}

static bool replace_summary(Dataset *timed, const Rows *rows_of_lowest_peer, GError **error)
{
    g_autoptr(Summary) summary = summary_create(KIND_LINE_COUNT);
    const Rows no_rows = {0};
    for (guint i = 0; i < timed->peers->len; i++) {
        const int32_t rank = g_array_index(timed->peers, PeerInfo, i).rank;
        if (!summary_add_peer(summary, rank, i == 0 ? rows_of_lowest_peer : &no_rows, error))
            return false;
    }
    summary_settle(summary);
    summary_destroy(timed->summaries[KIND_LINE_COUNT]);
    timed->summaries[KIND_LINE_COUNT] = g_steal_pointer(&summary);
    return summary_total(timed->summaries[KIND_LINE_COUNT], &timed->totals[KIND_LINE_COUNT], error);
}

static void copy_notes_and_sources(Run *timed, const Run *counts)
{
    dictionary_set(timed->facts, "line counts", counts->format);
    DICTIONARY_EACH (note, counts->notes)
        dictionary_set(timed->notes, g_tree_node_key(note), g_tree_node_value(note));
    DICTIONARY_EACH (source, counts->sources) {
        if (!dictionary_get(timed->sources, g_tree_node_key(source)))
            dictionary_set(timed->sources, g_tree_node_key(source), g_tree_node_value(source));
    }
}

/* A listing's text shows whether the counts are of the source that was profiled. */
static void note_other_version(Dataset *timed, const Rows *counts)
{
    g_autoptr(LineIndex) timed_lines =
        line_index_create(timed->catalog, KIND_LINE, timed->summaries[KIND_LINE]);
    g_tree_remove(timed->run->notes, NOTE_OTHER_VERSION);
    for (size_t i = 0; i < counts->count; i++) {
        const Item *counted = catalog_item(timed->catalog, KIND_LINE_COUNT, counts->rows[i].item);
        const LineFigure *line = line_index_find(timed_lines, counted->key.file, counted->key.line);
        if (!line || !source_lines_differ(line->item->text, counted->text))
            continue;
        run_note(
            timed->run, NOTE_OTHER_VERSION,
            "%s:%u reads differently in the counts and in the profile: they are of different versions of "
            "the source, and do not line up.",
            catalog_text(timed->catalog, counted->key.file), counted->key.line);
        return;
    }
}

bool join_counts(Dataset *timed, Dataset *counts, const SourcePlaces *places, JoinedCounts *joined,
                 GError **error)
{
    if (!check_can_join(timed, counts, error))
        return false;
    if (!load_what_is_joined(timed, error))
        return false;
    g_autoptr(GArray) matches = match_sources(timed, counts, places);
    count_files(matches, joined);
    if (joined->matched_files == 0)
        return fail_nothing_matched(matches, error);
    note_files_left_out(timed->run, matches, joined);

    g_autoptr(GHashTable) new_files = add_new_counts(timed, counts, matches, joined);
    keep_old_counts(timed, new_files, joined);
    if (!rows_combine(&joined->rows, error))
        return false;
    if (!replace_summary(timed, &joined->rows, error))
        return false;
    copy_notes_and_sources(timed->run, counts->run);
    note_other_version(timed, &joined->rows);
    return true;
}
