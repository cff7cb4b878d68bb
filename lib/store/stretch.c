#include "lib/store/stretch.h"

#include "lib/store/stored_run.h"
#include "lib/util/digits.h"

enum { FEWEST_ITEMS_WORTH_STRETCHES = 1000, MOST_ITEMS_IN_STRETCH = 4096, WIDEST_FILLED_GAP = 32 };

/* The fields of an item, in their stored order. */
enum {
    AT_ROUTINE,
    AT_FILE,
    AT_LINE,
    AT_CALLS,
    AT_SELF,
    AT_PARENT,
    AT_TOTAL,
    AT_NUMBER,
    AT_LABEL,
    FIELD_COUNT
};
enum { LONGEST_ITEM = FIELD_COUNT * (LONGEST_DIGITS + 1) + 2 };

#define UNKNOWN_TEXT "-1"

static const int64_t absent[FIELD_COUNT] = {
    [AT_CALLS] = FIGURE_UNKNOWN, [AT_SELF] = FIGURE_UNKNOWN, [AT_TOTAL] = FIGURE_UNKNOWN};

static bool is_bulky(Kind kind)
{
    return kind == KIND_ARC || kind == KIND_LINE || kind == KIND_LINE_COUNT || kind == KIND_ADDRESS;
}

/* ---- Writing ---- */

bool kind_uses_stretches(const Dataset *dataset, Kind kind)
{
    return is_bulky(kind) && dataset->counter.peers <= 1 &&
           catalog_last_item(dataset->catalog, kind) >= FEWEST_ITEMS_WORTH_STRETCHES;
}

bool item_fits_stretch(const Dataset *dataset, Kind kind, Id id)
{
    const Item *item = catalog_item(dataset->catalog, kind, id);
    return summary_tally(dataset->summaries[kind], id) && !item->text && !item->flags &&
           item->key.number >= 0;
}

StretchWriter stretch_writer_start(Store *store, const Dataset *dataset, Kind kind)
{
    return (StretchWriter){.inserter = inserter_start(store, "stored_stretch"),
                           .dataset = dataset,
                           .kind = kind,
                           .text = g_string_new(NULL)};
}

void stretch_writer_clear(StretchWriter *writer)
{
    inserter_clear(&writer->inserter);
    g_string_free(writer->text, TRUE);
}

/* Gives the end of what it wrote. */
static char *put_item(char *at, const ItemKey *key, const Figure *sums)
{
    const int64_t fields[FIELD_COUNT] = {
        [AT_ROUTINE] = key->routine,   [AT_FILE] = key->file,       [AT_LINE] = key->line,
        [AT_CALLS] = sums[SLOT_CALLS], [AT_SELF] = sums[SLOT_SELF], [AT_PARENT] = key->parent,
        [AT_TOTAL] = sums[SLOT_TOTAL], [AT_NUMBER] = key->number,   [AT_LABEL] = key->label};
    size_t count = FIELD_COUNT;
    while (count > 1 && fields[count - 1] == absent[count - 1])
        count--;
    for (size_t i = 0; i < count; i++) {
        *at++ = i ? ',' : '[';
        at = figure_known(fields[i]) ? put_digits(at, (uint64_t)fields[i]) : stpcpy(at, UNKNOWN_TEXT);
    }
    *at++ = ']';
    return at;
}

bool stretch_writer_flush(StretchWriter *writer, GError **error)
{
    if (writer->item_count > 0) {
        g_string_append_c(writer->text, ']');
        const SqlField row[] = {
            {"run", sql_integer(writer->dataset->run->id)},
            {"kind", sql_integer(stored_kind(writer->dataset, writer->kind))},
            {"first_item", sql_integer(writer->first_item)},
            {"items", sql_text(writer->text->str)},
        };
        inserter_add(&writer->inserter, row, G_N_ELEMENTS(row));
        writer->item_count = 0;
    }
    return inserter_flush(&writer->inserter, error);
}

/* A rare counter would otherwise have a stretch for each item. */
static void fill_gap_before(StretchWriter *writer, Id item)
{
    const Id next = writer->first_item + writer->item_count;
    if (writer->dataset->number == 0 || writer->item_count == 0 || item - next > WIDEST_FILLED_GAP)
        return;
    for (Id skipped = next; skipped < item; skipped++)
        string_put(writer->text, ",[0]", strlen(",[0]"));
    writer->item_count += item - next;
}

void stretch_writer_add(StretchWriter *writer, Id item)
{
    fill_gap_before(writer, item);
    if (item != writer->first_item + writer->item_count || writer->item_count >= MOST_ITEMS_IN_STRETCH)
        stretch_writer_flush(writer, NULL); /* the last flush reports a failure */
    if (writer->item_count == 0) {
        writer->first_item = item;
        g_string_truncate(writer->text, 0);
    }
    const ItemKey *key = &catalog_item(writer->dataset->catalog, writer->kind, item)->key;
    const Tally *tally = summary_tally(writer->dataset->summaries[writer->kind], item);
    char text[LONGEST_ITEM + 1];
    text[0] = writer->item_count ? ',' : '[';
    const char *end = put_item(text + 1, key, tally->sums);
    string_put(writer->text, text, (size_t)(end - text));
    writer->item_count++;
}

