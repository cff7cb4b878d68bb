#include "lib/model/signature.h"

#include <string.h>

#define ANONYMOUS "(anonymous namespace)"
#define OPERATOR "operator"
#define SCOPE_MARK "::"

/* ---- Words ---- */

static bool is_letter(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || (character & 0x80);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]))
        length++;
    return length;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool starts_with_word(const char *text, const char *word)
{
    return starts_with(text, word) && !is_letter(text[strlen(word)]);
}

/* The length of "operator<<" or "operator()" if the text starts with one, else 0. */
static size_t operator_length(const char *text)
{
    /* Each comes before those that it starts with. */
    static const char *const signs[] = {
        "()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "==",     "!=",       "&&",
        "||", "++", "--",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "<",      ">",        "=",
        "+",  "-",  "*",   "/",   "%",   "&",   "|",  "^",  "~",  "!",  ",",  " new[]", " delete[]"};
    if (!starts_with_word(text, OPERATOR))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (starts_with(text + strlen(OPERATOR), signs[i]))
            return strlen(OPERATOR) + strlen(signs[i]);
    }
    return 0;
}

/* The mangling does not say that a namespace is inline, so they are known by how libraries name them:
 * std::__cxx11, std::__1, fmt::v9, nlohmann::json_abi_v3_11_2, absl::lts_20230802. */
static bool is_inline_namespace(const char *word, size_t length)
{
    static const char *const before_version[] = {"__cxx", "__ndk", "__", "_V", "v", "lts_"};
    for (size_t i = 0; i < G_N_ELEMENTS(before_version); i++) {
        const size_t prefix = strlen(before_version[i]);
        if (starts_with(word, before_version[i]) && g_ascii_isdigit(word[prefix]))
            return prefix + strspn(word + prefix, G_CSET_DIGITS "_") == length;
    }
    return g_strstr_len(word, (gssize)length, "_abi_") != NULL;
}

size_t signature_noise_length(const Signature *signature, size_t at)
{
    const char *text = signature->text + at;
    if (starts_with(text, ANONYMOUS SCOPE_MARK))
        return strlen(ANONYMOUS SCOPE_MARK);
    if (starts_with(text, "[abi:") && signature->closers[at])
        return signature->closers[at] + 1 - at;
    const bool is_in_scope = at > 0 && text[-1] == ':';
    if (!is_in_scope)
        return 0;
    const size_t length = word_length(text);
    if (starts_with(text + length, SCOPE_MARK) && is_inline_namespace(text, length))
        return length + strlen(SCOPE_MARK);
    return 0;
}

/* ---- Brackets ---- */

static char innermost_bracket(const char *text, const GArray *open)
{
    if (open->len == 0)
        return '\0';
    return text[g_array_index(open, size_t, open->len - 1)];
}

static void close_bracket(Signature *signature, GArray *open, size_t at)
{
    signature->closers[g_array_index(open, size_t, open->len - 1)] = at;
    g_array_set_size(open, open->len - 1);
}

static void match_bracket(Signature *signature, GArray *open, size_t at)
{
    const char *text = signature->text;
    const char previous = (char)(at > 0 ? text[at - 1] : '\0');
    switch (text[at]) {
    case '<':
        /* Demanglers write a comparison as (a)<(b). */
        if (previous != ')')
            g_array_append_val(open, at);
        break;
    case '(':
    case '[':
    case '{':
        g_array_append_val(open, at);
        break;
    case '>':
        if (previous != '-' && innermost_bracket(text, open) == '<')
            close_bracket(signature, open, at);
        break;
    case ')':
    case ']':
    case '}':
        /* A < that is still open was a comparison after all. */
        while (innermost_bracket(text, open) == '<')
            g_array_set_size(open, open->len - 1);
        if (open->len > 0)
            close_bracket(signature, open, at);
        break;
    default:
        break;
    }
}

static void match_brackets(Signature *signature)
{
    const char *text = signature->text;
    signature->closers = g_new0(size_t, strlen(text) + 1);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t at = 0;
    while (text[at]) {
        if (is_letter(text[at])) {
            at += MAX(operator_length(text + at), word_length(text + at));
        } else {
            match_bracket(signature, open, at);
            at++;
        }
    }
}

static bool opens_at(const Signature *signature, size_t at, char bracket)
{
    return signature->text[at] == bracket && signature->closers[at];
}

/* ---- A qualified name ---- */

/* Notes [start, end) as a detail, and gives `end`. */
static size_t add_detail(Signature *signature, size_t start, size_t end)
{
    const Span detail = {.start = start, .end = end};
    g_array_append_val(signature->details, detail);
    return end;
}

static size_t add_brackets(Signature *signature, size_t at)
{
    return add_detail(signature, at, signature->closers[at] + 1);
}

static size_t read_noise(Signature *signature, size_t at)
{
    for (size_t length; (length = signature_noise_length(signature, at));)
        at = add_detail(signature, at, at + length);
    return at;
}

/* "operator new", or "operator std::vector<int>": all up to the parameters. */
static size_t read_spelt_operator(Signature *signature, size_t at)
{
    const char *text = signature->text;
    while (text[at] && text[at] != '(' && !starts_with(text + at, " (") && !starts_with(text + at, " [")) {
        if (signature_noise_length(signature, at)) {
            at = read_noise(signature, at);
        } else {
            at = opens_at(signature, at, '<') ? add_brackets(signature, at) : at + 1;
        }
    }
    return at;
}

