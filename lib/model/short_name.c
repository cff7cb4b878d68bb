/* Names that are alike when short are told apart by *marks*. A mark is the offset at which the whole names
 * first differ; a short name keeps the brackets and arguments that its marks fall in. Those still alike get a
 * further mark, and so on. */
#include "lib/model/short_name.h"

#include "lib/model/signature.h"

#include <stdint.h>
#include <string.h>

#define LEFT_OUT ".."

enum {
    MOST_MARKS = 16,        /* names that need more are shown whole */
    BRIEF_ARGUMENTS = 24,   /* a list this long is kept whole, if it is kept at all */
    LONGEST_FITTED = 20000, /* bounds the work of short_name_fits */
};

typedef struct {
    Signature signature;
    size_t marks[MOST_MARKS];
    guint mark_count;
    bool whole;
} Abbreviation;

/* ---- Spelling ---- */

static bool is_marked(const Abbreviation *name, size_t start, size_t end)
{
    for (guint i = 0; i < name->mark_count; i++) {
        if (name->marks[i] >= start && name->marks[i] < end)
            return true;
    }
    return false;
}

/* The offset of the comma or bracket that ends the argument. */
static size_t argument_end(const Signature *signature, size_t at, size_t list_end)
{
    while (at < list_end && signature->text[at] != ',')
        at = MAX(at, signature->closers[at]) + 1;
    return MIN(at, list_end);
}

/* From the start of an argument, passes over those that are not marked. A mark on a comma or the closing
 * bracket says that one list is longer than another, and counts for the arguments on both sides. */
static size_t skip_arguments(const Abbreviation *name, size_t at, size_t list_end, GString *out)
{
    const size_t first = at;
    while (at < list_end) {
        const size_t end = argument_end(&name->signature, at, list_end);
        if (is_marked(name, at - 1, end + 1))
            break;
        at = end + 1;
    }
    if (at == first)
        return at;
    g_string_append(out, name->signature.text[first] == ' ' ? " " LEFT_OUT : LEFT_OUT);
    if (at < list_end)
        g_string_append_c(out, ',');
    return MIN(at, list_end);
}

/* Appends the marked list that opens at `at`, with the marked lists within it. */
static void append_list(const Abbreviation *name, size_t at, GString *out)
{
    const Signature *signature = &name->signature;
    g_autoptr(GArray) list_ends = g_array_new(FALSE, FALSE, sizeof(size_t));
    do {
        const char character = signature->text[at];
        const size_t closer = signature->closers[at];
        const size_t list_end = list_ends->len ? g_array_index(list_ends, size_t, list_ends->len - 1) : 0;
        const size_t noise = signature_noise_length(signature, at);
        if (noise) {
            if (is_marked(name, at, at + noise))
                g_string_append_len(out, signature->text + at, (gssize)noise);
            at += noise;
        } else if (closer - at <= BRIEF_ARGUMENTS && closer) {
            g_string_append_len(out, signature->text + at, (gssize)(closer + 1 - at));
            at = closer + 1;
        } else if (closer && is_marked(name, at, closer + 1)) {
            g_string_append_c(out, character);
            g_array_append_val(list_ends, closer);
            at = skip_arguments(name, at + 1, closer, out);
        } else if (closer) {
            if (character != '<')
                g_string_append_printf(out, "%c" LEFT_OUT "%c", character, signature->text[closer]);
            at = closer + 1;
        } else if (at == list_end) {
            if (out->str[out->len - 1] == ' ')
                g_string_truncate(out, out->len - 1);
            g_string_append_c(out, character);
            g_array_set_size(list_ends, list_ends->len - 1);
            at++;
        } else {
            g_string_append_c(out, character);
            at = character == ',' ? skip_arguments(name, at + 1, list_end, out) : at + 1;
        }
    } while (list_ends->len > 0);
}

/* Without its note. */
static char *spell(const Abbreviation *name)
{
    const Signature *signature = &name->signature;
    if (name->whole)
        return g_strndup(signature->text, signature->end);
    GString *out = g_string_new(NULL);
    size_t at = signature->start;
    for (guint i = 0; i < signature->details->len; i++) {
        const Span detail = g_array_index(signature->details, Span, i);
        g_string_append_len(out, signature->text + at, (gssize)(detail.start - at));
        at = detail.end;
        if (!is_marked(name, detail.start, detail.end))
            continue;
        if (signature->closers[detail.start] + 1 == detail.end) {
            append_list(name, detail.start, out);
        } else {
            g_string_append_len(out, signature->text + detail.start, (gssize)(detail.end - detail.start));
        }
    }
    g_string_append_len(out, signature->text + at, (gssize)(signature->end - at));
    return g_string_free(out, FALSE);
}

static char *spell_with_note(const Abbreviation *name)
{
    g_autofree char *spelt = spell(name);
    return g_strconcat(spelt, name->signature.text + name->signature.end, NULL);
}

char *short_name(const char *name)
{
    g_auto(Signature) signature = {0};
    if (!signature_parse(name, &signature))
        return g_strdup(name);
    return spell_with_note(&(Abbreviation){.signature = signature});
}

/* ---- Recognising ---- */

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* How far the spelling agrees with the text; SIZE_MAX if it is the text. */
static size_t agreement(const Abbreviation *name, const char *typed)
{
    g_autofree char *spelt = spell_with_note(name);
    return strcmp(spelt, typed) == 0 ? SIZE_MAX : common_length(spelt, typed);
}

