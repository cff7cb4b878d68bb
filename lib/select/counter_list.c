#include "lib/select/counter_list.h"

#include <string.h>

enum { LONGEST_LIST = 4096 };

static Dataset *find_between(const Dataset *dataset, const char *start, const char *end)
{
    g_autofree char *name = g_strndup(start, (size_t)(end - start));
    return dataset_find_counter(dataset, g_strstrip(name));
}

static bool read_term(const Dataset *dataset, const char *start, const char *end, CounterTerm *term)
{
    *term = (CounterTerm){
        .spelling = start, .length = (size_t)(end - start), .dataset = find_between(dataset, start, end)};
    if (term->dataset)
        return true;
    for (const char *at = start; at < end; at++) {
        if (*at != '/')
            continue;
        term->dataset = find_between(dataset, start, at);
        term->divisor = term->dataset ? find_between(dataset, at + 1, end) : NULL;
        if (term->divisor)
            return true;
    }
    return false;
}

/* Gives the comma or the end of the text after the term; NULL if no term starts there. */
static const char *read_longest_term(const Dataset *dataset, const char *start, CounterTerm *term)
{
    for (const char *end = start + strlen(start); end > start; end--) {
        const bool may_end_here = *end == '\0' || *end == ',';
        if (may_end_here && read_term(dataset, start, end, term))
            return end;
    }
    return NULL;
}

/* Of a ratio with one good half, blames the other. */
static void blame_unknown_name(const Dataset *dataset, const char *start, GError **error)
{
    const char *end = start + strcspn(start, ",");
    const char *slash = memchr(start, '/', (size_t)(end - start));
    if (slash && find_between(dataset, start, slash)) {
        start = slash + 1;
    } else if (slash && find_between(dataset, slash + 1, end)) {
        end = slash;
    }
    g_autofree char *name = g_strndup(start, (size_t)(end - start));
    dataset_choose_counter(dataset, g_strstrip(name), error);
}

static bool holds_term(const GArray *terms, CounterTerm term)
{
    for (guint i = 0; i < terms->len; i++) {
        const CounterTerm *held = &g_array_index(terms, CounterTerm, i);
        if (held->length == term.length && memcmp(held->spelling, term.spelling, term.length) == 0)
            return true;
    }
    return false;
}

static bool read_terms(const Dataset *dataset, const char *text, GArray *terms, GError **error)
{
    if (strlen(text) > LONGEST_LIST)
        return fail(error, ERROR_USAGE, "--counter takes up to %d characters", LONGEST_LIST);
    for (const char *start = text;;) {
        start += strspn(start, " ");
        CounterTerm term;
        const char *end = read_longest_term(dataset, start, &term);
        if (!end) {
            blame_unknown_name(dataset, start, error);
            return false;
        }
        if (!holds_term(terms, term))
            g_array_append_val(terms, term);
        if (*end == '\0')
            return true;
        start = end + 1;
    }
}

static GArray *terms_create(const Dataset *dataset, const char *text, GError **error)
{
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(CounterTerm));
    if (!text) {
        const CounterTerm primary = {.dataset = dataset_primary(dataset)};
        g_array_append_val(terms, primary);
    } else if (!read_terms(dataset, text, terms, error)) {
        return NULL;
    }
    return g_steal_pointer(&terms);
}

GArray *counter_list_parse(const Dataset *dataset, const char *text, GError **error)
{
    g_autoptr(GArray) terms = terms_create(dataset, text, error);
    if (!terms)
        return NULL;
    const CounterTerm *first = &g_array_index(terms, CounterTerm, 0);
    if (first->divisor) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "the first of --counter ranks the rows, and cannot be a ratio; try --counter %s,%s",
                    first->divisor->counter.name, text);
        return NULL;
    }
    return g_steal_pointer(&terms);
}

Dataset *counter_list_parse_one(const Dataset *dataset, const char *text, GError **error)
{
    g_autoptr(GArray) terms = terms_create(dataset, text, error);
    if (!terms)
        return NULL;
    const CounterTerm *first = &g_array_index(terms, CounterTerm, 0);
    if (terms->len > 1 || first->divisor) {
        g_set_error(
            error, PROFKIT_ERROR, ERROR_USAGE,
            "here --counter takes one name, not '%s'; `report` and `annotate` set several side by side",
            text);
        return NULL;
    }
    return first->dataset;
}
