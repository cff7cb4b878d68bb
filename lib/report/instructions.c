/* Hot addresses, with the instructions that were kept for them at import. */
#include "lib/report/analysis.h"
#include "lib/report/line_remarks.h"
#include "lib/select/ranked_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>

static Cell print_address(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(table_keep(source->table, "0x%" PRIx64, (uint64_t)row->item->key.number));
}

static Cell print_instruction_count(const CellSource *source)
{
    const RankedRow *row = source->row;
    if (!row->item->text)
        return UNKNOWN_CELL;
    g_auto(GStrv) instructions = g_strsplit(row->item->text, INSTRUCTION_SEPARATOR, -1);
    return integer_cell(g_strv_length(instructions));
}

static Cell print_disassembly(const CellSource *source)
{
    const RankedRow *row = source->row;
    return text_cell(row->item->text);
}

static Table *create_table(const Ranking *ranking)
{
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_SELF},
    };
    static const Column places[] = {
        {"address", "address", COLUMN_TEXT, SHOW_ALWAYS, print_address},
        {"module", "module", COLUMN_PATH, SHOW_LONG, print_item_label},
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE, print_item_place},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_item_file},
        {"line", "", COLUMN_ID, SHOW_DATA, print_item_line},
        {"routine", "routine", COLUMN_ROUTINE, SHOW_ALWAYS, print_routine_name},
        {"instructions", "insns", COLUMN_COUNT, SHOW_ALWAYS, print_instruction_count},
        {"disassembly", "disassembly", COLUMN_NAME, SHOW_ALWAYS, print_disassembly},
    };
    Table *table = ranked_table_create(ranking, "instructions", "Instructions");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further(table, ranking);
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, places, G_N_ELEMENTS(places));
    return table;
}

static void add_remarks(Table *table, const Ranking *ranking)
{
    bool any_bin = false;
    bool any_without_text = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const Item *item = entry_item(ranking, ranking_entry(ranking, i));
        any_bin |=
            item->key.label == NO_ID &&
            !counter_is_exact(ranking->view->counter); /* a sample's exact address comes with its module */
        any_without_text |= item->text == NULL;
    }
    if (any_bin) {
        table_remark(table,
                     "A row is a histogram bin; insns is the number of instructions that start in it.");
    }
    if (ranking->view->counter->method == METHOD_SAMPLING) {
        table_remark(table, "A sample often lands on the instruction after the %s one.",
                     view_wording(ranking->view).slow);
    }
    if (any_without_text) {
        table_remark(table,
                     "Disassembly is kept for the %d hottest addresses, on machines that libopcodes knows.",
                     LIMIT_DISASSEMBLED);
    }
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_ADDRESS, error))
        return false;
    const RankingSpec spec = {.kind = KIND_ADDRESS, .slot = SLOT_SELF};
    g_autoptr(Ranking) ranking = ranking_create(view, &spec, error);
    if (!ranking)
        return false;
    Table *table = create_table(ranking);
    ranked_table_add_rows(table, ranking);
    ranked_table_finish(table, ranking, "location");
    add_remarks(table, ranking);
    return remark_on_unplaced(table, ranking, "address", error);
}

const Analysis instructions_analysis = {
    .option = "instructions",
    .summary = "hot addresses, disassembled",
    .run = run,
    .shows_further = true,
};
