#include "formats/read/timers/drhook_counters.h"

/* The fields of a size line. Old ones end before the smallest. */
enum { SIZE_SUM, SIZE_PER_SECOND, SIZE_PER_CALL, SIZE_SMALLEST, SIZE_LARGEST, SIZE_FIELDS };

static const char *const operation_names[DRHOOK_OPERATIONS] = {
    [DRHOOK_INSTRUCTIONS] = COUNTER_INSTRUCTIONS, [DRHOOK_FLOPS] = "flops", [DRHOOK_DIVISIONS] = "divisions"};

static DrHookRow *last_row(const DrHookTable *table)
{
    return drhook_row_at(table, table->rows->len - 1);
}

bool drhook_is_size_line(const char *line)
{
    const char *text = skip_blanks(line);
    return text[0] == '(' && strspn(text, DIGITS "(,;.- )") == strlen(text);
}

static void remove_commas(char *text)
{
    char *kept = text;
    for (; *text; text++) {
        if (*text != ',')
            *kept++ = *text;
    }
    *kept = '\0';
}

static Figure parse_size(const char *field, Oddity *oddity)
{
    Figure size = 0;
    return scan_any_count(&field, &size, oddity) ? size : FIGURE_UNKNOWN;
}

void drhook_take_sizes(DrHookTable *table, const Reading *reading, char *line)
{
    if (table->rows->len == 0)
        return;
    if (!g_str_has_suffix(line, ")")) {
        reading_warn(reading, "the sizes are cut short, and are left out");
        return;
    }
    remove_commas(line);
    g_auto(GStrv) fields = g_strsplit(strchr(line, '(') + 1, ";", SIZE_FIELDS);
    DrHookRow *row = last_row(table);
    Oddity oddity = ODD_NONE;
    row->size = parse_size(fields[SIZE_SUM], &oddity);
    if (g_strv_length(fields) == SIZE_FIELDS) {
        row->smallest_size = parse_size(fields[SIZE_SMALLEST], &oddity);
        row->largest_size = parse_size(fields[SIZE_LARGEST], &oddity);
    }
    reading_warn_odd(reading, oddity);
    table->has_sizes = true;
}

/* Unknown if either is, or if the product is out of range. */
static Figure multiply(Figure a, Figure b, Figure divisor)
{
    if (!figure_known(a) || !figure_known(b))
        return FIGURE_UNKNOWN;
    const WideFigure product = (WideFigure)a * (WideFigure)b / (WideFigure)divisor;
    return product < ODD_FROM ? (Figure)product : FIGURE_UNKNOWN;
}

void drhook_take_rates(DrHookTable *table, const Reading *reading, const char *columns)
{
    enum { MILLION = 1000 * 1000, PERCENT_SCALE = 1000 };
    Figure instructions_a_second = FIGURE_UNKNOWN;
    Figure flops_a_second = FIGURE_UNKNOWN;
    Figure division_percent = FIGURE_UNKNOWN;
    Oddity oddity = ODD_NONE;
    scan_any_amount(&columns, MILLION, &instructions_a_second, &oddity);
    scan_any_amount(&columns, MILLION, &flops_a_second, &oddity);
    scan_any_amount(&columns, PERCENT_SCALE, &division_percent, &oddity);
    reading_warn_odd(reading, oddity);

    DrHookRow *row = last_row(table);
    Figure *operations = row->operations;
    operations[DRHOOK_INSTRUCTIONS] = multiply(instructions_a_second, row->figures.self, SECOND);
    operations[DRHOOK_FLOPS] = multiply(flops_a_second, row->figures.self, SECOND);
    operations[DRHOOK_DIVISIONS] =
        multiply(operations[DRHOOK_FLOPS], division_percent, (Figure)100 * PERCENT_SCALE);
    table->has_rates = true;
}

/* The peer's rows in that counter; NULL on failure. */
static Peer *declare(Reading *reading, Peer *peer, Counter counter, GError **error)
{
    counter.clock = RUN_CLOCK_UNKNOWN;
    counter.method = METHOD_INTERVAL;
    guint number = 0;
    return reading_declare_counter(reading, counter, &number, error) ? peer_in_counter(peer, number) : NULL;
}

