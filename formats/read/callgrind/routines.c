/* Which of a file's functions are one routine, and what tells a routine from its namesakes.
 *
 * The file does not say which functions are static, so every routine has a scope: the name of its source
 * file, and of its shared library if it is in one, as in "sbrk.c in libc.so". It holds no folder, version or
 * address, so it is the same on every rank, in the next build and in another checkout. Only namesakes whose
 * files also share a name keep the folders in which their paths differ. */
#include "formats/read/callgrind/costs.h"
#include "formats/scan.h"
#include "lib/binary/names.h"
#include "lib/binary/source_root.h"
#include "lib/model/no_symbol.h"
#include "lib/model/runtime.h"
#include "lib/util/file_name.h"

#include <string.h>

/* What decides a function's routine. */
typedef struct {
    CallgrindFunction *function;
    const Routine *stem; /* its symbol with clones folded; NULL if it has none */
    const char *library; /* interned; NULL in the program itself */
    const char *file;    /* that of the routine; NULL if unknown */
} Naming;

/* The functions of one stem and library, or those of them whose files have one name. */
typedef struct {
    const Naming *first;
    bool in_several_files;
    size_t shared_folders; /* the length of the folders with which all their paths start */
} Family;

/* ---- Symbols ---- */

bool callgrind_is_nameless(const char *symbol)
{
    if (g_str_has_prefix(symbol, "0x")) {
        const char *digits = symbol + strlen("0x");
        return digits[strspn(digits, DIGITS "abcdefABCDEF")] == '\0';
    }
    return g_str_equal(symbol, CALLGRIND_UNKNOWN);
}

/* As in write@@GLIBC_2.2.5, but not write@plt. */
static void remove_version(GString *symbol)
{
    const char *mark = strchr(symbol->str, '@');
    if (!mark || mark == symbol->str)
        return;
    const char *version = mark + strspn(mark, "@");
    if (g_ascii_isupper(*version) && version[strspn(version, G_CSET_A_2_Z DIGITS "_.")] == '\0')
        g_string_truncate(symbol, (size_t)(mark - symbol->str));
}

char *callgrind_plain_symbol(const char *symbol)
{
    static const char opening[] = " [clone ";
    GString *plain = g_string_new(NULL);
    for (const char *clone; (clone = strstr(symbol, opening)) && strchr(clone, ']');) {
        const char *suffix = clone + strlen(opening);
        const char *closing = strchr(suffix, ']');
        g_string_append_len(plain, symbol, clone - symbol);
        g_string_append_len(plain, suffix, closing - suffix);
        symbol = closing + 1;
    }
    g_string_append(plain, symbol);
    remove_version(plain);
    return g_string_free(plain, FALSE);
}

/* ---- Files ---- */

/* libc.so for /lib/libc.so.6; NULL for a program. */
static const char *library_name(CallgrindCosts *costs, const char *object)
{
    if (!object)
        return NULL;
    const char *name = source_name(object);
    const char *versioned = strstr(name, ".so.");
    if (!versioned)
        return g_str_has_suffix(name, ".so") ? callgrind_costs_intern(costs, name) : NULL;
    g_autofree char *short_name = g_strndup(name, (size_t)(versioned - name) + strlen(".so"));
    return callgrind_costs_intern(costs, short_name);
}

static bool is_header(const char *file)
{
    static const char *const suffixes[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".H",
                                           ".tcc", ".inc", ".inl", ".ipp", NULL};
    const char *suffix = strrchr(source_name(file), '.');
    return !suffix || g_strv_contains(suffixes, suffix);
}

static bool is_in_source_file(const Naming *naming)
{
    return naming->function->described && naming->function->file && !is_header(naming->function->file);
}

/* Not a clone, nor the place where a longjmp landed. It may be in a header. */
static bool is_original(const Naming *naming)
{
    const CallgrindFunction *function = naming->function;
    if (!naming->stem || !function->file || !function->described || function->reentered)
        return false;
    return g_str_equal(function->symbol, naming->stem->symbol);
}

/* ---- Families ---- */

static guint stem_hash(gconstpointer key)
{
    const Naming *naming = key;
    return g_direct_hash(naming->stem) + 31 * g_direct_hash(naming->library);
}

static gboolean stem_equal(gconstpointer left, gconstpointer right)
{
    const Naming *a = left;
    const Naming *b = right;
    return a->stem == b->stem && a->library == b->library;
}

static guint file_name_hash(gconstpointer key)
{
    const Naming *naming = key;
    return stem_hash(key) + g_str_hash(source_name(naming->file));
}

static gboolean file_name_equal(gconstpointer left, gconstpointer right)
{
    const Naming *a = left;
    const Naming *b = right;
    return stem_equal(a, b) && g_str_equal(source_name(a->file), source_name(b->file));
}

static void join_family(GHashTable *families, Naming *naming)
{
    Family *family = g_hash_table_lookup(families, naming);
    if (!family) {
        family = g_new(Family, 1);
        *family =
            (Family){.first = naming, .shared_folders = (size_t)(source_name(naming->file) - naming->file)};
        g_hash_table_insert(families, naming, family);
    }
    const char *first_file = family->first->file;
    if (first_file == naming->file)
        return;
    family->in_several_files = true;
    size_t shared = 0;
    for (size_t i = 0; i < family->shared_folders && first_file[i] == naming->file[i]; i++) {
        if (first_file[i] == '/')
            shared = i + 1;
    }
    family->shared_folders = shared;
}

