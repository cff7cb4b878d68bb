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

/* GitHub Actions obeys "::NAME" at the start of a line. Only its own names count, since C++ starts with "::"
 * too. Gives the character to escape, or NULL. */
static const char *find_leading_command(const char *text)
{
    static const char *const names[] = {"error", "warning", "notice", "debug", "group",   "endgroup", "echo",
                                        "add-",  "set-",    "save-",  "stop-", "remove-", NULL};
    while (*text == ' ' || *text == '\t')
        text++;
    if (text[0] != ':' || text[1] != ':')
        return NULL;
    for (const char *const *name = names; *name; name++) {
        if (g_ascii_strncasecmp(text + 2, *name, strlen(*name)) == 0)
            return text;
    }
    return NULL;
}

/* It obeys "##[NAME]" anywhere. Likewise. */
static const char *find_inner_command(const char *text)
{
    const char *hash = strchr(text, '#'); /* rare, and quicker to rule out */
    const char *marks = hash ? strstr(hash, "##[") : NULL;
    return marks ? marks + 2 : NULL;
}

size_t character_width(gunichar character)
{
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t append_visible(GString *out, const char *text)
{
    size_t width = 0;
    const char *command = find_leading_command(text);
    if (!command)
        command = find_inner_command(text);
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
            if (text == command)
                command = find_inner_command(text);
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
            width += strlen("\\xNN");
            text++;
        } else {
            g_string_append_unichar(out, character);
            width += character_width(character);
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
