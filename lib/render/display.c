#include "lib/render/display.h"
#include "lib/util/parallel.h"
#include "lib/util/real_text.h"

#include <math.h>

/* ---- Choosing the columns ---- */

static bool is_visible(const Column *column, const Style *style)
{
    if (column->visibility == SHOW_LONG)
        return style->long_listing;
    return column->visibility == SHOW_ALWAYS || column->visibility == SHOW_PEOPLE;
}

/* What a column's cells hold. */
typedef struct {
    bool has_content; /* some cell is neither unknown nor blank */
    bool has_fractions;
    double largest; /* magnitude */
} ColumnSurvey;

/* A long table is far larger than the cache, so it is surveyed in one pass, a part on each core. */
typedef struct {
    const Table *table;
    guint *visible; /* columns */
    guint visible_count;
    GMutex lock;
    ColumnSurvey *surveys; /* by column */
} TableSurvey;

static void survey_merge(ColumnSurvey *into, ColumnSurvey from)
{
    into->has_content |= from.has_content;
    into->has_fractions |= from.has_fractions;
    if (from.largest > into->largest)
        into->largest = from.largest;
}

static void survey_rows(void *context, guint first, guint end)
{
    TableSurvey *whole = context;
    g_autofree ColumnSurvey *own = g_new0(ColumnSurvey, whole->visible_count);
    for (guint row = first; row < end; row++) {
        const Cell *cells = table_row(whole->table, row);
        for (guint i = 0; i < whole->visible_count; i++) {
            const Cell cell = cells[whole->visible[i]];
            survey_merge(&own[i],
                         (ColumnSurvey){.has_content = cell.type != CELL_UNKNOWN && cell.type != CELL_BLANK,
                                        .has_fractions = cell.type == CELL_REAL,
                                        .largest = fabs(cell_number(cell))});
        }
    }
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&whole->lock);
    for (guint i = 0; i < whole->visible_count; i++)
        survey_merge(&whole->surveys[whole->visible[i]], own[i]);
}

static ColumnSurvey *survey_columns(const Table *table, const Style *style)
{
    g_autofree guint *visible = g_new(guint, table->columns->len);
    TableSurvey whole = {
        .table = table, .visible = visible, .surveys = g_new0(ColumnSurvey, table->columns->len)};
    for (guint index = 0; index < table->columns->len; index++) {
        if (is_visible(table_column(table, index), style))
            visible[whole.visible_count++] = index;
    }
    g_mutex_init(&whole.lock);
    parallel_ranges(table_rows(table), survey_rows, &whole);
    g_mutex_clear(&whole.lock);
    return whole.surveys;
}

/* A further counter was asked for by name, so its column stays even if all of it is unknown. A table
 * without rows keeps all its columns. */
static bool is_shown(const Table *table, guint index, const Style *style, const ColumnSurvey *survey)
{
    const Column *column = table_column(table, index);
    if (column->counter && column->visibility == SHOW_ALWAYS)
        return true;
    return is_visible(column, style) && (survey->has_content || table_rows(table) == 0);
}

static bool holds_text(const Column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_NAME || column->type == COLUMN_ROUTINE ||
           column->type == COLUMN_PATH;
}

static DisplayColumn describe_column(const Document *document, const Table *table, guint index,
                                     const ColumnSurvey *survey)
{
    const Column *column = table_column(table, index);
    return (DisplayColumn){
        .key = column->key,
        .heading = column->heading,
        .type = column->type,
        .index = index,
        .is_text = holds_text(column),
        .fractional = survey->has_fractions,
        .largest = survey->largest,
        .unit = column_unit(document, column),
    };
}

static void widen_range(AmountRange *range, const DisplayColumn *column)
{
    range->largest = fmax(range->largest, column->largest);
    range->fractional |= column->fractional;
}

static const Column *shown_column(const Display *display, guint shown)
{
    return table_column(display->table, display->columns[shown].index);
}

static bool holds_amounts_of(const Column *column, const ColumnCounter *counter)
{
    return column->type == COLUMN_TIME && column->counter == counter;
}

/* The amounts of one counter share a scale, so that they can be compared at a glance. `first` is the first
 * such column that is shown. */
static void choose_scale(Display *display, const Document *document, guint first)
{
    const ColumnCounter *counter = shown_column(display, first)->counter;
    AmountRange range = {.resolution = column_resolution(document, shown_column(display, first))};
    for (guint i = first; i < display->column_count; i++) {
        if (holds_amounts_of(shown_column(display, i), counter))
            widen_range(&range, &display->columns[i]);
    }
    const Scale scale = scale_for_range(display->columns[first].unit, display->style->time_unit, range);
    for (guint i = first; i < display->column_count; i++) {
        if (holds_amounts_of(shown_column(display, i), counter))
            display->columns[i].scale = scale;
    }
    if (!counter)
        display->scale_name = scale.name;
}

char *further_heading(const Column *column, Scale scale)
{
    if (column->counter->unit.quantity == QUANTITY_COUNT)
        return g_strdup(column->heading);
    return g_strdup_printf("%s [%s]", column->heading, scale.name);
}

static const char *keep(const Display *display, char *text)
{
    g_ptr_array_add(display->texts, text);
    return text;
}

/* Calls get commas where the amounts beside them would. */
static Scale scale_of_counts(const Document *document, const DisplayColumn *column)
{
    AmountRange range = {0};
    if (!unit_is_time(document->unit))
        widen_range(&range, column);
    return scale_for_range(UNIT_NUMBER, TIME_UNIT_NOT_CHOSEN, range);
}

