#include "lib/store/load_stretches.h"

#include "lib/store/stored_run.h"
#include "lib/store/stretch.h"
#include "lib/util/digits.h"
#include "lib/util/limits.h"

/* What the items of a stretch are checked against, and restored to. */
typedef struct {
    Catalog *catalog;
    Summary *summary;
    Kind kind;
    bool is_primary; /* its items make the catalog */
    Id last_routine;
    Id last_text;
    uint32_t peers;
} Loader;

Statement select_stretches(Store *store)
{
    return statement_prepare(
        store, "SELECT items FROM stored_stretch WHERE run = ? AND kind = ? AND first_item = ?");
}

/* Takes the start of an array, up to its last number. Like the other functions that take, it gives the text
 * after that, or NULL if the stretch is damaged. */
static inline const char *take_numbers(const char *at, int64_t *numbers, size_t most)
{
    if (*at != '[')
        return NULL;
    for (size_t i = 0; i < most && (i == 0 || *at == ','); i++) {
        at++;
        if (strncmp(at, STRETCH_UNKNOWN, strlen(STRETCH_UNKNOWN)) == 0) {
            numbers[i] = FIGURE_UNKNOWN;
            at += strlen(STRETCH_UNKNOWN);
            continue;
        }
        at = take_digits(at, &numbers[i]);
        if (!at)
            return NULL;
    }
    return at;
}

static bool is_within(int64_t number, int64_t least, int64_t most)
{
    return number >= least && number <= most;
}

static bool is_rank(int64_t number)
{
    return is_within(number, NO_RANK, LIMIT_PEERS);
}

static bool is_possible_key(const Loader *loader, const int64_t fields[ITEM_FIELDS])
{
    const bool has_parent = loader->kind == KIND_ARC;
    const Id first_routine = kind_info(loader->kind)->needs_routine ? 1 : NO_ID;
    return is_within(fields[AT_ROUTINE], first_routine, loader->last_routine) &&
           (has_parent ? is_within(fields[AT_PARENT], 1, loader->last_routine)
                       : fields[AT_PARENT] == NO_ID) &&
           is_within(fields[AT_FILE], NO_ID, loader->last_text) &&
           is_within(fields[AT_LABEL], NO_ID, loader->last_text) &&
           is_within(fields[AT_LINE], 0, UINT32_MAX) && fields[AT_NUMBER] >= 0;
}

static bool restore_key(const Loader *loader, const int64_t fields[ITEM_FIELDS])
{
    if (!is_possible_key(loader, fields))
        return false;
    const ItemKey key = {.routine = (Id)fields[AT_ROUTINE],
                         .parent = (Id)fields[AT_PARENT],
                         .file = (Id)fields[AT_FILE],
                         .label = (Id)fields[AT_LABEL],
                         .line = (uint32_t)fields[AT_LINE],
                         .number = fields[AT_NUMBER]};
    catalog_append_item(loader->catalog, loader->kind, key);
    return true;
}

static bool restore_tally(const Loader *loader, const int64_t fields[ITEM_FIELDS], Id item)
{
    if (!is_within(fields[AT_PEERS], 1, loader->peers) || !is_rank(fields[AT_FIRST_ABSENT]))
        return false;
    const Tally tally = {.sums = {[SLOT_SELF] = fields[AT_SELF],
                                  [SLOT_TOTAL] = fields[AT_TOTAL],
                                  [SLOT_CALLS] = fields[AT_CALLS],
                                  [SLOT_SELF_CALLS] = fields[AT_SELF_CALLS],
                                  [SLOT_OVERHEAD] = FIGURE_UNKNOWN},
                         .peers = (uint32_t)fields[AT_PEERS],
                         .first_absent = (int32_t)fields[AT_FIRST_ABSENT]};
    summary_restore_tally(loader->summary, item, &tally);
    return true;
}

static bool restore_item(const Loader *loader, const int64_t fields[ITEM_FIELDS], Id item)
{
    if (loader->is_primary)
        return restore_key(loader, fields) && restore_tally(loader, fields, item);
    if (item == NO_ID || item > catalog_last_item(loader->catalog, loader->kind))
        return false;
    const bool is_gap = memcmp(fields, usual_item_fields, sizeof usual_item_fields) == 0;
    return is_gap || restore_tally(loader, fields, item);
}

static const char *take_spread(const char *at, const Loader *loader, Id item, Slot slot)
{
    if (*at == '0')
        return at + 1;
    /* A spread that ends early leaves the last field out of range. */
    int64_t fields[SPREAD_FIELDS] = {[AT_MAX_PEER] = INT64_MAX};
    at = take_numbers(at, fields, SPREAD_FIELDS);
    if (!at || *at != ']')
        return NULL;
    if (!is_rank(fields[AT_MIN_PEER]) || !is_rank(fields[AT_MAX_PEER]))
        return NULL;
    const StoredSquares squares = {.high = fields[AT_SQUARES_HIGH], .low = fields[AT_SQUARES_LOW]};
    const Spread spread = {.squares = squares_from_store(squares),
                           .min = fields[AT_MIN],
                           .min_peer = (int32_t)fields[AT_MIN_PEER],
                           .max = fields[AT_MAX],
                           .max_peer = (int32_t)fields[AT_MAX_PEER]};
    summary_restore_spread(loader->summary, item, slot, &spread);
    return at + 1;
}

static const char *take_item(const char *at, const Loader *loader, Id item)
{
    int64_t fields[ITEM_FIELDS];
    memcpy(fields, usual_item_fields, sizeof fields);
    at = take_numbers(at, fields, ITEM_FIELDS);
    if (!at || !restore_item(loader, fields, item))
        return NULL;
    for (Slot slot = 0; slot < MAX_SLOTS && at && *at == ','; slot++)
        at = take_spread(at + 1, loader, item, slot);
    return at && *at == ']' ? at + 1 : NULL;
}

static bool parse_stretch(const char *at, const Dataset *dataset, Id first_item, Summary *summary)
{
    if (!at || *at != '[')
        return false;
    const Loader loader = {.catalog = dataset->catalog,
                           .summary = summary,
                           .kind = summary_kind(summary),
                           .is_primary = dataset->number == 0,
                           .last_routine = catalog_last_routine(dataset->catalog),
                           .last_text = catalog_last_text(dataset->catalog),
                           .peers = summary_peers(summary)};
    Id item = first_item;
    do {
        at = take_item(at + 1, &loader, item);
        if (!at)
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
    if (!kind_may_be_stretched(kind))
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
