#include "lib/document/table.h"

#include "lib/model/contained.h"

#include <math.h>

Cell integer_cell(int64_t integer)
{
    return (Cell){.type = CELL_INTEGER, .integer = integer};
}

Cell real_cell(double real)
{
    return isfinite(real) ? (Cell){.type = CELL_REAL, .real = real} : UNKNOWN_CELL;
}

Cell text_cell(const char *text)
{
    return text ? (Cell){.type = CELL_TEXT, .text = text} : UNKNOWN_CELL;
}

Cell unindented_cell(const char *text)
{
    return text ? text_cell(text + strspn(text, " \t")) : UNKNOWN_CELL;
}

Cell flag_cell(bool flag)
{
    return (Cell){.type = CELL_FLAG, .integer = flag};
}

Cell list_cell(const char *const *list)
{
    return (Cell){.type = CELL_LIST, .list = list};
}

Cell line_cell(uint32_t line)
{
    return line ? integer_cell(line) : UNKNOWN_CELL;
}

Cell figure_cell(Figure sum, uint32_t divisor)
{
    if (!figure_known(sum))
        return UNKNOWN_CELL;
    if (divisor == 1)
        return integer_cell(sum);
    if (sum % divisor == 0)
        return integer_cell(sum / divisor);
    return real_cell((double)sum / divisor);
}

Cell ratio_cell(Figure part, Figure whole, double scale)
{
    if (!figure_known(part) || whole <= 0)
        return UNKNOWN_CELL;
    return real_cell(scale * (double)part / (double)whole);
}

enum { STRING_BLOCK_BYTES = 4096 };

Table *table_create(const char *key, const char *title)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.key = key,
                     .title = g_strdup(title),
                     .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
                     .cells = g_array_new(FALSE, FALSE, sizeof(Cell)),
                     .styles = g_byte_array_new(),
                     .remarks = g_ptr_array_new_with_free_func(g_free),
                     .strings = g_string_chunk_new(STRING_BLOCK_BYTES),
                     .owned = g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void table_destroy(Table *table)
{
    if (!table)
        return;
    g_free(table->title);
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_byte_array_unref(table->styles);
    g_ptr_array_unref(table->remarks);
    g_free(table->left_out);
    g_string_chunk_free(table->strings);
    g_ptr_array_unref(table->owned);
    g_free(table);
}

void table_add_columns(Table *table, const Column *columns, size_t count)
{
    g_assert(table_rows(table) == 0);
    for (size_t i = 0; i < count; i++) {
        if (columns[i].visibility != SHOW_NEVER)
            g_array_append_val(table->columns, columns[i]);
    }
}

guint table_extend(Table *table, guint rows)
{
    const guint first = table_rows(table);
    g_array_set_size(table->cells, (first + rows) * table->columns->len);
    g_byte_array_set_size(table->styles, first + rows);
    return first;
}

void table_fill_row(Table *table, guint index, const void *row, unsigned style)
{
    Cell *cells = table_row(table, index);
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        const CellSource source = {.row = row, .argument = column->argument, .table = table};
        cells[i] = column->print(&source);
    }
    table->styles->data[index] = (guint8)style;
}

void table_add_row(Table *table, const void *row, unsigned style)
{
    table_fill_row(table, table_extend(table, 1), row, style);
}

/* The text that a variadic function's `format` and the arguments after it make. */
#define FORMATTED(format)                                      \
    __extension__({                                            \
        va_list arguments;                                     \
        va_start(arguments, format);                           \
        char *formatted = g_strdup_vprintf(format, arguments); \
        va_end(arguments);                                     \
        formatted;                                             \
    })

const char *table_keep(Table *table, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return g_string_chunk_insert(table->strings, text);
}

void *table_own(Table *table, void *memory)
{
    g_ptr_array_add(table->owned, memory);
    return memory;
}

void table_remark(Table *table, const char *format, ...)
{
    g_ptr_array_add(table->remarks, FORMATTED(format));
}

Cell table_copy_cell(Table *table, const char *text)
{
    return text ? text_cell(g_string_chunk_insert(table->strings, text)) : UNKNOWN_CELL;
}

const char *table_routine_name(Table *table, const Routine *routine)
{
    char *with_host = contained_name(routine);
    return with_host ? table_own(table, with_host) : routine->name;
}

Cell table_routine_cell(Table *table, const Routine *routine)
{
    if (!routine)
        return UNKNOWN_CELL;
    const ContainedName names = {.name = routine->name, .with_host = table_routine_name(table, routine)};
    if (names.with_host == names.name)
        return text_cell(routine->name);
    return (Cell){.type = CELL_CONTAINED, .contained = table_own(table, g_memdup2(&names, sizeof names))};
}

Cell table_place_cell(Table *table, const char *file, uint32_t line)
{
    if (!file || !line)
        return text_cell(file);
    return text_cell(table_keep(table, "%s:%u", file, line));
}

char *left_out_remark(size_t count, const char *noun, const char *detail)
{
    return g_strdup_printf("%zu more %s%s left out%s; --item all shows every one.", count, noun,
                           count == 1 ? " is" : "s are", detail);
}

Document *document_create(void)
{
    Document *document = g_new(Document, 1);
    *document = (Document){.properties = json_object(),
                           .header = g_ptr_array_new_with_free_func(g_free),
                           .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_destroy),
                           .warnings = g_ptr_array_new_with_free_func(g_free),
                           .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return document;
}

void document_destroy(Document *document)
{
    if (!document)
        return;
    json_decref(document->properties);
    g_ptr_array_unref(document->header);
    g_ptr_array_unref(document->tables);
    g_ptr_array_unref(document->warnings);
    g_hash_table_unref(document->warned);
    g_free(document);
}

Table *document_add_table(Document *document, const char *key, const char *title)
{
    Table *table = table_create(key, title);
    g_ptr_array_add(document->tables, table);
    return table;
}

void document_say(Document *document, const char *format, ...)
{
    g_ptr_array_add(document->header, FORMATTED(format));
}

void document_warn(Document *document, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    const bool is_new = g_hash_table_add(document->warned, g_strdup(text));
    if (is_new)
        g_ptr_array_add(document->warnings, g_steal_pointer(&text));
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

void document_list_warnings(Document *document)
{
    json_t *warnings = json_array();
    for (guint i = 0; i < document->warnings->len; i++)
        json_array_append_new(warnings, json_text(document->warnings->pdata[i]));
    json_object_set_new(document->properties, "warnings", warnings);
}