/* Gives where the name of one scope, or of the routine, ends; `at` if none starts there. */
static size_t read_own_name(Signature *signature, size_t at)
{
    const char *text = signature->text + at;
    if (operator_length(text))
        return at + operator_length(text);
    if (starts_with_word(text, OPERATOR))
        return read_spelt_operator(signature, at);
    if (opens_at(signature, at, '{')) {
        const size_t parameters = at + strlen("{lambda");
        if (starts_with(text, "{lambda") && opens_at(signature, parameters, '('))
            add_brackets(signature, parameters);
        return signature->closers[at] + 1;
    }
    const size_t tilde = *text == '~';
    return at + tilde + word_length(text + tilde);
}

static size_t read_qualifiers(Signature *signature, size_t at)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++) {
        if (starts_with_word(signature->text + at, qualifiers[i]))
            at = add_detail(signature, at, at + strlen(qualifiers[i]));
    }
    return at;
}

/* Reads scopes and a name from `at`, each perhaps with arguments. Gives where the last one's parameters
 * open, or 0. */
static size_t read_qualified_name(Signature *signature, size_t at)
{
    const char *text = signature->text;
    g_array_set_size(signature->details, 0);
    g_array_set_size(signature->scopes, 0);
    signature->start = at;
    for (;;) {
        signature->own_start = read_noise(signature, at);
        g_array_append_val(signature->scopes, signature->own_start);
        signature->own_end = read_own_name(signature, signature->own_start);
        signature->end = signature->own_end;
        if (signature->own_end == signature->own_start)
            return 0;
        at = read_noise(signature, signature->own_end);
        /* A blank keeps "operator<" from its template arguments. */
        if (text[at - 1] == '<' && text[at] == ' ' && opens_at(signature, at + 1, '<'))
            at = add_detail(signature, at, at + 1);
        if (opens_at(signature, at, '<'))
            at = add_brackets(signature, at);
        const size_t parameters = opens_at(signature, at, '(') ? at : 0;
        if (parameters)
            at = read_qualifiers(signature, add_brackets(signature, at));
        signature->end = at;
        if (!starts_with(text + at, SCOPE_MARK))
            return parameters;
        at += strlen(SCOPE_MARK);
    }
}

/* ---- The whole ---- */

/* Whether a stretch has what only types have. It keeps a timer's label, such as "halo(x)", from being taken
 * for a signature. */
static bool spells_types(const char *text, Span span)
{
    static const char *const keywords[] = {"void", "bool",   "char",     "short",  "int",
                                           "long", "float",  "unsigned", "double", "const",
                                           "auto", "size_t", "decltype"};
    size_t at = span.start;
    while (at < span.end) {
        if (strchr("*&<", text[at]) || starts_with(text + at, SCOPE_MARK))
            return true;
        for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
            if (starts_with_word(text + at, keywords[i]))
                return true;
        }
        at += MAX(word_length(text + at), 1);
    }
    return false;
}

/* Where the next word of a return type, or the name, would start; 0 if none can follow. */
static size_t next_word(const Signature *signature, size_t at)
{
    const char *text = signature->text;
    if (starts_with(text + signature->start, "decltype (") && opens_at(signature, at + 1, '('))
        at = signature->closers[at + 1] + 1;
    const size_t gap = strspn(text + at, " *&-"); /* "non-virtual thunk to" has a hyphen */
    return gap > 0 && at > signature->start ? at + gap : 0;
}

static bool name_is_read(const Signature *signature)
{
    const char next = signature->text[signature->end];
    return signature->own_end > signature->own_start && (next == '\0' || strchr(" .@':*", next));
}

/* What stands before the name may also be words that matter, as in "virtual thunk to". */
static void keep_words_before(Signature *signature)
{
    const bool is_template = signature->text[signature->own_end] == '<';
    if (!is_template && !spells_types(signature->text, (Span){.end = signature->start}))
        signature->start = 0;
}

static bool has_typed_parameters(const Signature *signature, size_t parameters)
{
    const size_t end = signature->closers[parameters];
    return end == parameters + 1 || spells_types(signature->text, (Span){.end = end});
}

bool signature_parse(const char *text, Signature *signature)
{
    *signature = (Signature){.text = text};
    if (!strpbrk(text, SIGNATURE_SIGNS))
        return false;
    signature->details = g_array_new(FALSE, FALSE, sizeof(Span));
    signature->scopes = g_array_new(FALSE, FALSE, sizeof(size_t));
    match_brackets(signature);

    /* The name is the first word with parameters, and those before it are its return type. */
    size_t word = 0;
    do {
        const size_t parameters = read_qualified_name(signature, word);
        if (parameters && !starts_with(text + word, "decltype(")) {
            keep_words_before(signature);
            return name_is_read(signature) && has_typed_parameters(signature, parameters);
        }
        word = next_word(signature, signature->end);
    } while (word);

    /* perf gives neither parameters nor a return type. */
    read_qualified_name(signature, 0);
    return name_is_read(signature);
}

void signature_clear(Signature *signature)
{
    g_clear_pointer(&signature->closers, g_free);
    g_clear_pointer(&signature->details, g_array_unref);
    g_clear_pointer(&signature->scopes, g_array_unref);
}
