#include "lib/binary/names.h"

#include "lib/binary/object_file.h"

#include <string.h>

/* From libiberty's demangle.h, which distributions install in different places or not at all. */
enum { DEMANGLE_PARAMETERS = 1 << 0, DEMANGLE_QUALIFIERS = 1 << 1 };

static const struct {
    const char *word;
    CloneKind clone;
} clone_suffixes[] = {
    {"isra", CLONE_WHOLE},        {"constprop", CLONE_WHOLE}, {"clone", CLONE_WHOLE},
    {"specialized", CLONE_WHOLE}, {"part", CLONE_PART},       {"cold", CLONE_COLD},
    {"lto_priv", CLONE_NONE},     {"llvm", CLONE_NONE},       {"localalias", CLONE_NONE},
    {"__uniq", CLONE_NONE},
};

/* The dot before the last word of the first `length` characters; NULL if they are one word. */
static const char *last_dot(const char *symbol, size_t length)
{
    const char *dot = memrchr(symbol, '.', length);
    return dot == symbol ? NULL : dot;
}

/* How many of the first `length` characters are left without a closing ".123". */
static size_t length_without_number(const char *symbol, size_t length)
{
    const char *dot = last_dot(symbol, length);
    if (!dot)
        return length;
    const size_t digits = strspn(dot + 1, "0123456789");
    const bool ends_in_number = digits > 0 && dot + 1 + digits == symbol + length;
    return ends_in_number ? (size_t)(dot - symbol) : length;
}

static bool strip_clone_suffix(const char *symbol, SymbolParts *parts)
{
    const size_t length = length_without_number(symbol, parts->length);
    const char *dot = last_dot(symbol, length);
    if (!dot)
        return false;
    const char *word = dot + 1;
    const size_t word_length = (size_t)(symbol + length - word);
    for (size_t i = 0; i < G_N_ELEMENTS(clone_suffixes); i++) {
        const char *suffix = clone_suffixes[i].word;
        if (strlen(suffix) == word_length && memcmp(word, suffix, word_length) == 0) {
            parts->length = (size_t)(dot - symbol);
            parts->clone = MAX(parts->clone, clone_suffixes[i].clone);
            return true;
        }
    }
    return false;
}

SymbolParts symbol_parts(const char *symbol)
{
    SymbolParts parts = {.length = strlen(symbol), .clone = CLONE_NONE, .nested = NOT_NESTED};
    while (strip_clone_suffix(symbol, &parts))
        continue;
    const size_t stem_length = length_without_number(symbol, parts.length);
    if (stem_length < parts.length && !memchr(symbol, '.', stem_length)) {
        parts.nested = strtol(symbol + stem_length + 1, NULL, 10);
        parts.length = stem_length;
    }
    return parts;
}

/* An L before a name's length marks it static. The letter may also end another name, which errs safely. */
static bool has_internal_linkage(const char *symbol)
{
    for (const char *letter = strchr(symbol, 'L'); letter; letter = strchr(letter + 1, 'L')) {
        if (g_ascii_isdigit(letter[1]))
            return true;
    }
    return strstr(symbol, "_GLOBAL__N_") || strchr(symbol, '$');
}

bool symbol_is_unique(const char *symbol)
{
    if (g_str_has_prefix(symbol, "_Z"))
        return !has_internal_linkage(symbol);
    return g_str_has_prefix(symbol, "_Q") || strstr(symbol, "_MOD_");
}

static char *demangle_itanium(const char *symbol)
{
    char *plain = bfd_demangle(NULL, symbol, DEMANGLE_PARAMETERS | DEMANGLE_QUALIFIERS);
    char *name = g_strdup(plain);
    free(plain);
    return name;
}

/* __module_MOD_procedure, or __module.submodule_MOD_procedure */
static char *demangle_gfortran(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "__"))
        return NULL;
    const char *module = symbol + strlen("__");
    const char *mark = strstr(symbol, "_MOD_");
    if (!mark || mark <= module)
        return NULL;
    const char *procedure = mark + strlen("_MOD_");
    return *procedure ? g_strdup_printf("%.*s::%s", (int)(mark - module), module, procedure) : NULL;
}

