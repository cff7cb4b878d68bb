/* The start and end of MPI, and ranks as the whole job numbers them. */
#include <pthread.h>
#include <stdlib.h>

#include "lib/record/mpi/wrapper/wrap.h"

/* The program's MPI may be newer than the mpi.h of the build. A session is a handle like any other. */
#ifndef MPI_SESSION_NULL
typedef MPI_Comm MPI_Session;
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session);
int MPI_Session_finalize(MPI_Session *session);
int MPI_Group_from_session_pset(MPI_Session session, const char *name, MPI_Group *group);
#endif

/* The group of all ranks. MPI_Init and every session have one each, which lasts as long as they do. All of
 * them number the ranks alike. */
typedef struct World {
    struct World *next;
    MPI_Group group;
    bool of_session;
    MPI_Session session;
} World;

static World *worlds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void add_world(World added)
{
    int rank = 0;
    int ranks = 0;
    REAL(Group_rank)(added.group, &rank);
    REAL(Group_size)(added.group, &ranks);
    profkit_comm_set_rank(rank, ranks);
    World *world = malloc(sizeof *world);
    if (!world) {
        REAL(Group_free)(&added.group);
        return;
    }
    pthread_mutex_lock(&lock);
    *world = added;
    world->next = worlds;
    worlds = world;
    pthread_mutex_unlock(&lock);
}

static void add_world_of_init(void)
{
    World world = {0};
    if (REAL(Comm_group)(MPI_COMM_WORLD, &world.group) == MPI_SUCCESS)
        add_world(world);
}

static void add_world_of_session(MPI_Session session)
{
    World world = {.of_session = true, .session = session};
    if (REAL(Group_from_session_pset)(session, "mpi://WORLD", &world.group) == MPI_SUCCESS)
        add_world(world);
}

/* With NULL, MPI_Init's. */
static bool is_world_of(const World *world, const MPI_Session *session)
{
    return session ? world->of_session && world->session == *session : !world->of_session;
}

static void remove_world(const MPI_Session *session)
{
    pthread_mutex_lock(&lock);
    World **link = &worlds;
    while (*link && !is_world_of(*link, session))
        link = &(*link)->next;
    World *world = *link;
    if (world) {
        *link = world->next;
        REAL(Group_free)(&world->group);
        free(world);
    }
    pthread_mutex_unlock(&lock);
}

void profkit_mpi_attach(MpiLibrary library)
{
    mpi_library = library;
    /* MPI_Init goes unseen if the program takes it from the library's handle. */
    int initialized = 0;
    int finalized = 0;
    REAL(Initialized)(&initialized);
    REAL(Finalized)(&finalized);
    if (initialized && !finalized)
        add_world_of_init();
}

MPI_Group mpi_partners(MPI_Comm comm)
{
    int is_inter = 0;
    MPI_Group group = MPI_GROUP_NULL;
    REAL(Comm_test_inter)(comm, &is_inter);
    if (is_inter) {
        REAL(Comm_remote_group)(comm, &group);
    } else {
        REAL(Comm_group)(comm, &group);
    }
    return group;
}

int mpi_world_rank_in_group(MPI_Group group, int rank)
{
    int translated = MPI_UNDEFINED;
    pthread_mutex_lock(&lock);
    if (worlds && rank >= 0)
        REAL(Group_translate_ranks)(group, 1, &rank, worlds->group, &translated);
    pthread_mutex_unlock(&lock);
    return translated >= 0 ? translated : NO_PEER;
}

int mpi_world_rank(MPI_Comm comm, int rank)
{
    if (rank < 0)
        return NO_PEER;
    if (comm == MPI_COMM_WORLD)
        return rank;
    MPI_Group group = mpi_partners(comm);
    const int translated = mpi_world_rank_in_group(group, rank);
    REAL(Group_free)(&group);
    return translated;
}

static int end_init(Transfer *call, int result)
{
    if (result == MPI_SUCCESS)
        add_world_of_init();
    return mpi_end_idle(call, result);
}

WRAPPER(Init, int *argc, char ***argv)
{
    BEGIN(Init, KIND_WAIT, argc, argv);
    return end_init(&call, REAL(Init)(argc, argv));
}

WRAPPER(Init_thread, int *argc, char ***argv, int required, int *provided)
{
    BEGIN(Init_thread, KIND_WAIT, argc, argv, required, provided);
    return end_init(&call, REAL(Init_thread)(argc, argv, required, provided));
}

EXPORT int MPI_Finalize(void)
{
    remove_world(NULL);
    BEGIN(Finalize, KIND_WAIT, );
    return mpi_end_idle(&call, REAL(Finalize)());
}

WRAPPER(Session_init, MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    BEGIN(Session_init, KIND_WAIT, info, handler, session);
    const int result = REAL(Session_init)(info, handler, session);
    if (result == MPI_SUCCESS)
        add_world_of_session(*session);
    return mpi_end_idle(&call, result);
}

WRAPPER(Session_finalize, MPI_Session *session)
{
    if (session)
        remove_world(session);
    BEGIN(Session_finalize, KIND_WAIT, session);
    return mpi_end_idle(&call, REAL(Session_finalize)(session));
}

WRAPPER(Abort, MPI_Comm comm, int code)
{
    profkit_comm_abort();
    return REAL(Abort)(comm, code);
}