static void add_amount(Peer *peer, const DrHookTable *table, const DrHookRow *row, Figure amount)
{
    if (!figure_known(amount))
        return;
    Figure *figures = rows_add(&peer->rows[table->kind], row->item, row->thread);
    figures[SLOT_SELF] = amount;
    figures[SLOT_CALLS] = row->figures.calls == 0 ? FIGURE_UNKNOWN : row->figures.calls;
}

static void add_extreme(Peer *peer, const char *which, Id routine, Figure size)
{
    g_autofree char *label =
        g_strdup_printf("%s size in %s", which, catalog_routine(peer->catalog, routine)->name);
    peer_add_count(peer, label, 0, size);
}

/* These do not add up over threads or paths, so they are statistics of the whole process. */
static void add_extreme_sizes(Peer *peer, const DrHookTable *table)
{
    typedef struct {
        Figure smallest;
        Figure largest;
    } SizeRange;
    g_autoptr(GHashTable) ranges = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < table->rows->len; i++) {
        const DrHookRow *row = drhook_row_at(table, i);
        if (!figure_known(row->smallest_size) || !figure_known(row->largest_size))
            continue;
        const Id routine = catalog_item(peer->catalog, table->kind, row->item)->key.routine;
        SizeRange *range = g_hash_table_lookup(ranges, GUINT_TO_POINTER(routine));
        if (!range) {
            range = g_new(SizeRange, 1);
            *range = (SizeRange){.smallest = row->smallest_size, .largest = row->largest_size};
            g_hash_table_insert(ranges, GUINT_TO_POINTER(routine), range);
        }
        range->smallest = MIN(range->smallest, row->smallest_size);
        range->largest = MAX(range->largest, row->largest_size);
    }

    GHashTableIter each;
    gpointer routine = NULL;
    gpointer value = NULL;
    g_hash_table_iter_init(&each, ranges);
    while (g_hash_table_iter_next(&each, &routine, &value)) {
        const SizeRange *range = value;
        add_extreme(peer, "smallest", GPOINTER_TO_UINT(routine), range->smallest);
        add_extreme(peer, "largest", GPOINTER_TO_UINT(routine), range->largest);
    }
}

/* A rank that passed no size counts as 0, so every table has this counter. */
static bool add_sizes(const DrHookTable *table, Reading *reading, Peer *peer, GError **error)
{
    const Counter counter = {.name = DRHOOK_SIZE_COUNTER, .unit = unit_counting("units")};
    Peer *sizes = declare(reading, peer, counter, error);
    if (!sizes)
        return false;
    if (!table->has_sizes)
        return true;
    for (guint i = 0; i < table->rows->len; i++)
        add_amount(sizes, table, drhook_row_at(table, i), drhook_row_at(table, i)->size);
    add_extreme_sizes(sizes, table);
    return true;
}

/* The most that the last digit of a row's self time stands for. */
static Figure rounding_of(const DrHookTable *table, DrHookOperation operation)
{
    Figure rounding = 1;
    for (guint i = 0; i < table->rows->len; i++) {
        const DrHookRow *row = drhook_row_at(table, i);
        if (row->figures.self >= MILLISECOND)
            rounding = MAX(rounding, row->operations[operation] / (row->figures.self / MILLISECOND));
    }
    return rounding;
}

static bool add_operations(const DrHookTable *table, Reading *reading, Peer *peer, GError **error)
{
    for (DrHookOperation operation = 0; operation < DRHOOK_OPERATIONS; operation++) {
        Counter counter = counter_of_events(operation_names[operation]);
        counter.rounding = rounding_of(table, operation);
        Peer *operations = declare(reading, peer, counter, error);
        if (!operations)
            return false;
        for (guint i = 0; i < table->rows->len; i++) {
            add_amount(operations, table, drhook_row_at(table, i),
                       drhook_row_at(table, i)->operations[operation]);
        }
    }
    run_note(
        reading->run, "rates",
        "instructions, flops and divisions are estimates: DrHook's rates times self times that are rounded "
        "to a millisecond");
    return true;
}

bool drhook_add_counters(const DrHookTable *table, Reading *reading, Peer *peer, GError **error)
{
    if (table->has_rates && !add_operations(table, reading, peer, error))
        return false;
    return add_sizes(table, reading, peer, error);
}
