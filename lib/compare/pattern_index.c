#include "lib/compare/pattern_index.h"

#include "lib/model/catalog.h"

#include <string.h>

/* Bounds the steps of a search from one place in a name. */
enum { LONGEST_INDEXED_TEXT = 256 };

#define SPECIAL_CHARACTERS "\\^$.[]|()?*+{}"

/* Stands for `$` in a pattern's text, and is imagined after every name: `$` matches at the end, or before a
 * last newline. */
#define END_OF_NAME '\n'

/* A node of a trie: the start of one or more patterns' plain texts. */
typedef struct {
    guint number;
    GArray *patterns; /* guint: those whose whole text this is; NULL if none */
} Prefix;

struct PatternIndex {
    guint patterns;       /* how many were added */
    Prefix empty;         /* the root. Its patterns start with no plain text */
    GHashTable *prefixes; /* the other nodes, by edge_key */
};

static void prefix_destroy(gpointer pointer)
{
    Prefix *prefix = pointer;
    g_clear_pointer(&prefix->patterns, g_array_unref);
    g_free(prefix);
}

PatternIndex *pattern_index_create(void)
{
    PatternIndex *index = g_new0(PatternIndex, 1);
    index->prefixes = g_hash_table_new_full(NULL, NULL, NULL, prefix_destroy);
    return index;
}

void pattern_index_destroy(PatternIndex *index)
{
    if (!index)
        return;
    g_clear_pointer(&index->empty.patterns, g_array_unref);
    g_hash_table_unref(index->prefixes);
    g_free(index);
}

static gpointer edge_key(const Prefix *parent, int next)
{
    return GSIZE_TO_POINTER((gsize)parent->number << CHAR_BIT | (unsigned char)next);
}

static bool is_plain(char character)
{
    return g_ascii_isprint(character) && !strchr(SPECIAL_CHARACTERS, character);
}

/* A text that every match of the expression holds; empty if none is evident. */
static GString *required_text(const char *expression)
{
    GString *text = g_string_new(NULL);
    if (strchr(expression, '|'))
        return text;
    const char *at = expression[0] == '^' ? expression + 1 : expression;
    while (text->len < LONGEST_INDEXED_TEXT) {
        const bool is_escaped_sign = at[0] == '\\' && g_ascii_ispunct(at[1]);
        if (is_escaped_sign) {
            at++;
        } else if (!is_plain(*at)) {
            break;
        }
        g_string_append_c(text, *at);
        at++;
    }
    if (text->len == 0 || *at == '\0')
        return text;
    if (strcmp(at, "$") == 0)
        return g_string_append_c(text, END_OF_NAME);
    /* Whatever else follows may be a quantifier that makes the last character optional. */
    return g_string_truncate(text, text->len - 1);
}

static Prefix *extend_prefix(PatternIndex *index, const Prefix *parent, char next)
{
    Prefix *prefix = g_hash_table_lookup(index->prefixes, edge_key(parent, next));
    if (!prefix) {
        prefix = g_new0(Prefix, 1);
        prefix->number = g_hash_table_size(index->prefixes) + 1;
        g_hash_table_insert(index->prefixes, edge_key(parent, next), prefix);
    }
    return prefix;
}

void pattern_index_add(PatternIndex *index, const char *expression)
{
    g_autoptr(GString) text = required_text(expression);
    Prefix *prefix = &index->empty;
    for (size_t i = 0; i < text->len; i++)
        prefix = extend_prefix(index, prefix, text->str[i]);
    if (!prefix->patterns)
        prefix->patterns = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(prefix->patterns, index->patterns);
    index->patterns++;
}

/* Adds the prefixes that `text` starts with, and that are some pattern's whole text, unless `found` has them.
 */
static void find_prefixes(const PatternIndex *index, const char *text, size_t length, GPtrArray *found)
{
    const Prefix *prefix = &index->empty;
    for (size_t i = 0; i <= length; i++) {
        const int next = i < length ? text[i] : END_OF_NAME;
        prefix = g_hash_table_lookup(index->prefixes, edge_key(prefix, next));
        if (!prefix)
            return;
        if (prefix->patterns && !g_ptr_array_find(found, prefix, NULL))
            g_ptr_array_add(found, (gpointer)prefix);
    }
}

static int compare_numbers(gconstpointer left, gconstpointer right)
{
    return COMPARE(*(const guint *)left, *(const guint *)right);
}

GArray *pattern_index_candidates(const PatternIndex *index, const char *const *names, size_t count)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (index->empty.patterns)
        g_ptr_array_add(found, (gpointer)&index->empty);
    for (size_t i = 0; i < count; i++) {
        const size_t length = names[i] ? strlen(names[i]) : 0;
        for (size_t start = 0; start < length; start++)
            find_prefixes(index, names[i] + start, length - start, found);
    }

    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < found->len; i++) {
        const Prefix *prefix = found->pdata[i];
        g_array_append_vals(candidates, prefix->patterns->data, prefix->patterns->len);
    }
    if (found->len > 1)
        g_array_sort(candidates, compare_numbers);
    return candidates;
}
