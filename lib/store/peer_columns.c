#include "lib/store/peer_columns.h"

enum { MOST_KEYS = 6 };

typedef struct {
    const char *view;
    PeerColumn keys[MOST_KEYS];
} Shape;

/* The keys are named as in the view. */
// clang-format off
static const Shape shapes[KIND_COUNT] = {
    [KIND_ROUTINE] = {"routines", {{"routine_id", FIELD_ROUTINE_ID}, {"name", FIELD_NAME}, {"symbol", FIELD_SYMBOL},
                                   {"file", FIELD_ROUTINE_FILE}, {"line", FIELD_ROUTINE_LINE}}},
    [KIND_ARC] = {"arcs", {{"caller_id", FIELD_PARENT_ID}, {"caller", FIELD_PARENT_NAME},
                           {"callee_id", FIELD_ROUTINE_ID}, {"callee", FIELD_NAME}}},
    [KIND_PATH] = {"paths", {{"parent", FIELD_PARENT_ID}, {"routine_id", FIELD_ROUTINE_ID}, {"name", FIELD_NAME},
                             {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_LINE] = {"lines", {{"file", FIELD_FILE}, {"line", FIELD_LINE}, {"routine_id", FIELD_ROUTINE_ID},
                             {"routine", FIELD_NAME}}},
    [KIND_LINE_COUNT] = {"line_counts", {{"file", FIELD_FILE}, {"line", FIELD_LINE}, {"routine", FIELD_NAME}}},
    [KIND_INLINE] = {"inlines", {{"host_id", FIELD_PARENT_ID}, {"host", FIELD_PARENT_NAME}, {"name", FIELD_NAME}}},
    [KIND_ADDRESS] = {"instructions", {{"module", FIELD_LABEL}, {"address", FIELD_ADDRESS},
                                       {"routine_id", FIELD_ROUTINE_ID}, {"routine", FIELD_NAME},
                                       {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_LOOP] = {"loops", {{"name", FIELD_NAME}, {"file", FIELD_ROUTINE_FILE}, {"line", FIELD_ROUTINE_LINE}}},
    [KIND_COMM_PEER] = {"comm_peers", {{"type", FIELD_LABEL}, {"remote_peer", FIELD_REMOTE}}},
    [KIND_COMM_SITE] = {"comm_statements", {{"type", FIELD_LABEL}, {"call", FIELD_PARENT_TEXT},
                                            {"routine", FIELD_NAME}, {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_COMM_VARIABLE] = {"comm_variables", {{"type", FIELD_LABEL}, {"sent", FIELD_SENT},
                                               {"received", FIELD_PARENT_TEXT}}},
    [KIND_OWN_LINE] = {"own_lines", {{"routine_id", FIELD_ROUTINE_ID}, {"routine", FIELD_NAME},
                                     {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
    [KIND_PROCESS] = {"process_statistics", {{"name", FIELD_LABEL}}},
    [KIND_INLINED_LINE] = {"inlined_lines", {{"parent", FIELD_PARENT_ID}, {"routine_id", FIELD_ROUTINE_ID},
                                             {"routine", FIELD_NAME}, {"file", FIELD_FILE}, {"line", FIELD_LINE}}},
};
// clang-format on

char *peer_table_name(PeerTableType type)
{
    return g_strconcat(type.by_thread ? "thread_" : "peer_", type.all_counters ? "counter_" : "",
                       shapes[type.kind].view, NULL);
}

static void add_column(GArray *columns, const char *name, Field field)
{
    const PeerColumn column = {.name = name, .field = field};
    g_array_append_val(columns, column);
}

GArray *peer_table_columns(PeerTableType type)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(PeerColumn));
    add_column(columns, "run", FIELD_RUN);
    if (type.all_counters) {
        add_column(columns, "counter", FIELD_COUNTER);
        add_column(columns, "counter_number", FIELD_COUNTER_NUMBER);
    }
    add_column(columns, "peer", FIELD_PEER);
    if (type.by_thread)
        add_column(columns, "thread", FIELD_THREAD);
    add_column(columns, "id", FIELD_ID);
    const PeerColumn *keys = shapes[type.kind].keys;
    for (size_t i = 0; i < MOST_KEYS && keys[i].name; i++)
        g_array_append_val(columns, keys[i]);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        const PeerColumn figure = {
            .name = kind_info(type.kind)->slot_names[slot], .field = FIELD_FIGURE, .slot = slot};
        if (figure.name)
            g_array_append_val(columns, figure);
    }
    return columns;
}

static Cell figure_of(const PeerRow *row, Slot slot)
{
    const Figure figure = row->row->figures[slot];
    if (!figure_known(figure) || !kind_info(row->kind)->is_time[slot])
        return figure_cell(figure, 1);
    return real_cell((double)figure / (double)unit_data_scale(row->dataset->counter.unit));
}

static Cell id_cell(Id id)
{
    return id ? integer_cell(id) : UNKNOWN_CELL;
}

Cell peer_row_cell(const PeerRow *row, const PeerColumn *column)
{
    static const Routine none = {0};
    const Counter *counter = &row->dataset->counter;
    const Catalog *catalog = row->dataset->catalog;
    const ItemKey *key = &catalog_item(catalog, row->kind, row->row->item)->key;
    const Routine *routine = key->routine ? catalog_routine(catalog, key->routine) : &none;
    // clang-format off
    switch (column->field) {
    case FIELD_RUN: return integer_cell(row->dataset->run->id);
    case FIELD_COUNTER: return text_cell(counter_is_measured(counter) ? counter->name : NULL);
    case FIELD_COUNTER_NUMBER: return integer_cell(row->dataset->number);
    case FIELD_PEER: return integer_cell(row->rank);
    case FIELD_THREAD: return integer_cell(row->row->thread);
    case FIELD_ID: return integer_cell(row->row->item);
    case FIELD_ROUTINE_ID: return id_cell(key->routine);
    case FIELD_NAME: return text_cell(routine->name);
    case FIELD_SYMBOL: return text_cell(routine->symbol);
    case FIELD_ROUTINE_FILE: return text_cell(routine->file);
    case FIELD_ROUTINE_LINE: return line_cell(routine->line);
    case FIELD_PARENT_ID: return id_cell(key->parent);
    case FIELD_PARENT_NAME: return text_cell(catalog_routine(catalog, key->parent)->name);
    case FIELD_PARENT_TEXT: return text_cell(catalog_text(catalog, key->parent));
    case FIELD_FILE: return text_cell(catalog_text(catalog, key->file));
    case FIELD_SENT: return text_cell(catalog_text(catalog, key->sent_variable));
    case FIELD_LINE: return line_cell(key->line);
    case FIELD_LABEL: return text_cell(catalog_text(catalog, key->label));
    case FIELD_ADDRESS: return integer_cell(key->number);
    case FIELD_REMOTE: return figure_cell(key->number, 1);
    case FIELD_FIGURE: return figure_of(row, column->slot);
    }
    // clang-format on
    g_assert_not_reached();
}
