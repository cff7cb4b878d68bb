#include "lib/util/visible.h"

#include "lib/util/digits.h"

#include <stdbool.h>
#include <string.h>

/* XML has no way to write the last two characters of the basic plane. */
static bool is_unsafe(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR || character == 0xfffe || character == 0xffff;
}

/* GitHub Actions obeys "##[NAME]" anywhere in a job's output, and "::NAME" at the start of a line. Only its
 * own names count, since C++ starts with "::" too. Gives the character to escape, or NULL. */
static const char *find_workflow_command(const char *text, bool at_start)
{
    static const char *const names[] = {"error", "warning", "notice", "debug", "group",   "endgroup", "echo",
                                        "add-",  "set-",    "save-",  "stop-", "remove-", NULL};
    const char *first = text;
    while (*first == ' ' || *first == '\t')
        first++;
    for (const char *const *name = names; at_start && first[0] == ':' && first[1] == ':' && *name; name++) {
        if (g_ascii_strncasecmp(first + 2, *name, strlen(*name)) == 0)
            return first;
    }
    const char *marks = strchr(text, '#');
    marks = marks ? strstr(marks, "##[") : NULL;
    return marks ? marks + 2 : NULL;
}

size_t append_visible(GString *out, const char *text)
{
    size_t width = 0;
    const char *command = find_workflow_command(text, true);
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~' && text + plain != command)
            plain++;
        string_put(out, text, plain);
        width += plain;
        text += plain;
        if (!*text)
            break;
        const gunichar character = g_utf8_get_char_validated(text, -1);
        if (character == '\t') {
            g_string_append_c(out, ' ');
            width++;
            text++;
        } else if (!g_unichar_validate(character) || is_unsafe(character) || text == command) {
            command = text == command ? find_workflow_command(text, false) : command;
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            width += strlen("\\xNN");
        } else {
            g_string_append_unichar(out, character);
            width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
            text = g_utf8_next_char(text);
        }
    }
    return width;
}

char *visible_text(const char *text)
{
    GString *out = g_string_new(NULL);
    append_visible(out, text);
    return g_string_free(out, FALSE);
}

char *visible_markup(const char *text)
{
    g_autofree char *visible = visible_text(text);
    return g_markup_escape_text(visible, -1);
}
