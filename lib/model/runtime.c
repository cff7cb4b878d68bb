#include "lib/model/runtime.h"

#include "lib/model/no_symbol.h"
#include "lib/util/file_name.h"

#include <glib.h>
#include <string.h>

/* Lists of words end with NULL. A word that ends in '*' matches whatever starts with the rest. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In a list of rules the first that matches stands, and the last has no words and matches anything. */
typedef struct {
    Runtime runtime;
    const char *const *words;
} NameRule;

/* What follows MPI_, in lower case. */
static const NameRule mpi_calls[] = {
    {RUNTIME_IO, WORDS("file_*")},
    {RUNTIME_MPI_STARTUP, WORDS("init", "init_*", "finalize", "finalize_*", "session_*", "abort*")},
    {RUNTIME_MPI_COLLECTIVE,
     WORDS("barrier*", "bcast*", "reduce*", "allreduce*", "gather*", "allgather*", "scatter*", "alltoall*",
           "scan*", "exscan*", "neighbor_*", "ibarrier*", "ibcast*", "ireduce*", "iallreduce*", "igather*",
           "iallgather*", "iscatter*", "ialltoall*", "iscan*", "iexscan*", "ineighbor_*", "win_fence*")},
    {RUNTIME_MPI_POINT_TO_POINT,
     WORDS("send*", "bsend*", "rsend*", "ssend*", "psend*", "isend*", "ibsend*", "irsend*", "issend*",
           "recv*", "irecv*", "mrecv*", "imrecv*", "precv*", "probe*", "iprobe*", "mprobe*", "improbe*",
           "wait*", "test*", "start*", "put*", "rput*", "get", "rget*", "accumulate*", "raccumulate*",
           "get_accumulate*", "fetch_and_op*", "compare_and_swap*", "win_flush*", "win_lock*",
           "win_unlock*")},
    {RUNTIME_MPI_OTHER, NULL},
};

/* The rest of the interface. Programs have routines such as mpi_setup too, and those are no calls. */
static const char *const *const other_mpi_calls =
    WORDS("comm_*", "intercomm_*", "group_*", "type_*", "op_*", "info_*", "win_*", "cart_*", "graph_*",
          "dist_graph_*", "dims_create", "request_*", "cancel", "pack*", "unpack*", "buffer_*", "get_*",
          "alloc_mem", "free_mem", "wtime", "wtick", "initialized", "finalized", "query_thread", "pready*",
          "parrived");

/* For a library that was linked statically, or a source that names no modules. */
static const char *const *const mpi_internals =
    WORDS("MPIR_*", "MPID*", "MPIC_*", "MPII_*", "ompi_*", "opal_*", "mca_btl_*", "mca_pml_*", "mca_coll_*",
          "ucp_*", "uct_*", "ucs_*", "psm2_*", "PMIx_*");

static const NameRule other_routines[] = {
    /* libgomp and libomp. What else they do is nearly all spinning. */
    {RUNTIME_OPENMP_IDLE, WORDS("GOMP_loop_end", "omp_set_lock", "omp_set_nest_lock")},
    {RUNTIME_OPENMP_OVERHEAD,
     WORDS("GOMP_loop_*", "GOMP_task", "GOMP_taskloop*", "GOMP_single_start", "GOMP_sections_next",
           "gomp_iter_*", "gomp_loop_*", "gomp_team_start", "gomp_new_team", "omp_get_*", "omp_set_*",
           "omp_unset_*", "omp_in_parallel", "__kmpc_for_static_*", "__kmpc_dispatch_*", "__kmp_dispatch_*",
           "__kmpc_omp_task", "__kmpc_omp_task_alloc", "__kmpc_atomic_*", "__kmpc_global_thread_num")},
    {RUNTIME_OPENMP_IDLE,
     WORDS("GOMP_*", "gomp_*", "__kmp*", "kmp_flag*", "_ZN11kmp_flag*", OPENMP_IDLE_NAME)},
    /* Score-P's and TAU's regions. Those of parallel regions, loops and tasks hold the program's work. */
    {RUNTIME_OPENMP_IDLE,
     WORDS("!$omp implicit barrier*", "!$omp ibarrier*", "!$omp barrier*", "!$omp taskwait*",
           "!$omp critical", "!$omp ordered", "OpenMP_Sync_Region*", "OpenMP_Thread_Type_ompt_thread_worker*",
           "OpenMP_BARRIER*", "OpenMP_IMPLICIT_BARRIER*", "OpenMP_WAIT_*", "OpenMP_IDLE*",
           "barrier enter/exit*")},
    {RUNTIME_OPENMP_OVERHEAD,
     WORDS("!$omp atomic*", "!$omp flush*", "!$omp create task*", OPENMP_OVERHEAD_NAME)},
    /* What HPCToolkit learns from the runtime. */
    {RUNTIME_OPENMP_IDLE, WORDS("<omp idle>", "<omp barrier wait>", "<omp task wait>", "<omp mutex wait>")},
    {RUNTIME_OPENMP_OVERHEAD, WORDS("<omp overhead>")},
    {RUNTIME_MPI_OTHER, WORDS(MPI_LIBRARY_NAME)},
    {RUNTIME_PROFILER, WORDS("__cyg_profile_func_*", "__mcount_internal", "TRACE BUFFER FLUSH")},
    /* The C library's, under the names that it exports and those that its own symbols have. */
    {RUNTIME_IO,
     WORDS("read", "write", "pread", "pread64", "pwrite", "pwrite64", "readv", "writev", "open", "open64",
           "close", "fsync", "fdatasync", "fopen", "fopen64", "fclose", "fflush", "fread", "fwrite", "fgets",
           "fputs", "puts", "printf", "fprintf", "vfprintf", "fscanf", "getline", "__printf_chk",
           "__fprintf_chk", "__isoc99_fscanf", "__libc_read", "__libc_write", "__libc_pread*",
           "__libc_pwrite*", "__libc_open*", "__GI___libc_read", "__GI___libc_write", "_IO_fread",
           "_IO_fwrite", "_IO_fflush", "_IO_file_*", "_IO_new_file_*")},
    /* Fortran's statements, C++'s file streams, HDF5 and netCDF. */
    {RUNTIME_IO, WORDS("_gfortran_st_*", "_gfortran_transfer_*", "for_write_*", "for_read_*", "_FortranAio*",
                       "_ZNSt13basic_filebuf*", "_ZNSt12__basic_file*", "H5Dread", "H5Dwrite", "H5Fopen",
                       "H5Fcreate", "H5Fclose", "H5Fflush", "nc_put_*", "nc_get_*", "nc_open", "nc_close")},
    {RUNTIME_NONE, NULL},
};

