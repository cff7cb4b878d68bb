#include "lib/source/bounds.h"

#include "lib/model/bare_name.h"

#include <string.h>

enum { FURTHEST_HEADING = 500 };

static size_t indent_of(const char *line)
{
    return strspn(line, " \t");
}

/* `solve` for "void ns::solve<int>(int)" or "solve_". */
static char *plain_name(const char *whole)
{
    g_autofree char *name = bare_name(whole);
    size_t end = strlen(name);
    while (end && !g_ascii_isalnum(name[end - 1]))
        end--;
    size_t start = end;
    while (start && (g_ascii_isalnum(name[start - 1]) || name[start - 1] == '_'))
        start--;
    return g_strndup(name + start, end - start);
}

static bool is_fortran_end(const char *line)
{
    static const char *const kinds[] = {"subroutine", "function", "program", "procedure"};
    line += indent_of(line);
    if (g_ascii_strncasecmp(line, "end", strlen("end")) != 0)
        return false;
    line += strlen("end");
    line += indent_of(line);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_ascii_strncasecmp(line, kinds[i], strlen(kinds[i])) == 0)
            return true;
    }
    return !*line;
}

/* Whether the line ends a routine whose heading has that indent. */
static bool closes(const char *line, size_t indent)
{
    return (indent_of(line) <= indent && line[indent_of(line)] == '}') || is_fortran_end(line);
}

static uint32_t find_heading(const SourceText *source, const char *name, uint32_t first)
{
    g_autofree char *plain = plain_name(name);
    if (!*plain)
        return first;
    for (uint32_t number = first; number >= 1 && first - number < FURTHEST_HEADING; number--) {
        const char *line = source_text_line(source, number);
        if (number < first && closes(line, 0))
            break;
        if (strcasestr(line, plain) && !is_fortran_end(line) && !g_str_has_suffix(line, ";"))
            return number;
    }
    return first;
}

void source_widen_to_routine(const SourceText *source, const char *name, uint32_t *first, uint32_t *last)
{
    if (!source_text_line(source, *first) || !source_text_line(source, *last))
        return;
    *first = find_heading(source, name, *first);
    const char *heading = source_text_line(source, *first);
    if (*first == *last && g_str_has_suffix(heading, "}"))
        return;
    bool past_contains = false; /* then the ENDs further in are those of internal procedures */
    for (uint32_t number = *first; number <= source->lines->len; number++) {
        const char *line = source_text_line(source, number);
        if (g_ascii_strcasecmp(line + indent_of(line), "contains") == 0)
            past_contains = true;
        const bool is_internal = past_contains && indent_of(line) > indent_of(heading);
        if (number >= *last && !is_internal && closes(line, indent_of(heading))) {
            *last = number;
            return;
        }
    }
}
