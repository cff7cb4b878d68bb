/* Hot addresses, with the instructions that were kept for them at import. */
#include "lib/report/analysis.h"
#include "lib/select/ranking.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

static Cell instruction_count(const char *text)
{
    if (!text)
        return UNKNOWN_CELL;
    int64_t count = *text != '\0';
    for (const char *at = text; (at = strstr(at, INSTRUCTION_SEPARATOR)); at++)
        count++;
    return integer_cell(count);
}

static void add_row(const Ranking *ranking, Table *table, guint index)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    const Item *item = entry_item(ranking, entry);
    const Routine *routine = entry_routine(ranking, entry);
    const char *file = catalog_text(ranking->catalog, item->key.file);
    ranking_start_row(ranking, table, index, 0);
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_SELF));
    ranking_put_spread(ranking, table, entry);
    table_put(table, text_cell(table_keep(table, "0x%" PRIx64, (uint64_t)item->key.number)));
    table_put(table, text_cell(catalog_text(ranking->catalog, item->key.label)));
    table_put(table, table_place_cell(table, file, item->key.line));
    table_put(table, text_cell(file));
    table_put(table, line_cell(item->key.line));
    table_put(table, text_cell(routine ? routine->name : NULL));
    table_put(table, instruction_count(item->text));
    table_put(table, text_cell(item->text));
}

static void add_remarks(const Ranking *ranking, Table *table)
{
    guint decoded = 0;
    bool binned = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const Item *item = entry_item(ranking, ranking_entry(ranking, i));
        decoded += item->text != NULL;
        binned |= item->key.label == NO_ID;
    }
    if (binned) {
        table_remark(table,
                     "A row is a histogram bin; insns is the number of instructions that start in it.");
    }
    table_remark(table, "A sample often lands on the instruction after the slow one.");
    if (decoded < ranking->entries->len) {
        table_remark(table,
                     "Disassembly is kept for the %d hottest addresses, on machines that libopcodes knows.",
                     LIMIT_DISASSEMBLED);
    }
}

static bool run(View *view, GError **error)
{
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
    };
    static const Column places[] = {
        {"address", "address", COLUMN_TEXT, SHOW_ALWAYS},
        {"module", "module", COLUMN_PATH, SHOW_LONG},
        {"place", "line", COLUMN_PATH, SHOW_PEOPLE},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"line", "", COLUMN_ID, SHOW_DATA},
        {"routine", "routine", COLUMN_NAME, SHOW_ALWAYS},
        {"instructions", "insns", COLUMN_COUNT, SHOW_ALWAYS},
        {"disassembly", "disassembly", COLUMN_NAME, SHOW_ALWAYS},
    };
    if (!view_require(view, KIND_ADDRESS, error))
        return false;
    g_autoptr(Ranking) ranking =
        ranking_create(view, &(RankingSpec){.kind = KIND_ADDRESS, .slot = SLOT_SELF}, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "instructions", "Instructions");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, places, G_N_ELEMENTS(places));
    for (guint i = 0; i < ranking->entries->len; i++)
        add_row(ranking, table, i);
    ranking_finish_table(ranking, table, "location");
    add_remarks(ranking, table);
    return true;
}

const Analysis instructions_analysis = {"instructions", "hot addresses, disassembled", run, false};
