#include "lib/store/stretch.h"

#include "lib/util/digits.h"

enum { FEWEST_ITEMS_WORTH_STRETCHES = 1000, MOST_ITEMS_IN_STRETCH = 4096 };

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
    return is_bulky(kind) && dataset->run->peers <= 1 &&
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
            {"kind", sql_integer(writer->kind)},
            {"first_item", sql_integer(writer->first_item)},
            {"items", sql_text(writer->text->str)},
        };
        inserter_add(&writer->inserter, row, G_N_ELEMENTS(row));
        writer->item_count = 0;
    }
    return inserter_flush(&writer->inserter, error);
}

void stretch_writer_add(StretchWriter *writer, Id item)
{
    if (item != writer->first_item + writer->item_count || writer->item_count == MOST_ITEMS_IN_STRETCH)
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

static void restore_item(const int64_t fields[FIELD_COUNT], Catalog *catalog, Summary *summary)
{
    const Kind kind = summary_kind(summary);
    const Id id = catalog_last_item(catalog, kind) + 1;
    catalog_resize_items(catalog, kind, id);
    catalog_item(catalog, kind, id)->key = (ItemKey){.routine = (Id)fields[AT_ROUTINE],
                                                     .parent = (Id)fields[AT_PARENT],
                                                     .file = (Id)fields[AT_FILE],
                                                     .label = (Id)fields[AT_LABEL],
                                                     .line = (uint32_t)fields[AT_LINE],
                                                     .number = fields[AT_NUMBER]};
    Tally tally = {.sums = UNKNOWN_FIGURES, .peers = 1, .first_absent = NO_RANK};
    tally.sums[SLOT_SELF] = fields[AT_SELF];
    tally.sums[SLOT_TOTAL] = fields[AT_TOTAL];
    tally.sums[SLOT_CALLS] = fields[AT_CALLS];
    summary_restore_tally(summary, id, &tally);
}

static bool restore_stretch(const char *at, Catalog *catalog, Summary *summary)
{
    if (*at != '[')
        return false;
    do {
        int64_t fields[FIELD_COUNT];
        at = take_item(at + 1, fields);
        if (!at || fields[AT_LINE] > UINT32_MAX ||
            !names_are_in_catalog(fields, catalog, summary_kind(summary)))
            return false;
        restore_item(fields, catalog, summary);
    } while (*at == ',');
    return strcmp(at, "]") == 0;
}

void load_next_stretches(Statement *select, int64_t run, Catalog *catalog, Summary *summary)
{
    const Kind kind = summary_kind(summary);
    if (!is_bulky(kind))
        return;
    for (;;) {
        const Id first = catalog_last_item(catalog, kind) + 1;
        statement_start(select, PARAMETERS(sql_integer(run), sql_integer(kind), sql_integer(first)));
        if (!statement_next(select))
            return;
        const char *items = statement_text(select, 0);
        if (!items || !restore_stretch(items, catalog, summary))
            statement_reject(select, "a stretch of rows cannot be read");
    }
}