/* A function's file is that of its first instruction, which in a clone, or where longjmp lands, may be
 * inlined from a header. And some tools leave out the file of a call's target. */
static bool is_stray_part_of(const CallgrindCosts *costs, const Naming *naming, const Naming *home)
{
    const CallgrindFunction *function = naming->function;
    if (!function->described && costs->writer != WRITER_CALLGRIND)
        return true;
    if (!function->file || !is_header(function->file))
        return false;
    return function->symbol != home->function->symbol || function->reentered;
}

static void bring_strays_home(const CallgrindCosts *costs, Naming *namings, guint count)
{
    g_autoptr(GHashTable) families = g_hash_table_new_full(stem_hash, stem_equal, NULL, g_free);
    for (guint i = 0; i < count; i++) {
        if (is_in_source_file(&namings[i]))
            join_family(families, &namings[i]);
    }
    for (guint i = 0; i < count; i++) {
        if (is_original(&namings[i]) && !g_hash_table_contains(families, &namings[i]))
            join_family(families, &namings[i]);
    }
    for (guint i = 0; i < count; i++) {
        const Family *family = g_hash_table_lookup(families, &namings[i]);
        if (!family)
            continue;
        /* Cachegrind repeats a function under each file that was inlined into it. */
        const bool by_name_alone = costs->writer == WRITER_CACHEGRIND;
        if (by_name_alone ||
            (!family->in_several_files && is_stray_part_of(costs, &namings[i], family->first)))
            namings[i].file = family->first->file;
    }
}

/* ---- Routines ---- */

/* NULL if nothing is known that could tell it from a namesake. */
static char *scope_of(const Naming *naming, GHashTable *by_file_name)
{
    g_autoptr(GString) scope = g_string_new(NULL);
    const Family *family = naming->file ? g_hash_table_lookup(by_file_name, naming) : NULL;
    if (family)
        g_string_append(scope, naming->file + family->shared_folders);
    /* The number of a static routine changes with the order of linking, so a file is better. */
    const bool numbered_by_linker = strstr(naming->function->symbol, ".lto_priv.") != NULL;
    if (naming->stem->scope && !(family && numbered_by_linker))
        g_string_append(scope, naming->stem->scope);
    if (naming->library)
        g_string_append_printf(scope, "%s%s", scope->len > 0 ? " in " : "", naming->library);
    return scope->len > 0 ? g_strdup(scope->str) : NULL;
}

static Id add_routine(Catalog *catalog, const Naming *naming, GHashTable *by_file_name)
{
    const CallgrindFunction *function = naming->function;
    if (!naming->stem)
        return catalog_add_no_symbol(catalog, naming->library ? source_name(function->object) : NULL);
    g_autofree char *scope = scope_of(naming, by_file_name);
    Routine routine = *naming->stem;
    routine.scope = scope;
    if (!scope && function->object && !function->file)
        routine.scope = "program";
    routine.file = naming->file;
    return catalog_add_routine(catalog, &routine);
}

static void describe_routine(Reading *reading, const Naming *naming)
{
    const CallgrindFunction *function = naming->function;
    Routine *routine = catalog_routine(reading->catalog, function->routine);
    if (function->reentered && naming->stem)
        routine->flags |= ROUTINE_RECURSIVE;
    if (naming->library) {
        routine->flags |= ROUTINE_LIBRARY;
        routine_note_module(routine, function->object);
    } else if (g_str_equal(routine->symbol, "main")) {
        g_autofree char *root = source_root_of(routine->file);
        if (root)
            dictionary_set(reading->run->facts, FACT_SOURCE_ROOT, root);
    }
}

static Naming start_naming(CallgrindCosts *costs, CallgrindFunction *function, Catalog *stems,
                           bool keep_clones)
{
    Naming naming = {.function = function, .file = function->file};
    /* Other tools leave out the object of a call's target. */
    if (costs->writer == WRITER_CALLGRIND)
        naming.library = library_name(costs, function->object);
    if (!callgrind_is_nameless(function->symbol)) {
        g_autofree char *symbol = callgrind_plain_symbol(function->symbol);
        naming.stem = catalog_routine(stems, catalog_add_symbol(stems, symbol, keep_clones));
    }
    return naming;
}

void callgrind_name_routines(CallgrindCosts *costs, Reading *reading)
{
    const guint count = costs->functions->len;
    g_autoptr(Catalog) stems = catalog_create();
    g_autofree Naming *namings = g_new(Naming, count);
    for (guint i = 0; i < count; i++)
        namings[i] = start_naming(costs, costs->functions->pdata[i], stems, reading->resolver->keep_clones);
    bring_strays_home(costs, namings, count);

    g_autoptr(GHashTable) by_file_name = g_hash_table_new_full(file_name_hash, file_name_equal, NULL, g_free);
    for (guint i = 0; i < count; i++) {
        if (namings[i].file && costs->writer != WRITER_CACHEGRIND)
            join_family(by_file_name, &namings[i]);
    }
    for (guint i = 0; i < count; i++) {
        namings[i].function->routine = add_routine(reading->catalog, &namings[i], by_file_name);
        describe_routine(reading, &namings[i]);
    }
}
