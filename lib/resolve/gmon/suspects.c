/* -pg drops every sample taken in a shared library. The program's code still shows which libraries it calls,
 * and from where. */
#include "lib/binary/calls.h"
#include "lib/binary/names.h"
#include "lib/resolve/resolve_private.h"

#include <string.h>

enum { HOT_PERCENT = 5, SCARCE_SAMPLES = 5, LISTED_SUSPECTS = 3, LISTED_CALLS = 4 };

/* How busy a routine must be before its calls to a library are worth naming. */
typedef enum {
    COSTLY_ONCE,     /* one call can take minutes: it is enough that the routine ran */
    COSTLY_IN_LOOPS, /* the routine must be hot */
    COSTLY_IF_SEEN,  /* the stub itself must have been sampled, or the profile all but empty */
    NEVER_COSTLY,
} Cost;

/* The first that matches the whole name counts. */
static const struct {
    const char *library;
    Cost cost;
    const char *pattern;
} libraries[] = {
    {NULL, NEVER_COSTLY,
     "_*(mcount|fentry__|monstartup|stack_chk_fail|assert_fail|libc_start_main|cxa_.*|Unwind_.*|exit|abort|u?"
     "sleep|"
     "nanosleep)|_gfortran_(set_|stop|error|runtime_error|os_error).*|_ZSt\\d+__throw.*|(GOMP|omp|__kmpc)_.*|"
     "(?i:p?mpi_(init|init_thread|finalize|comm_rank|comm_size|wtime|abort)_*(f08_)?)"},
    {"MPI", COSTLY_ONCE, "(?i:p?mpi_.*)"},
    {"BLAS or LAPACK", COSTLY_ONCE,
     "(cblas|LAPACKE)_.*|p?[sdcz](axpy|dot[cu]?|nrm2|scal|ger[cu]?|(ge|gb|gt|sy|he|sp|hp|tr|po|pb|or|un|gg)"
     "(mm|mv|sm|sv[dx]?|sdd|rk|r2k|tr[fis]|ev[drx]?|gv[dx]?|qrf|ls[dsy]?|[gm]qr))_(64_)?"},
    {"FFTW", COSTLY_ONCE, "[ds]?fftw[fl]?_(execute|plan).*"},
    {"libgfortran", COSTLY_ONCE, "_gfortran_matmul.*"},
    {"libgfortran", COSTLY_IF_SEEN,
     "_gfortran_(st_|transfer_|cpu_time|system_clock|date_and|get_|iargc|flush).*"},
    {"libgfortran", COSTLY_IN_LOOPS, "_gfortran_.*"},
    {"libm", COSTLY_IN_LOOPS,
     "_ZGV.*|(__)?(c?(a?(sin|cos|tan)h?|exp|log|pow)|csqrt|cabs|carg|sincos|atan2|exp(2|10|m1)|log(2|10|1p)|"
     "cbrt|hypot|"
     "erfc?|[lt]gamma|fmod|[jy][01n])[fl]?(_finite)?"},
    {"libgcc", COSTLY_IN_LOOPS, "__(div[sdx]c3|powi[sdx]f2|(add|sub|mul|div)tf3)"},
    {NULL, COSTLY_IF_SEEN, ".*"},
};

typedef struct {
    const Routine *routine;
    Figure self;
    Cost worst;       /* of the calls, the one that is most surely costly */
    GPtrArray *calls; /* Symbol: stubs */
} Suspect;

typedef struct {
    const GmonRun *gmon;
    GRegex *patterns[G_N_ELEMENTS(libraries)];
    GHashTable *library_of; /* stub to its index in `libraries`, plus 1 */
    bool scarce;            /* too few samples to tell hot from cold */
} Inquiry;

static void inquiry_clear(Inquiry *inquiry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        g_clear_pointer(&inquiry->patterns[i], g_regex_unref);
    g_hash_table_unref(inquiry->library_of);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

static char *called_name(const Symbol *stub)
{
    return g_strndup(stub->name, strcspn(stub->name, "@"));
}

static size_t library_index(Inquiry *inquiry, const Symbol *stub)
{
    const size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(inquiry->library_of, stub));
    if (known)
        return known - 1;
    g_autofree char *name = called_name(stub);
    size_t index = 0;
    for (; g_ascii_isalpha(*name) || *name == '_'; index++) {
        if (!inquiry->patterns[index]) {
            g_autofree char *whole = g_strdup_printf("^(%s)$", libraries[index].pattern);
            inquiry->patterns[index] = g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        }
        if (index + 1 == G_N_ELEMENTS(libraries) || g_regex_match(inquiry->patterns[index], name, 0, NULL))
            break;
    }
    g_hash_table_insert(inquiry->library_of, (void *)stub, GSIZE_TO_POINTER(index + 1));
    return index;
}

