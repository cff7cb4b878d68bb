#include "lib/document/cut.h"

#include "lib/model/runtime.h"
#include "lib/model/signature.h"
#include "lib/util/visible.h"

#include <string.h>

#define CUT_MARK ".."

enum { MARK_WIDTH = sizeof CUT_MARK - 1, NARROWEST_PIECE = 8 };

static size_t width_at(const char *at)
{
    return character_width(g_utf8_get_char(at));
}

size_t visible_width(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += width_at(at);
    return width;
}

static size_t append_whole(GString *out, const char *text)
{
    g_string_append(out, text);
    return visible_width(text);
}

size_t append_cut(GString *out, const char *text, size_t width)
{
    if (visible_width(text) <= width)
        return append_whole(out, text);
    const size_t width_before_tail = width * 3 / 5;
    size_t taken = MARK_WIDTH;
    const char *head_end = text;
    while (taken + width_at(head_end) <= width_before_tail) {
        taken += width_at(head_end);
        head_end = g_utf8_next_char(head_end);
    }
    const char *tail = text + strlen(text);
    while (taken + width_at(g_utf8_prev_char(tail)) <= width) {
        tail = g_utf8_prev_char(tail);
        taken += width_at(tail);
    }
    g_string_append_len(out, text, head_end - text);
    g_string_append(out, CUT_MARK);
    g_string_append(out, tail);
    return taken;
}

/* ---- Routines ---- */

static const char *scope_at(const Signature *signature, guint index)
{
    return signature->text + g_array_index(signature->scopes, size_t, index);
}

/* The last "scope" is the routine's own name, and is given if no other fits. */
static guint first_scope_within(const Signature *signature, size_t width)
{
    guint index = signature->scopes->len - 1;
    while (index > 0 && visible_width(scope_at(signature, index - 1)) <= width)
        index--;
    return index;
}

const char *name_within(const char *name, size_t width)
{
    g_auto(Signature) signature = {0};
    if (visible_width(name) <= width || !signature_parse(name, &signature))
        return name;
    return scope_at(&signature, first_scope_within(&signature, width));
}

/* A short name's scope has arguments only if they tell it from another, so no such scope is dropped. */
static size_t append_inner_scopes(GString *out, const char *name, size_t width)
{
    g_auto(Signature) signature = {0};
    if (visible_width(name) <= width || !signature_parse(name, &signature))
        return append_whole(out, name);
    guint first = first_scope_within(&signature, width - MARK_WIDTH);
    while (first > 0 && memchr(name, '<', (size_t)(scope_at(&signature, first) - name)))
        first--;
    if (scope_at(&signature, first) == name)
        return append_whole(out, name);
    g_string_append(out, CUT_MARK);
    return MARK_WIDTH + append_whole(out, scope_at(&signature, first));
}

/* `name` is too wide, and has lost all the scopes that it can do without. */
static size_t append_around_own_name(GString *out, const char *name, const Signature *signature, size_t width)
{
    const char *rest = signature->text + signature->own_end;
    g_autofree char *own =
        g_strndup(signature->text + signature->own_start, signature->own_end - signature->own_start);
    const size_t own_width = visible_width(own);
    if (own_width > width)
        return append_cut(out, own, width);
    g_autofree char *scopes = g_strndup(name, strlen(name) - strlen(rest) - strlen(own));
    const size_t spare = width - own_width;
    const size_t rest_width = MIN(visible_width(rest), spare);

    size_t taken = 0;
    if (spare - rest_width >= NARROWEST_PIECE) {
        taken += append_cut(out, scopes, spare - rest_width);
    } else if (*scopes && spare - rest_width >= MARK_WIDTH) {
        taken += append_whole(out, CUT_MARK);
    }
    taken += append_whole(out, own);
    if (visible_width(rest) <= spare || spare >= MARK_WIDTH)
        taken += append_cut(out, rest, spare);
    return taken;
}

/* "solve [omp:210]" for "solve [omp solver.c:210]"; NULL for a name that is no body's, or has no file. */
static char *body_without_file(const char *name)
{
    const char *mark = g_strrstr(name, PARALLEL_BODY_MARK " ");
    const char *line = mark ? strrchr(mark, ':') : NULL;
    return line ? g_strdup_printf("%.*s" PARALLEL_BODY_MARK "%s", (int)(mark - name), name, line) : NULL;
}

size_t append_cut_name(GString *out, const char *name, size_t width)
{
    g_autoptr(GString) inner = g_string_new(NULL);
    if (append_inner_scopes(inner, name, width) <= width)
        return append_whole(out, inner->str);
    g_autofree char *without_file = body_without_file(name);
    if (without_file) {
        name = without_file;
        g_string_truncate(inner, 0);
        if (append_inner_scopes(inner, name, width) <= width)
            return append_whole(out, inner->str);
    }
    g_auto(Signature) signature = {0};
    if (!signature_parse(name, &signature))
        return append_cut(out, name, width);
    return append_around_own_name(out, inner->str, &signature, width);
}

size_t append_sparing_own_name(GString *out, const char *name, size_t width)
{
    enum { NARROWEST_NOTE = 16 };
    g_auto(Signature) signature = {0};
    if (!signature_parse(name, &signature))
        return append_whole(out, name);
    g_autofree char *without_file = body_without_file(name);
    const size_t note_width = without_file ? visible_width(without_file + signature.own_end) : NARROWEST_NOTE;
    const size_t scopes_width = signature.own_start > 0 ? MARK_WIDTH : 0;
    const size_t least = scopes_width + signature.own_end - signature.own_start + note_width;
    return append_cut_name(out, name, MAX(width, least));
}
