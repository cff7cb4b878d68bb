#include "lib/store/stretch.h"

#include <errno.h>

enum { WORTH_STRETCHES = 1000, STRETCH_ITEMS = 4096, LONGEST_MEMBER = 40 };

static char *put_number(char *at, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    while (count)
        *at++ = digits[--count];
    return at;
}

static bool *choose_items(const Dataset *dataset)
{
    const Summary *summary = dataset->summaries[KIND_LINE_COUNT];
    const Id last = catalog_last_item(dataset->catalog, KIND_LINE_COUNT);
    bool *chosen = g_new0(bool, (size_t)last + 2);
    if (dataset->run->peers > 1 || last < WORTH_STRETCHES)
        return chosen;
    for (Id id = 1; id <= last; id++) {
        const Item *item = catalog_item(dataset->catalog, KIND_LINE_COUNT, id);
        const Tally *tally = summary_tally(summary, id);
        chosen[id] = tally && figure_known(tally->sums[METRIC_CALLS]) && !item->text && !item->flags &&
                     !item->key.label;
    }
    g_autoptr(GArray) heaviest =
        summary_heaviest(summary, dataset->catalog, KIND_LINE_COUNT, METRIC_CALLS, EXCERPT_ITEMS);
    for (guint i = 0; i < heaviest->len; i++)
        chosen[g_array_index(heaviest, Id, i)] = false;
    return chosen;
}

/* Gives the id after the stretch. */
static Id spell_stretch(const Dataset *dataset, const bool *chosen, Id first, char *text)
{
    const ItemKey *shared = &catalog_item(dataset->catalog, KIND_LINE_COUNT, first)->key;
    Id id = first;
    for (; chosen[id] && id - first < STRETCH_ITEMS; id++) {
        const ItemKey *key = &catalog_item(dataset->catalog, KIND_LINE_COUNT, id)->key;
        if (key->file != shared->file || key->routine != shared->routine)
            break;
        text = put_number(stpcpy(text, id == first ? "{\"" : ",\""), key->line);
        text =
            put_number(stpcpy(text, "\":"),
                       (uint64_t)summary_tally(dataset->summaries[KIND_LINE_COUNT], id)->sums[METRIC_CALLS]);
    }
    stpcpy(text, "}");
    return id;
}

bool *save_stretches(Store *store, const Dataset *dataset, GError **error)
{
    g_autofree bool *chosen = choose_items(dataset);
    g_autofree char *text = g_malloc((size_t)STRETCH_ITEMS * LONGEST_MEMBER);
    g_auto(Statement) insert = statement_prepare(store, "INSERT INTO stored_stretch VALUES (?, ?, ?, ?, ?)");
    for (Id id = 1, next = 0; id <= catalog_last_item(dataset->catalog, KIND_LINE_COUNT); id = next) {
        next = chosen[id] ? spell_stretch(dataset, chosen, id, text) : id + 1;
        const ItemKey *key = &catalog_item(dataset->catalog, KIND_LINE_COUNT, id)->key;
        if (chosen[id])
            statement_run(&insert, "izzzs", dataset->run->id, id, key->file, key->routine, text);
    }
    return statement_finish(&insert, error) ? g_steal_pointer(&chosen) : NULL;
}

Statement select_stretches(Store *store)
{
    return statement_prepare(
        store, "SELECT file, routine, counts FROM stored_stretch WHERE run = ? AND first_item = ?");
}

/* `before`, then a number up to `largest`. */
static bool take_number(const char **cursor, const char *before, int64_t largest, int64_t *number)
{
    const char *at = *cursor;
    while (*before)
        if (*at++ != *before++)
            return false;
    char *end = NULL;
    errno = 0;
    *number = strtoll(at, &end, 10);
    *cursor = end;
    return g_ascii_isdigit(*at) && !errno && *number <= largest;
}

static bool restore_stretch(const char *at, ItemKey key, Catalog *catalog, Summary *summary)
{
    Tally tally = {{FIGURE_UNKNOWN, FIGURE_UNKNOWN, 0, FIGURE_UNKNOWN, FIGURE_UNKNOWN}, 1, NO_RANK, 0};
    for (const char *opening = "{\""; *opening == '{' || *at != '}'; opening = ",\"") {
        int64_t line = 0;
        if (!take_number(&at, opening, UINT32_MAX, &line) ||
            !take_number(&at, "\":", INT64_MAX, &tally.sums[METRIC_CALLS]))
            return false;
        const Id id = catalog_last_item(catalog, KIND_LINE_COUNT) + 1;
        catalog_resize_items(catalog, KIND_LINE_COUNT, id);
        key.line = (uint32_t)line;
        catalog_item(catalog, KIND_LINE_COUNT, id)->key = key;
        summary_restore_tally(summary, id, &tally);
    }
    return true;
}

void load_next_stretches(Statement *select, int64_t run, Catalog *catalog, Summary *summary)
{
    for (;;) {
        statement_start(select, "iz", run, catalog_last_item(catalog, KIND_LINE_COUNT) + 1);
        if (!statement_next(select))
            return;
        const ItemKey key = {.file = statement_bounded(select, 0, catalog_last_text(catalog)),
                             .routine = statement_bounded(select, 1, catalog_last_routine(catalog))};
        if (!statement_text(select, 2) ||
            !restore_stretch(statement_text(select, 2), key, catalog, summary)) {
            statement_reject(select, "line counts cannot be read");
            return;
        }
    }
}