static const char *const *const thread_starts =
    WORDS("clone", "clone3", "__clone*", "__GI___clone*", "start_thread", "thread_start");

/* For a source that names no modules. */
static const char *const *const waits =
    WORDS("sched_yield", "__sched_yield", "syscall", "futex*", "__futex*", "pthread_*", "__pthread_*",
          "__lll_*", "nanosleep", "clock_nanosleep", "clock_gettime", "gettimeofday", "do_spin", "do_wait",
          "cpu_relax", "entry_SYSCALL*");

/* A body that ends in one of these jumps to it, and so the runtime seems to have called it. */
static const char *const *const tail_calls_of_bodies = WORDS("mem*", "__mem*");

static const char *const body_suffixes[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry"};

static const struct {
    RoutineFlags flag;
    const char *const *file_names;
} module_rules[] = {
    {ROUTINE_COMMUNICATION,
     WORDS("libmpi.*", "libmpi_*", "libmpich*", "libmpifort*", "libopen-pal.*", "libopen-rte.*", "libpmix.*",
           "libucp.*", "libuct*", "libucs.*", "libfabric.*", "libpsm2.*", "mca_*", "libprofkit-mpi*")},
    {ROUTINE_OPENMP, WORDS("libgomp.*", "libgomp-*", "libomp.*", "libiomp5.*")},
    {ROUTINE_STANDARD_LIBRARY,
     WORDS("libc.so*", "libc-2.*", "libm.so*", "libm-2.*", "libmvec.*", "libpthread*", "ld-linux*",
           "ld64.so*", "libstdc++.*", "libc++.*", "libc++abi.*", "libgcc_s.*", "libgfortran.*", "linux-vdso*",
           "[vdso]*", "[kernel.kallsyms]*", "<vmlinux*")},
    /* UCX puts this in place of the C library's brk and mmap, so it runs under the program's own malloc. */
    {ROUTINE_STANDARD_LIBRARY, WORDS("libucm.*")},
};

/* What may follow a whole name: Fortran's underscores, "@plt", a version, or a timer's "()" or place. */
static bool ends_name(const char *rest)
{
    rest += strspn(rest, "_");
    return *rest == '\0' || *rest == '@' || *rest == '(' || g_str_has_prefix(rest, " @");
}

static bool word_matches(const char *word, const char *name)
{
    while (*word && *word == *name) {
        word++;
        name++;
    }
    return *word == '*' || (*word == '\0' && ends_name(name));
}

static bool any_matches(const char *const *words, const char *name)
{
    for (; *words; words++) {
        /* No word starts with '*', so the first letter rules out nearly all. */
        if (**words == *name && word_matches(*words, name))
            return true;
    }
    return false;
}

static Runtime apply_rules(const NameRule *rule, const char *name)
{
    while (rule->words && !any_matches(rule->words, name))
        rule++;
    return rule->runtime;
}

/* What follows MPI_ or PMPI_, in any case; NULL for another symbol. */
static const char *after_mpi_prefix(const char *symbol)
{
    if (*symbol == 'p' || *symbol == 'P')
        symbol++;
    return g_ascii_strncasecmp(symbol, "mpi_", strlen("mpi_")) == 0 ? symbol + strlen("mpi_") : NULL;
}

static bool symbol_is_mpi_call(const char *symbol)
{
    return after_mpi_prefix(symbol) != NULL;
}

static uint32_t module_flags(const char *file_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(module_rules); i++) {
        if (any_matches(module_rules[i].file_names, file_name))
            return module_rules[i].flag;
    }
    return 0;
}

