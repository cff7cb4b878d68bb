#include "lib/report/listing_table.h"

#include "lib/model/bare_name.h"

typedef struct {
    const Listing *listing;
    const ListingLine *line;
} ListingRow;

static Cell print_percent(const CellSource *source)
{
    const ListingRow *row = source->row;
    const Figure weight = row->listing->timed ? row->line->self : row->line->count;
    return figure_known(weight) ? ratio_cell(weight, row->listing->base, 100) : BLANK_CELL;
}

static Cell print_self(const CellSource *source)
{
    const ListingRow *row = source->row;
    return figure_known(row->line->self) ? figure_cell(row->line->self, row->listing->divisor) : BLANK_CELL;
}

static Cell print_further_self(const CellSource *source)
{
    const ListingRow *row = source->row;
    return row->line->further ? row->line->further[source->argument] : BLANK_CELL;
}

static Cell print_count(const CellSource *source)
{
    const ListingRow *row = source->row;
    return figure_known(row->line->count) ? integer_cell(row->line->count) : BLANK_CELL;
}

static Cell print_file(const CellSource *source)
{
    const ListingRow *row = source->row;
    return text_cell(row->listing->file);
}

static Cell print_line(const CellSource *source)
{
    const ListingRow *row = source->row;
    return line_cell(row->line->number);
}

static Cell print_text(const CellSource *source)
{
    const ListingRow *row = source->row;
    return table_copy_cell(source->table, row->line->text);
}

static Cell print_approximate(const CellSource *source)
{
    const ListingRow *row = source->row;
    return flag_cell(row->line->approximate);
}

Table *listing_table_create(const char *title, const Listing *like)
{
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_self},
    };
    static const Column rest[] = {
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS, print_count},
        {"file", "file", COLUMN_PATH, SHOW_LONG, print_file},
        {"line", "line", COLUMN_ID, SHOW_ALWAYS, print_line},
        {"source", "source", COLUMN_TEXT, SHOW_ALWAYS, print_text},
        {"approximate", "", COLUMN_TEXT, SHOW_DATA, print_approximate},
    };
    Table *table = table_create("annotation", title);
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    for (guint i = 0; i < like->further->len; i++) {
        Column column = g_array_index(like->further, Column, i);
        column.print = print_further_self;
        if (strcmp(column.key, LISTING_ALONE_KEY) == 0)
            column.counter = NULL;
        table_add_columns(table, &column, 1);
    }
    table_add_columns(table, rest, G_N_ELEMENTS(rest));
    return table;
}

void listing_table_add(Table *table, const Listing *listing)
{
    bool after_gap = table_rows(table) > 0; /* another listing's lines, or folded ones, come before */
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingRow row = {.listing = listing, .line = listing_line(listing, i)};
        if (!row.line->folded)
            table_add_row(table, &row, after_gap ? ROW_GAP_ABOVE : ROW_PLAIN);
        after_gap = row.line->folded;
    }
}

static guint count_folded(const Listing *listing)
{
    guint folded = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        if (listing_line(listing, i)->folded)
            folded++;
    }
    return folded;
}

static void remark_on_shares(Table *table, const Listing *listing, Unit unit)
{
    const LineTotals totals = listing_add_up(listing, 0, listing->lines->len);
    table_remark(table, "Its lines have %s of the %s.",
                 percent_words(listing_share(listing, totals.weight), 1).text,
                 listing->timed ? unit_noun(unit) : "executions");
    const guint folded = count_folded(listing);
    if (folded > 0)
        table_remark(table, "Cold lines are left out (%u); --context all shows them.", folded);
    const Figure elsewhere = listing_time_elsewhere(listing);
    if (elsewhere > 0) {
        table_remark(table, "Another %s is in code inlined into it.",
                     percent_words(listing_share(listing, elsewhere), 1).text);
    }
}

Table *listing_table_titled(const Listing *listing, Unit unit)
{
    g_autofree char *routine = listing->routine ? bare_name(listing->routine) : NULL;
    g_autofree char *title =
        routine ? g_strdup_printf("Source: %s in %s", *routine ? routine : listing->routine, listing->file)
                : g_strdup_printf("Source: %s", listing->file);
    Table *table = listing_table_create(title, listing);
    listing_table_add(table, listing);
    if (listing->base > 0)
        remark_on_shares(table, listing, unit);
    return table;
}
