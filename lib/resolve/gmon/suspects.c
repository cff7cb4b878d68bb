#include "lib/resolve/gmon/suspects.h"

#include "lib/binary/calls.h"
#include "lib/binary/names.h"
#include "lib/model/runtime.h"
#include "lib/model/short_name.h"

#include <string.h>

/* A routine is hot with a twentieth of the time. A stub is so short that a tenth of that is much. */
enum { HOT_PERCENT = 5, SEEN_STUB_DIVISOR = 200, SCARCE_SAMPLES = 5 };

/* In a larger routine, such as an interpreter's loop, most code never runs. */
enum { LARGEST_KERNEL_BYTES = 8192 };
enum { LISTED_SUSPECTS = 3, LISTED_CALLS = 4 };

/* How busy a routine must be before its calls to a library are worth naming, from the surest cost on. */
typedef enum {
    COSTLY_ONCE,     /* one call can take minutes: it is enough that the routine ran */
    COSTLY_IN_LOOPS, /* the routine must be hot, and small unless the stub was sampled */
    COSTLY_IF_SEEN,  /* the stub itself must have been sampled, or the profile be all but empty */
    NEVER_COSTLY,
} Cost;

typedef struct {
    const char *library; /* for the user; NULL if the name of the call says as much */
    Cost cost;
    const char *pattern; /* of the whole name */
} CallRule;

/* The first that matches counts. */
static const CallRule rules[] = {
    {.cost = NEVER_COSTLY,
     .pattern = "_*(mcount|fentry__|monstartup|stack_chk_fail|assert_fail|libc_start_main|cxa_.*|Unwind_.*)|"
                "_*(exit|abort|u?sleep|nanosleep)|"
                "_gfortran_(set_|stop|error|runtime_error|os_error).*|"
                "_ZSt\\d+__throw.*|"
                "(GOMP|omp|__kmpc)_.*|"
                "(?i:p?mpi_(init|init_thread|finalize|comm_rank|comm_size|wtime|abort)_*(f08_)?)"},
    {.library = "MPI", .cost = COSTLY_ONCE, .pattern = "(?i:p?mpi_.*)"},
    {.library = "BLAS or LAPACK",
     .cost = COSTLY_ONCE,
     .pattern = "(cblas|LAPACKE)_.*|"
                "p?[sdcz](axpy|dot[cu]?|nrm2|scal|ger[cu]?|(ge|gb|gt|sy|he|sp|hp|tr|po|pb|or|un|gg)"
                "(mm|mv|sm|sv[dx]?|sdd|rk|r2k|tr[fis]|ev[drx]?|gv[dx]?|qrf|ls[dsy]?|[gm]qr))_(64_)?"},
    {.library = "FFTW", .cost = COSTLY_ONCE, .pattern = "[ds]?fftw[fl]?_(execute|plan).*"},
    {.library = "libgfortran", .cost = COSTLY_ONCE, .pattern = "_gfortran_matmul.*"},
    {.library = "libgfortran",
     .cost = COSTLY_IF_SEEN,
     .pattern = "_gfortran_(st_|transfer_|cpu_time|system_clock|date_and|get_|iargc|flush).*"},
    {.library = "libgfortran", .cost = COSTLY_IN_LOOPS, .pattern = "_gfortran_.*"},
    {.library = "libm",
     .cost = COSTLY_IN_LOOPS,
     .pattern = "_ZGV.*|"
                "(__)?(c?(a?(sin|cos|tan)h?|exp|log|pow)|csqrt|cabs|carg|sincos|atan2|exp(2|10|m1)|"
                "log(2|10|1p)|cbrt|hypot|erfc?|[lt]gamma|fmod|[jy][01n])[fl]?(_finite)?"},
    {.library = "libgcc",
     .cost = COSTLY_IN_LOOPS,
     .pattern = "__(div[sdx]c3|powi[sdx]f2|(add|sub|mul|div)tf3)"},
    {.cost = COSTLY_IF_SEEN, .pattern = ".*"},
};

