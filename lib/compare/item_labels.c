#include "lib/compare/item_labels.h"

#include "lib/compare/line_matching.h"
#include "lib/model/namesakes.h"
#include "lib/model/short_name.h"
#include "lib/select/routine_words.h"
#include "lib/source/path.h"
#include "lib/util/limits.h"

enum { TEXT_BLOCK_BYTES = 4096 };

struct ItemLabels {
    const RunSet *set;
    Namesakes *namesakes;
    GStringChunk *texts;
};

ItemLabels *item_labels_create(const RunSet *set)
{
    ItemLabels *labels = g_new(ItemLabels, 1);
    *labels = (ItemLabels){
        .set = set, .namesakes = namesakes_create(), .texts = g_string_chunk_new(TEXT_BLOCK_BYTES)};
    for (Id id = 1; id <= catalog_last_routine(set->catalog); id++) {
        const Routine *routine = catalog_routine(set->catalog, id);
        namesakes_add(labels->namesakes, routine->name, routine);
    }
    return labels;
}

void item_labels_destroy(ItemLabels *labels)
{
    if (!labels)
        return;
    namesakes_destroy(labels->namesakes);
    g_string_chunk_free(labels->texts);
    g_free(labels);
}

/* The innermost routines, with "..." for any further out. */
static char *path_label(const RunSet *set, Id path)
{
    const unsigned depth = set->selection->for_people ? set->selection->depth : LIMIT_LISTED_FRAMES;
    GString *label = g_string_new(NULL);
    for (unsigned shown = 0; path && shown < depth; shown++) {
        const ItemKey *key = &catalog_item(set->catalog, KIND_PATH, path)->key;
        g_autofree char *name =
            selection_short_name(set->selection, catalog_routine(set->catalog, key->routine));
        g_string_prepend(label, name);
        g_string_prepend_c(label, '/');
        path = key->parent;
    }
    if (path)
        g_string_prepend(label, "...");
    return g_string_free(label, FALSE);
}

static char *line_label(const RunSet *set, const ItemKey *key)
{
    const char *file = catalog_text(set->catalog, key->file);
    if (!file) {
        file = "?";
    } else if (set->selection->for_people && !set->selection->file_path) {
        file = source_name(file);
    }
    if (!key->line)
        return g_strdup(file);
    return g_strdup_printf("%s:%u%s", file, key->line, key->number == LINE_REMOVED ? " (in the base)" : "");
}

/* Frees the text. */
static const char *keep_label(ItemLabels *labels, char *text)
{
    const char *kept = g_string_chunk_insert(labels->texts, text);
    g_free(text);
    return kept;
}

const char *item_label(ItemLabels *labels, Kind kind, Id item)
{
    const RunSet *set = labels->set;
    if (!item)
        return "(whole run)";
    if (kind == KIND_PATH)
        return keep_label(labels, path_label(set, item));
    if (kind == KIND_LINE || kind == KIND_LINE_COUNT)
        return keep_label(labels, line_label(set, &catalog_item(set->catalog, kind, item)->key));

    const Routine *routine = run_set_routine_of(set, kind, item);
    if (namesakes_share(labels->namesakes, routine->name))
        return keep_label(labels, namesake_label(routine->name, routine));
    return routine->name;
}

const char *item_noun(Kind kind)
{
    switch (kind) {
    case KIND_LINE:
    case KIND_LINE_COUNT:
        return "line";
    case KIND_PATH:
        return "path";
    case KIND_LOOP:
        return "loop";
    default:
        return "routine";
    }
}

const char *item_words(ItemLabels *labels, Kind kind, Id item)
{
    const char *label = item_label(labels, kind, item);
    const Selection *selection = labels->set->selection;
    const bool shortens = kind == KIND_ROUTINE && selection->for_people && !selection->full_names;
    return shortens ? keep_label(labels, short_name(label)) : label;
}