/* ---- Reading ---- */

Statement select_stretches(Store *store)
{
    return statement_prepare(
        store, "SELECT items FROM stored_stretch WHERE run = ? AND kind = ? AND first_item = ?");
}

/* Gives the text after the item, or NULL. */
static const char *take_item(const char *at, int64_t fields[FIELD_COUNT])
{
    memcpy(fields, absent, sizeof absent);
    for (size_t i = 0; i < FIELD_COUNT && *at == (i ? ',' : '['); i++) {
        at++;
        if (absent[i] == FIGURE_UNKNOWN && strncmp(at, UNKNOWN_TEXT, strlen(UNKNOWN_TEXT)) == 0) {
            at += strlen(UNKNOWN_TEXT);
            continue;
        }
        at = take_digits(at, &fields[i]);
        if (!at)
            return NULL;
    }
    return *at == ']' ? at + 1 : NULL;
}

static bool names_are_in_catalog(const int64_t fields[FIELD_COUNT], const Catalog *catalog, Kind kind)
{
    const Id routines = catalog_last_routine(catalog);
    const Id texts = catalog_last_text(catalog);
    if (fields[AT_ROUTINE] > routines || fields[AT_FILE] > texts || fields[AT_LABEL] > texts)
        return false;
    if (kind != KIND_ARC)
        return fields[AT_PARENT] == NO_ID;
    return fields[AT_ROUTINE] != NO_ID && fields[AT_PARENT] != NO_ID && fields[AT_PARENT] <= routines;
}

static void restore_tally(const int64_t fields[FIELD_COUNT], Id item, Summary *summary)
{
    Tally tally = {.sums = UNKNOWN_FIGURES, .peers = 1, .first_absent = NO_RANK};
    tally.sums[SLOT_SELF] = fields[AT_SELF];
    tally.sums[SLOT_TOTAL] = fields[AT_TOTAL];
    tally.sums[SLOT_CALLS] = fields[AT_CALLS];
    summary_restore_tally(summary, item, &tally);
}

static bool restore_key(const int64_t fields[FIELD_COUNT], Catalog *catalog, Kind kind, Id item)
{
    if (fields[AT_LINE] > UINT32_MAX || !names_are_in_catalog(fields, catalog, kind))
        return false;
    catalog_resize_items(catalog, kind, item);
    catalog_item(catalog, kind, item)->key = (ItemKey){.routine = (Id)fields[AT_ROUTINE],
                                                       .parent = (Id)fields[AT_PARENT],
                                                       .file = (Id)fields[AT_FILE],
                                                       .label = (Id)fields[AT_LABEL],
                                                       .line = (uint32_t)fields[AT_LINE],
                                                       .number = fields[AT_NUMBER]};
    return true;
}

static bool restore_item(const int64_t fields[FIELD_COUNT], const Dataset *dataset, Id item, Summary *summary)
{
    const Kind kind = summary_kind(summary);
    if (dataset->number == 0 && !restore_key(fields, dataset->catalog, kind, item))
        return false;
    if (item == NO_ID || item > catalog_last_item(dataset->catalog, kind))
        return false;
    const bool is_gap = dataset->number > 0 && memcmp(fields, absent, sizeof absent) == 0;
    if (!is_gap)
        restore_tally(fields, item, summary);
    return true;
}

static bool parse_stretch(const char *at, const Dataset *dataset, Id first_item, Summary *summary)
{
    if (!at || *at != '[')
        return false;
    Id item = first_item;
    do {
        int64_t fields[FIELD_COUNT];
        at = take_item(at + 1, fields);
        if (!at || !restore_item(fields, dataset, item, summary))
            return false;
        item++;
    } while (*at == ',');
    return strcmp(at, "]") == 0;
}

/* The row's first column is the stretch. */
static void restore_stretch(Statement *row, const Dataset *dataset, Id first_item, Summary *summary)
{
    if (!parse_stretch(statement_text(row, 0), dataset, first_item, summary))
        statement_reject(row, "a stretch of rows cannot be read");
}

void load_next_stretches(Statement *select, const Dataset *dataset, Summary *summary)
{
    const StoredRun *stored = dataset->state;
    const Kind kind = summary_kind(summary);
    if (!is_bulky(kind))
        return;
    for (;;) {
        const Id first = catalog_last_item(dataset->catalog, kind) + 1;
        statement_start(select, PARAMETERS(sql_integer(stored->run), sql_integer(kind), sql_integer(first)));
        if (!statement_next(select))
            return;
        restore_stretch(select, dataset, first, summary);
    }
}

bool load_stretched_figures(const Dataset *dataset, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    const int64_t kind = stored_kind(dataset, summary_kind(summary));
    g_auto(Statement) select = statement_prepare(
        stored->store, "SELECT items, first_item FROM stored_stretch WHERE run = ? AND kind = ?");
    statement_start(&select, PARAMETERS(sql_integer(stored->run), sql_integer(kind)));
    while (statement_next(&select))
        restore_stretch(&select, dataset, statement_bounded(&select, 1, UINT32_MAX), summary);
    return statement_finish(&select, error);
}
