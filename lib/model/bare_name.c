#include "lib/model/bare_name.h"

#include <glib.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"
#define OPERATOR "operator"

/* The length of "operator()" or "operator<<" if one starts at `at`, else 0. */
static size_t operator_length(const char *name, const char *at)
{
    if (!g_str_has_prefix(at, OPERATOR) || (at > name && at[-1] != ':' && at[-1] != ' '))
        return 0;
    const char *signs = at + strlen(OPERATOR);
    return strlen(OPERATOR) + (g_str_has_prefix(signs, "()") ? strlen("()") : strspn(signs, "<>=-[]*"));
}

char *bare_name(const char *name)
{
    GString *bare = g_string_new(NULL);
    size_t depth = 0;
    for (const char *at = name; *at;) {
        if (g_str_has_prefix(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS);
            continue;
        }
        if (*at == '(' && depth == 0)
            break;
        const size_t length = MAX(operator_length(name, at), 1);
        depth += strchr("<[{", *at) != NULL;
        if (depth == 0)
            g_string_append_len(bare, at, (gssize)length);
        depth -= depth && strchr(">]}", *at);
        at += length;
    }
    const char *blank = strrchr(g_strchomp(bare->str), ' ');
    if (blank && strchr(name, '(') && !strstr(bare->str, OPERATOR " "))
        g_string_erase(bare, 0, blank + 1 - bare->str);
    return g_string_free(bare, FALSE);
}
