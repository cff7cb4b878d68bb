/* What one rank gives to and takes from a collective call. Each function fills in `call` after MPI has
 * accepted its arguments, and reads only those that MPI reads on this rank. */
#pragma once

#include "lib/record/mpi/wrapper/wrap.h"

/* One side of a collective call: a buffer with a block for each partner. */
typedef struct {
    const void *buffer;
    MPI_Count count;    /* of every block, unless there are `counts` */
    const void *counts; /* ints or MPI_Counts, by `count_size` */
    size_t count_size;
    MPI_Datatype type; /* of every block, unless there are `types` */
    const MPI_Datatype *types;
} Side;

/* Data flows from the root or to it, as `at_root` says. */
void collective_with_root(Transfer *call, Direction at_root, Side root_side, Side other_side, int root,
                          MPI_Comm comm);
/* Every rank gives and takes. */
void collective_of_all(Transfer *call, Side out, Side in, MPI_Comm comm);
void collective_reduce_scatter(Transfer *call, const void *out, Side in, MPI_Comm comm);
void collective_of_neighbors(Transfer *call, Side out, const void *in, MPI_Comm comm);
