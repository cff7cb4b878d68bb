/* The columns that every ranking's table shares: its peer and thread, and its spread over peers. */
#include "lib/select/ranking.h"

static bool is_per_peer(const Ranking *ranking)
{
    return ranking->per_peer;
}

static bool is_split(const Ranking *ranking)
{
    return ranking->view->selection->threads == THREAD_VIEW_SPLIT;
}

/* One selected peer of many keeps the columns in CSV and JSON, so that their shape follows the run. */
static bool has_spread_columns(const Ranking *ranking)
{
    return ranking->view->run->peers > 1;
}

bool ranking_has_spread(const Ranking *ranking)
{
    return is_per_peer(ranking) ? has_spread_columns(ranking) : ranking->view->peers > 1;
}

Table *ranking_start_table(const Ranking *ranking, const char *key, const char *title)
{
    Table *table = table_create(key, title);
    g_ptr_array_add(ranking->view->document->tables, table);
    if (is_per_peer(ranking))
        table_add_column(table, "peer", "peer", COLUMN_ID, SHOW_ALWAYS);
    if (is_split(ranking))
        table_add_column(table, "thread", "thread", COLUMN_ID, SHOW_ALWAYS);
    return table;
}

void ranking_start_row(const Ranking *ranking, Table *table, guint index, unsigned style)
{
    const RankingEntry *entry = ranking_entry(ranking, index);
    if (index > 0 && ranking->view->selection->statistic == STATISTIC_PER_PEER &&
        entry->peer != ranking_entry(ranking, index - 1)->peer)
        style |= ROW_GAP_ABOVE;
    table_start_row(table, style);
    if (is_per_peer(ranking))
        table_put(table, integer_cell(entry->peer));
    if (is_split(ranking))
        table_put(table, integer_cell(entry->thread));
}

void ranking_add_spread_columns(const Ranking *ranking, Table *table)
{
    if (!has_spread_columns(ranking))
        return;
    const KindInfo *info = kind_info(ranking->kind);
    const ColumnType type = info->is_time[ranking->slot] ? COLUMN_TIME : COLUMN_COUNT;
    const Visibility usual = ranking_has_spread(ranking) ? SHOW_ALWAYS : SHOW_DATA;
    const Visibility more = ranking_has_spread(ranking) ? SHOW_LONG : SHOW_DATA;
    const char *counted = info->slot_names[SLOT_CALLS], *figure = info->slot_names[ranking->slot];
    const Column columns[] = {
        {table_keep(table, "%s_sum", counted ? counted : "calls"), "", COLUMN_COUNT,
         counted ? SHOW_DATA : SHOW_NEVER},
        {"min", table_keep(table, "min %s", figure), type, usual},
        {"min_skew", "skew", COLUMN_CHANGE, usual},
        {"min_peer", "at", COLUMN_ID, usual},
        {"max", table_keep(table, "max %s", figure), type, usual},
        {"max_skew", "skew", COLUMN_CHANGE, usual},
        {"max_peer", "at", COLUMN_ID, usual},
        {"stddev", "stddev", type, more},
        {"max_over_mean", "max/mean", COLUMN_NUMBER, more},
        {"peers", "peers", COLUMN_COUNT, more},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}

/* 100 x (value - reference) / reference, where the reference is sum / peers. */
static Cell skew_cell(Figure value, Figure sum, uint32_t peers)
{
    const WideFigure scaled = (WideFigure)value * peers, whole = (WideFigure)figure_or_zero(sum);
    if (scaled == whole)
        return real_cell(0);
    return real_cell(100 * (scaled > whole ? (double)(scaled - whole) : -(double)(whole - scaled)) /
                     (double)whole);
}

void ranking_put_spread(const Ranking *ranking, Table *table, const RankingEntry *entry)
{
    if (!has_spread_columns(ranking))
        return;
    const Tally *tally = summary_tally(entry->over_peers, entry->item);
    const uint32_t peers = summary_peers(entry->over_peers);
    const Figure sum = tally ? tally->sums[ranking->slot] : FIGURE_UNKNOWN;
    const Spread spread = summary_spread(entry->over_peers, entry->item, ranking->slot);
    const Figure reference = is_per_peer(ranking) ? entry->figures[ranking->slot] : sum;
    const uint32_t reference_peers = is_per_peer(ranking) ? 1 : peers;
    const Cell cells[] = {
        integer_cell(spread.min),
        skew_cell(spread.min, reference, reference_peers),
        integer_cell(spread.min_peer),
        integer_cell(spread.max),
        skew_cell(spread.max, reference, reference_peers),
        integer_cell(spread.max_peer),
        real_cell(spread_deviation(&spread, sum, peers)),
        ratio_cell(spread.max, sum, peers),
    };
    /* An estimate from pooled figures knows nothing of single peers. */
    const bool known = figure_known(sum) && (peers > 1 || !ranking_has_spread(ranking));
    table_put(table, tally ? figure_cell(tally->sums[SLOT_CALLS], 1) : UNKNOWN_CELL);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_put(table, known ? cells[i] : UNKNOWN_CELL);
    table_put(table, tally && (peers > 1 || !ranking_has_spread(ranking)) ? integer_cell(tally->peers)
                                                                          : UNKNOWN_CELL);
}

void ranking_finish_table(const Ranking *ranking, Table *table, const char *noun)
{
    if (ranking->entries->len == 0 && !ranking->left_out)
        table_remark(table, "No %s is selected.", noun);
    if (!ranking->left_out)
        return;
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(words, "%zu more %s%s left out", ranking->left_out, noun,
                    ranking->left_out == 1 ? " is" : "s are");
    if (figure_known(ranking->left_out_measure) && ranking->whole_base > 0) {
        g_string_append_printf(words, ", with %.1f%% of the %s",
                               100 * (double)ranking->left_out_measure / (double)ranking->whole_base,
                               kind_info(ranking->kind)->is_time[ranking->measure]
                                   ? "time"
                                   : kind_info(ranking->kind)->slot_names[ranking->measure]);
    }
    table->left_out = g_strconcat(words->str, "; --item all shows every one.", NULL);
}

GHashTable *ranking_namesakes(const Ranking *ranking)
{
    g_autoptr(GHashTable) first_seen = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < ranking->entries->len && ranking->view->selection->for_people; i++) {
        const Routine *routine = entry_routine(ranking, ranking_entry(ranking, i));
        const Routine *other = g_hash_table_lookup(first_seen, routine->name);
        if (!other) {
            g_hash_table_insert(first_seen, (gpointer)routine->name, (gpointer)routine);
        } else if (other != routine) {
            g_hash_table_add(shared, (gpointer)routine->name);
        }
    }
    return shared;
}

const char *entry_label(const Ranking *ranking, Table *table, const RankingEntry *entry,
                        GHashTable *namesakes)
{
    const Routine *routine = entry_routine(ranking, entry);
    const char *label = routine->name;
    if (routine->flags & ROUTINE_INLINED) {
        return table_keep(table, "%s (%s)", label,
                          g_hash_table_contains(namesakes, label) ? routine->scope : "inlined");
    }
    if (g_hash_table_contains(namesakes, label)) {
        label = table_keep(table, "%s (%s)", label,
                           routine->scope  ? routine->scope
                           : routine->file ? routine->file
                                           : routine->symbol);
    }
    if (routine->flags & ROUTINE_OVERHEAD)
        label = table_keep(table, "%s (profiler overhead)", label);
    return entry_item(ranking, entry)->flags & ITEM_APPROXIMATE ? table_keep(table, "%s (approximate)", label)
                                                                : label;
}