void routine_note_module(Routine *routine, const char *module_path)
{
    /* A stub has the name of every other module's stub for the same routine. */
    if (!routine_is_stub(routine))
        routine->flags |= module_flags(source_name(module_path));
}

void routine_note_object(Routine *routine, const char *object_path)
{
    if (strstr(object_path, ".so") || g_str_has_prefix(object_path, "[kernel"))
        routine->flags |= ROUTINE_LIBRARY;
    routine_note_module(routine, object_path);
}

uint32_t routine_module_flags(const Routine *routine)
{
    const char *file_name = no_symbol_file_name(routine);
    const uint32_t flags = routine->flags | (file_name ? module_flags(file_name) : 0);
    return flags & (ROUTINE_COMMUNICATION | ROUTINE_OPENMP | ROUTINE_STANDARD_LIBRARY);
}

bool routine_is_communication(const Routine *routine)
{
    return symbol_is_mpi_call(routine->symbol) || any_matches(mpi_internals, routine->symbol) ||
           (event_is_communication(routine->type) && routine->type != EVENT_WAIT);
}

static Runtime runtime_of_event(EventType type)
{
    switch (type) {
    case EVENT_BROADCAST:
    case EVENT_COLLECTIVE:
        return RUNTIME_MPI_COLLECTIVE;
    case EVENT_SEND:
    case EVENT_RECEIVE:
    case EVENT_ONE_SIDED:
        return RUNTIME_MPI_POINT_TO_POINT;
    case EVENT_SOCKET_SEND:
    case EVENT_SOCKET_RECEIVE:
    case EVENT_FILE:
        return RUNTIME_IO;
    default:
        return RUNTIME_NONE;
    }
}

Runtime routine_runtime(const Routine *routine)
{
    if (routine->flags & ROUTINE_OVERHEAD)
        return RUNTIME_PROFILER;
    const char *mpi_call = after_mpi_prefix(routine->symbol);
    if (mpi_call) {
        g_autofree char *lower_case = g_ascii_strdown(mpi_call, -1);
        return apply_rules(mpi_calls, lower_case);
    }
    const Runtime by_event = runtime_of_event(routine->type);
    if (by_event)
        return by_event;
    const uint32_t module = routine_module_flags(routine);
    if (module & ROUTINE_COMMUNICATION || any_matches(mpi_internals, routine->symbol))
        return RUNTIME_MPI_OTHER;
    const Runtime by_name = apply_rules(other_routines, routine->symbol);
    if (by_name)
        return by_name;
    return module & ROUTINE_OPENMP ? RUNTIME_OPENMP_IDLE : RUNTIME_NONE;
}

bool routine_waits(const Routine *routine)
{
    if (routine->flags & ROUTINE_COMMUNICATION)
        return true;
    const Runtime runtime = routine_runtime(routine);
    return runtime_is_mpi(runtime) || runtime == RUNTIME_OPENMP_IDLE;
}

const char *runtime_name(Runtime runtime)
{
    if (runtime_is_mpi(runtime))
        return "mpi";
    if (runtime_is_openmp(runtime))
        return "openmp";
    if (runtime == RUNTIME_IO)
        return "io";
    return runtime == RUNTIME_PROFILER ? "profiler" : NULL;
}

/* ---- Frames ---- */

const char *parallel_body_suffix(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(body_suffixes); i++) {
        const char *suffix = strstr(text, body_suffixes[i]);
        if (suffix)
            return suffix;
    }
    return NULL;
}

char *parallel_body_stem(const char *text)
{
    static const char clone_mark[] = " [clone ";
    const char *suffix = parallel_body_suffix(text);
    char *stem = g_strndup(text, suffix ? (size_t)(suffix - text) : strlen(text));
    if (g_str_has_suffix(stem, clone_mark))
        stem[strlen(stem) - strlen(clone_mark)] = '\0';
    return stem;
}

char *parallel_body_owner(const Routine *routine)
{
    const char *mark =
        routine->flags & ROUTINE_PARALLEL_BODY ? g_strrstr(routine->name, PARALLEL_BODY_MARK) : NULL;
    return mark ? g_strndup(routine->name, (size_t)(mark - routine->name)) : NULL;
}