static void choose_scales(Display *display, const Document *document)
{
    for (guint i = 0; i < display->column_count; i++) {
        DisplayColumn *shown = &display->columns[i];
        const Column *column = shown_column(display, i);
        if (shown->type == COLUMN_TIME && !shown->scale.name)
            choose_scale(display, document, i);
        if (shown->type == COLUMN_COUNT)
            shown->scale = scale_of_counts(document, shown);
        if (column->counter) {
            shown->key = keep(display, g_strconcat(column->counter->name, ".", column->key, NULL));
            shown->heading = keep(display, further_heading(column, shown->scale));
        }
    }
}

static ShortPaths *shorten_paths(const Display *display)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (guint i = 0; i < display->column_count; i++) {
        if (display->columns[i].type != COLUMN_PATH)
            continue;
        for (guint row = 0; row < table_rows(display->table); row++) {
            const Cell cell = table_cell(display->table, row, display->columns[i].index);
            if (cell.type == CELL_TEXT)
                g_ptr_array_add(places, (gpointer)cell.text);
        }
    }
    return short_paths_create(places);
}

Display display_make(const Document *document, const Table *table, const Style *style)
{
    Display display = {.table = table,
                       .style = style,
                       .columns = g_new(DisplayColumn, table->columns->len),
                       .texts = g_ptr_array_new_with_free_func(g_free)};
    g_autofree ColumnSurvey *surveys = survey_columns(table, style);
    for (guint index = 0; index < table->columns->len; index++) {
        const ColumnSurvey *survey = &surveys[index];
        if (is_shown(table, index, style, survey))
            display.columns[display.column_count++] = describe_column(document, table, index, survey);
    }
    choose_scales(&display, document);
    if (!style->file_path)
        display.paths = shorten_paths(&display);
    return display;
}

void display_clear(Display *display)
{
    g_clear_pointer(&display->columns, g_free);
    g_clear_pointer(&display->texts, g_ptr_array_unref);
    g_clear_pointer(&display->paths, short_paths_destroy);
}

/* As "Self cycles" does. */
static bool title_ends_in_unit(const Display *display)
{
    g_autofree char *last_word = g_strconcat(" ", display->scale_name, NULL);
    return g_str_has_suffix(display->table->title, last_word);
}

char *display_title(const Display *display)
{
    if (!display->table->title || !display->scale_name || title_ends_in_unit(display))
        return g_strdup(display->table->title);
    return g_strdup_printf("%s [%s]", display->table->title, display->scale_name);
}

/* ---- Cells ---- */

static void append_count(GString *out, const DisplayColumn *column, Cell cell)
{
    const size_t start = out->len;
    if (cell.type == CELL_INTEGER) {
        append_whole_count(out, cell.integer, column->fractional);
    } else {
        append_average_count(out, cell.real, column->fractional);
    }
    if (column->scale.grouped)
        group_digits(out, start);
}

static void append_number_cell(GString *out, const DisplayColumn *column, Cell cell)
{
    switch (column->type) {
    case COLUMN_TIME:
        append_scaled(out, cell_number(cell), column->scale);
        break;
    case COLUMN_DURATION:
        append_per_call(out, cell_number(cell), column->unit);
        break;
    case COLUMN_SHARE:
    case COLUMN_PERCENT:
        append_number(out, cell_number(cell), 1);
        break;
    case COLUMN_CHANGE:
        append_signed_number(out, cell_number(cell), 1);
        g_string_append_c(out, '%');
        break;
    case COLUMN_NUMBER:
        append_number(out, cell_number(cell), 2);
        break;
    case COLUMN_RATIO:
        append_ratio(out, cell_number(cell));
        break;
    case COLUMN_COUNT:
        append_count(out, column, cell);
        break;
    default:
        /* An id, or a query's result: a number that is not ours to round. */
        if (cell.type == CELL_INTEGER) {
            append_whole_count(out, cell.integer, false);
        } else {
            append_real(out, cell.real);
        }
    }
}

static __attribute__((noinline)) size_t append_words(const Display *display, Cell cell,
                                                     const DisplayColumn *column, GString *out)
{
    switch (cell.type) {
    case CELL_TEXT:
        if (column->type == COLUMN_PATH && display->paths)
            return append_visible(out, short_paths_shorten(display->paths, cell.text));
        if (column->type == COLUMN_ROUTINE)
            return append_visible(out, short_names_find(display->style->names, cell.text));
        return append_visible(out, cell.text);
    case CELL_CONTAINED:
        return append_visible(out, short_names_find(display->style->names, cell.contained->with_host));
    case CELL_TRACE: {
        g_autofree char *spelt = trace_spell(cell.trace, display->style->names);
        return append_visible(out, spelt);
    }
    case CELL_LIST: {
        g_autofree char *joined = g_strjoinv(", ", (char **)cell.list);
        return append_visible(out, joined);
    }
    case CELL_FLAG:
        return append_visible(out, cell.integer ? "yes" : "no");
    case CELL_UNKNOWN:
        return append_visible(out, display->style->filler ? display->style->filler : USUAL_FILLER);
    case CELL_INTEGER:
    case CELL_REAL:
    case CELL_BLANK:
        break;
    }
    return 0;
}

size_t display_append_value(const Display *display, Cell cell, const DisplayColumn *column, GString *out)
{
    if (cell.type != CELL_INTEGER && cell.type != CELL_REAL)
        return append_words(display, cell, column, out);
    const size_t start = out->len;
    append_number_cell(out, column, cell);
    return out->len - start;
}

size_t display_append_cell(const Display *display, guint row, const DisplayColumn *column, GString *out)
{
    return display_append_value(display, table_cell(display->table, row, column->index), column, out);
}
