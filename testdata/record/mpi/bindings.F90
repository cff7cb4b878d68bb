! Two ranks swap 40 bytes, through the binding that BINDING names: 77 (mpif.h), 90 (mpi) or 2008 (mpi_f08).
program bindings
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  use profkit
  use, intrinsic :: iso_c_binding, only: c_sizeof
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#if BINDING == 2008
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer, save :: outbox(10)
  integer, allocatable :: inbox(:)
  integer :: rank, error

  allocate (inbox(10))
  call profkit_name_variable(inbox, 10 * c_sizeof(rank), 'inbox')
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  outbox = rank
  call MPI_Irecv(inbox, 10, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(outbox, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  if (any(inbox /= 1 - rank)) stop 1
end program
