#include "lib/store/stretch.h"

#include "lib/util/digits.h"

enum { WORTH_STRETCHES = 1000, STRETCH_ITEMS = 4096 };
enum { AT_ROUTINE, AT_FILE, AT_LINE, AT_CALLS, AT_SELF, AT_PARENT, AT_TOTAL, AT_NUMBER, AT_LABEL, FIELDS };
enum { LONGEST_ITEM = FIELDS * (LONGEST_DIGITS + 1) + 2 };

static const int64_t absent[FIELDS] = {
    [AT_CALLS] = FIGURE_UNKNOWN, [AT_SELF] = FIGURE_UNKNOWN, [AT_TOTAL] = FIGURE_UNKNOWN};

static bool is_bulky(Kind kind)
{
    return kind == KIND_ARC || kind == KIND_LINE || kind == KIND_LINE_COUNT || kind == KIND_ADDRESS;
}

static bool choose_items(Store *store, const Dataset *dataset, Kind kind, bool *chosen, GError **error)
{
    const Id last = catalog_last_item(dataset->catalog, kind);
    if (!is_bulky(kind) || dataset->run->peers > 1 || last < WORTH_STRETCHES)
        return true;
    for (Id id = 1; id <= last; id++) {
        const Item *item = catalog_item(dataset->catalog, kind, id);
        chosen[id] = summary_tally(dataset->summaries[kind], id) && !item->text && !item->flags &&
                     item->key.number >= 0;
    }
    g_auto(Statement) heaviest =
        statement_prepare(store, "SELECT item FROM stored_heaviest WHERE run = ? AND kind = ?");
    for (statement_start(&heaviest, "id", dataset->run->id, kind); statement_next(&heaviest);)
        chosen[statement_bounded(&heaviest, 0, last)] = false;
    return statement_finish(&heaviest, error);
}

static char *spell_item(char *at, const ItemKey *key, const Figure *sums)
{
    const int64_t fields[FIELDS] = {key->routine,     key->file,       key->line,
                                    sums[SLOT_CALLS], sums[SLOT_SELF], key->parent,
                                    sums[SLOT_TOTAL], key->number,     key->label};
    size_t count = FIELDS;
    while (count > 1 && fields[count - 1] == absent[count - 1])
        count--;
    for (size_t i = 0; i < count; i++) {
        *at++ = i ? ',' : '[';
        at = fields[i] < 0 ? mempcpy(at, "-1", 2) : put_digits(at, (uint64_t)fields[i]);
    }
    *at++ = ']';
    return at;
}

bool *save_stretches(Store *store, const Dataset *dataset, Kind kind, GError **error)
{
    const Id last = catalog_last_item(dataset->catalog, kind);
    g_autofree bool *chosen = g_new0(bool, (size_t)last + 2);
    if (!choose_items(store, dataset, kind, chosen, error))
        return NULL;
    g_autofree char *text = g_malloc((size_t)STRETCH_ITEMS * LONGEST_ITEM + sizeof "]");
    g_auto(Statement) insert = statement_prepare(store, "INSERT INTO stored_stretch VALUES (?, ?, ?, ?)");
    for (Id first = 1, id = 1; first <= last; first = id = MAX(id, first + 1)) {
        char *at = text;
        for (; chosen[id] && id - first < STRETCH_ITEMS; id++) {
            *at++ = id == first ? '[' : ',';
            at = spell_item(at, &catalog_item(dataset->catalog, kind, id)->key,
                            summary_tally(dataset->summaries[kind], id)->sums);
        }
        stpcpy(at, "]");
        if (id > first)
            statement_run(&insert, "idzs", dataset->run->id, kind, first, text);
    }
    return statement_finish(&insert, error) ? g_steal_pointer(&chosen) : NULL;
}

Statement select_stretches(Store *store)
{
    return statement_prepare(
        store, "SELECT items FROM stored_stretch WHERE run = ? AND kind = ? AND first_item = ?");
}

/* Gives the text after the item, or NULL. */
static const char *take_item(const char *at, int64_t fields[FIELDS])
{
    memcpy(fields, absent, sizeof absent);
    for (size_t i = 0; at && i < FIELDS && *at == (i ? ',' : '['); i++)
        at = absent[i] && at[1] == '-' && at[2] == '1' ? at + 3 : take_digits(at + 1, &fields[i]);
    return at && *at == ']' ? at + 1 : NULL;
}

static bool restore_stretch(const char *at, Catalog *catalog, Summary *summary)
{
    const Kind kind = summary_kind(summary);
    const Id routines = catalog_last_routine(catalog), texts = catalog_last_text(catalog);
    for (char before = '['; *at == before; before = ',') {
        int64_t field[FIELDS];
        at = take_item(at + 1, field);
        if (!at || field[AT_ROUTINE] > routines || field[AT_FILE] > texts || field[AT_LABEL] > texts ||
            field[AT_LINE] > UINT32_MAX || field[AT_PARENT] > (kind == KIND_ARC ? routines : NO_ID) ||
            (kind == KIND_ARC && !(field[AT_ROUTINE] && field[AT_PARENT])))
            return false;
        const Id id = catalog_last_item(catalog, kind) + 1;
        catalog_resize_items(catalog, kind, id);
        catalog_item(catalog, kind, id)->key = (ItemKey){.routine = (Id)field[AT_ROUTINE],
                                                         .parent = (Id)field[AT_PARENT],
                                                         .file = (Id)field[AT_FILE],
                                                         .label = (Id)field[AT_LABEL],
                                                         .line = (uint32_t)field[AT_LINE],
                                                         .number = field[AT_NUMBER]};
        const Tally tally = {
            {field[AT_SELF], field[AT_TOTAL], field[AT_CALLS], FIGURE_UNKNOWN, FIGURE_UNKNOWN}, 1, NO_RANK};
        summary_restore_tally(summary, id, &tally);
    }
    return strcmp(at, "]") == 0;
}

void load_next_stretches(Statement *select, int64_t run, Catalog *catalog, Summary *summary)
{
    const Kind kind = summary_kind(summary);
    while (is_bulky(kind)) {
        const Id first = catalog_last_item(catalog, kind) + 1;
        statement_start(select, "idz", run, kind, first);
        if (!statement_next(select))
            return;
        if (!statement_text(select, 0) || !restore_stretch(statement_text(select, 0), catalog, summary) ||
            catalog_last_item(catalog, kind) < first)
            statement_reject(select, "a stretch of rows cannot be read");
    }
}
