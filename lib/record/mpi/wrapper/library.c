/* The MPI that the wrapper works on, and its measures of size. */
#include "lib/record/mpi/wrapper/wrap.h"

MpiLibrary mpi_library;

void *mpi_variable(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : dlsym(mpi_library.handle, name);
}

uint64_t mpi_bytes(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL)
        REAL(Type_size_x)(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

uint64_t mpi_bytes_of_status(const MPI_Status *status)
{
    MPI_Count bytes = 0;
    REAL(Get_elements_x)(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

/* timing.c cannot see mpi.h, so its calls' numbers of parameters are checked here. A 0 suits any parameter.
 */
enum { w1 = 0, w2 = 0, w3 = 0, w4 = 0, w5 = 0, w6 = 0, w7 = 0, w8 = 0, w9 = 0, w10 = 0, w11 = 0, w12 = 0 };
#define CHECK_WORDS(name, words) _Static_assert(sizeof(MPI_##name(WORDS_##words())) == sizeof(int), #name);
/* NOLINTBEGIN(clang-diagnostic-non-literal-null-conversion) */
WAITING_CALLS(CHECK_WORDS)
FILE_CONTROL_CALLS(CHECK_WORDS)
SINCE_MPI_4(WAITING_CALLS_OF_MPI_4(CHECK_WORDS))
/* NOLINTEND(clang-diagnostic-non-literal-null-conversion) */