enum { RULE_COUNT = G_N_ELEMENTS(rules) };

typedef struct {
    const Symbol *stub;
    const CallRule *rule;
} LibraryCall;

typedef struct {
    const Routine *routine;
    Figure self;
    GArray *calls; /* LibraryCall, the most surely costly first; never empty */
} Suspect;

typedef struct {
    const SampledProgram *program;
    bool scarce;                  /* too few samples to tell hot from cold */
    GRegex *patterns[RULE_COUNT]; /* each compiled when first needed */
    GHashTable *rule_of_stub;
    GPtrArray *stubs; /* those of one routine */
    GArray *suspects;
} SuspectSearch;

static void suspect_clear(void *suspect)
{
    g_array_unref(((Suspect *)suspect)->calls);
}

static void suspect_search_clear(SuspectSearch *search)
{
    for (size_t i = 0; i < RULE_COUNT; i++) {
        g_clear_pointer(&search->patterns[i], g_regex_unref);
    }
    g_hash_table_unref(search->rule_of_stub);
    g_ptr_array_unref(search->stubs);
    g_array_unref(search->suspects);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SuspectSearch, suspect_search_clear)

/* Without "@plt". */
static char *called_symbol(const Symbol *stub)
{
    return g_strndup(stub->name, strcspn(stub->name, "@"));
}

static const CallRule *match_rule(SuspectSearch *search, const char *symbol)
{
    /* A stub without a name, such as <plt>, tells the user nothing. */
    if (!g_ascii_isalpha(symbol[0]) && symbol[0] != '_')
        return &rules[0];
    for (size_t i = 0; i < RULE_COUNT - 1; i++) {
        if (!search->patterns[i]) {
            g_autofree char *whole = g_strdup_printf("^(%s)$", rules[i].pattern);
            search->patterns[i] = g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        }
        if (g_regex_match(search->patterns[i], symbol, 0, NULL))
            return &rules[i];
    }
    return &rules[RULE_COUNT - 1];
}

static const CallRule *rule_of(SuspectSearch *search, const Symbol *stub)
{
    const CallRule *rule = g_hash_table_lookup(search->rule_of_stub, stub);
    if (!rule) {
        g_autofree char *symbol = called_symbol(stub);
        rule = match_rule(search, symbol);
        g_hash_table_insert(search->rule_of_stub, (void *)stub, (void *)rule);
    }
    return rule;
}

/* Unknown if the symbol neither was sampled nor took part in a call. */
static Figure self_time_of(const SampledProgram *program, const Symbol *symbol)
{
    const Routine *routine = source_map_routine_if_known(program->module->sources, symbol);
    const Id id = routine ? catalog_find_routine(program->catalog, routine) : NO_ID;
    const Id item = id ? catalog_find_item(program->catalog, KIND_ROUTINE, (ItemKey){.routine = id}) : NO_ID;
    const Tally *tally = item ? summary_tally(program->routines, item) : NULL;
    return tally ? figure_or_zero(tally->sums[SLOT_SELF]) : FIGURE_UNKNOWN;
}

static bool may_be_costly(const SuspectSearch *search, LibraryCall call, const Symbol *caller,
                          Figure caller_self)
{
    const Figure time = search->program->time;
    const bool hot = caller_self >= time / 100 * HOT_PERCENT;
    const bool is_small = caller->end - caller->address <= LARGEST_KERNEL_BYTES;
    switch (call.rule->cost) {
    case COSTLY_ONCE:
        return true;
    case COSTLY_IN_LOOPS:
        return search->scarce || (hot && (is_small || self_time_of(search->program, call.stub) > 0));
    case COSTLY_IF_SEEN:
        return search->scarce ||
               (hot && self_time_of(search->program, call.stub) >= time / SEEN_STUB_DIVISOR);
    default:
        return false;
    }
}

