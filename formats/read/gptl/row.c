#include "formats/read/gptl/row.h"

#include "formats/text_table.h"

#include <string.h>

#define SEPARATORS " ()"

enum { TAB_STOP = 8 };

char *gptl_next_line(Lines *lines)
{
    char *line = table_next_line(lines);
    if (!line || !strchr(line, '\t'))
        return line;
    g_autofree char *original = g_strdup(line);
    GString *expanded = g_string_truncate(lines->buffer, 0);
    for (const char *at = original; *at; at++) {
        g_string_append_c(expanded, *at == '\t' ? ' ' : *at);
        while (*at == '\t' && expanded->len % TAB_STOP != 0)
            g_string_append_c(expanded, ' ');
    }
    lines->length = expanded->len;
    return expanded->str;
}

GStrv gptl_heading_words(const char *heading)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = heading + strspn(heading, SEPARATORS); *at; at += strspn(at, SEPARATORS)) {
        const size_t length = strcspn(at, SEPARATORS);
        g_ptr_array_add(words, g_strndup(at, length));
        at += length;
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

int gptl_column_named(GStrv columns, const char *name)
{
    for (int column = 0; columns[column]; column++) {
        if (g_str_equal(columns[column], name))
            return column;
    }
    return NO_COLUMN;
}

static char *without_quotes(char *name)
{
    g_strstrip(name);
    const size_t length = strlen(name);
    if (length < 2 || name[0] != '"' || name[length - 1] != '"')
        return name;
    name[length - 1] = '\0';
    return name + 1;
}

static bool is_figure(const char *field)
{
    Figure figure = 0;
    Oddity oddity = ODD_NONE;
    if (g_str_equal(field, "-") || g_str_equal(field, "y"))
        return true;
    return scan_any_amount(&field, 1, &figure, &oddity) && *field == '\0';
}

/* In CESM and E3SM a count of eight digits touches the `y` or `-` of the column before it. */
static bool starts_with_flag(const char *field)
{
    enum { COUNT_WIDTH = 8 };
    if (*field != 'y' && *field != '-')
        return false;
    return strlen(field + 1) >= COUNT_WIDTH && strspn(field + 1, DIGITS) == strlen(field + 1);
}

char *gptl_split_row(char *line, guint count, GPtrArray *fields)
{
    g_ptr_array_set_size(fields, (gint)count);
    char *end = line + strlen(line);
    for (guint left = count; left > 0; left--) {
        while (end > line && strchr(SEPARATORS, end[-1]))
            end--;
        *end = '\0';
        while (end > line && !strchr(SEPARATORS, end[-1]))
            end--;
        char *field = end;
        if (left == 2 && starts_with_flag(field)) {
            fields->pdata[0] = *field == 'y' ? "y" : "-";
            fields->pdata[1] = field + 1;
            break;
        }
        if (!is_figure(field))
            return NULL;
        fields->pdata[left - 1] = field;
    }
    if (end == line)
        return NULL;
    end[-1] = '\0';
    char *name = without_quotes(line);
    return *name ? name : NULL;
}

char *gptl_name_not_printed(char *line)
{
    char *words = strstr(line, " " GPTL_NOT_PRINTED);
    if (!words || words < skip_blanks(line))
        return NULL;
    *words = '\0';
    return without_quotes(line);
}

bool gptl_figure(const GPtrArray *fields, int column, Figure unit, Figure *figure, Oddity *oddity)
{
    const char *field = fields->pdata[column];
    return scan_any_amount(&field, unit, figure, oddity) && *field == '\0';
}

bool gptl_count_is_rounded(const char *field)
{
    const char *exponent = strstr(field, "e+");
    if (!exponent)
        return false;
    const ptrdiff_t decimals = exponent - field - (ptrdiff_t)strlen("1.");
    return g_ascii_strtoll(exponent + strlen("e+"), NULL, 10) > decimals;
}

Id gptl_routine(Catalog *catalog, const char *name)
{
    return catalog_add_routine(catalog, &(Routine){.symbol = name, .type = EVENT_REGION});
}

static void mark_approximate(Catalog *catalog, Id routine)
{
    const Id item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    catalog_item(catalog, KIND_ROUTINE, item)->flags |= ITEM_APPROXIMATE;
}

void gptl_mark_running(Reading *reading, Id routine)
{
    mark_approximate(reading->catalog, routine);
    run_note(reading->run, NOTE_RUNNING_TIMERS,
             "some timers, such as %s, were still running, so their figures are incomplete",
             catalog_routine(reading->catalog, routine)->name);
}

void gptl_mark_rounded(Reading *reading, Id routine)
{
    mark_approximate(reading->catalog, routine);
    run_note(reading->run, NOTE_ROUNDED_CALLS, "GPTL rounds large counts of calls, such as that of %s",
             catalog_routine(reading->catalog, routine)->name);
}

void gptl_note_unread(Reading *reading, const char *columns)
{
    run_note(reading->run, NOTE_OTHER_EVENTS, "these columns are not read: %.200s", columns);
}

bool gptl_is_summary_heading(const char *line)
{
    return scan_word(&line, "name ") && (strstr(line, " wallmax") || strstr(line, " walltim"));
}