static const char *find_intel_mark(const char *symbol)
{
    const char *mark = strstr(symbol, "_mp_");
    return mark ? mark : strstr(symbol, "_IP_");
}

/* module_mp_procedure_, host_IP_procedure_ */
static char *demangle_intel(const char *symbol)
{
    const char *mark = find_intel_mark(symbol);
    if (!mark || !g_ascii_isalpha(*symbol))
        return NULL;
    const char *procedure = mark + strlen("_mp_");
    if (!g_ascii_isalpha(*procedure) || !g_str_has_suffix(procedure, "_"))
        return NULL;
    GString *name = g_string_new_len(symbol, (gssize)strlen(symbol) - 1);
    g_string_replace(name, "_mp_", "::", 1);
    g_string_replace(name, "_IP_", "::", 1);
    return g_string_free(name, FALSE);
}

/* _Q, then lower-case names, each after a capital: Module, Submodule, the host's F, Procedure. */
static char *demangle_flang(const char *symbol)
{
    if (!strchr(symbol, 'P'))
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    const char *capital = symbol + strlen("_Q");
    while (*capital) {
        const char *word = capital + 1;
        const size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_");
        /* The main program is a host without a name. */
        if (!strchr("MSFP", *capital) || (length == 0 && *capital != 'F'))
            return NULL;
        if (length > 0 && name->len > 0)
            g_string_append(name, "::");
        g_string_append_len(name, word, (gssize)length);
        capital = word + length;
    }
    return g_strdup(name->str);
}

/* `demangle` sees the symbol without a suffix such as ._omp_fn.0 or @plt. */
static char *demangle_before_suffix(const char *symbol, char *(*demangle)(const char *stem))
{
    const size_t length = strcspn(symbol, ".@");
    g_autofree char *stem = g_strndup(symbol, length);
    g_autofree char *name = demangle(stem);
    return name ? g_strconcat(name, symbol + length, NULL) : NULL;
}

char *symbol_demangle(const char *symbol)
{
    if (g_str_has_prefix(symbol, "_Z"))
        return demangle_before_suffix(symbol, demangle_itanium);
    if (g_str_has_prefix(symbol, "_Q"))
        return demangle_before_suffix(symbol, demangle_flang);
    if (*symbol == '_')
        return demangle_gfortran(symbol);
    return find_intel_mark(symbol) ? demangle_before_suffix(symbol, demangle_intel) : NULL;
}

uint32_t symbol_flags(const char *symbol)
{
    static const char *const counting[] = {
        "mcount",   "mcount_internal", "mcount@plt",    "gprof_mcount", "mcleanup",
        "fentry__", "fentry__@plt",    "gnu_mcount_nc", "moncount",     NULL};
    uint32_t flags = 0;
    if (g_strv_contains(counting, symbol + strspn(symbol, "_")))
        flags |= ROUTINE_OVERHEAD;
    if (g_str_has_suffix(symbol, "@plt"))
        flags |= ROUTINE_LIBRARY;
    return flags;
}

/* With no file or host to tell namesakes apart, their numbers must: a contained procedure's, or the one that
 * link-time optimisation gives each static routine of a name after the first. */
static char *scope_by_number(const char *symbol, const SymbolParts *parts)
{
    static const char private_mark[] = ".lto_priv.";
    if (parts->nested != NOT_NESTED)
        return g_strdup_printf("#%ld", parts->nested);
    const char *suffix = symbol + parts->length;
    if (!g_str_has_prefix(suffix, private_mark))
        return NULL;
    const long number = strtol(suffix + strlen(private_mark), NULL, 10);
    return number > 0 ? g_strdup_printf("#%ld", number) : NULL;
}

Id catalog_add_symbol(Catalog *catalog, const char *symbol, bool keep_clones)
{
    const SymbolParts parts = symbol_parts(symbol);
    g_autofree char *stem = keep_clones ? g_strdup(symbol) : g_strndup(symbol, parts.length);
    g_autofree char *name = symbol_demangle(stem);
    g_autofree char *scope = keep_clones ? NULL : scope_by_number(symbol, &parts);
    const Routine routine = {.symbol = stem, .scope = scope, .name = name, .flags = symbol_flags(stem)};
    return catalog_add_routine(catalog, &routine);
}