char *parallel_body_recorded_name(const Routine *routine)
{
    g_autofree char *owner = parallel_body_owner(routine);
    return owner ? g_strconcat(owner, parallel_body_suffix(routine->symbol), NULL) : NULL;
}

bool routine_times_parallel_region(const Routine *routine)
{
    return any_matches(WORDS("!$omp parallel*", "!$omp task", "!$omp untied task"), routine->symbol);
}

bool catalog_times_parallel_regions(const Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (routine_times_parallel_region(catalog_routine(catalog, id)))
            return true;
    }
    return false;
}

static bool is_call_of_mpi(const Routine *routine)
{
    if (routine->flags & ROUTINE_LIBRARY || g_ascii_tolower(routine->symbol[0]) == 'p')
        return true;
    g_autofree char *call = g_ascii_strdown(after_mpi_prefix(routine->symbol), -1);
    const bool in_interface =
        apply_rules(mpi_calls, call) != RUNTIME_MPI_OTHER || any_matches(other_mpi_calls, call);
    /* With source it may be the program's own mpi_send_halo, unless it has the prefix that MPI reserves in C.
     */
    return in_interface && (!routine->file || g_str_has_prefix(routine->symbol, "MPI_"));
}

static bool is_wait(const Routine *routine)
{
    if (any_matches(waits, routine->symbol))
        return true;
    return routine->flags & ROUTINE_STANDARD_LIBRARY && !(routine->flags & ROUTINE_PLACEHOLDER) &&
           !any_matches(tail_calls_of_bodies, routine->symbol);
}

Role routine_role(const Routine *routine)
{
    if (routine->type != EVENT_ROUTINE)
        return ROLE_WORK;
    if (parallel_body_suffix(routine->symbol))
        return ROLE_BODY;
    if (symbol_is_mpi_call(routine->symbol))
        return is_call_of_mpi(routine) ? ROLE_MPI_CALL : ROLE_WORK;
    const Runtime runtime = routine_runtime(routine);
    if (runtime_is_mpi(runtime))
        return ROLE_MPI_INNER;
    if (runtime_is_openmp(runtime))
        return ROLE_OPENMP;
    if (any_matches(thread_starts, routine->symbol))
        return ROLE_THREAD_START;
    return is_wait(routine) ? ROLE_WAIT : ROLE_WORK;
}

char *mpi_call_name(const Routine *routine)
{
    static const char *const fortran_suffixes[] = {"_", "_", "_f08ts", "_f08", "_f", "_cdesc"};
    const char *start = after_mpi_prefix(routine->symbol);
    g_autofree char *call = g_ascii_strdown(start, (gssize)strcspn(start, "@( "));
    for (size_t i = 0; i < G_N_ELEMENTS(fortran_suffixes); i++) {
        if (g_str_has_suffix(call, fortran_suffixes[i]))
            call[strlen(call) - strlen(fortran_suffixes[i])] = '\0';
    }
    call[0] = g_ascii_toupper(call[0]);
    return g_strconcat("MPI_", call, NULL);
}

char *library_call_name(const Routine *routine)
{
    /* The C library's inner names, which a jump from the outer routine leaves on top of the stack. */
    static const char *const prefixes[] = {"__GI_", "__libc_", "__ieee754_", "_int_"};
    /* Its versions for each processor, and for a given locale. */
    static const char *const variants[] = {"_avx",   "_sse", "_ssse", "_evex",    "_erms",      "_fma",
                                           "_power", "_sve", "_simd", "_generic", "_l_internal"};
    const char *start = routine->symbol;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(start, prefixes[i]) && !g_str_has_prefix(start, "__libc_start"))
            start += strlen(prefixes[i]);
    }
    for (size_t i = 0; *routine->symbol == '_' && i < G_N_ELEMENTS(variants); i++) {
        const char *name = start + strspn(start, "_");
        const char *variant = strstr(name, variants[i]);
        if (variant && !g_str_has_prefix(start, "_Z"))
            return g_strndup(name, (size_t)(variant - name));
    }
    return g_strdup(start);
}

static bool is_folded(const Routine *routine)
{
    if (symbol_is_mpi_call(routine->symbol)) {
        const bool is_as_called =
            g_str_has_prefix(routine->symbol, "MPI_") && !(routine->flags & ROUTINE_LIBRARY);
        return !is_as_called && routine_role(routine) == ROLE_MPI_CALL;
    }
    if (routine->flags & ROUTINE_STANDARD_LIBRARY)
        return true;
    const Runtime runtime = routine_runtime(routine);
    return runtime == RUNTIME_MPI_OTHER || runtime_is_openmp(runtime) ||
           parallel_body_suffix(routine->symbol);
}

bool catalog_has_runtime_to_fold(const Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (is_folded(catalog_routine(catalog, id)))
            return true;
    }
    return false;
}