static int compare_calls(const void *left, const void *right)
{
    const LibraryCall *a = left;
    const LibraryCall *b = right;
    if (a->rule->cost != b->rule->cost)
        return COMPARE(a->rule->cost, b->rule->cost);
    return a->rule != b->rule ? COMPARE(a->rule, b->rule) : strcmp(a->stub->name, b->stub->name);
}

static void add_if_suspect(SuspectSearch *search, const Symbol *symbol)
{
    const Module *module = search->program->module;
    const Routine *routine = source_map_routine_if_known(module->sources, symbol);
    if (!routine || symbol->stub)
        return;
    g_ptr_array_set_size(search->stubs, 0);
    binary_stubs_called(module->binary, symbol, search->stubs);
    if (search->stubs->len == 0)
        return;
    const Figure self = self_time_of(search->program, symbol);
    if (!figure_known(self))
        return;

    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(LibraryCall));
    for (guint i = 0; i < search->stubs->len; i++) {
        const Symbol *stub = search->stubs->pdata[i];
        const LibraryCall call = {.stub = stub, .rule = rule_of(search, stub)};
        if (may_be_costly(search, call, symbol, self))
            g_array_append_val(calls, call);
    }
    if (calls->len == 0)
        return;
    g_array_sort(calls, compare_calls);
    const Suspect suspect = {.routine = routine, .self = self, .calls = g_steal_pointer(&calls)};
    g_array_append_val(search->suspects, suspect);
}

static Cost surest_cost(const Suspect *suspect)
{
    return g_array_index(suspect->calls, LibraryCall, 0).rule->cost;
}

static int compare_suspects(const void *left, const void *right)
{
    const Suspect *a = left;
    const Suspect *b = right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    if (surest_cost(a) != surest_cost(b))
        return COMPARE(surest_cost(a), surest_cost(b));
    return routine_compare(a->routine, b->routine);
}

/* A library is named after the last of its calls. */
static void append_suspect(GString *text, const Suspect *suspect)
{
    const LibraryCall *calls = &g_array_index(suspect->calls, LibraryCall, 0);
    const guint listed = MIN(suspect->calls->len, LISTED_CALLS);
    /* A parallel body goes by the routine that it is written in. */
    g_autofree char *stem = parallel_body_stem(suspect->routine->name);
    g_autofree char *caller = short_name(*stem ? stem : suspect->routine->name);
    g_string_append_printf(text, "%s calls ", caller);
    for (guint i = 0; i < listed; i++) {
        g_autofree char *symbol = called_symbol(calls[i].stub);
        g_autofree char *name = symbol_demangle(symbol);
        g_autofree char *brief = short_name(name ? name : symbol);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", brief);
        const char *library = calls[i].rule->library;
        const char *next_library = i + 1 < listed ? calls[i + 1].rule->library : NULL;
        if (library && g_strcmp0(library, next_library) != 0)
            g_string_append_printf(text, " (%s)", library);
    }
    if (suspect->calls->len > listed)
        g_string_append_printf(text, " and %u more", suspect->calls->len - listed);
}

char *describe_suspects(const SampledProgram *program)
{
    g_auto(SuspectSearch) search = {.program = program,
                                    .scarce = program->time < SCARCE_SAMPLES * program->sample_period,
                                    .rule_of_stub = g_hash_table_new(NULL, NULL),
                                    .stubs = g_ptr_array_new(),
                                    .suspects = g_array_new(FALSE, FALSE, sizeof(Suspect))};
    g_array_set_clear_func(search.suspects, suspect_clear);
    const SymbolTable *table = program->module->binary->symbols;
    for (uint32_t position = 0; position < table->count; position++)
        add_if_suspect(&search, &table->symbols[position]);
    if (search.suspects->len == 0)
        return NULL;

    g_array_sort(search.suspects, compare_suspects);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(search.suspects->len, LISTED_SUSPECTS); i++) {
        if (i > 0)
            g_string_append(text, "; ");
        append_suspect(text, &g_array_index(search.suspects, Suspect, i));
    }
    return g_string_free(text, FALSE);
}
