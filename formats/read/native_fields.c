#include "formats/read/native_fields.h"

#include "formats/odd_figure.h"

#include <string.h>

char *native_next_line(Lines *lines)
{
    for (char *line; (line = lines_next_filled(lines));) {
        line += strspn(line, " \t");
        if (*line != '#')
            return line;
    }
    return NULL;
}

char *native_cut_word(char **cursor)
{
    char *word = *cursor;
    char *end = word + strcspn(word, " \t");
    *cursor = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

bool native_unescape(char *text)
{
    if (!strchr(text, '%'))
        return true;
    g_autofree char *plain = g_uri_unescape_string(text, NULL);
    if (plain)
        g_strlcpy(text, plain, strlen(text) + 1);
    return plain != NULL;
}

void record_fail(NativeRecord *record, const char *format, ...)
{
    if (record->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reading_set_error(record->reading, &record->error, "%s", message);
}

void record_split(NativeRecord *record, char *text)
{
    record->count = 0;
    record->has_odd_figure = false;
    while (*text && !record->error) {
        char *word = native_cut_word(&text);
        char *equals = strchr(word, '=');
        if (!equals || record->count == NATIVE_MOST_FIELDS) {
            record_fail(record, "expected KEY=VALUE, found '%.60s'; write a blank in a value as %%20", word);
            return;
        }
        *equals = '\0';
        if (!native_unescape(equals + 1))
            record_fail(record, "%.60s has a bad %% escape; write a percent sign as %%25", word);
        record->fields[record->count++] = (NativeField){.key = word, .value = equals + 1};
    }
}

void record_finish(NativeRecord *record)
{
    for (size_t i = 0; i < record->count; i++) {
        const NativeField *field = &record->fields[i];
        if (!field->taken)
            record_fail(record, "the field '%.60s' is repeated, or not one of this record", field->key);
    }
}

const char *record_take_text(NativeRecord *record, const char *key)
{
    for (size_t i = 0; i < record->count; i++) {
        NativeField *field = &record->fields[i];
        if (!field->taken && field->key[0] == key[0] && strcmp(field->key, key) == 0) {
            field->taken = true;
            return *field->value ? field->value : NULL;
        }
    }
    return NULL;
}

Figure record_parse_number(NativeRecord *record, const char *what, const char *text, Figure limit)
{
    Figure number = FIGURE_UNKNOWN;
    const char *rest = text;
    if (scan_count(&rest, &number) && !*rest && number <= limit)
        return number;
    record_fail(record, "%s is '%.60s', not a whole number from 0 to %" G_GINT64_FORMAT, what, text, limit);
    return FIGURE_UNKNOWN;
}

Figure record_take_up_to(NativeRecord *record, const char *key, Figure limit)
{
    const char *text = record_take_text(record, key);
    return text ? record_parse_number(record, key, text, limit) : FIGURE_UNKNOWN;
}

Figure record_parse_figure(NativeRecord *record, const char *what, const char *text)
{
    Figure figure = FIGURE_UNKNOWN;
    Oddity oddity = ODD_NONE;
    const char *rest = text;
    if (!scan_any_count(&rest, &figure, &oddity) || *rest)
        return record_parse_number(record, what, text, INT64_MAX);
    if (oddity != ODD_NONE)
        record->has_odd_figure = true;
    reading_warn_odd(record->reading, oddity);
    return figure;
}

Figure record_take_figure(NativeRecord *record, const char *key)
{
    const char *text = record_take_text(record, key);
    return text ? record_parse_figure(record, key, text) : FIGURE_UNKNOWN;
}
