/* The MPI calls that are recorded, each with its number of parameters, and what the two halves of the
 * recording tell each other. dispatch.h describes the halves.
 *
 * Every parameter of these calls is an integer or a pointer, so on a 64-bit processor it travels as one Word
 * whichever MPI declares it. That lets code that has seen no mpi.h pass a call on. The wrappers check the
 * numbers against mpi.h as they are compiled. */
#pragma once

#include "lib/record/comm.h"

typedef uintptr_t Word;
_Static_assert(sizeof(Word) == sizeof(uint64_t), "an MPI_Offset must fit in a Word");

/* The MPI that a wrapper works on. */
typedef struct {
    void *handle;                 /* from dlopen */
    uintptr_t (*call_site)(void); /* in the program, of the call that this thread is entering */
} MpiLibrary;

/* Defined by a wrapper, and called before any other of its functions. */
EXPORT void profkit_mpi_attach(MpiLibrary library);

/* clang-format off */

/* MPI 4 gives each call that takes a count a twin for large counts. */
#define WITH_TWIN(CALL, name, words) CALL(name, words) CALL(name##_c, words)

#define SEND_CALLS(CALL, blocking, posting) \
    WITH_TWIN(CALL, blocking, 6) WITH_TWIN(CALL, posting, 7) WITH_TWIN(CALL, blocking##_init, 7)

#define COLLECTIVE_CALLS(CALL, blocking, posting, words, posting_words, preparing_words) \
    WITH_TWIN(CALL, blocking, words) WITH_TWIN(CALL, posting, posting_words) \
    WITH_TWIN(CALL, blocking##_init, preparing_words)

#define FILE_CALLS(CALL, verb) \
    WITH_TWIN(CALL, File_##verb, 5) WITH_TWIN(CALL, File_i##verb, 5) \
    WITH_TWIN(CALL, File_##verb##_all, 5) WITH_TWIN(CALL, File_i##verb##_all, 5) \
    WITH_TWIN(CALL, File_##verb##_at, 6) WITH_TWIN(CALL, File_i##verb##_at, 6) \
    WITH_TWIN(CALL, File_##verb##_at_all, 6) WITH_TWIN(CALL, File_i##verb##_at_all, 6) \
    WITH_TWIN(CALL, File_##verb##_shared, 5) WITH_TWIN(CALL, File_i##verb##_shared, 5) \
    WITH_TWIN(CALL, File_##verb##_ordered, 5) \
    WITH_TWIN(CALL, File_##verb##_all_begin, 4) CALL(File_##verb##_all_end, 3) \
    WITH_TWIN(CALL, File_##verb##_at_all_begin, 5) CALL(File_##verb##_at_all_end, 3) \
    WITH_TWIN(CALL, File_##verb##_ordered_begin, 4) CALL(File_##verb##_ordered_end, 3)

/* Calls whose wrappers read their arguments. */
#define DESCRIBED_CALLS(CALL) \
    CALL(Init, 2) CALL(Init_thread, 4) CALL(Finalize, 0) CALL(Abort, 2) \
    CALL(Session_init, 3) CALL(Session_finalize, 1) \
    \
    SEND_CALLS(CALL, Send, Isend) SEND_CALLS(CALL, Ssend, Issend) \
    SEND_CALLS(CALL, Bsend, Ibsend) SEND_CALLS(CALL, Rsend, Irsend) \
    WITH_TWIN(CALL, Recv, 7) WITH_TWIN(CALL, Irecv, 7) WITH_TWIN(CALL, Recv_init, 7) \
    WITH_TWIN(CALL, Sendrecv, 12) WITH_TWIN(CALL, Sendrecv_replace, 9) \
    CALL(Mprobe, 5) CALL(Improbe, 6) WITH_TWIN(CALL, Mrecv, 5) WITH_TWIN(CALL, Imrecv, 5) \
    \
    CALL(Wait, 2) CALL(Waitall, 3) CALL(Waitany, 4) CALL(Waitsome, 5) \
    CALL(Test, 3) CALL(Testall, 4) CALL(Testany, 5) CALL(Testsome, 5) \
    CALL(Start, 1) CALL(Startall, 2) CALL(Request_free, 1) \
    \
    CALL(Barrier, 1) CALL(Ibarrier, 2) CALL(Barrier_init, 3) \
    COLLECTIVE_CALLS(CALL, Bcast, Ibcast, 5, 6, 7) \
    COLLECTIVE_CALLS(CALL, Scatter, Iscatter, 8, 9, 10) \
    COLLECTIVE_CALLS(CALL, Scatterv, Iscatterv, 9, 10, 11) \
    COLLECTIVE_CALLS(CALL, Gather, Igather, 8, 9, 10) \
    COLLECTIVE_CALLS(CALL, Gatherv, Igatherv, 9, 10, 11) \
    COLLECTIVE_CALLS(CALL, Reduce, Ireduce, 7, 8, 9) \
    COLLECTIVE_CALLS(CALL, Allreduce, Iallreduce, 6, 7, 8) \
    COLLECTIVE_CALLS(CALL, Scan, Iscan, 6, 7, 8) \
    COLLECTIVE_CALLS(CALL, Exscan, Iexscan, 6, 7, 8) \
    COLLECTIVE_CALLS(CALL, Reduce_scatter, Ireduce_scatter, 6, 7, 8) \
    COLLECTIVE_CALLS(CALL, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8) \
    COLLECTIVE_CALLS(CALL, Allgather, Iallgather, 7, 8, 9) \
    COLLECTIVE_CALLS(CALL, Allgatherv, Iallgatherv, 8, 9, 10) \
    COLLECTIVE_CALLS(CALL, Alltoall, Ialltoall, 7, 8, 9) \
    COLLECTIVE_CALLS(CALL, Alltoallv, Ialltoallv, 9, 10, 11) \
    COLLECTIVE_CALLS(CALL, Alltoallw, Ialltoallw, 9, 10, 11) \
    COLLECTIVE_CALLS(CALL, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9) \
    COLLECTIVE_CALLS(CALL, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10) \
    COLLECTIVE_CALLS(CALL, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9) \
    COLLECTIVE_CALLS(CALL, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11) \
    COLLECTIVE_CALLS(CALL, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11) \
    \
    WITH_TWIN(CALL, Put, 8) WITH_TWIN(CALL, Rput, 9) WITH_TWIN(CALL, Get, 8) WITH_TWIN(CALL, Rget, 9) \
    WITH_TWIN(CALL, Accumulate, 9) WITH_TWIN(CALL, Raccumulate, 10) \
    WITH_TWIN(CALL, Get_accumulate, 12) WITH_TWIN(CALL, Rget_accumulate, 13) \
    CALL(Fetch_and_op, 7) CALL(Compare_and_swap, 7) \
    \
    FILE_CALLS(CALL, read) FILE_CALLS(CALL, write)

/* Calls that move none of the program's data, but may wait for other ranks. They are only timed. */
#define WAITING_CALLS(CALL) \
    CALL(Probe, 4) CALL(Iprobe, 5) CALL(Request_get_status, 3) CALL(Buffer_detach, 2) \
    \
    CALL(Comm_dup, 2) CALL(Comm_dup_with_info, 3) CALL(Comm_idup, 3) CALL(Comm_create, 3) \
    CALL(Comm_create_group, 4) CALL(Comm_split, 4) CALL(Comm_split_type, 5) \
    CALL(Intercomm_create, 6) CALL(Intercomm_merge, 3) CALL(Cart_create, 6) CALL(Cart_sub, 3) \
    CALL(Graph_create, 6) CALL(Dist_graph_create, 9) CALL(Dist_graph_create_adjacent, 10) \
    CALL(Comm_spawn, 8) CALL(Comm_spawn_multiple, 9) CALL(Comm_accept, 5) CALL(Comm_connect, 5) \
    CALL(Comm_join, 2) CALL(Comm_disconnect, 1) \
    \
    CALL(Win_create, 6) CALL(Win_create_dynamic, 3) CALL(Win_allocate, 6) CALL(Win_allocate_shared, 6) \
    CALL(Win_free, 1) CALL(Win_fence, 2) CALL(Win_sync, 1) \
    CALL(Win_start, 3) CALL(Win_complete, 1) CALL(Win_post, 3) CALL(Win_wait, 1) CALL(Win_test, 2) \
    CALL(Win_lock, 4) CALL(Win_unlock, 2) CALL(Win_lock_all, 2) CALL(Win_unlock_all, 1) \
    CALL(Win_flush, 2) CALL(Win_flush_all, 1) CALL(Win_flush_local, 2) CALL(Win_flush_local_all, 1)

/* MPI_Isendrecv does move data, but MPICH's status for it says nothing of the message received. */
#define WAITING_CALLS_OF_MPI_4(CALL) \
    CALL(Comm_create_from_group, 5) CALL(Intercomm_create_from_groups, 8) CALL(Comm_idup_with_info, 4) \
    CALL(Win_create_c, 6) CALL(Win_allocate_c, 6) CALL(Win_allocate_shared_c, 6) CALL(Buffer_detach_c, 2) \
    WITH_TWIN(CALL, Isendrecv, 12) WITH_TWIN(CALL, Isendrecv_replace, 9) \
    CALL(Pready, 2) CALL(Pready_range, 3) CALL(Pready_list, 3) CALL(Parrived, 3)

/* Calls on files that neither read nor write. They are timed and counted. */
#define FILE_CONTROL_CALLS(CALL) \
    CALL(File_open, 5) CALL(File_close, 1) CALL(File_delete, 2) CALL(File_sync, 1) \
    CALL(File_set_view, 6) CALL(File_set_info, 2) CALL(File_set_atomicity, 2) \
    CALL(File_set_size, 2) CALL(File_get_size, 2) CALL(File_preallocate, 2) \
    CALL(File_seek, 3) CALL(File_seek_shared, 3) CALL(File_get_position_shared, 2)

#define ALL_CALLS(CALL) \
    DESCRIBED_CALLS(CALL) WAITING_CALLS(CALL) WAITING_CALLS_OF_MPI_4(CALL) FILE_CONTROL_CALLS(CALL)

/* WORDS_3(Word) declares three parameters, and WORDS_3() passes them on. */
#define WORDS_0(Type)
#define WORDS_1(Type) Type w1
#define WORDS_2(Type) WORDS_1(Type), Type w2
#define WORDS_3(Type) WORDS_2(Type), Type w3
#define WORDS_4(Type) WORDS_3(Type), Type w4
#define WORDS_5(Type) WORDS_4(Type), Type w5
#define WORDS_6(Type) WORDS_5(Type), Type w6
#define WORDS_7(Type) WORDS_6(Type), Type w7
#define WORDS_8(Type) WORDS_7(Type), Type w8
#define WORDS_9(Type) WORDS_8(Type), Type w9
#define WORDS_10(Type) WORDS_9(Type), Type w10
#define WORDS_11(Type) WORDS_10(Type), Type w11
#define WORDS_12(Type) WORDS_11(Type), Type w12
#define WORDS_13(Type) WORDS_12(Type), Type w13
/* clang-format on */
