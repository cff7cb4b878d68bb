#include "lib/resolve/gmon/search.h"

#include "lib/resolve/gmon/fit.h"
#include "lib/resolve/gmon/nearby.h"

enum { LISTED_PROGRAMS = 5 };

typedef struct {
    const RawProfile *raw;
    GPtrArray *fitting;    /* Binary */
    GPtrArray *mismatched; /* Binary: built with -pg, but not for this profile */
    GPtrArray *reasons;    /* why each of those does not fit */
    char *stripped;        /* the path of a program that would fit if it had symbols */
} Search;

static void search_clear(Search *search)
{
    g_ptr_array_unref(search->fitting);
    g_ptr_array_unref(search->mismatched);
    g_ptr_array_unref(search->reasons);
    g_free(search->stripped);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void set_stripped_error(const char *path, GError **error)
{
    g_set_error(error, PROFKIT_ERROR, ERROR_INPUT,
                "%s: the program is stripped, so its routines have no names. Give an unstripped copy with "
                "--exe, or put its debug file beside it",
                path);
}

Binary *open_program(const char *path, GError **error)
{
    g_autoptr(Binary) binary = binary_open(path, error);
    if (!binary)
        return NULL;
    binary_load_symbols(binary);
    if (binary->symbols->stripped) {
        set_stripped_error(path, error);
        return NULL;
    }
    return g_steal_pointer(&binary);
}

static bool is_copy_of_any(const Binary *binary, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        if (binary_same_program(binary, others->pdata[i]))
            return true;
    }
    return false;
}

static bool is_mismatch_worth_naming(const Search *search, const Binary *binary)
{
    static const char *const profiling[] = {"__monstartup", "monstartup", "_monstartup", "_mcleanup", NULL};
    return search->mismatched->len < LISTED_PROGRAMS && symbol_table_mentions(binary->symbols, profiling) &&
           !is_copy_of_any(binary, search->mismatched);
}

static void try_program(Search *search, const char *path)
{
    g_autoptr(Binary) binary = binary_open(path, NULL);
    if (!binary || !binary->has_code || is_copy_of_any(binary, search->fitting))
        return;
    g_autofree char *reason = machine_mismatch(search->raw, binary);
    if (reason)
        return;
    binary_load_symbols(binary);
    reason = range_mismatch(search->raw, binary);
    if (binary->symbols->stripped) {
        if (!reason && !search->stripped)
            search->stripped = g_strdup(path);
        return;
    }
    if (!reason)
        reason = arcs_mismatch(search->raw, binary);
    if (!reason) {
        g_ptr_array_add(search->fitting, g_steal_pointer(&binary));
    } else if (is_mismatch_worth_naming(search, binary)) {
        g_ptr_array_add(search->mismatched, g_steal_pointer(&binary));
        g_ptr_array_add(search->reasons, g_steal_pointer(&reason));
    }
}

static void try_nearby_programs(Search *search, const char *profile_path, Reach reach)
{
    g_autoptr(GPtrArray) paths = list_nearby_programs(profile_path, reach);
    for (guint i = 0; i < paths->len; i++)
        try_program(search, paths->pdata[i]);
}

static void append_several_fit(GString *text, const GPtrArray *fitting)
{
    g_string_append(text, "several executables match it (");
    for (guint i = 0; i < MIN(fitting->len, LISTED_PROGRAMS); i++) {
        const Binary *binary = fitting->pdata[i];
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", binary->path);
    }
    g_string_append(text, fitting->len > LISTED_PROGRAMS ? ", ...)" : ")");
}

static void append_none_fits(GString *text, const Search *search)
{
    g_string_append(text,
                    "no executable beside it, in the working folder or in their build folders matches it");
    if (search->mismatched->len != 1)
        return;
    const Binary *binary = search->mismatched->pdata[0];
    const char *reason = search->reasons->pdata[0];
    g_string_append_printf(text, ". Was %s rebuilt after the run? It is a mismatch: %s", binary->path,
                           reason);
}

static void explain_failure(const Search *search, const char *profile_path, GError **error)
{
    if (search->fitting->len == 0 && search->stripped) {
        set_stripped_error(search->stripped, error);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (search->fitting->len > 0) {
        append_several_fit(text, search->fitting);
    } else {
        append_none_fits(text, search);
    }
    g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s. Name the program that wrote it with --exe",
                profile_path, text->str);
}

Binary *find_program(const RawProfile *raw, const char *profile_path, bool allow_mismatch, GError **error)
{
    g_auto(Search) search = {.raw = raw,
                             .fitting = g_ptr_array_new_with_free_func((GDestroyNotify)binary_destroy),
                             .mismatched = g_ptr_array_new_with_free_func((GDestroyNotify)binary_destroy),
                             .reasons = g_ptr_array_new_with_free_func(g_free)};
    try_nearby_programs(&search, profile_path, REACH_USUAL);
    const bool found = search.fitting->len > 0 || (allow_mismatch && search.mismatched->len > 0);
    if (!found)
        try_nearby_programs(&search, profile_path, REACH_WIDE);

    if (search.fitting->len == 1)
        return g_ptr_array_steal_index(search.fitting, 0);
    if (allow_mismatch && search.fitting->len == 0 && search.mismatched->len == 1)
        return g_ptr_array_steal_index(search.mismatched, 0);
    explain_failure(&search, profile_path, error);
    return NULL;
}
