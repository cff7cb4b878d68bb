#include "lib/model/bare_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"
#define OPERATOR "operator"

/* The length of "operator()" or "operator<<" if one starts at `at`, else 0. */
static size_t operator_length(const char *name, const char *at)
{
    const bool starts_word = at == name || at[-1] == ':' || at[-1] == ' ';
    if (!starts_word || !g_str_has_prefix(at, OPERATOR))
        return 0;
    const char *signs = at + strlen(OPERATOR);
    const size_t sign_count = g_str_has_prefix(signs, "()") ? strlen("()") : strspn(signs, "<>=-[]*");
    return strlen(OPERATOR) + sign_count;
}

/* What stands before the parameters, outside all brackets. */
static GString *without_brackets(const char *name)
{
    GString *bare = g_string_new(NULL);
    size_t depth = 0;
    const char *at = name;
    while (*at && (*at != '(' || depth > 0 || g_str_has_prefix(at, ANONYMOUS))) {
        if (g_str_has_prefix(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS);
            continue;
        }
        const size_t length = MAX(operator_length(name, at), 1);
        if (strchr("<[{", *at))
            depth++;
        if (depth == 0) {
            g_string_append_len(bare, at, (gssize)length);
        } else if (strchr(">]}", *at)) {
            depth--;
        }
        at += length;
    }
    return bare;
}

char *bare_name(const char *name)
{
    g_autoptr(GString) text = without_brackets(name);
    const char *bare = g_strchomp(text->str);
    const char *last_blank = strrchr(bare, ' ');
    /* A region's name may have blanks too, and so has "operator new". */
    const bool has_return_type = last_blank && strchr(name, '(') && !strstr(bare, OPERATOR " ");
    return g_strdup(has_return_type ? last_blank + 1 : bare);
}