/* Adds the first mark with which the spelling agrees furthest, and gives how far that is. */
static size_t add_best_mark(Abbreviation *name, const char *typed)
{
    const Signature *signature = &name->signature;
    size_t *mark = &name->marks[name->mark_count++];
    size_t best_mark = signature->start;
    size_t best = 0;
    for (*mark = signature->start; *mark < signature->end; *mark += 1) {
        const bool follows_sign = *mark > 0 && !g_ascii_isalnum(signature->text[*mark - 1]);
        if (!follows_sign && g_ascii_isalnum(signature->text[*mark]))
            continue;
        const size_t length = agreement(name, typed);
        if (length > best) {
            best = length;
            best_mark = *mark;
        }
    }
    *mark = best_mark;
    return best;
}

bool short_name_fits(const char *typed, const char *name)
{
    g_auto(Signature) signature = {0};
    if (!signature_parse(name, &signature))
        return strcmp(typed, name) == 0;
    Abbreviation abbreviation = {.signature = signature};
    size_t reached = agreement(&abbreviation, typed);
    if (reached == SIZE_MAX)
        return true;
    g_autofree char *plain = spell_with_note(&abbreviation);
    g_autofree char *typed_plain = short_name(typed);
    if (strcmp(plain, typed_plain) != 0 || signature.end > LONGEST_FITTED)
        return false;
    while (reached < SIZE_MAX && abbreviation.mark_count < MOST_MARKS) {
        const size_t further = add_best_mark(&abbreviation, typed);
        if (further <= reached)
            return false;
        reached = further;
    }
    return reached == SIZE_MAX;
}

/* ---- Telling apart ---- */

struct ShortNames {
    GHashTable *by_name; /* only those that have a shorter form */
};

static void abbreviation_destroy(gpointer pointer)
{
    Abbreviation *name = pointer;
    signature_clear(&name->signature);
    g_free(name);
}

/* How many characters the two have in common after their return types. */
static size_t shared_length(const Signature *a, const Signature *b)
{
    const size_t length = common_length(a->text + a->start, b->text + b->start);
    return MIN(length, MIN(a->end - a->start, b->end - b->start));
}

static bool is_same_signature(const Signature *a, const Signature *b)
{
    return a->end == b->end && memcmp(a->text, b->text, a->end) == 0;
}

/* False if they are one routine, whatever their notes. */
static bool mark_first_difference(GPtrArray *alike)
{
    const Signature *first = &((const Abbreviation *)alike->pdata[0])->signature;
    size_t shared = SIZE_MAX;
    bool differ = false;
    for (guint i = 1; i < alike->len; i++) {
        const Signature *other = &((const Abbreviation *)alike->pdata[i])->signature;
        shared = MIN(shared, shared_length(first, other));
        differ |= !is_same_signature(first, other);
    }
    for (guint i = 0; differ && i < alike->len; i++) {
        Abbreviation *name = alike->pdata[i];
        if (name->mark_count == MOST_MARKS) {
            name->whole = true;
        } else {
            name->marks[name->mark_count++] = name->signature.start + shared;
        }
    }
    return differ;
}

/* Marks those whose spellings are alike, and gives them. */
static GPtrArray *mark_alike(const GPtrArray *names)
{
    g_autoptr(GHashTable) by_spelling =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *spelt = spell(names->pdata[i]);
        GPtrArray *alike = g_hash_table_lookup(by_spelling, spelt);
        if (!alike) {
            alike = g_ptr_array_new();
            g_hash_table_insert(by_spelling, g_steal_pointer(&spelt), alike);
        }
        g_ptr_array_add(alike, names->pdata[i]);
    }
    GPtrArray *marked = g_ptr_array_new();
    GHashTableIter iterator;
    gpointer alike = NULL;
    g_hash_table_iter_init(&iterator, by_spelling);
    while (g_hash_table_iter_next(&iterator, NULL, &alike)) {
        if (mark_first_difference(alike))
            g_ptr_array_extend(marked, alike, NULL, NULL);
    }
    return marked;
}

bool name_may_be_shortened(const char *name)
{
    return strpbrk(name, SIGNATURE_SIGNS) != NULL;
}

static GPtrArray *parse_distinct(const GPtrArray *names)
{
    GPtrArray *parsed = g_ptr_array_new_with_free_func(abbreviation_destroy);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (!name_may_be_shortened(name) || !g_hash_table_add(seen, name))
            continue;
        Abbreviation *abbreviation = g_new0(Abbreviation, 1);
        if (signature_parse(name, &abbreviation->signature)) {
            g_ptr_array_add(parsed, abbreviation);
        } else {
            abbreviation_destroy(abbreviation);
        }
    }
    return parsed;
}

ShortNames *short_names_create(const GPtrArray *names)
{
    g_autoptr(GPtrArray) parsed = parse_distinct(names);
    g_autoptr(GPtrArray) unsettled = g_ptr_array_ref(parsed);
    while (unsettled->len > 0) {
        g_autoptr(GPtrArray) previous = unsettled;
        unsettled = mark_alike(previous);
    }

    ShortNames *short_names = g_new(ShortNames, 1);
    short_names->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < parsed->len; i++) {
        const Abbreviation *name = parsed->pdata[i];
        g_hash_table_insert(short_names->by_name, g_strdup(name->signature.text), spell_with_note(name));
    }
    return short_names;
}

void short_names_destroy(ShortNames *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->by_name);
    g_free(names);
}

const char *short_names_find(const ShortNames *names, const char *name)
{
    if (!names || g_hash_table_size(names->by_name) == 0)
        return name;
    const char *found = g_hash_table_lookup(names->by_name, name);
    return found ? found : name;
}
