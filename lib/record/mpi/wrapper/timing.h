/* What a wrapper needs to time a call and pass it on. None of it depends on mpi.h. */
#pragma once

#include "lib/record/mpi/calls.h"

extern MpiLibrary mpi_library;

/* The function of the program's MPI that is named PMPI_name, and is declared as MPI_name is. */
#define REAL(name) REMEMBERED(MPI_##name, dlsym(mpi_library.handle, "PMPI_" #name))

/* Declares `call` and starts timing it, or else hands over to MPI and returns. */
#define BEGIN(name, kind, ...)                                                   \
    Transfer call;                                                               \
    if (!profkit_comm_begin(&call, "MPI_" #name, kind, mpi_library.call_site())) \
    return REAL(name)(__VA_ARGS__)

/* Adds `call`, with the time since the last lap as active or as idle, and ends it. Both return `result`. */
int mpi_end_active(Transfer *call, int result);
int mpi_end_idle(Transfer *call, int result);
