#include "lib/binary/names.h"

#include "lib/binary/binary_private.h"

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

/* Where the last ".word" of the first `length` characters starts; 0 if there is none. */
static size_t last_dot(const char *symbol, size_t length)
{
    const char *dot = memrchr(symbol, '.', length);
    return dot ? (size_t)(dot - symbol) : 0;
}

static size_t without_number(const char *symbol, size_t length)
{
    const size_t dot = last_dot(symbol, length);
    return dot && dot + 1 < length && dot + 1 + strspn(symbol + dot + 1, "0123456789") == length ? dot
                                                                                                 : length;
}

static bool strip_clone_suffix(const char *symbol, SymbolParts *parts)
{
    const size_t end = without_number(symbol, parts->length), dot = last_dot(symbol, end);
    for (size_t i = 0; dot && i < G_N_ELEMENTS(clone_suffixes); i++) {
        const char *word = clone_suffixes[i].word;
        if (strlen(word) == end - dot - 1 && memcmp(symbol + dot + 1, word, end - dot - 1) == 0) {
            parts->length = dot;
            parts->clone = MAX(parts->clone, clone_suffixes[i].clone);
            return true;
        }
    }
    return false;
}

SymbolParts symbol_parts(const char *symbol)
{
    SymbolParts parts = {strlen(symbol), CLONE_NONE, -1};
    while (strip_clone_suffix(symbol, &parts))
        continue;
    const size_t stem = without_number(symbol, parts.length);
    if (stem < parts.length && !memchr(symbol, '.', stem)) {
        parts.nested = strtol(symbol + stem + 1, NULL, 10);
        parts.length = stem;
    }
    return parts;
}

/* An L before a name's length marks it static. The letter may also end another name, which errs safely. */
static bool has_internal_linkage(const char *symbol)
{
    for (const char *letter = symbol; (letter = strchr(letter, 'L')); letter++) {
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
    const char *mark = strstr(symbol, "_MOD_");
    if (!g_str_has_prefix(symbol, "__") || !mark || mark <= symbol + 2 || !mark[5])
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + 5);
}

/* module_mp_procedure_, host_IP_procedure_ */
static char *demangle_intel(const char *symbol)
{
    const char *mark = strstr(symbol, "_mp_");
    if (!mark)
        mark = strstr(symbol, "_IP_");
    if (!mark || !g_ascii_isalpha(*symbol) || !g_ascii_isalpha(mark[4]) || !g_str_has_suffix(mark + 4, "_"))
        return NULL;
    GString *name = g_string_new_len(symbol, (gssize)strlen(symbol) - 1);
    g_string_replace(name, "_mp_", "::", 1);
    g_string_replace(name, "_IP_", "::", 1);
    return g_string_free(name, FALSE);
}

/* _Q, then lower-case names, each after a capital: Module, Submodule, the host's F, Procedure. */
static char *demangle_flang(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Q") || !strchr(symbol, 'P'))
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = symbol + 2; *at;) {
        const size_t length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_");
        if (!strchr("MSFP", *at) || (length == 0 && *at != 'F'))
            return NULL;
        if (length > 0)
            g_string_append_printf(name, "%s%.*s", name->len ? "::" : "", (int)length, at + 1);
        at += length + 1;
    }
    return g_strdup(name->str);
}

char *symbol_demangle(const char *symbol)
{
    char *name = demangle_gfortran(symbol);
    if (name || !(*symbol == '_' || strstr(symbol, "_mp_") || strstr(symbol, "_IP_")))
        return name;
    const size_t length = strcspn(symbol, ".@");
    g_autofree char *stem = g_strndup(symbol, length);
    g_autofree char *plain = g_str_has_prefix(stem, "_Z") ? demangle_itanium(stem)
                             : *stem == '_'               ? demangle_flang(stem)
                                                          : demangle_intel(stem);
    return plain ? g_strconcat(plain, symbol + length, NULL) : NULL;
}

uint32_t symbol_flags(const char *symbol)
{
    static const char *const counting[] = {
        "mcount",   "mcount_internal", "mcount@plt",    "gprof_mcount", "mcleanup",
        "fentry__", "fentry__@plt",    "gnu_mcount_nc", "moncount",     NULL};
    return (g_strv_contains(counting, symbol + strspn(symbol, "_")) ? ROUTINE_OVERHEAD : 0) |
           (g_str_has_suffix(symbol, "@plt") ? ROUTINE_LIBRARY : 0);
}

Id catalog_add_symbol(Catalog *catalog, const char *symbol, bool keep_clones)
{
    /* With no file or host to tell contained procedures apart, their numbers must. */
    const SymbolParts parts = symbol_parts(symbol);
    g_autofree char *stem = g_strndup(symbol, keep_clones ? strlen(symbol) : parts.length);
    g_autofree char *scope = parts.nested >= 0 && !keep_clones ? g_strdup_printf("#%ld", parts.nested) : NULL;
    g_autofree char *name = symbol_demangle(stem);
    return catalog_add_routine(
        catalog, &(Routine){.symbol = stem, .scope = scope, .name = name, .flags = symbol_flags(stem)});
}
