/* The start and end of MPI, and the translation of its handles into plain figures. */
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/record/mpi/wrap.h"

enum { MOST_LIBRARIES = 16 };

/* MPI's own libraries, bindings included. */
static struct {
    uintptr_t start, end;
} libraries[MOST_LIBRARIES];
static int library_count;

#ifdef OPEN_MPI
#define SYMBOL_OF_OTHER_MPI "MPIR_Dup_fn"
#else
#define SYMBOL_OF_OTHER_MPI "ompi_mpi_comm_world"
#endif

/* MPICH's handles are integers and Open MPI's are pointers, so wrappers for one crash the other. A preloaded
 * library cannot be taken out again, so the program starts afresh without it, before any of it has run. */
__attribute__((constructor)) static void leave_other_mpi_alone(int argc, char **argv)
{
    (void)argc;
    static const char name[] = "libprofkit-mpi.so";
    char *preload = getenv("LD_PRELOAD");
    const bool other = dlsym(RTLD_DEFAULT, SYMBOL_OF_OTHER_MPI) != NULL;
    dlerror();
    char *own = other && preload ? strstr(preload, name) : NULL;
    if (!own)
        return;
    fputs("profkit: warning: this program uses another MPI than profkit was built with, so its communication "
          "is "
          "not recorded; rebuild profkit with MPICC set to the program's mpicc\n",
          stderr);
    for (char *at = own + strlen(name); at > preload && at[-1] != ':' && at[-1] != ' ';)
        *--at = ':';
    execv("/proc/self/exe", argv);
}

static int note_library(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size, (void)data;
    static const char *const names[] = {"/libmpi.", "/libmpi_", "/libmpich", "/libmpifort"};
    bool is_mpi = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        is_mpi |= strstr(info->dlpi_name, names[i]) != NULL;
    for (int i = 0; is_mpi && i < info->dlpi_phnum && library_count < MOST_LIBRARIES; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            libraries[library_count].start = info->dlpi_addr + segment->p_vaddr;
            libraries[library_count++].end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    return 0;
}

static bool inside_mpi(uintptr_t address)
{
    for (int i = 0; i < library_count; i++)
        if (address >= libraries[i].start && address < libraries[i].end)
            return true;
    return false;
}

uintptr_t mpi_user_site(uintptr_t site)
{
    return profkit_comm_caller(site, inside_mpi);
}

int mpi_end_active(Transfer *call, int result)
{
    call->active += profkit_comm_lap();
    profkit_comm_add(call);
    profkit_comm_end();
    return result;
}

int mpi_end_idle(Transfer *call, int result)
{
    call->idle += profkit_comm_lap();
    profkit_comm_add(call);
    profkit_comm_end();
    return result;
}

MPI_Group mpi_partners(MPI_Comm comm)
{
    int inter = 0;
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    return group;
}

static MPI_Group world;
static bool has_world;

int mpi_world_rank_in_group(MPI_Group group, int rank)
{
    int translated = MPI_UNDEFINED;
    if (has_world && rank >= 0)
        PMPI_Group_translate_ranks(group, 1, &rank, world, &translated);
    return translated >= 0 ? translated : NO_PEER;
}

int mpi_world_rank(MPI_Comm comm, int rank)
{
    if (rank < 0 || comm == MPI_COMM_WORLD)
        return rank < 0 ? NO_PEER : rank;
    MPI_Group group = mpi_partners(comm);
    const int translated = mpi_world_rank_in_group(group, rank);
    PMPI_Group_free(&group);
    return translated;
}

uint64_t mpi_bytes(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

void mpi_count_received(Transfer *call, const MPI_Status *status)
{
    int cancelled = 0;
    MPI_Count bytes = 0;
    PMPI_Test_cancelled(status, &cancelled);
    if (cancelled || status->MPI_SOURCE == MPI_PROC_NULL)
        return;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    call->count = 1;
    call->bytes = bytes > 0 ? (uint64_t)bytes : 0;
}

static int end_init(Transfer *call, int result)
{
    int rank, ranks;
    if (result == MPI_SUCCESS) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
        has_world = PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS;
        profkit_comm_set_rank(rank, ranks);
    }
    return mpi_end_idle(call, result);
}

WRAPPER(Init, int *argc, char ***argv)
{
    dl_iterate_phdr(note_library, NULL);
    BEGIN(Init, KIND_WAIT, argc, argv);
    return end_init(&call, REAL(Init)(argc, argv));
}

WRAPPER(Init_thread, int *argc, char ***argv, int required, int *provided)
{
    dl_iterate_phdr(note_library, NULL);
    BEGIN(Init_thread, KIND_WAIT, argc, argv, required, provided);
    return end_init(&call, REAL(Init_thread)(argc, argv, required, provided));
}

WRAPPER(Finalize, void)
{
    if (has_world)
        PMPI_Group_free(&world);
    has_world = false;
    BEGIN(Finalize, KIND_WAIT, );
    return mpi_end_idle(&call, REAL(Finalize)());
}

WRAPPER(Abort, MPI_Comm comm, int code)
{
    profkit_comm_abort();
    return REAL(Abort)(comm, code);
}

/* Calls that move none of the program's data, but may wait for other ranks. */
#define WAITING(name, parameters, arguments)                      \
    WRAPPER(name, UNPACK parameters)                              \
    {                                                             \
        BEGIN(name, KIND_WAIT, UNPACK arguments);                 \
        return mpi_end_idle(&call, REAL(name)(UNPACK arguments)); \
    }

/* clang-format off */
WAITING(Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made))
WAITING(Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made))
WAITING(Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made), (comm, color, key, made))
WAITING(Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made),
        (comm, type, key, info, made))
WAITING(Cart_create, (MPI_Comm comm, int count, const int sizes[], const int periods[], int reorder, MPI_Comm *made),
        (comm, count, sizes, periods, reorder, made))
WAITING(Win_fence, (int assertion, MPI_Win window), (assertion, window))
WAITING(Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status), (source, tag, comm, status))
WAITING(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
        (source, tag, comm, flag, status))
/* clang-format on */