/* Unknown if the symbol neither was sampled nor took part in a call. */
static Figure self_of(const GmonRun *gmon, const Symbol *symbol)
{
    const Routine *routine = source_map_routine_if_known(gmon->program->sources, symbol);
    const Id id = routine ? catalog_find_routine(gmon->catalog, routine) : NO_ID;
    const Id item = id ? catalog_find_item(gmon->catalog, KIND_ROUTINE, (ItemKey){.routine = id}) : NO_ID;
    const Tally *tally = item ? summary_tally(gmon->summaries[KIND_ROUTINE], item) : NULL;
    return tally ? figure_or_zero(tally->sums[SLOT_SELF]) : FIGURE_UNKNOWN;
}

static bool is_suspicious(Inquiry *inquiry, const Symbol *stub, Figure caller_self)
{
    const Figure time = inquiry->gmon->time;
    const bool hot = inquiry->scarce || caller_self >= time / 100 * HOT_PERCENT;
    const size_t index = library_index(inquiry, stub);
    if (libraries[index].cost == COSTLY_IF_SEEN)
        return inquiry->scarce || (hot && self_of(inquiry->gmon, stub) >= time / 200);
    return libraries[index].cost == COSTLY_ONCE || (libraries[index].cost == COSTLY_IN_LOOPS && hot);
}

static int compare_calls(const void *a, const void *b, void *inquiry)
{
    const Symbol *left = *(const Symbol *const *)a, *right = *(const Symbol *const *)b;
    const size_t first = library_index(inquiry, left), second = library_index(inquiry, right);
    if (libraries[first].cost != libraries[second].cost)
        return COMPARE(libraries[first].cost, libraries[second].cost);
    return first != second ? COMPARE(first, second) : strcmp(left->name, right->name);
}

static void examine(Inquiry *inquiry, const Symbol *symbol, GArray *suspects)
{
    const Module *program = inquiry->gmon->program;
    const Routine *routine = source_map_routine_if_known(program->sources, symbol);
    if (!routine || symbol->stub)
        return;
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    binary_stubs_called(program->binary, symbol, calls);
    const Figure self = calls->len ? self_of(inquiry->gmon, symbol) : FIGURE_UNKNOWN;
    for (guint i = calls->len; i-- > 0;) {
        if (!figure_known(self) || !is_suspicious(inquiry, calls->pdata[i], self))
            g_ptr_array_remove_index(calls, i);
    }
    if (calls->len == 0)
        return;
    g_ptr_array_sort_with_data(calls, compare_calls, inquiry);
    Suspect suspect = {routine, self, libraries[library_index(inquiry, calls->pdata[0])].cost, NULL};
    suspect.calls = g_steal_pointer(&calls);
    g_array_append_val(suspects, suspect);
}

static void clear_suspect(void *suspect)
{
    g_ptr_array_unref(((Suspect *)suspect)->calls);
}

static int compare_suspects(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->worst != b->worst ? COMPARE(a->worst, b->worst) : routine_compare(a->routine, b->routine);
}

static void append_suspect(Inquiry *inquiry, const Suspect *suspect, GString *text)
{
    const guint count = MIN(suspect->calls->len, LISTED_CALLS);
    g_string_append_printf(text, "%s calls ", suspect->routine->name);
    for (guint i = 0; i < count; i++) {
        g_autofree char *symbol = called_name(suspect->calls->pdata[i]), *name = symbol_demangle(symbol);
        const char *library = libraries[library_index(inquiry, suspect->calls->pdata[i])].library;
        const char *next =
            i + 1 < count ? libraries[library_index(inquiry, suspect->calls->pdata[i + 1])].library : NULL;
        g_string_append_printf(text, "%s%s", i ? ", " : "", name ? name : symbol);
        if (library && g_strcmp0(library, next) != 0)
            g_string_append_printf(text, " (%s)", library);
    }
    if (suspect->calls->len > count)
        g_string_append_printf(text, " and %u more", suspect->calls->len - count);
}

void note_suspects(const GmonRun *gmon)
{
    const BinaryInfo *info = binary_info(gmon->program->binary);
    g_auto(Inquiry) inquiry = {.gmon = gmon,
                               .library_of = g_hash_table_new(NULL, NULL),
                               .scarce = gmon->time < SCARCE_SAMPLES * gmon->run->sample_period};
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    g_array_set_clear_func(suspects, clear_suspect);
    for (uint32_t i = 0; gmon->summaries[KIND_ROUTINE] && i < info->symbol_count; i++)
        examine(&inquiry, &info->symbols[i], suspects);
    if (suspects->len == 0)
        return;
    g_array_sort(suspects, compare_suspects);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(suspects->len, LISTED_SUSPECTS); i++) {
        g_string_append(text, i ? "; " : "");
        append_suspect(&inquiry, &g_array_index(suspects, Suspect, i), text);
    }
    run_note(gmon->run, NOTE_SHARED_LIBRARIES,
             "Time in shared libraries is missing from this profile. Suspects, not measured: %s. To measure "
             "them, run: " SAMPLING_COMMAND,
             text->str);
}
